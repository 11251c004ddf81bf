/* Combining the ranks' arrays element by element. */
#include "totals.h"

/* Up to this many bytes over all ranks, each rank takes them all, which needs fewer messages. */
enum { MOST_STACKED_BYTES = 256 << 10 };

claret_status clr_mpi_stack(claret_array **out, clr_mpi_job *job, const claret_array *array)
{
    claret_array *row;
    MAKE(job, claret_expand_dims, &row, array, CLARET_AXES(0));
    return clr_mpi_gather(out, job, row, CLARET_MPI_EVERYONE);
}

/* Reduces such a stack along its first axis. */
static claret_status combine(claret_array **out, clr_mpi_job *job, claret_reduction reduction,
                             const claret_array *stack)
{
    claret_dtype dtype = claret_array_dtype(stack);
    bool keeps = (reduction == CLARET_SUM || reduction == CLARET_PROD) && dtype != CLARET_BOOL;
    MAKE(job, claret_reduce, out, NULL, reduction, CLARET_VALUE(stack),
         CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(0), .dtype = keeps ? dtype : 0));
    return CLARET_OK;
}

/* This rank's share of every rank's elements, with a row for each rank. */
static claret_status collect_share(claret_array **out, clr_mpi_job *job, const claret_array *array)
{
    int size = job->group->size;
    int64_t total = claret_array_size(array);
    int64_t own = clr_mpi_share(total, job->group->rank, size).count;
    clr_mpi_route route;
    TRY(clr_mpi_route_create(&route, job));
    for (int rank = 0; rank < size; rank++) {
        route.sent[rank] = clr_mpi_share(total, rank, size);
        route.received[rank] = (clr_mpi_span){rank * own, own};
    }
    claret_array *flat, *shares;
    MAKE(job, claret_reshape, &flat, array, CLARET_SHAPE(total));
    MAKE(job, claret_empty, &shares, claret_array_queue(array), claret_array_dtype(array),
         CLARET_SHAPE(size * own), NULL);
    TRY(clr_mpi_move(job, &(clr_mpi_pair){flat, shares}, 1, &route, 1));
    MAKE(job, claret_reshape, out, shares, CLARET_SHAPE(size, own));
    return CLARET_OK;
}

claret_status clr_mpi_allreduce(claret_array **out, clr_mpi_job *job, claret_reduction reduction,
                                const claret_array *array)
{
    REQUIRE(array);
    const char *name = claret_reduction_name(reduction);
    if (!name) return FAIL(CLARET_ERROR_VALUE, "there is no reduction %d", (int)reduction);
    clr_mpi_state(&job->terms, " %s of", name);
    clr_mpi_state_array(&job->terms, claret_array_dtype(array), claret_array_shape(array), false);
    claret_array *stack, *share, *whole;
    if (claret_array_bytes(array) <= MOST_STACKED_BYTES / (size_t)job->group->size) {
        clr_mpi_state(&job->terms, ", stacked as");
        TRY(clr_mpi_stack(&stack, job, array));
        return combine(out, job, reduction, stack);
    }
    TRY(collect_share(&stack, job, array));
    TRY(combine(&share, job, reduction, stack));
    TRY(clr_mpi_gather(&whole, job, share, CLARET_MPI_EVERYONE));
    MAKE(job, claret_reshape, out, whole, claret_array_shape(array));
    return CLARET_OK;
}

claret_status claret_mpi_allreduce(claret_array **out, claret_mpi_group *group,
                                   claret_reduction reduction, const claret_array *array)
{
    RUN_JOB(out, group, clr_mpi_allreduce, reduction, array);
}
