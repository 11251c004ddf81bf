/* concatenate and stack, which assign each part to a view of the result, and diff. */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/work.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <inttypes.h>

typedef enum manner { ALONG, STACKED, FLAT } manner;

typedef struct joint {
    manner manner;
    claret_expr **parts;
    size_t count;
    int axis;
} joint;

static claret_status choose_dtype(claret_dtype *dtype, const joint *j)
{
    bool given = *dtype;
    if (given)
        CLR_TRY(clr_dtype_check(*dtype));
    else
        *dtype = j->parts[0]->dtype;
    for (size_t i = 0; i < j->count; i++) {
        claret_dtype own = j->parts[i]->dtype;
        if (own == *dtype) continue;
        if (!clr_is_number(own) || !clr_is_number(*dtype) ||
            (given && !clr_can_cast_same_kind(own, *dtype)))
            return clr_fail(CLARET_ERROR_TYPE, "part %zu is %s, which cannot be joined as %s", i,
                            claret_dtype_name(own), claret_dtype_name(*dtype));
        if (!given) *dtype = clr_promote(*dtype, own);
    }
    return CLARET_OK;
}

static int64_t length_of(const joint *j, size_t part)
{
    claret_shape shape = clr_node_shape(j->parts[part]);
    return j->manner == FLAT    ? clr_shape_count(shape)
           : j->manner == ALONG ? shape.dims[j->axis]
                                : 1;
}

static claret_status check_part(const joint *j, size_t part)
{
    claret_shape first = clr_node_shape(j->parts[0]), own = clr_node_shape(j->parts[part]);
    bool fits = own.ndim == first.ndim;
    for (size_t axis = 0; fits && axis < own.ndim; axis++)
        fits = own.dims[axis] == first.dims[axis] || (j->manner == ALONG && (int)axis == j->axis);
    if (fits || j->manner == FLAT) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "part %zu, of shape %s, cannot be %s shape %s along axis %d", part,
                    clr_shape_format(own).text, j->manner == ALONG ? "joined to" : "stacked with",
                    clr_shape_format(first).text, j->axis);
}

/* Also settles the axis. Only the layout's shape means anything. */
static claret_status find_shape(clr_layout *out, joint *j, claret_axes axes)
{
    const clr_layout *first = &j->parts[0]->layout;
    *out = j->manner == FLAT ? (clr_layout){0} : *first;
    if (j->manner != ALONG) CLR_TRY(clr_layout_append(out, 0, 0));
    if (!out->ndim) return clr_fail(CLARET_ERROR_VALUE, "single elements have no axis to join");
    if (j->manner == FLAT && axes.items)
        return clr_fail(CLARET_ERROR_VALUE, "flattened parts have no axis to choose");
    CLR_TRY(clr_one_axis(&j->axis, axes, 0, (size_t)out->ndim));
    for (int axis = j->axis + 1; j->manner == STACKED && axis < out->ndim; axis++)
        out->shape[axis] = first->shape[axis - 1];
    out->shape[j->axis] = 0;
    for (size_t i = 0; i < j->count; i++) {
        CLR_TRY(check_part(j, i));
        out->shape[j->axis] += length_of(j, i);
        CLR_TRY(clr_shape_check(clr_layout_shape(out), 1));
    }
    return CLARET_OK;
}

/* NumPy stacks by joining views that have a new axis of length 1, so that axis has no say. */
static claret_status choose_order(int *order, const joint *j, int ndim)
{
    if (j->manner == FLAT || ndim == 1) {
        order[0] = 0;
        return CLARET_OK;
    }
    const clr_layout **layouts = clr_alloc_zeroed(j->count, sizeof(clr_layout *));
    if (!layouts) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < j->count; i++)
        layouts[i] = &j->parts[i]->layout;
    clr_joined_order(order, ndim, j->manner == STACKED ? j->axis : ndim, layouts, j->count);
    free(layouts);
    return CLARET_OK;
}

static claret_status store_part(clr_work *work, const claret_array *result, const joint *j,
                                size_t part, int64_t start)
{
    claret_array *place;
    CLR_TRY(clr_work_part(&place, work, result, j->axis, start, length_of(j, part)));
    if (j->manner != ALONG)
        CLR_HOLD(work, claret_reshape_view, &place, place, clr_node_shape(j->parts[part]));
    return clr_work_assign(work, place, CLARET_VALUE(j->parts[part]));
}

static claret_status join_parts(claret_array **out, clr_work *work, joint *j,
                                const claret_value *parts, claret_join_options options)
{
    for (size_t i = 0; i < j->count; i++)
        CLR_TRY(clr_work_node(&j->parts[i], work, parts[i]));
    clr_layout result;
    CLR_TRY(find_shape(&result, j, options.axis));
    CLR_TRY(choose_dtype(&options.dtype, j));
    int order[CLARET_MAX_DIMS];
    CLR_TRY(choose_order(order, j, result.ndim));
    CLR_TRY(clr_work_empty_in(out, work, options.dtype, clr_layout_shape(&result), order));
    int64_t start = 0;
    for (size_t i = 0; i < j->count; start += length_of(j, i++))
        CLR_TRY(store_part(work, *out, j, i, start));
    return CLARET_OK;
}

static claret_status join(claret_array **out, claret_queue *queue, claret_values parts,
                          const claret_join_options *options, manner how)
{
    claret_join_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (!parts.count) return clr_fail(CLARET_ERROR_VALUE, "there is nothing to join");
    CLR_REQUIRE(parts.items);
    if (given.flatten && how == STACKED)
        return clr_fail(CLARET_ERROR_VALUE, "only concatenate can flatten");
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, parts));
    joint j = {given.flatten ? FLAT : how, clr_alloc_zeroed(parts.count, sizeof *j.parts),
               parts.count, 0};
    if (!j.parts) return CLARET_ERROR_MEMORY;
    claret_status status = join_parts(out, &work, &j, parts.items, given);
    free(j.parts);
    return clr_work_give(&work, out, status);
}

claret_status claret_concatenate(claret_array **out, claret_queue *queue, claret_values parts,
                                 const claret_join_options *options)
{
    CLR_OUTPUT(out);
    return join(out, queue, parts, options, ALONG);
}

claret_status claret_stack(claret_array **out, claret_queue *queue, claret_values parts,
                           const claret_join_options *options)
{
    CLR_OUTPUT(out);
    return join(out, queue, parts, options, STACKED);
}

/* Adds to the parts, unless there is no such end. A single element fills one slice. */
static claret_status add_end(claret_value *parts, size_t *count, clr_work *work, claret_value end,
                             clr_layout slice)
{
    if (end.kind == CLARET_VALUE_NONE) return CLARET_OK;
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, end));
    if (!array->layout.ndim)
        CLR_HOLD(work, claret_broadcast_to, &array, array, clr_layout_shape(&slice));
    parts[(*count)++] = CLARET_VALUE(array);
    return CLARET_OK;
}

static claret_status add_ends(claret_array **array, clr_work *work, int axis,
                              const claret_diff_options *options)
{
    clr_layout slice = (*array)->layout;
    slice.shape[axis] = 1;
    claret_value parts[3];
    size_t count = 0;
    CLR_TRY(add_end(parts, &count, work, options->prepend, slice));
    parts[count++] = CLARET_VALUE(*array);
    CLR_TRY(add_end(parts, &count, work, options->append, slice));
    if (count > 1)
        CLR_HOLD(work, claret_concatenate, array, work->queue, ((claret_values){count, parts}),
                 CLARET_OPTIONS(claret_join_options, .axis = CLARET_AXES(axis)));
    return CLARET_OK;
}

/* Leaves out the first `skipped` differences. */
static claret_status subtract_neighbours(claret_array **out, clr_work *work,
                                         const claret_array *array, int axis, int64_t skipped)
{
    int64_t length = CLR_MAX(array->layout.shape[axis] - 1 - skipped, 0);
    claret_array *before, *after;
    CLR_TRY(clr_work_part(&before, work, array, axis, skipped, length));
    CLR_TRY(clr_work_part(&after, work, array, axis, skipped + 1, length));
    claret_op op = array->dtype == CLARET_BOOL ? CLARET_OP_NOT_EQUAL : CLARET_OP_SUBTRACT;
    return clr_work_hold(work, out, claret_binary(out, work->queue, op, after, before));
}

static claret_status diff(claret_array **out, clr_work *work, claret_value operand, int64_t times,
                          const claret_diff_options *options)
{
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, operand));
    *out = array;
    if (!times) return CLARET_OK;
    if (!array->layout.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "a single element has no differences");
    int axis;
    CLR_TRY(clr_one_axis(&axis, options->axis, -1, claret_array_ndim(array)));
    CLR_TRY(add_ends(&array, work, axis, options));
    int64_t length = array->layout.shape[axis];
    if (times >= length) return subtract_neighbours(out, work, array, axis, length);

    claret_status status = CLARET_OK;
    for (*out = claret_array_retain(array); times-- && !status;) {
        clr_work step = {.queue = work->queue}; /* so that only two results exist at a time */
        claret_array *previous = *out;
        status = clr_work_give(&step, out, subtract_neighbours(out, &step, previous, axis, 0));
        claret_array_release(previous);
    }
    return clr_work_hold(work, out, status);
}

claret_status claret_diff(claret_array **out, claret_queue *queue, claret_value operand,
                          int64_t times, const claret_diff_options *options)
{
    CLR_OUTPUT(out);
    claret_diff_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (times < 0)
        return clr_fail(CLARET_ERROR_VALUE, "diff cannot be taken %" PRId64 " times", times);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, diff(out, &work, operand, times, &given));
}
