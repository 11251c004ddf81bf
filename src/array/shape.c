/* Shapes and axes. */
#include "array/layout.h"
#include "base/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

clr_shape_text clr_shape_format(claret_shape shape)
{
    clr_shape_text result = {"("};
    char *end = result.text + 1;
    const char *full = result.text + sizeof result.text - 32;
    size_t axis = 0;
    for (; axis < shape.ndim && end < full; axis++)
        end += snprintf(end, 24, "%s%" PRId64, axis ? ", " : "", shape.dims[axis]);
    stpcpy(end, axis < shape.ndim ? ", ...)" : shape.ndim == 1 ? ",)" : ")");
    return result;
}

claret_status clr_shape_check(claret_shape shape, int64_t item)
{
    if (shape.ndim > CLARET_MAX_DIMS)
        return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d dimensions, not %zu",
                        CLARET_MAX_DIMS, shape.ndim);
    if (shape.ndim) CLR_REQUIRE(shape.dims);
    int64_t bytes = item;
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        if (shape.dims[axis] < 0)
            return clr_fail(CLARET_ERROR_VALUE, "the shape %s has a negative extent",
                            clr_shape_format(shape).text);
        /* The margin lets sums of offsets and rounded-up counts go unchecked. */
        if (__builtin_mul_overflow(bytes, CLR_MAX(shape.dims[axis], 1), &bytes) || bytes >> 60)
            return clr_fail(CLARET_ERROR_LIMIT, "an array of shape %s is too large",
                            clr_shape_format(shape).text);
    }
    return CLARET_OK;
}

claret_status clr_shape_broadcast(int64_t *dims, size_t *ndim, claret_shape other)
{
    size_t wide = CLR_MAX(*ndim, other.ndim);
    int64_t result[CLARET_MAX_DIMS];
    for (size_t back = 1; back <= wide; back++) {
        int64_t a = back <= *ndim ? dims[*ndim - back] : 1;
        int64_t b = back <= other.ndim ? other.dims[other.ndim - back] : 1;
        if (a != b && a != 1 && b != 1)
            return clr_fail(CLARET_ERROR_VALUE, "shapes %s and %s do not broadcast together",
                            clr_shape_format((claret_shape){*ndim, dims}).text,
                            clr_shape_format(other).text);
        result[wide - back] = a == 1 ? b : a;
    }
    for (size_t axis = 0; axis < wide; axis++)
        dims[axis] = result[axis];
    *ndim = wide;
    return CLARET_OK;
}

bool clr_shape_fits(claret_shape value, claret_shape target)
{
    for (size_t back = 1; back <= value.ndim; back++) {
        int64_t extent = value.dims[value.ndim - back];
        if (extent != 1 && (back > target.ndim || extent != target.dims[target.ndim - back]))
            return false;
    }
    return true;
}

claret_status clr_axis_resolve(int *out, int axis, size_t ndim)
{
    if (axis < -(int)ndim || axis >= (int)ndim)
        return clr_fail(CLARET_ERROR_INDEX, "axis %d is out of range for %zu dimensions", axis,
                        ndim);
    *out = axis < 0 ? axis + (int)ndim : axis;
    return CLARET_OK;
}

claret_status clr_axis_choose(int *out, claret_axes axes, size_t ndim)
{
    if (!axes.items) return CLARET_OK;
    if (axes.count == 1) return clr_axis_resolve(out, axes.items[0], ndim);
    return clr_fail(CLARET_ERROR_VALUE, "this takes one axis, not %zu", axes.count);
}

claret_status clr_axes_mask(uint32_t *out, claret_axes axes, size_t ndim)
{
    if (axes.count) CLR_REQUIRE(axes.items);
    *out = axes.items ? 0 : (uint32_t)((UINT64_C(1) << ndim) - 1);
    for (size_t i = 0; i < axes.count; i++) {
        int axis;
        CLR_TRY(clr_axis_resolve(&axis, axes.items[i], ndim));
        if (*out >> axis & 1) return clr_fail(CLARET_ERROR_VALUE, "axis %d is given twice", axis);
        *out |= UINT32_C(1) << axis;
    }
    return CLARET_OK;
}
