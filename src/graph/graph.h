/* The graph: each queue's pending work. A call records statements, and whatever needs their values
 * has them scheduled and submitted. */
#ifndef CLR_GRAPH_GRAPH_H
#define CLR_GRAPH_GRAPH_H

#include "graph/tape.h"

/* Adds a statement, whose arrays are in the queue's context. It sets `*is_due`, and never clears
 * it, when the call that is recording has to end with clr_graph_catch_up. A dense target that has
 * no buffer is given one, which the caller releases. */
CLARET_MUST_USE claret_status clr_graph_record(bool *is_due, claret_queue *queue,
                                               clr_statement *statement);

/* Ends such a call. It submits what may not stay pending: work on memory that others can see, all
 * work of a queue that does not defer, and the oldest work of a long tape. The call lets go of its
 * temporaries first, or they would be stored. */
CLARET_MUST_USE claret_status clr_graph_catch_up(claret_queue *queue);

/* Records one statement as a whole call. */
CLARET_MUST_USE claret_status clr_graph_record_call(claret_queue *queue, clr_statement *statement);
/* The same, with a new array as the target, of which the statement has only the dtype. The array is
 * dense with its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_graph_record_result(claret_array **out, claret_queue *queue,
                                                      clr_statement *statement, claret_shape shape,
                                                      const int *order);

#endif
