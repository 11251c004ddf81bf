/* Order statistics, as NumPy's: medians, quantiles and the elements of given ranks. They are found
 * by selection, leave their operand as it was, and never wait. */
#ifndef CLARET_STATISTICS_H
#define CLARET_STATISTICS_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_median_options {
    size_t size;
    claret_axes axes; /* default: all */
    bool keepdims;    /* reduced axes stay, with length 1 */
    bool skip_nan;    /* NaN is left out; otherwise one makes the result NaN */
} claret_median_options;

/* The middle element, or the mean of the middle two; NaN if there is none. Integers and bools give
 * float64, or float32 on a device without it. */
CLARET_CALL claret_median(claret_array **out, claret_queue *queue, claret_value operand,
                          const claret_median_options *options);

/* NumPy's methods, under its names. */
typedef enum claret_quantile_method {
    CLARET_QUANTILE_LINEAR = 0,
    /* These five give one of the elements, in its own dtype. */
    CLARET_QUANTILE_LOWER = 1,
    CLARET_QUANTILE_HIGHER = 2,
    CLARET_QUANTILE_NEAREST = 3,
    CLARET_QUANTILE_INVERTED_CDF = 4,
    CLARET_QUANTILE_CLOSEST_OBSERVATION = 5,
    /* These, like the first, lie between two elements. */
    CLARET_QUANTILE_MIDPOINT = 6,
    CLARET_QUANTILE_AVERAGED_INVERTED_CDF = 7,
    CLARET_QUANTILE_INTERPOLATED_INVERTED_CDF = 8,
    CLARET_QUANTILE_HAZEN = 9,
    CLARET_QUANTILE_WEIBULL = 10,
    CLARET_QUANTILE_MEDIAN_UNBIASED = 11,
    CLARET_QUANTILE_NORMAL_UNBIASED = 12
} claret_quantile_method;

typedef struct claret_quantile_options {
    size_t size;
    claret_axes axes; /* these three are as for a median */
    bool keepdims;
    bool skip_nan;
    claret_quantile_method method;
    /* The fractions count as an array of this float dtype, which takes part in the result's. By
     * default they are plain numbers, and the result has the dtype of a median. */
    claret_dtype fraction_dtype;
} claret_quantile_options;

/* The quantiles of real numbers at `count` fractions from 0 to 1, along a new first axis. */
CLARET_CALL claret_quantile(claret_array **out, claret_queue *queue, claret_value operand,
                            const double *fractions, size_t count,
                            const claret_quantile_options *options);

typedef struct claret_take_ranks_options {
    size_t size;
    claret_axes axes; /* default: all */
    bool keepdims;
} claret_take_ranks_options;

/* The real numbers that a sort would put at `count` places, along a new first axis. Rank 0 is the
 * least and -1 the greatest; NaN comes last. */
CLARET_CALL claret_take_ranks(claret_array **out, claret_queue *queue, claret_value operand,
                              const int64_t *ranks, size_t count,
                              const claret_take_ranks_options *options);

CLARET_END_DECLS

#endif
