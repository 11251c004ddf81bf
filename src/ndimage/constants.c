/* A cache of read-only buffers, by their contents. It hangs on the queue and not on the context,
 * because a buffer keeps its context alive. */
#include "ndimage/constants.h"

#include "base/alloc.h"
#include "base/lru.h"

enum { MOST_KEPT = 64, LARGEST_KEPT = 256 << 10 };

typedef struct constant_cache {
    clr_attachment attachment;
    clr_lru lru;
} constant_cache;

typedef struct kept_constant {
    clr_cached cached;
    claret_buffer *buffer;
} kept_constant;

static void destroy_cache(clr_attachment *attachment)
{
    clr_lru_free(&((constant_cache *)attachment)->lru);
    free(attachment);
}

static void destroy_constant(clr_cached *cached)
{
    claret_buffer_release(((kept_constant *)cached)->buffer);
    free(cached);
}

static constant_cache *cache_of(claret_queue *queue)
{
    clr_attachment *existing = queue->constants;
    if (existing) return (constant_cache *)existing;
    constant_cache *cache = clr_alloc_zeroed(1, sizeof *cache);
    if (!cache) return NULL;
    cache->attachment.destroy = destroy_cache;
    clr_lru_init(&cache->lru);
    if (atomic_compare_exchange_strong(&queue->constants, &existing, &cache->attachment))
        return cache;
    destroy_cache(&cache->attachment);
    return (constant_cache *)existing;
}

static claret_status create(claret_buffer **out, claret_queue *queue, const void *bytes,
                            size_t size)
{
    return claret_buffer_create(
        out, queue, size,
        CLARET_OPTIONS(claret_buffer_options, .access = CLARET_ACCESS_READ, .data = bytes));
}

claret_status clr_constant_buffer(claret_buffer **out, claret_queue *queue, const void *bytes,
                                  size_t size)
{
    if (size > LARGEST_KEPT) return create(out, queue, bytes, size);
    *out = NULL;
    constant_cache *cache = cache_of(queue->base);
    if (!cache) return CLARET_ERROR_MEMORY;
    clr_hash key = clr_hash_bytes(bytes, size);
    kept_constant *kept = (kept_constant *)clr_lru_find(&cache->lru, key);
    if (!kept) {
        kept = clr_alloc_zeroed(1, sizeof *kept);
        if (!kept) return CLARET_ERROR_MEMORY;
        clr_cached_init(&kept->cached, destroy_constant);
        claret_status status = create(&kept->buffer, queue, bytes, size);
        if (status) {
            free(kept);
            return status;
        }
        kept = (kept_constant *)clr_lru_keep(&cache->lru, key, &kept->cached, MOST_KEPT);
    }
    *out = claret_buffer_retain(kept->buffer);
    clr_cached_release(&kept->cached);
    return CLARET_OK;
}
