/* The library's own threads. Users' callbacks run here and never on a driver's thread, where they
 * could not wait, and where each driver treats failure in its own way. */
#ifndef CLR_RUNTIME_WORKER_H
#define CLR_RUNTIME_WORKER_H

#include "driver/opencl.h"

#include <pthread.h>

typedef struct clr_worker_task {
    void (*run)(struct clr_worker_task *self);
    /* If this is set, the task runs once it has ended. The task's owner has flushed its queue, and
     * keeps it alive. */
    cl_event after;
    struct clr_worker_task *prev, *next;
} clr_worker_task;

/* Starts the threads, so that posting cannot fail. */
CLARET_MUST_USE claret_status clr_worker_start(void);
/* Takes only a lock of its own, so it may be called under others and from a driver's callback. */
void clr_worker_post(clr_worker_task *task);
bool clr_on_worker_thread(void);

/* The one alarm: calls a brief function once, after a delay, on the thread that watches events.
 * False if that cannot be started. */
bool clr_worker_set_alarm(void (*function)(void), double seconds);

/* Starts a thread that gets none of the application's signals. */
bool clr_thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* At exit, keeps the threads from starting work on a driver that is being torn down. The pause ends
 * by itself, because an exit handler, or a thread that outlives main, may still wait for them. */
void clr_worker_pause(void);
/* Waits out a pause. A task calls it after a caller's code, during which the exit may
 * have begun. */
void clr_worker_obey_pause(void);

#endif
