/* A map for snippets that reach through pointers. It has one lane, and calls the snippet only for
 * elements that exist. */
#ifndef CLR_PATTERNS_WALK_H
#define CLR_PATTERNS_WALK_H

#include "patterns/skeleton.h"
#include "runtime/queue.h"

/* Up to this many elements, one kernel serves all usual ranks. */
enum { CLR_SHORT_WALK = 4096 };

typedef struct clr_walk_job {
    const clr_snippet *snippet;
    const clr_operand *operands; /* inputs and then outputs, apart from each other */
    size_t input_count, count;
    claret_shape shape; /* which they broadcast to */
    bool in_order;      /* one work-item takes all, in C order; only for the CPU's shape */
} clr_walk_job;

CLARET_MUST_USE claret_status clr_walk(claret_queue *queue, const clr_walk_job *job);

/* How many steps of a long loop in a snippet one launch may take; a driver may cap them. */
static inline int64_t clr_most_steps(const claret_queue *queue)
{
    return queue->device->capabilities.caps_loops ? CLR_CAPPED_TURNS / 2 : INT64_MAX / 2;
}

#endif
