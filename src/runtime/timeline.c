/* Learning how far a queue has got by polling one marker, and making one queue wait for another. */
#include "runtime/timeline.h"

#include "base/alloc.h"
#include "driver/commands.h"
#include "runtime/launch_order.h"

claret_status clr_timeline_create(clr_timeline **out, cl_command_queue id, bool out_of_order)
{
    clr_timeline *timeline = clr_alloc_zeroed(1, sizeof *timeline);
    if (!timeline) {
        clr_cl.ReleaseCommandQueue(id);
        return CLARET_ERROR_MEMORY;
    }
    atomic_init(&timeline->refs, 1);
    timeline->id = id;
    timeline->out_of_order = out_of_order;
    pthread_mutex_init(&timeline->probe_lock, NULL);
    *out = timeline;
    return CLARET_OK;
}

static void release_at_last(clr_worker_task *task)
{
    clr_timeline *timeline = (clr_timeline *)((char *)task - offsetof(clr_timeline, last_release));
    clr_cl.ReleaseEvent(task->after);
    timeline->completed = timeline->submitted;
    clr_timeline_release(timeline);
}

/* Other queues must still keep clear of the launches that a released one leaves running. */
static bool stays_for_its_launches(clr_timeline *timeline)
{
    if (!timeline->launch_log || clr_forked || timeline->completed >= timeline->submitted)
        return false;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    bool stays =
        !clr_worker_start() && !clr_driver_marker(timeline->id, &timeline->last_release.after);
    clr_error_restore(&earlier);
    if (!stays) return false;
    clr_cl.Flush(timeline->id);
    atomic_store(&timeline->refs, 1);
    timeline->last_release.run = release_at_last;
    clr_worker_post(&timeline->last_release);
    return true;
}

void clr_timeline_release(clr_timeline *timeline)
{
    if (!timeline || !clr_refs_drop(&timeline->refs) || stays_for_its_launches(timeline)) return;
    if (timeline->launch_log) clr_launch_log_close(timeline);
    if (timeline->probe) clr_cl.ReleaseEvent(timeline->probe);
    clr_cl.ReleaseCommandQueue(timeline->id);
    pthread_mutex_destroy(&timeline->probe_lock);
    clr_unreported_free(&timeline->unreported);
    free(timeline);
}

cl_int clr_timeline_flush_to(clr_timeline *timeline, uint64_t number)
{
    if (timeline->flushed >= number || timeline->completed >= number) return CL_SUCCESS;
    uint64_t submitted = timeline->submitted;
    cl_int code = clr_cl.Flush(timeline->id);
    if (!code) timeline->flushed = submitted;
    return code;
}

void clr_timeline_note_completed(clr_timeline *timeline, uint64_t number)
{
    uint64_t known = timeline->completed;
    while (known < number && !atomic_compare_exchange_weak(&timeline->completed, &known, number)) {}
}

void clr_timeline_note_finished(clr_timeline *timeline, uint64_t number)
{
    clr_timeline_note_completed(timeline, number);
    pthread_mutex_lock(&timeline->probe_lock);
    if (timeline->probe && timeline->probe_number <= number) {
        clr_cl.ReleaseEvent(timeline->probe);
        timeline->probe = NULL;
    }
    pthread_mutex_unlock(&timeline->probe_lock);
}

cl_int clr_event_status(cl_event event)
{
    cl_int status;
    cl_int code =
        clr_cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return code ? code : status;
}

static void collect_probe(clr_timeline *timeline)
{
    if (!timeline->probe || clr_event_status(timeline->probe) > CL_COMPLETE) return;
    /* A status alone does not synchronise memory; this wait returns at once. */
    if (clr_cl.WaitForEvents(1, &timeline->probe) == CL_SUCCESS)
        clr_timeline_note_completed(timeline, timeline->probe_number);
    clr_cl.ReleaseEvent(timeline->probe);
    timeline->probe = NULL;
}

bool clr_timeline_poll(clr_timeline *timeline, uint64_t number)
{
    if (timeline->completed >= number) return true;
    pthread_mutex_lock(&timeline->probe_lock);
    collect_probe(timeline);
    if (timeline->completed < number && !timeline->probe) {
        timeline->probe_number = timeline->submitted;
        if (clr_cl.EnqueueMarkerWithWaitList(timeline->id, 0, NULL, &timeline->probe))
            timeline->probe = NULL;
        clr_cl.Flush(timeline->id);
    }
    pthread_mutex_unlock(&timeline->probe_lock);
    return timeline->completed >= number;
}

static claret_status check_ordering(cl_int code)
{
    return clr_check(code, "order work between queues");
}

claret_status clr_timeline_follow_event(clr_timeline *timeline, cl_event event)
{
    return check_ordering(clr_driver_barrier_after(timeline->id, event, timeline->out_of_order));
}

claret_status clr_timeline_follow(clr_timeline *timeline, clr_timeline *other)
{
    if (timeline == other)
        return check_ordering(clr_cl.EnqueueBarrierWithWaitList(timeline->id, 0, NULL, NULL));
    if (other->follows_caller) timeline->follows_caller = true;
    cl_event marker;
    CLR_TRY(check_ordering(clr_cl.EnqueueMarkerWithWaitList(other->id, 0, NULL, &marker)));
    claret_status status = check_ordering(clr_cl.Flush(other->id));
    if (!status) status = clr_timeline_follow_event(timeline, marker);
    clr_cl.ReleaseEvent(marker);
    return status;
}
