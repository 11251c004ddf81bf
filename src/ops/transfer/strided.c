/* Transfers with any strides on either side. What crosses the bus is always dense: the host packs
 * its side if it must, and a kernel rearranges the device's. */
#include "ops/transfer/strided.h"

#include "array/iteration.h"
#include "base/alloc.h"
#include "memory/pressure.h"
#include "memory/transfer/commands.h"
#include "patterns/map.h"

#include <claret/transfer.h>

typedef struct transfer {
    const claret_array *array;
    char *host;
    bool to_device;
    clr_layout layout;          /* of the host's elements */
    int order[CLARET_MAX_DIMS]; /* in which the elements cross */
} transfer;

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

static claret_status move_bytes(const transfer *t, const claret_array *dense, char *host)
{
    size_t offset = claret_array_offset(dense), bytes = claret_array_bytes(dense);
    return t->to_device ? clr_buffer_write(dense->buffer, dense->queue, offset, host, bytes)
                        : clr_buffer_read(dense->buffer, dense->queue, offset, host, bytes);
}

static claret_status cross(const transfer *t, const claret_array *dense)
{
    if (clr_layout_is_dense(&t->layout, t->order)) return move_bytes(t, dense, t->host);
    CLR_TRY(clr_make_host_room(claret_array_bytes(dense), "a packed copy of an array"));
    char *packed = clr_alloc(claret_array_bytes(dense));
    if (!packed) return CLARET_ERROR_MEMORY;
    if (t->to_device) clr_host_copy(packed, &dense->layout, t->host, &t->layout, t->order);
    claret_status status = move_bytes(t, dense, packed);
    if (!status && !t->to_device)
        clr_host_copy(t->host, &t->layout, packed, &dense->layout, t->order);
    free(packed);
    return status;
}

static claret_status run(const transfer *t)
{
    const claret_array *array = t->array;
    if (clr_layout_is_dense(&array->layout, t->order)) return cross(t, array);
    claret_array *dense;
    CLR_TRY(clr_array_allocate(&dense, array->queue, array->dtype, claret_array_shape(array),
                               t->order));
    claret_status status = t->to_device ? CLARET_OK : clr_copy(array->queue, dense, array);
    if (!status) status = cross(t, dense);
    if (!status && t->to_device) status = clr_copy(array->queue, array, dense);
    claret_array_release(dense);
    return status;
}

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

static claret_status start(const claret_array *array, void *host, const int64_t *strides,
                           bool to_device)
{
    if (!claret_array_size(array)) return CLARET_OK;
    transfer t = {.array = array, .host = host, .to_device = to_device};
    CLR_TRY(
        clr_host_layout(&t.layout, host, claret_array_shape(array), array->layout.item, strides));
    const clr_layout *layouts[] = {&t.layout, &array->layout};
    clr_layout_order(t.order, t.layout.ndim, layouts, 2);
    return run(&t);
}

claret_status clr_array_write(claret_array *array, const void *host, const int64_t *strides)
{
    CLR_REQUIRE(array);
    CLR_TRY(clr_array_check_target(array, CLARET_SHAPE_0D));
    return start(array, (void *)host, strides, true);
}

claret_status clr_array_read(const claret_array *array, void *host, const int64_t *strides)
{
    CLR_REQUIRE(array);
    return start(array, host, strides, false);
}

claret_status claret_upload(claret_array **out, claret_queue *queue, claret_dtype dtype,
                            claret_shape shape, const void *host)
{
    CLR_TRY(claret_empty(out, queue, dtype, shape, NULL));
    return clr_array_keep_if_ok(out, clr_array_write(*out, host, NULL));
}

claret_status claret_download(const claret_array *array, void *host, size_t bytes)
{
    CLR_REQUIRE(array);
    if (bytes != claret_array_bytes(array))
        return clr_fail(
            CLARET_ERROR_VALUE, "the array is %s of shape %s, which is %zu bytes, not %zu",
            claret_dtype_name(array->dtype), clr_shape_format(claret_array_shape(array)).text,
            claret_array_bytes(array), bytes);
    return clr_array_read(array, host, NULL);
}
