/* Page-locked host memory, which a card reaches at the speed of its bus: the chunks that a context
 * keeps for large transfers, and the ranges that callers have mapped. */
#ifndef CLR_MEMORY_TRANSFER_PINNED_H
#define CLR_MEMORY_TRANSFER_PINNED_H

#include "runtime/queue.h"

enum { CLR_MOST_LANES = 64, CLR_LANE_CHUNKS = 2, CLR_SMALL_LANE_BYTES = 256 << 10 };

/* One copying thread's chunks: it works on one while the device has the other. */
typedef struct clr_lane {
    atomic_bool taken;
    cl_command_queue queue; /* maps and unmaps, with nothing before it */
    cl_mem id;
    char *start;
} clr_lane;

/* A free one of the context's first `count` lanes, or NULL. Neither call records a failure, and
 * neither waits for another transfer. `chunk_bytes` is the same throughout the process. */
clr_lane *clr_lane_take(claret_queue *queue, int count, size_t chunk_bytes);
/* The same among a few lanes of CLR_SMALL_LANE_BYTES. */
clr_lane *clr_small_lane_take(claret_queue *queue);
void clr_lane_give_back(clr_lane *lane);

typedef struct clr_pinned_range {
    uintptr_t low, high; /* both 0 while it is not listed */
    struct clr_pinned_range *prev, *next;
} clr_pinned_range;

void clr_pinned_range_add(clr_pinned_range *range, const void *start, size_t bytes);
void clr_pinned_range_remove(clr_pinned_range *range);
bool clr_is_pinned(const void *address);

#endif
