/* A stage whose loads cross its stores in memory, as in a + b.T. It runs as the tiled map. */
#ifndef CLR_GRAPH_KERNELS_TILED_H
#define CLR_GRAPH_KERNELS_TILED_H

#include "graph/kernels/source.h"

typedef struct clr_tiled_stage clr_tiled_stage;

bool clr_stage_needs_tiles(const clr_nest *nest);
/* Adds its numbers to the lists, and a block for each of its operands. Release it with free(). */
CLARET_MUST_USE claret_status clr_tiled_stage_create(clr_tiled_stage **out,
                                                     clr_parameter_lists *lists,
                                                     const clr_nest *nest);
CLARET_MUST_USE claret_status clr_tiled_stage_launch(const clr_tiled_stage *tiled,
                                                     claret_queue *queue, const int64_t *words,
                                                     claret_buffer *const *blocks,
                                                     const clr_block_use *uses);

#endif
