/* Lends stacks of matrices to LAPACK, which runs on the calling thread. They are mapped, so a CPU
 * device's memory is used in place. */
#ifndef CLR_LINALG_LAPACK_H
#define CLR_LINALG_LAPACK_H

#include "array/array.h"
#include "patterns/blas_library.h"

#include <claret/mapping.h>

/* A new array that the host may read and write. Each matrix is dense and column-major, and they
 * follow each other in C order. It must start zeroed, and end with clr_host_stack_finish. */
typedef struct clr_host_stack {
    claret_array *array;
    claret_mapping *mapping;
    char *data;
    int64_t count, matrix_bytes;
    int rows, columns; /* a vector is one column */
    int leading;       /* LAPACK's leading dimension: the rows, but at least 1 */
} clr_host_stack;

/* These two leave the elements undefined. The shape's last two axes are a matrix, or its last is a
 * vector. One that LAPACK's 32-bit integers cannot index is refused. */
CLARET_MUST_USE claret_status clr_host_stack_of_matrices(clr_host_stack *stack, claret_queue *queue,
                                                         claret_dtype dtype, claret_shape shape);
CLARET_MUST_USE claret_status clr_host_stack_of_vectors(clr_host_stack *stack, claret_queue *queue,
                                                        claret_dtype dtype, claret_shape shape);
/* Holds a copy of `matrices`, cast to `dtype` and broadcast to `shape`. It waits for them. */
CLARET_MUST_USE claret_status clr_host_stack_copy(clr_host_stack *stack, claret_queue *queue,
                                                  claret_dtype dtype, claret_shape shape,
                                                  const claret_array *matrices);

static inline void *clr_host_stack_at(const clr_host_stack *stack, int64_t index)
{
    return stack->data ? stack->data + index * stack->matrix_bytes : NULL;
}

/* Gives the memory back to the device. If `status` is a success and `out` is not NULL, `*out` gets
 * the array, whose matrices are still column-major. Returns `status`, or else its own failure. */
CLARET_MUST_USE claret_status clr_host_stack_finish(claret_array **out, clr_host_stack *stack,
                                                    claret_status status);

/* Fails for a negative `info` from LAPACKE. What a positive one means is left to the caller.
 *
 * Routines whose names lack "_work" answer a NaN in their input with a negative `info`. */
CLARET_MUST_USE claret_status clr_lapack_check(int info, const char *routine);

#endif
