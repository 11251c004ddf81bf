#include "memory/transfer/small_download.h"

#include "base/alloc.h"
#include "memory/transfer/chunked.h"
#include "memory/transfer/pinned.h"
#include "runtime/wait.h"
#include "runtime/worker.h"

#include <string.h>

static void free_memory(claret_event *event, claret_status status, void *memory)
{
    (void)event, (void)status;
    free(memory);
}

static void give_back_lane(claret_event *event, claret_status status, void *lane)
{
    (void)event, (void)status;
    clr_lane_give_back(lane);
}

/* `let_go` gets `owner` once the driver is done with `own`. */
static claret_status download(claret_queue *queue, const clr_transfer *transfer,
                              const claret_transfer_options *options, char *own,
                              claret_event_callback *let_go, void *owner)
{
    clr_transfer detour = *transfer;
    detour.target = (clr_place){.host = own};
    claret_event *event = NULL;
    claret_status status = clr_transfer_submit(
        queue, &detour,
        &(claret_transfer_options){.after = options->after, .event = &event, .no_wait = true});
    if (!status) status = claret_event_wait(event);
    bool is_over = !status || !event || claret_event_poll(event) >= CLARET_EVENT_COMPLETE;
    if (!status) {
        memcpy(transfer->target.host + transfer->target.offset, own, transfer->extent[0]);
        status = clr_queue_take_failure(
            queue, &(clr_access){&transfer->source.buffer->resource, false}, 1);
    }
    if (is_over) {
        let_go(event, status, owner);
    } else {
        /* If even the callback cannot be had, a leak is the lesser harm. */
        clr_error_detail cause;
        clr_error_save(&cause);
        if (claret_event_on_end(event, let_go, owner)) clr_error_restore(&cause);
    }
    if (!status && options->event) *options->event = claret_event_retain(event);
    claret_event_release(event);
    return status;
}

claret_status clr_try_detour(bool *done, claret_queue *queue, const clr_transfer *transfer,
                             const claret_transfer_options *options)
{
    const size_t *extent = transfer->extent;
    *done = false;
    if (!transfer->target.host || options->no_wait || extent[0] > CLR_SMALL_LANE_BYTES ||
        extent[1] > 1 || extent[2] > 1)
        return CLARET_OK;
    /* A host function's wait may have to be refused before anything is queued. */
    if (clr_on_worker_thread()) return CLARET_OK;
    CLR_TRY(clr_check_fork());
    clr_lane *lane = clr_pins_small_downloads(queue) ? clr_small_lane_take(queue) : NULL;
    /* A card's driver may block while it enqueues a download to ordinary memory. */
    *done = lane || (queue->timeline->runs_on_host && clr_wait_begin().check);
    if (lane) return download(queue, transfer, options, lane->start, give_back_lane, lane);
    if (!*done) return CLARET_OK;
    char *own = clr_alloc(extent[0]);
    return own ? download(queue, transfer, options, own, free_memory, own) : CLARET_ERROR_MEMORY;
}
