/* A batch is a tape that has been taken from its graph to be run. Its buffers' `is_dropped` says
 * that nothing after the batch can see their values. */
#ifndef CLR_GRAPH_BATCH_H
#define CLR_GRAPH_BATCH_H

#include "graph/loops/find.h"
#include "runtime/failure.h"

/* Submits the batch. A statement that cannot be run marks what it should have written, and what is
 * computed from that, and the next wait reports it. `*first` receives the first such failure,
 * unless it has one already. The loop is one that is known to be in the batch; or without turns,
 * it gives the period of one that may go on from the start. */
void clr_batch_run(clr_failure **first, claret_queue *queue, const clr_tape *batch, clr_loop loop);

#endif
