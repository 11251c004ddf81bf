/* One thread watches events. Others run jobs, and there are more of them while jobs block. */
#include "runtime/worker.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "runtime/timeline.h"

#include <signal.h>
#include <utlist.h>

enum { MOST_RUNNERS = 256 };
static const double SHORTEST_NAP = 20e-6, LONGEST_NAP = 5e-3, STALL = 2e-3, RETIRE_AFTER = 2;
static const double PAUSE = 2, PATIENCE_AT_EXIT = 0.5;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t look, work, never;
    clr_job *arrived, *ready; /* those with an event to watch; those that can run */
    clr_job *delayed;
    bool has_watcher, news;
    int runners, idle;
    int busy; /* threads that are in a job or in the driver */
    double last_start, paused_until;
} worker = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_runner;

bool clr_on_worker_thread(void)
{
    return is_runner;
}

/* False when the time ran out. */
static bool nap(pthread_cond_t *condition, double seconds)
{
    return clr_condition_wait_until(condition, &worker.lock, clr_seconds() + seconds);
}

/* Lets go of the lock, for a step that must not begin while the process exits. */
static void begin_step(void)
{
    while (clr_seconds() < worker.paused_until)
        clr_condition_wait_until(&worker.never, &worker.lock, worker.paused_until);
    worker.busy++;
    pthread_mutex_unlock(&worker.lock);
}

static void end_step(void)
{
    pthread_mutex_lock(&worker.lock);
    worker.busy--;
}

void clr_worker_heed_pause(void)
{
    end_step();
    begin_step();
}

void clr_worker_pause(void)
{
    if (clr_forked) return;
    double now = clr_seconds();
    pthread_mutex_lock(&worker.lock);
    double deadline = now < worker.paused_until ? now : now + PATIENCE_AT_EXIT;
    worker.paused_until = now + PAUSE;
    while (worker.busy > is_runner && clr_seconds() < deadline)
        nap(&worker.never, 1e-3);
    pthread_mutex_unlock(&worker.lock);
}

static void *run_jobs(void *unused)
{
    is_runner = true;
    pthread_mutex_lock(&worker.lock);
    for (bool woken = true; woken || worker.ready || worker.runners == 1;) {
        clr_job *job = worker.ready;
        if (!job) {
            worker.idle++;
            woken = nap(&worker.work, worker.runners > 1 ? RETIRE_AFTER : 3600);
            worker.idle--;
            continue;
        }
        DL_DELETE(worker.ready, job);
        worker.last_start = clr_seconds();
        begin_step();
        job->run(job);
        end_step();
    }
    worker.runners--;
    pthread_mutex_unlock(&worker.lock);
    return unused;
}

bool clr_thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    sigset_t blocked, old;
    sigfillset(&blocked);
    /* A fault while these are blocked would end the process, whatever its handlers. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    bool started = pthread_create(thread, NULL, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return started;
}

static bool spawn(void *(*body)(void *))
{
    pthread_t thread;
    bool started = clr_thread_start(&thread, body, NULL);
    if (started) pthread_detach(thread);
    return started;
}

/* Drivers may call late, or never after a failure, so this only cuts a nap short. */
static void CL_CALLBACK on_driver_news(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&worker.lock);
    worker.news = true;
    pthread_cond_signal(&worker.look);
    pthread_mutex_unlock(&worker.lock);
}

/* Calls the driver, so it runs without the lock. Returns the jobs whose events have ended. */
static clr_job *sift(clr_job **watched, clr_job *arrived)
{
    clr_job *ended = NULL, *job, *next;
    DL_FOREACH (arrived, job)
        clr_cl.SetEventCallback(job->after, CL_COMPLETE, on_driver_news, NULL);
    DL_CONCAT(*watched, arrived);
    DL_FOREACH_SAFE (*watched, job, next) {
        if (clr_event_status(job->after) > CL_COMPLETE) continue;
        DL_DELETE(*watched, job);
        DL_APPEND(ended, job);
    }
    return ended;
}

/* Moves the delayed jobs that are due to a list, and gives the seconds until the next one is. */
static double take_due(clr_job **due)
{
    double now = clr_seconds(), soonest = 3600;
    clr_job *job, *next;
    DL_FOREACH_SAFE (worker.delayed, job, next) {
        if (job->due > now) {
            soonest = CLR_MIN(soonest, job->due - now);
            continue;
        }
        DL_DELETE(worker.delayed, job);
        DL_APPEND(*due, job);
    }
    return soonest;
}

static void *watch_events(void *unused)
{
    clr_job *watched = NULL;
    pthread_mutex_lock(&worker.lock);
    for (double pause = SHORTEST_NAP;;) {
        clr_job *arrived = worker.arrived;
        worker.arrived = NULL;
        worker.news = false;
        begin_step();
        clr_job *ended = sift(&watched, arrived);
        end_step();
        double until_due = take_due(&ended);
        pause = arrived || ended ? SHORTEST_NAP : CLR_MIN(pause * 1.5, LONGEST_NAP);
        DL_CONCAT(worker.ready, ended);
        if (ended) pthread_cond_broadcast(&worker.work);
        if (worker.ready && !worker.idle && worker.runners < MOST_RUNNERS &&
            clr_seconds() > worker.last_start + STALL) {
            worker.runners += spawn(run_jobs);
            worker.last_start = clr_seconds();
        }
        if (!worker.news) nap(&worker.look, watched || worker.ready ? pause : until_due);
    }
    return unused;
}

static void prepare(void)
{
    clr_condition_init(&worker.look);
    clr_condition_init(&worker.work);
    clr_condition_init(&worker.never);
    atexit(clr_worker_pause);
}

claret_status clr_worker_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CLR_TRY(clr_check_fork());
    pthread_once(&once, prepare);
    pthread_mutex_lock(&worker.lock);
    if (!worker.runners) worker.runners += spawn(run_jobs);
    if (!worker.has_watcher) worker.has_watcher = spawn(watch_events);
    bool started = worker.runners && worker.has_watcher;
    pthread_mutex_unlock(&worker.lock);
    return started ? CLARET_OK : clr_fail(CLARET_ERROR_MEMORY, "cannot start a thread");
}

void clr_worker_post(clr_job *job)
{
    pthread_mutex_lock(&worker.lock);
    if (job->after) {
        DL_APPEND(worker.arrived, job);
    } else {
        DL_APPEND(worker.ready, job);
        pthread_cond_signal(&worker.work);
    }
    worker.news = true;
    pthread_cond_signal(&worker.look);
    pthread_mutex_unlock(&worker.lock);
}

void clr_worker_post_later(clr_job *job, double seconds)
{
    pthread_mutex_lock(&worker.lock);
    job->due = clr_seconds() + seconds;
    DL_APPEND(worker.delayed, job);
    worker.news = true;
    pthread_cond_signal(&worker.look);
    pthread_mutex_unlock(&worker.lock);
}
