/* Every few thousand commands, a queue on a CPU device waits for the device to catch up, and makes
 * sure that the driver has room for more. */
#include "runtime/backlog.h"

#include "base/alloc.h"
#include "base/clock.h"

enum { REVIEW_EVERY = 1 << 12, ROOM_FOR_COMMANDS = 32 << 20 };
static const double LONGEST_PAUSE = 1, IDLE_AFTER = 0.1, LONGEST_NAP = 1e-3;

/* A CPU device is threads of this process, so their processor time shows whether it is busy. */
static double other_threads_seconds(void)
{
    return clr_seconds_of(CLOCK_PROCESS_CPUTIME_ID) - clr_seconds_of(CLOCK_THREAD_CPUTIME_ID);
}

bool clr_timeline_catch_up(clr_timeline *timeline, uint64_t number, double seconds)
{
    double began = clr_seconds(), seen_busy = began, work = other_threads_seconds();
    while (!clr_timeline_poll(timeline, number)) {
        double now = clr_seconds();
        if (now > began + seconds) return false;
        if (now > seen_busy + IDLE_AFTER) {
            if (other_threads_seconds() < work + IDLE_AFTER / 20) break;
            seen_busy = now;
            work = other_threads_seconds();
        }
        double nap = CLR_MIN((now - began) / 4, LONGEST_NAP);
        nanosleep(&(struct timespec){.tv_nsec = 1 + (long)(nap * 1e9)}, NULL);
    }
    return true;
}

claret_status clr_backlog_review(const claret_queue *queue)
{
    clr_timeline *timeline = queue->timeline;
    uint64_t submitted = timeline->submitted;
    if (submitted >= CLR_MOST_BACKLOG) {
        /* Until it has caught up, each command pauses, so that no one call is long. */
        if (!clr_timeline_catch_up(timeline, submitted - CLR_MOST_BACKLOG, LONGEST_PAUSE))
            return CLARET_OK;
        clr_run_after_wait();
    }
    if (submitted) {
        (void)clr_timeline_poll(timeline, submitted); /* This leaves a marker for later reviews. */
        CLR_TRY(queue->hooks->make_room(ROOM_FOR_COMMANDS, "the driver's commands"));
    }
    timeline->next_review = submitted + REVIEW_EVERY;
    return CLARET_OK;
}
