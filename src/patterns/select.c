/* Plans and launches the select pattern, which keeps the elements that meet a condition. */
#include "patterns/select.h"

#include "base/alloc.h"
#include "memory/transfer/commands.h"
#include "patterns/rows.h"
#include "patterns/scan.h"
#include "program/launch/group_limit.h"

extern const char clr_select_cl[], clr_warp_cl[], clr_tile_cl[];

/* Plan, in select.cl. */
typedef struct select_plan {
    int64_t steps, whole_steps;
    int64_t span, spans;
    int64_t counting;
} select_plan;

typedef struct selector {
    clr_skeleton skeleton;
    const clr_select_job *job;
    claret_dtype dtype;
    int packs;
    select_plan plan;
} selector;

static void write_types(clr_text *source, const void *value_type)
{
    clr_code adder = clr_adder("int");
    adder.write(source, adder.details);
    clr_text_printf(source, "typedef %s Value;\n", (const char *)value_type);
}

static void plan_select(selector *s)
{
    clr_skeleton *skeleton = &s->skeleton;
    const clr_tuning *tuning = &skeleton->tuning;
    int64_t group_bytes = (int64_t)claret_dtype_size(s->dtype) * tuning->select_group;
    int64_t room = tuning->local_bytes * (tuning->inline_ptx ? 3 : 2) / 4;
    int lanes = clr_halve_to_fit(tuning->select_lanes, group_bytes, room);
    clr_rows_choose_lanes(skeleton, 0, lanes, skeleton->input_count);
    select_plan *plan = &s->plan;
    plan->steps = clr_count_packs(skeleton, 0, skeleton->loops.ndim);
    plan->whole_steps = plan->steps - clr_has_ragged_pack(skeleton);
    s->packs =
        clr_halve_to_fit(CLR_MAX(tuning->select_items / skeleton->lanes, 1),
                         CLR_MAX(group_bytes * skeleton->lanes, 8L * tuning->select_group), room);
    plan->span = tuning->gpu_shape ? (int64_t)s->packs * tuning->select_group
                                   : CLR_MAX(clr_divide_up(plan->steps, tuning->busy_groups),
                                             CLR_LEAST_CPU_SHARE / skeleton->lanes);
    plan->spans = clr_divide_up(plan->steps, plan->span);
}

static claret_status launch(selector *s, const claret_array *counts, const claret_array *out)
{
    bool gpu = s->skeleton.tuning.gpu_shape, counting = !out;
    s->plan.counting = counting;
    clr_constant constants[] = {{"PACKS", s->packs},
                                {"PREFIXES", gpu && counting ? 1 : s->packs},
                                {"COUNTING", gpu && counting},
                                {"POSITIONS", !s->job->dtype},
                                {"KEEPS_REST", s->job->keeps_rest && !(gpu && counting)}};
    clr_pointer workspaces[] = {clr_pointer_to(counts, counting),
                                out ? clr_pointer_to(out, true) : (clr_pointer){0}};
    clr_kernel_shape shape = {.entry = "select_elements",
                              .source = clr_select_cl,
                              .constants = constants,
                              .constant_count = CLR_COUNT(constants),
                              .plan = &s->plan,
                              .plan_bytes = sizeof s->plan,
                              .workspaces = workspaces,
                              .workspace_count = CLR_COUNT(workspaces),
                              .groups = s->plan.spans,
                              .group_size = s->skeleton.tuning.select_group};
    const char *helpers[] = {clr_warp_cl, clr_tile_cl, NULL};
    if (gpu) shape.helpers = helpers;
    return clr_skeleton_launch(&s->skeleton, &shape);
}

static claret_status count_and_move(claret_array **out, int64_t *count, selector *s,
                                    const claret_array *counts)
{
    claret_queue *queue = s->skeleton.queue;
    CLR_TRY(launch(s, counts, NULL));
    if (s->plan.spans > 1) CLR_TRY(clr_scan_counts(queue, counts, 0));
    int64_t kept = s->job->known_count ? *s->job->known_count : 0;
    if (!s->job->known_count && (count || !s->job->keeps_rest))
        CLR_TRY(clr_buffer_read(counts->buffer, queue, claret_array_bytes(counts) - sizeof kept,
                                &kept, sizeof kept));
    if (count) *count = kept;
    int64_t length = s->job->keeps_rest ? clr_shape_count(s->job->elements.shape) : kept;
    CLR_TRY(clr_array_allocate(out, queue, s->dtype, CLARET_SHAPE(length), NULL));
    return clr_array_keep_if_ok(out, length ? launch(s, counts, *out) : CLARET_OK);
}

static claret_status plan_and_launch(claret_array **out, int64_t *count, claret_queue *queue,
                                     const clr_select_job *job)
{
    selector s;
    s.job = job;
    s.dtype = job->dtype ? job->dtype : CLARET_I64;
    if (count) *count = 0;
    if (!clr_shape_count(job->elements.shape))
        return clr_array_allocate(out, queue, s.dtype, CLARET_SHAPE(0), NULL);

    clr_operand_table table;
    CLR_TRY(clr_skeleton_consume(&s.skeleton, &table, queue, CLR_PATTERN_SELECT, &job->elements,
                                 (claret_dtype[]){CLARET_BOOL, job->dtype, 0}, true));
    const char *type = clr_storage_type(s.dtype);
    clr_code types = {
        .key = clr_hash_bytes(type, strlen(type)), .write = write_types, .details = type};
    s.skeleton.extra = &types;
    plan_select(&s);

    claret_array *counts;
    CLR_TRY(clr_array_allocate(&counts, queue, CLARET_I64, CLARET_SHAPE(s.plan.spans), NULL));
    claret_status status = count_and_move(out, count, &s, counts);
    claret_array_release(counts);
    return status;
}

claret_status clr_select(claret_array **out, int64_t *count, claret_queue *queue,
                         const clr_select_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(out, count, queue, job));
}
