/* A CPU driver takes any number of commands, at about a kilobyte each, and crashes when the host
 * refuses it that. So a caller who is far ahead of the device is slowed to its pace. */
#ifndef CLR_RUNTIME_BACKLOG_H
#define CLR_RUNTIME_BACKLOG_H

#include "runtime/queue.h"

enum { CLR_MOST_BACKLOG = 1 << 14 }; /* commands, behind the one that is waited for */

/* False if a CPU device is still working towards that command after so many seconds. An idle one
 * may be waiting for the caller, through an event of the caller's own, and is not waited for. */
bool clr_timeline_catch_up(clr_timeline *timeline, uint64_t number, double seconds);

CLARET_MUST_USE claret_status clr_backlog_review(const claret_queue *queue);

/* Before a command, outside the submit lock. */
static inline claret_status clr_backlog_check(const claret_queue *queue)
{
    const clr_timeline *timeline = queue->timeline;
    bool is_due = timeline->runs_on_host && timeline->submitted >= timeline->next_review;
    return is_due ? clr_backlog_review(queue) : CLARET_OK;
}

#endif
