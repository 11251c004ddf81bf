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

/* Converts a plain number, unless that is a mistake or an integer does not fit. */
static inline bool convert_number(clr_input *out, clr_number *number, claret_dtype from,
                                  claret_dtype to)
{
    if (from != to) {
        if (clr_is_integer(to) && (clr_is_inexact(from) || !clr_integer_fits(number->integer, to)))
            return false;
        if (clr_convert_plain(number, from, to)) return false;
    }
    *out = clr_number_input(to, number);
    return true;
}

/* Most operations in a loop need no cast, and so no tree. This says whether one is such, and if so
 * gives its statement all but a target. Any mistake is left for the tree to report. */
static bool type_directly(clr_statement *out, claret_queue **queue, claret_op op,
                          claret_values operands)
{
    clr_operand_type types[CLR_MOST_ARITY];
    clr_number numbers[CLR_MOST_ARITY];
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
    clr_single_step step = clr_type_single_step(op, types, operands.count);
    if (!step.result || !*queue) return false;
    for (size_t i = 0; i < operands.count; i++) {
        claret_dtype wanted = i ? step.others : step.first;
        if (!types[i].plain && types[i].dtype != wanted) return false;
        if (operands.items[i].kind == CLARET_VALUE_ARRAY)
            out->inputs[i] = clr_array_input(operands.items[i].as.array);
        else if (!convert_number(&out->inputs[i], &numbers[i], types[i].dtype, wanted))
            return false;
    }
    clr_statement_start(out, CLR_NODE_APPLY, step.op, operands.count);
    out->target.dtype = step.result;
    return true;
}

static claret_status record_new(claret_array **out, claret_queue *queue, clr_statement *statement)
{
    const clr_layout *layouts[CLR_MOST_ARITY];
    claret_shape shape = CLARET_SHAPE_0D;
    size_t count = 0;
    bool differ = false;
    for (size_t i = 0; i < statement->arity; i++) {
        const clr_layout *layout = statement->inputs[i].layout;
        if (!layout || !layout->ndim) continue;
        differ |= count && !clr_shape_equal(shape, clr_layout_shape(layout));
        shape = clr_layout_shape(layout);
        layouts[count++] = layout;
    }
    int64_t dims[CLARET_MAX_DIMS];
    if (differ) shape = (claret_shape){0, dims};
    for (size_t i = 0; differ && i < count; i++)
        CLR_TRY(clr_shape_broadcast(dims, &shape.ndim, clr_layout_shape(layouts[i])));
    int order[CLARET_MAX_DIMS];
    return clr_graph_record_result(
        out, queue, statement, shape,
        shape.ndim > 1 ? clr_result_order(order, (int)shape.ndim, layouts, count) : NULL);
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

static claret_status record_reduction(claret_array **out, claret_queue *queue,
                                      const claret_array *array, const clr_typed_reduction *typed)
{
    CLR_TRY(clr_array_check_queue(array, queue));
    clr_statement statement;
    clr_statement_start(&statement, CLR_NODE_REDUCE, 0, 1);
    statement.reduction = typed->how;
    statement.target.dtype = typed->result;
    statement.inputs[0] = clr_array_input(array);
    clr_layout layout;
    clr_reduced_layout(&layout, &array->layout, typed->how, typed->options.keepdims);
    int order[CLARET_MAX_DIMS];
    clr_result_order(order, layout.ndim, (const clr_layout *[]){&layout}, 1);
    return clr_graph_record_result(out, queue, &statement, clr_layout_shape(&layout), order);
}

claret_status claret_reduce(claret_array **out, claret_queue *queue, claret_reduction reduction,
                            claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    const claret_array *array = operand.kind == CLARET_VALUE_ARRAY ? operand.as.array : NULL;
    if (array && reduction < CLARET_VAR) {
        clr_typed_reduction typed;
        CLR_TRY(clr_type_reduction(&typed, reduction, array->dtype, claret_array_shape(array),
                                   options));
        if (typed.total == array->dtype && !typed.options.where.kind && !typed.options.initial.kind)
            return record_reduction(out, queue ? queue : array->queue, array, &typed);
    }
    claret_expr *expr;
    CLR_TRY(claret_expr_reduce(&expr, reduction, operand, options));
    return run_and_release(out, queue, expr);
}

claret_status claret_cast(claret_array **out, const claret_array *array, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    int order[CLARET_MAX_DIMS];
    if (clr_is_number(array->dtype) && clr_is_number(dtype))
        return clr_record_cast(out, array, dtype, clr_copy_order(order, &array->layout));
    claret_expr *expr;
    CLR_TRY(claret_expr_cast(&expr, claret_value_array(array), dtype));
    return run_and_release(out, NULL, expr);
}

/* Says whether target[...] = value stores a number as it is, and if so gives the statement. */
static bool type_fill(clr_statement *out, const claret_array *target, const claret_value *value)
{
    clr_number number;
    claret_dtype dtype = value->dtype ? 0 : clr_plain_number(&number, value);
    clr_statement_start(out, CLR_NODE_CAST, 0, 1);
    out->target = clr_array_input(target);
    return dtype && clr_is_number(target->dtype) && claret_array_is_writable(target) &&
           convert_number(&out->inputs[0], &number, dtype, target->dtype);
}

claret_status claret_assign(claret_array *target, claret_value value)
{
    CLR_REQUIRE(target);
    const claret_array *source = value.kind == CLARET_VALUE_ARRAY ? value.as.array : NULL;
    clr_statement fill;
    if (!source && type_fill(&fill, target, &value))
        return clr_graph_record_call(target->queue, &fill);
    if (!source || source->dtype != target->dtype)
        return claret_expr_store(NULL, &(claret_store){target, value}, 1);
    CLR_TRY(clr_array_check_target(target, claret_array_shape(source)));
    CLR_TRY(clr_array_check_queue(source, target->queue));
    return clr_record_copy(target->queue, target, source);
}
