/* Merges a stage's loops, and chooses how a GPU or a CPU divides them. */
#include "graph/kernels/nest.h"

#include "base/alloc.h"
#include "graph/kernels/product.h"
#include "graph/plan/order.h"

enum {
    VECTOR_BYTES = 16,
    MOST_LANE_WEIGHT = 256,    /* of the code for all of a work-item's lanes, on a GPU */
    LOADS_IN_FLIGHT = 4,       /* for a work-item without vectors */
    GPU_FILLED_FROM = 1 << 18, /* elements; fewer go one to a work-item */
    MOST_BATCHED_WEIGHT = 24,
    CPU_MAP_WIDTH = 256,
    CPU_COLUMN_WIDTH = 128,
    CPU_SCATTERED_WIDTH = 8,
    CACHE_LINE = 64,
    SHORT_CPU_LOOP = 8,
    LEAST_CPU_SHARE = 1 << 16, /* elements times weight; less is not worth waking a core */
    CPU_STRIP_PIECES = 32,
    CPU_STRIP_BYTES = 16384,
    /* Leaves room for the coordinates of work-items past the end. */
    NARROW_LIMIT = INT32_MAX - (1 << 24),
};

int clr_block_of(const clr_planner *planner, const clr_reference *reference)
{
    return planner->versions[reference->head].storage.block;
}

bool clr_is_in_a_window(const clr_planner *planner, const clr_reference *reference)
{
    if (!reference->is_used || reference->head < 0) return false;
    size_t block = (size_t)clr_block_of(planner, reference);
    return block < planner->batch->buffer_count && planner->traits[block].is_window;
}

int64_t clr_nest_stride(const clr_nest *nest, const clr_reference *reference, int loop)
{
    if (nest->axes[loop] >= 0) return reference->address.strides[nest->axes[loop]];
    /* A single element then has the same kernel as a dense array. */
    return nest->reduces || reference->is_gathered ? 0 : reference->item;
}

int64_t clr_nest_pieces(const clr_nest *nest, int loop)
{
    int64_t extent = CLR_MAX(nest->extents[loop], 1), step = nest->lane_step;
    return loop == nest->packed_loop ? clr_divide_up(extent, step * nest->width) * step : extent;
}

static int64_t count_pieces(const clr_nest *nest, int end)
{
    int64_t pieces = 1;
    for (int loop = 0; loop < end; loop++)
        pieces *= clr_nest_pieces(nest, loop);
    return pieces;
}

int64_t clr_nest_points(const clr_nest *nest)
{
    return clr_domain_count(&nest->stage->domain, UINT64_MAX);
}

/* Shifted views of one array are read from memory about once. */
uint64_t clr_nest_bytes(const clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    uint64_t total = 0;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *own = &stage->references[i];
        bool is_new = own->is_used && own->head >= 0;
        for (const clr_reference *other = stage->references; is_new && other < own; other++)
            is_new = !other->is_used || other->head != own->head || clr_is_store(own) ||
                     clr_is_store(other) || !clr_spans_meet(own->span, other->span);
        int64_t bytes = own->item;
        for (int axis = 0; is_new && axis < stage->domain.ndim; axis++)
            if (own->address.strides[axis] || own->is_gathered)
                bytes *= stage->domain.extents[axis];
        if (is_new) total += (uint64_t)CLR_MIN(bytes, own->span.high - own->span.low);
    }
    return total;
}

static bool cuts_axis(const clr_stage *stage, int bounds, int axis)
{
    const clr_bounds *box = &stage->bounds[bounds];
    return box->high[axis] - box->low[axis] < stage->domain.extents[axis];
}

bool clr_nest_is_cut(const clr_nest *nest, int bounds, int loop)
{
    return bounds >= 0 && nest->axes[loop] >= 0 && cuts_axis(nest->stage, bounds, nest->axes[loop]);
}

static bool continues_axis(const clr_stage *stage, int outer, int inner)
{
    for (int i = 0; i < (int)stage->bounds_count; i++)
        if (cuts_axis(stage, i, outer) || cuts_axis(stage, i, inner)) return false;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const int64_t *strides = stage->references[i].address.strides;
        if (stage->references[i].is_used &&
            strides[outer] != strides[inner] * stage->domain.extents[inner])
            return false;
    }
    return true;
}

/* Adds at least one loop. */
static void add_loops(clr_nest *nest, uint64_t axes)
{
    const clr_domain *domain = &nest->stage->domain;
    int first = nest->ndim;
    for (int axis = 0; axis < domain->ndim; axis++) {
        if (!(axes >> axis & 1)) continue;
        if (nest->ndim == first || !continues_axis(nest->stage, nest->axes[nest->ndim - 1], axis))
            nest->extents[nest->ndim++] = 1;
        nest->extents[nest->ndim - 1] *= domain->extents[axis];
        nest->axes[nest->ndim - 1] = axis;
    }
    if (nest->ndim > first) return;
    nest->extents[nest->ndim] = 1;
    nest->axes[nest->ndim++] = -1;
}

bool clr_nest_merge(clr_nest *nest, const clr_planner *planner, const clr_stage *stage)
{
    *nest = (clr_nest){.planner = planner, .stage = stage, .width = 1, .lane_step = 1, .batch = 1};
    bool stores = false;
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *reference = &stage->references[i];
        if (!reference->is_used || !clr_is_store(reference)) continue;
        stores = true;
        nest->reduces |= reference->is_per_row || stage->instructions[reference->value].phase;
    }
    /* A product's rows may take in the axes of its stack, but never its columns. */
    uint64_t columns = clr_product_of(stage) && nest->reduces ? stage->domain.reduced >> 1 : 0;
    add_loops(nest, nest->reduces ? ~stage->domain.reduced & ~columns : UINT64_MAX);
    if (columns) add_loops(nest, columns);
    nest->kept = nest->ndim;
    if (nest->reduces) add_loops(nest, stage->domain.reduced);
    return stores;
}

bool clr_nest_is_vector(const clr_nest *nest, const clr_reference *reference, int width)
{
    if (!nest->planner->tuning.gpu_shape || width == 1 || nest->lane_step > 1 ||
        reference->head < 0 || reference->bounds >= 0 || !reference->dtype ||
        reference->is_gathered || reference->carrier ||
        clr_nest_stride(nest, reference, nest->lane_loop) != reference->item)
        return false;
    size_t block = (size_t)clr_block_of(nest->planner, reference);
    int64_t bits = reference->address.offset;
    if (block < nest->planner->batch->buffer_count)
        bits += nest->planner->traits[block].misalignment;
    for (int loop = 0; loop < nest->ndim; loop++)
        if (loop != nest->lane_loop) bits |= clr_nest_stride(nest, reference, loop);
    return bits % CLR_MIN(reference->item * width, VECTOR_BYTES) == 0;
}

static bool moves_along_lanes(const clr_nest *nest, const clr_reference *reference)
{
    return reference->is_used && reference->head >= 0 && !reference->is_gathered &&
           clr_nest_stride(nest, reference, nest->lane_loop);
}

static bool all_are_vectors(const clr_nest *nest, int width)
{
    for (size_t i = 0; i < nest->stage->reference_count; i++) {
        const clr_reference *reference = &nest->stage->references[i];
        if (moves_along_lanes(nest, reference) && !reference->is_per_row && !reference->carrier &&
            !clr_nest_is_vector(nest, reference, width))
            return false;
    }
    return true;
}

/* Without vectors, lanes go down the rows, where a stencil's loads meet in the cache. */
static void choose_gpu_lanes(clr_nest *nest)
{
    const clr_stage *stage = nest->stage;
    int most = clr_halve_to_fit(nest->planner->tuning.map_lanes, stage->weight, MOST_LANE_WEIGHT);
    int width = most;
    for (size_t i = 0; i < stage->reference_count; i++)
        if (moves_along_lanes(nest, &stage->references[i]))
            width = clr_halve_to_fit(width, stage->references[i].item, VECTOR_BYTES);
    if (width > 1 && all_are_vectors(nest, width)) {
        nest->width = width;
        return;
    }
    int64_t filled_from = nest->use == CLR_IN_SEQUENCE ? 0
                          : nest->use == CLR_AMONG_MEMBERS
                              ? 2 * nest->planner->tuning.meeting_groups * nest->group
                              : GPU_FILLED_FROM;
    if (clr_nest_points(nest) < filled_from) return;
    nest->width = CLR_MIN(most, LOADS_IN_FLIGHT);
    if (nest->ndim > 1 && (nest->extents[nest->ndim - 2] >= 4L * nest->width ||
                           nest->extents[nest->ndim - 1] < (int64_t)nest->group * nest->width))
        nest->lane_loop--;
    else if (nest->width > 1)
        nest->lane_step = nest->group;
}

static int64_t cpu_share(const clr_nest *nest, int64_t tasks)
{
    double work = (double)clr_nest_points(nest) * nest->stage->weight / (double)tasks;
    return CLR_MAX(clr_divide_up(tasks, nest->planner->tuning.busy_groups),
                   (int64_t)(LEAST_CPU_SHARE / CLR_MAX(work, 1)));
}

/* Lines are few, so a GPU spreads them widely. A CPU's lanes must all keep their place in its cache
 * from one turn to the next. */
static void narrow_for_a_walk(clr_nest *nest)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    if (tuning->gpu_shape) {
        if (clr_nest_points(nest) < GPU_FILLED_FROM || nest->stage->tile_turns)
            nest->group = CLR_MIN(nest->group, CLR_GPU_WALK_GROUP);
        return;
    }
    for (size_t i = 0; i < nest->stage->reference_count; i++) {
        const clr_reference *reference = &nest->stage->references[i];
        if (moves_along_lanes(nest, reference) &&
            llabs(clr_nest_stride(nest, reference, nest->lane_loop)) >= CACHE_LINE)
            nest->width = CPU_SCATTERED_WIDTH;
    }
}

static void divide_map(clr_nest *nest)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    bool is_in_sequence = nest->use == CLR_IN_SEQUENCE || nest->use == CLR_AMONG_MEMBERS;
    nest->group = is_in_sequence ? tuning->reduce_group : tuning->map_group;
    nest->lane_loop = nest->ndim - 1;
    if (tuning->gpu_shape) {
        if (!nest->stage->tile_turns) choose_gpu_lanes(nest);
    } else {
        nest->width = CPU_MAP_WIDTH;
        const int64_t *last = &nest->extents[nest->ndim - 1];
        if (nest->ndim > 1 && *last < SHORT_CPU_LOOP && last[-1] >= 8L * SHORT_CPU_LOOP)
            nest->lane_loop--;
    }
    nest->packed_loop = nest->lane_loop;
    if (nest->use == CLR_IN_A_WALK) narrow_for_a_walk(nest);
    int64_t pieces = count_pieces(nest, nest->ndim);
    int64_t share = nest->use == CLR_IN_SEQUENCE                      ? pieces
                    : tuning->gpu_shape || nest->use == CLR_IN_A_WALK ? nest->group
                                                                      : cpu_share(nest, pieces);
    nest->plan[0] = pieces;
    nest->plan[1] = share;
    nest->plan_count = 2;
    nest->groups = clr_divide_up(pieces, share);
}

static int64_t count_total_bytes(const clr_stage *stage)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < stage->total_count; i++)
        if (stage->totals[i].is_used) bytes += clr_total_bytes(stage->totals[i].reducer);
    return bytes;
}

static void choose_gpu_reduce_lanes(clr_nest *nest)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    const int pack = CLR_GPU_ACCUMULATORS;
    bool is_whole = nest->extents[nest->lane_loop] % pack == 0;
    if (!nest->down_columns)
        nest->width = is_whole || nest->lane_loop == nest->kept ? pack : 1;
    else if (is_whole && all_are_vectors(nest, pack) &&
             nest->stage->weight * pack <= MOST_LANE_WEIGHT &&
             count_total_bytes(nest->stage) * pack * nest->group <= tuning->local_bytes / 2)
        nest->width = pack;
    if (nest->stage->weight <= MOST_BATCHED_WEIGHT)
        nest->batch = tuning->reduce_batch * (nest->down_columns && nest->width == 1 ? 2 : 1);
}

static void divide_reduction(clr_nest *nest)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    clr_reduce_order order = clr_reduce_order_of(&nest->stage->domain, tuning);
    nest->group = order.group;
    nest->down_columns = order.down_columns;
    nest->lane_loop = (order.down_columns ? nest->kept : nest->ndim) - 1;
    nest->packed_loop = order.down_columns ? nest->lane_loop : -1;
    if (tuning->gpu_shape) {
        choose_gpu_reduce_lanes(nest);
    } else {
        nest->width = order.down_columns ? CPU_COLUMN_WIDTH : CLR_CPU_ACCUMULATORS;
        nest->batch = 1 + (nest->stage->weight <= MOST_BATCHED_WEIGHT);
        if (order.down_columns)
            nest->batch = clr_halve_to_fit(
                CPU_STRIP_PIECES, nest->width * count_total_bytes(nest->stage), CPU_STRIP_BYTES);
    }
    int64_t pieces = count_pieces(nest, nest->kept);
    int64_t blocks = clr_divide_up(pieces, tuning->gpu_shape    ? nest->group / order.team
                                           : order.down_columns ? nest->batch
                                                                : 1);
    int64_t tasks = blocks * order.splits, share = tuning->gpu_shape ? 1
                                                   : nest->use == CLR_IN_SEQUENCE
                                                       ? tasks
                                                       : cpu_share(nest, tasks);
    const int64_t plan[] = {
        pieces,     order.length,
        order.span, order.splits,
        blocks,     tuning->gpu_shape ? __builtin_ctz((unsigned)order.team) : share};
    memcpy(nest->plan, plan, sizeof plan);
    nest->plan_count = CLR_COUNT(plan);
    nest->groups = clr_divide_up(tasks, share);
}

static bool needs_wide_index(const clr_nest *nest)
{
    if (!nest->planner->tuning.gpu_shape || nest->groups > NARROW_LIMIT / nest->group) return true;
    for (int field = 0; field < nest->plan_count; field++)
        if (nest->plan[field] > NARROW_LIMIT) return true;
    for (int loop = 0; loop < nest->ndim; loop++)
        if (nest->extents[loop] > NARROW_LIMIT) return true;
    for (size_t i = 0; i < nest->stage->reference_count; i++) {
        const clr_reference *reference = &nest->stage->references[i];
        double reach =
            reference->split_stride ? (double)(reference->split_stride * nest->plan[3]) : 0;
        for (int loop = 0; reference->is_used && loop < nest->ndim; loop++)
            reach += (double)llabs(clr_nest_stride(nest, reference, loop)) *
                     (double)(nest->extents[loop] +
                              (loop == nest->lane_loop ? nest->width * nest->lane_step : 0));
        if (reach > NARROW_LIMIT) return true;
    }
    return false;
}

void clr_nest_divide(clr_nest *nest, clr_nest_use use)
{
    nest->use = use;
    if (clr_is_product_nest(nest))
        clr_divide_product(nest);
    else if (nest->reduces)
        divide_reduction(nest);
    else
        divide_map(nest);
    nest->is_wide = needs_wide_index(nest);
}
