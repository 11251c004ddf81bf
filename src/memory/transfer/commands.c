/* The one path that moves bytes. Every upload, download and copy comes here, and goes one of three
 * ways: as a small download, in chunks, or directly as one command of the driver's. */
#include "memory/transfer/commands.h"

#include "memory/transfer/chunked.h"
#include "memory/transfer/direct.h"
#include "memory/transfer/settings.h"
#include "memory/transfer/small_download.h"
#include "runtime/wait.h"
#include "runtime/worker.h"

/* A host function's wait may have to be refused before anything is queued, so it goes directly. */
static bool is_small_download(const clr_transfer *transfer)
{
    return transfer->target.host && transfer->extent[0] <= CLR_SMALL_DOWNLOAD_BYTES &&
           !clr_on_worker_thread();
}

/* By default a card does, unless chunks have been asked to start at some size. */
static bool pins_small_downloads(const clr_transfer_settings *settings, const claret_queue *queue)
{
    if (settings->pin_small != CLR_SETTING_UNSET) return settings->pin_small;
    return settings->from == CLR_SETTING_UNSET && !queue->device->capabilities.info.host_memory;
}

static bool suits_chunks(const clr_transfer_settings *settings, const claret_queue *queue,
                         const clr_transfer *transfer)
{
    enum { DEFAULT_FROM = 16 << 20 };
    bool forced = settings->from != CLR_SETTING_UNSET;
    return transfer->extent[0] >= (size_t)(forced ? settings->from : DEFAULT_FROM) &&
           settings->threads && (forced || !queue->device->capabilities.info.host_memory) &&
           clr_device_side(transfer)->buffer->root->block.kind == CLARET_MEMORY_DEVICE &&
           !clr_is_pinned(clr_host_start(transfer));
}

claret_status clr_transfer_submit(claret_queue *queue, const clr_transfer *transfer,
                                  const claret_transfer_options *options)
{
    const size_t *extent = transfer->extent;
    if (!extent[0] || !extent[1] || !extent[2])
        return clr_submit_nothing(queue, options->after, options->event);
    /* The other two ways copy on the caller's thread, so they need a caller who waits. */
    if (options->no_wait || (!transfer->source.host && !transfer->target.host))
        return clr_transfer_directly(queue, transfer, options);

    CLR_TRY(clr_check_fork());
    const clr_transfer_settings *settings = clr_transfer_settings_get();
    bool is_row = clr_transfer_is_row(transfer);
    if (is_row && is_small_download(transfer)) {
        clr_pinned_buffer *pinned =
            pins_small_downloads(settings, queue) ? clr_pinned_take_small(queue) : NULL;
        if (pinned) return clr_download_through_pinned(queue, transfer, options, pinned);
        /* A card's driver may block while it enqueues a download to ordinary memory. */
        if (queue->timeline->runs_on_host && clr_wait_begin().check)
            return clr_download_through_heap(queue, transfer, options);
    }
    if (*settings->error) return clr_fail(CLARET_ERROR_VALUE, "%s", settings->error);
    if (is_row && suits_chunks(settings, queue, transfer))
        return clr_transfer_in_chunks(queue, transfer, options);
    return clr_transfer_directly(queue, transfer, options);
}

static claret_status submit_row(claret_queue *queue, clr_place target, clr_place source,
                                size_t bytes)
{
    return clr_transfer_submit(queue, &(clr_transfer){target, source, {bytes, 1, 1}},
                               &(claret_transfer_options){0});
}

claret_status clr_buffer_write(claret_buffer *buffer, claret_queue *queue, size_t offset,
                               const void *host, size_t bytes)
{
    return submit_row(queue, (clr_place){.buffer = buffer, .offset = offset},
                      (clr_place){.host = (char *)host}, bytes);
}

claret_status clr_buffer_read(claret_buffer *buffer, claret_queue *queue, size_t offset, void *host,
                              size_t bytes)
{
    return submit_row(queue, (clr_place){.host = host},
                      (clr_place){.buffer = buffer, .offset = offset}, bytes);
}

claret_status clr_buffer_copy(claret_buffer *target, claret_queue *queue, size_t target_offset,
                              claret_buffer *source, size_t source_offset, size_t bytes)
{
    return submit_row(queue, (clr_place){.buffer = target, .offset = target_offset},
                      (clr_place){.buffer = source, .offset = source_offset}, bytes);
}
