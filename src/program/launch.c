/* Submits a kernel's launch, whose arguments have been checked. Only those that changed since the
 * kernel's last launch are set again. */
#include "base/alloc.h"
#include "memory/pressure.h"
#include "program/kernel.h"
#include "program/launch/first_launch.h"
#include "program/launch/group_limit.h"
#include "program/launch/loop_guards.h"
#include "program/launch/split_launch.h"
#include "runtime/worker.h"

typedef struct bound_launch {
    clr_kernel *kernel;
    const clr_launch *launch;
    claret_context *context;
} bound_launch;

/* The arguments follow it, and then their values. */
typedef struct held_launch {
    bound_launch bound;
    clr_launch launch;
} held_launch;

static cl_kernel launched_id(const clr_kernel *kernel)
{
    return kernel->guard ? kernel->guard : kernel->id;
}

static cl_mem memory_of(const clr_argument *argument)
{
    const claret_buffer *buffer = argument->buffer;
    return argument->as_sub_buffer ? buffer->sub_buffer : buffer->root->block.id;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const clr_argument *argument)
{
    return argument->buffer
               ? clr_cl.SetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){memory_of(argument)})
               : clr_cl.SetKernelArg(kernel, index, argument->size, argument->value);
}

/* A driver may give a freed handle's address to a new object, so handles are never compared. */
static clr_bound_argument setting_of(const clr_argument *argument)
{
    static _Atomic uint64_t last_serial;
    if (argument->buffer) {
        claret_buffer *given = argument->as_sub_buffer ? argument->buffer : argument->buffer->root;
        if (!given->serial) given->serial = ++last_serial;
        return (clr_bound_argument){UINT64_MAX, given->serial};
    }
    if (!argument->value) return (clr_bound_argument){argument->size, 0};
    uint32_t narrow;
    uint64_t wide;
    if (argument->size == sizeof narrow) {
        memcpy(&narrow, argument->value, sizeof narrow);
        return (clr_bound_argument){sizeof narrow, narrow};
    }
    if (argument->size != sizeof wide || argument->is_sampler) return (clr_bound_argument){0};
    memcpy(&wide, argument->value, sizeof wide);
    return (clr_bound_argument){sizeof wide, wide};
}

static cl_int set_changed_arguments(clr_kernel *kernel, const clr_launch *launch)
{
    size_t remembered = kernel->lent ? 0 : CLR_REMEMBERED_ARGUMENTS;
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        clr_bound_argument unknown = {0}, *held = i < remembered ? &kernel->settings[i] : &unknown;
        clr_bound_argument wanted = setting_of(&launch->arguments[i]);
        if (wanted.size && wanted.size == held->size && wanted.bits == held->bits) continue;
        cl_int code = set_argument(launched_id(kernel), i, &launch->arguments[i]);
        *held = code ? (clr_bound_argument){0} : wanted;
        if (code) return code;
    }
    return CL_SUCCESS;
}

static bool was_launched(const clr_kernel *kernel, uint64_t variant)
{
    for (size_t i = 0; i < CLR_MIN(kernel->variant_count, CLR_REMEMBERED_VARIANTS); i++)
        if (kernel->variants[i] == variant) return true;
    return false;
}

/* A cached kernel would otherwise keep its last buffers from being freed. An image cannot be taken
 * away, and that refusal is no matter. */
static void unbind_buffers(clr_kernel *kernel, const clr_launch *launch)
{
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        if (!launch->arguments[i].buffer) continue;
        clr_cl.SetKernelArg(launched_id(kernel), i, sizeof(cl_mem), &(cl_mem){NULL});
        if (i < CLR_REMEMBERED_ARGUMENTS) kernel->settings[i] = (clr_bound_argument){0};
    }
}

static cl_int enqueue_grid(const bound_launch *bound, cl_command_queue queue, cl_event *event)
{
    clr_kernel *kernel = bound->kernel;
    const clr_grid *grid = &bound->launch->grid;
    return clr_cl.EnqueueNDRangeKernel(queue, launched_id(kernel), grid->dims,
                                       clr_grid_has_offset(grid) ? grid->offset : NULL,
                                       grid->global, grid->local, 0, NULL, event);
}

static cl_int set_and_enqueue(const bound_launch *bound, cl_command_queue queue, cl_event *event)
{
    clr_kernel *kernel = bound->kernel;
    cl_int code = set_changed_arguments(kernel, bound->launch);
    if (!code && kernel->guard)
        code = clr_arm_loop_guard(kernel, bound->context, bound->launch->argument_count);
    if (code) return code;
    if (!kernel->build->device->capabilities.compiles_at_launch ||
        was_launched(kernel, clr_grid_variant(&bound->launch->grid)))
        return enqueue_grid(bound, queue, event);

    if (!clr_driver_has_room(CLR_FIRST_LAUNCH_BYTES)) return CL_OUT_OF_HOST_MEMORY;
    cl_event first;
    code = enqueue_grid(bound, queue, &first);
    if (code) return code;
    kernel->variants[kernel->variant_count++ % CLR_REMEMBERED_VARIANTS] =
        clr_grid_variant(&bound->launch->grid);
    if (event) clr_cl.RetainEvent(*event = first);
    clr_cl.Flush(queue);
    clr_watch_first_launch(kernel->build, first);
    return CL_SUCCESS;
}

static cl_sampler sampler_of(const clr_argument *argument)
{
    cl_sampler sampler;
    memcpy(&sampler, argument->value, sizeof(cl_sampler));
    return sampler;
}

typedef struct kept_handles {
    clr_worker_task job;
    size_t count;
    struct {
        cl_sampler sampler;
        cl_mem memory;
    } ids[]; /* for each argument; either or both are NULL */
} kept_handles;

static void release_handles(clr_worker_task *job)
{
    kept_handles *kept = (kept_handles *)job;
    for (size_t i = 0; i < kept->count; i++) {
        if (kept->ids[i].sampler) clr_cl.ReleaseSampler(kept->ids[i].sampler);
        if (kept->ids[i].memory) clr_cl.ReleaseMemObject(kept->ids[i].memory);
    }
    clr_cl.ReleaseEvent(job->after);
    free(kept);
}

/* Whether the driver reads the argument's handle when the kernel runs, and does not keep it alive
 * until then. */
static bool is_borrowed(const clr_argument *argument, const clr_kernel *kernel)
{
    const clr_capabilities *driver = &kernel->build->device->capabilities;
    return (driver->borrows_handles && (argument->is_sampler || argument->is_buffer_image)) ||
           (driver->borrows_buffers && argument->buffer && memory_of(argument));
}

static cl_int enqueue_keeping_handles(const bound_launch *bound, cl_command_queue queue,
                                      cl_event *event)
{
    const clr_launch *launch = bound->launch;
    kept_handles *kept =
        clr_alloc_zeroed(1, sizeof *kept + launch->argument_count * sizeof *kept->ids);
    cl_int code = kept && !clr_worker_start() ? set_and_enqueue(bound, queue, &kept->job.after)
                                              : CL_OUT_OF_HOST_MEMORY;
    if (code) {
        free(kept);
        return code;
    }
    kept->count = launch->argument_count;
    for (size_t i = 0; i < kept->count; i++) {
        const clr_argument *argument = &launch->arguments[i];
        if (!is_borrowed(argument, bound->kernel)) continue;
        if (argument->is_sampler)
            clr_cl.RetainSampler(kept->ids[i].sampler = sampler_of(argument));
        else
            clr_cl.RetainMemObject(kept->ids[i].memory = memory_of(argument));
    }
    if (event) clr_cl.RetainEvent(*event = kept->job.after);
    clr_cl.Flush(queue);
    kept->job.run = release_handles;
    clr_worker_post(&kept->job);
    return CL_SUCCESS;
}

static cl_int enqueue_launch(const void *details, cl_command_queue queue, cl_event *event)
{
    const bound_launch *bound = details;
    clr_kernel *kernel = bound->kernel;
    bool must_keep = false;
    for (size_t i = 0; i < bound->launch->argument_count; i++)
        must_keep |= is_borrowed(&bound->launch->arguments[i], kernel);
    cl_int code = (must_keep ? enqueue_keeping_handles : set_and_enqueue)(bound, queue, event);
    if (kernel->build->device->capabilities.retains_arguments && !kernel->lent)
        unbind_buffers(kernel, bound->launch);
    return code;
}

static void *copy_launch(const void *details)
{
    const bound_launch *original = details;
    size_t count = original->launch->argument_count, bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (original->launch->arguments[i].value) bytes += original->launch->arguments[i].size;
    held_launch *copy = clr_alloc(sizeof *copy + count * sizeof(clr_argument) + bytes);
    if (!copy) return NULL;
    *copy = (held_launch){{original->kernel, &copy->launch, original->context}, *original->launch};
    clr_refs_add(&original->kernel->cached.refs);
    clr_argument *arguments = (clr_argument *)(copy + 1);
    char *values = (char *)(arguments + count);
    for (size_t i = 0; i < count; i++) {
        clr_argument *argument = &arguments[i];
        *argument = original->launch->arguments[i];
        if (!argument->value) continue;
        argument->value = memcpy(values, argument->value, argument->size);
        values += argument->size;
        if (argument->is_sampler) clr_cl.RetainSampler(sampler_of(argument));
    }
    copy->launch.arguments = arguments;
    return copy;
}

static void drop_launch(void *details)
{
    bound_launch *copy = details;
    for (size_t i = 0; i < copy->launch->argument_count; i++)
        if (copy->launch->arguments[i].is_sampler)
            clr_cl.ReleaseSampler(sampler_of(&copy->launch->arguments[i]));
    clr_kernel_release(copy->kernel);
    free(copy);
}

claret_status clr_kernel_launch(clr_kernel *kernel, claret_queue *queue, const clr_launch *launch)
{
    if (clr_grid_is_empty(&launch->grid))
        return clr_submit_nothing(queue, launch->after, launch->event);
    CLR_TRY(clr_check_group(kernel, &launch->grid));
    int overlong = clr_overlong_axis(kernel, &launch->grid);
    if (overlong >= 0) return clr_launch_in_parts(kernel, queue, launch, overlong);
    clr_access accesses[CLR_MOST_ARGUMENTS];
    size_t count = 0;
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].buffer)
            accesses[count++] =
                (clr_access){&launch->arguments[i].buffer->resource, launch->arguments[i].write};
    clr_command command = {.action = "launch a kernel",
                           .name = kernel->name,
                           .kind = CLR_KERNEL,
                           .accesses = accesses,
                           .access_count = count,
                           .enqueue = enqueue_launch,
                           .bytes = launch->bytes,
                           .details = &(bound_launch){kernel, launch, queue->context},
                           .copy = copy_launch,
                           .drop = drop_launch,
                           .after = launch->after,
                           .event = launch->event};
    if (queue->timeline->launch_log)
        command.launch = (clr_launch_key){kernel->build->key.low, clr_grid_code_key(&launch->grid)};
    return clr_submit(queue, &command);
}
