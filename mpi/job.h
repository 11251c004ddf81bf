/* One call on one rank: what it holds, and how it agrees with the other ranks.
 *
 * Nothing here can hang on a failure because of two rules. All communication follows an agreement,
 * with no way out in between. And a rank that fails goes straight to the agreement that ends the
 * job, which meets whichever agreement the others come to next. */
#ifndef CLR_MPI_JOB_H
#define CLR_MPI_JOB_H

#include <claret/claret.h>
#include <claret/mpi/group.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        claret_status tried_ = (call);                                                             \
        if (tried_) return tried_;                                                                 \
    } while (0)

__attribute__((format(printf, 1, 2))) void clr_mpi_record(const char *format, ...);
#define FAIL(status, ...) (clr_mpi_record(__VA_ARGS__), (claret_status)(status))
#define REQUIRE(argument)                                                                          \
    do {                                                                                           \
        if (!(argument)) return FAIL(CLARET_ERROR_VALUE, "%s is NULL", #argument);                 \
    } while (0)

/* Copies a caller's struct that starts with its size, or NULL; missing fields are zero. */
claret_status clr_mpi_read_options(void *ours, size_t size, const void *theirs);

enum { CLR_MPI_TEXT = 960 };

/* What must be the same on all ranks. The text is for the message, and may be cut short. */
typedef struct clr_mpi_terms {
    uint64_t hash;
    char text[CLR_MPI_TEXT];
} clr_mpi_terms;

__attribute__((format(printf, 2, 3))) void clr_mpi_state(clr_mpi_terms *terms, const char *format,
                                                         ...);
void clr_mpi_state_bytes(clr_mpi_terms *terms, const char *what, const void *data, size_t bytes);
void clr_mpi_state_dtype(clr_mpi_terms *terms, claret_dtype dtype);
/* With `any_rows`, the first extent is left open. */
void clr_mpi_state_array(clr_mpi_terms *terms, claret_dtype dtype, claret_shape shape,
                         bool any_rows);

typedef struct clr_mpi_vote {
    int64_t status, count;
    uint64_t hash;
} clr_mpi_vote;

struct claret_mpi_group {
    atomic_size_t references;
    claret_mpi_transport transport;
    int rank, size;
    claret_queue *queue;
    size_t chunk;
    bool always_stage;
    uint64_t halos;          /* added so far */
    claret_mapping *staging; /* a chunk for each request; made on first use */
    clr_mpi_vote votes[];    /* of the last agreement, by rank */
};

typedef struct clr_mpi_job {
    claret_mpi_group *group;
    const char *name;
    clr_mpi_terms terms; /* of the next agreement */
    bool all_know;       /* of a failure, so that there are no more agreements */
    struct clr_mpi_held *held;
} clr_mpi_job;

/* Declares and starts `job`. Without a group it fails at once, since there are no ranks to tell. */
#define BEGIN_JOB(of)                                                                              \
    if (!(of)) return FAIL(CLARET_ERROR_VALUE, "%s: the group is NULL", __func__);                 \
    clr_mpi_job job = {.group = (of), .name = __func__}

/* Fails on all ranks if one has failed or their terms differ. Each rank's count is then in the
 * group's votes. */
claret_status clr_mpi_agree(clr_mpi_job *job, claret_status status, int64_t count);
/* The sum of the counts of the ranks before this one. */
int64_t clr_mpi_count_before(const claret_mpi_group *group, int rank);

void clr_mpi_let_go(clr_mpi_job *job);
/* Agrees with the other ranks on the outcome, and releases what the job holds. */
claret_status clr_mpi_end(clr_mpi_job *job, claret_status status);
/* The same, and on success `out` gets a reference to `result`. */
claret_status clr_mpi_end_with(claret_array **out, clr_mpi_job *job, claret_status status,
                               const claret_array *result);

/* The whole body of a public call whose `function` gives one array. */
#define RUN_JOB(out, group, function, ...)                                                         \
    if (out) *(out) = NULL;                                                                        \
    BEGIN_JOB(group);                                                                              \
    claret_array *result = NULL;                                                                   \
    claret_status status =                                                                         \
        (out) ? function(&result, &job, __VA_ARGS__) : FAIL(CLARET_ERROR_VALUE, "out is NULL");    \
    return clr_mpi_end_with(out, &job, status, result)

/* Each keeps until the job ends what a call has just made, and passes on its status. */
claret_status clr_mpi_hold_array(clr_mpi_job *job, claret_array **made, claret_status status);
claret_status clr_mpi_hold_expr(clr_mpi_job *job, claret_expr **made, claret_status status);
claret_status clr_mpi_hold_table(clr_mpi_job *job, claret_table **made, claret_status status);

/* MAKE(job, claret_copy, &copy, array, NULL) returns a failure from the calling function. */
#define MAKE(job, function, out, ...)                                                              \
    TRY(_Generic((out), claret_array **: clr_mpi_hold_array, claret_expr **: clr_mpi_hold_expr,    \
                 claret_table **: clr_mpi_hold_table)(job, out, function(out, __VA_ARGS__)))

/* Zeros until the job ends, or NULL after recording a memory error. */
void *clr_mpi_scratch(clr_mpi_job *job, size_t count, size_t size);
#define SCRATCH(job, pointer, count)                                                               \
    do {                                                                                           \
        (pointer) = clr_mpi_scratch(job, (size_t)(count), sizeof(__typeof__(*(pointer))));         \
        if (!(pointer)) return CLARET_ERROR_MEMORY;                                                \
    } while (0)

/* The array's elements in C order, until the job ends. */
claret_status clr_mpi_download(void **out, clr_mpi_job *job, const claret_array *array);

static inline int64_t clr_mpi_rows(claret_shape shape)
{
    return shape.ndim ? shape.dims[0] : 1;
}

static inline claret_status clr_mpi_part(claret_array **out, const claret_array *array,
                                         int64_t start, int64_t count)
{
    return claret_view(out, array, CLARET_INDICES(claret_slice(start, start + count, 1)));
}

#endif
