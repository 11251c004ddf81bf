/* The line that a terminal shows while the driver's compiler takes long, if the caller has asked
 * for it. */
#ifndef CLR_PROGRAM_PROGRESS_H
#define CLR_PROGRAM_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>

typedef struct clr_progress {
    bool has_thread, has_ended;
    double began;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t ended;
} clr_progress;

/* These two go round a call of the compiler. After the second, the line and its thread are gone. */
void clr_progress_begin(clr_progress *progress);
void clr_progress_end(clr_progress *progress);

#endif
