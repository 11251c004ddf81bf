/* Adding timed calls to a ledger, and merging ledgers for a report. */
#include "profile/ledger.h"

#include "base/alloc.h"
#include "base/error.h"

static clr_ledger_entry *add_ledger_entry(clr_ledger *ledger, const char *name, size_t length)
{
    clr_ledger_entry *row = clr_alloc_zeroed(1, sizeof *row + length + 1);
    if (!row) return NULL;
    row->totals = (claret_profile_row){memcpy(row->name, name, length), .shortest = UINT64_MAX};
    HASH_ADD(hh, ledger->rows, name, length, row);
    if (row->hh.tbl) return row;
    free(row);
    clr_error_record("out of host memory, in a profile");
    return NULL;
}

clr_ledger_entry *clr_ledger_find(clr_ledger *ledger, const char *name)
{
    static const char others[] = "(other names)";
    size_t length = strnlen(name, CLR_LONGEST_ROW_NAME);
    clr_ledger_entry *row;
    HASH_FIND(hh, ledger->rows, name, length, row);
    if (row) return row;
    if (HASH_COUNT(ledger->rows) < CLR_MOST_ROWS || strcmp(name, others) == 0)
        return add_ledger_entry(ledger, name, length);
    return clr_ledger_find(ledger, others);
}

static void add_totals(claret_profile_row *sum, const claret_profile_row *more)
{
    sum->calls += more->calls;
    sum->total += more->total;
    sum->shortest = CLR_MIN(sum->shortest, more->shortest);
    sum->longest = CLR_MAX(sum->longest, more->longest);
    sum->mean = (double)sum->total / (double)sum->calls;
}

void clr_ledger_add(clr_ledger *ledger, const clr_timed_call *call)
{
    uint64_t length = call->length;
    add_totals(&call->row->totals, &(claret_profile_row){NULL, 1, length, length, length, 0});
    if (ledger->count == CLR_MOST_CALLS)
        ledger->calls[ledger->oldest++ % CLR_MOST_CALLS] = *call;
    else if (!clr_reserve(&ledger->calls, &ledger->capacity, ledger->count + 1, sizeof *call))
        ledger->calls[ledger->count++] = *call;
}

claret_status clr_ledger_merge(clr_ledger *target, clr_ledger *source)
{
    for (clr_ledger_entry *row = source->rows; row; row = row->hh.next) {
        if (!row->totals.calls) continue;
        row->merged = clr_ledger_find(target, row->name);
        if (!row->merged) return CLARET_ERROR_MEMORY;
        add_totals(&row->merged->totals, &row->totals);
    }
    CLR_TRY(clr_reserve(&target->calls, &target->capacity, target->count + source->count,
                        sizeof *target->calls));
    for (size_t i = 0; i < source->count; i++) {
        clr_timed_call *call = &target->calls[target->count++];
        *call = source->calls[i];
        call->row = call->row->merged;
    }
    target->untimed += source->untimed;
    return CLARET_OK;
}

void clr_ledger_clear(clr_ledger *ledger)
{
    clr_ledger_entry *row = ledger->rows;
    HASH_CLEAR(hh, ledger->rows);
    while (row) {
        clr_ledger_entry *next = row->hh.next;
        free(row);
        row = next;
    }
    free(ledger->calls);
    *ledger = (clr_ledger){0};
}
