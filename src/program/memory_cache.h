/* The builds and kernels that a context keeps in memory, so that each is made only once. They must
 * not own the context, or it would never be freed. */
#ifndef CLR_PROGRAM_MEMORY_CACHE_H
#define CLR_PROGRAM_MEMORY_CACHE_H

#include "base/lru.h"
#include "runtime/context.h"

/* How many objects each context and each workspace keeps. Tests lower it. */
extern size_t clr_most_cached;

/* Gives a reference to what the context has for the device under `key`, or NULL. */
clr_cached *clr_memory_cache_find(claret_context *context, const claret_device *device,
                                  clr_hash key);
/* Takes the caller's reference, and returns one to the item that is kept: builds run outside any
 * lock, so another thread may have been quicker. */
clr_cached *clr_memory_cache_keep(claret_context *context, const claret_device *device,
                                  clr_hash key, clr_cached *item);

#endif
