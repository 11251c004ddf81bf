/* Checks of a value against the column or the array that is to hold it. */
#ifndef CLR_SIM_CAST_CHECKS_H
#define CLR_SIM_CAST_CHECKS_H

#include "ops/work.h"

/* Whether the value broadcasts to the target, and casts to it without becoming another kind of
 * number. A failure gives the name. */
CLARET_MUST_USE claret_status clr_check_store(const char *name, const claret_array *target,
                                              claret_dtype dtype, claret_shape shape);
/* Whether the values fit the dtype, to which floats may be rounded. It waits for them, unless the
 * dtype holds every value of theirs. */
CLARET_MUST_USE claret_status clr_check_fit(const char *name, claret_queue *queue,
                                            const claret_expr *value, claret_dtype to);
claret_status clr_fail_out_of_range(const char *name, claret_dtype dtype);

#endif
