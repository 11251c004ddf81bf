/* The worker threads. One polls the driver's events. Others run the tasks that are ready, and more
 * of those are started while tasks block. */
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
    pthread_cond_t wake, work, never;
    clr_worker_task *arrived, *ready; /* those with an event to watch; those that can run */
    void (*alarm)(void);
    double alarm_time;
    bool has_watcher, must_look;
    int runners, idle;
    int busy; /* threads that are in a task or in the driver */
    double last_start, paused_until;
} worker = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_runner;

bool clr_on_worker_thread(void)
{
    return is_runner;
}

/* Returns false if the time ran out. */
static bool sleep_on(pthread_cond_t *condition, double seconds)
{
    return clr_condition_wait_until(condition, &worker.lock, clr_seconds() + seconds);
}

/* Releases the lock, for work that must not begin while the process exits. */
static void begin_busy(void)
{
    while (clr_seconds() < worker.paused_until)
        clr_condition_wait_until(&worker.never, &worker.lock, worker.paused_until);
    worker.busy++;
    pthread_mutex_unlock(&worker.lock);
}

static void end_busy(void)
{
    pthread_mutex_lock(&worker.lock);
    worker.busy--;
}

void clr_worker_obey_pause(void)
{
    end_busy();
    begin_busy();
}

void clr_worker_pause(void)
{
    if (clr_forked) return;
    double now = clr_seconds();
    pthread_mutex_lock(&worker.lock);
    double deadline = now < worker.paused_until ? now : now + PATIENCE_AT_EXIT;
    worker.paused_until = now + PAUSE;
    while (worker.busy > is_runner && clr_seconds() < deadline)
        sleep_on(&worker.never, 1e-3);
    pthread_mutex_unlock(&worker.lock);
}

static void *run_tasks(void *unused)
{
    is_runner = true;
    pthread_mutex_lock(&worker.lock);
    for (bool woken = true; woken || worker.ready || worker.runners == 1;) {
        clr_worker_task *task = worker.ready;
        if (!task) {
            worker.idle++;
            woken = sleep_on(&worker.work, worker.runners > 1 ? RETIRE_AFTER : 3600);
            worker.idle--;
            continue;
        }
        DL_DELETE(worker.ready, task);
        worker.last_start = clr_seconds();
        begin_busy();
        task->run(task);
        end_busy();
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
static bool start_detached(void *(*body)(void *), size_t stack_bytes)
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

/* Drivers may call late, or never after a failure, so this only cuts a sleep short. */
static void CL_CALLBACK wake_watcher(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&worker.lock);
    worker.must_look = true;
    pthread_cond_signal(&worker.wake);
    pthread_mutex_unlock(&worker.lock);
}

/* Calls the driver, so it runs without the lock. Returns the tasks whose events have ended. */
static clr_worker_task *collect_ended(clr_worker_task **watched, clr_worker_task *arrived)
{
    clr_worker_task *ended = NULL, *task, *next;
    DL_FOREACH (arrived, task)
        clr_cl.SetEventCallback(task->after, CL_COMPLETE, wake_watcher, NULL);
    DL_CONCAT(*watched, arrived);
    DL_FOREACH_SAFE (*watched, task, next) {
        if (clr_event_status(task->after) > CL_COMPLETE) continue;
        DL_DELETE(*watched, task);
        DL_APPEND(ended, task);
    }
    return ended;
}

static void run_alarm_if_due(void)
{
    void (*alarm)(void) = worker.alarm;
    if (!alarm || clr_seconds() < worker.alarm_time) return;
    worker.alarm = NULL;
    begin_busy();
    alarm();
    end_busy();
}

static void *watch_events(void *unused)
{
    clr_worker_task *watched = NULL;
    pthread_mutex_lock(&worker.lock);
    for (double pause = SHORTEST_NAP;;) {
        clr_worker_task *arrived = worker.arrived;
        worker.arrived = NULL;
        worker.must_look = false;
        begin_busy();
        clr_worker_task *ended = collect_ended(&watched, arrived);
        end_busy();
        pause = arrived || ended ? SHORTEST_NAP : CLR_MIN(pause * 1.5, LONGEST_NAP);
        DL_CONCAT(worker.ready, ended);
        if (ended) pthread_cond_broadcast(&worker.work);
        if (worker.ready && !worker.idle && worker.runners < MOST_RUNNERS &&
            clr_seconds() > worker.last_start + STALL) {
            worker.runners += start_detached(run_tasks, 0);
            worker.last_start = clr_seconds();
        }
        run_alarm_if_due();
        double until_alarm = worker.alarm ? worker.alarm_time - clr_seconds() : 3600;
        if (!worker.must_look)
            sleep_on(&worker.wake, watched || worker.ready ? pause : until_alarm);
    }
    return unused;
}

static void init_worker(void)
{
    clr_condition_init(&worker.wake);
    clr_condition_init(&worker.work);
    clr_condition_init(&worker.never);
    atexit(clr_worker_pause);
}

/* It returns with the lock held. */
static void start_watcher(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_worker);
    pthread_mutex_lock(&worker.lock);
    if (!worker.has_watcher) worker.has_watcher = start_detached(watch_events, WATCHER_STACK_BYTES);
}

claret_status clr_worker_start(void)
{
    CLR_TRY(clr_check_fork());
    start_watcher();
    if (!worker.runners) worker.runners += start_detached(run_tasks, 0);
    bool started = worker.runners && worker.has_watcher;
    pthread_mutex_unlock(&worker.lock);
    return started ? CLARET_OK
                   : clr_fail(CLARET_ERROR_MEMORY,
                              "out of host memory or threads: cannot start a thread");
}

void clr_worker_post(clr_worker_task *task)
{
    pthread_mutex_lock(&worker.lock);
    if (task->after) {
        DL_APPEND(worker.arrived, task);
    } else {
        DL_APPEND(worker.ready, task);
        pthread_cond_signal(&worker.work);
    }
    worker.must_look = true;
    pthread_cond_signal(&worker.wake);
    pthread_mutex_unlock(&worker.lock);
}

bool clr_worker_set_alarm(void (*function)(void), double seconds)
{
    start_watcher();
    bool is_set = worker.has_watcher;
    worker.alarm = is_set ? function : NULL;
    worker.alarm_time = clr_seconds() + seconds;
    worker.must_look = true;
    pthread_cond_signal(&worker.wake);
    pthread_mutex_unlock(&worker.lock);
    return is_set;
}
