/* Checking a host array's strides, and copying between two layouts in host memory. */
#include "ops/transfer/host_layout.h"

#include "array/iteration.h"

#include <string.h>

claret_status clr_host_layout(clr_layout *out, const void *host, claret_shape shape, int64_t item,
                              const int64_t *strides)
{
    if (!host) return clr_fail(CLARET_ERROR_VALUE, "the host pointer is NULL");
    clr_layout_dense(out, shape, item, NULL);
    for (int axis = 0; strides && axis < out->ndim; axis++)
        if (out->shape[axis] > 1) out->strides[axis] = strides[axis];
    clr_span span;
    if (!clr_layout_span_checked(&span, out) || span.high > INT64_MAX / 8 ||
        span.low < INT64_MIN / 8)
        return clr_fail(CLARET_ERROR_VALUE, "the host strides reach past any memory");
    return CLARET_OK;
}

static inline void copy_items(char *to, int64_t to_step, const char *from, int64_t from_step,
                              int64_t count, size_t item)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, item);
}

static void copy_loops(char *to, const char *from, const clr_iteration *loops, int loop,
                       size_t item)
{
    int64_t count = loops->extents[loop];
    int64_t to_step = loops->strides[loop][0], from_step = loops->strides[loop][1];
    if (loop < loops->ndim - 1)
        for (int64_t i = 0; i < count; i++)
            copy_loops(to + i * to_step, from + i * from_step, loops, loop + 1, item);
    else if (to_step == (int64_t)item && from_step == to_step)
        memcpy(to, from, (size_t)count * item);
    else if (item == 4) /* a constant size becomes a plain move */
        copy_items(to, to_step, from, from_step, count, 4);
    else if (item == 8)
        copy_items(to, to_step, from, from_step, count, 8);
    else
        copy_items(to, to_step, from, from_step, count, item);
}

void clr_host_copy(void *to, const clr_layout *to_layout, const void *from,
                   const clr_layout *from_layout, const int *order)
{
    const clr_layout *layouts[] = {to_layout, from_layout};
    clr_iteration loops;
    clr_iteration_start(&loops, 2);
    clr_iteration_add(&loops, clr_layout_shape(to_layout), UINT32_MAX, order, layouts);
    copy_loops(to, from, &loops, 0, (size_t)to_layout->item);
}
