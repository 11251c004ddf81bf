/* Downloading to memory of our own, and keeping that alive for as long as the driver may
 * write it. */
#include "memory/transfer/small_download.h"

#include "base/alloc.h"

#include <string.h>

static void free_heap_copy(claret_event *event, claret_status status, void *memory)
{
    (void)event, (void)status;
    free(memory);
}

static void give_back_pinned(claret_event *event, claret_status status, void *pinned)
{
    (void)event, (void)status;
    clr_pinned_give_back(pinned);
}

/* Downloads to `own`, and copies from there. `release` gets `owner` once the driver is done with
 * it. */
static claret_status download_through(claret_queue *queue, const clr_transfer *transfer,
                                      const claret_transfer_options *options, char *own,
                                      claret_event_callback *release, void *owner)
{
    clr_transfer to_own = *transfer;
    to_own.target = (clr_place){.host = own, .is_own = !options->event};
    claret_event *event = NULL;
    claret_status status = clr_transfer_directly(
        queue, &to_own,
        &(claret_transfer_options){.after = options->after, .event = &event, .no_wait = true});
    if (!status) status = claret_event_wait(event);
    bool is_over = !status || !event || claret_event_poll(event) >= CLARET_EVENT_COMPLETE;
    if (!status) {
        memcpy(clr_host_start(transfer), own, transfer->extent[0]);
        status = clr_queue_take_failure(
            queue, &(clr_access){&transfer->source.buffer->resource, false}, 1);
    }
    if (is_over) {
        release(event, status, owner);
    } else {
        /* If even the callback cannot be had, a leak is the lesser harm. */
        clr_error_detail cause;
        clr_error_save(&cause);
        if (claret_event_on_end(event, release, owner)) clr_error_restore(&cause);
    }
    if (!status && options->event) *options->event = claret_event_retain(event);
    claret_event_release(event);
    return status;
}

claret_status clr_download_through_pinned(claret_queue *queue, const clr_transfer *transfer,
                                          const claret_transfer_options *options,
                                          clr_pinned_buffer *pinned)
{
    return download_through(queue, transfer, options, pinned->start, give_back_pinned, pinned);
}

claret_status clr_download_through_heap(claret_queue *queue, const clr_transfer *transfer,
                                        const claret_transfer_options *options)
{
    char *own = clr_alloc(transfer->extent[0]);
    return own ? download_through(queue, transfer, options, own, free_heap_copy, own)
               : CLARET_ERROR_MEMORY;
}
