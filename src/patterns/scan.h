/* The scan pattern: running totals along one axis, or over all elements in C order. */
#ifndef CLR_PATTERNS_SCAN_H
#define CLR_PATTERNS_SCAN_H

#include "patterns/reduce.h"

enum { CLR_ALL_AXES = -1 };

/* The snippet's `element` takes the inputs and gives a Total. Operands are combined in order, so
 * the reducer need not commute. It may run twice for an element, so it must write nothing.
 *
 * Without `emits`, the one output receives finish(item). With it, the snippet also defines
 *     void emit(const ulong *scalars, const T0 *in0, ..., U0 *out0, ...,
 *               const Total *own, const Total *previous, const Total *item, Total last, int count)
 * over LANES elements, of which the first `count` exist. `previous` starts as the neutral.
 * An element's inputs are read before its own emit, so an output may coincide with an input.
 * A reducer that adds real floats defines SUM_BITS, which gives the bits of a Total. */
typedef struct clr_scan_job {
    clr_elements elements;
    const clr_reducer *reducer;
    int axis;
    const claret_array *const *outputs; /* of the elements' shape */
    size_t output_count;
    bool emits;
    bool needs_last; /* or else `last` means nothing; it costs a second pass */
} clr_scan_job;

CLARET_MUST_USE claret_status clr_scan(claret_queue *queue, const clr_scan_job *job);

/* Code that defines Total as `type`, a string that lasts, with `neutral` and `combine` for a sum.
 */
clr_code clr_adder(const char *type);
/* Inclusive sums of integers, in place. */
CLARET_MUST_USE claret_status clr_scan_counts(claret_queue *queue, const claret_array *counts,
                                              int axis);

#endif
