/* Launches a kernel on a stack of small matrices, many to a launch. See small_team.cl. */
#ifndef CLR_LINALG_SMALL_SMALL_H
#define CLR_LINALG_SMALL_SMALL_H

#include "linalg/stacks.h"
#include "patterns/tuning/tuning.h"

enum { CLR_SMALL_LARGEST = 32, CLR_SMALL_MOST_OPERANDS = 5 };

/* The capacity, of 4, 8, 16 or 32, that holds this many rows or columns. */
static inline int clr_small_capacity(int64_t extent)
{
    return extent <= 4 ? 4 : clr_power_of_two(extent, CLR_SMALL_LARGEST);
}

/* The Scalars in a square matrix of this capacity, whose rows are PITCH apart. */
static inline int clr_small_square(int capacity)
{
    return capacity * (capacity + 1);
}

typedef struct clr_small_job {
    const char *name;       /* for profiles. Jobs of one name have the same sources. */
    const char *sources[4]; /* the last defines each_matrix; those after it are NULL */
    const char *defines;    /* a static string of lines to put before them, or NULL */
    claret_dtype dtype;     /* to work in */
    int capacity;
    int team;           /* work-items for each matrix on a GPU, a power of two; 0 is `capacity` */
    int scalars, reals; /* the workspace of one matrix */
    /* Flat stacks of one length, with any strides: the inputs and then the outputs, up to the first
     * NULL. Each is float32, float64 or complex, and no wider than `dtype`. */
    const claret_array *operands[CLR_SMALL_MOST_OPERANDS];
    int input_count;
    const claret_array *flag; /* set by clr_small_launch_checked */
} clr_small_job;

/* Whether the device has room for one matrix's workspace. The operands need not be set. */
bool clr_small_fits(const clr_small_job *job, const clr_tuning *tuning);
CLARET_MUST_USE claret_status clr_small_launch(claret_queue *queue, const clr_small_job *job);
/* The same for a kernel that calls fail_if. It waits, and fails as clr_stack_fail does. */
CLARET_MUST_USE claret_status clr_small_launch_checked(clr_work *work, const clr_stack *stack,
                                                       clr_small_job *job, const char *problem);

#endif
