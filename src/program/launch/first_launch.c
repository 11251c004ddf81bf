/* Watches the launches that make a driver compile. It saves each program's binary when they end,
 * and makes the process wait for them at exit. */
#include "program/launch/first_launch.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "runtime/queue.h"
#include "runtime/worker.h"

#include <claret/interrupt.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

/* At exit, a launch that takes longer than this is waiting for something else than the compiler. */
enum { PATIENCE_SECONDS = 10 };
/* And a binary is given up when its program is still in use after this long. */
static const double SAVING_SECONDS = 1;

typedef struct watched_launch {
    clr_build *build;
    cl_event event;
    struct watched_launch *next;
} watched_launch;

static watched_launch *watches;
static atomic_size_t watch_count;
static pthread_mutex_t watches_lock = PTHREAD_MUTEX_INITIALIZER;

static watched_launch *take_ended(void)
{
    watched_launch *ended = NULL;
    pthread_mutex_lock(&watches_lock);
    for (watched_launch **link = &watches; *link;) {
        watched_launch *one = *link;
        if (clr_event_status(one->event) > CL_COMPLETE) {
            link = &one->next;
            continue;
        }
        *link = one->next;
        LL_PREPEND(ended, one);
        watch_count--;
    }
    pthread_mutex_unlock(&watches_lock);
    return ended;
}

static void add_watch(watched_launch *added)
{
    pthread_mutex_lock(&watches_lock);
    LL_PREPEND(watches, added);
    watch_count++;
    pthread_mutex_unlock(&watches_lock);
}

/* Says whether any watch was closed. With `retry`, one whose binary cannot be saved yet stays. */
static bool collect(bool save, bool retry)
{
    watched_launch *ended = watch_count ? take_ended() : NULL, *next;
    bool any = false;
    for (; ended; ended = next) {
        next = ended->next;
        if (save && ended->build && !clr_build_save(ended->build) && retry) {
            add_watch(ended);
            continue;
        }
        any = true;
        clr_cl.ReleaseEvent(ended->event);
        clr_build_release(ended->build);
        free(ended);
    }
    return any;
}

static void save_ended(void)
{
    collect(true, true);
}

static void drain(bool save)
{
    if (clr_forked) return;
    clr_worker_pause(); /* or it could start more of them */
    for (double progress = clr_seconds(); watch_count; clr_sleep_briefly()) {
        clr_worker_pause();
        if (collect(save, clr_seconds() < progress + SAVING_SECONDS)) progress = clr_seconds();
        if (clr_seconds() > progress + PATIENCE_SECONDS) return;
    }
}

/* Parts of the driver's compiler may already be destroyed, so this one only waits. */
static void drain_late(void)
{
    drain(false);
}

#ifdef __GLIBC__
/* exit() runs its thread's destructors before any atexit handler, so before the compiler's own,
 * whenever those were registered. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void drain_early(void *unused)
{
    (void)unused;
    drain(true);
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    if (syscall(SYS_gettid) == getpid()) claret_prepare_exit();
}
#endif

void claret_prepare_exit(void)
{
#ifdef __GLIBC__
    static _Thread_local bool is_prepared;
    if (!is_prepared) __cxa_thread_atexit_impl(drain_early, NULL, &__dso_handle);
    is_prepared = true;
#endif
}

static void install_hooks(void)
{
    clr_after_wait = save_ended;
    atexit(drain_late);
}

void clr_watch_first_launch(clr_build *build, cl_event event)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_hooks);
    clr_error_detail earlier;
    clr_error_save(&earlier);
    watched_launch *added = clr_alloc(sizeof *added);
    clr_error_restore(&earlier);
    if (!added) {
        clr_cl.ReleaseEvent(event);
        return;
    }
    if (build) clr_refs_add(&build->cached.refs);
    *added = (watched_launch){build, event, NULL};
    add_watch(added);
}
