/* Holds the temporary arrays and trees of one operation, and releases them when it ends. */
#include "ops/work.h"

#include "base/alloc.h"
#include "graph/trees/trees.h"

#include <claret/ops.h>
#include <claret/transfer.h>

claret_status clr_work_start(clr_work *work, claret_queue *queue, claret_values operands)
{
    for (size_t i = 0; i < operands.count && !queue; i++)
        queue = clr_value_queue(operands.items[i]);
    *work = (clr_work){.queue = queue};
    if (queue) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the queue is NULL, and no operand is an array");
}

static void release(claret_value held)
{
    if (held.kind == CLARET_VALUE_ARRAY)
        claret_array_release((claret_array *)held.as.array);
    else
        claret_expr_release((claret_expr *)held.as.expr);
}

claret_status clr_work_end(clr_work *work, claret_status status)
{
    while (work->count)
        release(work->held[--work->count]);
    free(work->held);
    return status;
}

claret_status clr_work_give(clr_work *work, claret_array **out, claret_status status)
{
    *out = status ? NULL : claret_array_retain(*out);
    return clr_work_end(work, status);
}

static claret_status hold(clr_work *work, claret_value made)
{
    claret_status status = clr_reserve(&work->held, &work->capacity, work->count + 1, sizeof made);
    if (status)
        release(made);
    else
        work->held[work->count++] = made;
    return status;
}

claret_status clr_work_hold(clr_work *work, claret_array **array, claret_status status)
{
    return status ? status : hold(work, claret_value_array(*array));
}

static claret_value hold_tree(clr_work *work, claret_expr *const *tree, claret_status status)
{
    work->status = status ? status : hold(work, claret_value_expr(*tree));
    return work->status ? (claret_value){0} : claret_value_expr(*tree);
}

claret_value clr_work_apply(clr_work *work, claret_op op, claret_values operands)
{
    claret_expr *tree;
    if (work->status) return (claret_value){0};
    return hold_tree(work, &tree, clr_apply_values(&tree, op, operands));
}

claret_value clr_work_cast(clr_work *work, claret_value operand, claret_dtype dtype)
{
    claret_expr *tree;
    if (work->status) return (claret_value){0};
    return hold_tree(work, &tree, claret_expr_cast(&tree, operand, dtype));
}

claret_value clr_work_position(clr_work *work, const clr_layout *counting)
{
    claret_expr *node = NULL;
    if (!work->status) work->status = clr_node_position(&node, counting);
    if (!work->status) work->status = hold(work, claret_value_expr(node));
    return work->status ? (claret_value){0} : claret_value_expr(node);
}

claret_status clr_work_node(claret_expr **out, clr_work *work, claret_value value)
{
    CLR_TRY(work->status);
    if (value.kind == CLARET_VALUE_BYTES && value.dtype) {
        claret_array *element;
        CLR_HOLD(work, claret_upload, &element, work->queue, value.dtype, CLARET_SHAPE_0D,
                 value.as.bytes.data);
        value = claret_value_array(element);
    }
    CLR_TRY(clr_node_from_value(out, value));
    return hold(work, claret_value_expr(*out));
}

claret_status clr_work_array(claret_array **out, clr_work *work, claret_value value)
{
    bool is_at_hand = value.kind == CLARET_VALUE_ARRAY && value.as.array && !work->status &&
                      value.as.array->queue == work->queue;
    if (is_at_hand) {
        *out = claret_array_retain(value.as.array);
        return clr_work_hold(work, out, CLARET_OK);
    }
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    CLR_HOLD(work, clr_node_to_array, out, work->queue, node);
    if ((*out)->queue != work->queue)
        CLR_HOLD(work, claret_array_with_queue, out, *out, work->queue);
    return CLARET_OK;
}

claret_status clr_work_flat(claret_array **out, clr_work *work, claret_value value)
{
    CLR_TRY(clr_work_array(out, work, value));
    if ((*out)->layout.ndim != 1)
        CLR_HOLD(work, claret_reshape, out, *out, CLARET_SHAPE(claret_array_size(*out)));
    return CLARET_OK;
}

claret_status clr_work_along(claret_array **out, int *axis, clr_work *work, claret_value value,
                             claret_axes axes)
{
    CLR_TRY(clr_work_array(out, work, value));
    /* As in NumPy, a single element has an axis 0 here. */
    if (!axes.items || !(*out)->layout.ndim) CLR_TRY(clr_work_flat(out, work, CLARET_VALUE(*out)));
    return clr_one_axis(axis, axes, 0, claret_array_ndim(*out));
}

claret_status clr_work_assign(clr_work *work, claret_array *target, claret_value value)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    return claret_expr_store(work->queue, &(claret_store){target, claret_value_expr(node)}, 1);
}

claret_status clr_work_empty(claret_array **out, clr_work *work, claret_dtype dtype,
                             claret_shape shape)
{
    return clr_work_hold(work, out, claret_empty_deferred(out, work->queue, dtype, shape, NULL));
}

claret_status clr_work_empty_in(claret_array **out, clr_work *work, claret_dtype dtype,
                                claret_shape shape, const int *order)
{
    return clr_work_hold(work, out, clr_array_defer(out, work->queue, dtype, shape, order));
}

claret_status clr_work_part(claret_array **out, clr_work *work, const claret_array *array, int axis,
                            int64_t start, int64_t length)
{
    clr_layout layout;
    clr_layout_copy(&layout, &array->layout);
    layout.shape[axis] = length;
    if (clr_shape_count(clr_layout_shape(&layout))) layout.offset += start * layout.strides[axis];
    return clr_work_hold(work, out, clr_array_view(out, array, array->dtype, &layout));
}

claret_dtype clr_work_widest_float(const clr_work *work)
{
    return work->queue->device->capabilities.info.fp64 ? CLARET_F64 : CLARET_F32;
}

claret_status clr_one_axis(int *out, claret_axes axes, int fallback, size_t ndim)
{
    if (axes.count) CLR_REQUIRE(axes.items);
    if (axes.items && axes.count != 1)
        return clr_fail(CLARET_ERROR_VALUE, "one axis is needed, not %zu", axes.count);
    return clr_axis_resolve(out, axes.items ? *axes.items : fallback, ndim);
}
