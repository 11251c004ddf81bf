#include "memory/transfer/pinned.h"

#include "base/alloc.h"

#include <utlist.h>

enum { SMALL_LANES = 8 };

typedef struct lanes {
    clr_attachment attachment;
    clr_lane items[SMALL_LANES + CLR_MOST_LANES];
} lanes;

static void empty_lane(clr_lane *lane)
{
    if (lane->start)
        clr_cl.EnqueueUnmapMemObject(lane->queue, lane->id, lane->start, 0, NULL, NULL);
    if (lane->id) clr_cl.ReleaseMemObject(lane->id);
    if (lane->queue) clr_cl.ReleaseCommandQueue(lane->queue); /* which also flushes */
    lane->start = NULL;
    lane->id = NULL;
    lane->queue = NULL;
}

static bool fill_lane(clr_lane *lane, const claret_queue *queue, size_t bytes)
{
    cl_context context = queue->context->id;
    cl_int code;
    lane->queue = clr_cl.CreateCommandQueue(context, queue->device->id, 0, &code);
    if (!code)
        lane->id = clr_cl.CreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                       NULL, &code);
    void *start = NULL;
    if (!code)
        start = clr_cl.EnqueueMapBuffer(lane->queue, lane->id, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, bytes, 0, NULL, NULL, &code);
    if (code)
        empty_lane(lane);
    else
        lane->start = start;
    return !code;
}

static void destroy_lanes(clr_attachment *self)
{
    lanes *all = (lanes *)self;
    for (size_t i = 0; i < CLR_COUNT(all->items); i++)
        empty_lane(&all->items[i]);
    free(all);
}

static lanes *lanes_of(claret_context *context)
{
    clr_attachment *known = context->lanes;
    if (known) return (lanes *)known;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    lanes *all = clr_alloc_zeroed(1, sizeof *all);
    clr_error_restore(&earlier);
    if (!all) return NULL;
    all->attachment.destroy = destroy_lanes;
    if (atomic_compare_exchange_strong(&context->lanes, &known, &all->attachment)) return all;
    free(all);
    return (lanes *)known;
}

static clr_lane *take(claret_queue *queue, int first, int count, size_t bytes)
{
    lanes *all = lanes_of(queue->context);
    for (int i = first; all && i < first + count; i++) {
        clr_lane *lane = &all->items[i];
        if (atomic_exchange(&lane->taken, true)) continue;
        if (lane->start || fill_lane(lane, queue, bytes)) return lane;
        clr_lane_give_back(lane);
        break;
    }
    return NULL;
}

clr_lane *clr_lane_take(claret_queue *queue, int count, size_t chunk_bytes)
{
    return take(queue, SMALL_LANES, count, CLR_LANE_CHUNKS * chunk_bytes);
}

clr_lane *clr_small_lane_take(claret_queue *queue)
{
    return take(queue, 0, SMALL_LANES, CLR_SMALL_LANE_BYTES);
}

void clr_lane_give_back(clr_lane *lane)
{
    lane->taken = false;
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
