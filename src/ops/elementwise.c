/* Elementwise operations, reductions and assignments: each is typed, and recorded in the graph. */
#include "graph/trees/trees.h"

#include <claret/ops.h>

static claret_status run_and_release(claret_array **out, claret_queue *queue, claret_expr *expr)
{
    claret_status status = claret_expr_run(out, queue, expr);
    claret_expr_release(expr);
    return status;
}

claret_status claret_apply(claret_array **out, claret_queue *queue, claret_op op,
                           claret_values operands)
{
    CLR_OUTPUT(out);
    claret_expr *expr;
    CLR_TRY(claret_expr_apply(&expr, op, operands));
    return run_and_release(out, queue, expr);
}

claret_status claret_apply_into(claret_array *target, claret_op op, claret_values operands)
{
    CLR_REQUIRE(target);
    claret_expr *expr;
    CLR_TRY(claret_expr_apply(&expr, op, operands));
    claret_status status = clr_check_in_place(expr, op, target->dtype, claret_array_shape(target));
    if (!status) status = claret_assign(target, claret_value_expr(expr));
    claret_expr_release(expr);
    return status;
}

claret_status claret_reduce(claret_array **out, claret_queue *queue, claret_reduction reduction,
                            claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    claret_expr *expr;
    CLR_TRY(claret_expr_reduce(&expr, reduction, operand, options));
    return run_and_release(out, queue, expr);
}

claret_status claret_cast(claret_array **out, const claret_array *array, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    claret_expr *expr;
    CLR_TRY(claret_expr_cast(&expr, claret_value_array(array), dtype));
    return run_and_release(out, NULL, expr);
}

claret_status claret_assign(claret_array *target, claret_value value)
{
    CLR_REQUIRE(target);
    return claret_expr_store(NULL, &(claret_store){target, value}, 1);
}
