/* Each timeline logs its last launches of each program, and a new launch is put behind those in
 * any log that it must not overlap. */
#include "runtime/launch_order.h"

#include "base/alloc.h"
#include "runtime/backlog.h"

#include <math.h>
#include <utlist.h>

enum { SLOTS = 128 }; /* programs that share one are only ordered more than they need be */

/* The numbers of a timeline's last launch, and of its last one with another key. */
typedef struct last_launches {
    clr_launch_key key;
    uint64_t with_key, with_other_key;
} last_launches;

typedef struct clr_launch_log {
    clr_timeline *timeline;
    cl_context context;
    last_launches slots[SLOTS];
    struct clr_launch_log *prev, *next;
} clr_launch_log;

static clr_launch_log *logs;
static pthread_mutex_t logs_lock = PTHREAD_MUTEX_INITIALIZER;

claret_status clr_launch_log_open(clr_timeline *timeline, cl_context context)
{
    clr_launch_log *log = timeline->launch_log = clr_alloc_zeroed(1, sizeof *log);
    if (!log) return CLARET_ERROR_MEMORY;
    log->timeline = timeline;
    log->context = context;
    pthread_mutex_lock(&logs_lock);
    DL_APPEND(logs, log);
    pthread_mutex_unlock(&logs_lock);
    return CLARET_OK;
}

void clr_launch_log_close(clr_timeline *timeline)
{
    pthread_mutex_lock(&logs_lock);
    DL_DELETE(logs, timeline->launch_log);
    pthread_mutex_unlock(&logs_lock);
    free(timeline->launch_log);
}

static bool may_overlap(clr_launch_key a, clr_launch_key b)
{
    return a.grid && a.grid == b.grid && a.program == b.program;
}

/* Launches that the driver leaves waiting for the caller are not waited for, now or later. */
static void wait_on_host(clr_launch_log *log, last_launches *last, uint64_t number)
{
    (void)clr_timeline_catch_up(log->timeline, number, INFINITY);
    if (log->timeline->completed < number) *last = (last_launches){0};
}

claret_status clr_launch_admit(clr_timeline *timeline, clr_launch_key key)
{
    pthread_mutex_lock(&logs_lock);
    for (clr_launch_log *log = logs; log; log = log->next) {
        clr_timeline *other = log->timeline;
        bool is_same_queue = other->id == timeline->id;
        if (is_same_queue && !timeline->out_of_order) continue;
        last_launches *last = &log->slots[key.program % SLOTS];
        uint64_t number = may_overlap(last->key, key) ? last->with_other_key : last->with_key;
        if (other->completed >= number) continue;
        /* The driver cannot order two contexts, and a queue that the caller has a hand in may be
         * waiting for something that the caller does only after this launch. */
        if (is_same_queue)
            CLR_TRY(clr_timeline_follow(timeline, timeline));
        else if (log->context != timeline->launch_log->context || other->follows_caller)
            wait_on_host(log, last, number);
        else if (!clr_timeline_poll(other, number))
            CLR_TRY(clr_timeline_follow(timeline, other));
    }
    return CLARET_OK;
}

void clr_launch_log_add(clr_timeline *timeline, clr_launch_key key, uint64_t number)
{
    last_launches *last = &timeline->launch_log->slots[key.program % SLOTS];
    if (!may_overlap(last->key, key)) last->with_other_key = last->with_key;
    last->key = key;
    last->with_key = number;
}

bool clr_launches_suspend(uint64_t program, bool wait)
{
    pthread_mutex_lock(&logs_lock);
    for (clr_launch_log *log = logs; log; log = log->next) {
        last_launches *last = &log->slots[program % SLOTS];
        if (wait)
            wait_on_host(log, last, last->with_key);
        else if (!clr_timeline_poll(log->timeline, last->with_key))
            return false;
    }
    return true;
}

void clr_launches_resume(void)
{
    pthread_mutex_unlock(&logs_lock);
}
