/* A batch is a tape that has been taken from its graph to be run. Its buffers' `is_dropped` says
 * that nothing after the batch can see their values. */
#ifndef CLR_GRAPH_BATCH_H
#define CLR_GRAPH_BATCH_H

#include "graph/tape.h"
#include "runtime/failure.h"

/* Submits the batch. A statement that cannot be run marks what it should have written, and what is
 * computed from that, and the next wait reports it. `*first` receives the first such failure,
 * unless it has one already. */
void clr_batch_run(clr_failure **first, claret_queue *queue, const clr_tape *batch);

#endif
