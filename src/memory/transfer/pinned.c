/* A context's pinned buffers are made when they are first taken, and last as long as it does. */
#include "memory/transfer/pinned.h"

#include "base/alloc.h"

#include <utlist.h>

enum { SMALL_BUFFERS = 8 };

typedef struct pinned_set {
    clr_attachment attachment;
    clr_pinned_buffer items[SMALL_BUFFERS + CLR_MOST_COPYING_THREADS];
} pinned_set;

static void unpin_buffer(clr_pinned_buffer *pinned)
{
    if (pinned->start)
        clr_cl.EnqueueUnmapMemObject(pinned->queue, pinned->id, pinned->start, 0, NULL, NULL);
    if (pinned->id) clr_cl.ReleaseMemObject(pinned->id);
    if (pinned->queue) clr_cl.ReleaseCommandQueue(pinned->queue); /* which also flushes */
    pinned->start = NULL;
    pinned->id = NULL;
    pinned->queue = NULL;
}

static bool pin_buffer(clr_pinned_buffer *pinned, const claret_queue *queue, size_t bytes)
{
    cl_context context = queue->context->id;
    cl_int code;
    pinned->queue = clr_cl.CreateCommandQueue(context, queue->device->id, 0, &code);
    if (!code)
        pinned->id = clr_cl.CreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                         NULL, &code);
    void *start = NULL;
    if (!code)
        start = clr_cl.EnqueueMapBuffer(pinned->queue, pinned->id, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code)
        unpin_buffer(pinned);
    else
        pinned->start = start;
    return !code;
}

static void destroy_pinned_set(clr_attachment *self)
{
    pinned_set *all = (pinned_set *)self;
    for (size_t i = 0; i < CLR_COUNT(all->items); i++)
        unpin_buffer(&all->items[i]);
    free(all);
}

static pinned_set *pinned_set_of(claret_context *context)
{
    clr_attachment *known = context->pinned_buffers;
    if (known) return (pinned_set *)known;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    pinned_set *all = clr_alloc_zeroed(1, sizeof *all);
    clr_error_restore(&earlier);
    if (!all) return NULL;
    all->attachment.destroy = destroy_pinned_set;
    if (atomic_compare_exchange_strong(&context->pinned_buffers, &known, &all->attachment))
        return all;
    free(all);
    return (pinned_set *)known;
}

static clr_pinned_buffer *take_pinned(claret_queue *queue, int first, int count, size_t bytes)
{
    pinned_set *all = pinned_set_of(queue->context);
    for (int i = first; all && i < first + count; i++) {
        clr_pinned_buffer *pinned = &all->items[i];
        if (atomic_exchange(&pinned->taken, true)) continue;
        if (pinned->start || pin_buffer(pinned, queue, bytes)) return pinned;
        clr_pinned_give_back(pinned);
        break;
    }
    return NULL;
}

clr_pinned_buffer *clr_pinned_take_chunks(claret_queue *queue, int count, size_t chunk_bytes)
{
    return take_pinned(queue, SMALL_BUFFERS, count, CLR_CHUNKS_PER_THREAD * chunk_bytes);
}

clr_pinned_buffer *clr_pinned_take_small(claret_queue *queue)
{
    return take_pinned(queue, 0, SMALL_BUFFERS, CLR_SMALL_DOWNLOAD_BYTES);
}

void clr_pinned_give_back(clr_pinned_buffer *pinned)
{
    pinned->taken = false;
}

static clr_pinned_range *ranges;
static pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER;

void clr_pinned_range_add(clr_pinned_range *range, const void *start, size_t bytes)
{
    *range = (clr_pinned_range){.low = (uintptr_t)start, .high = (uintptr_t)start + bytes};
    pthread_mutex_lock(&ranges_lock);
    DL_APPEND(ranges, range);
    pthread_mutex_unlock(&ranges_lock);
}

void clr_pinned_range_remove(clr_pinned_range *range)
{
    if (!range->high) return;
    pthread_mutex_lock(&ranges_lock);
    DL_DELETE(ranges, range);
    pthread_mutex_unlock(&ranges_lock);
    *range = (clr_pinned_range){0};
}

bool clr_is_pinned(const void *address)
{
    bool found = false;
    pthread_mutex_lock(&ranges_lock);
    for (const clr_pinned_range *range = ranges; range && !found; range = range->next)
        found = range->low <= (uintptr_t)address && (uintptr_t)address < range->high;
    pthread_mutex_unlock(&ranges_lock);
    return found;
}
