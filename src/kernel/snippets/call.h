/* One call of a user's pattern, and the jobs that it is made of. A job is one launch of a skeleton,
 * which is the library's kernel into which the snippets are put. */
#ifndef CLR_KERNEL_SNIPPETS_CALL_H
#define CLR_KERNEL_SNIPPETS_CALL_H

#include "kernel/snippets/specialization.h"
#include "runtime/submit.h"

typedef struct clr_pattern_call {
    claret_pattern *pattern;
    claret_queue *queue;
    claret_pattern_options options;
    claret_array *arrays[CLR_MOST_ARGUMENTS]; /* NULL for a value, and for no memory */
    uint64_t words[CLR_MOST_SCALARS];
    int64_t start, step, count; /* the values of i */
    clr_timed_work timed;       /* only when an event is asked for */
} clr_pattern_call;

/* arguments.c */

/* Checks everything that was given. `kind` is the one that the caller takes the pattern for. */
CLARET_MUST_USE claret_status clr_pattern_call_start(clr_pattern_call *call,
                                                     claret_pattern *pattern,
                                                     claret_pattern_kind kind, claret_queue *queue,
                                                     claret_args args,
                                                     const claret_pattern_options *options);
/* Follows every clr_pattern_call_start that succeeded. Gives the event, and returns the outcome. */
CLARET_MUST_USE claret_status clr_pattern_call_end(clr_pattern_call *call, claret_status status);
/* Adds the parameter to the failure just recorded. */
claret_status clr_pattern_call_blame(const clr_pattern_call *call, size_t index,
                                     claret_status status);

/* One launch of a skeleton. */
typedef struct clr_pattern_job {
    const clr_pattern_call *call;
    clr_instance instance;
    clr_uses any_uses[CLR_PHASE_COUNT];
    uint8_t uses[CLR_MOST_ARGUMENTS]; /* by the phases that run */
    claret_shape shape;

    /* The elements of an array that a value runs over. These borrow their buffers. */
    claret_array views[CLR_MOST_VALUES];
    uint8_t view_of[CLR_MOST_VALUES]; /* for each value */

    clr_pointer pointers[CLR_MOST_POINTERS];
    claret_array *packed[CLR_MOST_POINTERS]; /* the dense copy behind a pointer, or NULL */
} clr_pattern_job;

/* array_roles.c */

/* Decides how each array reaches the snippets. It queues nothing, and needs no release. */
CLARET_MUST_USE claret_status clr_pattern_job_plan(clr_pattern_job *job,
                                                   const clr_pattern_call *call,
                                                   clr_pattern_job_kind kind, bool from_store,
                                                   bool as_written);
/* Whether the element phase may run twice, and at any time up to its own element's output. */
bool clr_pattern_job_has_pure_input(const clr_pattern_job *job);

/* skeleton_launch.c */

/* The arrays of a job besides the caller's arguments; what a kind does not use is NULL. */
typedef struct clr_pattern_job_arrays {
    const claret_array *results, *marks; /* dense; a CLR_JOB_STORE writes them for the next job */
    const claret_array *target;          /* a total or dense bins, overlapping no argument */
} clr_pattern_job_arrays;

CLARET_MUST_USE claret_status clr_pattern_job_run(clr_pattern_job *job,
                                                  const clr_pattern_job_arrays *arrays);

#endif
