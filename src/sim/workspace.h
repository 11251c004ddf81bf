/* A workspace holds a simulation's arrays, numbers and tables by name, and the kernels that it
 * built. */
#ifndef CLR_SIM_WORKSPACE_H
#define CLR_SIM_WORKSPACE_H

#include "base/lru.h"
#include "sim/table/table.h"

#include <claret/workspace.h>

/* What one name means: a value, a table, or nothing. A slot lasts as long as its workspace, so a
 * plan finds it once. */
typedef struct clr_slot {
    claret_value value; /* read it with clr_slot_value */
    claret_table *table;
    clr_follower *follower; /* in place of `value`, for an array that was made for each row */
    claret_table *followed; /* the table of those rows */
    bool is_promised_cells; /* during a plan's check: the table will have been binned */
    UT_hash_handle hh;
    char name[];
} clr_slot;

struct claret_workspace {
    clr_refs refs;
    claret_queue *queue;
    clr_slot *slots;
    clr_lru built; /* its programs and kernels */
};

static inline claret_value clr_slot_value(const clr_slot *slot)
{
    if (slot->table) return claret_value_int(slot->table->columns.length);
    if (!slot->follower) return slot->value;
    return slot->follower->array ? claret_value_array(slot->follower->array) : (claret_value){0};
}

/* Whether it was made for each row of a table, and no longer has a value for each. */
static inline bool clr_slot_lacks_rows(const clr_slot *slot)
{
    return slot->follower && !clr_has_each_row(slot->follower->array, slot->followed);
}

#define CLR_LACKS_ROWS                                                                             \
    "%s was made for each row of a table, and has no value for the rows that have come since; "    \
    "assign it again, or make it a column"

/* Gives the slot of that name, or NULL. */
clr_slot *clr_slot_find(const claret_workspace *workspace, const char *name, size_t length);
/* Gives the slot of that name, and makes an empty one when there is none. */
CLARET_MUST_USE claret_status clr_slot_get(clr_slot **out, claret_workspace *workspace,
                                           const char *name, size_t length);
CLARET_MUST_USE claret_status clr_slot_set(clr_slot *slot, claret_value value);
/* Makes its array follow the table's rows, if it has a value for each. */
CLARET_MUST_USE claret_status clr_slot_follow(clr_slot *slot, claret_table *table);
/* Says why the slot, which may be NULL, has no value for a step. */
claret_status clr_fail_no_value(const clr_slot *slot, const char *name);
/* Says that the slot has no table. */
claret_status clr_fail_no_table(const char *name, size_t length);

/* Whether a value can be kept for use on the queue. */
CLARET_MUST_USE claret_status clr_check_keepable(const claret_value *value,
                                                 const claret_queue *queue);
/* A number of that dtype, as a plain one. */
claret_value clr_plain_value(clr_number number, claret_dtype dtype);
/* The only element of an array, as a plain number. Without `wait`, a 1 of the same kind. */
CLARET_MUST_USE claret_status clr_plain_number_of(claret_value *out, const claret_array *array,
                                                  bool wait);

static inline bool clr_is_number_value(const claret_value *value)
{
    return value->kind >= CLARET_VALUE_BOOL && value->kind <= CLARET_VALUE_COMPLEX;
}

#endif
