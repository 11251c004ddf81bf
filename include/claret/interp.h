/* Linear interpolation in a table, as NumPy's interp. */
#ifndef CLARET_INTERP_H
#define CLARET_INTERP_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_interp_options {
    size_t size;
    claret_value left, right; /* the results outside the table; default: its first and last value */
    claret_value period; /* positions repeat after this plain number, and may be in any order */
} claret_interp_options;

/* The values at `x`, of any shape, on the straight lines between the points (xp, fp). Those two
 * have one dimension, and `xp` rises; that is not checked, so the call does not wait. The result is
 * float64, or complex128 for complex `fp`; on a device without float64 it has half the bits. */
CLARET_CALL claret_interp(claret_array **out, claret_queue *queue, claret_value x, claret_value xp,
                          claret_value fp, const claret_interp_options *options);

CLARET_END_DECLS

#endif
