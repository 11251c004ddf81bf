/* Starting held commands when the last thing that they wait for has gone. */
#include "base/clock.h"
#include "runtime/held/deadlock.h"
#include "runtime/held/held.h"

/* The commands that are started under one hold of the submit lock. Freeing one may run a caller's
 * code, so those that are done are freed after the lock is released. */
typedef struct resume_batch {
    claret_context *context;
    clr_held *ready, *last_ready, *done;
    clr_error_detail saved;
} resume_batch;

static void begin_batch(resume_batch *batch, claret_context *context)
{
    batch->context = context;
    batch->ready = batch->done = NULL;
    clr_error_save(&batch->saved);
    pthread_mutex_lock(&context->submit_lock);
}

static void make_ready(resume_batch *batch, clr_held *held)
{
    held->next_in_batch = NULL;
    *(batch->ready ? &batch->last_ready->next_in_batch : &batch->ready) = held;
    batch->last_ready = held;
}

static void advance_event(resume_batch *batch, claret_event *event, clr_phase phase,
                          clr_failure *failure)
{
    event->phase = phase;
    clr_failure_keep_first(&event->failure, failure);
    for (const clr_edge *edge = event->dependents; edge; edge = edge->next) {
        if (edge->passes_failure) clr_failure_keep_first(&edge->dependent->failure, failure);
        if (--edge->dependent->blockers == 0) make_ready(batch, edge->dependent);
    }
    event->dependents = NULL;
    clr_event_post_callbacks(event);
}

static void finish_held(resume_batch *batch, clr_held *held, clr_phase phase)
{
    clr_held_unlink(held);
    clr_unreported_add(&held->queue->timeline->unreported, held->failure);
    advance_event(batch, held->event, held->failure ? CLR_ENDED : phase, held->failure);
    held->next_in_batch = batch->done;
    batch->done = held;
}

static void run_host_part(clr_worker_task *task);

static void start_held(resume_batch *batch, clr_held *held)
{
    claret_event *event = held->event;
    cl_event id = NULL;
    if (!held->failure) {
        claret_status status = clr_send(&event->number, held->queue, &held->command, &id);
        if (status && held->command.name) clr_error_prefix("%s: ", held->command.name);
        held->failure = clr_failure_capture(status);
        clr_cl.Flush(held->queue->timeline->id); /* The caller's own flush came too early. */
    }
    if (held->command.host) {
        held->task = (clr_worker_task){.run = run_host_part, .after = id};
        if (held->command.wait)
            event->ready_host_part = held;
        else
            clr_worker_post(&held->task);
    } else {
        event->id = id;
        finish_held(batch, held, CLR_SENT);
    }
}

static void end_batch(resume_batch *batch)
{
    while (batch->ready) {
        clr_held *held = batch->ready;
        batch->ready = held->next_in_batch;
        start_held(batch, held);
    }
    pthread_cond_broadcast(&batch->context->changed);
    pthread_mutex_unlock(&batch->context->submit_lock);
    while (batch->done) {
        clr_held *held = batch->done;
        batch->done = held->next_in_batch;
        clr_held_free(held);
    }
    clr_error_restore(&batch->saved);
}

/* Its times are the host's, counted from the end of the enqueued part. */
static claret_status call_host(clr_held *held, cl_event enqueued)
{
    claret_event *event = held->event;
    CLR_TRY(clr_driver_event_await(enqueued, event->timeline, event->number, held->command.action));
    claret_event_times times = {0};
    clr_recorder *recorder = held->queue->recorder;
    if (recorder && clr_driver_event_times(&times, enqueued)) times.size = 0;
    pthread_mutex_lock(&event->context->submit_lock);
    event->phase = CLR_ON_HOST;
    pthread_mutex_unlock(&event->context->submit_lock);

    double began = clr_seconds();
    claret_status status = held->command.host->run(held->command.details, held->queue);
    times.started = times.ended;
    times.ended += (uint64_t)((clr_seconds() - began) * 1e9);
    event->host_times = times;
    if (recorder) recorder->add_times(recorder, clr_command_name(&held->command), &times);
    return status;
}

static void send_last_part(clr_held *held)
{
    clr_command last = held->command;
    if (!last.access_count || !last.host->enqueue_after) return;
    last.enqueue = last.host->enqueue_after;
    last.after.count = 0;
    last.uncounted = last.unmaps = true;
    claret_status status = clr_send(&(uint64_t){0}, held->queue, &last, NULL);
    /* A driver never frees memory that stays mapped, and a shortage may have passed. */
    if (status) status = clr_send(&(uint64_t){0}, held->queue, &last, NULL);
    if (!held->failure) held->failure = clr_failure_capture(status);
    clr_cl.Flush(held->queue->timeline->id);
}

/* Nothing blocks the command any more, so until it finishes no other thread touches its failure. */
static void begin_host_part(clr_held *held)
{
    if (!held->task.after) return;
    held->failure = clr_failure_capture(call_host(held, held->task.after));
    clr_cl.ReleaseEvent(held->task.after);
}

static void end_host_part(clr_held *held)
{
    resume_batch batch;
    begin_batch(&batch, held->queue->context);
    if (held->task.after) send_last_part(held);
    finish_held(&batch, held, CLR_ENDED);
    end_batch(&batch);
}

static void run_host_part(clr_worker_task *task)
{
    clr_held *held = (clr_held *)task;
    clr_running_here = held->event;
    begin_host_part(held);
    held->command.host->end(held->command.details);
    clr_running_here = NULL;
    clr_worker_obey_pause();
    end_host_part(held);
}

void clr_run_own_host_part(claret_event *event)
{
    claret_context *context = event->context;
    pthread_mutex_lock(&context->submit_lock);
    while (!event->ready_host_part)
        pthread_cond_wait(&context->changed, &context->submit_lock);
    clr_held *held = event->ready_host_part;
    event->ready_host_part = NULL;
    pthread_mutex_unlock(&context->submit_lock);
    begin_host_part(held);
    end_host_part(held);
}

void clr_held_start(clr_held *held)
{
    resume_batch batch;
    begin_batch(&batch, held->queue->context);
    make_ready(&batch, held);
    end_batch(&batch);
}

bool clr_event_end(claret_event *event, clr_failure *failure)
{
    resume_batch batch;
    begin_batch(&batch, event->context);
    bool was_pending = clr_event_is_pending(event);
    if (was_pending) advance_event(&batch, event, CLR_ENDED, failure);
    end_batch(&batch);
    clr_failure_release(failure);
    return was_pending;
}
