/* A context's reference count and getters. memory/open_context.c opens one, with its pool. */
#include "runtime/context.h"

#include "base/alloc.h"
#include "base/clock.h"

claret_context *clr_context_create(cl_context id, const claret_device *const *devices, size_t count)
{
    claret_context *context =
        clr_alloc_zeroed(1, sizeof *context + count * sizeof(claret_device *));
    if (!context) {
        clr_cl.ReleaseContext(id);
        return NULL;
    }
    atomic_init(&context->refs, 1);
    context->id = id;
    for (size_t i = 0; i < count; i++)
        context->devices[context->device_count++] = devices[i];
    pthread_mutex_init(&context->submit_lock, NULL);
    clr_condition_init(&context->changed);
    return context;
}

claret_context *claret_context_retain(claret_context *context)
{
    if (context) clr_refs_add(&context->refs);
    return context;
}

void claret_context_release(claret_context *context)
{
    if (!context || clr_forked || !clr_refs_drop(&context->refs)) return;
    clr_attachment *attachments[] = {context->schedules, context->programs, context->pinned_buffers,
                                     context->products, context->loop_watch};
    for (size_t i = 0; i < CLR_COUNT(attachments); i++)
        if (attachments[i]) attachments[i]->destroy(attachments[i]);
    if (context->close) context->close(context);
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
