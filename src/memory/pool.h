/* A pool keeps released buffers in bins by size class, so that most allocations need no call to the
 * driver. */
#ifndef CLR_MEMORY_POOL_H
#define CLR_MEMORY_POOL_H

#include "memory/allowance.h"
#include "memory/buffer.h"

#include <claret/pool.h>

enum { CLR_POOL_BINS = 497 };

struct claret_pool {
    clr_refs refs; /* unused in a context's own pool, which counts on the context */
    claret_context *context;
    pthread_mutex_t lock;
    bool holding;
    claret_pool_stats stats;
    _Atomic uint64_t limit;             /* as in the statistics, for reading without the lock */
    claret_buffer *held[CLR_POOL_BINS]; /* newest first */
    uint64_t releases;
    clr_allowance allowance;
    clr_evictions evictions[CLR_POOL_BINS];
    claret_pool *next;
};

CLARET_MUST_USE claret_status clr_pool_create_default(claret_pool **out, claret_context *context);
void clr_pool_destroy(claret_pool *pool);

/* Takes a buffer whose last reference has gone. */
void clr_pool_take_back(claret_buffer *buffer);

/* Frees what the pools of every context hold. */
void clr_pools_free_held(void);
/* The bytes of host memory that this would give back. */
uint64_t clr_pools_held_on_host(void);

#endif
