/* Elementwise operations, reductions and assignments: each is typed, and recorded in the graph. */
#include "graph/graph.h"
#include "graph/trees/trees.h"

#include <claret/ops.h>

static claret_status run_and_release(claret_array **out, claret_queue *queue, claret_expr *expr)
{
    claret_status status = claret_expr_run(out, queue, expr);
    claret_expr_release(expr);
    return status;
}

/* Most operations in a loop need no cast, and so no tree. This says whether one is such, and if so
 * gives its statement all but a target. Any mistake is left for the tree to report. */
static bool type_directly(clr_statement *out, claret_queue **queue, claret_op op,
                          claret_values operands)
{
    clr_operand_type types[CLR_MOST_ARITY];
    clr_number numbers[CLR_MOST_ARITY];
    claret_dtype wanted[CLR_MOST_ARITY];
    if (!operands.items || operands.count > CLR_MOST_ARITY) return false;
    for (size_t i = 0; i < operands.count; i++) {
        const claret_value *value = &operands.items[i];
        const claret_array *array = value->kind == CLARET_VALUE_ARRAY ? value->as.array : NULL;
        claret_dtype dtype = array ? array->dtype : clr_plain_number(&numbers[i], value);
        if (!clr_is_number(dtype) || (!array && value->dtype && value->dtype != dtype))
            return false;
        types[i] = (clr_operand_type){dtype, !array && !value->dtype};
        if (array && !*queue) *queue = array->queue;
        if (array && array->queue->context != (*queue)->context) return false;
    }
    out->target.dtype = clr_type_single_step(wanted, op, types, operands.count);
    if (!out->target.dtype || !*queue) return false;
    for (size_t i = 0; i < operands.count; i++) {
        if (!types[i].plain && types[i].dtype != wanted[i]) return false;
        if (operands.items[i].kind == CLARET_VALUE_ARRAY)
            out->inputs[i] = clr_array_input(operands.items[i].as.array);
        else if (clr_convert_plain(&numbers[i], types[i].dtype, wanted[i]))
            return false;
        else
            out->inputs[i] = clr_number_input(wanted[i], &numbers[i]);
    }
    out->kind = CLR_NODE_APPLY;
    out->op = (int)op;
    out->arity = operands.count;
    out->is_of_a_tree = false;
    return true;
}

static claret_status record_new(claret_array **out, claret_queue *queue, clr_statement *statement)
{
    int64_t dims[CLARET_MAX_DIMS];
    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_ARITY];
    size_t ndim = 0, count = 0;
    for (size_t i = 0; i < statement->arity; i++) {
        if (statement->inputs[i].kind != CLR_INPUT_ARRAY) continue;
        layouts[count] = statement->inputs[i].layout;
        CLR_TRY(clr_shape_broadcast(dims, &ndim, clr_layout_shape(layouts[count++])));
    }
    CLR_TRY(clr_array_defer(out, queue, statement->target.dtype, (claret_shape){ndim, dims},
                            ndim > 1 ? clr_result_order(order, (int)ndim, layouts, count) : NULL));
    statement->target = clr_array_input(*out);
    return clr_array_keep_if_ok(out, clr_graph_record_call(queue, statement));
}

claret_status claret_apply(claret_array **out, claret_queue *queue, claret_op op,
                           claret_values operands)
{
    CLR_OUTPUT(out);
    clr_statement statement;
    claret_queue *chosen = queue;
    if (type_directly(&statement, &chosen, op, operands))
        return record_new(out, chosen, &statement);
    claret_expr *expr;
    CLR_TRY(claret_expr_apply(&expr, op, operands));
    return run_and_release(out, queue, expr);
}

static bool fits_in_place(const clr_statement *statement, const claret_array *target)
{
    for (size_t i = 0; i < statement->arity; i++) {
        const clr_layout *layout = statement->inputs[i].layout;
        if (layout &&
            (layout->ndim > target->layout.ndim ||
             !clr_shape_fits(clr_layout_shape(layout), clr_layout_shape(&target->layout))))
            return false;
    }
    return statement->target.dtype == target->dtype && claret_array_is_writable(target);
}

claret_status claret_apply_into(claret_array *target, claret_op op, claret_values operands)
{
    CLR_REQUIRE(target);
    clr_statement statement;
    claret_queue *queue = target->queue;
    if (type_directly(&statement, &queue, op, operands) && fits_in_place(&statement, target)) {
        statement.target = clr_array_input(target);
        return clr_graph_record_call(queue, &statement);
    }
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
    const claret_array *source = value.kind == CLARET_VALUE_ARRAY ? value.as.array : NULL;
    if (!source || source->dtype != target->dtype)
        return claret_expr_store(NULL, &(claret_store){target, value}, 1);
    CLR_TRY(clr_array_check_target(target, claret_array_shape(source)));
    CLR_TRY(clr_array_check_queue(source, target->queue));
    return clr_record_copy(target->queue, target, source);
}
