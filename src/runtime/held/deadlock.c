/* Searching the graph of held commands for a cycle that a host function's wait would close.
 * Held commands are those that wait on the host; see held.h. It all runs under the submit lock. */
#include "runtime/held/deadlock.h"

#include "runtime/held/held.h"

#include <utlist.h>

_Thread_local claret_event *clr_running_here;

/* Gives the mark to `first`, and to all that is held behind it. */
static void mark_followers(claret_event *first, uint64_t mark)
{
    first->mark = mark;
    first->next_marked = NULL;
    for (claret_event *unvisited = first; unvisited;) {
        const clr_edge *edge = unvisited->dependents;
        for (unvisited = unvisited->next_marked; edge; edge = edge->next) {
            claret_event *follower = edge->dependent->event;
            if (follower->mark == mark) continue;
            follower->mark = mark;
            follower->next_marked = unvisited;
            unvisited = follower;
        }
    }
}

static bool waits_for_mark(const clr_waiter *waiter, uint64_t mark)
{
    return waiter->event ? waiter->event->mark == mark
                         : clr_follows_mark(waiter->queue, waiter->command, mark);
}

/* Marks all that cannot end before the waiter's function does, through other functions too. */
static bool closes_a_cycle(const clr_waiter *waiter)
{
    claret_context *context = waiter->own->context;
    uint64_t mark = ++context->marks;
    mark_followers(waiter->own, mark);
    for (const clr_waiter *other = context->waiters; other;) {
        bool is_stuck = other->own->mark != mark && waits_for_mark(other, mark);
        if (is_stuck) mark_followers(other->own, mark);
        other = is_stuck ? context->waiters : other->next;
    }
    return waits_for_mark(waiter, mark);
}

claret_status clr_waiter_enter(clr_waiter *waiter, claret_context *context)
{
    claret_event *own = clr_running_here;
    if (!own || own->context != context) return CLARET_OK;
    if (waiter->event ? !clr_event_is_pending(waiter->event)
                      : !clr_must_hold(waiter->queue, waiter->command))
        return CLARET_OK;
    waiter->own = own;
    if (closes_a_cycle(waiter)) {
        waiter->own = NULL;
        return clr_fail(CLARET_ERROR_VALUE,
                        "a host function cannot wait for its own queue, its own arrays or other "
                        "work that is waiting for it");
    }
    DL_APPEND(context->waiters, waiter);
    return CLARET_OK;
}

void clr_waiter_leave(clr_waiter *waiter)
{
    if (waiter->own) DL_DELETE(waiter->own->context->waiters, waiter);
    waiter->own = NULL;
}
