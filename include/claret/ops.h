/* Operations without text. Their work is deferred and fused; see graph.h. An operand may be an
 * expression. */
#ifndef CLARET_OPS_H
#define CLARET_OPS_H

#include <claret/operator.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

CLARET_CALL claret_zeros(claret_array **out, claret_queue *queue, claret_dtype dtype,
                         claret_shape shape, const claret_array_options *options);
CLARET_CALL claret_full(claret_array **out, claret_queue *queue, claret_dtype dtype,
                        claret_shape shape, claret_value value,
                        const claret_array_options *options);

/* A contiguous copy. */
CLARET_CALL claret_copy(claret_array **out, const claret_array *array,
                        const claret_array_options *options);
/* A copy in C order on any queue, of any device or context. Between contexts it waits. */
CLARET_CALL claret_copy_to(claret_array **out, const claret_array *array, claret_queue *queue);
/* A copy in another dtype, as NumPy's astype. */
CLARET_CALL claret_cast(claret_array **out, const claret_array *array, claret_dtype dtype);
/* A view where strides allow one, otherwise a copy. */
CLARET_CALL claret_reshape(claret_array **out, const claret_array *array, claret_shape shape);

/* target[...] = value, on the target's queue. The two may overlap. */
CLARET_CALL claret_assign(claret_array *target, claret_value value);
/* Sets every element to the one at `element`, which may be a vector or a struct. */
CLARET_CALL claret_fill(claret_array *target, const void *element, size_t bytes);

CLARET_CALL claret_apply(claret_array **out, claret_queue *queue, claret_op op,
                         claret_values operands);
/* As NumPy's out=: the result may lose precision, but a float cannot go into integers. */
CLARET_CALL claret_apply_into(claret_array *target, claret_op op, claret_values operands);

CLARET_CALL claret_reduce(claret_array **out, claret_queue *queue, claret_reduction reduction,
                          claret_value operand, const claret_reduce_options *options);

CLARET_END_DECLS

/* claret_binary(&c, q, CLARET_OP_ADD, a, 2.5) */
#define claret_unary(out, queue, op, x) claret_apply(out, queue, op, CLARET_VALUES(CLARET_VALUE(x)))
#define claret_binary(out, queue, op, x, y)                                                        \
    claret_apply(out, queue, op, CLARET_VALUES(CLARET_VALUE(x), CLARET_VALUE(y)))

#endif
