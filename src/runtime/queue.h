/* A queue: a timeline of commands on one device, and the hooks by which it reaches later layers. */
#ifndef CLR_RUNTIME_QUEUE_H
#define CLR_RUNTIME_QUEUE_H

#include "runtime/context.h"
#include "runtime/timeline.h"

#include <claret/event.h>
#include <claret/queue.h>

/* The hook through which a profiled queue reports its commands. Neither call can fail. */
typedef struct clr_recorder {
    /* A command has gone to the driver. This takes over one reference to its event, and runs under
     * the submit lock. */
    void (*add_event)(struct clr_recorder *self, const char *name, cl_event event);
    /* A command's host part has run. `times->size` is 0 if the times are not known. */
    void (*add_times)(struct clr_recorder *self, const char *name, const claret_event_times *times);
} clr_recorder;

struct clr_resource;

/* What a queue needs from the layer that opened it. */
typedef struct clr_queue_hooks {
    /* Makes sure that so much host memory is free for the driver's own use, as for queued
     * commands. A failure names `what`. */
    claret_status (*make_room)(uint64_t bytes, const char *what);
    /* Gives a result its memory, or the failure for which it has no value. */
    claret_status (*give_memory)(struct clr_resource *root, claret_queue *queue);
    /* Releases the pool, the allocator and the recorder, at the queue's last release. */
    void (*close)(claret_queue *queue);
} clr_queue_hooks;

struct claret_queue {
    clr_refs refs;
    claret_context *context;
    const claret_device *device;
    clr_timeline *timeline;
    const clr_queue_hooks *hooks;
    claret_pool *pool; /* NULL with an allocator */
    claret_allocator allocator;
    clr_recorder *recorder;  /* NULL without profiling; it belongs to the base */
    struct clr_graph *graph; /* NULL until it records something; under the graph's lock */
    uint32_t trials;         /* see patterns/tuning/verdicts.h */
    claret_queue *base;      /* itself, or the queue that it differs from only in its memory */

    /* Only a base has the rest, which is for all the queues that share it. */
    uint64_t kernels, commands, bytes; /* under the submit lock */
    atomic_uint pending_graphs;        /* with recorded work that has not all been submitted */
    atomic_bool defers;
    atomic_bool is_exposed;              /* a caller has its OpenCL handle */
    _Atomic(clr_attachment *) constants; /* see ndimage/constants.h */
};

/* A queue with no pool or recorder yet. It takes over one reference to `id`, also on failure. */
CLARET_MUST_USE claret_status clr_queue_create(claret_queue **out, claret_context *context,
                                               const claret_device *device, cl_command_queue id,
                                               bool out_of_order, const clr_queue_hooks *hooks);
/* Another handle for `base`, with no pool yet. */
CLARET_MUST_USE claret_status clr_queue_create_over(claret_queue **out, claret_queue *base);

/* Runs after each wait, and before a build. program/launch/first_launch.c sets it, to save the
 * binaries of programs whose first launch has ended. */
extern _Atomic(void (*)(void)) clr_after_wait;
void clr_run_after_wait(void);

#endif
