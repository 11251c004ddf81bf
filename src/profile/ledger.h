/* Timed commands in bounded memory: totals for each name, and the latest calls. Start from {0}. */
#ifndef CLR_PROFILE_LEDGER_H
#define CLR_PROFILE_LEDGER_H

#include "base/hash.h"

#include <claret/profile.h>

enum { CLR_MOST_ROWS = 4096, CLR_LONGEST_ROW_NAME = 1000, CLR_MOST_CALLS = 1 << 17 };

typedef struct clr_ledger_entry {
    claret_profile_row totals;
    struct clr_ledger_entry *merged; /* its row in the ledger that it was last merged into */
    UT_hash_handle hh;
    char name[];
} clr_ledger_entry;

typedef struct clr_timed_call {
    clr_ledger_entry *row;
    const char *device; /* its name, which lasts as long as the process */
    uint64_t queue;     /* numbered in the order of opening */
    int64_t start;      /* nanoseconds on the host's clock */
    uint64_t length;
} clr_timed_call;

typedef struct clr_ledger {
    clr_ledger_entry *rows;
    clr_timed_call *calls;
    size_t count, capacity, oldest; /* a ring, once it is full */
    uint64_t untimed;
} clr_ledger;

/* Finds or adds the name's entry, or gives NULL without memory. Past the limit, new names share one
 * row. */
clr_ledger_entry *clr_ledger_find(clr_ledger *ledger, const char *name);
/* Without memory, the call is missing from the trace alone. */
void clr_ledger_add(clr_ledger *ledger, const clr_timed_call *call);
/* The target then holds more calls than the limit, so it is for reading. */
CLARET_MUST_USE claret_status clr_ledger_merge(clr_ledger *target, clr_ledger *source);
void clr_ledger_clear(clr_ledger *ledger);

#endif
