/* Writing to a selection, so that the last of repeated indices wins. */
#include "base/alloc.h"
#include "ops/index/selection.h"
#include "patterns/map.h"
#include "patterns/walk.h"

#include <claret/ops.h>
#include <inttypes.h>

extern const char clr_repeats_cl[];

enum {
    LONG_ROW = 32,        /* elements for each index, from which more cores beat one */
    MOST_SPARE_SLOTS = 4, /* for each write, in a table without hashing */
};

static void write_repeats(clr_text *source, const void *drop)
{
    if (*(const bool *)drop) clr_text_add(source, "\n#define DROP");
    clr_text_add(source, clr_repeats_cl);
}

static void describe_repeats(clr_text *name, const void *drop)
{
    clr_text_add(name, *(const bool *)drop ? " drop repeats" : " find repeats");
}

/* Puts every place that occurs again later out of range. */
static claret_status drop_repeats(clr_work *work, const claret_array *places, int64_t range)
{
    int64_t count = claret_array_size(places);
    if (count >= UINT32_MAX)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "one assignment may have %u indices that could repeat, not %" PRId64,
                        UINT32_MAX - 1, count);
    uint64_t scalars[] = {1, 0, (uint64_t)range};
    if (range > MOST_SPARE_SLOTS * count) {
        int bits = 64 - __builtin_clzll(2 * (uint64_t)count - 1);
        scalars[0] = UINT64_C(0x9E3779B97F4A7C15); /* 2^64 over the golden ratio */
        scalars[1] = 64 - bits;
        scalars[2] = UINT64_C(1) << bits;
    }
    claret_array *table;
    CLR_HOLD(work, claret_zeros, &table, work->queue, CLARET_U32,
             CLARET_SHAPE((int64_t)scalars[2] + 1), NULL);
    clr_pointer pointers[] = {clr_pointer_to(places, true), clr_pointer_to(table, true)};
    clr_layout numbers;
    clr_layout_dense(&numbers, CLARET_SHAPE(count), 1, NULL);
    for (int turn = 0; turn < 2; turn++) {
        bool drop = turn == 1;
        clr_code code = {.key = {(uintptr_t)clr_repeats_cl, drop},
                         .write = write_repeats,
                         .details = &drop,
                         .describe = describe_repeats};
        clr_snippet snippet = {code, scalars, CLR_COUNT(scalars), pointers, CLR_COUNT(pointers)};
        CLR_TRY(
            clr_walk(work->queue, &(clr_walk_job){&snippet, &(clr_operand){NULL, &numbers, "long"},
                                                  1, 1, clr_layout_shape(&numbers), false}));
    }
    return CLARET_OK;
}

/* Offsets from `low` up to `high`, in steps of `unit`. */
typedef struct lattice {
    int64_t low, high, unit;
} lattice;

static void add_axis(lattice *reach, int64_t extent, int64_t stride)
{
    if (extent <= 1) return;
    *(stride < 0 ? &reach->low : &reach->high) += (extent - 1) * stride;
    for (int64_t other = llabs(stride); other;) {
        int64_t rest = reach->unit % other;
        reach->unit = other;
        other = rest;
    }
}

/* Checks the indices, and replaces them by one array in which no place occurs twice. */
static claret_status make_unique(clr_work *work, clr_selection *selection,
                                 const clr_layout *varying)
{
    lattice reach = {varying->offset, varying->offset, 0};
    for (int axis = 0; axis < varying->ndim; axis++)
        add_axis(&reach, varying->shape[axis], varying->strides[axis]);
    for (size_t k = 0; k < selection->count; k++)
        add_axis(&reach, selection->pickers[k].extent, selection->pickers[k].stride);
    int64_t unit = CLR_MAX(reach.unit, 1), range = (reach.high - reach.low) / unit + 1;

    claret_array *places;
    CLR_TRY(clr_selection_places(&places, work, selection, varying, reach.low, unit));
    CLR_TRY(drop_repeats(work, places, range));
    selection->pickers[0] = (clr_picker){places, range, unit, 0};
    selection->count = 1;
    selection->bounds = CLARET_BOUNDS_RAISE;
    selection->layout.offset = reach.low;
    for (int axis = 0; axis < varying->ndim; axis++)
        if (varying->shape[axis] > 1) selection->layout.strides[axis] = 0;
    return CLARET_OK;
}

/* Writes to one place can differ only if the values change along with the indices. */
static bool order_matters(const clr_layout *varying, const claret_array *values)
{
    for (int axis = 0; axis < varying->ndim; axis++)
        if (varying->shape[axis] > 1 && clr_layout_stride_in(&values->layout, axis, varying->ndim))
            return true;
    return false;
}

static claret_status keep_apart(clr_work *work, const claret_array **operand,
                                const claret_array *target)
{
    if (!claret_array_may_overlap(*operand, target)) return CLARET_OK;
    claret_array *copy;
    CLR_HOLD(work, clr_snapshot, &copy, work->queue, *operand);
    *operand = copy;
    return CLARET_OK;
}

static claret_status write_values(clr_work *work, clr_selection *selection,
                                  const claret_array *values)
{
    CLR_TRY(keep_apart(work, &values, selection->array));
    for (size_t k = 0; k < selection->count; k++)
        CLR_TRY(keep_apart(work, &selection->pickers[k].indices, selection->array));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_MAP));
    clr_layout varying = clr_selection_varying(selection);
    int64_t count = clr_shape_count(clr_layout_shape(&selection->layout));
    int64_t row = count / clr_shape_count(clr_layout_shape(&varying));

    bool may_clash = !selection->unique && order_matters(&varying, values);
    /* One core that writes in order is faster than several that must agree with atomics. */
    bool in_order = may_clash && !tuning.gpu_shape && (row < LONG_ROW || count <= CLR_SHORT_WALK);
    CLR_TRY(may_clash && !in_order ? make_unique(work, selection, &varying)
                                   : clr_selection_check(work, selection));
    return clr_selection_store(work, selection, values, in_order);
}

claret_status clr_selection_write(clr_work *work, clr_selection *selection, claret_value value)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    CLR_TRY(clr_selection_fits(selection, node));
    claret_array *values;
    CLR_TRY(clr_work_array(&values, work,
                           clr_work_cast(work, CLARET_VALUE(node), selection->array->dtype)));
    if (!clr_shape_count(clr_layout_shape(&selection->layout)))
        return clr_selection_check(work, selection);
    return write_values(work, selection, values);
}
