/* A tour of the library: one small job for each kind of work. A job checks its own answers, keeps
 * nothing, and reports by its status alone, so any thread may run it under any injected fault. */
#ifndef TESTS_TOUR_H
#define TESTS_TOUR_H

#include "support.h"

typedef struct job_state job_state;

typedef struct job {
    const char *name;
    claret_status (*run)(job_state *s);
    const char *needs; /* what its error must name on a device that cannot do it, or NULL */
} job;

/* Ends with a job without a name. */
extern const job tour[];

/* A wrong answer is CLARET_ERROR_CALLER. */
claret_status run_job(const job *chosen, claret_queue *queue);
/* Whether the last error says, as it should, what the device or the build lacks for the job. */
bool job_is_excused(const job *chosen, claret_status status);

#endif
