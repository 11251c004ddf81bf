/* Plans and launches the histogram pattern, which adds each element's weight to its bin. */
#include "patterns/histogram/histogram.h"

#include "base/alloc.h"
#include "patterns/rows.h"
#include "program/launch/group_limit.h"

extern const char clr_histogram_cl[], clr_atomics_cl[];

enum {
    GPU_PACKS = 4, /* that a work-item loads at once */
    GPU_LANES = 4,
    ELEMENTS_PER_SLOT = 4, /* for a group to be worth emptying its slots */
    MOST_GROUP_ELEMENTS = 1 << 30,
    MOST_COPIES = 32,
    CACHE_LINES = 128, /* bytes */
};

/* Plan, in histogram.cl. */
typedef struct histogram_plan {
    int64_t packs, bins;
    int64_t share;
    int64_t copies, copy_stride;
    int64_t merging;
} histogram_plan;

typedef struct counter {
    clr_skeleton skeleton;
    const claret_array *bins;
    bool weighted;
    int slots;
    histogram_plan plan;
} counter;

/* Part is a macro, because it also completes the names of the atomic functions. */
static void write_types(clr_text *source, const void *details)
{
    const counter *c = details;
    claret_dtype dtype = c->bins->dtype, part = clr_real_dtype(dtype);
    if (clr_is_signed(part)) part += CLARET_U8 - CLARET_I8;
    clr_text_printf(source,
                    "typedef %s Weight;\n#define Part %s\n#define CLARET_INLINE_PTX INLINE_PTX\n",
                    claret_dtype_c_name(dtype), claret_dtype_c_name(part));
}

static claret_status launch(const counter *c, int64_t groups, claret_buffer *copies)
{
    const clr_tuning *tuning = &c->skeleton.tuning;
    clr_constant constants[] = {{"WEIGHTED", c->weighted},
                                {"PARTS", 1 + clr_is_complex(c->bins->dtype)},
                                {"PACKS", GPU_PACKS},
                                {"SLOTS", c->slots},
                                {"CLAIMED", tuning->gpu_shape && !c->plan.copies}};
    clr_pointer workspaces[] = {clr_pointer_to(c->bins, true), {copies, 0, true}};
    clr_kernel_shape shape = {.entry = "histogram",
                              .source = clr_histogram_cl,
                              .constants = constants,
                              .constant_count = CLR_COUNT(constants),
                              .plan = &c->plan,
                              .plan_bytes = sizeof c->plan,
                              .workspaces = workspaces,
                              .workspace_count = CLR_COUNT(workspaces),
                              .groups = groups,
                              .group_size = tuning->histogram_group};
    const char *helpers[] = {clr_atomics_cl, NULL};
    if (tuning->gpu_shape) shape.helpers = helpers;
    return clr_skeleton_launch(&c->skeleton, &shape);
}

static claret_status run_on_gpu(counter *c)
{
    const clr_tuning *tuning = &c->skeleton.tuning;
    const claret_device_info *info = &c->skeleton.queue->device->capabilities.info;
    if (clr_real_dtype(c->bins->dtype) == CLARET_F64 && !info->int64_atomics)
        return clr_fail(CLARET_ERROR_UNSUPPORTED,
                        "adding into float64 bins needs 64-bit atomics, which %s lacks",
                        info->name);
    histogram_plan *plan = &c->plan;
    int64_t sum_bytes = c->weighted ? c->bins->layout.item : 4, room = tuning->local_bytes * 3 / 4;
    c->slots = clr_halve_to_fit(tuning->histogram_slots, sum_bytes, room);
    plan->copies = plan->bins > c->slots ? 0 : clr_halve_to_fit(MOST_COPIES, plan->bins, c->slots);
    /* Slots that bins have to claim need room for their owners too. */
    if (!plan->copies) c->slots = clr_halve_to_fit(c->slots, sum_bytes + 4, room);

    int64_t group = tuning->histogram_group, turn = group * c->skeleton.lanes;
    int64_t share = clr_divide_up(plan->packs, tuning->busy_groups * group);
    share = CLR_MAX(share, clr_divide_up(ELEMENTS_PER_SLOT * CLR_MIN(plan->bins, c->slots), turn));
    plan->share = CLR_MIN(share, MOST_GROUP_ELEMENTS / turn);
    return launch(c, clr_divide_up(plan->packs, plan->share * group), NULL);
}

static claret_status run_on_cpu(counter *c)
{
    histogram_plan *plan = &c->plan;
    claret_queue *queue = c->skeleton.queue;
    int64_t item = c->bins->layout.item;
    int64_t worthwhile =
        plan->packs * c->skeleton.lanes / CLR_MAX(2 * plan->bins, CLR_LEAST_CPU_SHARE);
    plan->copies = CLR_MAX(CLR_MIN(worthwhile, queue->device->capabilities.info.compute_units), 1);
    plan->share = clr_divide_up(plan->packs, plan->copies);
    if (plan->copies == 1) return launch(c, 1, NULL);

    plan->copy_stride = plan->bins + CACHE_LINES / item;
    claret_buffer *copies;
    CLR_TRY(clr_queue_allocate(&copies, queue,
                               (size_t)((plan->copies - 1) * plan->copy_stride * item)));
    claret_status status = launch(c, plan->copies, copies);
    plan->merging = true;
    if (!status) status = launch(c, plan->copies, copies);
    claret_buffer_release(copies);
    return status;
}

static claret_status plan_and_launch(claret_queue *queue, const claret_array *bins,
                                     const clr_elements *elements, bool weighted)
{
    if (!clr_shape_count(elements->shape) || !claret_array_size(bins)) return CLARET_OK;
    counter c;
    clr_operand_table table;
    clr_skeleton *skeleton = &c.skeleton;
    CLR_TRY(clr_skeleton_consume(skeleton, &table, queue, CLR_PATTERN_HISTOGRAM, elements,
                                 (claret_dtype[]){CLARET_I64, weighted ? bins->dtype : 0, 0},
                                 false));
    clr_code types = {.key = {.low = (uint64_t)bins->dtype}, .write = write_types, .details = &c};
    skeleton->extra = &types;
    bool gpu = skeleton->tuning.gpu_shape;
    clr_skeleton_choose_lanes(skeleton, gpu ? GPU_LANES : skeleton->tuning.map_lanes,
                              skeleton->input_count);
    c.bins = bins;
    c.weighted = weighted;
    c.slots = 0;
    c.plan = (histogram_plan){.packs = clr_count_packs(skeleton, 0, skeleton->loops.ndim),
                              .bins = claret_array_size(bins)};
    return gpu ? run_on_gpu(&c) : run_on_cpu(&c);
}

claret_status clr_histogram(claret_queue *queue, const claret_array *bins,
                            const clr_elements *elements, bool weighted)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, bins, elements, weighted));
}
