/* Dense layouts, spans, and the order of axes in memory. */
#include "array/layout.h"

#include "base/alloc.h"

void clr_layout_dense(clr_layout *layout, claret_shape shape, int64_t item, const int *order)
{
    layout->ndim = (int)shape.ndim;
    layout->item = item;
    layout->offset = 0;
    for (int place = layout->ndim; place-- > 0;) {
        int axis = order ? order[place] : place;
        layout->shape[axis] = shape.dims[axis];
        layout->strides[axis] = item;
        item *= CLR_MAX(shape.dims[axis], 1);
    }
}

const int *clr_order_axes(int *order, size_t ndim, claret_order kind)
{
    for (size_t place = 0; place < ndim; place++)
        order[place] = (int)(kind == CLARET_ORDER_F ? ndim - 1 - place : place);
    return order;
}

bool clr_layout_is_dense(const clr_layout *layout, const int *order)
{
    return clr_layout_dense_bytes(layout, order) >= 0 || !clr_shape_count(clr_layout_shape(layout));
}

bool clr_layout_span_checked(clr_span *out, const clr_layout *layout)
{
    *out = (clr_span){layout->offset, layout->offset};
    if (!clr_shape_count(clr_layout_shape(layout))) return true;
    out->high += layout->item;
    for (int axis = 0; axis < layout->ndim; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(layout->shape[axis] - 1, layout->strides[axis], &reach))
            return false;
        int64_t *end = reach < 0 ? &out->low : &out->high;
        if (__builtin_add_overflow(*end, reach, end)) return false;
    }
    return true;
}

clr_span clr_layout_span(const clr_layout *layout)
{
    clr_span span;
    clr_layout_span_checked(&span, layout);
    return span;
}

/* Positive when axis `a` is the slower in memory; zero when no layout moves along both. */
static int compare_axes(int a, int b, int ndim, const clr_layout *const *layouts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t along_a = llabs(clr_layout_stride_in(layouts[i], a, ndim));
        int64_t along_b = llabs(clr_layout_stride_in(layouts[i], b, ndim));
        if (along_a && along_b && along_a != along_b) return along_a > along_b ? 1 : -1;
    }
    return 0;
}

void clr_layout_order(int *order, int ndim, const clr_layout *const *layouts, size_t count)
{
    /* An insertion sort that looks past the axes it cannot compare. */
    for (int axis = 0; axis < ndim; axis++) {
        int place = axis;
        for (int before = axis; before-- > 0;) {
            int verdict = compare_axes(axis, order[before], ndim, layouts, count);
            if (verdict < 0) break;
            if (verdict > 0) place = before;
        }
        for (int moved = axis; moved > place; moved--)
            order[moved] = order[moved - 1];
        order[place] = axis;
    }
}
