/* The rank pattern: the elements that would have certain places if each row were sorted, or blends
 * of two neighbours among them. It selects without sorting, and never waits for the device. */
#ifndef CLR_PATTERNS_RANK_RANK_H
#define CLR_PATTERNS_RANK_RANK_H

#include "patterns/skeleton.h"

#include <claret/statistics.h>

/* Two more methods, after those of claret_quantile_method. */
enum { CLR_METHOD_MEDIAN = CLARET_QUANTILE_NORMAL_UNBIASED + 1, CLR_METHOD_RANK };

typedef enum clr_nan_rule { CLR_NAN_IS_LAST, CLR_NAN_SPREADS, CLR_NAN_IS_SKIPPED } clr_nan_rule;

/* Each of the picks asks for one result from every row. */
typedef struct clr_rank_job {
    int method;
    clr_nan_rule nan_rule;
    int64_t picks;
    const int64_t *ranks;    /* for CLR_METHOD_RANK; within a row, from its end if negative */
    const double *fractions; /* for the methods of quantiles */
    bool in_float32;         /* the place of a quantile is worked out in float32 */
} clr_rank_job;

/* Whether a result may lie between two elements, and so must be a float. */
static inline bool clr_method_blends(int method)
{
    return method == CLARET_QUANTILE_LINEAR ||
           (method >= CLARET_QUANTILE_MIDPOINT && method != CLR_METHOD_RANK);
}

/* `rows` is a view of real numbers with the shape (outer, inner, length), and is not empty.
 * `results` is dense, and holds the result of each row for one pick after another. */
CLARET_MUST_USE claret_status clr_rank(claret_queue *queue, const claret_array *results,
                                       const claret_array *rows, const clr_rank_job *job);

#endif
