/* Arguments that are set first and used by later launches. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "memory/image/image.h"

claret_status clr_value_keep(claret_value *kept, const claret_value *value)
{
    if (value->kind == CLARET_VALUE_BYTES) {
        void *copy = clr_alloc(value->as.bytes.size);
        if (!copy) return CLARET_ERROR_MEMORY;
        *kept = *value;
        kept->as.bytes.data = memcpy(copy, value->as.bytes.data, value->as.bytes.size);
        return CLARET_OK;
    }
    *kept = *value;
    if (value->kind == CLARET_VALUE_ARRAY) claret_array_retain(value->as.array);
    if (value->kind == CLARET_VALUE_BUFFER) claret_buffer_retain(value->as.buffer);
    if (value->kind == CLARET_VALUE_IMAGE) claret_image_retain(value->as.image);
    if (value->kind == CLARET_VALUE_SAMPLER) claret_sampler_retain(value->as.sampler);
    return CLARET_OK;
}

void clr_value_drop(const claret_value *value)
{
    if (value->kind == CLARET_VALUE_BYTES) free((void *)value->as.bytes.data);
    if (value->kind == CLARET_VALUE_ARRAY) claret_array_release((claret_array *)value->as.array);
    if (value->kind == CLARET_VALUE_BUFFER) claret_buffer_release(value->as.buffer);
    if (value->kind == CLARET_VALUE_IMAGE) claret_image_release(value->as.image);
    if (value->kind == CLARET_VALUE_SAMPLER) claret_sampler_release(value->as.sampler);
}

void clr_presets_release(clr_presets *presets)
{
    if (!presets || !clr_refs_drop(&presets->refs)) return;
    for (size_t i = 0; i < presets->count; i++)
        clr_value_drop(&presets->values[i]);
    free(presets);
}

clr_presets *clr_kernel_presets(claret_kernel *kernel)
{
    if (!kernel->presets) return NULL;
    pthread_mutex_lock(&kernel->presets_lock);
    clr_presets *presets = kernel->presets;
    clr_refs_add(&presets->refs);
    pthread_mutex_unlock(&kernel->presets_lock);
    return presets;
}

static claret_status merge(clr_presets *merged, const clr_presets *old,
                           const claret_value *const *given)
{
    for (size_t i = 0; i < merged->count; i++)
        if (given[i] || old)
            CLR_TRY(clr_value_keep(&merged->values[i], given[i] ? given[i] : &old->values[i]));
    return CLARET_OK;
}

static claret_status check_preset(const claret_kernel *kernel, size_t index,
                                  const claret_value *value)
{
    claret_status status =
        clr_bind_parameter(&(clr_argument){0}, &(clr_scalar){{0}}, kernel->program->context,
                           &kernel->parameters.items[index], value);
    return clr_callee_blame(&kernel->callee, index, status);
}

claret_status claret_kernel_set(claret_kernel *kernel, claret_args args)
{
    CLR_REQUIRE(kernel);
    CLR_TRY(clr_check_fork());
    if (!args.count) return CLARET_OK;
    size_t count = kernel->parameters.count;
    const claret_value *given[CLR_MOST_ARGUMENTS];
    CLR_TRY(clr_callee_match(given, &kernel->callee, args));
    for (size_t i = 0; i < count; i++)
        if (given[i] && given[i]->kind != CLARET_VALUE_NONE)
            CLR_TRY(check_preset(kernel, i, given[i]));
    clr_presets *presets = clr_alloc_zeroed(1, sizeof *presets + count * sizeof(claret_value));
    if (!presets) return CLARET_ERROR_MEMORY;
    atomic_init(&presets->refs, 1);
    presets->count = count;

    pthread_mutex_lock(&kernel->presets_lock);
    claret_status status = merge(presets, kernel->presets, given);
    if (!status) presets = atomic_exchange(&kernel->presets, presets);
    pthread_mutex_unlock(&kernel->presets_lock);
    clr_presets_release(presets);
    return status;
}
