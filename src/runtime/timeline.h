/* A driver's queue, with its commands numbered, so that "has command n finished?" needs no event
 * for each. Buffers that a pool holds refer to it, so it does not own the context. */
#ifndef CLR_RUNTIME_TIMELINE_H
#define CLR_RUNTIME_TIMELINE_H

#include "base/refs.h"
#include "runtime/failure.h"
#include "runtime/worker.h"

#include <pthread.h>

typedef struct clr_timeline {
    clr_refs refs;
    cl_command_queue id;
    bool out_of_order, runs_on_host, waits_for_flush;
    atomic_bool follows_caller;        /* it may wait for commands that went through a raw handle */
    struct clr_launch_log *launch_log; /* NULL unless the driver needs launch_order.h */
    _Atomic uint64_t submitted;   /* the number of the last command; raised after its enqueue */
    _Atomic uint64_t flushed;     /* the driver has been told to start every command up to this */
    _Atomic uint64_t completed;   /* every command up to this one is known to be done */
    _Atomic uint64_t next_review; /* the backlog is reviewed when `submitted` reaches this */
    clr_worker_task last_release; /* keeps that log until its launches have ended */
    pthread_mutex_t probe_lock;
    cl_event probe; /* a marker behind command probe_number */
    uint64_t probe_number;
    /* The context's submit lock guards the rest. */
    struct clr_held *held, *held_barrier; /* commands that the driver does not have yet */
    clr_unreported unreported;
} clr_timeline;

/* Takes over one reference to `id`, also on failure. */
CLARET_MUST_USE claret_status clr_timeline_create(clr_timeline **out, cl_command_queue id,
                                                  bool out_of_order);
void clr_timeline_release(clr_timeline *timeline);

/* Numbers a command that was just enqueued. The submit lock is held, so this need not be one atomic
 * step, which is slow. */
static inline uint64_t clr_timeline_count(clr_timeline *timeline)
{
    uint64_t number = atomic_load_explicit(&timeline->submitted, memory_order_relaxed) + 1;
    atomic_store_explicit(&timeline->submitted, number, memory_order_release);
    return number;
}

/* Makes sure that this command will start. Some drivers pay for each flush, so none is repeated. */
cl_int clr_timeline_flush_to(clr_timeline *timeline, uint64_t number);

void clr_timeline_note_completed(clr_timeline *timeline, uint64_t number);
/* The same after a whole finish, which also leaves no marker of a poll behind. */
void clr_timeline_note_finished(clr_timeline *timeline, uint64_t number);
/* Says whether that command has ended, without waiting. When it cannot tell, it says no, and leaves
 * a marker that will tell later. */
bool clr_timeline_poll(clr_timeline *timeline, uint64_t number);
/* Makes the later commands of `timeline` wait for the earlier ones of `other`. */
CLARET_MUST_USE claret_status clr_timeline_follow(clr_timeline *timeline, clr_timeline *other);
/* Makes them wait for an event, whose queue has been flushed. */
CLARET_MUST_USE claret_status clr_timeline_follow_event(clr_timeline *timeline, cl_event event);

/* CL_COMPLETE, a positive status while it is pending, or a negative one after a failure. */
cl_int clr_event_status(cl_event event);

#endif
