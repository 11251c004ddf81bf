/* Uploads and downloads of arrays, with any strides on either side. What crosses the bus is always
 * dense: the host packs its side if it must, and a kernel rearranges the device's. */
#include "base/alloc.h"
#include "memory/pressure.h"
#include "ops/transfer/dense_copy.h"
#include "ops/transfer/host_layout.h"

#include <claret/host.h>

typedef struct array_transfer {
    const claret_array *array;
    char *host;
    bool to_device;
    clr_layout layout;          /* of the host's elements */
    int order[CLARET_MAX_DIMS]; /* of the axes, in what crosses the bus */
} array_transfer;

/* Host memory that is dense in the transfer's order. */
typedef struct dense_host {
    char *start;
    bool to_device;
} dense_host;

static claret_status move_dense(const claret_array *dense, const void *details,
                                const claret_transfer_options *options)
{
    const dense_host *side = details;
    clr_place device = {.buffer = dense->buffer, .offset = claret_array_offset(dense)};
    clr_place host = {.host = side->start};
    clr_transfer bytes = {side->to_device ? device : host,
                          side->to_device ? host : device,
                          {claret_array_bytes(dense), 1, 1}};
    return clr_transfer_submit(dense->queue, &bytes, options);
}

/* Moves the array, with any strides, to or from dense host memory. */
static claret_status move_view(const array_transfer *t, char *host,
                               const claret_transfer_options *options)
{
    dense_host side = {host, t->to_device};
    if (clr_layout_is_dense(&t->array->layout, t->order))
        return move_dense(t->array, &side, options);
    return clr_transfer_by_dense_copy(t->array, t->order, t->to_device, move_dense, &side, options);
}

/* Copies between the caller's elements and other host memory, in the transfer's direction. */
static void copy_host_elements(const array_transfer *t, void *other, const clr_layout *layout)
{
    if (t->to_device)
        clr_host_copy(other, layout, t->host, &t->layout, t->order);
    else
        clr_host_copy(t->host, &t->layout, other, layout, t->order);
}

/* The wait list comes first, since the work in it may still write the host's elements. */
static claret_status move_packed(const array_transfer *t, const claret_transfer_options *options)
{
    CLR_TRY(claret_events_wait(options->after));
    size_t bytes = claret_array_bytes(t->array);
    CLR_TRY(clr_make_host_room(bytes, "a packed copy of an array"));
    char *packed = clr_alloc(bytes);
    if (!packed) return CLARET_ERROR_MEMORY;
    clr_layout layout;
    clr_layout_dense(&layout, claret_array_shape(t->array), t->layout.item, t->order);
    if (t->to_device) copy_host_elements(t, packed, &layout);
    claret_status status = move_view(t, packed, &(claret_transfer_options){0});
    if (!status && !t->to_device) copy_host_elements(t, packed, &layout);
    free(packed);
    return status ? status
                  : clr_submit_nothing(t->array->queue, (claret_events){0}, options->event);
}

/* It outlives the caller's array, so it has the layout of that. */
typedef struct queued_transfer {
    array_transfer transfer;
    clr_layout device_layout;
} queued_transfer;

static claret_status copy_mapped_elements(void *const *data, void *user)
{
    const queued_transfer *queued = user;
    copy_host_elements(&queued->transfer, data[0], &queued->device_layout);
    return CLARET_OK;
}

/* A caller who does not wait has the elements copied in the queue's own time, by a
 * host function. */
static claret_status queue_host_copy(const array_transfer *t,
                                     const claret_transfer_options *options)
{
    queued_transfer *queued = clr_alloc(sizeof *queued);
    if (!queued) return CLARET_ERROR_MEMORY;
    *queued = (queued_transfer){*t, t->array->layout};
    queued->transfer.array = NULL;
    claret_host_options call = {.size = sizeof call,
                                .after = options->after,
                                .event = options->event,
                                .name = t->to_device ? "upload" : "download",
                                .free_user = free};
    claret_array *operand = (claret_array *)t->array;
    *(t->to_device ? &call.writes : &call.reads) = (claret_arrays){1, &operand};
    claret_status status = claret_queue_call(operand->queue, copy_mapped_elements, queued, &call);
    if (status) free(queued);
    return status;
}

static claret_status transfer_array(const claret_array *array, void *host, const int64_t *strides,
                                    bool to_device, const claret_transfer_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    CLR_REQUIRE(array);
    if (to_device) CLR_TRY(clr_array_check_target(array, CLARET_SHAPE_0D));
    if (!claret_array_size(array)) return clr_transfer_nothing(array->queue, &given);
    array_transfer t = {.array = array, .host = host, .to_device = to_device};
    CLR_TRY(
        clr_host_layout(&t.layout, host, claret_array_shape(array), array->layout.item, strides));
    const clr_layout *layouts[] = {&t.layout, &array->layout};
    clr_layout_order(t.order, t.layout.ndim, layouts, 2);
    if (clr_layout_is_dense(&t.layout, t.order)) return move_view(&t, host, &given);
    return given.no_wait ? queue_host_copy(&t, &given) : move_packed(&t, &given);
}

claret_status claret_array_write(claret_array *array, const void *host, const int64_t *strides,
                                 const claret_transfer_options *options)
{
    return transfer_array(array, (void *)host, strides, true, options);
}

claret_status claret_array_read(const claret_array *array, void *host, const int64_t *strides,
                                const claret_transfer_options *options)
{
    return transfer_array(array, host, strides, false, options);
}

claret_status claret_upload(claret_array **out, claret_queue *queue, claret_dtype dtype,
                            claret_shape shape, const void *host)
{
    CLR_TRY(claret_empty(out, queue, dtype, shape, NULL));
    return clr_array_keep_if_ok(out, claret_array_write(*out, host, NULL, NULL));
}

claret_status claret_download(const claret_array *array, void *host, size_t bytes)
{
    CLR_REQUIRE(array);
    if (bytes != claret_array_bytes(array))
        return clr_fail(
            CLARET_ERROR_VALUE, "the array is %s of shape %s, which is %zu bytes, not %zu",
            claret_dtype_name(array->dtype), clr_shape_format(claret_array_shape(array)).text,
            claret_array_bytes(array), bytes);
    return claret_array_read(array, host, NULL, NULL);
}
