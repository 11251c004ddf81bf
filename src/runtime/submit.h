/* The one door to the driver's queues: every command passes here, and is put in order. */
#ifndef CLR_RUNTIME_SUBMIT_H
#define CLR_RUNTIME_SUBMIT_H

#include "runtime/launch_order.h"
#include "runtime/queue.h"
#include "runtime/resource.h"

#include <claret/event.h>

/* Runs under the context's submit lock, and must not wait. `event` may be NULL. */
typedef cl_int clr_enqueue(const void *details, cl_command_queue queue, cl_event *event);

/* The rest of a command that has a part on the host, which runs once the enqueued part has: on
 * the caller's thread if that waits for the command, and otherwise on a worker. */
typedef struct clr_host_part {
    claret_status (*run)(const void *details, claret_queue *queue);
    clr_enqueue *enqueue_after;       /* optional; if the first was; no event; tried twice */
    void (*end)(const void *details); /* on a worker, also after a skip; the event ends next */
} clr_host_part;

typedef enum clr_command_kind {
    CLR_TRANSFER,
    CLR_KERNEL,
    CLR_MARKER,  /* follows all earlier commands */
    CLR_BARRIER, /* and precedes all later ones */
} clr_command_kind;

typedef struct clr_command {
    const char *action; /* completes "cannot ..." */
    const char *name;   /* in profiles; default: the action. It lasts as long as the details. */
    clr_command_kind kind;
    clr_launch_key launch; /* of a kernel, on a timeline that has a launch log */
    const clr_access *accesses;
    size_t access_count;
    clr_enqueue *enqueue;
    const clr_host_part *host;

    /* A command that is held back keeps its buffers alive, and unless it is waited for, a copy of
     * its details: of details_size bytes, or else made by `copy` and freed by `drop`. */
    const void *details;
    size_t details_size;
    void *(*copy)(const void *details);
    void (*drop)(void *details);

    bool wait;      /* return once it has run, with the queue's unreported failure */
    bool at_once;   /* nothing can depend on its place in the queue, so it is never held */
    bool uncounted; /* by the queue's statistics and profile */
    bool maps;      /* it maps or unmaps, so mappings do not exclude it */
    bool unmaps;    /* it follows every use of its memory that the driver has */
    claret_events after;
    claret_event **event;
    uint64_t thread; /* that submitted it; set when it is held */
} clr_command;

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

/* Stands in for a command with nothing to do: its wait list and its event still count. */
CLARET_MUST_USE claret_status clr_submit_nothing(claret_queue *queue, claret_events after,
                                                 claret_event **event);
/* Also clears the caller's event, so that it is NULL after any failure. */
CLARET_MUST_USE claret_status clr_command_options_read(claret_command_options *ours,
                                                       const claret_command_options *theirs);

/* Orders the commands that a caller is about to enqueue on `resource`, which may write it. Waits
 * while commands that these must follow are held back. */
CLARET_MUST_USE claret_status clr_submit_external(claret_queue *queue, clr_resource *resource);

/* Returns the queue's unreported failure, which is then reported. Another thread may have had that
 * report, so failing that it returns what spoiled this memory, unless this thread knows. */
CLARET_MUST_USE claret_status clr_queue_take_failure(claret_queue *queue,
                                                     const clr_access *accesses, size_t count);

#endif
