/* Which queues last read and wrote a block of memory. The context's submit lock guards it, except
 * while a pool holds the block alone. */
#ifndef CLR_RUNTIME_USAGE_H
#define CLR_RUNTIME_USAGE_H

#include "runtime/timeline.h"

typedef struct clr_use {
    clr_timeline *timeline;
    uint64_t last, last_write; /* command numbers; 0 for never */
} clr_use;

/* A queue has an entry only if it already follows the last write. */
typedef struct clr_usage {
    clr_use *uses;
    size_t count, capacity;
    bool external; /* the caller's own commands may have followed the recorded ones */
    /* Of a command that should have written it, or what it was computed from. The graph looks at
     * it without the lock. */
    _Atomic(clr_failure *) failure;
} clr_usage;

/* The entry of a block that only `timeline` uses, in order and without a failure; or NULL. Most
 * commands meet only such blocks, which need no preparing. */
static inline clr_use *clr_usage_sole_use(const clr_usage *usage, const clr_timeline *timeline)
{
    bool is_sole = usage->count == 1 && usage->uses->timeline == timeline &&
                   !timeline->out_of_order && !usage->external && !usage->failure;
    return is_sole ? usage->uses : NULL;
}

static inline void clr_use_record(clr_use *use, uint64_t number, bool write)
{
    use->last = number;
    if (write) use->last_write = number;
}

/* Makes `timeline` wait for whatever conflicts with its next command, and makes room to record
 * that. */
CLARET_MUST_USE claret_status clr_usage_prepare(clr_usage *usage, clr_timeline *timeline,
                                                bool write);
/* Records that command, once it has been enqueued. */
void clr_usage_record(clr_usage *usage, clr_timeline *timeline, uint64_t number, bool write);

/* The failure for which the block's content is wrong, unless the thread knows of it; or NULL. */
clr_failure *clr_usage_untold_failure(const clr_usage *usage, uint64_t thread);
/* Marks the block's content as wrong. NULL clears the mark. */
void clr_usage_set_failure(clr_usage *usage, clr_failure *failure);

/* Ends a caller's use of the raw handle, by counting all that is now queued as ours. */
void clr_usage_end_external(clr_usage *usage);
/* Whether all that used the block is known to have ended. */
bool clr_usage_is_idle(const clr_usage *usage);
/* Whether `timeline` could write the block without waiting for another queue. */
bool clr_usage_is_free_for(const clr_usage *usage, const clr_timeline *timeline);
/* Starts the work that still uses the block, and forgets it. */
void clr_usage_free(clr_usage *usage);

#endif
