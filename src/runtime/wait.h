/* Waits that the caller's interrupt check can end. */
#ifndef CLR_RUNTIME_WAIT_H
#define CLR_RUNTIME_WAIT_H

#include "runtime/context.h"
#include "runtime/timeline.h"

#include <claret/interrupt.h>

/* The state of one call's waiting. A wait that is all zeros cannot be interrupted. */
typedef struct clr_wait {
    claret_interrupt_check *check;
    void *user;
    double began, next_check;
    bool interrupted;
} clr_wait;

/* Set on a thread for which the caller waits, perhaps under locks that its own handlers need. That
 * thread runs neither the interrupt check nor the shortage handler. */
extern _Thread_local bool clr_skips_handlers;

clr_wait clr_wait_begin(void);

/* Runs the check if it is due. This is for a long loop that does not wait. */
CLARET_MUST_USE claret_status clr_wait_poll(clr_wait *wait);
/* Waits for the context's `changed` signal, or less. Call it in a loop under the submit lock, which
 * it releases meanwhile. */
CLARET_MUST_USE claret_status clr_wait_for_change(clr_wait *wait, claret_context *context);
/* Polls until the event has ended, so that the driver's own wait, which nothing can interrupt,
 * returns at once. Without an interrupt check it does nothing. */
CLARET_MUST_USE claret_status clr_wait_for_driver(clr_wait *wait, cl_event id,
                                                  const clr_timeline *timeline);

#endif
