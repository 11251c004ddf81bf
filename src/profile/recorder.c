/* Each recorder keeps the events of the commands that have not ended, and reads their times in
 * batches into its queue's ledger and the process's. */
#include "profile/recorder.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "runtime/event/event.h"

#include <stdio.h>
#include <utlist.h>

enum { OWN, PROCESS, LEDGERS };
enum { SMALLEST_BATCH = 256 };

typedef struct pending_record {
    cl_event event;
    clr_ledger_entry *rows[LEDGERS]; /* NULL where it is not to be counted */
    int64_t queued_at;               /* on the host's clock */
} pending_record;

typedef struct queue_recorder {
    clr_recorder hook; /* comes first, so that the two pointers convert */
    claret_device *device;
    const clr_timeline *timeline; /* NULL once it is closed */
    uint64_t number;
    clr_ledger own, *ledgers[LEDGERS];
    pending_record *items;
    size_t count, capacity, collect_at;
    struct queue_recorder *prev, *next;
} queue_recorder;

/* One lock guards all recorders and their ledgers. It comes after the submit lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static queue_recorder *recorders;
static clr_ledger process;

_Thread_local const char *clr_profile_label;

/* Profiling never fails a command, nor changes the thread's last failure. */
static void lock_recorders(clr_error_detail *earlier)
{
    clr_error_save(earlier);
    pthread_mutex_lock(&lock);
}

static void unlock_recorders(const clr_error_detail *earlier)
{
    pthread_mutex_unlock(&lock);
    clr_error_restore(earlier);
}

static pending_record begin_record(queue_recorder *recorder, const char *name, cl_event event)
{
    pending_record item = {.event = event, .queued_at = (int64_t)(clr_seconds() * 1e9)};
    char labelled[CLR_LONGEST_ROW_NAME + 1];
    if (clr_profile_label && strcmp(clr_profile_label, name) != 0 &&
        snprintf(labelled, sizeof labelled, "%s: %s", clr_profile_label, name) > 0)
        name = labelled;
    for (int i = 0; i < LEDGERS; i++) {
        if (!recorder->ledgers[i]) continue;
        item.rows[i] = clr_ledger_find(recorder->ledgers[i], name);
        recorder->ledgers[i]->untimed += !item.rows[i];
    }
    return item;
}

/* Each device has a clock of its own, which its first command ties to the host's. */
static int64_t host_time(claret_device *device, const pending_record *item,
                         const claret_event_times *times)
{
    if (!device->clock_offset)
        device->clock_offset =
            (uint64_t)item->queued_at - (item->event ? times->queued : times->ended);
    return (int64_t)(times->started + device->clock_offset);
}

static void add_to_ledgers(queue_recorder *recorder, const pending_record *item,
                           const claret_event_times *times)
{
    bool timed = times->size && times->started <= times->ended;
    for (int i = 0; i < LEDGERS; i++) {
        if (item->rows[i] && !timed) recorder->ledgers[i]->untimed++;
        if (!item->rows[i] || !timed) continue;
        clr_timed_call call = {item->rows[i], recorder->device->capabilities.info.name,
                               recorder->number, host_time(recorder->device, item, times),
                               times->ended - times->started};
        clr_ledger_add(recorder->ledgers[i], &call);
    }
}

static bool collect_one(queue_recorder *recorder, const pending_record *item)
{
    cl_int status = clr_event_status(item->event);
    if (status > CL_COMPLETE) return false;
    claret_event_times times;
    if (status || clr_driver_event_times(&times, item->event)) times.size = 0;
    add_to_ledgers(recorder, item, &times);
    clr_cl.ReleaseEvent(item->event);
    return true;
}

/* What stays is no more than the driver itself is holding. */
static void collect_ended_commands(queue_recorder *recorder)
{
    const clr_timeline *timeline = recorder->timeline;
    size_t kept = 0;
    for (size_t i = 0; i < recorder->count; i++) {
        bool must_be_waiting = kept && timeline && !timeline->out_of_order;
        if (must_be_waiting || !collect_one(recorder, &recorder->items[i]))
            recorder->items[kept++] = recorder->items[i];
    }
    recorder->count = kept;
    recorder->collect_at = kept + CLR_MAX(kept / 4, SMALLEST_BATCH);
    if (kept && timeline) clr_cl.Flush(timeline->id);
}

/* Frees the closed recorders that are done. Returns how many commands the process still awaits. */
static size_t collect_all(bool open_ones_too)
{
    size_t awaited = 0;
    queue_recorder *recorder, *next;
    DL_FOREACH_SAFE (recorders, recorder, next) {
        if (open_ones_too || !recorder->timeline) collect_ended_commands(recorder);
        if (recorder->ledgers[PROCESS]) awaited += recorder->count;
        if (recorder->timeline || recorder->count) continue;
        DL_DELETE(recorders, recorder);
        free(recorder->items);
        free(recorder);
    }
    return awaited;
}

static void forget_own(queue_recorder *recorder)
{
    size_t kept = 0;
    for (size_t i = 0; i < recorder->count; i++) {
        pending_record *item = &recorder->items[i];
        item->rows[OWN] = NULL;
        if (item->rows[PROCESS])
            recorder->items[kept++] = *item;
        else
            clr_cl.ReleaseEvent(item->event);
    }
    recorder->count = kept;
    clr_ledger_clear(&recorder->own);
}

void clr_recorder_reset(clr_recorder *hook)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    pthread_mutex_lock(&lock);
    forget_own(recorder);
    pthread_mutex_unlock(&lock);
}

void clr_recorder_close(clr_recorder *hook)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    if (!recorder) return;
    clr_error_detail earlier;
    lock_recorders(&earlier);
    forget_own(recorder);
    recorder->timeline = NULL;
    collect_all(false);
    unlock_recorders(&earlier);
}

/* Without memory, the command counts as untimed. */
static void add_event(clr_recorder *hook, const char *name, cl_event event)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    clr_error_detail earlier;
    lock_recorders(&earlier);
    pending_record item = begin_record(recorder, name, event);
    if (recorder->count >= recorder->collect_at) collect_ended_commands(recorder);
    if (clr_reserve(&recorder->items, &recorder->capacity, recorder->count + 1, sizeof item)) {
        add_to_ledgers(recorder, &item, &(claret_event_times){0});
        clr_cl.ReleaseEvent(event);
    } else {
        recorder->items[recorder->count++] = item;
    }
    unlock_recorders(&earlier);
}

void clr_recorder_add(clr_recorder *hook, const char *name, const claret_event_times *times)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    clr_error_detail earlier;
    lock_recorders(&earlier);
    collect_ended_commands(
        recorder); /* earlier commands first, so that the trace keeps the latest */
    pending_record item = begin_record(recorder, name, NULL);
    add_to_ledgers(recorder, &item, times);
    unlock_recorders(&earlier);
}

void clr_recorder_add_host(clr_recorder *hook, const char *name, double began, double ended)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    clr_error_detail earlier;
    lock_recorders(&earlier);
    pending_record item = begin_record(recorder, name, NULL);
    for (int i = 0; i < LEDGERS; i++) {
        clr_timed_call call = {item.rows[i], recorder->device->capabilities.info.name,
                               recorder->number, (int64_t)(began * 1e9),
                               (uint64_t)((ended - began) * 1e9)};
        if (call.row) clr_ledger_add(recorder->ledgers[i], &call);
    }
    unlock_recorders(&earlier);
}

claret_status clr_recorder_create(clr_recorder **out, const claret_device *device,
                                  const clr_timeline *timeline, bool for_process)
{
    static uint64_t opened;
    queue_recorder *recorder = clr_alloc(sizeof *recorder);
    if (!recorder) return CLARET_ERROR_MEMORY;
    pthread_mutex_lock(&lock);
    *recorder = (queue_recorder){.hook = {add_event, clr_recorder_add},
                                 .device = (claret_device *)device,
                                 .timeline = timeline,
                                 .number = ++opened,
                                 .ledgers = {&recorder->own, for_process ? &process : NULL},
                                 .collect_at = SMALLEST_BATCH};
    DL_APPEND(recorders, recorder);
    pthread_mutex_unlock(&lock);
    *out = &recorder->hook;
    return CLARET_OK;
}

claret_status clr_recorder_read(clr_ledger *target, clr_recorder *hook)
{
    queue_recorder *recorder = (queue_recorder *)hook;
    clr_error_detail earlier;
    lock_recorders(&earlier);
    collect_ended_commands(recorder);
    claret_status status = clr_ledger_merge(target, &recorder->own);
    if (status) clr_error_save(&earlier);
    unlock_recorders(&earlier);
    return status;
}

claret_status clr_recorder_read_process(clr_ledger *target, double seconds)
{
    double deadline = clr_seconds() + seconds;
    pthread_mutex_lock(&lock);
    size_t awaited;
    while ((awaited = collect_all(true)) && clr_seconds() < deadline) {
        pthread_mutex_unlock(&lock);
        clr_sleep_briefly();
        pthread_mutex_lock(&lock);
    }
    claret_status status = clr_ledger_merge(target, &process);
    target->untimed += awaited;
    pthread_mutex_unlock(&lock);
    return status;
}
