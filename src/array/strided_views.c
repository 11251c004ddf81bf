/* Views with strides of the caller's choice: as_strided and sliding_window_view. */
#include "array/array.h"

#include <inttypes.h>

claret_status claret_as_strided(claret_array **out, const claret_array *array, claret_shape shape,
                                const int64_t *strides, bool writable)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_TRY(claret_array_from_buffer(out, array->queue, array->buffer, (size_t)array->layout.offset,
                                     array->dtype, shape, strides));
    (*out)->writable &= writable && array->writable;
    return CLARET_OK;
}

claret_status claret_sliding_window_view(claret_array **out, const claret_array *array,
                                         claret_shape window, claret_axes axes, bool writable)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_TRY(clr_shape_check(window, 1));
    size_t ndim = claret_array_ndim(array), count = axes.items ? axes.count : ndim;
    if (window.ndim != count)
        return clr_fail(CLARET_ERROR_VALUE, "a window of shape %s cannot slide along %zu axes",
                        clr_shape_format(window).text, count);
    clr_layout layout = array->layout;
    for (size_t k = 0; k < count; k++) {
        int axis;
        CLR_TRY(clr_axis_resolve(&axis, axes.items ? axes.items[k] : (int)k, ndim));
        if (window.dims[k] > layout.shape[axis])
            return clr_fail(CLARET_ERROR_VALUE,
                            "a window of %" PRId64 " is longer than axis %d, of length %" PRId64,
                            window.dims[k], axis, layout.shape[axis]);
        layout.shape[axis] -= window.dims[k] - 1;
        CLR_TRY(clr_layout_append(&layout, window.dims[k], layout.strides[axis]));
    }
    return claret_as_strided(out, array, clr_layout_shape(&layout), layout.strides, writable);
}
