/* The histogram pattern: adds each element's weight to its bin. */
#ifndef CLR_PATTERNS_HISTOGRAM_HISTOGRAM_H
#define CLR_PATTERNS_HISTOGRAM_HISTOGRAM_H

#include "patterns/skeleton.h"

/* The snippet's outputs are the bin, as a long, and when `weighted` the weight, in the bins' dtype;
 * otherwise each element counts 1. An element whose bin is out of range is skipped.
 *
 * `bins` is dense, of any shape, apart from the inputs, and is added to. Its dtype is a number of
 * four bytes or more. */
CLARET_MUST_USE claret_status clr_histogram(claret_queue *queue, const claret_array *bins,
                                            const clr_elements *elements, bool weighted);

#endif
