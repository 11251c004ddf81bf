/* Reduces all the elements to one result. Packs run along the last loop, and their lanes are
 * combined in the end. A long reduction is split, and a further pass reduces the partial totals. */
#include "patterns/reduce.h"

#include "base/alloc.h"
#include "patterns/rows.h"
#include "program/launch/group_limit.h"

extern const char clr_reduce_cl[];

enum {
    LEAST_GPU_RUN = 8,     /* packs for each work-item; less is not worth another pass */
    GPU_TOTALS_BYTES = 64, /* for one work-item's lanes */
};

/* Plan, in reduce.cl. */
typedef struct reduce_plan {
    int64_t steps, whole_steps; /* packs; those before a ragged one */
    int64_t span, splits;
    int64_t team; /* GPU: log2 of the work-items on one split. CPU: splits for a work-item. */
    uint64_t parameter;
} reduce_plan;

typedef struct reduce_pass {
    clr_skeleton skeleton;
    const clr_reducer *reducer;
    int batch; /* packs that a GPU loads at once */
    reduce_plan plan;
    int64_t groups;
} reduce_pass;

static void choose_lanes(reduce_pass *p)
{
    clr_skeleton *skeleton = &p->skeleton;
    const clr_tuning *tuning = &skeleton->tuning;
    skeleton->lane_axis = skeleton->loops.ndim - 1;
    int lanes = tuning->reduce_lanes;
    int64_t local_share = tuning->local_bytes / 2 / tuning->reduce_group;
    if (tuning->gpu_shape)
        lanes = clr_halve_to_fit(lanes, p->reducer->total_bytes,
                                 CLR_MIN(GPU_TOTALS_BYTES, local_share));
    clr_rows_choose_lanes(skeleton, 0, lanes, skeleton->input_count);
}

/* Splits as finely as it takes to fill the device, within these bounds on the steps of a split. */
static void choose_span(reduce_pass *p, int64_t least, int64_t most, int64_t multiple)
{
    reduce_plan *plan = &p->plan;
    int64_t splits = CLR_MAX(p->skeleton.tuning.busy_groups, clr_divide_up(plan->steps, most));
    least = CLR_MAX(least, clr_rows_least_span(&p->skeleton, 0, p->reducer->total_bytes));
    splits = CLR_MAX(CLR_MIN(splits, plan->steps / least), 1);
    plan->span = CLR_MAX(clr_divide_up(clr_divide_up(plan->steps, splits), multiple), 1) * multiple;
    plan->splits = CLR_MAX(clr_divide_up(plan->steps, plan->span), 1);
}

static void plan_for_gpu(reduce_pass *p)
{
    const clr_tuning *tuning = &p->skeleton.tuning;
    int scale = p->skeleton.lanes == 1 ? 2 : 1; /* without vectors, more loads fill the same time */
    p->batch = tuning->reduce_batch * scale;
    int team = clr_power_of_two(clr_divide_up(p->plan.steps, p->batch), tuning->reduce_group);
    p->plan.team = __builtin_ctz((unsigned)team);
    int64_t run = (int64_t)tuning->row_run * scale;
    choose_span(p, team * CLR_MIN(run, LEAST_GPU_RUN), team * run, (int64_t)team * p->batch);
    p->groups = p->plan.splits;
}

static void plan_for_cpu(reduce_pass *p)
{
    const clr_tuning *tuning = &p->skeleton.tuning;
    reduce_plan *plan = &p->plan;
    p->batch = 1;
    int64_t worthwhile = clr_divide_up(CLR_LEAST_CPU_SHARE, p->skeleton.lanes);
    choose_span(p, CLR_MIN(tuning->row_run, worthwhile), tuning->row_run, 1);
    plan->team = CLR_MAX(clr_divide_up(plan->splits, tuning->busy_groups),
                         clr_divide_up(worthwhile, plan->span));
    p->groups = clr_divide_up(plan->splits, plan->team);
}

static void plan_pass(reduce_pass *p)
{
    const clr_skeleton *skeleton = &p->skeleton;
    choose_lanes(p);
    int64_t steps = clr_count_packs(skeleton, 0, skeleton->loops.ndim);
    p->plan = (reduce_plan){.steps = steps,
                            .whole_steps = steps - clr_has_ragged_pack(skeleton),
                            .parameter = p->reducer->parameter};
    if (skeleton->tuning.gpu_shape)
        plan_for_gpu(p);
    else
        plan_for_cpu(p);
}

static claret_status launch(const reduce_pass *p)
{
    clr_kernel_shape shape = {.entry = "reduce",
                              .source = clr_reduce_cl,
                              .constants = &(clr_constant){"BATCH", p->batch},
                              .constant_count = 1,
                              .plan = &p->plan,
                              .plan_bytes = sizeof p->plan,
                              .groups = p->groups,
                              .group_size = p->skeleton.tuning.reduce_group};
    return clr_skeleton_launch(&p->skeleton, &shape);
}

static claret_status run_passes(reduce_pass *p, clr_operand *operands, claret_shape shape);

/* Sends this pass to scratch memory, and turns `p` into the pass that reduces that. */
static claret_status run_split(reduce_pass *p, clr_operand *operands)
{
    clr_skeleton *skeleton = &p->skeleton;
    clr_layout layout;
    clr_layout_dense(&layout, CLARET_SHAPE(p->plan.splits), p->reducer->total_bytes, NULL);
    claret_buffer *partials;
    CLR_TRY(clr_queue_allocate(&partials, skeleton->queue, (size_t)clr_layout_span(&layout).high));
    clr_operand next[] = {{partials, &layout, "Total"}, operands[skeleton->input_count]};
    operands[skeleton->input_count] = next[0];
    claret_status status = launch(p);

    skeleton->snippet = &clr_identity_snippet;
    skeleton->operands = next;
    skeleton->input_count = 1;
    if (!status) status = run_passes(p, next, clr_layout_shape(&layout));
    skeleton->operands = operands;
    claret_buffer_release(partials);
    return status;
}

static claret_status run_passes(reduce_pass *p, clr_operand *operands, claret_shape shape)
{
    size_t inputs = p->skeleton.input_count;
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i <= inputs; i++)
        layouts[i] = operands[i].layout;
    /* The position has no memory, and so no say in the order. */
    int order[CLARET_MAX_DIMS];
    clr_layout_order(order, (int)shape.ndim, layouts,
                     inputs - (inputs && !operands[inputs - 1].buffer));
    clr_iteration_start(&p->skeleton.loops, inputs + 1);
    clr_iteration_add(&p->skeleton.loops, shape, UINT32_MAX, order, layouts);
    plan_pass(p);
    return p->plan.splits > 1 ? run_split(p, operands) : launch(p);
}

static claret_status plan_and_launch(claret_queue *queue, const clr_reduce_job *job)
{
    clr_layout position;
    clr_operand operands[CLR_MOST_OPERANDS];
    size_t inputs = clr_list_inputs(operands, &position, &job->elements);
    /* A layout's item is the size of its operand in a pack, and the output's lanes are totals. */
    clr_layout output = {.item = job->reducer->total_bytes, .offset = job->output->layout.offset};
    operands[inputs] = (clr_operand){job->output->buffer, &output, "Total"};

    reduce_pass p;
    CLR_TRY(clr_skeleton_start(&p.skeleton, queue, CLR_PATTERN_MAP, job->elements.snippet, operands,
                               inputs));
    p.skeleton.extra = &job->reducer->code;
    p.reducer = job->reducer;
    return run_passes(&p, operands, job->elements.shape);
}

claret_status clr_reduce(claret_queue *queue, const clr_reduce_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, job));
}
