/* A lock for short sections that are entered very often. Taking and freeing it cost one atomic
 * exchange, where a mutex costs two and two calls. It is free when zeroed. */
#ifndef CLR_BASE_BRIEF_LOCK_H
#define CLR_BASE_BRIEF_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct clr_brief_lock {
    atomic_bool is_held;
} clr_brief_lock;

/* Returns once the lock has been seen to be free. */
void clr_brief_lock_await(clr_brief_lock *lock);

static inline void clr_lock(clr_brief_lock *lock)
{
    while (atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire))
        clr_brief_lock_await(lock);
}

static inline void clr_unlock(clr_brief_lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
