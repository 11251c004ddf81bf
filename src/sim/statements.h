/* The statements of a table's or a plan's text mean what they would one at a time: an assigned name
 * holds its own values, in the dtype and shape of where they will be stored. */
#ifndef CLR_SIM_STATEMENTS_H
#define CLR_SIM_STATEMENTS_H

#include "eval/script.h"

/* The array that the text was given under this name, or NULL. */
static inline const claret_array *clr_given_array(const clr_binding *binding)
{
    const claret_value *given = binding->argument;
    return given && given->kind == CLARET_VALUE_ARRAY ? given->as.array : NULL;
}

/* Makes `*value` a new array of this dtype and shape, if it fits. */
CLARET_MUST_USE claret_status clr_assign_as(claret_expr **value, clr_script *script,
                                            const char *name, claret_dtype dtype,
                                            claret_shape shape);
/* For a name that is stored nowhere yet: keeps `*value` apart from what other names hold. */
CLARET_MUST_USE claret_status clr_assign_apart(claret_expr **value, clr_script *script,
                                               const char *name);
/* The rule for writes in place. */
clr_write_rule clr_check_written;

/* Refuses a text that ends in a value, which would be stored nowhere. */
CLARET_MUST_USE claret_status clr_check_all_assigned(const clr_script *script);
/* Records the copy of an output to its array, unless it was written in place. The graph fuses that
 * with the statement that made it. */
CLARET_MUST_USE claret_status clr_store_output(clr_script *script, const clr_binding *output,
                                               const claret_array *target);

#endif
