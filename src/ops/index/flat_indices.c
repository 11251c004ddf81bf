/* ravel_multi_index and unravel_index. Both are arithmetic in the graph, written so that it knows
 * the range of the results, and indexing by them need not wait. */
#include "ops/index/flat_indices.h"

#include "base/alloc.h"
#include "base/options.h"
#include "graph/limits.h"
#include "ops/readback.h"

#include <claret/index.h>
#include <claret/ops.h>
#include <claret/transfer.h>
#include <inttypes.h>

static claret_status read_integers(claret_array **out, clr_work *work, claret_value indices)
{
    CLR_TRY(clr_work_array(out, work, indices));
    if (clr_is_integer((*out)->dtype) || (*out)->dtype == CLARET_BOOL) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "indices must be integers, not %s",
                    claret_dtype_name((*out)->dtype));
}

static bool is_known_within(const claret_array *indices, int64_t extent)
{
    clr_limits limits = clr_array_limits(indices);
    return !claret_array_size(indices) ||
           (limits.end && limits.end <= extent && !limits.may_be_negative);
}

static claret_status name_the_outsider(clr_work *work, const claret_array *indices, int64_t extent)
{
    claret_expr *node;
    clr_number ends[2];
    CLR_TRY(clr_work_node(&node, work, clr_work_cast(work, CLARET_VALUE(indices), CLARET_I64)));
    CLR_TRY(clr_read_extremes(ends, work->queue, node));
    return clr_fail(CLARET_ERROR_VALUE,
                    "index %" PRId64 " is out of range for a length of %" PRId64,
                    (int64_t)ends[ends[0].integer >= 0].integer, extent);
}

/* Waits, if it must, to fail for an index that is negative or not less than its extent. An array
 * may be NULL. All the tests are recorded before any is read, so that they share one pass. */
static claret_status check_within(clr_work *work, claret_array *const *indices,
                                  claret_shape extents)
{
    claret_array *fails[CLARET_MAX_DIMS] = {0};
    claret_value any = CLARET_VALUE((bool)false);
    bool must_wait = false;
    for (size_t k = 0; k < extents.ndim; k++) {
        if (!indices[k] || is_known_within(indices[k], extents.dims[k])) continue;
        claret_value natural = clr_work_cast(work, CLARET_VALUE(indices[k]), CLARET_U64);
        claret_value outside = CLR_OP2(work, GREATER_EQUAL, natural, extents.dims[k]);
        CLR_TRY(work->status);
        CLR_HOLD(work, claret_reduce, &fails[k], work->queue, CLARET_ANY, outside, NULL);
        any = must_wait ? CLR_OP2(work, LOGICAL_OR, any, fails[k]) : CLARET_VALUE(fails[k]);
        must_wait = true;
    }
    if (!must_wait) return CLARET_OK;
    claret_array *flag;
    bool failed;
    CLR_TRY(clr_work_array(&flag, work, any));
    CLR_TRY(claret_download(flag, &failed, sizeof failed));
    for (size_t k = 0; k < extents.ndim; k++) {
        bool is_outside = false;
        if (!fails[k]) continue;
        if (failed) CLR_TRY(claret_download(fails[k], &is_outside, sizeof is_outside));
        if (is_outside) return name_the_outsider(work, indices[k], extents.dims[k]);
        clr_array_set_limits(indices[k], (clr_limits){extents.dims[k], false});
    }
    return CLARET_OK;
}

static claret_value clipped(clr_work *work, claret_value indices, int64_t extent)
{
    claret_value wide = clr_work_cast(work, indices, CLARET_I64);
    return clr_work_apply(work, CLARET_OP_CLIP,
                          CLARET_VALUES(wide, CLARET_VALUE(0), CLARET_VALUE(extent - 1)));
}

static claret_status check_arguments(claret_shape shape, claret_order order)
{
    if ((unsigned)order > CLARET_ORDER_F)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not an order", (int)order);
    return clr_shape_check(shape, 1);
}

static claret_status ravel(claret_array **out, clr_work *work, claret_values indices,
                           claret_shape shape, const claret_ravel_options *options)
{
    claret_array *checked[CLARET_MAX_DIMS] = {0};
    claret_value place = CLARET_VALUE(0);
    for (size_t step = 0; step < shape.ndim; step++) {
        size_t axis = options->order == CLARET_ORDER_C ? step : shape.ndim - 1 - step;
        claret_bounds bounds = options->bounds ? options->bounds[axis] : CLARET_BOUNDS_RAISE;
        if ((unsigned)bounds > CLARET_BOUNDS_CLIP)
            return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of bounds", (int)bounds);
        claret_array *own;
        CLR_TRY(read_integers(&own, work, indices.items[axis]));
        if (bounds == CLARET_BOUNDS_RAISE) checked[axis] = own;
        int64_t extent = shape.dims[axis];
        claret_value index = clr_work_cast(work, CLARET_VALUE(own), CLARET_I64);
        index = bounds == CLARET_BOUNDS_WRAP ? CLR_OP2(work, REMAINDER, index, extent)
                                             : clipped(work, index, extent);
        place = step ? CLR_OP2(work, ADD, CLR_OP2(work, MULTIPLY, place, extent), index) : index;
    }
    CLR_TRY(clr_work_array(out, work, place));
    if (!claret_array_size(*out)) return CLARET_OK;
    if (clr_shape_count(shape)) return check_within(work, checked, shape);
    return clr_fail(CLARET_ERROR_VALUE, "shape %s has no elements to index",
                    clr_shape_format(shape).text);
}

claret_status claret_ravel_multi_index(claret_array **out, claret_queue *queue,
                                       claret_values indices, claret_shape shape,
                                       const claret_ravel_options *options)
{
    CLR_OUTPUT(out);
    claret_ravel_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(check_arguments(shape, given.order));
    if (indices.count != shape.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "shape %s needs %zu arrays of indices, not %zu",
                        clr_shape_format(shape).text, shape.ndim, indices.count);
    if (indices.count) CLR_REQUIRE(indices.items);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, indices));
    return clr_work_give(&work, out, ravel(out, &work, indices, shape, &given));
}

void clr_unravel(claret_value *out, clr_work *work, claret_value places, claret_shape shape,
                 claret_order order)
{
    /* Division is several times as fast in 32 bits, and without signs. */
    claret_dtype dtype = clr_shape_count(shape) <= UINT32_MAX ? CLARET_U32 : CLARET_U64;
    claret_value rest = clr_work_cast(work, places, dtype);
    for (size_t step = 0; step < shape.ndim; step++) {
        size_t axis = order == CLARET_ORDER_C ? shape.ndim - 1 - step : step;
        int64_t extent = clr_shape_count(shape) ? shape.dims[axis] : 1;
        claret_value index = rest;
        if (step + 1 < shape.ndim) {
            rest = CLR_OP2(work, FLOOR_DIVIDE, index, extent);
            index = CLR_OP2(work, SUBTRACT, index, CLR_OP2(work, MULTIPLY, rest, extent));
        }
        out[axis] = clipped(work, index, extent);
    }
}

static claret_status unravel(claret_array **out, clr_work *work, claret_value places,
                             claret_shape shape, claret_order order)
{
    claret_array *given;
    claret_value indices[CLARET_MAX_DIMS];
    CLR_TRY(read_integers(&given, work, places));
    clr_unravel(indices, work, CLARET_VALUE(given), shape, order);
    for (size_t axis = 0; axis < shape.ndim; axis++)
        CLR_TRY(clr_work_array(&out[axis], work, indices[axis]));
    return check_within(work, &given, CLARET_SHAPE(clr_shape_count(shape)));
}

claret_status claret_unravel_index(claret_array **out, claret_queue *queue, claret_value places,
                                   claret_shape shape, claret_order order)
{
    CLR_REQUIRE(out);
    for (size_t axis = 0; axis < CLR_MIN(shape.ndim, CLARET_MAX_DIMS); axis++)
        out[axis] = NULL;
    CLR_TRY(check_arguments(shape, order));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(places)));
    claret_status status = unravel(out, &work, places, shape, order);
    for (size_t axis = 0; axis < shape.ndim; axis++)
        out[axis] = status ? NULL : claret_array_retain(out[axis]);
    return clr_work_end(&work, status);
}
