/* What is known of an integer array's values, or of a mask's count, so that indexing need not wait
 * for them. Any write but the graph's own forgets it. */
#ifndef CLR_GRAPH_LIMITS_H
#define CLR_GRAPH_LIMITS_H

#include "graph/tape.h"

/* Every value is less than `end`, and at least 0 or, if it may be negative, -end. An end of 0 says
 * that nothing is known. */
typedef struct clr_limits {
    int64_t end;
    bool may_be_negative;
} clr_limits;

clr_limits clr_array_limits(const claret_array *array);
/* Keeps what has been found of the array's values, if it covers all its buffer. */
void clr_array_set_limits(const claret_array *array, clr_limits limits);
/* The number of a mask's true elements, or -1 if that is not known. */
int64_t clr_mask_count(const claret_array *mask);
void clr_mask_set_count(const claret_array *mask, int64_t count);
void clr_follow_integer_limits(const clr_statement *statement);

/* Brings the target's limits up to date, as the statement is recorded. */
static inline void clr_follow_limits(const clr_statement *statement)
{
    clr_resource *root = statement->target.buffer->resource.root;
    if (clr_is_integer(statement->target.dtype))
        clr_follow_integer_limits(statement);
    else
        atomic_store_explicit(&root->limits, 0, memory_order_relaxed);
}

#endif
