/* Waits for a brief lock. Nothing wakes a waiter, so it polls. */
#include "base/brief_lock.h"

#include <time.h>

void clr_brief_lock_await(clr_brief_lock *lock)
{
    enum { SPINS = 200, NAP_NANOSECONDS = 20000 };
    /* A holder that takes longer may need this core, and yielding would not give it to one of a
     * lower priority. */
    for (unsigned spins = 0; atomic_load_explicit(&lock->is_held, memory_order_relaxed); spins++)
        if (spins >= SPINS) nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}
