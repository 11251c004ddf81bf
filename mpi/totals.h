/* What the calls on totals share. The devices do all the arithmetic, with the core's rules. */
#ifndef CLR_MPI_TOTALS_H
#define CLR_MPI_TOTALS_H

#include "routes.h"

#include <claret/mpi/arrays.h>
#include <claret/mpi/totals.h>

typedef struct clr_mpi_operand {
    claret_value value;
    claret_dtype dtype;
    claret_shape shape;
} clr_mpi_operand;

/* The operand's dtype and the shape of its rows are added to what the ranks must agree on. */
claret_status clr_mpi_read_operand(clr_mpi_operand *out, clr_mpi_job *job, claret_value value);

/* The ranks' arrays along a new first axis, on every rank. */
claret_status clr_mpi_stack(claret_array **out, clr_mpi_job *job, const claret_array *array);
claret_status clr_mpi_allreduce(claret_array **out, clr_mpi_job *job, claret_reduction reduction,
                                const claret_array *array);
claret_status clr_mpi_reduce(claret_array **out, clr_mpi_job *job, claret_reduction reduction,
                             claret_value operand, const claret_reduce_options *options);

#endif
