/* Counting into bins, as NumPy's. Values and weights that are expressions are fused. Float weights
 * are added in no fixed order, so their rounding may vary by run. */
#ifndef CLARET_HISTOGRAM_H
#define CLARET_HISTOGRAM_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_bincount_options {
    size_t size;
    claret_value weights; /* of the values' shape; default: each counts 1 */
    int64_t minlength;
} claret_bincount_options;

/* How often each integer from 0 to the greatest occurs in one dimension of values, as int64; or the
 * sum of its weights, as float64. It waits for the greatest value, unless all are known to lie from
 * 0 to below `minlength`. */
CLARET_CALL claret_bincount(claret_array **out, claret_queue *queue, claret_value values,
                            const claret_bincount_options *options);

typedef struct claret_histogram_options {
    size_t size;
    claret_value bins;      /* a number of equal bins, or an array of rising edges; default: 10 */
    claret_value low, high; /* the range of equal bins; default: the least and greatest value */
    claret_value weights;   /* of the values' shape; default: each counts 1 */
    bool density;           /* divides by the total and by each bin's width */
} claret_histogram_options;

/* Counts are int64, or have the weights' dtype. A bin holds its lower edge, and the last bin holds
 * both. Either output may be NULL. The call waits for the range and the edges. */
CLARET_CALL claret_histogram(claret_array **counts, claret_array **edges, claret_queue *queue,
                             claret_value values, const claret_histogram_options *options);

/* Each list has an item for every dimension, or none for the defaults. An item is as in a
 * claret_histogram, and may be left zero. */
typedef struct claret_histogramdd_options {
    size_t size;
    claret_values bins, lows, highs;
    claret_value weights; /* real, and of the coordinates' shape */
    bool density;         /* divides by the total and by each bin's volume */
} claret_histogramdd_options;

/* Counts points on a grid, with an axis for each of their coordinates; those have one shape. The
 * counts are float64, or float32 on a device without it. `edges` may be NULL, and otherwise
 * receives an array for each axis. The call waits for the ranges and the edges. */
CLARET_CALL claret_histogramdd(claret_array **counts, claret_array **edges, claret_queue *queue,
                               claret_values coordinates,
                               const claret_histogramdd_options *options);

CLARET_END_DECLS

#endif
