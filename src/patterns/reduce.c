/* The loops are the kept axes, then the reduced ones. Packs run along the last of either: down
 * columns, where each lane is a result, or along rows, where lanes are combined in the end. Long
 * reductions are split, and a further pass reduces the partial totals. */
#include "patterns/reduce.h"

#include "base/alloc.h"
#include "patterns/rows.h"

extern const char clr_reduce_cl[];

enum {
    LEAST_GPU_RUN = 8,     /* packs for each work-item; less is not worth another pass */
    GPU_TOTALS_BYTES = 64, /* for one work-item's lanes */
    CPU_STRIP_BYTES = 16384,
};

/* Plan, in reduce.cl. */
typedef struct reduce_plan {
    int64_t kept_packs;
    int64_t steps, whole_steps; /* packs along the reduced loops; those before a ragged one */
    int64_t span, splits, split_stride;
    int64_t blocks; /* groups (GPU) or strips (CPU) across the kept loops */
    int64_t team;   /* GPU: log2 of the work-items on one result. CPU: pieces for a work-item. */
    uint64_t parameter;
} reduce_plan;

typedef struct reduce_pass {
    clr_skeleton skeleton;
    const clr_reducer *reducer;
    int kept;  /* loops */
    int batch; /* packs loaded at once (GPU), or in a strip (CPU) */
    reduce_plan plan;
    int64_t groups;
} reduce_pass;

static bool is_down_columns(const reduce_pass *p)
{
    return p->skeleton.lane_axis < p->kept;
}

static void choose_lanes(reduce_pass *p)
{
    clr_skeleton *skeleton = &p->skeleton;
    const clr_tuning *tuning = &skeleton->tuning;
    bool columns = clr_rows_lie_in_columns(skeleton, p->kept);
    skeleton->lane_axis = (columns ? p->kept : skeleton->loops.ndim) - 1;
    int lanes = tuning->reduce_lanes;
    int64_t local_share = tuning->local_bytes / 2 / tuning->reduce_group;
    if (tuning->gpu_shape)
        lanes = clr_halve_to_fit(lanes, p->reducer->total_bytes,
                                 CLR_MIN(GPU_TOTALS_BYTES, local_share));
    clr_rows_choose_lanes(skeleton, p->kept, lanes, skeleton->input_count);
}

/* Splits as finely as it takes to fill the device, within these bounds on the steps of a split. */
static void choose_span(reduce_pass *p, int64_t least, int64_t most, int64_t multiple)
{
    reduce_plan *plan = &p->plan;
    int64_t wanted = clr_divide_up(p->skeleton.tuning.busy_groups, plan->blocks);
    int64_t splits = CLR_MAX(wanted, clr_divide_up(plan->steps, most));
    least = CLR_MAX(least, clr_rows_least_span(&p->skeleton, p->kept, p->reducer->total_bytes));
    int64_t allowed = plan->steps / least;
    splits = CLR_MIN(splits, allowed);
    if (splits < 1) splits = 1;
    plan->span = CLR_MAX(clr_divide_up(clr_divide_up(plan->steps, splits), multiple), 1) * multiple;
    plan->splits = CLR_MAX(clr_divide_up(plan->steps, plan->span), 1);
}

static void plan_for_gpu(reduce_pass *p)
{
    const clr_tuning *tuning = &p->skeleton.tuning;
    reduce_plan *plan = &p->plan;
    bool columns = is_down_columns(p);
    int scale = p->skeleton.lanes == 1 ? 2 : 1; /* without vectors, more loads fill the same time */
    p->batch = tuning->reduce_batch * scale;
    int group = tuning->reduce_group;
    int across =
        columns ? clr_power_of_two(plan->kept_packs, CLR_MIN(tuning->column_width, group)) : 1;
    int team = clr_power_of_two(clr_divide_up(plan->steps, p->batch), group / across);
    /* Where there are rows to spare, a team that loads little would spend its time combining. */
    if (!columns && p->skeleton.lanes == 1 && team > CLR_WARP &&
        plan->kept_packs * CLR_WARP >= tuning->busy_groups * group)
        team =
            CLR_MAX(clr_power_of_two(clr_divide_up(plan->steps, 4L * p->batch), group), CLR_WARP);
    plan->team = __builtin_ctz((unsigned)team);
    plan->blocks = clr_divide_up(plan->kept_packs, group / team);
    int64_t run = (int64_t)(columns ? tuning->column_run : tuning->row_run) * scale;
    choose_span(p, team * CLR_MIN(run, LEAST_GPU_RUN), team * run, (int64_t)team * p->batch);
    p->groups = plan->blocks * plan->splits;
}

static void plan_for_cpu(reduce_pass *p)
{
    const clr_tuning *tuning = &p->skeleton.tuning;
    reduce_plan *plan = &p->plan;
    int64_t most = is_down_columns(p) ? tuning->column_run : tuning->row_run;
    p->batch = clr_halve_to_fit(is_down_columns(p) ? tuning->column_width : 1,
                                p->skeleton.lanes * p->reducer->total_bytes, CPU_STRIP_BYTES);
    plan->blocks = clr_divide_up(plan->kept_packs, p->batch);
    int64_t worthwhile =
        clr_divide_up(CLR_LEAST_CPU_SHARE, p->skeleton.lanes * CLR_MIN(p->batch, plan->kept_packs));
    choose_span(p, CLR_MIN(most, worthwhile), most, 1);
    int64_t pieces = plan->blocks * plan->splits;
    plan->team =
        CLR_MAX(clr_divide_up(pieces, tuning->busy_groups), clr_divide_up(worthwhile, plan->span));
    p->groups = clr_divide_up(pieces, plan->team);
}

static void plan_pass(reduce_pass *p)
{
    const clr_skeleton *skeleton = &p->skeleton;
    choose_lanes(p);
    int64_t steps = clr_count_packs(skeleton, p->kept, skeleton->loops.ndim);
    p->plan = (reduce_plan){.kept_packs = clr_count_packs(skeleton, 0, p->kept),
                            .steps = steps,
                            .whole_steps = steps - clr_has_ragged_pack(skeleton),
                            .parameter = p->reducer->parameter};
    if (skeleton->tuning.gpu_shape)
        plan_for_gpu(p);
    else
        plan_for_cpu(p);
}

static claret_status launch(const reduce_pass *p)
{
    clr_constant constants[] = {{"KEPT", p->kept}, {"BATCH", p->batch}};
    clr_kernel_shape shape = {.entry = "reduce",
                              .source = clr_reduce_cl,
                              .constants = constants,
                              .constant_count = CLR_COUNT(constants),
                              .plan = &p->plan,
                              .plan_bytes = sizeof p->plan,
                              .groups = p->groups,
                              .group_size = p->skeleton.tuning.reduce_group};
    return clr_skeleton_launch(&p->skeleton, &shape);
}

/* Partial totals, with the kept loops and then the splits as their axes. */
static void lay_out_partials(clr_layout *layout, const reduce_pass *p)
{
    int64_t dims[CLR_MOST_LOOPS];
    int order[CLR_MOST_LOOPS];
    for (int loop = 0; loop <= p->kept; loop++) {
        dims[loop] = loop < p->kept ? p->skeleton.loops.extents[loop] : p->plan.splits;
        order[loop] = is_down_columns(p) ? (loop + p->kept) % (p->kept + 1) : loop;
    }
    clr_layout_dense(layout, (claret_shape){(size_t)p->kept + 1, dims}, p->reducer->total_bytes,
                     order);
}

static claret_status run_passes(reduce_pass *p, clr_operand *operands);

/* Sends this pass to scratch memory, and turns `p` into the pass that reduces that. */
static claret_status run_split(reduce_pass *p, clr_operand *operands)
{
    clr_skeleton *skeleton = &p->skeleton;
    clr_iteration *loops = &skeleton->loops;
    size_t slot = skeleton->input_count;
    clr_layout layout;
    lay_out_partials(&layout, p);
    claret_buffer *partials;
    CLR_TRY(clr_queue_allocate(&partials, skeleton->queue, (size_t)clr_layout_span(&layout).high));
    clr_operand next[] = {{partials, &layout, "Total"}, operands[slot]};

    int64_t output_strides[CLR_MOST_LOOPS];
    for (int loop = 0; loop < p->kept; loop++) {
        output_strides[loop] = loops->strides[loop][slot];
        loops->strides[loop][slot] = layout.strides[loop];
    }
    operands[slot] = next[0];
    p->plan.split_stride = layout.strides[p->kept];
    claret_status status = launch(p);

    skeleton->snippet = &clr_identity_snippet;
    skeleton->operands = next;
    skeleton->input_count = 1;
    clr_iteration_start(loops, 2);
    for (; loops->ndim <= p->kept; loops->ndim++) {
        loops->extents[loops->ndim] = layout.shape[loops->ndim];
        loops->strides[loops->ndim][0] = layout.strides[loops->ndim];
        loops->strides[loops->ndim][1] = loops->ndim < p->kept ? output_strides[loops->ndim] : 0;
    }
    if (!status) status = run_passes(p, next);
    skeleton->operands = operands;
    claret_buffer_release(partials);
    return status;
}

static claret_status run_passes(reduce_pass *p, clr_operand *operands)
{
    plan_pass(p);
    return p->plan.splits > 1 ? run_split(p, operands) : launch(p);
}

/* The output and the position, each with every axis of the job. A layout's item is the size of its
 * operand in a pack, and the output's lanes are totals. */
static void spread(clr_layout *output, clr_layout *position, const clr_reduce_job *job)
{
    const clr_layout *given = &job->output->layout;
    int ndim = (int)job->shape.ndim, own = given->ndim;
    *output =
        (clr_layout){.ndim = ndim, .item = job->reducer->total_bytes, .offset = given->offset};
    *position = (clr_layout){.ndim = ndim, .item = sizeof(int64_t)};
    int64_t place_value = 1;
    for (int axis = ndim; axis-- > 0;) {
        bool reduced = job->axes >> axis & 1;
        if (!reduced || given->ndim == ndim) own--;
        output->shape[axis] = reduced ? 1 : job->shape.dims[axis];
        output->strides[axis] = reduced ? 0 : given->strides[own];
        position->shape[axis] = reduced ? job->shape.dims[axis] : 1;
        position->strides[axis] = place_value;
        place_value *= position->shape[axis];
    }
}

claret_status clr_reduce(claret_queue *queue, const clr_reduce_job *job)
{
    if (!claret_array_size(job->output)) return CLARET_OK;
    clr_layout output, position;
    spread(&output, &position, job);
    clr_operand operands[CLR_MOST_OPERANDS];
    size_t count = 0;
    for (; count < job->input_count; count++)
        operands[count] = clr_operand_of(job->inputs[count]);
    if (job->with_position) operands[count++] = (clr_operand){NULL, &position, "long"};
    operands[count++] = (clr_operand){job->output->buffer, &output, "Total"};

    reduce_pass p;
    CLR_TRY(
        clr_skeleton_start(&p.skeleton, queue, CLR_PATTERN_MAP, job->snippet, operands, count - 1));
    p.skeleton.extra = &job->reducer->code;
    p.reducer = job->reducer;
    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < count; i++)
        layouts[i] = operands[i].layout;
    clr_layout_order(order, (int)job->shape.ndim, layouts, job->input_count);
    clr_iteration *loops = &p.skeleton.loops;
    clr_iteration_start(loops, count);
    clr_iteration_add(loops, job->shape, ~job->axes, order, layouts);
    p.kept = loops->ndim;
    clr_iteration_add(loops, job->shape, job->axes, order, layouts);
    return run_passes(&p, operands);
}
