/* Taking a profile, and reading it as data. */
#include "profile/profile.h"

#include "base/alloc.h"
#include "profile/recorder.h"
#include "runtime/deferral.h"
#include "runtime/queue.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_total(const void *left, const void *right)
{
    const claret_profile_row *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

static int by_queue_and_start(const void *left, const void *right)
{
    const clr_timed_call *a = left, *b = right;
    if (a->queue != b->queue) return COMPARE(a->queue, b->queue);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->length, b->length);
}

claret_status clr_profile_create(claret_profile **out, clr_ledger *ledger)
{
    claret_profile *profile = *out =
        clr_alloc(sizeof *profile + HASH_COUNT(ledger->rows) * sizeof *profile->rows);
    if (!profile) {
        clr_ledger_clear(ledger);
        return CLARET_ERROR_MEMORY;
    }
    *profile = (claret_profile){1, {.traced = ledger->count, .untimed = ledger->untimed}, *ledger};
    claret_profile_info *info = &profile->info;
    for (const clr_ledger_entry *row = ledger->rows; row; row = row->hh.next) {
        profile->rows[info->row_count++] = row->totals;
        info->calls += row->totals.calls;
        info->total += row->totals.total;
    }
    qsort(profile->rows, info->row_count, sizeof *profile->rows, by_total);
    if (ledger->count)
        qsort(ledger->calls, ledger->count, sizeof *ledger->calls, by_queue_and_start);
    return CLARET_OK;
}

static claret_status check_profiled(const claret_queue *queue)
{
    CLR_TRY(clr_check_fork());
    if (!queue) return clr_fail(CLARET_ERROR_VALUE, "a queue is NULL");
    if (queue->recorder) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the queue was opened without the option `profile`");
}

static claret_status check_queues(claret_queues queues)
{
    if (!queues.count || !queues.items)
        return clr_fail(CLARET_ERROR_VALUE, "a profile needs at least one queue");
    for (size_t i = 0; i < queues.count; i++) {
        CLR_TRY(check_profiled(queues.items[i]));
        for (size_t j = 0; j < i; j++)
            if (queues.items[j] == queues.items[i])
                return clr_fail(CLARET_ERROR_VALUE, "queues %zu and %zu are the same", j, i);
    }
    return CLARET_OK;
}

claret_status claret_profile_take(claret_profile **out, claret_queues queues)
{
    CLR_OUTPUT(out);
    CLR_TRY(check_queues(queues));
    clr_ledger ledger = {0};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < queues.count && !status; i++) {
        status = claret_queue_finish(queues.items[i]);
        if (!status) status = clr_recorder_read(&ledger, queues.items[i]->recorder);
    }
    if (!status) return clr_profile_create(out, &ledger);
    clr_ledger_clear(&ledger);
    return status;
}

claret_status claret_queue_reset_profile(claret_queue *queue)
{
    CLR_TRY(check_profiled(queue));
    CLR_TRY(clr_run_pending(queue));
    clr_recorder_reset(queue->recorder);
    return CLARET_OK;
}

claret_profile *claret_profile_retain(claret_profile *profile)
{
    if (profile) clr_refs_add(&profile->refs);
    return profile;
}

void claret_profile_release(claret_profile *profile)
{
    if (!profile || !clr_refs_drop(&profile->refs)) return;
    clr_ledger_clear(&profile->ledger);
    free(profile);
}

const claret_profile_info *claret_profile_describe(const claret_profile *profile)
{
    return &profile->info;
}

const claret_profile_row *claret_profile_row_at(const claret_profile *profile, size_t index)
{
    return index < profile->info.row_count ? &profile->rows[index] : NULL;
}
