/* Gives trees to the graph, or fuses them into a pattern that runs at once. */
#ifndef CLR_GRAPH_TREES_TREES_H
#define CLR_GRAPH_TREES_TREES_H

#include "expr/lower.h"
#include "graph/tape.h"
#include "patterns/skeleton.h"

/* target[...] = value, checked, with the value in the target's dtype. It owns both. */
typedef struct clr_store {
    claret_array *target;
    claret_expr *value;
} clr_store;

CLARET_MUST_USE claret_status clr_store_prepare(clr_store *store, const claret_array *target,
                                                claret_expr *value);
void clr_store_free(clr_store *store);

/* Lists the axes of the node's value as NumPy would lay them out, slowest first. */
const int *clr_node_order(int *order, const claret_expr *node);
/* An array for the node's value, with its axes in that order and no memory yet. */
CLARET_MUST_USE claret_status clr_allocate_result(claret_array **out, claret_queue *queue,
                                                  const claret_expr *node);

static inline clr_input clr_number_input(claret_dtype dtype, const clr_number *number)
{
    uint64_t first =
        clr_is_inexact(dtype) ? clr_float_bits(number->real, dtype) : (uint64_t)number->integer;
    uint64_t second = clr_is_complex(dtype) ? clr_float_bits(number->imag, dtype) : 0;
    return (clr_input){CLR_INPUT_NUMBER, dtype, NULL, NULL, {first, second}};
}

/* Whether the graph can move elements of this dtype. The map pattern moves the bits of any. */
bool clr_is_recordable(const claret_queue *queue, claret_dtype dtype);
/* target[...] = source, for arrays of one dtype whose shapes and queues have been checked. */
CLARET_MUST_USE claret_status clr_record_copy(claret_queue *queue, const claret_array *target,
                                              const claret_array *source);
/* A new array on the source's queue, with its axes in `order`. Unless the dtypes are the same, both
 * are numbers. */
CLARET_MUST_USE claret_status clr_record_cast(claret_array **out, const claret_array *source,
                                              claret_dtype dtype, const int *order);

/* The array itself if it is dense with its axes in `order`, and otherwise such a copy. */
CLARET_MUST_USE claret_status clr_reorder(claret_array **out, const claret_array *source,
                                          const int *order);

/* A call that records several stores, and may do other things between them. They are fused with
 * each other even on a queue that does not defer. It starts as zeros but for its queue. */
typedef struct clr_tree_call {
    claret_queue *queue;
    size_t operations;
    bool is_due; /* it has to end with clr_graph_catch_up */
} clr_tree_call;

/* Records one store, whose exponents have been checked, as part of such a call. After a failure the
 * target is as it was. */
CLARET_MUST_USE claret_status clr_record_store(clr_tree_call *call, const clr_store *store);

/* Records the stores in order. */
CLARET_MUST_USE claret_status clr_run(claret_queue *queue, const clr_store *stores, size_t count);

/* The same, for stores on this queue whose exponents have been checked. */
CLARET_MUST_USE claret_status clr_run_unchecked(claret_queue *queue, const clr_store *stores,
                                                size_t count);
/* Fails if the tree raises integers to a negative power. It waits, if the tree has_exponents. */
CLARET_MUST_USE claret_status clr_check_exponents(claret_queue *queue, const claret_expr *node);

/* Runs a pattern on elements, which last for the call. */
typedef claret_status clr_consumer(claret_queue *queue, const clr_elements *elements, void *user);

/* Fuses number nodes into one snippet, with an output for each, over their common shape. Whatever
 * cannot be fused is computed first. */
CLARET_MUST_USE claret_status clr_run_fused(claret_queue *queue, const claret_expr *const *nodes,
                                            size_t count, clr_consumer *consume, void *user);

/* The same for the operand of a reduction, whose snippet gives that reduction's totals. */
CLARET_MUST_USE claret_status clr_run_totals(claret_queue *queue, const claret_expr *reduction,
                                             clr_consumer *consume, void *user);

/* The node's value as an array: its own, or else a new one. */
CLARET_MUST_USE claret_status clr_node_to_array(claret_array **out, claret_queue *queue,
                                                const claret_expr *node);
/* Replaces a NULL queue by that of the first of the nodes that has one. */
CLARET_MUST_USE claret_status clr_choose_queue(claret_queue **queue,
                                               const claret_expr *const *nodes, size_t count);

#endif
