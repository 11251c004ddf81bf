/* Expression trees: several operations as one operand, with no arrays between them. Building one
 * checks types and shapes and runs nothing. A tree keeps its arrays alive, and reads them each time
 * it runs. */
#ifndef CLARET_EXPR_H
#define CLARET_EXPR_H

#include <claret/array.h>
#include <claret/operator.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

CLARET_CALL claret_expr_apply(claret_expr **out, claret_op op, claret_values operands);
/* The same with NumPy's dtype= and casting=: the result has `dtype`, unless that is 0, and each
 * operand's conversion must follow the rule. */
CLARET_CALL claret_expr_apply_as(claret_expr **out, claret_op op, claret_values operands,
                                 claret_dtype dtype, claret_casting casting);
CLARET_CALL claret_expr_cast(claret_expr **out, claret_value operand, claret_dtype dtype);
/* Either bound may be of kind CLARET_VALUE_NONE. */
CLARET_CALL claret_expr_clip(claret_expr **out, claret_value operand, claret_value low,
                             claret_value high);
/* As NumPy's round; `decimals` may be negative. */
CLARET_CALL claret_expr_round(claret_expr **out, claret_value operand, int64_t decimals);
CLARET_CALL claret_expr_reduce(claret_expr **out, claret_reduction reduction, claret_value operand,
                               const claret_reduce_options *options);

CLARET_API claret_expr *claret_expr_retain(const claret_expr *expr);
CLARET_API void claret_expr_release(claret_expr *expr);

CLARET_API claret_dtype claret_expr_dtype(const claret_expr *expr);
CLARET_API claret_shape claret_expr_shape(const claret_expr *expr);

/* Runs the tree into a new array, laid out in memory as its operands are. Here and in every call
 * that has arrays among its operands, a NULL queue means the first one's. */
CLARET_CALL claret_expr_run(claret_array **out, claret_queue *queue, const claret_expr *expr);

typedef struct claret_store {
    claret_array *target;
    claret_value value; /* broadcast and cast to the target, as by target[...] = value */
} claret_store;

/* Has the effect of the stores in order. */
CLARET_CALL claret_expr_store(claret_queue *queue, const claret_store *stores, size_t count);

/* For a caller that gathers stores to run later. Neither of these queues any work. */

/* Whether writing to the array could change the tree's value. True may be cautious. */
CLARET_API bool claret_expr_reads(const claret_expr *expr, const claret_array *array);
/* Fails as the store would, for its shapes, its dtypes or a read-only target. */
CLARET_CALL claret_expr_check_store(claret_store store);

/* Internal: the rest serve the Python package, and may change in any release. */

/* As claret_empty, for an array that is about to be filled. It takes its memory when it needs it.
 */
CLARET_CALL claret_empty_deferred(claret_array **out, claret_queue *queue, claret_dtype dtype,
                                  claret_shape shape, const claret_array_options *options);
/* An array for the tree's value, as claret_expr_run would make, with undefined contents. */
CLARET_CALL claret_expr_allocate(claret_array **out, claret_queue *queue, const claret_expr *expr);
/* NumPy's stricter rule for out= and +=, with a target of this dtype and shape. */
CLARET_CALL claret_expr_check_into(const claret_expr *expr, claret_dtype dtype, claret_shape shape);

CLARET_END_DECLS

#endif
