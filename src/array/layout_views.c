/* The arithmetic of indexing, transposing, broadcasting and reshaping. */
#include "array/layout.h"
#include "base/alloc.h"

#include <inttypes.h>

static void start_view(clr_layout *out, const clr_layout *in)
{
    out->ndim = 0;
    out->item = in->item;
    out->offset = in->offset;
}

static int64_t clamp_bound(int64_t bound, int64_t omitted, int64_t extent, bool backward)
{
    if (bound == CLARET_NONE) return omitted;
    if (bound < 0) return CLR_MAX(bound + extent, backward ? -1 : 0);
    return CLR_MIN(bound, backward ? extent - 1 : extent);
}

static claret_status take_slice(clr_layout *out, int64_t extent, int64_t stride,
                                const claret_index *slice)
{
    int64_t step = slice->step == CLARET_NONE ? 1 : slice->step;
    if (!step) return clr_fail(CLARET_ERROR_VALUE, "a slice's step cannot be zero");
    bool backward = step < 0;
    int64_t start = clamp_bound(slice->start, backward ? extent - 1 : 0, extent, backward);
    int64_t stop = clamp_bound(slice->stop, backward ? -1 : extent, extent, backward);
    int64_t distance = backward ? start - stop : stop - start;
    int64_t length = CLR_MAX(distance, 0);
    if (length && step != 1) length = (length - 1) / llabs(step) + 1; /* a division is slow */
    if (length) out->offset += start * stride;
    return clr_layout_append(out, length, length > 1 ? stride * step : stride);
}

static claret_status take_one(clr_layout *out, const clr_layout *in, int axis, int64_t index)
{
    int64_t extent = in->shape[axis];
    if (index < -extent || index >= extent)
        return clr_fail(CLARET_ERROR_INDEX,
                        "index %" PRId64 " is out of range for axis %d, of length %" PRId64, index,
                        axis, extent);
    out->offset += (index < 0 ? index + extent : index) * in->strides[axis];
    return CLARET_OK;
}

static claret_status count_skipped_axes(int *skipped, int ndim, claret_indices indices)
{
    size_t consumed = 0, ellipses = 0;
    if (indices.count) CLR_REQUIRE(indices.items);
    for (size_t i = 0; i < indices.count; i++) {
        claret_index_kind kind = indices.items[i].kind;
        if ((unsigned)kind > CLARET_INDEX_ELLIPSIS)
            return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of index", (int)kind);
        consumed += kind == CLARET_INDEX_SLICE || kind == CLARET_INDEX_AT;
        ellipses += kind == CLARET_INDEX_ELLIPSIS;
    }
    if (ellipses > 1) return clr_fail(CLARET_ERROR_INDEX, "an index may have only one ellipsis");
    if (consumed > (size_t)ndim)
        return clr_fail(CLARET_ERROR_INDEX, "too many indices: %zu for an array of %d dimensions",
                        consumed, ndim);
    *skipped = ndim - (int)consumed;
    return CLARET_OK;
}

static claret_status keep_axes(clr_layout *out, const clr_layout *in, int *axis, int count)
{
    for (; count > 0; count--, ++*axis)
        CLR_TRY(clr_layout_append(out, in->shape[*axis], in->strides[*axis]));
    return CLARET_OK;
}

claret_status clr_layout_index(clr_layout *out, const clr_layout *in, claret_indices indices)
{
    int skipped, axis = 0;
    CLR_TRY(count_skipped_axes(&skipped, in->ndim, indices));
    start_view(out, in);
    for (size_t i = 0; i < indices.count; i++) {
        const claret_index *index = &indices.items[i];
        switch (index->kind) {
        case CLARET_INDEX_SLICE:
            CLR_TRY(take_slice(out, in->shape[axis], in->strides[axis], index));
            axis++;
            break;
        case CLARET_INDEX_AT: CLR_TRY(take_one(out, in, axis++, index->start)); break;
        case CLARET_INDEX_NEW_AXIS: CLR_TRY(clr_layout_append(out, 1, 0)); break;
        case CLARET_INDEX_ELLIPSIS: CLR_TRY(keep_axes(out, in, &axis, skipped)); break;
        }
    }
    return keep_axes(out, in, &axis, in->ndim - axis);
}

claret_status clr_layout_transpose(clr_layout *out, const clr_layout *in, claret_axes axes)
{
    uint32_t mask;
    if (axes.items && axes.count != (size_t)in->ndim)
        return clr_fail(CLARET_ERROR_VALUE, "%zu axes were given to transpose %d dimensions",
                        axes.count, in->ndim);
    CLR_TRY(clr_axes_mask(&mask, axes, (size_t)in->ndim));
    start_view(out, in);
    for (int place = 0; place < in->ndim; place++) {
        int axis = in->ndim - 1 - place;
        if (axes.items) CLR_TRY(clr_axis_resolve(&axis, axes.items[place], (size_t)in->ndim));
        CLR_TRY(keep_axes(out, in, &axis, 1));
    }
    return CLARET_OK;
}

claret_status clr_layout_broadcast(clr_layout *out, const clr_layout *in, claret_shape shape)
{
    CLR_TRY(clr_shape_check(shape, in->item));
    if (shape.ndim < (size_t)in->ndim || !clr_shape_fits(clr_layout_shape(in), shape))
        return clr_fail(CLARET_ERROR_VALUE, "shape %s does not broadcast to %s",
                        clr_shape_format(clr_layout_shape(in)).text, clr_shape_format(shape).text);
    start_view(out, in);
    int ndim = (int)shape.ndim;
    for (int axis = 0; axis < ndim; axis++)
        CLR_TRY(clr_layout_append(out, shape.dims[axis], clr_layout_stride_in(in, axis, ndim)));
    return CLARET_OK;
}

static claret_status resolve_shape(int64_t *dims, const clr_layout *in, claret_shape shape)
{
    if (shape.ndim > CLARET_MAX_DIMS) CLR_TRY(clr_shape_check(shape, in->item));
    if (shape.ndim) CLR_REQUIRE(shape.dims);
    int64_t *unknown = NULL;
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        dims[axis] = shape.dims[axis];
        if (dims[axis] != -1) continue;
        if (unknown) return clr_fail(CLARET_ERROR_VALUE, "only one extent of a shape may be -1");
        unknown = &dims[axis];
        *unknown = 1;
    }
    claret_shape resolved = {shape.ndim, dims};
    CLR_TRY(clr_shape_check(resolved, in->item));
    int64_t count = clr_shape_count(clr_layout_shape(in)), known = clr_shape_count(resolved);
    if (unknown ? !known || count % known : count != known)
        return clr_fail(CLARET_ERROR_VALUE, "shape %s cannot be reshaped to %s",
                        clr_shape_format(clr_layout_shape(in)).text, clr_shape_format(shape).text);
    if (unknown) *unknown = count / known;
    return CLARET_OK;
}

/* From the last axis back, each new axis takes a factor of a run of evenly spaced elements. */
static bool find_strides(int64_t *strides, claret_shape shape, const clr_layout *in)
{
    int64_t run = 1, stride = in->item;
    int next = in->ndim - 1;
    for (size_t axis = shape.ndim; axis-- > 0;) {
        for (; next >= 0 && run % shape.dims[axis]; next--) {
            if (in->shape[next] == 1) continue;
            if (run == 1) stride = in->strides[next];
            if (in->strides[next] != run * stride) return false;
            run *= in->shape[next];
        }
        strides[axis] = stride;
        stride *= shape.dims[axis];
        run /= shape.dims[axis];
    }
    return true;
}

claret_status clr_layout_reshape(clr_layout *out, bool *needs_copy, const clr_layout *in,
                                 claret_shape shape)
{
    int64_t dims[CLARET_MAX_DIMS], strides[CLARET_MAX_DIMS];
    CLR_TRY(resolve_shape(dims, in, shape));
    shape.dims = dims;
    clr_layout_dense(out, shape, in->item, NULL);
    bool dense = clr_layout_is_dense(in, NULL);
    *needs_copy = !dense && !find_strides(strides, shape, in);
    if (*needs_copy) return CLARET_OK;
    out->offset = in->offset;
    for (size_t axis = 0; !dense && axis < shape.ndim; axis++)
        out->strides[axis] = strides[axis];
    return CLARET_OK;
}
