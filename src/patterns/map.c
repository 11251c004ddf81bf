/* Plans and launches the map pattern, which runs a snippet on each element. */
#include "patterns/map.h"

#include "base/alloc.h"
#include "program/launch/group_limit.h"

extern const char clr_map_cl[], clr_map_tiled_cl[];

enum {
    SHORT_LOOP = 12,         /* too short for packs or tiles to pay */
    SMALL_MAP = 4096,        /* elements; not worth a kernel of their own */
    LEAST_CPU_SHARE = 16384, /* elements; less is not worth waking a core */
    LEAST_TILE = 16,
    MOST_TILE_BYTES = 40 << 10,
    LOADS_IN_FLIGHT = 4, /* for a work-item without vectors */
};

typedef struct map_plan {
    int64_t pieces, share;
} map_plan;

static int64_t element_count(const clr_iteration *loops)
{
    return clr_shape_count((claret_shape){(size_t)loops->ndim, loops->extents});
}

static int64_t cpu_share(const clr_tuning *tuning, int64_t pieces, int64_t piece_size)
{
    return CLR_MAX(clr_divide_up(pieces, tuning->busy_groups),
                   clr_divide_up(LEAST_CPU_SHARE, piece_size));
}

/* The outer loop along which the first input that crosses the outputs runs, or -1. */
static int find_crossing_loop(const clr_skeleton *skeleton)
{
    const clr_iteration *loops = &skeleton->loops;
    int last = loops->ndim - 1;
    if (!last || loops->extents[last] < SHORT_LOOP) return -1;
    for (size_t i = 0; i < skeleton->input_count; i++) {
        int fastest = clr_iteration_fastest(loops, i);
        if (skeleton->operands[i].buffer && loops->strides[last][i] && fastest != last &&
            loops->extents[fastest] >= SHORT_LOOP)
            return fastest;
    }
    return -1;
}

/* Marks the inputs that go through a tile, and returns its side; 0 for no tiling. */
static int choose_tile(clr_skeleton *skeleton)
{
    int crossing = find_crossing_loop(skeleton), last = skeleton->lane_axis;
    if (crossing < 0) return 0;
    int64_t room =
        (int64_t)CLR_MIN(skeleton->queue->device->capabilities.info.local_memory, MOST_TILE_BYTES);
    int64_t item_bytes = 0;
    for (size_t i = 0; i < skeleton->input_count; i++) {
        int64_t item = skeleton->operands[i].layout->item;
        if (!skeleton->operands[i].buffer || !skeleton->loops.strides[last][i] ||
            clr_iteration_fastest(&skeleton->loops, i) != crossing ||
            (item_bytes + item) * LEAST_TILE * (LEAST_TILE + 1) > room)
            continue;
        skeleton->crossed |= UINT64_C(1) << i;
        item_bytes += item;
    }
    if (!skeleton->crossed) return 0;
    clr_iteration_sink(&skeleton->loops, crossing, last - 1);
    int tile = CLR_MAX(skeleton->tuning.tile, LEAST_TILE);
    while (item_bytes * tile * (tile + 1) > room)
        tile /= 2;
    return tile;
}

static claret_status launch_tiled(clr_skeleton *skeleton, int tile)
{
    const clr_tuning *tuning = &skeleton->tuning;
    const clr_iteration *loops = &skeleton->loops;
    clr_skeleton_choose_lanes(skeleton, CLR_MIN(tuning->map_lanes, tile), loops->operand_count);
    map_plan plan = {1, 1};
    for (int loop = 0; loop < loops->ndim; loop++)
        plan.pieces *= clr_divide_up(loops->extents[loop], loop >= loops->ndim - 2 ? tile : 1);
    if (!tuning->gpu_shape) plan.share = cpu_share(tuning, plan.pieces, (int64_t)tile * tile);
    clr_kernel_shape shape = {.entry = "map_tiled",
                              .source = clr_map_tiled_cl,
                              .constants = &(clr_constant){"TILE", tile},
                              .constant_count = 1,
                              .plan = &plan,
                              .plan_bytes = sizeof plan,
                              .groups = clr_divide_up(plan.pieces, plan.share),
                              .group_size = tuning->tile_group};
    return clr_skeleton_launch(skeleton, &shape);
}

static claret_status launch_plain(clr_skeleton *skeleton)
{
    const clr_tuning *tuning = &skeleton->tuning;
    const clr_iteration *loops = &skeleton->loops;
    int64_t count = element_count(loops), inner = loops->extents[skeleton->lane_axis];
    bool short_rows = !tuning->gpu_shape && inner < SHORT_LOOP && count > SMALL_MAP;
    clr_skeleton_choose_lanes(skeleton, short_rows ? 1 : tuning->map_lanes, loops->operand_count);

    map_plan plan = {count / inner * clr_divide_up(inner, skeleton->lanes), 1};
    int packs = 1;
    if (tuning->gpu_shape)
        plan.share = packs = skeleton->lanes > 1 ? tuning->map_packs : LOADS_IN_FLIGHT;
    else
        plan.share = cpu_share(tuning, plan.pieces, skeleton->lanes);
    clr_kernel_shape shape = {.entry = "map",
                              .source = clr_map_cl,
                              .constants = &(clr_constant){"PACKS", packs},
                              .constant_count = 1,
                              .plan = &plan,
                              .plan_bytes = sizeof plan,
                              .groups = clr_divide_up(plan.pieces, plan.share * tuning->map_group),
                              .group_size = tuning->map_group};
    return clr_skeleton_launch(skeleton, &shape);
}

static claret_status plan_and_launch(claret_queue *queue, const clr_snippet *snippet,
                                     const clr_operand *operands, size_t input_count, size_t count)
{
    const clr_layout *output = operands[CLR_MIN(input_count, count - 1)].layout;
    claret_shape shape = clr_layout_shape(output);
    if (!clr_shape_count(shape)) return CLARET_OK;
    clr_skeleton skeleton;
    CLR_TRY(clr_skeleton_start(&skeleton, queue, CLR_PATTERN_MAP, snippet, operands, input_count));

    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < count; i++)
        layouts[i] = operands[i].layout;
    clr_layout_order(order, output->ndim, &output, 1);
    clr_iteration_start(&skeleton.loops, count);
    clr_iteration_add(&skeleton.loops, shape, UINT32_MAX, order, layouts);
    skeleton.lane_axis = skeleton.loops.ndim - 1;
    int tile = choose_tile(&skeleton);
    return tile ? launch_tiled(&skeleton, tile) : launch_plain(&skeleton);
}

claret_status clr_map_operands(claret_queue *queue, const clr_snippet *snippet,
                               const clr_operand *operands, size_t input_count, size_t count)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, snippet, operands, input_count, count));
}

claret_status clr_map_elements(claret_queue *queue, const clr_elements *elements,
                               const claret_array *const *outputs, size_t count)
{
    clr_protected inputs;
    clr_layout position;
    clr_operand operands[CLR_MOST_OPERANDS];
    size_t input_count = clr_list_inputs(operands, &position, elements);
    for (size_t i = 0; i < count; i++)
        operands[input_count + i] = clr_operand_of(outputs[i]);
    CLR_TRY(clr_protect_inputs(&inputs, operands, queue, elements, outputs, count));
    claret_status status =
        clr_map_operands(queue, elements->snippet, operands, input_count, input_count + count);
    clr_protected_free(&inputs);
    return status;
}

claret_status clr_map(claret_queue *queue, const clr_snippet *snippet,
                      const claret_array *const *arrays, size_t input_count, size_t count)
{
    clr_elements elements = {snippet, arrays, input_count, false,
                             claret_array_shape(arrays[input_count])};
    return clr_map_elements(queue, &elements, arrays + input_count, count - input_count);
}
