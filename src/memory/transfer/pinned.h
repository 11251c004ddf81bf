/* Page-locked host memory, which a card reaches at the speed of its bus: the buffers that a context
 * keeps for transfers, and the ranges that callers have mapped. */
#ifndef CLR_MEMORY_TRANSFER_PINNED_H
#define CLR_MEMORY_TRANSFER_PINNED_H

#include "runtime/queue.h"

enum {
    CLR_MOST_COPYING_THREADS = 64,
    CLR_CHUNKS_PER_THREAD = 2,
    CLR_SMALL_DOWNLOAD_BYTES = 256 << 10
};

/* It holds a small download, or a copying thread's two chunks: the thread works on one while the
 * device has the other. */
typedef struct clr_pinned_buffer {
    atomic_bool taken;
    cl_command_queue queue; /* its own, so that mapping it waits for nothing */
    cl_mem id;
    char *start;
} clr_pinned_buffer;

/* A free one of the context's first `count` buffers for chunks, or NULL. It records no failure, and
 * never waits for another transfer. `chunk_bytes` is the same throughout the process. */
clr_pinned_buffer *clr_pinned_take_chunks(claret_queue *queue, int count, size_t chunk_bytes);
/* The same among a few buffers of CLR_SMALL_DOWNLOAD_BYTES. */
clr_pinned_buffer *clr_pinned_take_small(claret_queue *queue);
void clr_pinned_give_back(clr_pinned_buffer *pinned);

typedef struct clr_pinned_range {
    uintptr_t low, high; /* both 0 while it is not listed */
    struct clr_pinned_range *prev, *next;
} clr_pinned_range;

void clr_pinned_range_add(clr_pinned_range *range, const void *start, size_t bytes);
void clr_pinned_range_remove(clr_pinned_range *range);
bool clr_is_pinned(const void *address);

#endif
