/* Creating, sharing and wrapping contexts, each with its default pool. One cl_context has one
 * claret_context, so that all of its commands are ordered under one lock. */
#include "memory/pool.h"
#include "runtime/event/event.h"

#include <utlist.h>

enum { MOST_DEVICES = 256 };

/* Every live context, without owning it. */
static claret_context *contexts;
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;

static void close_context(claret_context *context)
{
    pthread_mutex_lock(&contexts_lock);
    LL_DELETE(contexts, context);
    pthread_mutex_unlock(&contexts_lock);
    clr_pool_destroy(context->pool);
}

/* Takes over one reference to `id`. The caller holds contexts_lock. */
static claret_status adopt_context(claret_context **out, cl_context id,
                                   const claret_device *const *devices, size_t count)
{
    claret_context *context = clr_context_create(id, devices, count);
    if (!context || clr_pool_create_default(&context->pool, context)) {
        claret_context_release(context);
        return CLARET_ERROR_MEMORY;
    }
    context->close = close_context;
    LL_PREPEND(contexts, context);
    *out = context;
    return CLARET_OK;
}

static claret_status create_context(claret_context **out, const claret_device *const *devices,
                                    size_t count)
{
    cl_device_id ids[MOST_DEVICES];
    for (size_t i = 0; i < count; i++) {
        CLR_REQUIRE(devices[i]);
        if (devices[i]->platform != devices[0]->platform)
            return clr_fail(CLARET_ERROR_VALUE, "%s and %s are on different platforms",
                            devices[0]->capabilities.info.name, devices[i]->capabilities.info.name);
        ids[i] = devices[i]->id;
    }
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)devices[0]->platform, 0};
    cl_int code;
    cl_context id = clr_cl.CreateContext(properties, (cl_uint)count, ids, NULL, NULL, &code);
    CLR_TRY(clr_check(code, "create a context"));
    return adopt_context(out, id, devices, count);
}

claret_status claret_context_create(claret_context **out, const claret_device *const *devices,
                                    size_t count)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(devices);
    CLR_TRY(clr_check_fork());
    if (count < 1 || count > MOST_DEVICES)
        return clr_fail(CLARET_ERROR_VALUE, "a context takes 1 to %d devices, not %zu",
                        MOST_DEVICES, count);
    pthread_mutex_lock(&contexts_lock);
    claret_status status = create_context(out, devices, count);
    pthread_mutex_unlock(&contexts_lock);
    return status;
}

claret_status claret_context_open(claret_context **out, const claret_device *device)
{
    CLR_OUTPUT(out);
    CLR_TRY(clr_check_fork());
    if (!device) CLR_TRY(claret_device_find(&device, NULL));
    pthread_mutex_lock(&contexts_lock);
    claret_context *context = contexts;
    while (context && !(context->shared && context->devices[0] == device &&
                        clr_refs_add_if_alive(&context->refs)))
        context = context->next;
    claret_status status = context ? CLARET_OK : create_context(&context, &device, 1);
    if (!status) context->shared = true;
    pthread_mutex_unlock(&contexts_lock);
    *out = context;
    return status;
}

static claret_status wrap_context(claret_context **out, cl_context id)
{
    cl_device_id ids[MOST_DEVICES];
    const claret_device *devices[MOST_DEVICES];
    size_t bytes;
    CLR_TRY(clr_check(clr_cl.GetContextInfo(id, CL_CONTEXT_DEVICES, sizeof ids, ids, &bytes),
                      "query the context"));
    size_t count = bytes / sizeof(cl_device_id);
    for (size_t i = 0; i < count; i++)
        CLR_TRY(claret_device_wrap(&devices[i], ids[i]));
    CLR_TRY(clr_check(clr_cl.RetainContext(id), "retain the context"));
    return adopt_context(out, id, devices, count);
}

claret_status claret_context_wrap(claret_context **out, cl_context context)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(context);
    CLR_TRY(clr_opencl_load());
    pthread_mutex_lock(&contexts_lock);
    claret_context *found = contexts;
    while (found && !(found->id == context && clr_refs_add_if_alive(&found->refs)))
        found = found->next;
    claret_status status = found ? CLARET_OK : wrap_context(&found, context);
    pthread_mutex_unlock(&contexts_lock);
    *out = found;
    return status;
}

claret_status claret_event_wrap(claret_event **out, cl_event event)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(event);
    CLR_TRY(clr_opencl_load());
    CLR_TRY(clr_worker_start());
    cl_context context_id;
    claret_context *context;
    CLR_TRY(clr_event_query(event, CL_EVENT_CONTEXT, sizeof(cl_context), &context_id));
    CLR_TRY(claret_context_wrap(&context, context_id));
    claret_status status = clr_event_wrap(out, context, event);
    claret_context_release(context);
    return status;
}
