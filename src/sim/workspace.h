#ifndef CLR_SIM_WORKSPACE_H
#define CLR_SIM_WORKSPACE_H

#include "base/hash.h"
#include "sim/table.h"

#include <claret/workspace.h>

/* What one name means: a value, a table, or nothing. A slot lasts as long as its workspace, so a
 * plan finds it once. */
typedef struct clr_slot {
    claret_value value;
    claret_table *table;
    bool is_promised_cells; /* during a plan's check: the table will have been binned */
    UT_hash_handle hh;
    char name[];
} clr_slot;

struct claret_workspace {
    clr_refs refs;
    claret_queue *queue;
    clr_slot *slots;
    struct clr_built *built;
    uint64_t lookups; /* in `built`, so far */
};

/* NULL when there is none. */
clr_slot *clr_slot_find(const claret_workspace *workspace, const char *name, size_t length);
/* Makes an empty one when there is none. */
CLARET_MUST_USE claret_status clr_slot_get(clr_slot **out, claret_workspace *workspace,
                                           const char *name, size_t length);
CLARET_MUST_USE claret_status clr_slot_set(clr_slot *slot, claret_value value);
/* Says that the slot has no table. */
claret_status clr_fail_no_table(const char *name, size_t length);

/* Whether a value can be kept for use on the queue. */
CLARET_MUST_USE claret_status clr_check_keepable(const claret_value *value,
                                                 const claret_queue *queue);
/* The only element of an array, as a plain number. Without `wait`, a 1 of the same kind. */
CLARET_MUST_USE claret_status clr_plain_number_of(claret_value *out, const claret_array *array,
                                                  bool wait);

static inline bool clr_is_number_value(const claret_value *value)
{
    return value->kind >= CLARET_VALUE_BOOL && value->kind <= CLARET_VALUE_COMPLEX;
}

void clr_workspace_free_kernels(claret_workspace *workspace);

#endif
