/* Attaches a cache to a context at its first use. One cache serves all the context's devices. */
#include "program/memory_cache.h"

#include "base/alloc.h"

size_t clr_most_cached = 1024;

typedef struct memory_cache {
    clr_attachment attachment;
    clr_lru lru;
} memory_cache;

static void destroy_cache(clr_attachment *attachment)
{
    memory_cache *cache = (memory_cache *)attachment;
    clr_lru_free(&cache->lru);
    free(cache);
}

static memory_cache *cache_of(claret_context *context)
{
    clr_attachment *existing = context->programs;
    if (existing) return (memory_cache *)existing;
    memory_cache *cache = clr_alloc_zeroed(1, sizeof *cache);
    if (!cache) return NULL;
    cache->attachment.destroy = destroy_cache;
    clr_lru_init(&cache->lru);
    if (atomic_compare_exchange_strong(&context->programs, &existing, &cache->attachment))
        return cache;
    destroy_cache(&cache->attachment);
    return (memory_cache *)existing;
}

static clr_hash key_for(const claret_device *device, clr_hash key)
{
    return (clr_hash){key.low ^ (uintptr_t)device, key.high};
}

clr_cached *clr_memory_cache_find(claret_context *context, const claret_device *device,
                                  clr_hash key)
{
    clr_attachment *attachment = context->programs;
    memory_cache *cache = (memory_cache *)attachment;
    return cache ? clr_lru_find(&cache->lru, key_for(device, key)) : NULL;
}

clr_cached *clr_memory_cache_keep(claret_context *context, const claret_device *device,
                                  clr_hash key, clr_cached *item)
{
    memory_cache *cache = cache_of(context);
    return cache ? clr_lru_keep(&cache->lru, key_for(device, key), item, clr_most_cached) : item;
}
