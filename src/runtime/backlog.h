/* A CPU driver takes any number of commands, at about a kilobyte each, and crashes when the host
 * refuses it that. So a caller who is far ahead of the device is slowed to its pace. */
#ifndef CLR_RUNTIME_BACKLOG_H
#define CLR_RUNTIME_BACKLOG_H

#include "runtime/queue.h"

/* The number of commands by which a caller may be ahead. */
enum { CLR_MOST_BACKLOG = 1 << 14 };

/* Waits for a CPU device to finish that command, and returns false if it is still working after so
 * many seconds. An idle device is not waited for, since it may be waiting for a caller's event. */
bool clr_timeline_catch_up(clr_timeline *timeline, uint64_t number, double seconds);

CLARET_MUST_USE claret_status clr_backlog_review(const claret_queue *queue);

/* Call it before each command, outside the submit lock. It reviews the backlog when that is due. */
static inline claret_status clr_backlog_check(const claret_queue *queue)
{
    const clr_timeline *timeline = queue->timeline;
    bool is_due = (timeline->runs_on_host || timeline->waits_for_flush) &&
                  timeline->submitted >= timeline->next_review;
    return is_due ? clr_backlog_review(queue) : CLARET_OK;
}

#endif
