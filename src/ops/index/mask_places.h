/* Where a mask is true. Loops often use the same mask again, so its buffer remembers that until it
 * is written, and indexing by it becomes arithmetic in the graph. */
#ifndef CLR_OPS_INDEX_MASK_PLACES_H
#define CLR_OPS_INDEX_MASK_PLACES_H

#include "ops/work.h"

/* Whether this tree of bool is an array that has been used before, and is worth remembering. */
bool clr_is_familiar_mask(const clr_work *work, const claret_expr *mask);
/* Its true elements' places in C order. The result must not be written. */
CLARET_MUST_USE claret_status clr_mask_places(claret_array **out, clr_work *work,
                                              const claret_expr *mask);
/* For each true element, how many come before it. The others have some number that is in range too.
 * Leaves `*out` NULL unless the places are remembered, and there are some. */
CLARET_MUST_USE claret_status clr_mask_ranks(claret_array **out, clr_work *work,
                                             const claret_expr *mask);

#endif
