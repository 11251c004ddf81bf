/* Reading and assigning by subscripts, and the short cuts for one mask. */
#include "graph/limits.h"
#include "graph/trees/trees.h"
#include "ops/index/mask_places.h"
#include "ops/index/selection.h"

#include <claret/select.h>

/* Leaves `*out` NULL unless the subscripts are just a mask over the leading axes of `shape`. */
static claret_status find_lone_mask(claret_expr **out, clr_work *work, claret_shape shape,
                                    claret_subscripts subscripts)
{
    *out = NULL;
    if (subscripts.count != 1 || !subscripts.items || !subscripts.items->by.kind) return CLARET_OK;
    claret_expr *mask;
    CLR_TRY(clr_work_node(&mask, work, subscripts.items->by));
    claret_shape own = clr_node_shape(mask);
    if (mask->dtype == CLARET_BOOL && own.ndim && own.ndim <= shape.ndim &&
        clr_shape_equal(own, (claret_shape){own.ndim, shape.dims}))
        *out = mask;
    return CLARET_OK;
}

/* In NumPy the indices' axes are the slowest in memory, wherever they stand in the shape. */
static const int *choose_order(int *order, const clr_selection *selection)
{
    const clr_layout *indices[CLARET_MAX_DIMS], varying = clr_selection_varying(selection);
    for (size_t k = 0; k < selection->count; k++)
        indices[k] = &selection->pickers[k].indices->layout;
    int picked[CLARET_MAX_DIMS], whole[CLARET_MAX_DIMS], *next = order;
    clr_result_order(picked, varying.ndim, indices, selection->count);
    clr_copy_order(whole, &selection->layout);
    for (int place = 0; place < varying.ndim; place++)
        if (varying.shape[picked[place]] != 1) *next++ = picked[place];
    for (int place = 0; place < varying.ndim; place++)
        if (varying.shape[whole[place]] == 1) *next++ = whole[place];
    return order;
}

static claret_status gather(claret_array **out, clr_work *work, claret_value operand,
                            claret_subscripts subscripts)
{
    claret_expr *node, *mask;
    CLR_TRY(clr_work_node(&node, work, operand));
    CLR_TRY(find_lone_mask(&mask, work, clr_node_shape(node), subscripts));
    if (mask && mask->layout.ndim == node->layout.ndim &&
        (node->kind != CLR_NODE_ARRAY || !clr_is_familiar_mask(work, mask)))
        return clr_work_hold(
            work, out, claret_select(out, work->queue, CLARET_VALUE(node), CLARET_VALUE(mask)));
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, CLARET_VALUE(node)));
    clr_selection selection;
    CLR_TRY(clr_select_subscripts(&selection, work, array, subscripts));
    if (selection.is_view)
        return clr_work_hold(work, out,
                             clr_array_view(out, array, array->dtype, &selection.layout));
    CLR_TRY(clr_selection_read(out, work, &selection));
    int order[CLARET_MAX_DIMS];
    return clr_work_hold(work, out, clr_reorder(out, *out, choose_order(order, &selection)));
}

claret_status claret_gather(claret_array **out, claret_queue *queue, claret_value operand,
                            claret_subscripts subscripts)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, gather(out, &work, operand, subscripts));
}

/* Whether the value is the same for each of the places that the mask picks. */
static bool is_one_for_all(const claret_expr *value, const claret_array *target, int masked)
{
    claret_shape rest = {(size_t)(target->layout.ndim - masked), target->layout.shape + masked};
    return clr_shape_fits(clr_node_shape(value), rest);
}

/* One fused kernel, which needs no count of the mask. */
static claret_status assign_where(clr_work *work, claret_array *target, const claret_expr *mask,
                                  const claret_expr *value)
{
    claret_value condition = CLARET_VALUE(mask);
    if (mask->layout.ndim < target->layout.ndim) {
        claret_array *array;
        CLR_TRY(clr_work_array(&array, work, condition));
        clr_layout layout = array->layout;
        while (layout.ndim < target->layout.ndim)
            CLR_TRY(clr_layout_append(&layout, 1, 0));
        CLR_HOLD(work, clr_array_view, &array, array, CLARET_BOOL, &layout);
        condition = CLARET_VALUE(array);
    }
    claret_value converted = clr_work_cast(work, CLARET_VALUE(value), target->dtype);
    return clr_work_assign(work, target, CLR_WHERE(work, condition, converted, target));
}

/* Leaves `*out` NULL unless a pass over all of the target costs less than a launch. Otherwise it
 * gives each place that the mask picks its value, and the other places any. */
static claret_status spread_over_mask(claret_expr **out, clr_work *work, const claret_array *target,
                                      const claret_expr *mask, const claret_expr *value)
{
    enum { MOST_ON_A_GPU = 1 << 20, MOST_ON_A_CPU = 1 << 15 };
    *out = NULL;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_ARITHMETIC));
    if (claret_array_size(target) > (tuning.gpu_shape ? MOST_ON_A_GPU : MOST_ON_A_CPU) ||
        !claret_array_size(target) || !clr_is_familiar_mask(work, mask))
        return CLARET_OK;
    int masked = mask->layout.ndim;
    int64_t dims[CLARET_MAX_DIMS] = {clr_mask_count(mask->as.array)};
    claret_shape picked = {(size_t)(target->layout.ndim - masked + 1), dims};
    memcpy(dims + 1, target->layout.shape + masked, (picked.ndim - 1) * sizeof *dims);
    claret_array *ranks = NULL, *values;
    if (clr_node_shape(value).ndim == picked.ndim && clr_shape_fits(clr_node_shape(value), picked))
        CLR_TRY(clr_mask_ranks(&ranks, work, mask));
    if (!ranks) return CLARET_OK;
    CLR_TRY(clr_work_array(&values, work, CLARET_VALUE(value)));
    CLR_HOLD(work, claret_broadcast_to, &values, values, picked);
    CLR_HOLD(work, claret_take, &values, work->queue, CLARET_VALUE(values), CLARET_VALUE(ranks),
             CLARET_OPTIONS(claret_take_options, .axis = CLARET_AXES(0)));
    return clr_work_node(out, work, CLARET_VALUE(values));
}

static claret_status scatter(clr_work *work, claret_array *target, claret_subscripts subscripts,
                             claret_value value)
{
    claret_expr *node, *mask;
    CLR_TRY(clr_work_node(&node, work, value));
    CLR_TRY(find_lone_mask(&mask, work, claret_array_shape(target), subscripts));
    if (mask && mask->layout.ndim == target->layout.ndim && node->layout.ndim > 1)
        return clr_fail(CLARET_ERROR_TYPE, "values for a mask have one dimension or none, not %d",
                        node->layout.ndim);
    if (mask && clr_is_number(target->dtype)) {
        claret_expr *for_all = node;
        if (!is_one_for_all(node, target, mask->layout.ndim))
            CLR_TRY(spread_over_mask(&for_all, work, target, mask, node));
        if (for_all) return assign_where(work, target, mask, for_all);
    }
    clr_selection selection;
    CLR_TRY(clr_select_subscripts(&selection, work, target, subscripts));
    if (!selection.is_view) return clr_selection_write(work, &selection, CLARET_VALUE(node));
    claret_array *view;
    CLR_HOLD(work, clr_array_view, &view, target, target->dtype, &selection.layout);
    return clr_work_assign(work, view, CLARET_VALUE(node));
}

claret_status claret_scatter(claret_array *target, claret_subscripts subscripts, claret_value value)
{
    CLR_REQUIRE(target);
    clr_work work = {.queue = target->queue};
    return clr_work_end(&work, scatter(&work, target, subscripts, value));
}

static claret_status assign_mask(clr_work *work, claret_array *target, claret_value mask,
                                 claret_value value)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, mask));
    if (node->dtype != CLARET_BOOL)
        return clr_fail(CLARET_ERROR_TYPE, "a mask must be bool, not %s",
                        claret_dtype_name(node->dtype));
    return scatter(work, target, CLARET_SUBSCRIPTS(CLARET_BY(node)), value);
}

claret_status claret_assign_mask(claret_array *target, claret_value mask, claret_value value)
{
    CLR_REQUIRE(target);
    clr_work work = {.queue = target->queue};
    return clr_work_end(&work, assign_mask(&work, target, mask, value));
}
