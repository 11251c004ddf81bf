/* A stage's loops as the device runs them: merged, and divided among work-items and lanes. */
#ifndef CLR_GRAPH_KERNELS_NEST_H
#define CLR_GRAPH_KERNELS_NEST_H

#include "graph/plan/planner.h"
#include "graph/plan/product_tiles.h"

enum { CLR_MOST_NESTED = CLR_MOST_AXES + 2, CLR_PLAN_FIELDS = 7, CLR_GPU_WALK_GROUP = 64 };

typedef enum clr_nest_use {
    CLR_ALONE,
    CLR_IN_SEQUENCE,   /* one group maps all of it */
    CLR_AMONG_MEMBERS, /* in a sequence, its groups are dealt to the members of a meeting */
    CLR_IN_A_WALK,
    CLR_IN_A_BAND
} clr_nest_use;

typedef struct clr_nest {
    const clr_planner *planner;
    const clr_stage *stage;
    bool reduces, down_columns;
    int ndim, kept; /* the loops that select a result come first; without a reduction, all do */
    int64_t extents[CLR_MOST_NESTED];
    int axes[CLR_MOST_NESTED]; /* the innermost axis of the domain in each loop, or -1 */

    int lane_loop;
    int width, lane_step; /* a piece has so many lanes, so many elements apart */
    int packed_loop;      /* that is cut into such pieces, or -1 */
    int batch;            /* pieces that a work-item takes at once */
    bool is_wide;         /* 32 bits cannot hold every offset and count */
    clr_nest_use use;
    int64_t plan[CLR_PLAN_FIELDS];
    int plan_count;
    clr_product_tile tile;
    int group;
    int64_t groups;
} clr_nest;

/* False for a stage that has nothing left to store. */
bool clr_nest_merge(clr_nest *nest, const clr_planner *planner, const clr_stage *stage);
void clr_nest_divide(clr_nest *nest, clr_nest_use use);

static inline bool clr_is_product_nest(const clr_nest *nest)
{
    return nest->reduces && clr_product_of(nest->stage);
}

int64_t clr_nest_stride(const clr_nest *nest, const clr_reference *reference, int loop);
int64_t clr_nest_pieces(const clr_nest *nest, int loop);
int64_t clr_nest_points(const clr_nest *nest);
/* About how many move to and from memory. */
uint64_t clr_nest_bytes(const clr_nest *nest);
/* Whether the bounds cut this loop short. */
bool clr_nest_is_cut(const clr_nest *nest, int bounds, int loop);
/* Whether a GPU can move `width` lanes of it as aligned vectors. */
bool clr_nest_is_vector(const clr_nest *nest, const clr_reference *reference, int width);
int clr_block_of(const clr_planner *planner, const clr_reference *reference);
bool clr_is_in_a_window(const clr_planner *planner, const clr_reference *reference);

#endif
