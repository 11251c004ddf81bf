/* Checking a command, and then sending it to the driver or holding it back, and waiting for it if
 * its caller asks. */
#include "runtime/submit.h"

#include "runtime/backlog.h"
#include "runtime/deferral.h"
#include "runtime/held/deadlock.h"
#include "runtime/held/held.h"
#include "runtime/mapped.h"

static claret_status check_access(const claret_queue *queue, const clr_access *access,
                                  bool by_kernel)
{
    if (access->resource->context != queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "the memory is from another context than the queue");
    /* Drivers do not check these, and what the kernel then does is undefined. */
    if (by_kernel &&
        access->resource->flags & (access->write ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return clr_fail(CLARET_ERROR_VALUE, "a kernel cannot %s",
                        access->write ? "write a CL_MEM_READ_ONLY buffer"
                                      : "read a CL_MEM_WRITE_ONLY buffer");
    return CLARET_OK;
}

static claret_status check_command(const claret_queue *queue, const clr_command *command)
{
    CLR_TRY(clr_check_fork());
    for (size_t i = 0; i < command->access_count; i++)
        CLR_TRY(check_access(queue, &command->accesses[i], command->kind == CLR_KERNEL));
    for (size_t i = 0; i < command->after.count; i++) {
        if (!command->after.items || !command->after.items[i])
            return clr_fail(CLARET_ERROR_VALUE, "event %zu of the wait list is NULL", i);
        if (command->after.items[i]->context != queue->context)
            return clr_fail(CLARET_ERROR_VALUE,
                            "event %zu of the wait list is from another context than the queue", i);
    }
    return CLARET_OK;
}

claret_status clr_queue_take_failure(claret_queue *queue, const clr_access *accesses, size_t count)
{
    pthread_mutex_lock(&queue->context->submit_lock);
    claret_status status = clr_unreported_take(&queue->timeline->unreported);
    for (size_t i = 0; i < count && !status; i++) {
        clr_failure *failure =
            clr_usage_untold_failure(clr_usage_of(&accesses[i]), clr_this_thread());
        if (!failure) continue;
        clr_failure_tell(failure);
        status = clr_failure_raise(failure);
        clr_error_prefix("earlier work on this memory failed: ");
    }
    pthread_mutex_unlock(&queue->context->submit_lock);
    return status;
}

/* Makes an event only for a command that is held, or whose caller needs one. */
static claret_status send_or_hold(claret_event **event, clr_held **unblocked, claret_queue *queue,
                                  const clr_command *command)
{
    CLR_TRY(clr_check_unmapped(command));
    bool hold = clr_must_hold(queue, command);
    if (!hold && !command->event && !command->wait)
        return clr_send(&(uint64_t){0}, queue, command, NULL);
    CLR_TRY(clr_event_create(event, queue->context, queue->timeline));
    if (hold) return clr_hold(unblocked, queue, command, *event);
    (*event)->phase = CLR_SENT;
    return clr_send(&(*event)->number, queue, command, &(*event)->id);
}

/* The caller releases `*event`, also after a failure, and takes the optional waiter off the record.
 * A wait is refused now or never, since a held command may have the caller's memory. */
static claret_status post_command(claret_event **event, claret_queue *queue,
                                  const clr_command *command, clr_waiter *waiter)
{
    clr_held *unblocked = NULL;
    pthread_mutex_lock(&queue->context->submit_lock);
    claret_status status = waiter ? clr_waiter_enter(waiter, queue->context) : CLARET_OK;
    if (!status) status = send_or_hold(event, &unblocked, queue, command);
    if (waiter) waiter->event = *event;
    pthread_mutex_unlock(&queue->context->submit_lock);
    if (unblocked) clr_held_start(unblocked);
    return status;
}

static bool can_begin_now(const claret_queue *queue, const clr_command *command)
{
    pthread_mutex_lock(&queue->context->submit_lock);
    bool clear = queue->timeline->completed >= queue->timeline->submitted &&
                 !command->after.count && !clr_must_hold(queue, command);
    for (size_t i = 0; clear && i < command->access_count; i++)
        clear = clr_usage_is_idle(clr_usage_of(&command->accesses[i]));
    pthread_mutex_unlock(&queue->context->submit_lock);
    return clear;
}

/* A driver cannot be made to give back the caller's memory. So while the wait can be interrupted, a
 * marker holds the place of the command. */
static claret_status wait_until_runnable(claret_queue *queue, const clr_command *command,
                                         clr_wait *wait)
{
    if (!wait->check || can_begin_now(queue, command)) return CLARET_OK;
    clr_command stand_in = {.action = command->action,
                            .accesses = command->accesses,
                            .access_count = command->access_count,
                            .enqueue = clr_enqueue_marker,
                            .wait = true,
                            .uncounted = true,
                            .maps = command->maps,
                            .after = command->after};
    claret_event *event = NULL;
    claret_status status = post_command(&event, queue, &stand_in, NULL);
    if (!status) status = clr_event_wait(event, wait);
    claret_event_release(event);
    return status;
}

static claret_status post_and_wait(claret_event **event, claret_queue *queue,
                                   const clr_command *command)
{
    clr_wait wait = clr_wait_begin();
    if (command->details) {
        CLR_TRY(wait_until_runnable(queue, command, &wait));
        wait = (clr_wait){0};
    }
    clr_waiter waiter = {.queue = queue, .command = command};
    claret_status status = post_command(event, queue, command, &waiter);
    if (!status && command->host) clr_run_own_host_part(*event);
    if (!status) status = clr_event_wait(*event, &wait);
    if (waiter.own) {
        pthread_mutex_lock(&queue->context->submit_lock);
        clr_waiter_leave(&waiter);
        pthread_mutex_unlock(&queue->context->submit_lock);
    }
    return status ? status
                  : clr_queue_take_failure(queue, command->accesses, command->access_count);
}

static _Thread_local clr_timed_work *being_timed;

void clr_timed_work_start(clr_timed_work *work, claret_queue *queue)
{
    /* Work that stays pending after a failure here is only timed along with this. */
    (void)!clr_run_pending(queue);
    *work = (clr_timed_work){.queue = queue, .outer = being_timed};
    being_timed = work;
}

claret_status clr_timed_work_end(claret_event **out, clr_timed_work *work, claret_status status)
{
    if (!status) status = clr_run_pending(work->queue);
    being_timed = work->outer;
    if (!status) status = clr_submit_nothing(work->queue, (claret_events){0}, out);
    if (status) {
        claret_event_release(work->first);
        claret_event_release(work->last);
    } else {
        (*out)->first_timed = work->first;
        (*out)->last_timed = work->last;
    }
    return status;
}

static claret_status submit_timed(claret_queue *queue, clr_command command, clr_timed_work *work)
{
    claret_event *event;
    command.event = &event;
    CLR_TRY(clr_submit(queue, &command));
    if (!work->first) work->first = claret_event_retain(event);
    claret_event_release(work->last);
    work->last = event;
    return CLARET_OK;
}

/* Whether the command shows where the queue has got to, or may hold up the commands behind it. */
static bool follows_all_pending(const claret_queue *queue, const clr_command *command)
{
    return command->kind >= CLR_MARKER || (command->event && !command->hides_event) ||
           command->after.count || (command->host && !command->wait) ||
           queue->context->held_commands;
}

static claret_status run_conflicting(claret_queue *queue, const clr_command *command)
{
    if (queue->base->pending_graphs && follows_all_pending(queue, command))
        CLR_TRY(clr_run_pending(queue));
    for (size_t i = 0; i < command->access_count; i++)
        CLR_TRY(clr_settle(command->accesses[i].resource, queue, command->accesses[i].write));
    return CLARET_OK;
}

claret_status clr_submit(claret_queue *queue, const clr_command *command)
{
    if (queue->recorder && being_timed && being_timed->queue->base == queue->base &&
        command->kind < CLR_MARKER && !command->event && !command->uncounted)
        return submit_timed(queue, *command, being_timed);
    CLR_TRY(check_command(queue, command));
    CLR_TRY(run_conflicting(queue, command));
    /* Waits and unmaps give memory back, so they must not fail for lack of it. */
    if (!command->wait && !command->unmaps) CLR_TRY(clr_backlog_check(queue));
    claret_event *event = NULL;
    claret_status status = command->wait ? post_and_wait(&event, queue, command)
                                         : post_command(&event, queue, command, NULL);
    if (!status && command->event)
        *command->event = event;
    else if (event)
        claret_event_release(event);
    return status;
}

claret_status clr_submit_external(claret_queue *queue, clr_resource *resource)
{
    clr_command command = {
        .accesses = &(clr_access){resource, true}, .access_count = 1, .wait = true};
    CLR_TRY(check_command(queue, &command));
    CLR_TRY(clr_settle(resource, queue, true));
    claret_context *context = queue->context;
    clr_usage *usage = resource->root->usage;
    clr_wait wait = clr_wait_begin();
    claret_status status = CLARET_OK;
    pthread_mutex_lock(&context->submit_lock);
    while (!status && clr_must_hold(queue, &command)) {
        clr_waiter waiter = {.queue = queue, .command = &command};
        status = clr_waiter_enter(&waiter, context);
        if (!status) status = clr_wait_for_change(&wait, context);
        clr_waiter_leave(&waiter);
    }
    if (!status) status = clr_usage_prepare(usage, queue->timeline, true);
    if (!status) {
        clr_usage_record(usage, queue->timeline, clr_timeline_count(queue->timeline), true);
        usage->external = true;
    }
    pthread_mutex_unlock(&context->submit_lock);
    return status;
}
