/* Writes that take effect together or not at all.
 *
 * Each is recorded in the graph after a copy of what it overwrites. On success those old versions
 * are dropped, and so are never computed unless something made the graph run in between. */
#ifndef CLR_EVAL_TRANSACTION_H
#define CLR_EVAL_TRANSACTION_H

#include "graph/trees/trees.h"

/* It starts as zeros but for the queue of its call. */
typedef struct clr_transaction {
    clr_tree_call call;
    clr_store *undoing; /* the stores that would put the old versions back, oldest first */
    size_t count, capacity;
} clr_transaction;

/* An array that has no memory unless the graph has to store it, whatever its size and its queue's
 * allocator. It is dense, with its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_array_temporary(claret_array **out, claret_queue *queue,
                                                  claret_dtype dtype, claret_shape shape,
                                                  const int *order);
/* Such an array, holding the node's present value. */
CLARET_MUST_USE claret_status clr_transaction_copy(claret_array **out, clr_transaction *t,
                                                   claret_expr *node);

/* Holds the target's old version, before a write that the caller makes. */
CLARET_MUST_USE claret_status clr_transaction_hold(clr_transaction *t, const claret_array *target);
/* Lets go of all but the first `count`, as when that write has failed and changed nothing. */
void clr_transaction_keep_first(clr_transaction *t, size_t count);
/* target[...] = value. It need not be undoable if nothing can fail after it. */
CLARET_MUST_USE claret_status clr_transaction_write(clr_transaction *t, const claret_array *target,
                                                    claret_expr *value, bool is_undoable);
/* Undoes the writes if `status` is a failure, and returns the outcome. The caller lets go of its
 * temporaries first, or they might be stored. */
CLARET_MUST_USE claret_status clr_transaction_end(clr_transaction *t, claret_status status);

/* Makes all the stores or none, with their values read as they were before the call. */
CLARET_MUST_USE claret_status clr_store_together(claret_queue *queue, const clr_store *stores,
                                                 size_t count);

#endif
