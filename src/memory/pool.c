/* Reusing, holding and evicting a pool's blocks, within its limit and its allowance. */
#include "memory/pool.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/options.h"
#include "runtime/deferral.h"
#include "runtime/worker.h"

#include <inttypes.h>
#include <math.h>
#include <utlist.h>

enum { MOST_SEARCHED = 16 };            /* held blocks looked at from each end of a bin */
static const double SWEEP_EVERY = 0.25; /* seconds */

/* All pools, because those of other contexts hold the same device's memory. */
static claret_pool *pools;
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;

claret_status clr_pool_create_default(claret_pool **out, claret_context *context)
{
    claret_pool *pool = clr_alloc_zeroed(1, sizeof *pool);
    if (!pool) return CLARET_ERROR_MEMORY;
    atomic_init(&pool->refs, 1);
    pool->context = context;
    pool->holding = true;
    pool->allowance = clr_allowance_start(context->devices[0]->capabilities.info.global_memory);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_mutex_lock(&pools_lock);
    LL_PREPEND(pools, pool);
    pthread_mutex_unlock(&pools_lock);
    *out = pool;
    return CLARET_OK;
}

claret_status claret_pool_create(claret_pool **out, claret_context *context,
                                 const claret_pool_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(context);
    CLR_TRY(clr_check_fork());
    claret_pool_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(clr_pool_create_default(out, context));
    claret_context_retain(context);
    claret_pool_set_limit(*out, given.limit);
    return CLARET_OK;
}

void clr_pool_destroy(claret_pool *pool)
{
    pthread_mutex_lock(&pools_lock);
    LL_DELETE(pools, pool);
    pthread_mutex_unlock(&pools_lock);
    claret_pool_free_held(pool);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

claret_pool *claret_pool_retain(claret_pool *pool)
{
    if (pool) clr_refs_add(pool == pool->context->pool ? &pool->context->refs : &pool->refs);
    return pool;
}

void claret_pool_release(claret_pool *pool)
{
    if (!pool || clr_forked) return;
    claret_context *context = pool->context;
    if (pool != context->pool) {
        if (!clr_refs_drop(&pool->refs)) return;
        clr_pool_destroy(pool);
    }
    claret_context_release(context);
}

/* Every release reads it, so it is the cheap clock. */
static double coarse_seconds(void)
{
    return clr_seconds_of(CLOCK_MONOTONIC_COARSE);
}

/* The functions from here to the next comment run under the pool's lock. */

static void remove_held(claret_pool *pool, uint32_t bin, claret_buffer *buffer)
{
    DL_DELETE(pool->held[bin], buffer);
    pool->stats.held_blocks--;
    pool->stats.held_bytes -= buffer->block.bytes;
}

/* Largest classes first, and their oldest blocks first. */
static void trim_held_to(claret_pool *pool, uint64_t bytes)
{
    for (uint32_t bin = CLR_POOL_BINS; pool->stats.held_bytes > bytes && bin-- > 0;)
        while (pool->held[bin] && pool->stats.held_bytes > bytes) {
            claret_buffer *oldest = pool->held[bin]->prev;
            remove_held(pool, bin, oldest);
            clr_buffer_destroy(oldest);
        }
}

static void trim_to_limit(claret_pool *pool)
{
    uint64_t limit = pool->stats.limit;
    if (limit) trim_held_to(pool, limit - CLR_MIN(limit, pool->stats.active_bytes));
}

/* Of the blocks released before that time, the one whose bytes times its age are the most. */
static claret_buffer *find_stalest(const claret_pool *pool, double before)
{
    claret_buffer *stalest = NULL;
    double most = 0;
    for (uint32_t bin = 0; bin < CLR_POOL_BINS; bin++) {
        claret_buffer *oldest = pool->held[bin] ? pool->held[bin]->prev : NULL;
        if (!oldest || oldest->idle_since >= before) continue;
        double waste =
            (double)oldest->block.bytes * (double)(pool->releases - oldest->release_number);
        if (waste <= most) continue;
        most = waste;
        stalest = oldest;
    }
    return stalest;
}

/* Frees blocks released before that time, until no more than `bytes` are held. The allowance learns
 * from those that are asked for again. */
static void evict_stalest(claret_pool *pool, uint64_t bytes, double before)
{
    claret_buffer *buffer;
    while (pool->stats.held_bytes > bytes && (buffer = find_stalest(pool, before))) {
        uint32_t bin = claret_pool_bin_number(buffer->block.bytes);
        clr_allowance_note_eviction(&pool->allowance, &pool->evictions[bin],
                                    pool->stats.active_bytes, buffer->idle_since);
        remove_held(pool, bin, buffer);
        clr_buffer_destroy(buffer);
    }
}

static bool is_over_floor(const claret_pool *pool)
{
    return pool->stats.held_bytes > pool->allowance.floor;
}

static void trim_to_allowance(claret_pool *pool)
{
    evict_stalest(pool, clr_allowance_bytes(&pool->allowance, pool->stats.active_bytes), INFINITY);
}

static void evict_idle(claret_pool *pool)
{
    uint64_t held = pool->stats.held_bytes;
    evict_stalest(pool, pool->allowance.floor,
                  coarse_seconds() - clr_allowance_seconds(&pool->allowance));
    clr_allowance_note_idle(&pool->allowance, held - pool->stats.held_bytes);
}

static void count_active(claret_pool *pool, uint64_t bytes)
{
    claret_pool_stats *stats = &pool->stats;
    stats->active_blocks++;
    stats->active_bytes += bytes;
}

static void note_peak(claret_pool_stats *stats)
{
    stats->peak_active_bytes = CLR_MAX(stats->peak_active_bytes, stats->active_bytes);
}

/* Any held block is safe, since submit orders its next use. But one that another queue is still
 * using would tie the two queues together, so it is left until memory is short. The newest blocks
 * are the likeliest to be this queue's own, and the oldest to be idle. */
static claret_buffer *find_held(const claret_pool *pool, uint32_t bin, const claret_queue *queue)
{
    claret_buffer *newer = pool->held[bin];
    if (!newer) return NULL;
    claret_buffer *older = newer->prev;
    for (int i = 0; newer && i < MOST_SEARCHED; i++, newer = newer->next, older = older->prev) {
        if (clr_usage_is_free_for(&newer->block.usage, queue->timeline)) return newer;
        if (older != newer && clr_usage_is_free_for(&older->block.usage, queue->timeline))
            return older;
    }
    return NULL;
}

/* Freeing a busy block makes no room until its work ends. */
static bool has_room_for(const claret_pool *pool, uint32_t bin)
{
    const claret_pool_stats *stats = &pool->stats;
    uint64_t taken = CLR_MIN(stats->active_bytes + stats->held_bytes, stats->limit);
    return !stats->limit || claret_pool_alloc_size(bin) <= stats->limit - taken;
}

static claret_status reserve_active(claret_pool *pool, size_t bytes)
{
    const claret_pool_stats *stats = &pool->stats;
    if (stats->limit && (bytes > stats->limit || stats->active_bytes > stats->limit - bytes))
        return clr_fail(CLARET_ERROR_MEMORY,
                        "out of memory: %zu bytes were asked for, and the pool has %" PRIu64
                        " in use under a limit of %" PRIu64,
                        bytes, stats->active_bytes, stats->limit);
    count_active(pool, bytes);
    trim_to_limit(pool);
    return CLARET_OK;
}

/* The functions from here on take the lock themselves. */

static claret_buffer *reuse_held(claret_pool *pool, uint32_t bin, const claret_queue *queue,
                                 bool even_if_busy)
{
    pthread_mutex_lock(&pool->lock);
    claret_buffer *buffer = find_held(pool, bin, queue);
    if (!buffer && (even_if_busy || !has_room_for(pool, bin))) buffer = pool->held[bin];
    if (buffer) {
        remove_held(pool, bin, buffer);
        count_active(pool, buffer->block.bytes);
        note_peak(&pool->stats);
        pool->stats.reuses++;
    }
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

static claret_status allocate_new(claret_buffer **out, claret_pool *pool, claret_queue *queue,
                                  size_t bytes, bool under_pressure)
{
    pthread_mutex_lock(&pool->lock);
    claret_status status = reserve_active(pool, bytes);
    pthread_mutex_unlock(&pool->lock);
    if (status) return status;
    clr_request request = {.bytes = bytes};
    status = under_pressure ? clr_buffer_retry_allocate(out, queue, &request)
                            : clr_buffer_try_allocate(out, queue, &request);
    pthread_mutex_lock(&pool->lock);
    if (status) {
        pool->stats.active_blocks--;
        pool->stats.active_bytes -= bytes;
    } else {
        pool->stats.driver_allocations++;
        clr_allowance_note_miss(&pool->allowance, &pool->evictions[claret_pool_bin_number(bytes)],
                                bytes, pool->stats.active_bytes, coarse_seconds());
        trim_to_allowance(pool);
        note_peak(&pool->stats);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

static claret_status allocate_or_take_busy(claret_buffer **out, claret_pool *pool,
                                           claret_queue *queue, size_t bytes)
{
    uint32_t bin = claret_pool_bin_number(bytes);
    size_t rounded = claret_pool_alloc_size(bin);
    claret_status status = allocate_new(out, pool, queue, rounded, false);
    if (status != CLARET_ERROR_MEMORY) return status;
    clr_run_all_pending(NULL); /* Pending work keeps the arrays that it reads. */
    *out = reuse_held(pool, bin, queue, true);
    if (*out) return CLARET_OK;
    status = allocate_new(out, pool, queue, rounded, true);
    /* The request itself may fit where its class does not. */
    if (status == CLARET_ERROR_MEMORY && bytes < rounded)
        status = allocate_new(out, pool, queue, bytes, true);
    return status;
}

claret_status claret_pool_allocate(claret_buffer **out, claret_pool *pool, claret_queue *queue,
                                   size_t bytes)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(pool);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    if (pool->context != queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "the pool is from another context than the queue");
    if (!bytes) return claret_buffer_create(out, queue, 0, NULL);
    claret_buffer *buffer = reuse_held(pool, claret_pool_bin_number(bytes), queue, false);
    if (!buffer) {
        clr_error_detail earlier;
        clr_error_save(&earlier);
        CLR_TRY(allocate_or_take_busy(&buffer, pool, queue, bytes));
        clr_error_restore(&earlier);
    }
    buffer->pool = claret_pool_retain(pool);
    *out = clr_buffer_activate(buffer, bytes);
    return CLARET_OK;
}

static void plan_sweep(void);
static atomic_bool sweep_is_planned;

/* A program that has finished with the device makes no further call in which to free its blocks. */
static void sweep_idle_blocks(void)
{
    sweep_is_planned = false;
    bool again = false;
    pthread_mutex_lock(&pools_lock);
    for (claret_pool *pool = pools; pool; pool = pool->next) {
        pthread_mutex_lock(&pool->lock);
        evict_idle(pool);
        again |= is_over_floor(pool);
        pthread_mutex_unlock(&pool->lock);
    }
    pthread_mutex_unlock(&pools_lock);
    if (again) plan_sweep();
}

static void plan_sweep(void)
{
    if (!atomic_exchange(&sweep_is_planned, true) &&
        !clr_worker_set_alarm(sweep_idle_blocks, SWEEP_EVERY))
        sweep_is_planned = false; /* the next release tries again */
}

void clr_pool_take_back(claret_buffer *buffer)
{
    claret_pool *pool = buffer->pool;
    size_t bytes = buffer->block.bytes;
    uint32_t bin = claret_pool_bin_number(bytes);
    clr_usage_set_failure(&buffer->block.usage, NULL);
    if (buffer->block.usage.external) {
        /* Or a command enqueued before the caller's last could get a later number. */
        pthread_mutex_lock(&pool->context->submit_lock);
        clr_usage_end_external(&buffer->block.usage);
        pthread_mutex_unlock(&pool->context->submit_lock);
    }
    pthread_mutex_lock(&pool->lock);
    pool->stats.active_blocks--;
    pool->stats.active_bytes -= bytes;
    bool hold = pool->holding && bytes == claret_pool_alloc_size(bin);
    if (hold) {
        buffer->release_number = pool->releases++;
        buffer->idle_since = coarse_seconds();
        DL_PREPEND(pool->held[bin], buffer);
        pool->stats.held_blocks++;
        pool->stats.held_bytes += bytes;
        trim_to_limit(pool);
    }
    bool needs_sweep = is_over_floor(pool);
    if (needs_sweep) {
        clr_allowance_note_release(&pool->allowance, pool->stats.active_bytes);
        trim_to_allowance(pool);
        needs_sweep = is_over_floor(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    if (needs_sweep) plan_sweep();
    if (!hold) clr_buffer_destroy(buffer);
    claret_pool_release(pool);
}

void clr_pools_free_held(void)
{
    pthread_mutex_lock(&pools_lock);
    for (claret_pool *pool = pools; pool; pool = pool->next)
        claret_pool_free_held(pool);
    pthread_mutex_unlock(&pools_lock);
}

uint64_t clr_pools_held_on_host(void)
{
    uint64_t bytes = 0;
    if (clr_forked) return 0;
    pthread_mutex_lock(&pools_lock);
    for (claret_pool *pool = pools; pool; pool = pool->next) {
        pthread_mutex_lock(&pool->lock);
        if (pool->context->devices[0]->capabilities.info.host_memory)
            bytes += pool->stats.held_bytes;
        pthread_mutex_unlock(&pool->lock);
    }
    pthread_mutex_unlock(&pools_lock);
    return bytes;
}

claret_status claret_pool_get_stats(claret_pool_stats *stats, claret_pool *pool)
{
    CLR_REQUIRE(stats);
    CLR_REQUIRE(pool);
    CLR_TRY(clr_check_fork());
    clr_run_all_pending(pool->context);
    pthread_mutex_lock(&pool->lock);
    claret_pool_stats ours = pool->stats;
    pthread_mutex_unlock(&pool->lock);
    return clr_results_write(stats, &ours, sizeof ours);
}

void claret_pool_reset_peak(claret_pool *pool)
{
    if (clr_forked) return;
    clr_run_all_pending(pool->context);
    pthread_mutex_lock(&pool->lock);
    pool->stats.peak_active_bytes = pool->stats.active_bytes;
    pthread_mutex_unlock(&pool->lock);
}

void claret_pool_set_limit(claret_pool *pool, uint64_t bytes)
{
    if (clr_forked) return;
    clr_run_all_pending(pool->context);
    pthread_mutex_lock(&pool->lock);
    pool->limit = pool->stats.limit = bytes;
    trim_to_limit(pool);
    pthread_mutex_unlock(&pool->lock);
}

void claret_pool_free_held(claret_pool *pool)
{
    if (clr_forked) return;
    pthread_mutex_lock(&pool->lock);
    trim_held_to(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void claret_pool_stop_holding(claret_pool *pool)
{
    if (clr_forked) return;
    pthread_mutex_lock(&pool->lock);
    pool->holding = false;
    trim_held_to(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}
