#include "runtime/context.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "memory/pool.h"

#include <utlist.h>

enum { MOST_DEVICES = 256 };

/* Every live context, without owning it. */
static claret_context *contexts;
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;

/* Takes over one reference to `id`. The caller holds contexts_lock. */
static claret_status adopt(claret_context **out, cl_context id, const claret_device *const *devices,
                           size_t count)
{
    claret_context *context =
        clr_alloc_zeroed(1, sizeof *context + count * sizeof(claret_device *));
    for (size_t i = 0; context && i < count; i++)
        context->devices[context->device_count++] = devices[i];
    if (!context || clr_pool_create_default(&context->pool, context)) {
        free(context);
        clr_cl.ReleaseContext(id);
        return CLARET_ERROR_MEMORY;
    }
    atomic_init(&context->refs, 1);
    context->id = id;
    pthread_mutex_init(&context->submit_lock, NULL);
    clr_condition_init(&context->changed);
    LL_PREPEND(contexts, context);
    *out = context;
    return CLARET_OK;
}

static claret_status create(claret_context **out, const claret_device *const *devices, size_t count)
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
    return adopt(out, id, devices, count);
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
    claret_status status = create(out, devices, count);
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
    claret_status status = context ? CLARET_OK : create(&context, &device, 1);
    if (!status) context->shared = true;
    pthread_mutex_unlock(&contexts_lock);
    *out = context;
    return status;
}

static claret_status wrap(claret_context **out, cl_context id)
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
    return adopt(out, id, devices, count);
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
    claret_status status = found ? CLARET_OK : wrap(&found, context);
    pthread_mutex_unlock(&contexts_lock);
    *out = found;
    return status;
}

claret_context *claret_context_retain(claret_context *context)
{
    if (context) clr_refs_add(&context->refs);
    return context;
}

void claret_context_release(claret_context *context)
{
    if (!context || clr_forked || !clr_refs_drop(&context->refs)) return;
    pthread_mutex_lock(&contexts_lock);
    LL_DELETE(contexts, context);
    pthread_mutex_unlock(&contexts_lock);
    clr_attachment *attachments[] = {context->programs, context->lanes, context->products};
    for (size_t i = 0; i < CLR_COUNT(attachments); i++)
        if (attachments[i]) attachments[i]->destroy(attachments[i]);
    clr_pool_destroy(context->pool);
    clr_cl.ReleaseContext(context->id);
    pthread_cond_destroy(&context->changed);
    pthread_mutex_destroy(&context->submit_lock);
    free(context);
}

bool clr_context_has_device(const claret_context *context, const claret_device *device)
{
    for (size_t i = 0; i < context->device_count; i++)
        if (context->devices[i] == device) return true;
    return false;
}

size_t claret_context_device_count(const claret_context *context)
{
    return context->device_count;
}

const claret_device *claret_context_device(const claret_context *context, size_t index)
{
    return index < context->device_count ? context->devices[index] : NULL;
}

claret_pool *claret_context_pool(const claret_context *context)
{
    return context->pool;
}

cl_context claret_context_cl(const claret_context *context)
{
    return context->id;
}

size_t clr_context_buffer_alignment(const claret_context *context)
{
    size_t alignment = 1;
    for (size_t i = 0; i < context->device_count; i++)
        alignment = CLR_MAX(alignment, context->devices[i]->capabilities.buffer_alignment);
    return alignment;
}
