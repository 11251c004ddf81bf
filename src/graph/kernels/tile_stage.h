/* What halo_tiles.c and tile_stage.c share while they write one kernel. */
#ifndef CLR_GRAPH_KERNELS_TILE_STAGE_H
#define CLR_GRAPH_KERNELS_TILE_STAGE_H

#include "graph/kernels/source.h"

typedef struct clr_cell_range {
    int axis;
    size_t word;
} clr_cell_range;

typedef struct clr_tile_writer {
    const clr_mesh *mesh;
    const clr_halo_tiling *tiling;
    const clr_pipeline *pipeline; /* for a mesh of three dimensions, or NULL */
    clr_parameter_lists *lists;
    clr_support *support;
    clr_text before, turn; /* what comes before the kernel's loop, and what is in it */
    int exchanges;
    clr_cell_range ranges[64];
    size_t range_count;

    /* Of the stage that is being written. */
    const clr_mesh_stage *placed;
    const clr_pipeline_stage *piped;
    clr_exchange exchange;
    clr_text ahead; /* its loads for the next step of a pipeline */
} clr_tile_writer;

void clr_write_tile_stage(clr_tile_writer *w);
/* Each gives the place among the kernel's parameters. */
size_t clr_add_tile_word(const clr_tile_writer *w, int64_t value);
size_t clr_add_tile_block(const clr_tile_writer *w, int block, bool write);

#endif
