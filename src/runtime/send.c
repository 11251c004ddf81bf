/* Giving one command to the driver, behind whatever it must follow. */
#include "runtime/event/event.h"
#include "runtime/submit.h"

/* The wait list becomes barriers, so that no command needs to know about it. */
static claret_status follow_events(clr_timeline *timeline, claret_events after)
{
    for (size_t i = 0; i < after.count; i++) {
        const claret_event *event = after.items[i];
        if (event->phase != CLR_SENT || (event->timeline == timeline && !timeline->out_of_order))
            continue;
        CLR_TRY(
            clr_check(clr_timeline_flush_to(event->timeline, event->number), "wait for an event"));
        CLR_TRY(clr_timeline_follow_event(timeline, event->id));
        if (event->timeline->follows_caller) timeline->follows_caller = true;
    }
    return CLARET_OK;
}

/* A wrong result must not arrive in silence, on any queue or by any number of steps. */
static void propagate_failure(clr_failure *failure, clr_timeline *timeline,
                              const clr_command *command)
{
    clr_unreported_expect(&timeline->unreported, failure);
    clr_unreported_add(&timeline->unreported, failure);
    for (size_t i = 0; i < command->access_count; i++)
        if (command->accesses[i].write)
            clr_usage_set_failure(clr_usage_of(&command->accesses[i]), failure);
}

static void record_accesses(clr_timeline *timeline, const clr_command *command, uint64_t number)
{
    for (size_t i = 0; i < command->access_count; i++) {
        clr_usage *usage = clr_usage_of(&command->accesses[i]);
        clr_use *sole = clr_usage_sole_use(usage, timeline);
        if (sole) {
            clr_use_record(sole, number, command->accesses[i].write);
            continue;
        }
        clr_failure *failure =
            clr_usage_untold_failure(usage, command->thread ? command->thread : clr_this_thread());
        if (failure)
            propagate_failure(failure, timeline, command);
        else if (command->accesses[i].write) /* Its writer knows of any failure, so it is mended. */
            clr_usage_set_failure(usage, NULL);
        clr_usage_record(usage, timeline, number, command->accesses[i].write);
    }
}

static claret_status enqueue_and_number(uint64_t *number, clr_timeline *timeline,
                                        const clr_command *command, cl_event *event)
{
    bool is_logged = timeline->launch_log && command->kind == CLR_KERNEL;
    claret_status status = is_logged ? clr_launch_admit(timeline, command->launch) : CLARET_OK;
    if (!status)
        status =
            clr_check(command->enqueue(command->details, timeline->id, event), command->action);
    if (!status) *number = clr_timeline_count(timeline);
    if (!status && is_logged) clr_launch_log_add(timeline, command->launch, *number);
    if (is_logged) clr_launches_resume();
    if (!status && timeline->waits_for_flush) clr_timeline_flush_to(timeline, *number);
    return status;
}

claret_status clr_send(uint64_t *number, claret_queue *queue, const clr_command *command,
                       cl_event *event)
{
    clr_timeline *timeline = queue->timeline;
    CLR_TRY(follow_events(timeline, command->after));
    for (size_t i = 0; i < command->access_count; i++) {
        const clr_access *access = &command->accesses[i];
        if (clr_usage_sole_use(clr_usage_of(access), timeline)) continue;
        bool is_exclusive =
            access->write || (command->unmaps && queue->device->command_quirks.fragile_unmaps);
        CLR_TRY(clr_usage_prepare(clr_usage_of(access), timeline, is_exclusive));
    }
    bool counted = command->kind < CLR_MARKER && !command->uncounted;
    bool timed = queue->recorder && counted && !command->host; /* that is timed when it runs */
    cl_event id = NULL;
    CLR_TRY(enqueue_and_number(number, timeline, command, event || timed ? &id : NULL));
    if (event) *event = id;
    if (event && timed) clr_cl.RetainEvent(id);
    if (timed) queue->recorder->add_event(queue->recorder, clr_command_name(command), id);
    record_accesses(timeline, command, *number);
    queue->base->commands += counted;
    queue->base->bytes += command->bytes;
    queue->base->kernels += command->kind == CLR_KERNEL;
    return CLARET_OK;
}
