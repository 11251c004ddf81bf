/* Atomic reference counts. */
#ifndef CLR_BASE_REFS_H
#define CLR_BASE_REFS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef atomic_size_t clr_refs;

static inline void clr_refs_add(clr_refs *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True when that was the last reference. */
static inline bool clr_refs_drop(clr_refs *refs)
{
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* The same for an object that is in no registry. Its only owner then needs no atomic write. */
static inline bool clr_refs_drop_unlisted(clr_refs *refs)
{
    return atomic_load_explicit(refs, memory_order_acquire) == 1 || clr_refs_drop(refs);
}

/* Takes a reference for a registry that does not own its entries. Returns false when the object is
 * already being destroyed. */
static inline bool clr_refs_add_if_alive(clr_refs *refs)
{
    size_t count = atomic_load(refs);
    while (count && !atomic_compare_exchange_weak(refs, &count, count + 1)) {}
    return count != 0;
}

#endif
