/* One thread watches events. Others run jobs, and there are more of them while jobs block. */
#include "runtime/worker.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/host_memory.h"
#include "runtime/timeline.h"

#include <signal.h>
#include <utlist.h>

enum { MOST_RUNNERS = 256, WATCHER_STACK_BYTES = 2 << 20 };
static const double SHORTEST_NAP = 20e-6, LONGEST_NAP = 5e-3, STALL = 2e-3, RETIRE_AFTER = 2;
static const double PAUSE = 2, PATIENCE_AT_EXIT = 0.5;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t look, work, never;
    clr_worker_task *arrived, *ready; /* those with an event to watch; those that can run */
    void (*alarm)(void);
    double alarm_time;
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
        clr_worker_task *job = worker.ready;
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

static bool start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                         void *argument)
{
    clr_heap_share_if_short();
    sigset_t blocked, old;
    sigfillset(&blocked);
    /* A fault while these are blocked would end the process, whatever its handlers. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    bool started = pthread_create(thread, attributes, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return started;
}

bool clr_thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    return start_thread(thread, NULL, body, argument);
}

/* A stack of 0 bytes is the usual one. */
static bool spawn(void *(*body)(void *), size_t stack_bytes)
{
    pthread_t thread;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return false;
    if (stack_bytes) pthread_attr_setstacksize(&attributes, stack_bytes);
    bool started = start_thread(&thread, &attributes, body, NULL);
    if (started) pthread_detach(thread);
    pthread_attr_destroy(&attributes);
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
static clr_worker_task *sift(clr_worker_task **watched, clr_worker_task *arrived)
{
    clr_worker_task *ended = NULL, *job, *next;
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

static void ring_if_due(void)
{
    void (*alarm)(void) = worker.alarm;
    if (!alarm || clr_seconds() < worker.alarm_time) return;
    worker.alarm = NULL;
    begin_step();
    alarm();
    end_step();
}

static void *watch_events(void *unused)
{
    clr_worker_task *watched = NULL;
    pthread_mutex_lock(&worker.lock);
    for (double pause = SHORTEST_NAP;;) {
        clr_worker_task *arrived = worker.arrived;
        worker.arrived = NULL;
        worker.news = false;
        begin_step();
        clr_worker_task *ended = sift(&watched, arrived);
        end_step();
        pause = arrived || ended ? SHORTEST_NAP : CLR_MIN(pause * 1.5, LONGEST_NAP);
        DL_CONCAT(worker.ready, ended);
        if (ended) pthread_cond_broadcast(&worker.work);
        if (worker.ready && !worker.idle && worker.runners < MOST_RUNNERS &&
            clr_seconds() > worker.last_start + STALL) {
            worker.runners += spawn(run_jobs, 0);
            worker.last_start = clr_seconds();
        }
        ring_if_due();
        double until_alarm = worker.alarm ? worker.alarm_time - clr_seconds() : 3600;
        if (!worker.news) nap(&worker.look, watched || worker.ready ? pause : until_alarm);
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

/* Returns with the lock. */
static void start_watcher(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    pthread_mutex_lock(&worker.lock);
    if (!worker.has_watcher) worker.has_watcher = spawn(watch_events, WATCHER_STACK_BYTES);
}

claret_status clr_worker_start(void)
{
    CLR_TRY(clr_check_fork());
    start_watcher();
    if (!worker.runners) worker.runners += spawn(run_jobs, 0);
    bool started = worker.runners && worker.has_watcher;
    pthread_mutex_unlock(&worker.lock);
    return started ? CLARET_OK
                   : clr_fail(CLARET_ERROR_MEMORY,
                              "out of host memory or threads: cannot start a thread");
}

void clr_worker_post(clr_worker_task *job)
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

bool clr_worker_set_alarm(void (*function)(void), double seconds)
{
    start_watcher();
    bool is_set = worker.has_watcher;
    worker.alarm = is_set ? function : NULL;
    worker.alarm_time = clr_seconds() + seconds;
    worker.news = true;
    pthread_cond_signal(&worker.look);
    pthread_mutex_unlock(&worker.lock);
    return is_set;
}
