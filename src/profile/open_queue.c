/* Opening and wrapping queues. This is the first layer that knows all of a queue's parts, so it
 * gives each queue its pool or allocator, its recorder, and the hooks by which submit
 * reaches them. */
#include "base/options.h"
#include "memory/deferred.h"
#include "memory/pool.h"
#include "memory/pressure.h"
#include "profile/profile.h"
#include "profile/recorder.h"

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

static void close_queue(claret_queue *queue)
{
    if (queue->base == queue) clr_recorder_close(queue->recorder);
    if (queue->allocator.free_user) queue->allocator.free_user(queue->allocator.user);
    claret_pool_release(queue->pool);
}

static claret_status keep_if_ok(claret_queue **out, claret_queue *queue, claret_status status)
{
    if (status) {
        queue->allocator.free_user = NULL; /* still the caller's */
        claret_queue_release(queue);
        return status;
    }
    *out = queue;
    return CLARET_OK;
}

static claret_status open_over_base(claret_queue **out, const claret_queue_options *options)
{
    if (options->device || options->device_handle || options->context || options->out_of_order ||
        options->profile)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a queue with a base takes only a pool or an allocator");
    claret_queue *queue;
    CLR_TRY(clr_queue_create_over(&queue, options->base));
    return keep_if_ok(out, queue, read_memory_options(queue, options));
}

/* Takes over one reference to `id`, also on failure. */
static claret_status adopt_queue(claret_queue **out, claret_context *context,
                                 const claret_device *device, cl_command_queue id,
                                 cl_command_queue_properties properties,
                                 const claret_queue_options *options)
{
    static const clr_queue_hooks hooks = {clr_make_driver_room, clr_give_memory, close_queue};
    claret_queue *queue;
    CLR_TRY(clr_queue_create(&queue, context, device, id,
                             properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &hooks));
    claret_status status = read_memory_options(queue, options);
    if (!status && properties & CL_QUEUE_PROFILING_ENABLE) status = start_profiling(queue);
    return keep_if_ok(out, queue, status);
}

static claret_status choose_queue_device(const claret_device **out,
                                         const claret_queue_options *options,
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
    if (given.base) return open_over_base(out, &given);
    claret_context *context = given.context;
    if (!context && given.pool) context = given.pool->context;
    const claret_device *device;
    CLR_TRY(choose_queue_device(&device, &given, context));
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
    if (!status) status = adopt_queue(out, context, device, id, properties, &given);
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
    if (!status) status = adopt_queue(out, context, device, queue, properties, &given);
    if (!status) (*out)->is_exposed = (*out)->timeline->follows_caller = true;
    claret_context_release(context);
    return status;
}
