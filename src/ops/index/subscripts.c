/* NumPy's advanced indexing: from what stands between the brackets to a selection. */
#include "base/alloc.h"
#include "ops/index/flat_indices.h"
#include "ops/index/mask_places.h"
#include "ops/index/selection.h"

#include <claret/transfer.h>

enum { MOST_SUBSCRIPTS = 3 * CLARET_MAX_DIMS };

/* An index array or a mask, and the axes that it takes. */
typedef struct advanced {
    const claret_expr *by;
    int view_axis, array_axis;
} advanced;

/* The subscripts, as a view that keeps whole the axes which the advanced ones then take. */
typedef struct reading {
    claret_index basic[MOST_SUBSCRIPTS + CLARET_MAX_DIMS];
    size_t basic_count;
    advanced items[MOST_SUBSCRIPTS];
    size_t count;
    int view_axis, array_axis; /* the next ones */
    uint32_t taken;            /* a bit for each axis of the view that an item takes */

    /* Integers count as advanced here. With one run of those, the indices' axes stand in its place;
     * with more, they come first. */
    int runs, first_run_axis;
    bool in_run;

    int64_t dims[CLARET_MAX_DIMS]; /* which the indices broadcast to */
    size_t ndim;
    int64_t mask_count; /* of the last mask's true elements; -1 without a mask */
} reading;

claret_subscript claret_subscript_basic(claret_index index)
{
    return (claret_subscript){.basic = index};
}

claret_subscript claret_subscript_by(claret_value indices)
{
    return (claret_subscript){.by = indices};
}

static int axes_taken(const claret_expr *by, claret_index basic)
{
    if (by) return by->dtype == CLARET_BOOL ? by->layout.ndim : 1;
    return basic.kind == CLARET_INDEX_SLICE || basic.kind == CLARET_INDEX_AT;
}

/* Leaves `*by` NULL for a basic index, which an integer on the host is too. */
static claret_status classify(claret_expr **by, claret_index *basic, clr_work *work,
                              claret_subscript subscript)
{
    *by = NULL;
    *basic = subscript.basic;
    if (subscript.by.kind == CLARET_VALUE_NONE) return CLARET_OK;
    CLR_TRY(clr_work_node(by, work, subscript.by));
    claret_dtype dtype = (*by)->dtype;
    if (dtype != CLARET_BOOL && !clr_is_integer(dtype))
        return clr_fail(CLARET_ERROR_INDEX, "an index must be an integer or a bool, not %s",
                        claret_dtype_name(dtype));
    if ((*by)->kind == CLR_NODE_NUMBER && dtype != CLARET_BOOL &&
        clr_integer_fits((*by)->as.number.integer, CLARET_I64)) {
        *basic = claret_at((int64_t)(*by)->as.number.integer);
        *by = NULL;
    }
    return CLARET_OK;
}

static void read_one(reading *r, const claret_expr *by, claret_index basic, int skipped)
{
    bool is_advanced = by || basic.kind == CLARET_INDEX_AT;
    if (is_advanced && !r->in_run && !r->runs++) r->first_run_axis = r->view_axis;
    r->in_run = is_advanced;
    int axes = axes_taken(by, basic);
    if (by) {
        r->items[r->count++] = (advanced){by, r->view_axis, r->array_axis};
        for (int i = 0; i < axes; i++)
            r->basic[r->basic_count++] = claret_whole();
        r->view_axis += axes;
    } else {
        r->basic[r->basic_count++] = basic;
        if (basic.kind == CLARET_INDEX_ELLIPSIS) axes = skipped;
        if (!is_advanced) r->view_axis += basic.kind == CLARET_INDEX_NEW_AXIS ? 1 : axes;
    }
    r->array_axis += axes;
}

static claret_status read_all(reading *r, clr_work *work, claret_subscripts subscripts, int ndim)
{
    if (subscripts.count) CLR_REQUIRE(subscripts.items);
    if (subscripts.count > MOST_SUBSCRIPTS)
        return clr_fail(CLARET_ERROR_INDEX, "too many indices: %zu", subscripts.count);
    claret_expr *by[MOST_SUBSCRIPTS];
    claret_index basic[MOST_SUBSCRIPTS];
    int taken = 0;
    for (size_t i = 0; i < subscripts.count; i++) {
        CLR_TRY(classify(&by[i], &basic[i], work, subscripts.items[i]));
        taken += axes_taken(by[i], basic[i]);
    }
    if (taken > ndim)
        return clr_fail(CLARET_ERROR_INDEX, "too many indices: %d for an array of %d dimensions",
                        taken, ndim);
    for (size_t i = 0; i < subscripts.count; i++)
        read_one(r, by[i], basic[i], ndim - taken);
    return CLARET_OK;
}

static claret_status broadcast_with(reading *r, claret_shape shape)
{
    if (!clr_shape_broadcast(r->dims, &r->ndim, shape)) return CLARET_OK;
    clr_error_prefix("among the indices, ");
    return CLARET_ERROR_INDEX;
}

static claret_status add_picker(clr_selection *selection, reading *r, clr_picker picker)
{
    selection->pickers[selection->count++] = picker;
    return broadcast_with(r, claret_array_shape(picker.indices));
}

/* A bool without axes picks everything once, or not at all. */
static claret_status add_truth(reading *r, clr_work *work, const claret_expr *by)
{
    uint8_t truth = by->kind == CLR_NODE_NUMBER && by->as.number.integer;
    if (by->kind != CLR_NODE_NUMBER) {
        claret_array *array;
        CLR_TRY(clr_work_array(&array, work, CLARET_VALUE(by)));
        CLR_TRY(claret_download(array, &truth, sizeof truth));
    }
    return broadcast_with(r, CLARET_SHAPE(truth != 0));
}

static claret_status masked_axes(clr_layout *out, const clr_layout *view, advanced mask)
{
    *out = (clr_layout){.item = view->item};
    for (int axis = mask.view_axis; out->ndim < mask.by->layout.ndim; axis++)
        CLR_TRY(clr_layout_append(out, view->shape[axis], view->strides[axis]));
    if (clr_shape_equal(clr_node_shape(mask.by), clr_layout_shape(out))) return CLARET_OK;
    return clr_fail(CLARET_ERROR_INDEX, "a mask of shape %s does not match %s, from axis %d",
                    clr_shape_format(clr_node_shape(mask.by)).text,
                    clr_shape_format(clr_layout_shape(out)).text, mask.array_axis);
}

/* Axes that are evenly spaced in memory need only one array of indices. */
static claret_status add_mask(clr_selection *selection, reading *r, clr_work *work,
                              const clr_layout *view, advanced mask)
{
    clr_layout axes, flat;
    bool uneven;
    CLR_TRY(masked_axes(&axes, view, mask));
    CLR_TRY(clr_layout_reshape(&flat, &uneven, &axes, CLARET_SHAPE(-1)));
    claret_array *places;
    CLR_TRY(clr_mask_places(&places, work, mask.by));
    r->mask_count = claret_array_size(places);
    if (!uneven)
        return add_picker(selection, r,
                          (clr_picker){places, flat.shape[0], flat.strides[0], mask.array_axis});
    claret_value rows[CLARET_MAX_DIMS];
    clr_unravel(rows, work, CLARET_VALUE(places), clr_layout_shape(&axes), CLARET_ORDER_C);
    for (int axis = 0; axis < axes.ndim; axis++) {
        claret_array *row;
        CLR_TRY(clr_work_array(&row, work, rows[axis]));
        CLR_TRY(add_picker(
            selection, r,
            (clr_picker){row, axes.shape[axis], axes.strides[axis], mask.array_axis + axis}));
    }
    return CLARET_OK;
}

static claret_status add_item(clr_selection *selection, reading *r, clr_work *work,
                              const clr_layout *view, advanced item)
{
    int axes = axes_taken(item.by, claret_whole()), axis = item.view_axis;
    if (!axes) return add_truth(r, work, item.by);
    r->taken |= (uint32_t)(((UINT64_C(1) << axes) - 1) << axis);
    if (item.by->dtype == CLARET_BOOL) return add_mask(selection, r, work, view, item);
    claret_array *indices;
    CLR_TRY(clr_work_array(&indices, work, CLARET_VALUE(item.by)));
    selection->in_range = false;
    return add_picker(
        selection, r,
        (clr_picker){indices, view->shape[axis], view->strides[axis], item.array_axis});
}

/* As in NumPy, an index array without axes is an integer, and is checked even if nothing is picked.
 */
static claret_status check_single_indices(clr_work *work, const clr_selection *selection)
{
    clr_selection singles;
    clr_selection_start(&singles, selection->array);
    singles.layout.ndim = 0;
    for (size_t k = 0; k < selection->count; k++)
        if (!selection->pickers[k].indices->layout.ndim)
            singles.pickers[singles.count++] = selection->pickers[k];
    return clr_selection_check(work, &singles);
}

/* Puts the indices' axes among those that are left of the view. */
static claret_status arrange_axes(clr_selection *selection, const reading *r, clr_work *work,
                                  const clr_layout *view)
{
    clr_layout *layout = &selection->layout;
    int place = r->runs == 1 ? r->first_run_axis : 0;
    layout->ndim = 0;
    layout->offset = view->offset;
    for (int axis = 0; axis <= view->ndim; axis++) {
        for (size_t i = 0; axis == place && i < r->ndim; i++)
            CLR_TRY(clr_layout_append(layout, r->dims[i], 0));
        if (axis < view->ndim && !(r->taken >> axis & 1))
            CLR_TRY(clr_layout_append(layout, view->shape[axis], view->strides[axis]));
    }
    CLR_TRY(clr_shape_check(clr_layout_shape(layout), layout->item));
    size_t count = selection->count;
    for (selection->count = 0; selection->count < count;)
        CLR_TRY(clr_selection_add(selection, work, selection->pickers[selection->count],
                                  layout->ndim - place - (int)r->ndim));
    return CLARET_OK;
}

claret_status clr_select_subscripts(clr_selection *out, clr_work *work, const claret_array *array,
                                    claret_subscripts subscripts)
{
    reading r = {.mask_count = -1};
    CLR_TRY(read_all(&r, work, subscripts, array->layout.ndim));
    clr_layout view;
    CLR_TRY(clr_layout_index(&view, &array->layout, (claret_indices){r.basic_count, r.basic}));
    if (!claret_array_size(array)) view.offset = array->layout.offset; /* within the buffer */

    clr_selection_start(out, array);
    out->in_range = true;
    out->is_view = !r.count;
    for (size_t i = 0; i < r.count; i++)
        CLR_TRY(add_item(out, &r, work, &view, r.items[i]));
    int64_t picked = clr_shape_count((claret_shape){r.ndim, r.dims});
    if (!picked) {
        CLR_TRY(check_single_indices(work, out));
        out->count = 0; /* the others are broadcast away, and NumPy ignores them */
    }
    out->unique = r.mask_count == picked;
    return arrange_axes(out, &r, work, &view);
}
