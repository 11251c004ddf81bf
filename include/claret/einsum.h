/* Sums of products of several arrays, in an order that is chosen to keep the work small. */
#ifndef CLARET_EINSUM_H
#define CLARET_EINSUM_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

/* In each call, a NULL queue is that of the first operand. */

typedef struct claret_einsum_options {
    size_t size;
    claret_dtype dtype; /* operands are cast to it, as by claret_cast; default: theirs, promoted */
} claret_einsum_options;

/* As NumPy's einsum, with subscripts such as "ij,jk->ik", "ii" or "...ij,...j". One operand of
 * which no axis is summed gives a view, unless it is cast or has no axes. */
CLARET_CALL claret_einsum(claret_array **out, claret_queue *queue, const char *subscripts,
                          claret_arrays operands, const claret_einsum_options *options);

/* The product of two matrices or more. The first and the last may be vectors. */
CLARET_CALL claret_multi_dot(claret_array **out, claret_queue *queue, claret_arrays operands);

/* Each square matrix of a stack to a power. A negative one inverts first, as claret_inv does. */
CLARET_CALL claret_matrix_power(claret_array **out, claret_queue *queue, const claret_array *a,
                                int64_t exponent);

/* The cross product along `axis` of each operand and of the result, which has length 3. The other
 * axes broadcast. */
CLARET_CALL claret_cross(claret_array **out, claret_queue *queue, const claret_array *a,
                         const claret_array *b, int axis);

CLARET_END_DECLS

#endif
