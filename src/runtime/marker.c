/* Markers and barriers, which only order other commands, and waiting for a whole queue. */
#include "base/options.h"
#include "runtime/deferral.h"
#include "runtime/loop_watch.h"
#include "runtime/submit.h"
#include "runtime/wait.h"

cl_int clr_enqueue_marker(const void *unused, cl_command_queue queue, cl_event *event)
{
    (void)unused;
    return clr_driver_marker(queue, event);
}

static cl_int enqueue_barrier(const void *unused, cl_command_queue queue, cl_event *event)
{
    (void)unused;
    return clr_cl.EnqueueBarrierWithWaitList(queue, 0, NULL, event);
}

claret_status clr_submit_nothing(claret_queue *queue, claret_events after, claret_event **event)
{
    if (!after.count && !event) return CLARET_OK;
    clr_command command = {.action = "queue a marker",
                           .name = "marker",
                           .kind = CLR_MARKER,
                           .enqueue = clr_enqueue_marker,
                           .after = after,
                           .event = event};
    return clr_submit(queue, &command);
}

claret_status clr_command_options_read(claret_command_options *ours,
                                       const claret_command_options *theirs)
{
    CLR_TRY(clr_options_read(ours, sizeof *ours, theirs));
    if (ours->event) *ours->event = NULL;
    return CLARET_OK;
}

claret_status claret_queue_marker(claret_queue *queue, const claret_command_options *options)
{
    claret_command_options given;
    CLR_TRY(clr_command_options_read(&given, options));
    CLR_REQUIRE(queue);
    return clr_submit_nothing(queue, given.after, given.event);
}

claret_status claret_queue_barrier(claret_queue *queue, const claret_command_options *options)
{
    claret_command_options given;
    CLR_TRY(clr_command_options_read(&given, options));
    CLR_REQUIRE(queue);
    clr_command command = {.action = "queue a barrier",
                           .name = "barrier",
                           .kind = CLR_BARRIER,
                           .enqueue = enqueue_barrier,
                           .after = given.after,
                           .event = given.event};
    return clr_submit(queue, &command);
}

claret_status claret_queue_finish(claret_queue *queue)
{
    static const clr_command marker = {.action = "finish the queued work",
                                       .kind = CLR_MARKER,
                                       .enqueue = clr_enqueue_marker,
                                       .wait = true};
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    CLR_TRY(clr_run_pending(queue));
    clr_timeline *timeline = queue->timeline;
    pthread_mutex_lock(&queue->context->submit_lock);
    bool has_held = timeline->held != NULL;
    uint64_t last = timeline->submitted;
    pthread_mutex_unlock(&queue->context->submit_lock);
    /* Asking a card about an idle queue takes as long as a launch. */
    bool is_idle = !has_held && timeline->completed >= last && !timeline->follows_caller;
    if (has_held || (!is_idle && clr_wait_begin().check)) {
        CLR_TRY(clr_submit(queue, &marker));
        clr_timeline_note_finished(timeline, last);
        return CLARET_OK;
    }
    if (!is_idle)
        CLR_TRY(
            clr_check(clr_driver_finish(timeline->id, timeline->waits_for_flush), marker.action));
    clr_timeline_note_finished(timeline, last);
    clr_run_after_wait();
    CLR_TRY(clr_loop_watch_take_failure(queue->context));
    return clr_queue_take_failure(queue, NULL, 0);
}
