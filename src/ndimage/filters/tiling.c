/* Merges the axes that a window does not move along, and grows a tile until it has enough results
 * or fills local memory. */
#include "ndimage/filters/tiling.h"

#include "base/alloc.h"
#include "ndimage/launch.h"

#include <math.h>
#include <string.h>

enum {
    /* A row's start costs about as much as loading so many more elements. */
    GPU_ROW_COST = 8,
    CPU_ROW_COST = 256,
    /* For what a driver keeps in local memory itself. */
    SPARE_BYTES = 256,
    /* Above this, the products that stand for divisions in window_tile.cl would not be exact. */
    MOST_LOCAL_ELEMENTS = 46000,
    MOST_ELEMENTS = 1 << 29,
};

/* `owners` says, for each axis of the tiling, which axis of the window moves along it, or -1. */
static void merge_axes(clr_tiling *t, int *owners, const claret_array *target,
                       const claret_array *source, const clr_window_pass *pass)
{
    t->ndim = 0;
    for (int a = 0; a < source->layout.ndim; a++) {
        clr_tile_axis axis = {.extent = source->layout.shape[a],
                              .source_stride = clr_element_stride(source, a),
                              .target_stride = clr_element_stride(target, a)};
        int owner = -1;
        for (int k = 0; k < pass->ndim; k++)
            if (pass->axes[k] == a && pass->extents[k] > 1) owner = k;
        if (owner < 0 && axis.extent == 1) continue;
        const clr_tile_axis *outer = t->ndim ? &t->axes[t->ndim - 1] : NULL;
        if (outer && owner < 0 && owners[t->ndim - 1] < 0 &&
            outer->source_stride == axis.source_stride * axis.extent &&
            outer->target_stride == axis.target_stride * axis.extent) {
            axis.extent *= outer->extent;
            t->ndim--;
        }
        if (owner >= 0) axis.before = pass->before[owner];
        owners[t->ndim] = owner;
        t->axes[t->ndim++] = axis;
    }
}

static void insert_first(clr_tiling *t, int *owners, clr_tile_axis axis, int owner)
{
    memmove(t->axes + 1, t->axes, (size_t)t->ndim * sizeof *t->axes);
    memmove(owners + 1, owners, (size_t)t->ndim++ * sizeof *owners);
    t->axes[0] = axis;
    owners[0] = owner;
}

static void arrange_axes(clr_tiling *t, int *owners, bool gpu_shape)
{
    /* Packs lie along the last axis, so a short one, as of colours, gives way to the one before. */
    int last = t->ndim - 1;
    if (last > 0 && 2 * t->axes[last].extent < t->lanes &&
        t->axes[last - 1].extent > t->axes[last].extent) {
        clr_tile_axis axis = t->axes[last];
        int owner = owners[last];
        t->axes[last] = t->axes[last - 1];
        owners[last] = owners[last - 1];
        t->axes[last - 1] = axis;
        owners[last - 1] = owner;
    }
    /* A CPU pays for an axis only once a row, so there one kernel serves up to three. */
    while (t->ndim < (gpu_shape ? 2 : 3))
        insert_first(t, owners, (clr_tile_axis){.extent = 1}, -1);
}

static int64_t round_up(int64_t count, int64_t multiple)
{
    return clr_divide_up(count, multiple) * multiple;
}

static int64_t span_of(const clr_tiling *t, int a, int64_t length)
{
    return a == t->ndim - 1 ? round_up(length, t->lanes) + round_up(t->halos[a], t->lanes)
                            : length + t->halos[a];
}

/* A float, since a vast window could overflow an integer. */
static double volume_of(const clr_tiling *t)
{
    double volume = 1;
    for (int a = 0; a < t->ndim; a++)
        volume *= (double)span_of(t, a, t->axes[a].length);
    return volume;
}

/* Doubles the axis that adds least to what is loaded, for as long as there is room. Gives the
 * number of results. */
static int64_t grow(clr_tiling *t, int64_t wanted, double room, int row_cost)
{
    int last = t->ndim - 1;
    for (int a = 0; a < t->ndim; a++)
        t->axes[a].length = a == last ? CLR_MIN(t->lanes, t->axes[a].extent) : 1;
    int64_t results = t->axes[last].length;
    while (results < wanted) {
        int best = -1;
        double least = INFINITY, volume = volume_of(t);
        for (int a = last; a >= 0; a--) {
            int64_t length = t->axes[a].length, longer = CLR_MIN(2 * length, t->axes[a].extent);
            double waste = (double)(t->halos[a] + (a == last ? row_cost : 0));
            double cost = (1 + waste / (double)longer) / (1 + waste / (double)length);
            bool fits =
                volume * (double)span_of(t, a, longer) <= room * (double)span_of(t, a, length);
            if (longer > length && fits && cost < least) best = a, least = cost;
        }
        if (best < 0) break;
        clr_tile_axis *axis = &t->axes[best];
        results /= axis->length;
        axis->length = CLR_MIN(2 * axis->length, axis->extent);
        results *= axis->length;
    }
    return volume_of(t) <= room ? results : 0;
}

static void fill_in(clr_tiling *t, const int *owners)
{
    t->tiles = t->packs = t->volume = 1;
    for (int a = t->ndim - 1; a >= 0; a--) {
        clr_tile_axis *axis = &t->axes[a];
        bool is_last = a == t->ndim - 1;
        axis->tiles = clr_divide_up(axis->extent, axis->length);
        /* Tiles of even size leave the last one no emptier than it must be. */
        int64_t even = round_up(clr_divide_up(axis->extent, axis->tiles), is_last ? CLR_WARP : 1);
        axis->length = CLR_MIN(axis->length, even);
        axis->packs = is_last ? clr_divide_up(axis->length, t->lanes) : axis->length;
        axis->span = span_of(t, a, axis->length);
        axis->packs_inverse = ((int64_t)1 << 31) / axis->packs + 1;
        axis->span_inverse = ((int64_t)1 << 31) / axis->span + 1;
        if (owners[a] >= 0) t->pitches[owners[a]] = t->volume, t->spans[owners[a]] = axis->span;
        t->tiles *= axis->tiles;
        t->packs *= axis->packs;
        t->volume *= axis->span;
    }
}

claret_status clr_tiling_choose(clr_tiling *t, const clr_tuning *tuning, const claret_array *target,
                                const claret_array *source, const clr_window_pass *pass)
{
    int owners[CLARET_MAX_DIMS + 1];
    merge_axes(t, owners, target, source, pass);
    arrange_axes(t, owners, tuning->gpu_shape);
    if (t->ndim > CLR_MOST_TILE_AXES)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "a filter takes up to %d axes that cannot be merged, and here are %d",
                        CLR_MOST_TILE_AXES, t->ndim);
    for (int a = 0; a < t->ndim; a++)
        t->halos[a] = owners[a] < 0 ? 0 : pass->extents[owners[a]] - 1;
    memset(t->pitches, 0, (size_t)pass->ndim * sizeof *t->pitches);

    int64_t size = claret_array_size(source);
    int64_t wanted =
        CLR_MAX(t->least_results, CLR_MIN(t->most_results, size / tuning->busy_groups));
    int row_cost = tuning->gpu_shape ? GPU_ROW_COST : CPU_ROW_COST;
    int64_t room = CLR_MIN((tuning->local_bytes - SPARE_BYTES - t->extra_bytes) / t->element_bytes,
                           MOST_LOCAL_ELEMENTS);
    t->is_local = grow(t, wanted, (double)room, row_cost) >= CLR_MIN(size, t->least_results / 2);
    if (!t->is_local && !grow(t, wanted, MOST_ELEMENTS, row_cost))
        return clr_fail(CLARET_ERROR_LIMIT, "a window of shape %s is too large",
                        clr_shape_format((claret_shape){(size_t)pass->ndim, pass->extents}).text);
    fill_in(t, owners);
    return CLARET_OK;
}
