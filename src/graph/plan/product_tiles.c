/* Chooses a product's tiles: large ones where they fill the device, smaller ones for small
 * matrices, and a split inner axis where the result alone is too little work. */
#include "graph/plan/product_tiles.h"

#include "array/dtype.h"
#include "base/alloc.h"
#include "program/launch/group_limit.h"

enum {
    SMALLEST_SIDE = 16,
    SMALLEST_SPREAD_SIDE = 32, /* Tiles shrink no further only to be more numerous. */
    SHALLOWEST = 8,
    DEEPEST = 32,
    PADDING = 4, /* of a strip's rows, as in fused_product.cl */
    CPU_SIDE = 64,
    CPU_DEPTH = 128,
    LEAST_SPLIT_DEPTH = 1024,
    SHORTEST_SPAN = 256,
    EASY_SPAN = 2048,           /* Splitting into such spans costs less than smaller tiles would. */
    LONGEST_SINGLE_SPAN = 8192, /* A longer sum from the left loses too much in float32. */
    LONGEST_CAPPED_SPAN = 4096, /* leaves a driver's cap on loops some turns for each term */
    BUSY_ITEMS = 512,           /* for each compute unit */
};

static int64_t count_tiles(clr_product_shape shape, clr_product_tile tile)
{
    return shape.batches * clr_divide_up(shape.rows, tile.rows) *
           clr_divide_up(shape.columns, tile.columns);
}

/* False if both sides are down to `least`. */
static bool halve_longer_side(clr_product_tile *tile, int least)
{
    int *side = tile->rows >= tile->columns ? &tile->rows : &tile->columns;
    if (*side <= least) return false;
    *side /= 2;
    return true;
}

/* The matrix units take a warp as eight rows of four work-items. */
static void arrange_items(clr_product_tile *tile)
{
    tile->down = tile->rows >= 64 ? 16 : 8;
    tile->across = tile->uses_matrix_units ? CLR_MAX(tile->columns / 8, 4)
                   : tile->columns >= 64   ? 16
                                           : 8;
}

static int64_t strip_bytes(const clr_product_tile *tile, int64_t item)
{
    return 2 * item * (tile->rows + tile->columns + 2 * PADDING);
}

static bool fits_group(const clr_product_tile *tile, const claret_device *device)
{
    return (size_t)tile->down * (size_t)tile->across <= clr_most_in_group(device);
}

static bool fits_device(clr_product_tile *tile, int64_t item, const claret_device *device,
                        const clr_tuning *tuning)
{
    arrange_items(tile);
    return fits_group(tile, device) && strip_bytes(tile, item) * SHALLOWEST <= tuning->local_bytes;
}

clr_product_tile clr_choose_product_tile(clr_product_shape shape, claret_dtype dtype,
                                         const claret_device *device, const clr_tuning *tuning)
{
    if (!tuning->gpu_shape) return (clr_product_tile){CPU_SIDE, CPU_SIDE, CPU_DEPTH, 1, 1, false};
    int64_t item = (int64_t)claret_dtype_size(dtype);
    clr_product_tile tile = {CLR_MAX(tuning->product_rows, SMALLEST_SIDE),
                             CLR_MAX(tuning->product_columns, SMALLEST_SIDE),
                             .uses_matrix_units = tuning->matrix_units && dtype == CLARET_F64};
    /* The values are for four bytes, and wider sums take more registers. */
    if (tile.uses_matrix_units)
        tile.rows = CLR_MIN(tile.rows, 128), tile.columns = CLR_MIN(tile.columns, 128);
    for (int64_t bytes = 4; bytes < item && !tile.uses_matrix_units; bytes *= 2)
        halve_longer_side(&tile, SMALLEST_SIDE);
    tile.rows = clr_power_of_two(CLR_MAX(shape.rows, SMALLEST_SIDE), tile.rows);
    tile.columns = clr_power_of_two(CLR_MAX(shape.columns, SMALLEST_SIDE), tile.columns);
    int64_t wanted = (int64_t)device->capabilities.info.compute_units * 3 / 4;
    while (count_tiles(shape, tile) * CLR_MAX(shape.depth / EASY_SPAN, 1) < wanted &&
           halve_longer_side(&tile, SMALLEST_SPREAD_SIDE)) {}
    while (!fits_device(&tile, item, device, tuning) && halve_longer_side(&tile, SMALLEST_SIDE)) {}
    if (!fits_group(&tile, device)) tile.down /= 2;

    int depth = tuning->product_depth * CLR_MAX(128 / CLR_MAX(tile.rows, tile.columns), 1);
    depth = CLR_MAX(clr_power_of_two(shape.depth, CLR_MIN(depth, DEEPEST)), SHALLOWEST);
    /* Only the smallest tile gets shallower than that, and never shallower than a vector. */
    tile.depth = CLR_MAX(clr_halve_to_fit(depth, strip_bytes(&tile, item), tuning->local_bytes),
                         item > 4 ? 2 : 4);
    return tile;
}

int64_t clr_product_span(clr_product_shape shape, claret_dtype dtype, const claret_device *device,
                         const clr_tuning *tuning)
{
    clr_product_tile tile = clr_choose_product_tile(shape, dtype, device, tuning);
    int64_t items = count_tiles(shape, tile) * tile.down * tile.across, span = shape.depth;
    int64_t busy =
        (int64_t)device->capabilities.info.compute_units * (tuning->gpu_shape ? BUSY_ITEMS : 4);
    if (shape.depth >= LEAST_SPLIT_DEPTH && items * 3 <= busy)
        span = CLR_MAX(clr_divide_up(shape.depth, busy / items), SHORTEST_SPAN);
    /* The partial totals then take no more memory than the larger operand. */
    if (clr_real_dtype(dtype) == CLARET_F32)
        span = CLR_MIN(span, CLR_MAX(LONGEST_SINGLE_SPAN, CLR_MIN(shape.rows, shape.columns)));
    if (device->capabilities.caps_loops) span = CLR_MIN(span, LONGEST_CAPPED_SPAN);
    return clr_divide_up(span, CPU_DEPTH) * CPU_DEPTH;
}
