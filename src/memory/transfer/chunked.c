/* The chunks cross in the command's host part. So to all other commands the transfer is one step,
 * and those that follow it are held until it has ended. */
#include "memory/transfer/chunked.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "base/settings.h"
#include "memory/transfer/pinned.h"
#include "runtime/held.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

enum { UNSET = -1, DEFAULT_FROM = 16 << 20, DEFAULT_THREADS = 14 };

static struct settings {
    int from, chunk, threads, huge_pages, prefault, pin_small;
} settings = {UNSET, 2 << 20, UNSET, true, true, UNSET};
static pthread_once_t settings_read = PTHREAD_ONCE_INIT;
static char complaint[256];

static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? DEFAULT_THREADS : CPU_COUNT(&cores);
}

static void read_environment(void)
{
    static const clr_setting table[] = {
        {"from", offsetof(struct settings, from), 1, INT_MAX, 1},
        {"chunk", offsetof(struct settings, chunk), 64, 64 << 20, 0},
        {"threads", offsetof(struct settings, threads), 0, CLR_MOST_LANES, 1},
        {"huge_pages", offsetof(struct settings, huge_pages), 0, 1, 1},
        {"prefault", offsetof(struct settings, prefault), 0, 1, 1},
        {"pin_small", offsetof(struct settings, pin_small), 0, 1, 1},
        {0},
    };
    clr_settings_apply(&settings, table, getenv("CLARET_STAGING"), "CLARET_STAGING", complaint,
                       sizeof complaint);
    int cores = usable_cores();
    if (settings.threads == UNSET)
        settings.threads = cores > 1 ? CLR_MIN(cores, DEFAULT_THREADS) : 0;
}

/* One transfer, which its threads share. Offsets count from its first byte. */
typedef struct crossing {
    claret_queue *queue;
    bool to_device;
    bool prefault;
    cl_mem id;
    size_t origin; /* in the device's memory */
    char *host;
    size_t bytes;
    size_t skew, pieces; /* pieces are aligned in host memory, so that threads share no page */
    atomic_size_t next;
    _Atomic cl_int code; /* the first failure */
} crossing;

typedef struct piece {
    char *chunk;
    size_t offset, bytes;
    cl_event event; /* while the device has the chunk */
} piece;

static bool note(crossing *c, cl_int code)
{
    if (code) atomic_compare_exchange_strong(&c->code, &(cl_int){CL_SUCCESS}, code);
    return !code;
}

static bool claim(crossing *c, piece *p)
{
    size_t index = c->next++, size = (size_t)settings.chunk;
    if (index >= c->pieces || c->code) return false;
    p->offset = index ? index * size - c->skew : 0;
    p->bytes = CLR_MIN((index + 1) * size - c->skew, c->bytes) - p->offset;
    return true;
}

static void send_piece(crossing *c, piece *p)
{
    cl_command_queue queue = c->queue->timeline->id;
    size_t at = c->origin + p->offset;
    cl_int code = c->to_device ? clr_cl.EnqueueWriteBuffer(queue, c->id, CL_FALSE, at, p->bytes,
                                                           p->chunk, 0, NULL, &p->event)
                               : clr_cl.EnqueueReadBuffer(queue, c->id, CL_FALSE, at, p->bytes,
                                                          p->chunk, 0, NULL, &p->event);
    if (note(c, code))
        clr_cl.Flush(queue); /* the wait flushes too, and reports a failure */
    else
        p->event = NULL;
}

/* Whether a piece was under way, and has crossed. */
static bool await_piece(crossing *c, piece *p)
{
    if (!p->event) return false;
    cl_int code = clr_driver_event_outcome(p->event, c->queue->timeline);
    clr_cl.ReleaseEvent(p->event);
    p->event = NULL;
    return note(c, code);
}

/* Ends what the chunk was doing, and gives it the next piece if there is one. */
static void take_turn(crossing *c, piece *p)
{
    if (p->event && c->prefault) clr_pages_prefault(c->host + p->offset, p->bytes);
    if (await_piece(c, p) && !c->to_device) memcpy(c->host + p->offset, p->chunk, p->bytes);
    if (!claim(c, p)) return;
    if (c->to_device) memcpy(p->chunk, c->host + p->offset, p->bytes);
    send_piece(c, p);
}

static void *move_pieces(void *shared)
{
    crossing *c = shared;
    clr_lane *lane = clr_lane_take(c->queue, settings.threads, (size_t)settings.chunk);
    if (!lane) return NULL;
    piece first = {.chunk = lane->start}, second = {.chunk = lane->start + settings.chunk};
    do {
        take_turn(c, &first);
        take_turn(c, &second);
    } while (first.event || second.event);
    clr_lane_give_back(lane);
    return NULL;
}

/* Any number of threads will do, and the caller's is one. */
static void move_on_threads(crossing *c)
{
    pthread_t helpers[CLR_MOST_LANES];
    size_t wanted = CLR_MIN((size_t)settings.threads, c->pieces), started = 0;
    while (started + 1 < wanted && clr_thread_start(&helpers[started], move_pieces, c))
        started++;
    move_pieces(c);
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* For when other transfers have all the lanes, or nothing can be pinned. */
static void move_directly(crossing *c)
{
    piece whole = {.chunk = c->host, .bytes = c->bytes};
    send_piece(c, &whole);
    await_piece(c, &whole);
}

static const clr_place *host_side(const clr_transfer *t)
{
    return t->source.buffer ? &t->target : &t->source;
}

static const clr_place *device_side(const clr_transfer *t)
{
    return t->source.buffer ? &t->source : &t->target;
}

static claret_status cross(const void *details, claret_queue *queue)
{
    const clr_transfer *t = details;
    const clr_place *device = device_side(t);
    crossing c = {.queue = queue,
                  .to_device = !t->source.buffer,
                  .id = device->buffer->root->block.id,
                  .origin = device->buffer->origin + device->offset,
                  .host = host_side(t)->host + host_side(t)->offset,
                  .bytes = t->extent[0]};
    c.skew = (uintptr_t)c.host % (size_t)settings.chunk;
    c.pieces = (c.skew + c.bytes - 1) / (size_t)settings.chunk + 1;
    bool fresh = !c.to_device && clr_pages_are_fresh(c.host, c.bytes);
    c.prefault = fresh && settings.prefault;
    if (fresh && settings.huge_pages) clr_pages_prefer_huge(c.host, c.bytes);
    move_on_threads(&c);
    if (!c.next) move_directly(&c);
    return clr_check(c.code, c.to_device ? "upload" : "download");
}

static bool suits_staging(const clr_transfer *t, const claret_queue *queue)
{
    bool forced = settings.from != UNSET;
    return t->extent[0] >= (size_t)(forced ? settings.from : DEFAULT_FROM) && settings.threads &&
           t->extent[1] == 1 && t->extent[2] == 1 &&
           (forced || !queue->device->capabilities.info.host_memory) &&
           device_side(t)->buffer->root->block.kind == CLARET_MEMORY_DEVICE &&
           !clr_is_pinned(host_side(t)->host + host_side(t)->offset);
}

claret_status clr_stage_if_large(clr_command *command, const claret_queue *queue)
{
    static const clr_host_part host_part = {.run = cross};
    CLR_TRY(clr_check_fork());
    pthread_once(&settings_read, read_environment);
    if (*complaint) return clr_fail(CLARET_ERROR_VALUE, "%s", complaint);
    if (!suits_staging(command->details, queue)) return CLARET_OK;
    command->enqueue = clr_enqueue_marker;
    command->host = &host_part;
    return CLARET_OK;
}

bool clr_pins_small_downloads(const claret_queue *queue)
{
    pthread_once(&settings_read, read_environment);
    if (settings.pin_small != UNSET) return settings.pin_small;
    return settings.from == UNSET && !queue->device->capabilities.info.host_memory;
}
