/* Transfers of any view that have a wait list or an event, or that do not wait. */
#include "base/alloc.h"
#include "ops/transfer/dense_copy.h"
#include "ops/transfer/strided.h"

#include <claret/host.h>

typedef struct host_side {
    char *host;
    bool to_device;
    clr_layout layout, device_layout;
    int order[CLARET_MAX_DIMS];
} host_side;

static claret_status move_dense(const claret_array *dense, const void *details,
                                const claret_transfer_options *options)
{
    const host_side *side = details;
    clr_place device = {.buffer = dense->buffer, .offset = claret_array_offset(dense)};
    clr_place host = {.host = side->host};
    clr_transfer transfer = {side->to_device ? device : host,
                             side->to_device ? host : device,
                             {claret_array_bytes(dense), 1, 1}};
    return clr_transfer_submit(dense->queue, &transfer, options);
}

static claret_status copy_elements(void *const *data, void *user)
{
    const host_side *side = user;
    if (side->to_device)
        clr_host_copy(data[0], &side->device_layout, side->host, &side->layout, side->order);
    else
        clr_host_copy(side->host, &side->layout, data[0], &side->device_layout, side->order);
    return CLARET_OK;
}

/* Scattered host elements are packed in the queue's own time: earlier work may still write them. */
static claret_status queue_scattered(const claret_array *array, const host_side *side,
                                     const claret_transfer_options *options)
{
    host_side *kept = clr_alloc(sizeof *kept);
    if (!kept) return CLARET_ERROR_MEMORY;
    *kept = *side;
    claret_host_options call = {.size = sizeof call,
                                .after = options->after,
                                .event = options->event,
                                .name = side->to_device ? "upload" : "download",
                                .free_user = free};
    claret_array *operand = (claret_array *)array;
    *(side->to_device ? &call.writes : &call.reads) = (claret_arrays){1, &operand};
    claret_status status = claret_queue_call(array->queue, copy_elements, kept, &call);
    if (status) free(kept);
    return status;
}

static claret_status move_scattered_now(const claret_array *array, const host_side *side,
                                        const claret_transfer_options *options)
{
    CLR_TRY(claret_events_wait(options->after));
    CLR_TRY(side->to_device
                ? clr_array_write((claret_array *)array, side->host, side->layout.strides)
                : clr_array_read(array, side->host, side->layout.strides));
    return clr_submit_nothing(array->queue, (claret_events){0}, options->event);
}

static claret_status move(const claret_array *array, void *host, const int64_t *strides,
                          bool to_device, const claret_transfer_options *options)
{
    if (!claret_array_size(array)) return clr_transfer_nothing(array->queue, options);
    host_side side = {.host = host, .to_device = to_device, .device_layout = array->layout};
    CLR_TRY(clr_host_layout(&side.layout, host, claret_array_shape(array), array->layout.item,
                            strides));
    const clr_layout *layouts[] = {&side.layout, &array->layout};
    clr_layout_order(side.order, side.layout.ndim, layouts, 2);
    if (!clr_layout_is_dense(&side.layout, side.order))
        return (options->no_wait ? queue_scattered : move_scattered_now)(array, &side, options);
    if (clr_layout_is_dense(&array->layout, side.order)) return move_dense(array, &side, options);
    return clr_step_on_copy(array, side.order, to_device, move_dense, &side, options);
}

claret_status claret_array_write(claret_array *array, const void *host, const int64_t *strides,
                                 const claret_transfer_options *options)
{
    if (!options) return clr_array_write(array, host, strides);
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    CLR_REQUIRE(array);
    CLR_TRY(clr_array_check_target(array, CLARET_SHAPE_0D));
    return move(array, (void *)host, strides, true, &given);
}

claret_status claret_array_read(const claret_array *array, void *host, const int64_t *strides,
                                const claret_transfer_options *options)
{
    if (!options) return clr_array_read(array, host, strides);
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    CLR_REQUIRE(array);
    return move(array, host, strides, false, &given);
}
