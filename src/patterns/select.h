/* Compaction: the scan pattern on flags, with kernels of its own for the sake of speed. */
#ifndef CLR_PATTERNS_SELECT_H
#define CLR_PATTERNS_SELECT_H

#include "patterns/skeleton.h"

/* The snippet's outputs are a flag, as a uchar, and unless `dtype` is 0 a number of that dtype.
 * If `dtype` is 0, the result is the flagged elements' positions in C order, as int64. */
typedef struct clr_select_job {
    clr_elements elements;
    claret_dtype dtype;
    bool keeps_rest;            /* the other elements follow the selected ones, as in a partition */
    const int64_t *known_count; /* of the flagged elements, or NULL */
} clr_select_job;

/* Waits for the count, unless it is known, or the job keeps the rest and `count` is NULL. */
CLARET_MUST_USE claret_status clr_select(claret_array **out, int64_t *count, claret_queue *queue,
                                         const clr_select_job *job);

#endif
