/* Gives a kernel of this layer its dtypes and its group, and launches it. */
#include "ndimage/launch.h"

#include "base/alloc.h"
#include "program/launch/group_limit.h"

#include <math.h>
#include <string.h>

extern const char clr_ndimage_common_cl[];

int clr_ndimage_group(const claret_queue *queue, const clr_tuning *tuning, int wanted)
{
    int64_t most = (int64_t)clr_most_in_group(queue->device);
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

static void write_dtypes(clr_text *source, const void *details)
{
    const clr_ndimage_kernel *kernel = details;
    for (size_t i = 0; i < CLR_COUNT(kernel->dtypes) && kernel->dtypes[i].name; i++)
        write_dtype(source, kernel->dtypes[i].name, kernel->dtypes[i].dtype);
    if (kernel->write) kernel->write(source, kernel->details);
}

claret_status clr_ndimage_launch(claret_queue *queue, const clr_tuning *tuning,
                                 const clr_ndimage_kernel *kernel, int64_t groups,
                                 const clr_argument *arguments, size_t count)
{
    clr_plain_kernel plain = {.entry = kernel->entry,
                              .dtype = kernel->dtypes[0].dtype,
                              .group = kernel->group,
                              .lanes = kernel->lanes,
                              .constants = {{"WIDE_INDEX", kernel->wide_index}},
                              .write = write_dtypes,
                              .details = kernel,
                              .sources = {clr_ndimage_common_cl}};
    memcpy(plain.constants + 1, kernel->constants, sizeof kernel->constants);
    for (size_t i = 0; i < CLR_COUNT(kernel->dtypes); i++)
        plain.constants[1 + CLR_COUNT(kernel->constants) + i].value = kernel->dtypes[i].dtype;
    memcpy((void *)(plain.sources + 1), (const void *)kernel->sources, sizeof kernel->sources);
    return clr_plain_launch(queue, tuning, &plain, groups, arguments, count);
}

static claret_status launch_runs(claret_queue *queue, const clr_tuning *tuning,
                                 clr_ndimage_kernel *kernel, int64_t runs,
                                 const clr_argument *arguments, size_t count)
{
    enum { GPU_GROUP = 256 };
    kernel->group = clr_ndimage_group(queue, tuning, GPU_GROUP);
    return clr_ndimage_launch(queue, tuning, kernel, clr_divide_up(runs, kernel->group), arguments,
                              count);
}

claret_status clr_ndimage_launch_runs(claret_queue *queue, clr_ndimage_kernel *kernel,
                                      int64_t elements, const clr_argument *arguments, size_t count)
{
    enum { CPU_RUN = 16384 };
    if (!elements) return CLARET_OK;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_FILTER));
    clr_constant *run = kernel->constants;
    while (run->name)
        run++;
    *run = (clr_constant){"RUN", tuning.gpu_shape ? 1 : CPU_RUN};
    CLR_RETURN_FITTED(
        launch_runs(queue, &tuning, kernel, clr_divide_up(elements, run->value), arguments, count));
}
