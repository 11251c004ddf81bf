/* Creates the driver's kernel objects, and generates and caches the library's own kernels. */
#include "program/kernel.h"

#include "base/alloc.h"
#include "program/launch/loop_guards.h"

static void destroy_kernel(clr_cached *cached)
{
    clr_kernel *kernel = (clr_kernel *)cached;
    clr_cl.ReleaseKernel(kernel->id);
    if (kernel->guard) clr_cl.ReleaseKernel(kernel->guard);
    clr_build_release(kernel->build);
    free(kernel);
}

void clr_kernel_release(clr_kernel *kernel)
{
    clr_cached_release((clr_cached *)kernel);
}

static claret_status ask_group_limit(clr_kernel *kernel)
{
    const claret_device *device = kernel->build->device;
    if (!device->capabilities.limits_each_kernel) return CLARET_OK;
    return clr_check(clr_cl.GetKernelWorkGroupInfo(kernel->id, device->id,
                                                   CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                                   &kernel->most_in_group, NULL),
                     "query a kernel");
}

claret_status clr_kernel_create(clr_kernel **out, clr_build *build, const char *entry,
                                const char *name)
{
    clr_kernel *kernel = clr_alloc_zeroed(1, sizeof *kernel + strlen(name) + 1);
    if (!kernel) return CLARET_ERROR_MEMORY;
    cl_int code;
    kernel->id = clr_cl.CreateKernel(build->id, entry, &code);
    if (code) {
        free(kernel);
        return clr_check(code, "create a kernel");
    }
    clr_cached_init(&kernel->cached, destroy_kernel);
    clr_refs_add(&build->cached.refs);
    kernel->build = build;
    stpcpy(kernel->name, name);
    claret_status status = ask_group_limit(kernel);
    if (!status && build->device->capabilities.caps_loops)
        status = clr_find_loop_guard(kernel, entry);
    if (status)
        clr_kernel_release(kernel);
    else
        *out = kernel;
    return status;
}

const char *clr_own_flags(const claret_device *device)
{
    return device->capabilities.info.exact_divide
               ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
               : "-cl-std=CL1.2 -w";
}

static claret_status generate(clr_kernel **out, const claret_queue *queue, const clr_recipe *recipe)
{
    clr_text text = {0}, name = {0};
    recipe->write(&text, recipe->details);
    recipe->describe(&name, recipe->details);
    clr_source source = {.text = text.data,
                         .options = clr_own_flags(queue->device),
                         .uncacheable = recipe->uncacheable};
    if (recipe->flags) source.options = recipe->flags;
    clr_build *build = NULL;
    claret_status status = clr_text_status(name.failed ? &name : &text);
    if (!status) status = clr_build_source(&build, queue->context, queue->device, &source);
    if (!status) status = clr_kernel_create(out, build, recipe->entry, name.data);
    clr_build_release(build);
    clr_text_free(&text);
    clr_text_free(&name);
    return status;
}

claret_status clr_kernel_get(clr_kernel **out, const claret_queue *queue, const clr_recipe *recipe)
{
    *out = NULL;
    CLR_TRY(clr_check_fork());
    *out = (clr_kernel *)clr_memory_cache_find(queue->context, queue->device, recipe->key);
    if (*out) return CLARET_OK;
    clr_kernel *kernel = NULL;
    CLR_TRY(generate(&kernel, queue, recipe));
    *out = (clr_kernel *)clr_memory_cache_keep(queue->context, queue->device, recipe->key,
                                               (clr_cached *)kernel);
    return CLARET_OK;
}

claret_status clr_recipe_launch(claret_queue *queue, const clr_recipe *recipe,
                                const clr_launch *launch)
{
    clr_kernel *kernel;
    CLR_TRY(clr_kernel_get(&kernel, queue, recipe));
    claret_status status = clr_kernel_launch(kernel, queue, launch);
    clr_kernel_release(kernel);
    return status;
}
