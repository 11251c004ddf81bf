/* Chooses how to select from rows: a network for short ones, a group each for middling ones, passes
 * of the whole device for long ones, and a sort only where there are many picks. */
#include "patterns/rank/rank.h"

#include "base/alloc.h"
#include "patterns/map.h"
#include "patterns/rows.h"
#include "patterns/sort/sort.h"
#include "program/launch/group_limit.h"

#include <claret/transfer.h>
#include <math.h>

extern const char clr_atomics_cl[], clr_rank_keys_cl[], clr_rank_short_cl[], clr_rank_search_cl[],
    clr_rank_rows_cl[], clr_rank_long_cl[], clr_rank_sorted_cl[];

enum {
    CPU_SHORT_ROW = 256,
    GPU_SHORT_ROW = 128,
    GPU_SHORT_GROUP = 64,
    LEAST_GPU_SHORT_ROWS = 256, /* for fewer, a kernel for each length is not worth building */
    SMALL_GROUP_ROW = 4096,
    SMALL_GROUP = 64,
    CPU_LONG_ROW = 1 << 17,
    GPU_LONG_ROW = 1 << 15,
    CPU_MOST_PICKS = 16,
    GPU_MOST_PICKS = 6,
    ROW_BINS = 256,
    LONG_BINS = 2048,
    GPU_LEAST_TILE = 8192,
    GPU_CANDIDATES = 4096,
    CPU_CANDIDATES = 32768,
    /* Bounds on the sizes of rank_search.cl's structs. */
    SEARCH_WORDS = 8,
    SUMMARY_WORDS = 4,
    ROOM_BYTES_EACH = 48,
};

/* Plan, in rank_keys.cl. */
typedef struct rank_plan {
    int64_t rows, inner, outer_stride, inner_stride;
    int64_t length, step;
    int64_t picks;
    uint64_t only_pick;
    int64_t method, nan_rule, in_float32;
    int64_t share, tiles, capacity, pass;
} rank_plan;

enum { ELEMENTS, RESULTS, PICKS, CANDIDATES, SEARCHES, TOTALS, SUMMARIES, SCRATCH, WORKSPACES };

typedef struct ranker {
    clr_skeleton skeleton;
    clr_snippet types;
    claret_dtype dtype, blend_dtype; /* the second is 0 in a kernel that blends nothing */
    bool has_float64;
    int network; /* the keys that a GPU's network sorts, or 0 */
    int bins;
    rank_plan plan;
    clr_pointer workspaces[WORKSPACES];
    claret_array *owned[WORKSPACES];
} ranker;

/* Batcher's network for any number of keys, by Knuth's merge exchange. */
static void write_network(clr_text *source, int count)
{
    int top = clr_power_of_two(count, GPU_SHORT_ROW) / 2;
    clr_text_add(source, "#define NETWORK(X)");
    for (int run = top; run; run /= 2)
        for (int from = 0, distance = run, q = 2 * top; q > run;
             q /= 2, from = run, distance = q - run)
            for (int i = 0; i < count - distance; i++)
                if ((i & run) == from) clr_text_printf(source, " X(%d, %d)", i, i + distance);
    clr_text_add(source, "\n");
}

static void write_types(clr_text *source, const void *details)
{
    const ranker *r = details;
    size_t bytes = claret_dtype_size(r->dtype);
    clr_text_printf(source,
                    "typedef %1$s Bits;\ntypedef %2$s Key;\ntypedef %2$s16 SixteenKeys;\n"
                    "#define TO_SIXTEEN_KEYS convert_%2$s16\n#define AS_ELEMENT as_%3$s\n"
                    "typedef %4$s Real;\ntypedef %5$s Blend;\n#define element(unused)\n",
                    clr_unsigned_type((int)bytes), bytes == 8 ? "ulong" : "uint",
                    clr_storage_type(r->dtype), r->has_float64 ? "double" : "float",
                    r->blend_dtype == CLARET_F64 ? "double" : "float");
    if (r->network) write_network(source, r->network);
}

static void describe_types(clr_text *name, const void *details)
{
    clr_text_printf(name, " %s", claret_dtype_name(((const ranker *)details)->dtype));
}

/* `own` is a constant that only this kernel depends on. */
static claret_status launch(ranker *r, clr_kernel_shape shape, clr_constant own)
{
    clr_constant constants[] = {
        own,
        {"EXPONENT_BITS", clr_exponent_bits(r->dtype)},
        {"WIDE_KEYS", claret_dtype_size(r->dtype) == 8},
        {"IS_SIGNED", clr_is_signed(r->dtype)},
        {"HAS_FLOAT64", r->has_float64},
        {"BLEND_BYTES", r->blend_dtype ? (int64_t)claret_dtype_size(r->blend_dtype) : 0},
        {"BIN_BITS", r->bins ? __builtin_ctz((unsigned)r->bins) : 0},
    };
    const char *helpers[] = {clr_atomics_cl, clr_rank_keys_cl, r->bins ? clr_rank_search_cl : NULL,
                             NULL};
    r->types.code.key = (clr_hash){(uintptr_t)clr_rank_keys_cl, (uint64_t)r->dtype};
    shape.helpers = helpers;
    shape.constants = constants;
    shape.constant_count = CLR_COUNT(constants);
    shape.plan = &r->plan;
    shape.plan_bytes = sizeof r->plan;
    shape.workspaces = r->workspaces;
    shape.workspace_count = WORKSPACES;
    return clr_skeleton_launch(&r->skeleton, &shape);
}

static claret_status allocate(ranker *r, int workspace, claret_dtype dtype, claret_shape shape)
{
    CLR_TRY(clr_array_allocate(&r->owned[workspace], r->skeleton.queue, dtype, shape, NULL));
    r->workspaces[workspace] = clr_pointer_to(r->owned[workspace], true);
    return CLARET_OK;
}

static void read_rows_from(ranker *r, const claret_array *rows)
{
    const clr_layout *layout = &rows->layout;
    r->plan.rows = layout->shape[0] * layout->shape[1];
    r->plan.inner = layout->shape[1];
    r->plan.length = layout->shape[2];
    r->plan.outer_stride = layout->strides[0] / layout->item;
    r->plan.inner_stride = layout->strides[1] / layout->item;
    r->plan.step = layout->strides[2] / layout->item;
    r->workspaces[ELEMENTS] = clr_pointer_to(rows, false);
}

static claret_status copy_rows(ranker *r, const claret_array *rows)
{
    CLR_TRY(allocate(r, ELEMENTS, rows->dtype, claret_array_shape(rows)));
    read_rows_from(r, r->owned[ELEMENTS]);
    return clr_copy(r->skeleton.queue, r->owned[ELEMENTS], rows);
}

/* As find_position reads it. */
static uint64_t encode_pick(const ranker *r, const clr_rank_job *job, int64_t pick)
{
    if (job->ranks)
        return (uint64_t)(job->ranks[pick] + (job->ranks[pick] < 0 ? r->plan.length : 0));
    if (!job->fractions) return 0;
    uint64_t bits = (uint64_t)ldexp(job->fractions[pick], 63);
    if (r->has_float64) memcpy(&bits, &job->fractions[pick], sizeof bits);
    return bits;
}

static claret_status send_picks(ranker *r, const clr_rank_job *job)
{
    r->plan.only_pick = encode_pick(r, job, 0);
    if (job->picks == 1) return CLARET_OK;
    CLR_TRY(allocate(r, PICKS, CLARET_U64, CLARET_SHAPE(job->picks)));
    uint64_t *picks = clr_alloc_zeroed((size_t)job->picks, sizeof *picks);
    if (!picks) return CLARET_ERROR_MEMORY;
    for (int64_t pick = 0; pick < job->picks; pick++)
        picks[pick] = encode_pick(r, job, pick);
    claret_status status = claret_array_write(r->owned[PICKS], picks, NULL, NULL);
    free(picks);
    return status;
}

/* How many things, of `each` elements, a CPU's work-item takes. */
static int64_t cpu_share(const ranker *r, int64_t count, int64_t each)
{
    return CLR_MAX(clr_divide_up(count, CLR_MAX(r->skeleton.tuning.busy_groups, 1)),
                   clr_divide_up(CLR_LEAST_CPU_SHARE, CLR_MAX(each, 1)));
}

static claret_status rank_short_rows(ranker *r)
{
    const clr_tuning *tuning = &r->skeleton.tuning;
    rank_plan *plan = &r->plan;
    int group = CLR_MIN(tuning->map_group, GPU_SHORT_GROUP);
    if (tuning->gpu_shape) {
        r->network = plan->length > 16 ? (int)clr_divide_up(plan->length, 16) * 16
                                       : clr_power_of_two(CLR_MAX(plan->length, 4), 16);
        plan->share = group;
    } else {
        plan->share = clr_divide_up(cpu_share(r, plan->rows, plan->length), 16) * 16;
    }
    return launch(r,
                  (clr_kernel_shape){.entry = "rank_short",
                                     .source = clr_rank_short_cl,
                                     .groups = clr_divide_up(plan->rows, plan->share),
                                     .group_size = group},
                  (clr_constant){"CAPACITY", r->network ? r->network : CPU_SHORT_ROW});
}

/* Sets the bins, and gives the group that goes with them, so that both fit in local memory. */
static int fit_search(ranker *r, int group, int bins)
{
    const clr_tuning *tuning = &r->skeleton.tuning;
    r->bins = bins;
    if (!tuning->gpu_shape) return 1;
    r->bins = clr_halve_to_fit(bins, sizeof(uint32_t), tuning->local_bytes / 4);
    group = CLR_MIN(CLR_MIN(group, tuning->reduce_group), r->bins);
    return clr_halve_to_fit(group, ROOM_BYTES_EACH, tuning->local_bytes * 5 / 8);
}

/* `length` is that of the rows, or the most candidates. */
static claret_status rank_each_row(ranker *r, int64_t length)
{
    rank_plan *plan = &r->plan;
    bool is_small = length <= SMALL_GROUP_ROW && plan->rows >= LEAST_GPU_SHORT_ROWS;
    clr_kernel_shape shape = {.entry = "rank_rows",
                              .source = clr_rank_rows_cl,
                              .groups = plan->rows * plan->picks,
                              .group_size =
                                  fit_search(r, is_small ? SMALL_GROUP : ROW_BINS, ROW_BINS)};
    if (!r->skeleton.tuning.gpu_shape) {
        plan->share = cpu_share(r, plan->rows, length);
        shape.groups = clr_divide_up(plan->rows, plan->share);
        CLR_TRY(allocate(r, SCRATCH, claret_dtype_size(r->dtype) == 8 ? CLARET_U64 : CLARET_U32,
                         CLARET_SHAPE(shape.groups, length)));
    }
    return launch(r, shape, (clr_constant){"NARROWS", 0});
}

static claret_status allocate_searches(ranker *r)
{
    const rank_plan *plan = &r->plan;
    int64_t searches = plan->rows * plan->picks;
    CLR_TRY(allocate(r, CANDIDATES, r->dtype, CLARET_SHAPE(searches, plan->capacity)));
    CLR_TRY(allocate(r, SEARCHES, CLARET_U64, CLARET_SHAPE(searches, SEARCH_WORDS)));
    CLR_TRY(allocate(r, SUMMARIES, CLARET_U64, CLARET_SHAPE(searches, plan->tiles, SUMMARY_WORDS)));
    CLR_TRY(allocate(r, TOTALS, CLARET_U64, CLARET_SHAPE(searches, 2, r->bins)));
    return clr_clear(r->skeleton.queue, r->owned[TOTALS]);
}

static claret_status rank_long_rows(ranker *r)
{
    const clr_tuning *tuning = &r->skeleton.tuning;
    rank_plan *plan = &r->plan;
    clr_kernel_shape shape = {.source = clr_rank_long_cl,
                              .group_size = fit_search(r, ROW_BINS, LONG_BINS)};
    int64_t tiles = clr_divide_up(tuning->busy_groups, plan->rows);
    int64_t least = tuning->gpu_shape ? GPU_LEAST_TILE : CLR_LEAST_CPU_SHARE;
    /* Tiles start on whole lines of the cache, and their counts fit in 32 bits. */
    plan->share = CLR_MIN(clr_divide_up(plan->length, tiles * 1024) * 1024, 1L << 31);
    plan->share = CLR_MAX(plan->share, least);
    plan->tiles = clr_divide_up(plan->length, plan->share);
    plan->capacity =
        tuning->gpu_shape ? GPU_CANDIDATES : CLR_MIN(CPU_CANDIDATES, plan->length / 32);
    CLR_TRY(allocate_searches(r));

    /* The last pass is for the key after one that has been found. These kernels write no result. */
    int64_t passes = 1 + clr_divide_up(8 * (int64_t)claret_dtype_size(r->dtype),
                                       __builtin_ctz((unsigned)r->bins));
    claret_dtype blend_dtype = r->blend_dtype;
    r->blend_dtype = 0;
    for (plan->pass = 0; plan->pass < passes; plan->pass++) {
        shape.entry = "rank_count";
        shape.groups = plan->rows * (plan->pass ? plan->picks : 1) * plan->tiles;
        CLR_TRY(launch(r, shape, (clr_constant){"NARROWS", 0}));
        shape.entry = "rank_narrow";
        shape.groups = plan->rows * plan->picks;
        CLR_TRY(launch(r, shape, (clr_constant){"NARROWS", 1}));
    }
    r->blend_dtype = blend_dtype;
    return rank_each_row(r, plan->capacity);
}

static claret_status rank_by_sorting(ranker *r, const claret_array *rows)
{
    rank_plan *plan = &r->plan;
    const clr_tuning *tuning = &r->skeleton.tuning;
    bool is_dense = clr_layout_is_dense(&rows->layout, NULL);
    if (!is_dense) CLR_TRY(copy_rows(r, rows));
    clr_sort_job job = {.keys = is_dense ? rows : r->owned[ELEMENTS], .keys_are_spare = !is_dense};
    claret_array *none;
    CLR_TRY(clr_sort(&r->owned[SCRATCH], &none, r->skeleton.queue, &job));
    read_rows_from(r, r->owned[SCRATCH]);
    int64_t count = plan->rows * plan->picks;
    plan->share = tuning->gpu_shape ? 1 : cpu_share(r, count, 1);
    return launch(
        r,
        (clr_kernel_shape){.entry = "rank_sorted",
                           .source = clr_rank_sorted_cl,
                           .groups = clr_divide_up(count, plan->share * tuning->map_group),
                           .group_size = tuning->map_group},
        (clr_constant){"NARROWS", 0});
}

static claret_status rank_rows(ranker *r, const claret_array *rows)
{
    const clr_tuning *tuning = &r->skeleton.tuning;
    const rank_plan *plan = &r->plan;
    bool on_gpu = tuning->gpu_shape;
    if (on_gpu ? plan->length <= GPU_SHORT_ROW && plan->rows >= LEAST_GPU_SHORT_ROWS
               : plan->length <= CPU_SHORT_ROW)
        return rank_short_rows(r);
    if (plan->picks > (on_gpu ? GPU_MOST_PICKS : CPU_MOST_PICKS)) return rank_by_sorting(r, rows);
    if (plan->step != 1 && plan->length > 1) CLR_TRY(copy_rows(r, rows));
    bool fills_device = plan->rows * plan->picks >= tuning->busy_groups / 2;
    bool is_long = on_gpu ? plan->length > (fills_device ? INT32_MAX : GPU_LONG_ROW)
                          : plan->length > CPU_LONG_ROW;
    return is_long ? rank_long_rows(r) : rank_each_row(r, plan->length);
}

static claret_status plan_and_launch(claret_queue *queue, const claret_array *results,
                                     const claret_array *rows, const clr_rank_job *job)
{
    ranker r = {.types.code = {.write = write_types, .details = &r, .describe = describe_types},
                .dtype = rows->dtype,
                .blend_dtype = clr_method_blends(job->method) ? results->dtype : 0,
                .has_float64 = queue->device->capabilities.info.fp64,
                .plan = {.picks = job->picks,
                         .method = job->method,
                         .nan_rule = job->nan_rule,
                         .in_float32 = job->in_float32},
                .workspaces[RESULTS] = clr_pointer_to(results, true)};
    if (r.dtype == CLARET_F64 && r.blend_dtype && !r.has_float64)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "this quantile needs float64, which %s lacks",
                        queue->device->capabilities.info.name);
    CLR_TRY(clr_skeleton_start_bare(&r.skeleton, queue, CLR_PATTERN_RANK, &r.types));
    read_rows_from(&r, rows);
    claret_status status = send_picks(&r, job);
    if (!status) status = rank_rows(&r, rows);
    for (int i = 0; i < WORKSPACES; i++)
        claret_array_release(r.owned[i]);
    return status;
}

claret_status clr_rank(claret_queue *queue, const claret_array *results, const claret_array *rows,
                       const clr_rank_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, results, rows, job));
}
