/* Several stores that happen together or not at all. Each value is first made a dense array of its
 * target's dtype, apart from every target, so that only copies remain. */
#ifndef CLR_SIM_STORES_H
#define CLR_SIM_STORES_H

#include "ops/work.h"

#include <claret/bundle.h>

/* Whether the value broadcasts to the target, and casts to it without becoming another kind of
 * number. A failure gives the name. */
CLARET_MUST_USE claret_status clr_check_store(const char *name, const claret_array *target,
                                              claret_dtype dtype, claret_shape shape);
/* cast_checks.c: whether there are values of one dtype that the other cannot hold, and a check of
 * given values, which in that case waits for them. Floats may be rounded. */
bool clr_may_not_fit(claret_dtype from, claret_dtype to);
CLARET_MUST_USE claret_status clr_check_fit(const char *name, claret_queue *queue,
                                            const claret_expr *value, claret_dtype to);
claret_status clr_fail_out_of_range(const char *name, claret_dtype dtype);

/* Values are read as they were before the call. The list is overwritten. */
CLARET_MUST_USE claret_status clr_store_together(clr_work *work, claret_store *stores,
                                                 size_t count);

/* A text's outputs go into the arrays that have their names in its scope. These two check that, and
 * then do it; both skip the outputs for which there is no such array. */
CLARET_MUST_USE claret_status clr_check_outputs(const claret_bundle *outputs, claret_args scope);
CLARET_MUST_USE claret_status clr_store_outputs(claret_queue *queue, const claret_bundle *outputs,
                                                claret_args scope);
/* NULL when there is none. */
claret_array *clr_output_target(claret_args scope, const char *name);

#endif
