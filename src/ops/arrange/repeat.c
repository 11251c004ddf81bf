/* repeat and tile. With fixed counts both are copies of a view that has strides of zero. */
#include "base/alloc.h"
#include "graph/trees/trees.h"
#include "ops/work.h"
#include "patterns/histogram/histogram.h"

#include <claret/arrange.h>
#include <claret/index.h>
#include <claret/ops.h>
#include <claret/scan.h>
#include <claret/transfer.h>
#include <inttypes.h>

static claret_status fail_for_count(clr_integer count)
{
    if (count >= 0) return clr_fail(CLARET_ERROR_LIMIT, "so many repeats are too large an array");
    return clr_fail(CLARET_ERROR_VALUE, "nothing can be repeated %" PRId64 " times",
                    (int64_t)count);
}

static claret_status multiply_extent(int64_t *extent, clr_integer count)
{
    if (count < 0 || *extent * count > INT64_MAX) return fail_for_count(count);
    *extent = (int64_t)(*extent * count);
    return CLARET_OK;
}

/* Axes of length 1 are left out, to save dimensions. */
static claret_status add_axis(clr_layout *layout, int64_t extent, int64_t stride)
{
    return extent == 1 ? CLARET_OK : clr_layout_append(layout, extent, stride);
}

/* Fills the dense result with the view's elements, in C order. */
static claret_status copy_into(clr_work *work, const claret_array *result,
                               const claret_array *array, const clr_layout *view)
{
    claret_array *source, *target;
    CLR_HOLD(work, clr_array_view, &source, array, array->dtype, view);
    CLR_HOLD(work, claret_reshape_view, &target, result, clr_layout_shape(view));
    return clr_record_copy(work->queue, target, source);
}

static claret_status repeat_evenly(claret_array **out, clr_work *work, const claret_array *array,
                                   int axis, clr_integer count)
{
    const clr_layout *own = &array->layout;
    clr_layout result = *own, view = *own;
    CLR_TRY(multiply_extent(&result.shape[axis], count));
    CLR_TRY(clr_work_empty(out, work, array->dtype, clr_layout_shape(&result)));
    if (!claret_array_size(*out)) return CLARET_OK;
    view.ndim = 0;
    for (int i = 0; i < own->ndim; i++) {
        CLR_TRY(add_axis(&view, own->shape[i], own->strides[i]));
        if (i == axis) CLR_TRY(add_axis(&view, (int64_t)count, 0));
    }
    return copy_into(work, *out, array, &view);
}

/* Waits for one integer of 64 bits. */
static claret_status read_integer(int64_t *out, clr_work *work, claret_value value)
{
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, value));
    return claret_download(array, out, sizeof *out);
}

/* Gives the running totals of the counts, which have been checked. */
static claret_status total_counts(claret_array **ends, int64_t *total, clr_work *work,
                                  const claret_array *counts)
{
    int64_t length = claret_array_size(counts), largest;
    claret_array *found;
    claret_value unsigned_counts = clr_work_cast(work, CLARET_VALUE(counts), CLARET_U64);
    CLR_TRY(work->status);
    CLR_HOLD(work, claret_reduce, &found, work->queue, CLARET_MAX, unsigned_counts, NULL);
    CLR_TRY(read_integer(&largest, work, CLARET_VALUE(found)));
    if (largest < 0 || largest > INT64_MAX / length)
        return fail_for_count(clr_is_signed(counts->dtype) ? largest : INT64_MAX);
    CLR_HOLD(work, claret_cumsum, ends, work->queue, CLARET_VALUE(counts),
             CLARET_OPTIONS(claret_cumulative_options, .dtype = CLARET_I64));
    CLR_TRY(clr_work_part(&found, work, *ends, 0, length - 1, 1));
    return read_integer(total, work, CLARET_VALUE(found));
}

static claret_status count_into(claret_queue *queue, const clr_elements *elements, void *bins)
{
    return clr_histogram(queue, bins, elements, false);
}

/* A result comes from the element whose number is that of the runs which have ended by then. */
static claret_status repeat_unevenly(claret_array **out, clr_work *work, const claret_array *array,
                                     int axis, const claret_array *counts)
{
    claret_array *ends, *marks, *sources;
    int64_t total;
    CLR_TRY(total_counts(&ends, &total, work, counts));
    if (!total) return repeat_evenly(out, work, array, axis, 0);
    claret_dtype dtype = claret_array_size(counts) <= INT32_MAX ? CLARET_I32 : CLARET_I64;
    CLR_HOLD(work, claret_zeros, &marks, work->queue, dtype, CLARET_SHAPE(total), NULL);
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, CLARET_VALUE(ends)));
    CLR_TRY(clr_run_fused(work->queue, (const claret_expr *[]){node}, 1, count_into, marks));
    CLR_HOLD(work, claret_cumsum, &sources, work->queue, CLARET_VALUE(marks),
             CLARET_OPTIONS(claret_cumulative_options, .dtype = dtype));
    CLR_HOLD(work, claret_take, out, work->queue, CLARET_VALUE(array), CLARET_VALUE(sources),
             CLARET_OPTIONS(claret_take_options, .axis = CLARET_AXES(axis),
                            .bounds = CLARET_BOUNDS_CLIP));
    return CLARET_OK;
}

static claret_status repeat(claret_array **out, clr_work *work, claret_value operand,
                            claret_value counts, claret_axes axes)
{
    claret_array *array, *each;
    claret_expr *node;
    int axis;
    CLR_TRY(clr_work_along(&array, &axis, work, operand, axes));
    CLR_TRY(clr_work_node(&node, work, counts));
    if (!clr_is_integer(node->dtype) && node->dtype != CLARET_BOOL)
        return clr_fail(CLARET_ERROR_TYPE, "counts must be integers, not %s",
                        claret_dtype_name(node->dtype));
    if (node->kind == CLR_NODE_NUMBER)
        return repeat_evenly(out, work, array, axis, node->as.number.integer);
    int64_t given = clr_shape_count(clr_node_shape(node)), length = array->layout.shape[axis];
    if (node->layout.ndim > 1 || (given != 1 && given != length))
        return clr_fail(CLARET_ERROR_VALUE,
                        "counts of shape %s do not fit an axis of length %" PRId64,
                        clr_shape_format(clr_node_shape(node)).text, length);
    if (given > 1) {
        CLR_TRY(clr_work_array(&each, work, CLARET_VALUE(node)));
        return repeat_unevenly(out, work, array, axis, each);
    }
    int64_t count = 0;
    if (given)
        CLR_TRY(read_integer(&count, work, clr_work_cast(work, CLARET_VALUE(node), CLARET_I64)));
    return repeat_evenly(out, work, array, axis, count);
}

claret_status claret_repeat(claret_array **out, claret_queue *queue, claret_value operand,
                            claret_value counts, claret_axes axis)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand, counts)));
    return clr_work_give(&work, out, repeat(out, &work, operand, counts, axis));
}

/* The extent along an axis of `ndim`, with leading 1s. */
static int64_t padded(claret_shape shape, int axis, int ndim)
{
    int own = axis - (ndim - (int)shape.ndim);
    return own < 0 ? 1 : shape.dims[own];
}

static claret_status tile(claret_array **out, clr_work *work, claret_value operand,
                          claret_shape counts)
{
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, operand));
    CLR_TRY(clr_shape_check(counts, 1));
    claret_shape own = claret_array_shape(array);
    int ndim = (int)CLR_MAX(own.ndim, counts.ndim);
    int64_t dims[CLARET_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        dims[axis] = padded(own, axis, ndim);
        CLR_TRY(multiply_extent(&dims[axis], padded(counts, axis, ndim)));
    }
    if (clr_shape_equal(own, (claret_shape){(size_t)ndim, dims})) /* As in NumPy, it is a copy. */
        return clr_work_hold(work, out, claret_cast(out, array, array->dtype));
    CLR_TRY(clr_work_empty(out, work, array->dtype, (claret_shape){(size_t)ndim, dims}));
    if (!claret_array_size(*out)) return CLARET_OK;
    clr_layout view = array->layout;
    view.ndim = 0;
    for (int axis = 0; axis < ndim; axis++) {
        CLR_TRY(add_axis(&view, padded(counts, axis, ndim), 0));
        CLR_TRY(add_axis(&view, padded(own, axis, ndim),
                         clr_layout_stride_in(&array->layout, axis, ndim)));
    }
    return copy_into(work, *out, array, &view);
}

claret_status claret_tile(claret_array **out, claret_queue *queue, claret_value operand,
                          claret_shape counts)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, tile(out, &work, operand, counts));
}
