/* A pool holds released memory for reuse, in proportion to what is in use. It gives that up when it
 * stays idle, or when memory is short. */
#ifndef CLARET_POOL_H
#define CLARET_POOL_H

#include <claret/error.h>

CLARET_BEGIN_DECLS

typedef struct claret_pool_options {
    size_t size;
    uint64_t limit; /* see claret_pool_set_limit */
} claret_pool_options;

/* Bytes are counted in whole blocks. */
typedef struct claret_pool_stats {
    size_t size;
    uint64_t active_blocks, active_bytes; /* in use */
    uint64_t held_blocks, held_bytes;     /* kept for reuse */
    uint64_t peak_active_bytes;           /* since creation or claret_pool_reset_peak */
    uint64_t reuses, driver_allocations;  /* how requests were met */
    uint64_t limit;
} claret_pool_stats;

CLARET_CALL claret_pool_create(claret_pool **out, claret_context *context,
                               const claret_pool_options *options);
CLARET_API claret_pool *claret_pool_retain(claret_pool *pool);
CLARET_API void claret_pool_release(claret_pool *pool);

/* Memory for use on `queue`. The buffer's last release returns it to the pool. */
CLARET_CALL claret_pool_allocate(claret_buffer **out, claret_pool *pool, claret_queue *queue,
                                 size_t bytes);

/* The caller sets `stats->size`. This and the next two start the context's deferred work first. */
CLARET_CALL claret_pool_get_stats(claret_pool_stats *stats, claret_pool *pool);
CLARET_API void claret_pool_reset_peak(claret_pool *pool);
/* The most bytes, active and held together; 0 for no limit. Past it is a memory error. */
CLARET_API void claret_pool_set_limit(claret_pool *pool, uint64_t bytes);
/* Returns the held blocks to the driver. */
CLARET_API void claret_pool_free_held(claret_pool *pool);
/* Frees the held blocks, and holds none from now on. */
CLARET_API void claret_pool_stop_holding(claret_pool *pool);

/* Runs when memory is still short after the pools have given up theirs, on the thread that needs
 * it, which then tries again. It may release handles, as a garbage collector would, and call the
 * library, except on a model, table, workspace or plan that the thread is using. */
typedef void claret_shortage_handler(void *user);
/* For the whole process; NULL removes it. */
CLARET_API void claret_set_shortage_handler(claret_shortage_handler *handler, void *user);

/* Before you allocate much host memory yourself. If the process's limits leave less, Claret frees
 * what it can, as for its own shortages, and fails if that is not enough. Under 8 MiB passes. */
CLARET_CALL claret_host_make_room(uint64_t bytes);

/* Size classes. A request takes claret_pool_alloc_size(claret_pool_bin_number(bytes)), which
 * wastes under an eighth of it. A size of zero is in the class of one byte. */
CLARET_API uint32_t claret_pool_bin_number(uint64_t bytes);
CLARET_API uint64_t claret_pool_alloc_size(uint32_t bin);

CLARET_END_DECLS

#endif
