/* From an element's place in a flattened array to its index along each axis. */
#ifndef CLR_OPS_INDEX_FLAT_INDICES_H
#define CLR_OPS_INDEX_FLAT_INDICES_H

#include "ops/work.h"

/* Gives a tree of int64 for each axis. The places are integers, and trusted to be in range. */
void clr_unravel(claret_value *out, clr_work *work, claret_value places, claret_shape shape,
                 claret_order order);

#endif
