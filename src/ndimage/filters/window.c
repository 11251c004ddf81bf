/* Chooses the kernel for a pass of a window, writes its table of taps, and launches it. */
#include "base/alloc.h"
#include "ndimage/constants.h"
#include "ndimage/filters/network.h"
#include "ndimage/filters/tiling.h"
#include "ndimage/launch.h"
#include "program/launch/group_limit.h"

#include <math.h>
#include <string.h>

extern const char clr_window_tile_cl[], clr_window_sum_cl[], clr_window_least_cl[],
    clr_window_rank_cl[], clr_window_sliding_rank_cl[], clr_window_cl[];

enum {
    GPU_GROUP = 256,
    GPU_RESULTS = 2048,
    CPU_LANES = 16,
    CPU_RESULTS = 16384,
    PACK_BYTES = 8 * CPU_LANES, /* the most by which a last pack overhangs its tile */
    /* From this length, a box is quicker in blocks; see prepare_tile in window.cl. */
    LEAST_BLOCKED = 24,
    /* From this length, a CPU finds the ranks along a line by window_sliding_rank.cl. */
    LEAST_SLIDING = 40,
    SLIDING_BYTES_PER_TAP = 80,
    /* A float32 sum of more terms would stray by more than a few ulp. */
    MOST_FLOAT32_TERMS = 128,
    MOST_SCRATCH_BYTES = 256 << 20,
};

/* Plan, in window_tile.cl. */
typedef struct window_plan {
    int64_t source_start, target_start, weights_start, offsets_start;
    int64_t tiles, packs, volume;
    int64_t taps, mode, cval;
    int64_t block, block_step, line_length;
    int64_t flip, nan_key, rank;
    int64_t pairing, skips_tiny, divisor;
    clr_tile_axis axes[CLR_MOST_TILE_AXES];
} window_plan;

typedef struct window_job {
    clr_work *work;
    const clr_window_pass *pass;
    clr_tuning tuning;
    bool has_keys, has_network, slides;
    int line; /* the window's one axis, if it is an unbroken line, or else -1 */
    claret_dtype value, result;
    int packs, group;
    clr_tiling tiling;
    window_plan plan;
} window_job;

/* Whether a sum in float32 stays near the exact one: it has few terms, which do not cancel much. */
static bool suits_float32(const clr_window_pass *pass)
{
    if (!pass->taps) return pass->count <= MOST_FLOAT32_TERMS * MOST_FLOAT32_TERMS;
    if (pass->count > MOST_FLOAT32_TERMS) return false;
    double sum = 0, magnitudes = 0;
    for (int64_t t = 0; t < pass->count && pass->kind == CLR_WINDOW_SUM; t++) {
        sum += pass->taps[t].weight;
        magnitudes += fabs(pass->taps[t].weight);
    }
    /* Paired differences cancel before they are rounded. */
    return pass->pairing < 0 || magnitudes <= 4 * fabs(sum);
}

static int line_of(const clr_window_pass *pass)
{
    if (clr_shape_count((claret_shape){(size_t)pass->ndim, pass->extents}) != pass->count)
        return -1;
    int line = pass->ndim - 1;
    while (line >= 0 && pass->extents[line] != pass->count)
        line--;
    return line;
}

static void choose_method(window_job *job, claret_dtype target, claret_dtype source)
{
    const clr_window_pass *pass = job->pass;
    job->has_keys = pass->kind != CLR_WINDOW_SUM && !pass->has_heights;
    bool selects = pass->kind == CLR_WINDOW_RANK;
    job->line = line_of(pass);
    job->slides =
        selects && !job->tuning.gpu_shape && job->line >= 0 && pass->count >= LEAST_SLIDING;
    job->has_network = selects && !job->slides && pass->count <= CLR_MOST_NETWORK_INPUTS;
    if (!job->has_keys) {
        bool is_narrow = source == CLARET_F32 && target == CLARET_F32 && suits_float32(pass) &&
                         (!pass->weights || pass->weights->dtype != CLARET_F64);
        job->value = job->result = is_narrow ? CLARET_F32 : clr_widest_real(job->work);
        return;
    }
    job->value = job->result = source;
    if (source == CLARET_F64) job->value = CLARET_I64;
    /* A search counts in its keys' type. */
    bool counts = selects && !job->has_network;
    if (source == CLARET_F32 || (counts && claret_dtype_size(source) < 4)) job->value = CLARET_I32;
}

static claret_status plan_pass(window_job *job, const claret_array *target,
                               const claret_array *source)
{
    const clr_window_pass *pass = job->pass;
    bool gpu_shape = job->tuning.gpu_shape, selects = pass->kind == CLR_WINDOW_RANK;
    bool is_blocked = !pass->taps && pass->count >= LEAST_BLOCKED;
    int64_t value_bytes = (int64_t)claret_dtype_size(job->value);
    job->packs = selects ? 1 : 4;
    job->group = clr_ndimage_group(job->work->queue, &job->tuning, GPU_GROUP);
    clr_tiling *tiling = &job->tiling;
    tiling->lanes = gpu_shape ? 1 : CPU_LANES;
    tiling->least_results = gpu_shape ? job->group : selects ? 256 : 2048;
    tiling->most_results = gpu_shape ? GPU_RESULTS : CPU_RESULTS;
    tiling->element_bytes = value_bytes << is_blocked;
    tiling->extra_bytes =
        (job->slides ? SLIDING_BYTES_PER_TAP * pass->count : 0) / PACK_BYTES * PACK_BYTES +
        PACK_BYTES;
    CLR_TRY(clr_tiling_choose(tiling, &job->tuning, target, source, pass));
    int64_t greatest_key = INT64_MAX >> (64 - 8 * value_bytes);
    job->plan = (window_plan){.source_start = clr_array_first_byte(source),
                              .target_start = clr_array_first_byte(target),
                              .tiles = tiling->tiles,
                              .packs = tiling->packs,
                              .volume = tiling->volume,
                              .mode = pass->mode,
                              .cval = clr_number_bits(pass->cval, job->result),
                              .block = 1,
                              .flip = -(pass->kind == CLR_WINDOW_GREATEST),
                              .nan_key = selects ? greatest_key : ~greatest_key,
                              .rank = pass->rank,
                              .pairing = pass->pairing,
                              .skips_tiny = pass->skips_tiny,
                              .divisor = pass->takes_mean ? pass->count : 1};
    if (is_blocked || job->slides) {
        job->plan.block = job->slides ? pass->count : (int64_t)sqrt((double)pass->count);
        job->plan.block_step = tiling->pitches[job->line];
        job->plan.line_length = tiling->spans[job->line];
    }
    job->plan.taps = pass->count / job->plan.block + pass->count % job->plan.block;
    memcpy(job->plan.axes, tiling->axes, (size_t)tiling->ndim * sizeof *tiling->axes);
    return CLARET_OK;
}

static int32_t offset_of_tap(const window_job *job, int64_t t)
{
    const clr_window_pass *pass = job->pass;
    const window_plan *plan = &job->plan;
    int64_t place = pass->taps ? pass->taps[t].place : t, offset = 0;
    if (plan->block > 1) {
        /* Whole blocks come from the second tile, and then the rest from the first. */
        int64_t blocks = pass->count / plan->block;
        place = t < blocks ? t * plan->block : blocks * plan->block + t - blocks;
        offset = t < blocks ? plan->volume : 0;
    }
    for (int k = pass->ndim - 1; k >= 0; k--) {
        offset += place % pass->extents[k] * job->tiling.pitches[k];
        place /= pass->extents[k];
    }
    return (int32_t)offset;
}

/* The table has the taps' weights, unless those are unused or on the device, and their offsets. */
static claret_status make_table(claret_buffer **out, window_job *job)
{
    const clr_window_pass *pass = job->pass;
    size_t count = (size_t)job->plan.taps;
    size_t each = job->has_keys || pass->weights ? 0 : claret_dtype_size(job->value);
    size_t size = count * each + CLR_MAX(count, 1) * sizeof(int32_t);
    char *table = clr_alloc_zeroed(1, size);
    if (!table) return CLARET_ERROR_MEMORY;
    job->plan.offsets_start = (int64_t)(count * each);
    for (size_t t = 0; t < count; t++) {
        int64_t weight = clr_number_bits(pass->taps ? pass->taps[t].weight : 1, job->value);
        int32_t offset = offset_of_tap(job, (int64_t)t);
        memcpy(table + t * each, &weight, each);
        memcpy(table + count * each + t * sizeof offset, &offset, sizeof offset);
    }
    claret_status status = clr_constant_buffer(out, job->work->queue, table, size);
    free(table);
    return status;
}

static void write_network(clr_text *source, const void *details)
{
    const clr_window_pass *pass = details;
    clr_write_network(source, (int)pass->count, (int)pass->rank);
}

static clr_ndimage_kernel kernel_for(const window_job *job, const claret_array *target,
                                     const claret_array *source)
{
    const clr_window_pass *pass = job->pass;
    const char *entry = "window_least", *filter = clr_window_least_cl;
    if (pass->kind == CLR_WINDOW_SUM) entry = "window_sum", filter = clr_window_sum_cl;
    if (pass->kind == CLR_WINDOW_RANK) entry = "window_rank", filter = clr_window_rank_cl;
    if (job->slides) entry = "window_sliding_rank", filter = clr_window_sliding_rank_cl;
    return (clr_ndimage_kernel){
        .entry = entry,
        .sources = {clr_window_tile_cl, filter, clr_window_cl},
        .dtypes = {{"SOURCE", source->dtype},
                   {"TARGET", target->dtype},
                   {"VALUE", job->value},
                   {"RESULT", job->result}},
        .constants = {{"AXES", job->tiling.ndim},
                      {"PACKS", job->packs},
                      {"KEYS", job->has_keys},
                      {"TILE_IS_LOCAL", job->tiling.is_local},
                      {"NETWORK_INPUTS", job->has_network ? pass->count : 0},
                      {"NETWORK_RANK", job->has_network ? pass->rank : 0}},
        .write = job->has_network ? write_network : NULL,
        .details = pass,
        .lanes = job->tiling.lanes,
        .group = job->group,
        .wide_index =
            !job->tuning.gpu_shape || clr_needs_wide_index(source) || clr_needs_wide_index(target)};
}

static claret_status launch(window_job *job, claret_array *target, const claret_array *source,
                            claret_buffer *table)
{
    clr_work *work = job->work;
    const clr_tiling *tiling = &job->tiling;
    claret_array *weights = NULL, *scratch = NULL;
    if (job->pass->weights) {
        weights = clr_steps_dense(work, job->pass->weights, job->value);
        if (!weights) return work->status;
        job->plan.weights_start = clr_array_first_byte(weights);
    }
    int64_t value_bytes = (int64_t)claret_dtype_size(job->value), groups = tiling->tiles;
    int64_t bytes = tiling->volume * tiling->element_bytes + tiling->extra_bytes;
    int64_t room_start = 0, room_each = bytes / value_bytes;
    if (!tiling->is_local) {
        groups = CLR_MIN(groups, CLR_MIN(job->tuning.busy_groups, MOST_SCRATCH_BYTES / bytes + 1));
        CLR_HOLD(work, clr_array_allocate, &scratch, work->queue, job->value,
                 CLARET_SHAPE(groups, room_each), NULL);
        room_start = clr_array_first_byte(scratch) / value_bytes;
    }
    clr_argument arguments[] = {
        {.value = &job->plan,
         .size = offsetof(window_plan, axes) + (size_t)tiling->ndim * sizeof *tiling->axes},
        {.buffer = source->buffer},
        {.buffer = target->buffer, .write = true},
        {.buffer = table},
        {.buffer = weights ? weights->buffer : table},
        scratch ? (clr_argument){.buffer = scratch->buffer, .write = true}
                : (clr_argument){.size = (size_t)bytes},
        {.value = &room_start, .size = sizeof room_start},
        {.value = &room_each, .size = sizeof room_each}};
    clr_ndimage_kernel kernel = kernel_for(job, target, source);
    claret_status status = clr_ndimage_launch(work->queue, &job->tuning, &kernel, groups, arguments,
                                              CLR_COUNT(arguments));
    clr_steps_drop(work, scratch);
    return status;
}

static claret_status plan_and_launch(clr_work *work, claret_array *target,
                                     const claret_array *source, const clr_window_pass *pass)
{
    if (!claret_array_size(source)) return CLARET_OK;
    window_job job;
    job.work = work;
    job.pass = pass;
    CLR_TRY(clr_tuning_for(&job.tuning, work->queue, CLR_PATTERN_FILTER));
    choose_method(&job, target->dtype, source->dtype);
    CLR_TRY(plan_pass(&job, target, source));
    claret_buffer *table;
    CLR_TRY(make_table(&table, &job));
    claret_status status = launch(&job, target, source, table);
    claret_buffer_release(table);
    return status;
}

claret_status clr_window_run(clr_work *work, claret_array *target, const claret_array *source,
                             const clr_window_pass *pass)
{
    CLR_RETURN_FITTED(plan_and_launch(work, target, source, pass));
}
