/* The chunks are moved in the host part of one command. So other commands see the transfer as a
 * whole, and those that follow it are held until it has ended. */
#include "memory/transfer/chunked.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "memory/transfer/pinned.h"
#include "memory/transfer/settings.h"
#include "runtime/event/event.h"

#include <string.h>

/* One transfer, which its threads share. Offsets count from its first byte. */
typedef struct chunked_transfer {
    claret_queue *queue;
    const clr_transfer_settings *settings;
    bool to_device;
    bool prefault;
    cl_mem id;
    size_t origin; /* in the device's memory */
    char *host;
    size_t bytes;
    size_t skew, pieces; /* pieces are aligned in host memory, so that threads share no page */
    atomic_size_t next;
    _Atomic cl_int code; /* the first failure */
} chunked_transfer;

typedef struct piece {
    char *chunk;
    size_t offset, bytes;
    cl_event event; /* while the device has the chunk */
} piece;

static bool note_result(chunked_transfer *c, cl_int code)
{
    if (code) atomic_compare_exchange_strong(&c->code, &(cl_int){CL_SUCCESS}, code);
    return !code;
}

static bool claim_piece(chunked_transfer *c, piece *p)
{
    size_t index = c->next++, size = (size_t)c->settings->chunk;
    if (index >= c->pieces || c->code) return false;
    p->offset = index ? index * size - c->skew : 0;
    p->bytes = CLR_MIN((index + 1) * size - c->skew, c->bytes) - p->offset;
    return true;
}

static void send_piece(chunked_transfer *c, piece *p)
{
    cl_command_queue queue = c->queue->timeline->id;
    size_t at = c->origin + p->offset;
    cl_int code = c->to_device ? clr_cl.EnqueueWriteBuffer(queue, c->id, CL_FALSE, at, p->bytes,
                                                           p->chunk, 0, NULL, &p->event)
                               : clr_cl.EnqueueReadBuffer(queue, c->id, CL_FALSE, at, p->bytes,
                                                          p->chunk, 0, NULL, &p->event);
    if (note_result(c, code))
        clr_cl.Flush(queue); /* the wait flushes too, and reports a failure */
    else
        p->event = NULL;
}

/* Whether a piece was under way, and has arrived. */
static bool await_piece(chunked_transfer *c, piece *p)
{
    if (!p->event) return false;
    cl_int code = clr_driver_event_outcome(p->event, c->queue->timeline);
    clr_cl.ReleaseEvent(p->event);
    p->event = NULL;
    return note_result(c, code);
}

/* Ends what the chunk was doing, and gives it the next piece if there is one. */
static void advance_chunk(chunked_transfer *c, piece *p)
{
    if (p->event && c->prefault) clr_pages_prefault(c->host + p->offset, p->bytes);
    if (await_piece(c, p) && !c->to_device) memcpy(c->host + p->offset, p->chunk, p->bytes);
    if (!claim_piece(c, p)) return;
    if (c->to_device) memcpy(p->chunk, c->host + p->offset, p->bytes);
    send_piece(c, p);
}

static void *move_pieces(void *shared)
{
    chunked_transfer *c = shared;
    clr_pinned_buffer *pinned =
        clr_pinned_take_chunks(c->queue, c->settings->threads, (size_t)c->settings->chunk);
    if (!pinned) return NULL;
    piece first = {.chunk = pinned->start}, second = {.chunk = pinned->start + c->settings->chunk};
    do {
        advance_chunk(c, &first);
        advance_chunk(c, &second);
    } while (first.event || second.event);
    clr_pinned_give_back(pinned);
    return NULL;
}

/* Any number of threads will do, and the caller's is one. */
static void move_on_threads(chunked_transfer *c)
{
    pthread_t helpers[CLR_MOST_COPYING_THREADS];
    size_t wanted = CLR_MIN((size_t)c->settings->threads, c->pieces), started = 0;
    while (started + 1 < wanted && clr_thread_start(&helpers[started], move_pieces, c))
        started++;
    move_pieces(c);
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* For when other transfers have all the pinned buffers, or nothing can be pinned. */
static void move_whole(chunked_transfer *c)
{
    piece whole = {.chunk = c->host, .bytes = c->bytes};
    send_piece(c, &whole);
    await_piece(c, &whole);
}

static claret_status run_chunked_transfer(const void *details, claret_queue *queue)
{
    const clr_transfer *t = details;
    const clr_place *device = clr_device_side(t);
    const clr_transfer_settings *settings = clr_transfer_settings_get();
    chunked_transfer c = {.queue = queue,
                          .settings = settings,
                          .to_device = !t->target.host,
                          .id = clr_place_id(device),
                          .origin = clr_place_start(device),
                          .host = clr_host_start(t),
                          .bytes = t->extent[0]};
    c.skew = (uintptr_t)c.host % (size_t)settings->chunk;
    c.pieces = (c.skew + c.bytes - 1) / (size_t)settings->chunk + 1;
    bool fresh = !c.to_device && clr_pages_are_fresh(c.host, c.bytes);
    c.prefault = fresh && settings->prefault;
    if (fresh && settings->huge_pages) clr_pages_prefer_huge(c.host, c.bytes);
    move_on_threads(&c);
    if (!c.next) move_whole(&c);
    return clr_check(c.code, c.to_device ? "upload" : "download");
}

claret_status clr_transfer_in_chunks(claret_queue *queue, const clr_transfer *transfer,
                                     const claret_transfer_options *options)
{
    static const clr_host_part host_part = {.run = run_chunked_transfer};
    return clr_transfer_as_command(queue, transfer, clr_enqueue_marker, &host_part, options);
}
