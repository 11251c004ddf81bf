/* Writes a kernel's constants and types before its sources, and launches it. */
#include "ndimage/launch.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

extern const char clr_prelude_cl[], clr_ndimage_common_cl[];

typedef struct ndimage_variant {
    const clr_ndimage_kernel *kernel;
    const clr_tuning *tuning;
} ndimage_variant;

int clr_ndimage_group(const claret_queue *queue, const clr_tuning *tuning, int wanted)
{
    int64_t most = (int64_t)queue->device->capabilities.info.max_group_size;
    return tuning->gpu_shape ? clr_halve_to_fit(wanted, 1, most) : 1;
}

bool clr_needs_wide_index(const claret_array *array)
{
    /* This leaves room for a period of twice an extent, and for work-items past the end. */
    enum { NARROW_LIMIT = 1 << 29 };
    clr_span span = clr_layout_span(&array->layout);
    return claret_array_size(array) > NARROW_LIMIT ||
           (span.high - span.low) / array->layout.item > NARROW_LIMIT;
}

int64_t clr_number_bits(double number, claret_dtype dtype)
{
    int64_t bits = 0;
    float narrow = (float)number;
    if (dtype == CLARET_F32) memcpy(&bits, &narrow, sizeof narrow);
    if (dtype == CLARET_F64) memcpy(&bits, &number, sizeof number);
    if (clr_is_float(dtype) || isnan(number)) return bits;
    if (dtype == CLARET_BOOL) return number >= 1;
    int width = 8 * (int)claret_dtype_size(dtype) - clr_is_signed(dtype);
    uint64_t greatest = UINT64_MAX >> (64 - width);
    if (number >= ldexp(1, width)) return (int64_t)greatest;
    if (number >= 0) return (int64_t)(uint64_t)number;
    return clr_is_signed(dtype) ? (int64_t)fmax(number, -ldexp(1, width)) : 0;
}

static void write_dtype(clr_text *source, const char *name, claret_dtype dtype)
{
    clr_text_printf(source,
                    "#define %s %s\n#define %s_IS_FLOAT %d\n#define %s_IS_SIGNED %d\n"
                    "#define %s_IS_BOOL %d\n#define %s_BYTES %zu\n",
                    name, claret_dtype_c_name(dtype), name, clr_is_float(dtype), name,
                    clr_is_signed(dtype), name, dtype == CLARET_BOOL, name,
                    claret_dtype_size(dtype));
}

static void write_kernel(clr_text *source, const void *details)
{
    const ndimage_variant *variant = details;
    const clr_ndimage_kernel *kernel = variant->kernel;
    clr_constant common[] = {{"GPU_SHAPE", variant->tuning->gpu_shape},
                             {"STALE_LOCAL_IDS", variant->tuning->stale_local_ids},
                             {"LANES", CLR_MAX(kernel->lanes, 1)},
                             {"GROUP", kernel->group},
                             {"WIDE_INDEX", kernel->wide_index}};
    clr_define_constants(source, common, CLR_COUNT(common));
    for (size_t i = 0; i < CLR_COUNT(kernel->constants) && kernel->constants[i].name; i++)
        clr_define_constants(source, &kernel->constants[i], 1);
    for (size_t i = 0; i < CLR_COUNT(kernel->dtypes) && kernel->dtypes[i].name; i++)
        write_dtype(source, kernel->dtypes[i].name, kernel->dtypes[i].dtype);
    if (kernel->write) kernel->write(source, kernel->details);
    clr_text_add(source, clr_prelude_cl);
    clr_text_add(source, clr_ndimage_common_cl);
    for (size_t i = 0; i < CLR_COUNT(kernel->sources) && kernel->sources[i]; i++)
        clr_text_add(source, kernel->sources[i]);
}

static void describe(clr_text *name, const void *details)
{
    const clr_ndimage_kernel *kernel = ((const ndimage_variant *)details)->kernel;
    clr_text_printf(name, "%s (%s)", kernel->entry, claret_dtype_name(kernel->dtypes[0].dtype));
}

static clr_hash key_of(const clr_ndimage_kernel *kernel, const clr_tuning *tuning)
{
    int64_t words[4 + CLR_COUNT(kernel->constants) + CLR_COUNT(kernel->dtypes)] = {
        tuning->gpu_shape, kernel->lanes, kernel->group, kernel->wide_index};
    int64_t *next = words + 4;
    for (size_t i = 0; i < CLR_COUNT(kernel->constants); i++)
        *next++ = kernel->constants[i].value;
    for (size_t i = 0; i < CLR_COUNT(kernel->dtypes); i++)
        *next++ = kernel->dtypes[i].dtype;
    return clr_hash_string(clr_hash_bytes(words, sizeof words), kernel->entry);
}

claret_status clr_ndimage_launch(claret_queue *queue, const clr_tuning *tuning,
                                 const clr_ndimage_kernel *kernel, int64_t groups,
                                 const clr_argument *arguments, size_t count)
{
    size_t group = (size_t)kernel->group;
    clr_launch launch = {.grid = {.dims = 1, .global = {(size_t)groups * group}, .local = {group}},
                         .arguments = arguments,
                         .argument_count = count};
    return clr_recipe_launch(queue,
                             &(clr_recipe){.key = key_of(kernel, tuning),
                                           .entry = kernel->entry,
                                           .describe = describe,
                                           .write = write_kernel,
                                           .details = &(ndimage_variant){kernel, tuning}},
                             &launch);
}

claret_status clr_ndimage_launch_runs(claret_queue *queue, clr_ndimage_kernel *kernel,
                                      int64_t elements, const clr_argument *arguments, size_t count)
{
    enum { GPU_GROUP = 256, CPU_RUN = 16384 };
    if (!elements) return CLARET_OK;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_FILTER));
    clr_constant *run = kernel->constants;
    while (run->name)
        run++;
    *run = (clr_constant){"RUN", tuning.gpu_shape ? 1 : CPU_RUN};
    kernel->group = clr_ndimage_group(queue, &tuning, GPU_GROUP);
    return clr_ndimage_launch(queue, &tuning, kernel,
                              clr_divide_up(elements, run->value * kernel->group), arguments,
                              count);
}
