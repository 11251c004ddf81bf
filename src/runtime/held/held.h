/* Commands that wait on the host: for a user event or a host function, or for another held command
 * that is earlier in their queue or uses their memory. All is under the context's submit lock. */
#ifndef CLR_RUNTIME_HELD_HELD_H
#define CLR_RUNTIME_HELD_HELD_H

#include "runtime/event/event.h"
#include "runtime/submit.h"

typedef struct clr_held clr_held;

/* An entry in the list of the event that `dependent` waits for. */
typedef struct clr_edge {
    clr_held *dependent;
    bool passes_failure; /* it is in the wait list, and not only earlier */
    struct clr_edge *prev, *next;
} clr_edge;

/* An entry in the list of the resource that a held command uses. */
typedef struct clr_held_access {
    claret_event *event;
    bool write;
    struct clr_held_access *prev, *next;
} clr_held_access;

struct clr_held {
    clr_worker_task task; /* for its host part */
    clr_command command;
    bool owns_details;
    claret_queue *queue;
    claret_event *event;
    clr_failure *failure;
    size_t blockers;
    clr_edge *edges;
    clr_held_access *links;
    clr_held *prev, *next; /* in its timeline's list */
    clr_held *next_in_batch;
};

/* Whether the command has to wait on the host. */
bool clr_must_hold(const claret_queue *queue, const clr_command *command);
/* Whether it would wait for an event that has this mark. */
bool clr_follows_mark(const claret_queue *queue, const clr_command *command, uint64_t mark);
/* Holds a copy of the command. If nothing blocks it, pass `*unblocked` to clr_held_start. */
CLARET_MUST_USE claret_status clr_hold(clr_held **unblocked, claret_queue *queue,
                                       const clr_command *command, claret_event *event);
void clr_held_unlink(clr_held *held);
/* These three run without the lock. */
void clr_held_free(clr_held *held);
void clr_held_start(clr_held *held);
/* Runs the host part of a command that is waited for, on its caller's thread, once it is ready. */
void clr_run_own_host_part(claret_event *event);

#endif
