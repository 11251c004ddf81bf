/* Waiting in short sleeps, between which the caller's interrupt check runs, as Python needs for
 * Ctrl-C. */
#include "runtime/wait.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "runtime/worker.h"

#include <sched.h>

static const double CHECK_EVERY = 0.05, SHORTEST_NAP = 200e-6, LONGEST_NAP = 10e-3;

static struct {
    pthread_mutex_t lock;
    _Atomic(claret_interrupt_check *) check;
    void *user;
    pthread_cond_t ended; /* some awaited event has ended */
    _Atomic uint64_t ended_count;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void create_condition(void)
{
    clr_condition_init(&shared.ended);
}

void claret_set_interrupt_check(claret_interrupt_check *check, void *user)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (clr_forked) return;
    pthread_once(&once, create_condition);
    pthread_mutex_lock(&shared.lock);
    shared.check = check;
    shared.user = user;
    pthread_mutex_unlock(&shared.lock);
}

_Thread_local bool clr_skips_handlers;

clr_wait clr_wait_begin(void)
{
    if (!shared.check || clr_skips_handlers || clr_on_worker_thread()) return (clr_wait){0};
    double now = clr_seconds();
    pthread_mutex_lock(&shared.lock);
    clr_wait wait = {shared.check, shared.user, now, now + CHECK_EVERY, false};
    pthread_mutex_unlock(&shared.lock);
    return wait;
}

static claret_status run_check(clr_wait *wait)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    wait->interrupted = wait->check(wait->user);
    clr_error_restore(&earlier);
    wait->next_check = clr_seconds() + CHECK_EVERY;
    if (!wait->interrupted) return clr_check_fork(); /* The check may have forked. */
    return clr_fail(CLARET_ERROR_INTERRUPTED, "the wait was interrupted; queued work goes on");
}

claret_status clr_wait_for_change(clr_wait *wait, claret_context *context)
{
    if (!wait->check) {
        pthread_cond_wait(&context->changed, &context->submit_lock);
    } else if (clr_seconds() < wait->next_check) {
        clr_condition_wait_until(&context->changed, &context->submit_lock, wait->next_check);
    } else {
        pthread_mutex_unlock(&context->submit_lock);
        claret_status status = run_check(wait);
        pthread_mutex_lock(&context->submit_lock);
        return status;
    }
    return CLARET_OK;
}

static void CL_CALLBACK wake_waiters(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&shared.lock);
    shared.ended_count++;
    pthread_mutex_unlock(&shared.lock);
    pthread_cond_broadcast(&shared.ended);
}

/* Drivers may call back late or never, so sleeps are short beside the wait so far. */
static void sleep_until_ended(const clr_wait *wait, uint64_t ended_count, double shortest)
{
    double now = clr_seconds();
    double length = CLR_MIN(CLR_MAX((now - wait->began) / 100, shortest), LONGEST_NAP);
    pthread_mutex_lock(&shared.lock);
    if (shared.ended_count == ended_count)
        clr_condition_wait_until(&shared.ended, &shared.lock, now + length);
    pthread_mutex_unlock(&shared.lock);
}

claret_status clr_wait_for_driver(clr_wait *wait, cl_event id, const clr_timeline *timeline)
{
    if (!wait->check || clr_cl.Flush(timeline->id)) return CLARET_OK;
    /* A card's driver spins in its own waits, too. A CPU device needs the core. */
    double spin_until = timeline->runs_on_host ? 0 : wait->began + CHECK_EVERY;
    bool registered = false;
    for (uint64_t ended_count = shared.ended_count; clr_event_status(id) > CL_COMPLETE;) {
        double now = clr_seconds();
        if (now >= wait->next_check) {
            CLR_TRY(run_check(wait));
        } else if (now < spin_until) {
            sched_yield();
        } else {
            if (!registered) clr_cl.SetEventCallback(id, CL_COMPLETE, wake_waiters, NULL);
            registered = true;
            sleep_until_ended(wait, ended_count,
                              timeline->runs_on_host ? LONGEST_NAP : SHORTEST_NAP);
        }
        ended_count = shared.ended_count;
    }
    return CLARET_OK;
}

claret_status clr_wait_poll(clr_wait *wait)
{
    return wait->check && clr_seconds() >= wait->next_check ? run_check(wait) : CLARET_OK;
}
