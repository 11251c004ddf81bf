/* The reduce pattern, of all elements to one; the graph reduces along axes. Its order of combining
 * depends only on the device and the layouts, and keeps sequential runs short, so float results
 * repeat exactly and are as good as pairwise sums. */
#ifndef CLR_PATTERNS_REDUCE_H
#define CLR_PATTERNS_REDUCE_H

#include "patterns/skeleton.h"

/* Code that defines the types Total and Result, and
 *     Total neutral(void)
 *     Total combine(Total a, Total b)         associative and commutative
 *     Result finish(Total total, ulong parameter) */
typedef struct clr_reducer {
    clr_code code;
    int64_t total_bytes;
    uint64_t parameter;
} clr_reducer;

typedef struct clr_reduce_job {
    clr_elements elements; /* the snippet's one output is a Total */
    const clr_reducer *reducer;
    const claret_array *output; /* of one element, apart from the inputs */
} clr_reduce_job;

CLARET_MUST_USE claret_status clr_reduce(claret_queue *queue, const clr_reduce_job *job);

#endif
