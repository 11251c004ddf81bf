#include "sim/table/kernels.h"

#include "kernel/kernel.h"
#include "patterns/map.h"
#include "runtime/queue.h"
#include "sim/table/table.h"

enum { USUAL_GROUP = 256 };

static void write_source(clr_text *source, const void *details)
{
    const clr_plain_kernel *kernel = details;
    clr_text_add(source, kernel->header);
    clr_text_printf(source, "typedef %s T;\ntypedef %s8 T8;\n", kernel->type, kernel->type);
    clr_text_add(source, kernel->source);
}

static void write_name(clr_text *name, const void *details)
{
    clr_text_add(name, ((const clr_plain_kernel *)details)->name);
}

claret_status clr_launch_plain(claret_queue *queue, const clr_plain_kernel *kernel, int64_t items,
                               const clr_argument *arguments, size_t count)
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
    int group =
        clr_halve_to_fit(USUAL_GROUP, 1, (int64_t)queue->device->capabilities.info.max_group_size);
    clr_launch launch = {.grid = {.dims = 1,
                                  .global = {(size_t)(clr_divide_up(items, group) * group)},
                                  .local = {(size_t)group}},
                         .arguments = arguments,
                         .argument_count = count};
    claret_status status = clr_kernel_launch(built, queue, &launch);
    clr_kernel_release(built);
    return status;
}

claret_status clr_make_plain(claret_array **array, clr_work *work)
{
    const claret_array *given = *array;
    claret_value value = claret_value_array(given);
    if (clr_starts_its_buffer(&value)) return CLARET_OK;
    CLR_HOLD(work, clr_pooled_array, array, work->queue, given->dtype, claret_array_shape(given));
    return clr_copy(work->queue, *array, given);
}

clr_argument clr_plain_argument(const claret_array *array, bool write)
{
    static cl_mem null;
    if (array && claret_array_size(array))
        return (clr_argument){.buffer = array->buffer, .write = write};
    return (clr_argument){.value = &null, .size = sizeof(cl_mem)};
}
