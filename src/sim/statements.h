/* The statements of a table's or a plan's text mean what they would one at a time: an assigned name
 * holds its own values, in the dtype and shape of where they will be stored. */
#ifndef CLR_SIM_STATEMENTS_H
#define CLR_SIM_STATEMENTS_H

#include "eval/eval.h"

/* Makes `*value` a new array of this dtype and shape, if it fits. A rehearsal has no values to
 * look at. */
CLARET_MUST_USE claret_status clr_assign_as(claret_expr **value, clr_script *script,
                                            const char *name, claret_dtype dtype,
                                            claret_shape shape, bool is_rehearsal);
/* For a name that is stored nowhere yet: keeps `*value` apart from what other names hold. */
CLARET_MUST_USE claret_status clr_assign_apart(claret_expr **value, clr_script *script,
                                               const char *name);
/* The rule for writes in place. */
clr_write_rule clr_check_written;

/* The tokens of a text that may name values: not functions, attributes or keyword arguments. The
 * caller frees the items, after a failure too. */
CLARET_MUST_USE claret_status clr_list_variables(clr_tokens *tokens, const char *text);

#endif
