/* The ways in which a loop's turns can be run. Each gives the bits of one turn after another. */
#ifndef CLR_GRAPH_LOOPS_FORMS_H
#define CLR_GRAPH_LOOPS_FORMS_H

#include "graph/loops/mesh.h"

typedef enum clr_loop_form {
    CLR_NO_LOOP,       /* or one whose turns cannot share a plan */
    CLR_TURN_BY_TURN,  /* the same launches for each turn */
    CLR_IN_ONE_GROUP,  /* one work-group runs all turns, with a barrier after each stage */
    CLR_IN_A_MEETING,  /* several do that together */
    CLR_WALKED,        /* each work-item takes its own elements through all turns */
    CLR_IN_HALO_TILES, /* each work-group takes a tile through several turns, with its halo */
    CLR_IN_BANDS       /* each core takes a band of rows through several turns, in its cache */
} clr_loop_form;

typedef struct clr_loop_plan {
    clr_loop_form form;
    int64_t most_turns; /* for one launch */
    /* For each block, the one whose memory it has in the next turn. Those that are not needed have
     * -1. Halo tiles trade blocks once for each launch instead. */
    int *next_blocks;
    size_t turns_word;  /* a launch's number of turns; the first of them follows */
    bool reads_numbers; /* a kernel takes the numbers of all turns, as one more block */
} clr_loop_plan;

/* What the forms on a mesh need while their kernel is written. */
typedef struct clr_mesh_plan {
    clr_mesh mesh;
    clr_halo_tiling tiling;
    clr_banding banding;
} clr_mesh_plan;

/* forms.c: it may replace the turn's plan. The caller frees the mesh and the loop's blocks, after a
 * failure too. */
CLARET_MUST_USE claret_status clr_choose_loop_form(clr_loop_plan *loop, clr_mesh_plan *mesh,
                                                   clr_planner *planner);

/* rotation.c: false if some result could not stay in the block where the turn leaves it. */
bool clr_rotate_blocks(int *next_blocks, const clr_planner *planner);
bool clr_blocks_take_turns(const int *next_blocks, int a, int b);
int64_t clr_block_bytes(const clr_planner *planner, int block);
/* By which the block's memory moves in each turn. */
int64_t clr_block_step(const clr_planner *planner, int block);

/* walk.c: the most turns for which each point of a turn's only stage depends on nothing but the
 * same point of earlier turns. Marks the values that can then stay in registers. */
int64_t clr_find_walk(clr_stage *stage, const clr_planner *planner, const int *next_blocks);
/* Whether the two touch the same elements at each point, so many bytes apart. */
bool clr_reference_follows(const clr_stage *stage, const clr_reference *a, const clr_reference *b,
                           int64_t apart);

/* line_tiles.c: marks what the walk of this nest's stage is to move through local memory. */
void clr_choose_line_tiles(clr_stage *stage, const clr_nest *nest, const int *next_blocks);

#endif
