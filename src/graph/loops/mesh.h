/* A turn of stencils, laid on one mesh. Each array that the loop changes is a field on that mesh.
 * Each point of a stage has a cell, where it stores, and it loads from cells a fixed shift away.
 * The mesh wraps around, so a periodic edge is a short shift like any other. */
#ifndef CLR_GRAPH_LOOPS_MESH_H
#define CLR_GRAPH_LOOPS_MESH_H

#include "graph/kernels/nest.h"

enum { CLR_MESH_AXES = 3, CLR_MOST_FIELDS = 32, CLR_MOST_MESH_STAGES = 24 };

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

/* halo.c */

typedef struct clr_halo_tiling {
    int lanes;                /* the cells of a work-item, along the first axis */
    int items[CLR_MESH_AXES]; /* a work-group's work-items */
    int below[CLR_MESH_AXES]; /* the cells of the halo that come before the core */
    int core[CLR_MESH_AXES];  /* the cells that are stored */
    int turns;
    int64_t tiles;
    uint64_t bytes; /* that a launch moves */
} clr_halo_tiling;

/* False if the turns are as fast one by one. */
bool clr_choose_halo_tiling(clr_halo_tiling *out, const clr_mesh *mesh);
/* How far along the first axis the stage loads this field from other work-items; INT_MAX if it
 * does so along other axes, and 0 if not at all. */
int clr_exchanged_lanes(const clr_mesh_stage *stage, int field);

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
