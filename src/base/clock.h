/* Time, for waits that must end. */
#ifndef CLR_BASE_CLOCK_H
#define CLR_BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

static inline double clr_seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double clr_seconds(void)
{
    return clr_seconds_of(CLOCK_MONOTONIC);
}

static inline void clr_sleep_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

/* Initialises a condition variable that times its waits by the clock of clr_seconds. */
static inline void clr_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

/* Waits on the condition, and returns false when the time has run out. */
static inline bool clr_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                                            double deadline)
{
    struct timespec time = {(time_t)deadline, (long)((deadline - (double)(time_t)deadline) * 1e9)};
    return pthread_cond_timedwait(condition, lock, &time) == 0;
}

#endif
