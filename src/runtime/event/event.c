/* An event's life, its state, and waiting for it. */
#include "runtime/event/event.h"

#include "base/alloc.h"
#include "base/options.h"
#include "runtime/held/deadlock.h"
#include "runtime/loop_watch.h"

claret_status clr_event_create(claret_event **out, claret_context *context, clr_timeline *timeline)
{
    claret_event *event = *out = clr_alloc_zeroed(1, sizeof *event);
    if (!event) return CLARET_ERROR_MEMORY;
    atomic_init(&event->refs, 1);
    event->context = claret_context_retain(context);
    event->timeline = timeline;
    if (timeline) clr_refs_add(&timeline->refs);
    return CLARET_OK;
}

claret_event *claret_event_retain(claret_event *event)
{
    if (event) clr_refs_add(&event->refs);
    return event;
}

void claret_event_release(claret_event *event)
{
    if (!event || clr_forked || !clr_refs_drop(&event->refs)) return;
    /* Nothing that waits for a user event owns it, so nobody can set it now. */
    if (event->is_user && clr_event_is_pending(event)) {
        event->refs = 1;
        clr_event_end(event,
                      clr_failure_create(CLARET_ERROR_VALUE,
                                         "a user event was released without having been set"));
        if (!clr_refs_drop(&event->refs)) return; /* its callbacks have it */
    }
    if (event->id) clr_cl.ReleaseEvent(event->id);
    if (event->proxy) clr_cl.ReleaseEvent(event->proxy);
    claret_event_release(event->first_timed);
    claret_event_release(event->last_timed);
    clr_failure_release(event->failure);
    clr_timeline_release(event->timeline);
    claret_context_release(event->context);
    free(event);
}

static claret_event_state driver_state(cl_event id, clr_timeline *timeline, uint64_t number)
{
    cl_int status = clr_event_status(id);
    if (status > CL_COMPLETE && timeline) clr_timeline_flush_to(timeline, number);
    switch (status) {
    case CL_QUEUED: return CLARET_EVENT_QUEUED;
    case CL_SUBMITTED: return CLARET_EVENT_SUBMITTED;
    case CL_RUNNING: return CLARET_EVENT_RUNNING;
    /* A status alone does not synchronise memory; this wait returns at once. */
    case CL_COMPLETE:
        return clr_cl.WaitForEvents(1, &id) ? CLARET_EVENT_FAILED : CLARET_EVENT_COMPLETE;
    default: return CLARET_EVENT_FAILED;
    }
}

static claret_event_state state_of(claret_event *event)
{
    pthread_mutex_lock(&event->context->submit_lock);
    clr_phase phase = event->phase;
    cl_event id = event->id;
    uint64_t number = event->number;
    pthread_mutex_unlock(&event->context->submit_lock);
    if (phase == CLR_ENDED) return event->failure ? CLARET_EVENT_FAILED : CLARET_EVENT_COMPLETE;
    if (id) return driver_state(id, event->timeline, number);
    if (phase == CLR_ON_HOST) return CLARET_EVENT_RUNNING;
    return event->is_user ? CLARET_EVENT_SUBMITTED : CLARET_EVENT_QUEUED;
}

claret_event_state claret_event_poll(claret_event *event)
{
    if (clr_forked) return CLARET_EVENT_FAILED;
    claret_event_state state = state_of(event);
    bool is_spoiled = state == CLARET_EVENT_COMPLETE && clr_loop_watch_has_failure(event->context);
    return is_spoiled ? CLARET_EVENT_FAILED : state;
}

bool claret_event_is_held(claret_event *event)
{
    if (clr_forked) return false;
    pthread_mutex_lock(&event->context->submit_lock);
    bool is_held = clr_event_is_pending(event);
    pthread_mutex_unlock(&event->context->submit_lock);
    return is_held;
}

cl_int clr_driver_event_outcome(cl_event id, const clr_timeline *timeline)
{
    cl_int code = clr_cl.WaitForEvents(1, &id);
    if (!code) return CL_SUCCESS;
    /* The command may still hold the caller's memory, which is about to be given back. */
    cl_int status = clr_event_status(id);
    if (status > CL_COMPLETE && timeline)
        clr_driver_finish(timeline->id, timeline->waits_for_flush);
    return status < CL_COMPLETE ? status : code;
}

claret_status clr_driver_event_await(cl_event id, clr_timeline *timeline, uint64_t number,
                                     const char *action)
{
    CLR_TRY(clr_check(clr_driver_event_outcome(id, timeline), action));
    if (timeline && !timeline->out_of_order) clr_timeline_note_completed(timeline, number);
    return CLARET_OK;
}

static claret_status await_sending(claret_event *event, clr_wait *wait, clr_waiter *waiter)
{
    pthread_mutex_lock(&event->context->submit_lock);
    claret_status status = waiter ? clr_waiter_enter(waiter, event->context) : CLARET_OK;
    while (!status && clr_event_is_pending(event))
        status = clr_wait_for_change(wait, event->context);
    if (waiter) clr_waiter_leave(waiter);
    pthread_mutex_unlock(&event->context->submit_lock);
    return status;
}

claret_status clr_event_await(claret_event *event, clr_wait *wait)
{
    CLR_TRY(await_sending(event, wait, NULL));
    if (event->phase == CLR_ENDED) {
        CLR_TRY(clr_failure_raise(event->failure));
    } else {
        CLR_TRY(clr_wait_for_driver(wait, event->id, event->timeline));
        CLR_TRY(clr_driver_event_await(event->id, event->timeline, event->number,
                                       "run the queued command"));
    }
    return clr_loop_watch_take_failure(event->context);
}

claret_status clr_event_wait(claret_event *event, clr_wait *wait)
{
    claret_status status = clr_event_await(event, wait), stopped = CLARET_OK;
    if (wait->interrupted || clr_forked) return status;
    pthread_mutex_lock(&event->context->submit_lock);
    while (!stopped && event->open_callbacks && !clr_on_worker_thread())
        stopped = clr_wait_for_change(wait, event->context);
    if (!stopped && event->failure && event->timeline)
        clr_unreported_dismiss(&event->timeline->unreported, event->failure);
    pthread_mutex_unlock(&event->context->submit_lock);
    if (stopped) return stopped;
    if (!status) clr_run_after_wait();
    return status;
}

claret_status claret_event_wait(claret_event *event)
{
    CLR_REQUIRE(event);
    return claret_events_wait((claret_events){1, &event});
}

claret_status claret_events_wait(claret_events events)
{
    CLR_TRY(clr_check_fork());
    for (size_t i = 0; i < events.count; i++)
        if (!events.items || !events.items[i])
            return clr_fail(CLARET_ERROR_VALUE, "event %zu of the wait list is NULL", i);
    clr_wait wait = clr_wait_begin();
    for (size_t i = 0; clr_running_here && i < events.count; i++)
        CLR_TRY(await_sending(events.items[i], &wait, &(clr_waiter){.event = events.items[i]}));
    claret_status first = CLARET_OK;
    clr_error_detail detail;
    for (size_t i = 0; i < events.count && !wait.interrupted && !clr_forked; i++) {
        claret_status status = clr_event_wait(events.items[i], &wait);
        if (status && (!first || wait.interrupted)) {
            first = status;
            clr_error_save(&detail);
        }
    }
    if (first) clr_error_restore(&detail);
    return first;
}

static claret_status fail_without_times(void)
{
    return clr_fail(CLARET_ERROR_VALUE,
                    "this event has no times: only the commands of a queue with profiling on do");
}

claret_status clr_driver_event_times(claret_event_times *times, cl_event id)
{
    *times = (claret_event_times){.size = sizeof *times};
    uint64_t *fields[] = {&times->queued, &times->submitted, &times->started, &times->ended};
    for (cl_uint i = 0; i < CLR_COUNT(fields); i++) {
        cl_int code = clr_cl.GetEventProfilingInfo(id, CL_PROFILING_COMMAND_QUEUED + i,
                                                   sizeof(uint64_t), fields[i], NULL);
        if (code == CL_PROFILING_INFO_NOT_AVAILABLE) return fail_without_times();
        CLR_TRY(clr_check(code, "read an event's times"));
    }
    return CLARET_OK;
}

claret_status claret_event_get_times(claret_event_times *times, claret_event *event)
{
    CLR_REQUIRE(times);
    CLR_TRY(claret_event_wait(event));
    claret_event_times ours = event->host_times;
    if (event->first_timed) {
        claret_event_times last = {.size = sizeof last};
        ours = last;
        CLR_TRY(claret_event_get_times(&ours, event->first_timed));
        CLR_TRY(claret_event_get_times(&last, event->last_timed));
        ours.ended = last.ended;
    } else if (event->id) {
        CLR_TRY(clr_driver_event_times(&ours, event->id));
    }
    return ours.size ? clr_results_write(times, &ours, sizeof ours) : fail_without_times();
}
