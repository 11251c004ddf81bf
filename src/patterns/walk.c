/* Plans and launches a walk: a map over single elements, for gathers and scatters. */
#include "patterns/walk.h"

#include "base/alloc.h"
#include "program/launch/group_limit.h"

extern const char clr_walk_cl[];

enum {
    USUAL_RANK = 6,
    LEAST_CPU_SHARE = 8192, /* elements; less is not worth waking a core */
    LOADS_IN_FLIGHT = 4,
};

typedef struct walk_plan {
    int64_t count, share;
} walk_plan;

/* Adds outer loops that run once. */
static void pad_loops(clr_iteration *loops, int ndim)
{
    int added = ndim - loops->ndim;
    if (added <= 0) return;
    memmove(loops->extents + added, loops->extents, loops->ndim * sizeof *loops->extents);
    memmove(loops->strides + added, loops->strides, loops->ndim * sizeof *loops->strides);
    memset(loops->strides, 0, added * sizeof *loops->strides);
    for (int loop = 0; loop < added; loop++)
        loops->extents[loop] = 1;
    loops->ndim = ndim;
}

static void plan_loops(clr_skeleton *skeleton, const clr_walk_job *job)
{
    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < job->count; i++)
        layouts[i] = job->operands[i].layout;
    clr_iteration_start(&skeleton->loops, job->count);
    clr_iteration_add(&skeleton->loops, job->shape, UINT32_MAX,
                      clr_order_axes(order, job->shape.ndim, CLARET_ORDER_C), layouts);
    if (clr_shape_count(job->shape) <= CLR_SHORT_WALK) pad_loops(&skeleton->loops, USUAL_RANK);
    skeleton->lane_axis = skeleton->loops.ndim - 1;
    clr_skeleton_choose_lanes(skeleton, 1, job->count);
}

static claret_status plan_and_launch(claret_queue *queue, const clr_walk_job *job)
{
    walk_plan plan = {clr_shape_count(job->shape), LOADS_IN_FLIGHT};
    if (!plan.count) return CLARET_OK;
    clr_skeleton skeleton;
    CLR_TRY(clr_skeleton_start(&skeleton, queue, CLR_PATTERN_MAP, job->snippet, job->operands,
                               job->input_count));
    plan_loops(&skeleton, job);

    const clr_tuning *tuning = &skeleton.tuning;
    if (job->in_order)
        plan.share = plan.count;
    else if (!tuning->gpu_shape)
        plan.share = CLR_MAX(clr_divide_up(plan.count, tuning->busy_groups), LEAST_CPU_SHARE);
    clr_kernel_shape shape = {.entry = "walk",
                              .source = clr_walk_cl,
                              .constants = &(clr_constant){"PACKS", LOADS_IN_FLIGHT},
                              .constant_count = 1,
                              .plan = &plan,
                              .plan_bytes = sizeof plan,
                              .groups = clr_divide_up(plan.count, plan.share * tuning->map_group),
                              .group_size = tuning->map_group};
    return clr_skeleton_launch(&skeleton, &shape);
}

claret_status clr_walk(claret_queue *queue, const clr_walk_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, job));
}
