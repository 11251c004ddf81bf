#include "runtime/queue.h"

#include "base/alloc.h"
#include "base/options.h"
#include "memory/buffer.h"
#include "memory/pool.h"
#include "profile/profile.h"
#include "profile/recorder.h"
#include "runtime/launch_order.h"

_Atomic(void (*)(void)) clr_after_wait;

void clr_run_after_wait(void)
{
    void (*chores)(void) = clr_after_wait;
    if (chores) chores();
}

static claret_status read_memory_options(claret_queue *queue, const claret_queue_options *options)
{
    if (options->pool && options->allocator)
        return clr_fail(CLARET_ERROR_VALUE, "a queue takes a pool or an allocator, not both");
    if (options->pool && options->pool->context != queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "the pool is from another context than the queue");
    if (!options->allocator) {
        queue->pool = claret_pool_retain(options->pool ? options->pool : queue->context->pool);
        return CLARET_OK;
    }
    CLR_TRY(clr_options_read(&queue->allocator, sizeof queue->allocator, options->allocator));
    if (queue->allocator.allocate) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the allocator has no allocate function");
}

static claret_status start_profiling(claret_queue *queue)
{
    bool for_process;
    CLR_TRY(clr_profile_for_process(&for_process));
    return clr_recorder_create(&queue->recorder, queue->device, queue->timeline, for_process);
}

/* Takes over one reference to `id`, also on failure. */
static claret_status adopt(claret_queue **out, claret_context *context, const claret_device *device,
                           cl_command_queue id, cl_command_queue_properties properties,
                           const claret_queue_options *options)
{
    clr_timeline *timeline;
    CLR_TRY(
        clr_timeline_create(&timeline, id, properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    claret_queue *queue = clr_alloc_zeroed(1, sizeof *queue);
    if (!queue) {
        clr_timeline_release(timeline);
        return CLARET_ERROR_MEMORY;
    }
    atomic_init(&queue->refs, 1);
    queue->context = claret_context_retain(context);
    queue->device = device;
    queue->timeline = timeline;
    timeline->runs_on_host = device->capabilities.runs_on_host;
    claret_status status = read_memory_options(queue, options);
    if (!status && device->capabilities.miscounts_launches)
        status = clr_launch_log_open(timeline, context->id);
    if (!status && properties & CL_QUEUE_PROFILING_ENABLE) status = start_profiling(queue);
    if (status) {
        queue->allocator.free_user = NULL; /* still the caller's */
        claret_queue_release(queue);
        return status;
    }
    *out = queue;
    return CLARET_OK;
}

static claret_status choose_device(const claret_device **out, const claret_queue_options *options,
                                   const claret_context *context)
{
    bool has_spec = options->device && *options->device;
    if (has_spec && options->device_handle)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a queue takes a device's spec or its handle, not both");
    *out = options->device_handle;
    if (!*out && !has_spec && context) *out = context->devices[0];
    if (!*out) CLR_TRY(claret_device_find(out, options->device));
    if (context && !clr_context_has_device(context, *out))
        return clr_fail(CLARET_ERROR_VALUE, "%s is not among the context's devices",
                        (*out)->capabilities.info.name);
    return CLARET_OK;
}

claret_status claret_queue_open(claret_queue **out, const claret_queue_options *options)
{
    CLR_OUTPUT(out);
    CLR_TRY(clr_check_fork());
    claret_queue_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    claret_context *context = given.context;
    if (!context && given.pool) context = given.pool->context;
    const claret_device *device;
    CLR_TRY(choose_device(&device, &given, context));
    /* Once the driver is loaded, so that the report at exit comes before the driver's end. */
    if (!given.profile) CLR_TRY(clr_profile_for_process(&given.profile));
    if (context)
        claret_context_retain(context);
    else
        CLR_TRY(claret_context_open(&context, device));

    cl_command_queue_properties properties = given.profile ? CL_QUEUE_PROFILING_ENABLE : 0;
    if (given.out_of_order && device->capabilities.info.out_of_order)
        properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    /* The driver gets no command that is held, so in order is always one of the orders allowed. */
    cl_command_queue_properties kept_from_driver =
        device->capabilities.fragile_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    cl_int code;
    cl_command_queue id =
        clr_cl.CreateCommandQueue(context->id, device->id, properties & ~kept_from_driver, &code);
    claret_status status = clr_check(code, "create a queue");
    if (!status) status = adopt(out, context, device, id, properties, &given);
    claret_context_release(context);
    return status;
}

static claret_status ask_queue(cl_command_queue id, cl_uint key, size_t size, void *value)
{
    return clr_check(clr_cl.GetCommandQueueInfo(id, key, size, value, NULL), "query the queue");
}

claret_status claret_queue_wrap(claret_queue **out, cl_command_queue queue,
                                const claret_queue_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_opencl_load());
    claret_queue_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    cl_context context_id;
    cl_device_id device_id;
    cl_command_queue_properties properties;
    CLR_TRY(ask_queue(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context_id));
    CLR_TRY(ask_queue(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device_id));
    CLR_TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));

    const claret_device *device;
    claret_context *context;
    CLR_TRY(claret_device_wrap(&device, device_id));
    CLR_TRY(claret_context_wrap(&context, context_id));
    claret_status status = clr_check(clr_cl.RetainCommandQueue(queue), "retain the queue");
    if (!status) status = adopt(out, context, device, queue, properties, &given);
    if (!status) (*out)->timeline->follows_caller = true;
    claret_context_release(context);
    return status;
}

claret_queue *claret_queue_retain(claret_queue *queue)
{
    if (queue) clr_refs_add(&queue->refs);
    return queue;
}

void claret_queue_release(claret_queue *queue)
{
    if (!queue || clr_forked || !clr_refs_drop(&queue->refs)) return;
    clr_cl.Flush(queue->timeline->id);
    clr_recorder_close(queue->recorder);
    clr_timeline_release(queue->timeline);
    if (queue->allocator.free_user) queue->allocator.free_user(queue->allocator.user);
    claret_pool_release(queue->pool);
    claret_context_release(queue->context);
    free(queue);
}

claret_status claret_queue_flush(claret_queue *queue)
{
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    return clr_check(clr_cl.Flush(queue->timeline->id), "flush the queue");
}

claret_status clr_queue_allocate(claret_buffer **out, claret_queue *queue, size_t bytes)
{
    if (!bytes) return claret_buffer_create(out, queue, 0, NULL);
    if (queue->pool) return claret_pool_allocate(out, queue->pool, queue, bytes);
    return clr_buffer_from_allocator(out, queue, bytes);
}

claret_status claret_queue_get_stats(claret_queue_stats *stats, const claret_queue *queue)
{
    CLR_REQUIRE(stats);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&queue->context->submit_lock);
    claret_queue_stats ours = {.kernels = queue->kernels, .commands = queue->commands};
    pthread_mutex_unlock(&queue->context->submit_lock);
    return clr_results_write(stats, &ours, sizeof ours);
}

const claret_device *claret_queue_device(const claret_queue *queue)
{
    return queue->device;
}

claret_context *claret_queue_context(const claret_queue *queue)
{
    return queue->context;
}

claret_pool *claret_queue_pool(const claret_queue *queue)
{
    return queue->pool;
}

bool claret_queue_is_out_of_order(const claret_queue *queue)
{
    return queue->timeline->out_of_order;
}

bool claret_queue_is_profiled(const claret_queue *queue)
{
    return queue->recorder != NULL;
}

cl_command_queue claret_queue_cl(const claret_queue *queue)
{
    queue->timeline->follows_caller = true;
    return queue->timeline->id;
}
