/* The builds and kernels that a context keeps, up to a bound. */
#ifndef CLR_PROGRAM_MEMORY_CACHE_H
#define CLR_PROGRAM_MEMORY_CACHE_H

#include "runtime/context.h"

/* The first member of what is kept. It must not own the context. */
typedef struct clr_cached {
    clr_refs refs;
    void (*destroy)(struct clr_cached *self);
    clr_hash key;
    uint64_t last_use;
    UT_hash_handle hh;
} clr_cached;

/* The bound, for each context and each workspace. Tests lower it. */
extern size_t clr_most_cached;

void clr_cached_release(clr_cached *item);

/* Gives a reference to what the context has for the device under `key`, or NULL. */
clr_cached *clr_memory_cache_find(claret_context *context, const claret_device *device,
                                  clr_hash key);
/* Takes the caller's reference, and returns one to the item that is kept: builds run outside any
 * lock, so another thread may have been quicker. */
clr_cached *clr_memory_cache_keep(claret_context *context, const claret_device *device,
                                  clr_hash key, clr_cached *item);

#endif
