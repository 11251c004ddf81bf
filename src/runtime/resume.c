/* Starting held commands when the last thing that they wait for has gone. */
#include "base/clock.h"
#include "runtime/deadlock.h"
#include "runtime/held.h"

/* One stay under the submit lock. Freeing may run a caller's code, so it waits for the end. */
typedef struct turn {
    claret_context *context;
    clr_held *ready, *last_ready, *done;
    clr_error_detail saved;
} turn;

static void begin_turn(turn *t, claret_context *context)
{
    t->context = context;
    t->ready = t->done = NULL;
    clr_error_save(&t->saved);
    pthread_mutex_lock(&context->submit_lock);
}

static void make_ready(turn *t, clr_held *held)
{
    held->next_in_turn = NULL;
    *(t->ready ? &t->last_ready->next_in_turn : &t->ready) = held;
    t->last_ready = held;
}

static void move_on(turn *t, claret_event *event, clr_phase phase, clr_failure *failure)
{
    event->phase = phase;
    clr_failure_keep_first(&event->failure, failure);
    for (const clr_edge *edge = event->dependents; edge; edge = edge->next) {
        if (edge->passes_failure) clr_failure_keep_first(&edge->dependent->failure, failure);
        if (--edge->dependent->blockers == 0) make_ready(t, edge->dependent);
    }
    event->dependents = NULL;
    clr_event_post_callbacks(event);
}

static void retire(turn *t, clr_held *held, clr_phase phase)
{
    clr_held_unlink(held);
    clr_unreported_add(&held->queue->timeline->unreported, held->failure);
    move_on(t, held->event, held->failure ? CLR_ENDED : phase, held->failure);
    held->next_in_turn = t->done;
    t->done = held;
}

static void run_host_part(clr_worker_task *job);

static void start(turn *t, clr_held *held)
{
    claret_event *event = held->event;
    cl_event id = NULL;
    if (!held->failure) {
        claret_status status = clr_send(&event->number, held->queue, &held->command, &id);
        if (status && held->command.name) clr_error_prefix("%s: ", held->command.name);
        held->failure = clr_failure_capture(status);
        clr_cl.Flush(held->queue->timeline->id); /* the caller's own flush came too early */
    }
    if (held->command.host) {
        held->job = (clr_worker_task){.run = run_host_part, .after = id};
        if (held->command.wait)
            event->host_turn = held;
        else
            clr_worker_post(&held->job);
    } else {
        event->id = id;
        retire(t, held, CLR_SENT);
    }
}

static void end_turn(turn *t)
{
    while (t->ready) {
        clr_held *held = t->ready;
        t->ready = held->next_in_turn;
        start(t, held);
    }
    pthread_cond_broadcast(&t->context->changed);
    pthread_mutex_unlock(&t->context->submit_lock);
    while (t->done) {
        clr_held *held = t->done;
        t->done = held->next_in_turn;
        clr_held_free(held);
    }
    clr_error_restore(&t->saved);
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

/* Nothing blocks the command any more, so until it retires no other thread touches its failure. */
static void begin_host_part(clr_held *held)
{
    if (!held->job.after) return;
    held->failure = clr_failure_capture(call_host(held, held->job.after));
    clr_cl.ReleaseEvent(held->job.after);
}

static void end_host_part(clr_held *held)
{
    turn t;
    begin_turn(&t, held->queue->context);
    if (held->job.after) send_last_part(held);
    retire(&t, held, CLR_ENDED);
    end_turn(&t);
}

static void run_host_part(clr_worker_task *job)
{
    clr_held *held = (clr_held *)job;
    clr_running_here = held->event;
    begin_host_part(held);
    held->command.host->end(held->command.details);
    clr_running_here = NULL;
    clr_worker_heed_pause();
    end_host_part(held);
}

void clr_run_own_host_part(claret_event *event)
{
    claret_context *context = event->context;
    pthread_mutex_lock(&context->submit_lock);
    while (!event->host_turn)
        pthread_cond_wait(&context->changed, &context->submit_lock);
    clr_held *held = event->host_turn;
    event->host_turn = NULL;
    pthread_mutex_unlock(&context->submit_lock);
    begin_host_part(held);
    end_host_part(held);
}

void clr_held_start(clr_held *held)
{
    turn t;
    begin_turn(&t, held->queue->context);
    make_ready(&t, held);
    end_turn(&t);
}

bool clr_event_end(claret_event *event, clr_failure *failure)
{
    turn t;
    begin_turn(&t, event->context);
    bool was_pending = clr_event_is_pending(event);
    if (was_pending) move_on(&t, event, CLR_ENDED, failure);
    end_turn(&t);
    clr_failure_release(failure);
    return was_pending;
}
