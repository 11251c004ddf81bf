/* Splits a launch into parts at offsets. An offset moves only the global ids, so the kernel is
 * built again with macros that give the other sizes and ids of the whole grid. */
#include "program/launch/split_launch.h"

#include "base/alloc.h"
#include "runtime/queue.h"

typedef struct whole_grid {
    const clr_kernel *kernel;
    size_t axis, global, offset;
} whole_grid;

static void write_source(clr_text *source, const void *details)
{
    const whole_grid *whole = details;
    /* Functions, so that each argument is evaluated once. */
    clr_text_printf(
        source,
        "size_t clr_offset(uint d) { return d == %1$zu ? %3$zuUL : get_global_offset(d); }\n"
        "size_t clr_size(uint d) { return d == %1$zu ? %2$zuUL : get_global_size(d); }\n"
        "size_t clr_groups(uint d) { return clr_size(d) / get_local_size(d); }\n"
        "size_t clr_group(uint d) { return (get_global_id(d) - clr_offset(d)) / get_local_size(d); "
        "}\n"
        "#define get_global_offset clr_offset\n#define get_global_size clr_size\n"
        "#define get_num_groups clr_groups\n#define get_group_id clr_group\n#line 1\n",
        whole->axis, whole->global, whole->offset);
    clr_text_add(source, whole->kernel->build->text);
}

static void describe(clr_text *name, const void *details)
{
    clr_text_add(name, ((const whole_grid *)details)->kernel->name);
}

static claret_status get_twin(clr_kernel **out, const claret_queue *queue, const whole_grid *whole)
{
    const clr_build *build = whole->kernel->build;
    char entry[1024];
    CLR_TRY(clr_check(
        clr_cl.GetKernelInfo(whole->kernel->id, CL_KERNEL_FUNCTION_NAME, sizeof entry, entry, NULL),
        "query a kernel"));
    size_t sizes[] = {whole->axis, whole->global, whole->offset};
    clr_hash key = clr_hash_more(clr_hash_string(build->key, entry), sizes, sizeof sizes);
    return clr_kernel_get(out, queue,
                          &(clr_recipe){.key = key,
                                        .entry = entry,
                                        .describe = describe,
                                        .write = write_source,
                                        .details = whole,
                                        .flags = build->options,
                                        .uncacheable = true});
}

claret_status clr_launch_in_parts(const clr_kernel *kernel, claret_queue *queue,
                                  const clr_launch *launch, int axis)
{
    const clr_grid *grid = &launch->grid;
    whole_grid whole = {kernel, (size_t)axis, grid->global[axis], grid->offset[axis]};
    clr_launch part = *launch;
    size_t most = part.grid.global[axis] =
        ((size_t)1 << 31) / grid->local[axis] * grid->local[axis];
    if (!kernel->build->text || clr_overlong_axis(kernel, &part.grid) >= 0)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "%s takes fewer than 2^32 work-items along an axis, and not %zu; only one "
                        "axis of a kernel that was built from one source can be split",
                        queue->device->capabilities.info.name, whole.global);
    clr_kernel *twin;
    CLR_TRY(get_twin(&twin, queue, &whole));
    claret_status status = CLARET_OK;
    for (size_t done = 0; done < whole.global && !status; done += most) {
        bool is_last = whole.global - done <= most;
        part.grid.offset[axis] = whole.offset + done;
        part.grid.global[axis] = is_last ? whole.global - done : most;
        part.event = is_last ? launch->event : NULL;
        part.bytes = is_last ? launch->bytes : 0;
        status = clr_kernel_launch(twin, queue, &part);
    }
    clr_kernel_release(twin);
    return status;
}
