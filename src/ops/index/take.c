/* take and put, and their forms along an axis. */
#include "base/options.h"
#include "graph/trees/trees.h"
#include "ops/index/selection.h"

#include <claret/ranges.h>

static claret_status check_bounds(claret_bounds bounds)
{
    if ((unsigned)bounds <= CLARET_BOUNDS_CLIP) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of bounds", (int)bounds);
}

/* Here a bool is 0 or 1, and no mask. */
static claret_status read_indices(claret_array **out, clr_work *work, claret_value indices)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, indices));
    if (node->dtype == CLARET_BOOL)
        return clr_work_array(out, work, clr_work_cast(work, CLARET_VALUE(node), CLARET_U8));
    if (clr_is_integer(node->dtype)) return clr_work_array(out, work, CLARET_VALUE(node));
    return clr_fail(CLARET_ERROR_TYPE, "indices must be integers, not %s",
                    claret_dtype_name(node->dtype));
}

static clr_picker picker_along(const claret_array *array, int axis, const claret_array *indices)
{
    return (clr_picker){indices, array->layout.shape[axis], array->layout.strides[axis], axis};
}

/* The indices' axes take the place of one of the array's. */
static claret_status select_axis(clr_selection *out, clr_work *work, const claret_array *array,
                                 int axis, const claret_array *indices)
{
    const clr_layout *whole = &array->layout;
    clr_selection_start(out, array);
    out->layout.ndim = axis;
    for (int own = 0; own < indices->layout.ndim; own++)
        CLR_TRY(clr_layout_append(&out->layout, indices->layout.shape[own], 0));
    for (int after = axis + 1; after < whole->ndim; after++)
        CLR_TRY(clr_layout_append(&out->layout, whole->shape[after], whole->strides[after]));
    return clr_selection_add(out, work, picker_along(array, axis, indices), whole->ndim - 1 - axis);
}

static claret_status take(claret_array **out, clr_work *work, claret_value operand,
                          claret_value indices, const claret_take_options *options)
{
    claret_array *array, *picks;
    int axis;
    CLR_TRY(check_bounds(options->bounds));
    CLR_TRY(clr_work_along(&array, &axis, work, operand, options->axis));
    CLR_TRY(read_indices(&picks, work, indices));
    clr_selection selection;
    CLR_TRY(select_axis(&selection, work, array, axis, picks));
    selection.bounds = options->bounds;
    return clr_selection_read(out, work, &selection);
}

claret_status claret_take(claret_array **out, claret_queue *queue, claret_value operand,
                          claret_value indices, const claret_take_options *options)
{
    CLR_OUTPUT(out);
    claret_take_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand, indices)));
    return clr_work_give(&work, out, take(out, &work, operand, indices, &given));
}

/* After a write to clr_work_flat of the target, which is a copy when no strides would do. */
static claret_status write_back(clr_work *work, claret_array *target, const claret_array *flat)
{
    if (flat->buffer == target->buffer) return CLARET_OK;
    claret_array *shaped;
    CLR_HOLD(work, claret_reshape_view, &shaped, flat, claret_array_shape(target));
    return clr_work_assign(work, target, CLARET_VALUE(shaped));
}

/* As many values as `count`, or else one or none. */
static claret_status cycle_values(claret_array **out, clr_work *work, claret_value values,
                                  claret_dtype dtype, int64_t count)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, values));
    CLR_TRY(clr_work_flat(out, work, clr_work_cast(work, CLARET_VALUE(node), dtype)));
    int64_t given = claret_array_size(*out);
    if (given <= 1) return CLARET_OK;
    if (given >= count) return clr_work_part(out, work, *out, 0, 0, count);
    claret_array *numbers;
    CLR_HOLD(work, claret_arange, &numbers, work->queue, CLARET_VALUE(0), CLARET_VALUE(count),
             CLARET_VALUE(1), CLARET_I64);
    return take(out, work, CLARET_VALUE(*out), CLARET_VALUE(numbers),
                &(claret_take_options){.bounds = CLARET_BOUNDS_WRAP});
}

static claret_status put(clr_work *work, claret_array *target, claret_value indices,
                         claret_value values, const claret_put_options *options)
{
    claret_array *flat, *picks, *cycled;
    CLR_TRY(check_bounds(options->bounds));
    CLR_TRY(read_indices(&picks, work, indices));
    CLR_TRY(clr_work_flat(&picks, work, CLARET_VALUE(picks)));
    CLR_TRY(cycle_values(&cycled, work, values, target->dtype, claret_array_size(picks)));
    if (!claret_array_size(cycled) && claret_array_size(target)) return CLARET_OK; /* as NumPy */
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(target)));
    clr_selection selection;
    CLR_TRY(select_axis(&selection, work, flat, 0, picks));
    selection.bounds = options->bounds;
    selection.unique = options->unique;
    if (!claret_array_size(target)) return clr_selection_check(work, &selection);
    CLR_TRY(clr_selection_write(work, &selection, CLARET_VALUE(cycled)));
    return write_back(work, target, flat);
}

claret_status claret_put(claret_array *target, claret_value indices, claret_value values,
                         const claret_put_options *options)
{
    CLR_REQUIRE(target);
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    claret_put_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work = {.queue = target->queue};
    return clr_work_end(&work, put(&work, target, indices, values, &given));
}

/* The indices take the place of one axis, and broadcast with the array along the others. */
static claret_status select_along(clr_selection *out, clr_work *work, claret_value operand,
                                  claret_value indices, claret_axes axes)
{
    claret_array *array, *picks;
    int axis;
    CLR_TRY(clr_work_along(&array, &axis, work, operand, axes));
    CLR_TRY(clr_work_array(&picks, work, indices));
    if (!clr_is_integer(picks->dtype))
        return clr_fail(CLARET_ERROR_INDEX, "indices must be integers, not %s",
                        claret_dtype_name(picks->dtype));
    size_t ndim = claret_array_ndim(array);
    if (claret_array_ndim(picks) != ndim)
        return clr_fail(CLARET_ERROR_VALUE, "the indices have %zu dimensions, and need %zu",
                        claret_array_ndim(picks), ndim);
    clr_layout others = array->layout, wide = array->layout;
    others.shape[axis] = wide.shape[axis] = 1;
    if (clr_shape_broadcast(wide.shape, &ndim, claret_array_shape(picks)))
        return clr_fail(CLARET_ERROR_INDEX,
                        "indices of shape %s do not broadcast with shape %s apart from axis %d",
                        clr_shape_format(claret_array_shape(picks)).text,
                        clr_shape_format(claret_array_shape(array)).text, axis);
    clr_selection_start(out, array);
    CLR_TRY(clr_layout_broadcast(&out->layout, &others, clr_layout_shape(&wide)));
    return clr_selection_add(out, work, picker_along(array, axis, picks), 0);
}

static claret_status take_along(claret_array **out, clr_work *work, claret_value operand,
                                claret_value indices, claret_axes axis)
{
    clr_selection selection;
    CLR_TRY(select_along(&selection, work, operand, indices, axis));
    CLR_TRY(clr_selection_read(out, work, &selection));
    int order[CLARET_MAX_DIMS];
    const clr_layout *picks = &selection.pickers[0].indices->layout;
    return clr_work_hold(work, out,
                         clr_reorder(out, *out, clr_result_order(order, picks->ndim, &picks, 1)));
}

claret_status claret_take_along_axis(claret_array **out, claret_queue *queue, claret_value operand,
                                     claret_value indices, claret_axes axis)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand, indices)));
    return clr_work_give(&work, out, take_along(out, &work, operand, indices, axis));
}

claret_status claret_put_along_axis(claret_array *target, claret_value indices, claret_value values,
                                    claret_axes axis)
{
    CLR_REQUIRE(target);
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    clr_work work = {.queue = target->queue};
    clr_selection selection;
    claret_status status = select_along(&selection, &work, CLARET_VALUE(target), indices, axis);
    if (!status) status = clr_selection_write(&work, &selection, values);
    if (!status) status = write_back(&work, target, selection.array);
    return clr_work_end(&work, status);
}
