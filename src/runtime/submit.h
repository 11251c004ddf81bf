/* The one door to the driver's queues: every command passes here, and is put in order. */
#ifndef CLR_RUNTIME_SUBMIT_H
#define CLR_RUNTIME_SUBMIT_H

#include "runtime/launch_order.h"
#include "runtime/queue.h"
#include "runtime/resource.h"

#include <claret/event.h>

/* Gives the command to the driver. It runs under the context's submit lock, and must not wait.
 * `event` may be NULL. */
typedef cl_int clr_enqueue(const void *details, cl_command_queue queue, cl_event *event);

/* The rest of a command that has a part on the host. */
typedef struct clr_host_part {
    /* Runs once the enqueued part has ended: on the caller's thread if that waits for the command,
     * and otherwise on a worker. */
    claret_status (*run)(const void *details, claret_queue *queue);
    /* May be NULL. It undoes the enqueued part, as an unmap does, so it is called only if that part
     * was enqueued and the command has accesses. It is given no event, and a failure is retried
     * once. */
    clr_enqueue *enqueue_after;
    /* Only a command that is not waited for needs this. It is called on a worker before the
     * command's event ends, even if `run` was skipped because of a failure. */
    void (*end)(const void *details);
} clr_host_part;

typedef enum clr_command_kind {
    CLR_TRANSFER,
    CLR_KERNEL,
    CLR_MARKER,  /* follows all earlier commands */
    CLR_BARRIER, /* and precedes all later ones */
} clr_command_kind;

typedef struct clr_command {
    const char *action; /* It completes "cannot ..." in an error message. */
    const char *name;   /* Profiles show it, or else the action. It lasts as long as the details. */
    clr_command_kind kind;
    clr_launch_key launch; /* Only a kernel on a timeline with a launch log needs it. */
    const clr_access *accesses;
    size_t access_count;
    clr_enqueue *enqueue;
    const clr_host_part *host;
    uint64_t bytes; /* that it reads and writes on the device, for the queue's statistics */

    /* A command that is held back keeps its buffers alive, and unless it is waited for, a copy of
     * its details: of details_size bytes, or else made by `copy` and freed by `drop`. */
    const void *details;
    size_t details_size;
    void *(*copy)(const void *details);
    void (*drop)(void *details);

    bool wait;            /* Submit returns once it has run, with the queue's unreported failure. */
    bool at_once;         /* Nothing can depend on its place in the queue, so it is never held. */
    bool uncounted;       /* The queue's statistics and profile leave it out. */
    bool maps;            /* It maps or unmaps, so it is allowed on memory that is mapped. */
    bool unmaps;          /* It gives memory back, so neither a shortage nor retirement stops it. */
    bool hides_event;     /* Its event is for its own wait, and tells no caller of earlier work. */
    claret_events after;  /* The wait list. */
    claret_event **event; /* If this is set, it receives the command's event. */
    uint64_t thread;      /* Submit sets this to the caller's thread when it holds the command. */
} clr_command;

static inline const char *clr_command_name(const clr_command *command)
{
    return command->name ? command->name : command->action;
}

/* Puts the command behind all earlier work that conflicts with its accesses, on any queue. */
CLARET_MUST_USE claret_status clr_submit(claret_queue *queue, const clr_command *command);

/* Work of several commands, for which one event is to report the times. Between these two calls it
 * notes the commands that this thread gives the queue. */
typedef struct clr_timed_work {
    claret_queue *queue;
    claret_event *first, *last; /* owned; NULL until there is a command */
    struct clr_timed_work *outer;
} clr_timed_work;

void clr_timed_work_start(clr_timed_work *work, claret_queue *queue);
/* Gives a marker with the work's times, unless `status` is a failure. Returns the outcome. */
CLARET_MUST_USE claret_status clr_timed_work_end(claret_event **out, clr_timed_work *work,
                                                 claret_status status);

/* Only runtime/ calls this. It gives a command that need not be held to the
 * driver, under the submit lock. `event` may be NULL. */
CLARET_MUST_USE claret_status clr_send(uint64_t *number, claret_queue *queue,
                                       const clr_command *command, cl_event *event);

/* Enqueues a marker, for a command that only holds a place in the queue. */
clr_enqueue clr_enqueue_marker;

/* Stands in for a command with nothing to do: its wait list and its event still count. */
CLARET_MUST_USE claret_status clr_submit_nothing(claret_queue *queue, claret_events after,
                                                 claret_event **event);
/* Reads a caller's options, and clears the caller's event so that it is NULL after any failure. */
CLARET_MUST_USE claret_status clr_command_options_read(claret_command_options *ours,
                                                       const claret_command_options *theirs);

/* Orders the commands that a caller is about to enqueue on `resource`, which may write it. Waits
 * while commands that these must follow are held back. */
CLARET_MUST_USE claret_status clr_submit_external(claret_queue *queue, clr_resource *resource);

/* Returns the queue's unreported failure, which is then reported. Another thread may have had that
 * report, so failing that it returns a failure that left this memory wrong, unless this thread
 * knows. */
CLARET_MUST_USE claret_status clr_queue_take_failure(claret_queue *queue,
                                                     const clr_access *accesses, size_t count);

#endif
