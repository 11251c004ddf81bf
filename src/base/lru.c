/* The least-recently-used cache: a hash table whose entries are stamped at each use. That keeps a
 * hit cheap. An eviction searches all entries, which costs little beside making a new one. */
#include "base/lru.h"

void clr_cached_release(clr_cached *item)
{
    if (item && clr_refs_drop(&item->refs)) item->destroy(item);
}

/* Destructors call the driver and take other locks, so they run outside the cache's lock. Until
 * then the evicted objects are chained through `hh.next`. */
static void release_chain(clr_cached *item)
{
    for (clr_cached *next; item; item = next) {
        next = item->hh.next;
        clr_cached_release(item);
    }
}

static void evict(clr_lru *cache, clr_cached *item, clr_cached **chain)
{
    HASH_DEL(cache->items, item);
    item->hh.next = *chain;
    *chain = item;
}

static clr_cached *least_recent(const clr_lru *cache)
{
    clr_cached *oldest = cache->items;
    for (clr_cached *item = oldest; item; item = item->hh.next)
        if (item->last_use < oldest->last_use) oldest = item;
    return oldest;
}

static inline clr_cached *find_locked(clr_lru *cache, clr_hash key)
{
    clr_cached *item;
    HASH_FIND_BYHASHVALUE(hh, cache->items, &key, sizeof key, (unsigned)key.high, item);
    if (item) {
        item->last_use = ++cache->uses;
        clr_refs_add(&item->refs);
    }
    return item;
}

void clr_lru_init(clr_lru *cache)
{
    *cache = (clr_lru){0};
    pthread_mutex_init(&cache->lock, NULL);
}

void clr_lru_free(clr_lru *cache)
{
    clr_cached *first = cache->items;
    HASH_CLEAR(hh, cache->items);
    release_chain(first);
    pthread_mutex_destroy(&cache->lock);
}

clr_cached *clr_lru_find(clr_lru *cache, clr_hash key)
{
    pthread_mutex_lock(&cache->lock);
    clr_cached *item = find_locked(cache, key);
    pthread_mutex_unlock(&cache->lock);
    return item;
}

clr_cached *clr_lru_keep(clr_lru *cache, clr_hash key, clr_cached *item, size_t most)
{
    clr_cached *evicted = NULL;
    pthread_mutex_lock(&cache->lock);
    clr_cached *earlier = find_locked(cache, key);
    if (!earlier) {
        while (cache->items && HASH_COUNT(cache->items) >= most)
            evict(cache, least_recent(cache), &evicted);
        item->key = key;
        item->last_use = ++cache->uses;
        HASH_ADD_BYHASHVALUE(hh, cache->items, key, sizeof(clr_hash), (unsigned)key.high, item);
        if (item->hh.tbl) clr_refs_add(&item->refs);
    }
    pthread_mutex_unlock(&cache->lock);
    release_chain(evicted);
    if (earlier) clr_cached_release(item);
    return earlier ? earlier : item;
}

void clr_lru_evict_if(clr_lru *cache, bool (*is_unwanted)(const clr_cached *item))
{
    clr_cached *evicted = NULL;
    pthread_mutex_lock(&cache->lock);
    for (clr_cached *item = cache->items, *next; item && cache->items; item = next) {
        next = item->hh.next;
        if (is_unwanted(item)) evict(cache, item, &evicted);
    }
    pthread_mutex_unlock(&cache->lock);
    release_chain(evicted);
}
