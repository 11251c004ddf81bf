/* A turn of stencils, laid on one mesh. Each array that the loop changes is a field on that mesh.
 * Each point of a stage has a cell, where it stores, and it loads from cells a fixed shift away.
 * The mesh wraps around, so a periodic edge is a short shift like any other. */
#ifndef CLR_GRAPH_LOOPS_MESH_H
#define CLR_GRAPH_LOOPS_MESH_H

#include "graph/kernels/nest.h"

enum {
    CLR_MESH_AXES = 3,
    CLR_MOST_FIELDS = 32,
    CLR_MOST_MESH_STAGES = 24,
    CLR_MOST_MESH_REFERENCES = 120,
};

/* A storage that changes during the loop. It is dense, and may be smaller than the mesh. */
typedef struct clr_field {
    int head;
    claret_dtype dtype;
    int64_t item, extents[CLR_MESH_AXES], strides[CLR_MESH_AXES];
    int source; /* the field whose values it starts the next turn with, or -1 if a turn makes it */
} clr_field;

/* A load or a store of a field. */
typedef struct clr_cell_access {
    int field; /* or -1 for a reference to something else */
    int shift[CLR_MESH_AXES];
    int64_t low[CLR_MESH_AXES], length[CLR_MESH_AXES]; /* the cells that make it */
} clr_cell_access;

typedef struct clr_mesh_stage {
    const clr_stage *stage;
    int axes[CLR_MESH_AXES]; /* of its domain, along each of the mesh's; or -1 where it is thin */
    int64_t corner[CLR_MESH_AXES], lengths[CLR_MESH_AXES];
    clr_cell_access *accesses; /* one for each reference */
} clr_mesh_stage;

/* What a turn leaves for the next, in the block of one of the batch's buffers. */
typedef struct clr_mesh_state {
    int buffer, field;
} clr_mesh_state;

/* The axes beyond its rank have a length of 1. */
typedef struct clr_mesh {
    const clr_planner *planner;
    int rank;
    int64_t extents[CLR_MESH_AXES];
    clr_field fields[CLR_MOST_FIELDS];
    clr_mesh_state states[CLR_MOST_FIELDS];
    clr_mesh_stage stages[CLR_MOST_MESH_STAGES];
    int field_count, state_count, stage_count;
    int weight;
} clr_mesh;

/* The plan must keep places. False if the turn does not lie on a mesh, or for lack of memory. The
 * mesh is to be freed either way. */
bool clr_mesh_lay(clr_mesh *mesh, const clr_planner *planner);
void clr_mesh_free(clr_mesh *mesh);

/* pipeline.c */

enum { CLR_MOST_DELAY_LINES = 64 };

/* The newest planes of a field, as one stage left it. At each step of the pipeline they move one
 * place along, and the first is `lag` planes behind the one that is being loaded. */
typedef struct clr_delay_line {
    int field, lag, depth;
} clr_delay_line;

typedef struct clr_pipeline_stage {
    const clr_mesh_stage *placed;
    int lag;
    int before[CLR_MOST_FIELDS], after[CLR_MOST_FIELDS]; /* each field's delay line, or -1 */
} clr_pipeline_stage;

/* The lines that are loaded from memory are those with no lag. */
typedef struct clr_pipeline {
    clr_delay_line lines[CLR_MOST_DELAY_LINES];
    clr_pipeline_stage stages[CLR_MOST_MESH_STAGES];
    int line_count, stage_count;
    int lag; /* the greatest */
} clr_pipeline;

/* False if so many turns make it too long. */
bool clr_lay_pipeline(clr_pipeline *pipeline, const clr_mesh *mesh, int turns);

/* exchange.c */

/* A tile's first axis runs along a work-item's lanes, its second along a row of work-items, and its
 * third from plane to plane. */
static inline int clr_mesh_axis_of_tile(const clr_mesh *mesh, int axis)
{
    return (axis + (mesh->rank == 3)) % CLR_MESH_AXES;
}

/* A plane of a field that work-items pass to one another before a stage. */
typedef struct clr_offer {
    int field, plane; /* the plane is counted from the stage's own */
    int lanes;        /* that others want at each end, or INT_MAX for all */
    int byte;         /* of a cell's share of local memory */
} clr_offer;

typedef struct clr_exchange {
    clr_offer offers[CLR_MOST_MESH_REFERENCES];
    int count, bytes;
} clr_exchange;

void clr_plan_exchange(clr_exchange *exchange, const clr_mesh *mesh, const clr_mesh_stage *placed);
/* The offer that a load takes, or NULL if it stays within its work-item's own cell of a plane. */
const clr_offer *clr_find_offer(const clr_exchange *exchange, const clr_mesh *mesh,
                                const clr_cell_access *access);

/* halo.c */

typedef struct clr_halo_tiling {
    int lanes;      /* the cells of a work-item */
    int group, row; /* work-items */
    int exchanged,
        halves; /* a cell's bytes in each half of local memory, of which there may be one */
    /* Along each of the tile's axes. */
    int below[CLR_MESH_AXES]; /* the cells of the halo that come before the core */
    int core[CLR_MESH_AXES];  /* the cells that are stored */
    int turns;
    int64_t tiles;
    uint64_t bytes; /* that a launch moves */
} clr_halo_tiling;

/* False if the turns are as fast one by one. */
bool clr_choose_halo_tiling(clr_halo_tiling *out, const clr_mesh *mesh);

/* bands.c */

typedef struct clr_banding {
    int64_t count;
    int turns;
    /* The rows by which each stage keeps clear of a band's edges, in the first turn. The last is
     * for the first stage of the second turn. */
    int margins[CLR_MOST_MESH_STAGES + 1];
} clr_banding;

bool clr_choose_banding(clr_banding *out, const clr_mesh *mesh, const int *next_blocks);
/* Divides one of the mesh's stages among the bands. */
void clr_divide_into_bands(clr_nest *nest, const clr_banding *banding, const clr_mesh *mesh,
                           int place);

#endif
