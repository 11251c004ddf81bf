/* Events, which follow a command on the host as well as in the driver.
 *
 * Drivers hang, or run commands anyway, when an event that they wait for fails. So they never see
 * one that could: a command that depends on the host is held back until that has ended. */
#ifndef CLR_RUNTIME_EVENT_EVENT_H
#define CLR_RUNTIME_EVENT_EVENT_H

#include "runtime/queue.h"
#include "runtime/wait.h"
#include "runtime/worker.h"

#include <claret/event.h>

typedef enum clr_phase {
    CLR_HELD,    /* it waits for the host, as does an unset user event */
    CLR_ON_HOST, /* its host function is running */
    CLR_SENT,    /* the driver's event tells the rest */
    CLR_ENDED    /* on the host, or without having run */
} clr_phase;

typedef struct clr_callback clr_callback;

struct claret_event {
    clr_refs refs;
    claret_context *context;
    clr_timeline *timeline; /* NULL for a user event, or a wrapped one */
    bool is_user;
    /* The rest are under the context's submit lock, and fixed once it is sent or has ended. */
    clr_phase phase;
    cl_event id;
    uint64_t number;
    clr_failure *failure;
    claret_event_times host_times;          /* of a host function; its size is 0 without them */
    claret_event *first_timed, *last_timed; /* of the commands whose times a marker reports */
    struct clr_held *ready_host_part;       /* which the waiting caller may now run */
    struct clr_edge *dependents;
    clr_callback *callbacks; /* not yet given to the worker */
    size_t open_callbacks;   /* not yet returned */
    cl_event proxy; /* the user event that claret_event_cl made for it, under that call's lock */
    uint64_t mark;  /* these two serve the search for a deadlock */
    claret_event *next_marked;
};

static inline bool clr_event_is_pending(const claret_event *event)
{
    return event->phase < CLR_SENT;
}

CLARET_MUST_USE claret_status clr_event_create(claret_event **out, claret_context *context,
                                               clr_timeline *timeline);

/* An event that ends when the caller's does. The worker threads must have been started. */
CLARET_MUST_USE claret_status clr_event_wrap(claret_event **out, claret_context *context,
                                             cl_event event);
CLARET_MUST_USE claret_status clr_event_query(cl_event id, cl_uint key, size_t size, void *value);

/* Waits until the event has ended, and returns its failure. */
CLARET_MUST_USE claret_status clr_event_await(claret_event *event, clr_wait *wait);
/* Also waits for its callbacks, and counts the failure as reported. */
CLARET_MUST_USE claret_status clr_event_wait(claret_event *event, clr_wait *wait);
/* Waits for the driver's event, and records no error. Even after a failure the command
 * has ended. */
cl_int clr_driver_event_outcome(cl_event id, const clr_timeline *timeline);
CLARET_MUST_USE claret_status clr_driver_event_await(cl_event id, clr_timeline *timeline,
                                                     uint64_t number, const char *action);
CLARET_MUST_USE claret_status clr_driver_event_times(claret_event_times *times, cl_event id);

/* Gives its callbacks to the workers. Call it under the submit lock, once it is no
 * longer pending. */
void clr_event_post_callbacks(claret_event *event);

/* Ends a user event or a wrapped one, and starts what waited for it. False if it had ended.
 * Takes over the reference to `failure`. */
bool clr_event_end(claret_event *event, clr_failure *failure);

#endif
