/* Turns NumPy's basic indices into a hyperslab, and cuts one into smaller ones. */
#include "io/frames/hyperslab.h"

#include "base/alloc.h"

void clr_hyperslab_whole(clr_hyperslab *out, claret_shape shape)
{
    *out = (clr_hyperslab){.ndim = shape.ndim};
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        out->step[axis] = 1;
        out->count[axis] = shape.dims[axis];
    }
}

static claret_status choose_on_axis(clr_hyperslab *slab, size_t axis, const claret_index *index)
{
    if (index->kind == CLARET_INDEX_NEW_AXIS)
        return clr_fail(CLARET_ERROR_VALUE, "frames are chosen by integers and slices");
    if (index->kind == CLARET_INDEX_SLICE && index->step < 0 && index->step != CLARET_NONE)
        return clr_fail(CLARET_ERROR_VALUE, "frames are read forwards; reverse them afterwards");
    clr_layout line = {.ndim = 1, .item = 1, .shape = {slab->count[axis]}, .strides = {1}}, chosen;
    CLR_TRY(clr_layout_index(&chosen, &line, (claret_indices){1, index}));
    slab->start[axis] = chosen.offset;
    slab->step[axis] = chosen.ndim ? chosen.strides[0] : 1;
    slab->count[axis] = chosen.ndim ? chosen.shape[0] : 1;
    if (!chosen.ndim) slab->dropped |= 1U << axis;
    return CLARET_OK;
}

claret_status clr_hyperslab_choose(clr_hyperslab *out, claret_shape shape, claret_indices indices)
{
    /* This finds the mistakes that any array would, and names the right axis. */
    clr_layout whole, view;
    clr_layout_dense(&whole, shape, 1, NULL);
    CLR_TRY(clr_layout_index(&view, &whole, indices));
    clr_hyperslab_whole(out, shape);
    for (size_t i = 0, axis = 0; i < indices.count; i++) {
        if (indices.items[i].kind == CLARET_INDEX_ELLIPSIS)
            axis = shape.ndim - (indices.count - 1 - i);
        else
            CLR_TRY(choose_on_axis(out, axis++, &indices.items[i]));
    }
    return CLARET_OK;
}

claret_shape clr_hyperslab_result(int64_t *dims, const clr_hyperslab *slab)
{
    size_t ndim = 0;
    for (size_t axis = 0; axis < slab->ndim; axis++)
        if (!(slab->dropped >> axis & 1)) dims[ndim++] = slab->count[axis];
    return (claret_shape){ndim, dims};
}

void clr_hyperslab_narrow(clr_hyperslab *slab, size_t axis, int64_t skipped, int64_t count)
{
    slab->start[axis] += skipped * slab->step[axis];
    slab->count[axis] = CLR_MIN(count, slab->count[axis] - skipped);
}
