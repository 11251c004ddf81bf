/* Builds a table's kernels on first use, and sends their launches down the path of a user's. */
#include "sim/table/kernels.h"

#include "kernel/kernel.h"
#include "patterns/map.h"
#include "program/launch/group_limit.h"
#include "runtime/queue.h"
#include "sim/table/table.h"

enum { USUAL_GROUP = 256 };

static void write_source(clr_text *source, const void *details)
{
    const clr_particles_kernel *kernel = details;
    clr_text_add(source, kernel->header);
    clr_text_printf(source, "typedef %s T;\ntypedef %s8 T8;\n", kernel->type, kernel->type);
    clr_text_add(source, kernel->source);
}

static void write_name(clr_text *name, const void *details)
{
    clr_text_add(name, ((const clr_particles_kernel *)details)->name);
}

/* The library's own kernels are built without signatures, so each parameter is declared here. */
static claret_parameter parameter_for(const clr_particles_argument *argument)
{
    return (claret_parameter){.name = "",
                              .type = "void",
                              .kind = argument->bytes ? CLARET_PARAMETER_VALUE
                                                      : CLARET_PARAMETER_GLOBAL,
                              .dtype = argument->array ? argument->array->dtype : 0,
                              .bytes = argument->size,
                              .writes = argument->writes};
}

static claret_value value_for(const clr_particles_argument *argument)
{
    if (argument->bytes) return claret_value_bytes(argument->bytes, argument->size);
    return argument->array ? claret_value_array(argument->array) : claret_value_null();
}

static claret_status bind_and_launch(clr_kernel *kernel, claret_queue *queue, int64_t items,
                                     const clr_particles_argument *given, size_t count)
{
    claret_parameter parameters[CLR_MOST_ARGUMENTS];
    claret_value values[CLR_MOST_ARGUMENTS];
    clr_launch_arguments arguments;
    for (size_t i = 0; i < count; i++) {
        parameters[i] = parameter_for(&given[i]);
        values[i] = value_for(&given[i]);
        arguments.values[i] = &values[i];
    }
    clr_parameters list = {.items = parameters, .count = count};
    clr_callee callee = {.name = kernel->name, .declaration = kernel->name, .parameters = &list};
    arguments.callee = &callee;
    CLR_TRY(clr_bind_launch(&arguments, queue, NULL));
    /* One size of group for any length, so that a CPU's driver compiles the kernel only once. */
    int group = clr_halve_to_fit(USUAL_GROUP, 1, (int64_t)clr_most_in_group(queue->device));
    clr_launch launch = {.grid = {.dims = 1,
                                  .global = {(size_t)(clr_divide_up(items, group) * group)},
                                  .local = {(size_t)group}}};
    return clr_launch_bound(kernel, queue, &arguments, &launch);
}

static claret_status launch_fitted(clr_kernel *kernel, claret_queue *queue, int64_t items,
                                   const clr_particles_argument *given, size_t count)
{
    CLR_RETURN_FITTED(bind_and_launch(kernel, queue, items, given, count));
}

claret_status clr_particles_launch(claret_queue *queue, const clr_particles_kernel *kernel,
                                   int64_t items, const clr_particles_argument *arguments,
                                   size_t count)
{
    if (!items) return CLARET_OK;
    clr_hash key = clr_hash_bytes((const void *)&kernel->source, sizeof kernel->source);
    clr_recipe recipe = {.key = clr_hash_string(clr_hash_string(key, kernel->entry), kernel->type),
                         .entry = kernel->entry,
                         .describe = write_name,
                         .write = write_source,
                         .details = kernel};
    clr_kernel *built;
    CLR_TRY(clr_kernel_get(&built, queue, &recipe));
    claret_status status = launch_fitted(built, queue, items, arguments, count);
    clr_kernel_release(built);
    return status;
}

claret_status clr_make_plain(claret_array **array, clr_work *work)
{
    const claret_array *given = *array;
    if (clr_starts_its_buffer(given) || !claret_array_size(given)) return CLARET_OK;
    CLR_HOLD(work, clr_pooled_array, array, work->queue, given->dtype, claret_array_shape(given));
    return clr_copy(work->queue, *array, given);
}
