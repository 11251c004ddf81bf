/* A GPU gives a group one tile of a long row, or several short rows. Columns, and all rows on a
 * CPU, are walked by one work-item each, in splits when there are too few to fill the device. */
#include "patterns/scan.h"

#include "base/alloc.h"
#include "patterns/map.h"
#include "patterns/rows.h"
#include "program/launch/group_limit.h"

extern const char clr_scan_cl[], clr_warp_cl[], clr_tile_cl[], clr_look_back_cl[];

enum {
    LONGEST_WALKED_ROW = 64, /* elements, on a GPU */
    LONGEST_STAGED_ROW = 255,
    STAGE_BYTES = 16 << 10,
    SMALL_TILE_GROUP = 128,
    SMALL_TILE_PACKS = 4,
    WALK_PACKS = 4,
    ITEM_TOTALS_BYTES = 256, /* in a GPU work-item's registers */
    PACK_TOTALS_BYTES = 32,
    LARGEST_PUBLISHED_TOTAL = 64,
    MOST_UNSCANNED_SPLITS = 8, /* a GPU's work-item adds up this many for itself */
    CPU_STRIP_BYTES = 8192,
};

/* Plan, in scan.cl. */
typedef struct scan_plan {
    int64_t kept_packs, blocks;
    int64_t steps, whole_steps;
    int64_t span, splits;
    int64_t kept_stride, split_stride;
    int64_t share;
    int64_t totalling;
    int64_t scanned;
    uint64_t parameter;
} scan_plan;

typedef struct scanner {
    clr_skeleton skeleton;
    const clr_reducer *reducer;
    bool emits, finishes, needs_last;
    int kept; /* loops */
    bool tiled, looks_back;
    int stage; /* the totals of short rows that a group holds in local memory, or 0 */
    int group, packs, strip;
    scan_plan plan;
} scanner;

static int row_lanes(const scanner *s)
{
    return s->skeleton.lane_axis < s->kept ? s->skeleton.lanes : 1;
}

static void choose_lanes(scanner *s)
{
    clr_skeleton *skeleton = &s->skeleton;
    const clr_iteration *loops = &skeleton->loops;
    int64_t bytes = s->reducer->total_bytes;
    bool gpu = skeleton->tuning.gpu_shape, columns = clr_rows_lie_in_columns(skeleton, s->kept);
    int64_t length =
        clr_shape_count((claret_shape){(size_t)(loops->ndim - s->kept), loops->extents + s->kept});
    bool is_long = length > LONGEST_WALKED_ROW && bytes <= ITEM_TOTALS_BYTES;
    if (gpu && is_long && loops->extents[s->kept - 1] < CLR_SHORT_LOOP) columns = false;
    s->stage = (int)(CLR_MIN(STAGE_BYTES, skeleton->tuning.local_bytes / 2) / bytes);
    if (!gpu || columns || s->emits || length > CLR_MIN(LONGEST_STAGED_ROW, s->stage / 4) ||
        length * bytes <= PACK_TOTALS_BYTES || loops->extents[s->kept - 1] == 1)
        s->stage = 0;
    s->tiled = gpu && is_long && !columns && !s->stage;
    skeleton->lane_axis = (columns ? s->kept : loops->ndim) - 1;
    int most =
        clr_halve_to_fit(columns ? skeleton->tuning.reduce_lanes : skeleton->tuning.scan_lanes,
                         bytes, gpu ? PACK_TOTALS_BYTES : CPU_STRIP_BYTES / 16);
    if (s->tiled || s->stage)
        clr_rows_choose_lanes(skeleton, s->kept, most, loops->operand_count);
    else
        clr_skeleton_choose_lanes(skeleton, most, loops->operand_count);
}

static void plan_tiles(scanner *s)
{
    const clr_tuning *tuning = &s->skeleton.tuning;
    scan_plan *plan = &s->plan;
    int64_t bytes = s->reducer->total_bytes;
    s->group = tuning->scan_group;
    s->packs = clr_halve_to_fit(tuning->scan_packs, bytes * s->skeleton.lanes, ITEM_TOTALS_BYTES);
    /* Three sizes of tile, so that few kernels are built. */
    int64_t tile = (int64_t)s->group * s->packs;
    if (!tuning->inline_ptx || plan->steps < 2 * tile ||
        plan->steps * plan->kept_packs < tile * tuning->busy_groups / 8) {
        s->packs = CLR_MIN(s->packs, SMALL_TILE_PACKS);
        s->group = CLR_MIN(s->group, plan->steps <= CLR_WARP * SMALL_TILE_PACKS ? CLR_WARP
                                                                                : SMALL_TILE_GROUP);
    }
    if (!tuning->inline_ptx) {
        s->packs = clr_halve_to_fit(s->packs, bytes * s->group, tuning->local_bytes / 4);
        s->group = clr_halve_to_fit(s->group, bytes * (s->packs + 1), tuning->local_bytes / 2);
    }
    plan->span = (int64_t)s->group * s->packs;
    plan->splits = clr_divide_up(plan->steps, plan->span);
    s->looks_back = tuning->looks_back && !s->needs_last && bytes <= LARGEST_PUBLISHED_TOTAL;
}

static void plan_stages(scanner *s)
{
    scan_plan *plan = &s->plan;
    s->group = CLR_MIN(s->skeleton.tuning.scan_group, SMALL_TILE_GROUP);
    s->packs = WALK_PACKS;
    plan->span = plan->steps * s->skeleton.lanes | 1; /* odd, to spread rows over the banks */
    plan->splits = 1;
    plan->share = s->stage / plan->span;
}

static void plan_walks(scanner *s)
{
    const clr_skeleton *skeleton = &s->skeleton;
    const clr_tuning *tuning = &skeleton->tuning;
    scan_plan *plan = &s->plan;
    int64_t pack_bytes = s->reducer->total_bytes * skeleton->lanes;
    s->group = CLR_MIN(tuning->scan_group, SMALL_TILE_GROUP);
    s->packs = tuning->gpu_shape ? clr_halve_to_fit(WALK_PACKS, pack_bytes, ITEM_TOTALS_BYTES) : 1;
    if (!tuning->gpu_shape && skeleton->lane_axis < s->kept)
        s->strip = clr_halve_to_fit(tuning->column_width, pack_bytes, CPU_STRIP_BYTES);
    plan->blocks = clr_divide_up(plan->kept_packs, s->strip);

    int64_t width = skeleton->lanes * CLR_MIN(s->strip, plan->kept_packs);
    int64_t worthwhile = tuning->gpu_shape ? 1 : clr_divide_up(CLR_LEAST_CPU_SHARE, width);
    int64_t least = clr_rows_least_span(skeleton, s->kept, s->reducer->total_bytes);
    /* Splitting reads the input twice, so it has to gain more than a little. */
    int64_t splits = tuning->busy_groups * s->group / plan->blocks;
    splits = CLR_MIN(splits > 4 ? splits : 1, plan->steps / CLR_MAX(least, worthwhile));
    plan->span = clr_divide_up(plan->steps, CLR_MAX(splits, 1));
    plan->splits = clr_divide_up(plan->steps, plan->span);
    if (!tuning->gpu_shape)
        plan->share = CLR_MAX(plan->blocks * plan->splits / tuning->busy_groups,
                              clr_divide_up(worthwhile, plan->span));
}

static void plan_scan(scanner *s)
{
    choose_lanes(s);
    const clr_skeleton *skeleton = &s->skeleton;
    int64_t kept_packs = clr_count_packs(skeleton, 0, s->kept);
    int64_t steps = clr_count_packs(skeleton, s->kept, skeleton->loops.ndim);
    s->plan = (scan_plan){.kept_packs = kept_packs,
                          .blocks = kept_packs,
                          .steps = steps,
                          .whole_steps = steps - clr_has_ragged_pack(skeleton),
                          .share = 1,
                          .parameter = s->reducer->parameter};
    s->strip = 1;
    s->looks_back = false;
    if (s->tiled)
        plan_tiles(s);
    else if (s->stage)
        plan_stages(s);
    else
        plan_walks(s);
}

static claret_status launch(const scanner *s, claret_buffer *workspace)
{
    const scan_plan *plan = &s->plan;
    clr_constant constants[] = {{"KEPT", s->kept},
                                {"TILED", s->tiled},
                                {"LOOKS_BACK", s->looks_back},
                                {"PACKS", s->packs},
                                {"PREFIXES", s->packs},
                                {"STRIP", s->strip},
                                {"EMITS", s->emits},
                                {"FINISHES", s->finishes},
                                {"NEEDS_LAST", s->needs_last},
                                {"STAGE", s->stage},
                                {"RUN_LENGTH", s->skeleton.lanes}};
    int64_t per_group = s->tiled || s->stage ? plan->share : plan->share * s->group;
    clr_kernel_shape shape = {.entry = "scan",
                              .source = clr_scan_cl,
                              .constants = constants,
                              .constant_count = CLR_COUNT(constants),
                              .plan = plan,
                              .plan_bytes = sizeof *plan,
                              .workspaces = &(clr_pointer){workspace, 0, true},
                              .workspace_count = 1,
                              .groups = clr_divide_up(plan->blocks * plan->splits, per_group),
                              .group_size = s->group};
    const char *helpers[] = {clr_warp_cl, clr_tile_cl, clr_look_back_cl, NULL};
    if (s->tiled) shape.helpers = helpers;
    return clr_skeleton_launch(&s->skeleton, &shape);
}

static claret_status run_in_one_pass(const scanner *s)
{
    /* The ticket counter takes the place of one more tile. */
    int64_t words = clr_divide_up(s->reducer->total_bytes, 4);
    claret_array *states;
    CLR_TRY(clr_allocate_zeroed(&states, s->skeleton.queue, CLARET_U64,
                                CLARET_SHAPE(s->plan.kept_packs * s->plan.splits + 1, words)));
    claret_status status = launch(s, states->buffer);
    claret_array_release(states);
    return status;
}

static claret_status scan_operands(scanner *s, claret_shape shape, int axis, size_t count);

/* Running totals of a matrix of totals, `shift` bytes further on in its buffer. Its frame is large,
 * so it stays out of the callers'. */
static __attribute__((noinline)) claret_status
plan_and_scan_totals(claret_queue *queue, const clr_reducer *reducer, claret_buffer *buffer,
                     const clr_layout *layout, int axis, int64_t shift)
{
    clr_layout shifted = *layout;
    shifted.offset += shift;
    clr_operand operands[] = {{buffer, layout, "Total"}, {buffer, &shifted, "Total"}};
    scanner s;
    CLR_TRY(clr_skeleton_start(&s.skeleton, queue, CLR_PATTERN_SCAN, &clr_identity_snippet,
                               operands, 1));
    s.reducer = reducer;
    s.emits = s.finishes = s.needs_last = false;
    return scan_operands(&s, clr_layout_shape(layout), axis, CLR_COUNT(operands));
}

static claret_status scan_totals(claret_queue *queue, const clr_reducer *reducer,
                                 claret_buffer *buffer, const clr_layout *layout, int axis,
                                 int64_t shift)
{
    CLR_RETURN_FITTED(plan_and_scan_totals(queue, reducer, buffer, layout, axis, shift));
}

static claret_status run_in_two_passes(scanner *s)
{
    scan_plan *plan = &s->plan;
    claret_queue *queue = s->skeleton.queue;
    int64_t rows = plan->kept_packs * row_lanes(s);
    plan->kept_stride = s->tiled ? plan->splits : row_lanes(s);
    plan->split_stride = s->tiled ? 1 : rows;
    clr_layout layout;
    clr_layout_dense(&layout, CLARET_SHAPE(rows, plan->splits), s->reducer->total_bytes,
                     s->tiled ? NULL : (int[]){1, 0});
    bool scans_totals = s->skeleton.tuning.gpu_shape && plan->splits > MOST_UNSCANNED_SPLITS;
    int64_t bytes = clr_layout_span(&layout).high;
    claret_buffer *totals;
    CLR_TRY(clr_queue_allocate(&totals, queue, (size_t)(scans_totals ? 2 * bytes : bytes)));

    plan->totalling = true;
    claret_status status = launch(s, totals);
    plan->totalling = false;
    plan->scanned = scans_totals ? bytes / layout.item : 0;
    if (!status && scans_totals) status = scan_totals(queue, s->reducer, totals, &layout, 1, bytes);
    if (!status) status = launch(s, totals);
    claret_buffer_release(totals);
    return status;
}

static claret_status scan_operands(scanner *s, claret_shape shape, int axis, size_t count)
{
    clr_skeleton *skeleton = &s->skeleton;
    skeleton->extra = &s->reducer->code;
    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < count; i++)
        layouts[i] = skeleton->operands[i].layout;
    clr_layout_order(order, (int)shape.ndim, layouts, axis == CLR_ALL_AXES ? 0 : count);
    uint32_t along = axis == CLR_ALL_AXES ? UINT32_MAX : 1U << axis;
    clr_iteration_start(&skeleton->loops, count);
    clr_iteration_add(&skeleton->loops, shape, ~along, order, layouts);
    s->kept = skeleton->loops.ndim;
    clr_iteration_add(&skeleton->loops, shape, along, order, layouts);

    plan_scan(s);
    if (s->plan.splits == 1 && !s->needs_last) return launch(s, NULL);
    return s->looks_back ? run_in_one_pass(s) : run_in_two_passes(s);
}

static claret_status plan_and_launch(claret_queue *queue, const clr_scan_job *job)
{
    const clr_elements *elements = &job->elements;
    if (!clr_shape_count(elements->shape)) return CLARET_OK;
    clr_layout position;
    clr_operand operands[CLR_MOST_OPERANDS];
    size_t inputs = clr_list_inputs(operands, &position, elements);
    for (size_t i = 0; i < job->output_count; i++)
        operands[inputs + i] = clr_operand_of(job->outputs[i]);

    scanner s;
    CLR_TRY(clr_skeleton_start(&s.skeleton, queue, CLR_PATTERN_SCAN, elements->snippet, operands,
                               inputs));
    s.reducer = job->reducer;
    s.emits = job->emits;
    s.finishes = true;
    s.needs_last = job->needs_last;
    clr_protected copies;
    CLR_TRY(
        clr_protect_inputs(&copies, operands, queue, elements, job->outputs, job->output_count));
    claret_status status =
        scan_operands(&s, elements->shape, job->axis, inputs + job->output_count);
    clr_protected_free(&copies);
    return status;
}

claret_status clr_scan(claret_queue *queue, const clr_scan_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, job));
}

static void write_adder(clr_text *source, const void *type)
{
    clr_text_printf(source,
                    "typedef %s Total;\n"
                    "INLINE Total neutral(void) { return (Total)(0); }\n"
                    "INLINE Total combine(Total a, Total b) { return a + b; }\n",
                    (const char *)type);
}

clr_code clr_adder(const char *type)
{
    return (clr_code){
        .key = clr_hash_bytes(type, strlen(type)), .write = write_adder, .details = type};
}

claret_status clr_scan_counts(claret_queue *queue, const claret_array *counts, int axis)
{
    clr_reducer adder = {.code = clr_adder(claret_dtype_c_name(counts->dtype)),
                         .total_bytes = counts->layout.item};
    return scan_totals(queue, &adder, counts->buffer, &counts->layout, axis, 0);
}
