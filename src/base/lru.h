/* A bounded cache of counted objects, which evicts the least recently used. Any thread may use it.
 */
#ifndef CLR_BASE_LRU_H
#define CLR_BASE_LRU_H

#include "base/hash.h"
#include "base/refs.h"

#include <pthread.h>

/* The first member of an object that can be cached. An object is in one cache at most. */
typedef struct clr_cached {
    clr_refs refs;
    void (*destroy)(struct clr_cached *self);
    clr_hash key;
    uint64_t last_use;
    UT_hash_handle hh;
} clr_cached;

/* Gives a new object its first reference. `destroy` is called when the last one is released. */
static inline void clr_cached_init(clr_cached *item, void (*destroy)(clr_cached *self))
{
    atomic_init(&item->refs, 1);
    item->destroy = destroy;
}

/* Does nothing with NULL. */
void clr_cached_release(clr_cached *item);

typedef struct clr_lru {
    pthread_mutex_t lock;
    clr_cached *items;
    uint64_t uses; /* so far; this is the clock of `last_use` */
} clr_lru;

void clr_lru_init(clr_lru *cache);
void clr_lru_free(clr_lru *cache);

/* Gives a reference to the object under `key`, or NULL. */
clr_cached *clr_lru_find(clr_lru *cache, clr_hash key);

/* Adds the object, and evicts others until there are at most `most`. If another thread has added
 * one under that key meanwhile, that one stays. This takes the caller's reference, and gives one to
 * the object that stays. Without memory for the table, it gives the object back uncached. */
clr_cached *clr_lru_keep(clr_lru *cache, clr_hash key, clr_cached *item, size_t most);

/* Evicts each object for which the function is true. */
void clr_lru_evict_if(clr_lru *cache, bool (*is_unwanted)(const clr_cached *item));

#endif
