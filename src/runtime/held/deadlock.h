/* A host function that waited for what is held behind it, or for another that waits for that, would
 * never return. So its waits are on record, and the one that would close a cycle is refused. */
#ifndef CLR_RUNTIME_HELD_DEADLOCK_H
#define CLR_RUNTIME_HELD_DEADLOCK_H

#include "runtime/event/event.h"
#include "runtime/submit.h"

/* The event of the host function that this thread is running, or NULL. */
extern _Thread_local claret_event *clr_running_here;

/* A wait for an event, or for a command that has no event yet. */
typedef struct clr_waiter {
    const claret_event *event;
    const claret_queue *queue;
    const clr_command *command;
    claret_event *own; /* the waiting function's, while the wait is on record */
    struct clr_waiter *prev, *next;
} clr_waiter;

/* Both run under the context's submit lock, and do nothing outside its host functions. */
CLARET_MUST_USE claret_status clr_waiter_enter(clr_waiter *waiter, claret_context *context);
void clr_waiter_leave(clr_waiter *waiter);

#endif
