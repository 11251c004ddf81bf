/* Puts a variant's types and constants before a kernel's sources, and binds its arguments. */
#include "sparse/launch.h"

#include "base/alloc.h"
#include "linalg/scalars.h"
#include "patterns/skeleton.h"
#include "program/kernel.h"

extern const char clr_csr_cl[];

typedef struct sparse_details {
    const clr_sparse_kernel *kernel;
    const clr_tuning *tuning;
    bool has_doubles;
} sparse_details;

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

static void write_kernel(clr_text *source, const void *user)
{
    const sparse_details *details = user;
    const clr_sparse_kernel *kernel = details->kernel;
    const clr_sparse_variant *v = &kernel->variant;
    claret_dtype scalar = (claret_dtype)v->scalar;
    clr_scalar_variant arithmetic = clr_scalar_variant_of(scalar, 1, details->tuning);
    clr_write_scalars(source, &arithmetic);
    clr_constant constants[] = {{"GROUP", v->group},
                                {"ITEMS", v->items},
                                {"BATCH", v->batch},
                                {"FETCHES_AHEAD", v->fetches_ahead},
                                {"IS_WHOLE", v->is_whole},
                                {"HAS_ENTRIES", v->entry && v->scalar},
                                {"HAS_OPERAND", v->operand != 0},
                                {"HAS_DOUBLES", details->has_doubles},
                                {"IS_BOOL", scalar == CLARET_BOOL},
                                {"SCALAR_BYTES", scalar ? (int64_t)claret_dtype_size(scalar) : 0},
                                {"IS_INTEGER", scalar && !clr_is_inexact(scalar)},
                                {"HAS_LONG_INDEX", v->index == CLARET_I64}};
    clr_define_constants(source, constants, CLR_COUNT(constants));
    if (v->entry) {
        write_stored(source, "Entry", "entry", (claret_dtype)v->entry, scalar);
        write_stored(source, "Operand", "operand",
                     (claret_dtype)(v->operand ? v->operand : v->entry), scalar);
    }
    clr_text_add(source, clr_csr_cl);
    for (size_t i = 0; i < CLR_COUNT(kernel->sources) && kernel->sources[i]; i++)
        clr_text_add(source, kernel->sources[i]);
}

static void describe(clr_text *name, const void *user)
{
    const clr_sparse_kernel *kernel = ((const sparse_details *)user)->kernel;
    const clr_sparse_variant *v = &kernel->variant;
    int32_t dtype = v->scalar ? v->scalar : v->entry ? v->entry : v->index;
    clr_text_printf(name, "%s (%s)", kernel->name, claret_dtype_name((claret_dtype)dtype));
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

    size_t group = (size_t)kernel->variant.group;
    clr_launch launch = {
        .grid = {.dims = 1, .global = {(size_t)kernel->groups * group}, .local = {group}},
        .arguments = arguments,
        .argument_count = count};
    sparse_details details = {kernel, tuning, queue->device->capabilities.info.fp64};
    clr_hash key = clr_hash_bytes(&kernel->variant, sizeof kernel->variant);
    return clr_recipe_launch(queue,
                             &(clr_recipe){.key = clr_hash_string(key, kernel->name),
                                           .entry = kernel->name,
                                           .describe = describe,
                                           .write = write_kernel,
                                           .details = &details},
                             &launch);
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
    return clr_sparse_launch(queue, &tuning, kernel);
}
