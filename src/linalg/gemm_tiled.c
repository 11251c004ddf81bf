/* Plans and launches our own tiled matrix product, for the dtypes that CLBlast lacks. */
#include "base/alloc.h"
#include "linalg/gemm.h"
#include "patterns/tuning/tuning.h"
#include "program/kernel.h"

extern const char clr_gemm_tiled_cl[];

enum { LARGEST_TILE = 64, DEEPEST = 16, GPU_SIDE = 16 };

/* Plan, in gemm_tiled.cl. */
typedef struct operand {
    int64_t offset, batch_stride, line_stride, depth_stride, lines;
} operand;

typedef struct gemm_plan {
    operand a, b;
    int64_t depth, c_offset;
} gemm_plan;

typedef struct gemm_variant {
    char mark[8]; /* keeps its key from those of other kernels */
    int32_t bytes, is_half, is_bool, side, tile, depth;
} gemm_variant;

static void write_kernel(clr_text *source, const void *details)
{
    static const char *const units[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    const gemm_variant *v = details;
    clr_text_printf(source,
                    "#define TILE %d\n#define DEPTH %d\n#define SIDE %d\n#define IS_HALF %d\n"
                    "#define IS_BOOL %d\n#define UNIT %s\n#define WIDE_UNIT %s\n",
                    v->tile, v->depth, v->side, v->is_half, v->is_bool, units[v->bytes],
                    units[CLR_MAX(v->bytes, 4)]);
    clr_text_add(source, clr_gemm_tiled_cl);
}

static void describe(clr_text *name, const void *details)
{
    const gemm_variant *v = details;
    if (v->is_half || v->is_bool)
        clr_text_printf(name, "matmul (%s)", v->is_half ? "float16" : "bool");
    else
        clr_text_printf(name, "matmul (%d-bit integers)", 8 * v->bytes);
}

static operand operand_of(const claret_array *array, int line_axis, int depth_axis)
{
    const int64_t *strides = array->layout.strides;
    return (operand){clr_array_first_byte(array), strides[CLR_BATCH], strides[line_axis],
                     strides[depth_axis], array->layout.shape[line_axis]};
}

/* A smaller group takes a smaller tile, so that each work-item's sums still fit its registers. */
static gemm_variant choose_variant(claret_dtype dtype, const clr_tuning *tuning,
                                   const claret_device *device)
{
    gemm_variant v = {"gemm", (int32_t)claret_dtype_size(dtype), dtype == CLARET_F16,
                      dtype == CLARET_BOOL, .side = tuning->gpu_shape ? GPU_SIDE : 1};
    while ((size_t)v.side * (size_t)v.side > device->capabilities.info.max_group_size)
        v.side /= 2;
    v.tile = tuning->gpu_shape ? LARGEST_TILE / GPU_SIDE * v.side : LARGEST_TILE;
    int64_t bytes_per_depth = (int64_t)2 * (v.tile + 1) * CLR_MAX(v.bytes, 4);
    v.depth = clr_halve_to_fit(DEEPEST, bytes_per_depth, tuning->local_bytes);
    return v;
}

claret_status clr_gemm_tiled(claret_queue *queue, const clr_gemm *gemm)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue->device));
    gemm_variant v = choose_variant(gemm->c->dtype, &tuning, queue->device);
    gemm_plan plan = {operand_of(gemm->a, CLR_ROWS, CLR_COLUMNS),
                      operand_of(gemm->b, CLR_COLUMNS, CLR_ROWS),
                      gemm->a->layout.shape[CLR_COLUMNS], clr_array_first_byte(gemm->c)};
    size_t group = (size_t)v.side * (size_t)v.side;
    int64_t tiles = gemm->c->layout.shape[CLR_BATCH] * clr_divide_up(plan.a.lines, v.tile) *
                    clr_divide_up(plan.b.lines, v.tile);
    const clr_argument arguments[] = {{.value = &plan, .size = sizeof plan},
                                      {.buffer = gemm->a->buffer},
                                      {.buffer = gemm->b->buffer},
                                      {.buffer = gemm->c->buffer, .write = true}};
    clr_launch launch = {.grid = {.dims = 1, .global = {(size_t)tiles * group}, .local = {group}},
                         .arguments = arguments,
                         .argument_count = CLR_COUNT(arguments)};
    clr_kernel *kernel;
    CLR_TRY(clr_kernel_get(&kernel, queue,
                           &(clr_recipe){.key = clr_hash_bytes(&v, sizeof v),
                                         .entry = "gemm_tiled",
                                         .describe = describe,
                                         .write = write_kernel,
                                         .details = &v}));
    claret_status status = clr_kernel_launch(kernel, queue, &launch);
    clr_kernel_release(kernel);
    return status;
}
