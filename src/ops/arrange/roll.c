/* roll and flip. A roll is recorded as copies of blocks, which the graph turns into index
 * arithmetic. */
#include "base/alloc.h"
#include "graph/trees/trees.h"
#include "ops/work.h"

#include <claret/arrange.h>

/* Each axis doubles the number of blocks, so further ones get a round of their own. */
enum { MOST_AXES_AT_ONCE = 4 };

typedef struct axis_shift {
    int axis;
    int64_t shift; /* more than 0, and less than the extent */
} axis_shift;

/* This narrows the arrays to each block in turn, and then restores them. */
static claret_status copy_blocks(claret_queue *queue, claret_array *target, claret_array *source,
                                 const axis_shift *turns, size_t count)
{
    if (!count) return clr_record_copy(queue, target, source);
    clr_layout *to = &target->layout, *from = &source->layout;
    int axis = turns->axis;
    int64_t extent = from->shape[axis], shift = turns->shift, rest = extent - shift;
    to->shape[axis] = from->shape[axis] = shift;
    from->offset += rest * from->strides[axis];
    CLR_TRY(copy_blocks(queue, target, source, turns + 1, count - 1));
    from->offset -= rest * from->strides[axis];
    to->shape[axis] = from->shape[axis] = rest;
    to->offset += shift * to->strides[axis];
    CLR_TRY(copy_blocks(queue, target, source, turns + 1, count - 1));
    to->offset -= shift * to->strides[axis];
    to->shape[axis] = from->shape[axis] = extent;
    return CLARET_OK;
}

/* Adds up the shifts along each axis, and lists those that move anything. */
static claret_status find_turns(axis_shift *turns, size_t *count, claret_shape shape,
                                claret_shape shifts, claret_axes axes)
{
    if (shifts.ndim) CLR_REQUIRE(shifts.dims);
    if (shifts.ndim != axes.count && shifts.ndim != 1 && axes.count != 1)
        return clr_fail(CLARET_ERROR_VALUE, "%zu shifts do not match %zu axes", shifts.ndim,
                        axes.count);
    int64_t totals[CLARET_MAX_DIMS] = {0};
    for (size_t i = 0; i < (shifts.ndim == 1 ? axes.count : shifts.ndim); i++) {
        int axis;
        CLR_TRY(clr_axis_resolve(&axis, axes.items[axes.count == 1 ? 0 : i], shape.ndim));
        int64_t extent = CLR_MAX(shape.dims[axis], 1),
                shift = shifts.dims[shifts.ndim == 1 ? 0 : i];
        totals[axis] = (totals[axis] + shift % extent + extent) % extent;
    }
    *count = 0;
    for (int axis = 0; axis < (int)shape.ndim; axis++)
        if (totals[axis]) turns[(*count)++] = (axis_shift){axis, totals[axis]};
    return CLARET_OK;
}

static claret_status roll_axes(claret_array **out, clr_work *work, const claret_array *array,
                               claret_shape shifts, claret_axes axes)
{
    axis_shift turns[CLARET_MAX_DIMS];
    size_t count, done = 0;
    CLR_TRY(find_turns(turns, &count, claret_array_shape(array), shifts, axes));
    int order[CLARET_MAX_DIMS];
    clr_copy_order(order, &array->layout);
    do {
        size_t now = CLR_MIN(count - done, MOST_AXES_AT_ONCE);
        CLR_TRY(clr_work_empty_in(out, work, array->dtype, claret_array_shape(array), order));
        claret_array target, source;
        clr_borrow_whole(&target, *out);
        clr_borrow_whole(&source, array);
        CLR_TRY(copy_blocks(work->queue, &target, &source, turns + done, now));
        array = *out;
        done += now;
    } while (done < count);
    return CLARET_OK;
}

static claret_status roll(claret_array **out, clr_work *work, claret_value operand,
                          claret_shape shifts, claret_axes axes)
{
    claret_array *array, *flat;
    if (axes.count) CLR_REQUIRE(axes.items);
    CLR_TRY(clr_work_array(&array, work, operand));
    if (axes.items) return roll_axes(out, work, array, shifts, axes);
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(array)));
    CLR_TRY(roll_axes(&flat, work, flat, shifts, CLARET_AXES(0)));
    return clr_work_hold(work, out, claret_reshape_view(out, flat, claret_array_shape(array)));
}

claret_status claret_roll(claret_array **out, claret_queue *queue, claret_value operand,
                          claret_shape shifts, claret_axes axes)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, roll(out, &work, operand, shifts, axes));
}

claret_status claret_flip(claret_array **out, const claret_array *array, claret_axes axes)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    size_t ndim = claret_array_ndim(array);
    uint32_t flipped;
    CLR_TRY(clr_axes_mask(&flipped, axes, ndim));
    claret_index slices[CLARET_MAX_DIMS];
    for (size_t axis = 0; axis < ndim; axis++)
        slices[axis] = claret_slice(CLARET_NONE, CLARET_NONE, flipped >> axis & 1 ? -1 : 1);
    return claret_view(out, array, (claret_indices){ndim, slices});
}
