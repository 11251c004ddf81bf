/* Finds the box of a stage in which no bounds begin or end. A CPU runs it with no test and no
 * masked load, which some processors lack and others run four times as slowly as a plain one. */
#include "graph/kernels/interior.h"

#include "base/alloc.h"

enum { SHORTEST_RUN = 32 };
/* The rest of the stage is run an element at a time. */
static const double LEAST_SHARE = 0.85;

static bool holds_middle_along(const clr_stage *stage, const clr_bounds *box, int axis)
{
    int64_t middle = stage->domain.extents[axis] / 2;
    return box->low[axis] <= middle && middle < box->high[axis];
}

bool clr_holds_interior(const clr_stage *stage, int bounds)
{
    for (int axis = 0; axis < stage->domain.ndim; axis++)
        if (!holds_middle_along(stage, &stage->bounds[bounds], axis)) return false;
    return true;
}

static void keep_within(clr_bounds *interior, const clr_stage *stage, const clr_bounds *box)
{
    for (int axis = 0; axis < stage->domain.ndim; axis++) {
        interior->low[axis] = CLR_MAX(interior->low[axis], box->low[axis]);
        interior->high[axis] = CLR_MIN(interior->high[axis], box->high[axis]);
    }
}

/* One axis is enough to part two boxes. */
static void keep_clear(clr_bounds *interior, const clr_stage *stage, const clr_bounds *box)
{
    int axis = 0;
    while (holds_middle_along(stage, box, axis))
        axis++;
    if (box->low[axis] > stage->domain.extents[axis] / 2)
        interior->high[axis] = CLR_MIN(interior->high[axis], box->low[axis]);
    else
        interior->low[axis] = CLR_MAX(interior->low[axis], box->high[axis]);
}

bool clr_find_interior(clr_span *spans, const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    if (nest->planner->tuning.gpu_shape || nest->reduces || !stage->bounds_count) return false;
    clr_bounds interior = {0};
    memcpy(interior.high, stage->domain.extents, (size_t)stage->domain.ndim * sizeof(int64_t));
    for (int i = 0; i < (int)stage->bounds_count; i++)
        (clr_holds_interior(stage, i) ? keep_within : keep_clear)(&interior, stage,
                                                                  &stage->bounds[i]);
    double share = 1;
    for (int loop = 0; loop < nest->ndim; loop++) {
        int axis = nest->axes[loop];
        /* An axis that is cut is never merged with another. */
        bool is_cut =
            axis >= 0 && interior.high[axis] - interior.low[axis] < stage->domain.extents[axis];
        spans[loop] = is_cut ? (clr_span){interior.low[axis], interior.high[axis]}
                             : (clr_span){0, nest->extents[loop]};
        share *= (double)(spans[loop].high - spans[loop].low) / (double)nest->extents[loop];
    }
    clr_span run = spans[nest->lane_loop];
    return share >= LEAST_SHARE && run.high - run.low >= SHORTEST_RUN;
}
