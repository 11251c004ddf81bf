/* A piece of work on a thread of its own, whose failure becomes that of the thread that waits. */
#ifndef CLR_IO_FRAMES_BACKGROUND_H
#define CLR_IO_FRAMES_BACKGROUND_H

#include "base/error.h"

#include <pthread.h>

/* Start from {0}. */
typedef struct clr_background {
    claret_status (*work)(void *details);
    void *details;
    pthread_t thread;
    bool has_thread;
    claret_status status;
    clr_error_detail error;
} clr_background;

/* Where no thread can be started, the work is done by clr_background_join. */
void clr_background_start(clr_background *task, claret_status (*work)(void *), void *details);
/* Gives the work's status, once. Without any work it does nothing. */
CLARET_MUST_USE claret_status clr_background_join(clr_background *task);
/* Waits for a thread, and forgets the work and its failure. */
void clr_background_abandon(clr_background *task);
/* Runs `destroy`, which abandons the task. A shortage handler may drop the last reference to the
 * task's owner on the task's own thread, and then this leaves the rest to a new one. */
void clr_background_dispose(const clr_background *task, void *(*destroy)(void *), void *owner);

#endif
