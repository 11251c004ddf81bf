/* An event follows one command. Arrays need none, since their operations are already in order; use
 * events to time commands, to learn when they end, and to hold them back.
 *
 * A command whose wait list holds a failed event does not run, and fails in turn. Other commands
 * run as usual, and the next wait on the queue reports the failure, once. */
#ifndef CLARET_EVENT_H
#define CLARET_EVENT_H

#include <claret/error.h>

CLARET_BEGIN_DECLS

typedef enum claret_event_state {
    CLARET_EVENT_QUEUED = 1,
    CLARET_EVENT_SUBMITTED = 2, /* also a user event that is not set */
    CLARET_EVENT_RUNNING = 3,
    CLARET_EVENT_COMPLETE = 4,
    CLARET_EVENT_FAILED = 5
} claret_event_state;

typedef struct claret_events {
    size_t count;
    claret_event *const *items;
} claret_events;

#define CLARET_EVENTS(...) CLARET_LIST(claret_events, claret_event *, __VA_ARGS__)

typedef struct claret_command_options {
    size_t size;
    claret_events after;  /* the wait list, from the queue's context */
    claret_event **event; /* receives the command's event */
} claret_command_options;

CLARET_API claret_event *claret_event_retain(claret_event *event);
/* Releasing the last reference to a user event that is not set fails it. */
CLARET_API void claret_event_release(claret_event *event);

/* Never waits, and starts the queue's work, so a loop may poll it. */
CLARET_API claret_event_state claret_event_poll(claret_event *event);
/* Whether it is an unset user event, a host function that has not ended, or held behind either. If
 * not, the device alone will end it. */
CLARET_API bool claret_event_is_held(claret_event *event);
/* Returns the event's failure. Outside a callback, it also waits for the event's callbacks. */
CLARET_CALL claret_event_wait(claret_event *event);
/* Waits for all, and returns the first failure. */
CLARET_CALL claret_events_wait(claret_events events);

/* Nanoseconds on the device's clock. */
typedef struct claret_event_times {
    size_t size;
    uint64_t queued, submitted, started, ended;
} claret_event_times;

/* Waits for a command of a queue with profiling on. The caller sets `times->size`. */
CLARET_CALL claret_event_get_times(claret_event_times *times, claret_event *event);

/* An event that the caller ends, once. */
CLARET_CALL claret_event_create(claret_event **out, claret_context *context);
CLARET_CALL claret_event_complete(claret_event *event);
CLARET_CALL claret_event_fail(claret_event *event, claret_status status, const char *message);

/* Runs exactly once, after the event ends, on a thread of the library, and may make any call. After
 * a failure, claret_error_message gives its cause. Callbacks may run in any order. */
typedef void claret_event_callback(claret_event *event, claret_status status, void *user);
CLARET_CALL claret_event_on_end(claret_event *event, claret_event_callback *callback, void *user);

/* A marker ends after its wait list and the queue's earlier commands. A barrier does too, and the
 * later commands of an out-of-order queue wait for it. */
CLARET_CALL claret_queue_marker(claret_queue *queue, const claret_command_options *options);
CLARET_CALL claret_queue_barrier(claret_queue *queue, const claret_command_options *options);

CLARET_END_DECLS

#endif
