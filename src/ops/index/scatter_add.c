/* numpy.add.at, as a weighted histogram whose bins are the target's elements. */
#include "graph/trees/trees.h"
#include "ops/index/selection.h"
#include "patterns/histogram/histogram.h"
#include "patterns/map.h"

#include <claret/ops.h>

/* A vector's lanes as a last axis. */
static claret_status view_lanes(claret_array **out, clr_work *work, const claret_array *array)
{
    claret_dtype lane = claret_dtype_field(array->dtype, 0)->dtype;
    clr_layout layout = array->layout;
    layout.item = (int64_t)claret_dtype_size(lane);
    CLR_TRY(
        clr_layout_append(&layout, (int64_t)claret_dtype_field_count(array->dtype), layout.item));
    return clr_work_hold(work, out, clr_array_view(out, array, lane, &layout));
}

/* Makes a selection of vectors one of their lanes, and the value likewise. */
static claret_status split_vectors(clr_selection *selection, claret_expr **value, clr_work *work)
{
    claret_array *lanes, *values;
    CLR_TRY(clr_work_array(&values, work,
                           clr_work_cast(work, CLARET_VALUE(*value), selection->array->dtype)));
    CLR_TRY(view_lanes(&values, work, values));
    CLR_TRY(clr_work_node(value, work, CLARET_VALUE(values)));
    CLR_TRY(view_lanes(&lanes, work, selection->array));
    selection->array = lanes;
    selection->layout.item = lanes->layout.item;
    CLR_TRY(clr_layout_append(&selection->layout, lanes->layout.shape[lanes->layout.ndim - 1],
                              lanes->layout.item));
    size_t count = selection->count;
    for (selection->count = 0; selection->count < count;)
        CLR_TRY(clr_selection_add(selection, work, selection->pickers[selection->count], 1));
    return CLARET_OK;
}

/* As for +=, a float cannot go into integers. */
static claret_status check_types(clr_work *work, const claret_array *target,
                                 const claret_expr *value)
{
    clr_layout single = target->layout;
    single.ndim = 0;
    claret_array *element; /* is never read */
    CLR_HOLD(work, clr_array_view, &element, target, target->dtype, &single);
    claret_expr *sum;
    CLR_TRY(clr_work_node(&sum, work, CLR_OP2(work, ADD, element, value)));
    return clr_check_in_place(sum, CLARET_OP_ADD, target->dtype, clr_node_shape(sum));
}

/* Checks the indices, and gives each selected element's place among the elements from `origin`. One
 * array that indexes all of them is that already. */
static claret_status find_bins(claret_value *out, clr_work *work, const clr_selection *selection,
                               int64_t origin)
{
    const clr_layout *layout = &selection->layout;
    const clr_picker *picker = selection->pickers;
    bool direct = selection->count == 1 && picker->stride == layout->item &&
                  layout->offset == origin &&
                  clr_shape_equal(claret_array_shape(picker->indices), clr_layout_shape(layout));
    if (direct) {
        claret_value index = clr_work_cast(work, CLARET_VALUE(picker->indices), CLARET_I64);
        *out = CLR_WHERE(work, CLR_OP2(work, LESS, index, 0),
                         CLR_OP2(work, ADD, index, picker->extent), index);
        return clr_selection_check(work, selection);
    }
    claret_array *places;
    CLR_TRY(clr_selection_places(&places, work, selection, layout, origin, layout->item));
    *out = CLARET_VALUE(places);
    return CLARET_OK;
}

static claret_status add_to_bins(claret_queue *queue, const clr_elements *elements, void *bins)
{
    return clr_histogram(queue, bins, elements, true);
}

static claret_status keep_apart(claret_expr **node, clr_work *work, const claret_array *bins)
{
    if (!clr_node_reads(*node, bins)) return CLARET_OK;
    claret_array *copy;
    CLR_HOLD(work, claret_expr_run, &copy, work->queue, *node);
    return clr_work_node(node, work, CLARET_VALUE(copy));
}

static claret_status add_values(clr_work *work, claret_array *bins, claret_value places,
                                claret_value values)
{
    claret_expr *nodes[2];
    CLR_TRY(clr_work_node(&nodes[0], work, places));
    CLR_TRY(clr_work_node(&nodes[1], work, clr_work_cast(work, values, bins->dtype)));
    CLR_TRY(keep_apart(&nodes[0], work, bins));
    CLR_TRY(keep_apart(&nodes[1], work, bins));
    return clr_run_fused(work->queue, (const claret_expr *const *)nodes, 2, add_to_bins, bins);
}

/* Atomics take four bytes or more. */
static claret_dtype bin_dtype(claret_dtype dtype)
{
    return claret_dtype_size(dtype) >= 4 ? dtype : dtype == CLARET_F16 ? CLARET_F32 : CLARET_I32;
}

/* The array is dense, or else a vector's lanes with padding between. */
static claret_status add_in_place(clr_work *work, const clr_selection *selection,
                                  const claret_expr *value)
{
    const claret_array *target = selection->array;
    clr_span span = clr_layout_span(&target->layout);
    clr_layout flat;
    clr_layout_dense(&flat, CLARET_SHAPE((span.high - span.low) / target->layout.item),
                     target->layout.item, NULL);
    flat.offset = span.low;
    claret_array *bins, *wide;
    CLR_HOLD(work, clr_array_view, &bins, target, target->dtype, &flat);
    claret_value places;
    CLR_TRY(find_bins(&places, work, selection, span.low));
    if (bin_dtype(bins->dtype) == bins->dtype)
        return add_values(work, bins, places, CLARET_VALUE(value));
    CLR_HOLD(work, claret_cast, &wide, bins, bin_dtype(bins->dtype));
    CLR_TRY(add_values(work, wide, places, CLARET_VALUE(value)));
    return clr_work_assign(work, bins, CLARET_VALUE(wide));
}

static claret_status add_to_dense(clr_work *work, const claret_array *target,
                                  claret_subscripts subscripts, claret_value value)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    clr_selection selection;
    CLR_TRY(clr_select_subscripts(&selection, work, target, subscripts));
    CLR_TRY(clr_selection_fits(&selection, node));
    if (claret_dtype_kind(target->dtype) == CLARET_KIND_VECTOR)
        CLR_TRY(split_vectors(&selection, &node, work));
    CLR_TRY(check_types(work, selection.array, node));
    if (!clr_shape_count(clr_layout_shape(&selection.layout)))
        return clr_selection_check(work, &selection);
    return add_in_place(work, &selection, node);
}

static claret_status scatter_add(clr_work *work, claret_array *target, claret_subscripts subscripts,
                                 claret_value value)
{
    int order[CLARET_MAX_DIMS];
    const clr_layout *layout = &target->layout;
    clr_layout_order(order, layout->ndim, &layout, 1);
    if (clr_layout_is_dense(layout, order)) return add_to_dense(work, target, subscripts, value);
    claret_array *dense;
    CLR_HOLD(work, clr_snapshot, &dense, work->queue, target);
    CLR_TRY(add_to_dense(work, dense, subscripts, value));
    return clr_record_copy(work->queue, target, dense);
}

claret_status claret_scatter_add(claret_array *target, claret_subscripts subscripts,
                                 claret_value value)
{
    CLR_REQUIRE(target);
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    clr_work work = {.queue = target->queue};
    return clr_work_end(&work, scatter_add(&work, target, subscripts, value));
}
