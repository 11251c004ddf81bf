/* What NumPy's ufuncs do besides applying an operation: reduce, accumulate, reduceat, outer and at.
 *
 * An operation that may be reordered runs in parallel. These are add, multiply, minimum, maximum,
 * fmin, fmax, the logical and bitwise and, or and xor, gcd, hypot, logaddexp and logaddexp2. Any
 * other goes from left to right along each line. */
#ifndef CLARET_UFUNC_H
#define CLARET_UFUNC_H

#include <claret/index.h>
#include <claret/operator.h>
#include <claret/scan.h>

CLARET_BEGIN_DECLS

/* The number that changes nothing, such as 0 for add. It is of kind CLARET_VALUE_NONE where NumPy
 * has none. */
CLARET_API claret_value claret_op_identity(claret_op op);

/* Combines the elements along the axes, by an operation of two operands. The default is all axes,
 * but several need an operation that may be reordered. */
CLARET_CALL claret_op_reduce(claret_array **out, claret_queue *queue, claret_op op,
                             claret_value operand, const claret_reduce_options *options);
/* Every partial result along an axis. `include_initial` needs add or multiply. */
CLARET_CALL claret_op_accumulate(claret_array **out, claret_queue *queue, claret_op op,
                                 claret_value operand, const claret_cumulative_options *options);

typedef struct claret_reduceat_options {
    size_t size;
    claret_axes axis;   /* one; default: the first */
    claret_dtype dtype; /* of the result; default: as for claret_op_reduce */
} claret_reduceat_options;

/* Reduces the stretch from each of `starts` to the next, or to the end after the last. Where the
 * next is no greater, the result is the element at the start. It waits to check `starts`. */
CLARET_CALL claret_op_reduceat(claret_array **out, claret_queue *queue, claret_op op,
                               claret_value operand, claret_value starts,
                               const claret_reduceat_options *options);

/* The operation on every pair. The result has the axes of `a`, and then those of `b`. */
CLARET_CALL claret_op_outer(claret_array **out, claret_queue *queue, claret_op op, claret_value a,
                            claret_value b);

/* target[subscripts] = op(target[subscripts], value), once for each time that an index occurs, and
 * in that order. Only sums of floats are in no fixed order, as for claret_scatter_add. Results are
 * cast to the target's dtype. For an operation of one operand, `value` is of kind
 * CLARET_VALUE_NONE. */
CLARET_CALL claret_op_at(claret_array *target, claret_op op, claret_subscripts subscripts,
                         claret_value value);

CLARET_END_DECLS

#endif
