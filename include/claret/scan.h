/* Running totals, as NumPy's. An operand that is an expression is fused into the scan.
 * Floats are added in blocks, so their last bits can differ from NumPy's. They repeat exactly. */
#ifndef CLARET_SCAN_H
#define CLARET_SCAN_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_cumulative_options {
    size_t size;
    claret_axes axis;     /* one; default: all elements in C order, giving one dimension */
    claret_dtype dtype;   /* of the result; default: as for a sum */
    bool include_initial; /* starts with 0 or 1, and is one longer */
} claret_cumulative_options;

CLARET_CALL claret_cumsum(claret_array **out, claret_queue *queue, claret_value operand,
                          const claret_cumulative_options *options);
CLARET_CALL claret_cumprod(claret_array **out, claret_queue *queue, claret_value operand,
                           const claret_cumulative_options *options);

CLARET_END_DECLS

#endif
