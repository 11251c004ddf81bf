/* A histogram's edges, exactly as NumPy chooses them. */
#ifndef CLR_OPS_HISTOGRAM_BIN_EDGES_H
#define CLR_OPS_HISTOGRAM_BIN_EDGES_H

#include "ops/work.h"

#include <claret/histogram.h>

typedef struct clr_bin_edges {
    claret_array *array;
    int64_t bins;
    bool equal;
    double first, last; /* of equal bins */
} clr_bin_edges;

/* The values are real, and not bool. The work holds the array. Equal edges get at least
 * the precision of `dtype`, which may be 0. */
CLARET_MUST_USE claret_status clr_choose_edges(clr_bin_edges *edges, clr_work *work,
                                               claret_expr *values, claret_dtype dtype,
                                               const claret_histogram_options *options);

#endif
