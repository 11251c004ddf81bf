/* Puts a variant's types and constants before a kernel's sources, and binds its arguments. */
#include "sparse/launch.h"

#include "base/alloc.h"
#include "linalg/scalars.h"
#include "patterns/plain_kernel.h"
#include "program/launch/group_limit.h"

extern const char clr_csr_cl[];

/* Defines a stored type, and from_NAME, which makes a Scalar of it. */
static void write_stored(clr_text *source, const char *type, const char *name, claret_dtype dtype,
                         claret_dtype scalar)
{
    const char *value = dtype == CLARET_BOOL ? "((v) != 0)" : "(v)";
    clr_text_printf(source, "typedef %s %s;\n#define from_%s(v) ", clr_storage_type(dtype), type,
                    name);
    if (clr_is_complex(dtype))
        clr_text_add(source, "scalar((v).x, (v).y)\n");
    else
        clr_text_printf(source, clr_is_inexact(scalar) ? "from_real((Real)%s)\n" : "((Scalar)%s)\n",
                        value);
}

static void write_types(clr_text *source, const void *details)
{
    const clr_sparse_variant *v = details;
    if (!v->entry) return;
    write_stored(source, "Entry", "entry", v->entry, v->scalar);
    write_stored(source, "Operand", "operand", v->operand ? v->operand : v->entry, v->scalar);
}

static clr_plain_kernel plain_kernel_of(const clr_sparse_kernel *kernel, bool has_doubles)
{
    const clr_sparse_variant *v = &kernel->variant;
    claret_dtype scalar = v->scalar;
    return (clr_plain_kernel){
        .entry = kernel->name,
        .dtype = scalar     ? scalar
                 : v->entry ? v->entry
                            : v->index,
        .group = v->group,
        .constants = {CLR_SCALAR_CONSTANTS(scalar),
                      {"ITEMS", v->items},
                      {"BATCH", v->batch},
                      {"FETCHES_AHEAD", v->fetches_ahead},
                      {"IS_WHOLE", v->is_whole},
                      {"HAS_ENTRIES", v->entry && scalar},
                      {"HAS_OPERAND", v->operand != 0},
                      {"HAS_DOUBLES", has_doubles},
                      {"IS_BOOL", scalar == CLARET_BOOL},
                      {"SCALAR_BYTES", scalar ? (int64_t)claret_dtype_size(scalar) : 0},
                      {"IS_INTEGER", scalar && !clr_is_inexact(scalar)},
                      {"HAS_LONG_INDEX", v->index == CLARET_I64},
                      {.value = v->entry},
                      {.value = v->operand}},
        .write = write_types,
        .details = v,
        .sources = {clr_scalars_cl, clr_csr_cl, kernel->sources[0], kernel->sources[1],
                    kernel->sources[2]}};
}

claret_status clr_sparse_launch(claret_queue *queue, const clr_tuning *tuning,
                                const clr_sparse_kernel *kernel)
{
    cl_mem no_memory = NULL;
    clr_argument arguments[2 * CLR_SPARSE_MOST_ARRAYS + CLR_SPARSE_MOST_NUMBERS];
    int64_t offsets[CLR_SPARSE_MOST_ARRAYS];
    size_t count = 0;
    for (size_t i = 0; i < kernel->array_count; i++) {
        const claret_array *array = kernel->arrays[i];
        bool exists = array && claret_array_size(array);
        offsets[i] = exists ? clr_array_first_byte(array) : 0;
        arguments[count++] =
            exists ? (clr_argument){.buffer = array->buffer, .write = i < kernel->output_count}
                   : (clr_argument){.value = &no_memory, .size = sizeof(cl_mem)};
        arguments[count++] = (clr_argument){.value = &offsets[i], .size = sizeof *offsets};
    }
    for (size_t i = 0; i < kernel->number_count; i++)
        arguments[count++] = (clr_argument){.value = &kernel->numbers[i], .size = sizeof(int64_t)};

    clr_plain_kernel plain = plain_kernel_of(kernel, queue->device->capabilities.info.fp64);
    return clr_plain_launch(queue, tuning, &plain, kernel->groups, arguments, count);
}

static claret_status launch_within_limit(claret_queue *queue, const clr_tuning *tuning,
                                         clr_sparse_kernel kernel)
{
    kernel.variant.group =
        clr_halve_to_fit(kernel.variant.group, 1, (int64_t)clr_most_in_group(queue->device));
    return clr_sparse_launch(queue, tuning, &kernel);
}

claret_status clr_sparse_launch_striding(claret_queue *queue, const clr_tuning *tuning,
                                         const clr_sparse_kernel *kernel)
{
    CLR_RETURN_FITTED(launch_within_limit(queue, tuning, *kernel));
}

int64_t clr_sparse_groups(const clr_tuning *tuning, int group, int64_t places)
{
    enum { LEAST_CPU_RUN = 16384 };
    int64_t groups = clr_divide_up(places, tuning->gpu_shape ? group : LEAST_CPU_RUN);
    return CLR_MAX(CLR_MIN(groups, tuning->busy_groups), 1);
}

claret_status clr_sparse_launch_over(claret_queue *queue, int64_t places, clr_sparse_kernel *kernel)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_SPARSE));
    kernel->variant.group = tuning.map_group;
    kernel->groups = clr_sparse_groups(&tuning, tuning.map_group, places);
    return clr_sparse_launch_striding(queue, &tuning, kernel);
}
