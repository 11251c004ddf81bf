/* A kernel's default arguments, which claret_kernel_set keeps for the launches that give none. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "memory/image/image.h"

#include <claret/random.h>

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
    if (value->kind == CLARET_VALUE_GENERATOR) claret_generator_retain(value->as.generator);
    return CLARET_OK;
}

void clr_value_drop(const claret_value *value)
{
    if (value->kind == CLARET_VALUE_BYTES) free((void *)value->as.bytes.data);
    if (value->kind == CLARET_VALUE_ARRAY) claret_array_release((claret_array *)value->as.array);
    if (value->kind == CLARET_VALUE_BUFFER) claret_buffer_release(value->as.buffer);
    if (value->kind == CLARET_VALUE_IMAGE) claret_image_release(value->as.image);
    if (value->kind == CLARET_VALUE_SAMPLER) claret_sampler_release(value->as.sampler);
    if (value->kind == CLARET_VALUE_GENERATOR) claret_generator_release(value->as.generator);
}

void clr_default_arguments_release(clr_default_arguments *defaults)
{
    if (!defaults || !clr_refs_drop(&defaults->refs)) return;
    for (size_t i = 0; i < defaults->count; i++)
        clr_value_drop(&defaults->values[i]);
    free(defaults);
}

clr_default_arguments *clr_kernel_defaults(claret_kernel *kernel)
{
    if (!kernel->defaults) return NULL;
    pthread_mutex_lock(&kernel->defaults_lock);
    clr_default_arguments *defaults = kernel->defaults;
    clr_refs_add(&defaults->refs);
    pthread_mutex_unlock(&kernel->defaults_lock);
    return defaults;
}

static claret_status merge(clr_default_arguments *merged, const clr_default_arguments *old,
                           const claret_value *const *given)
{
    for (size_t i = 0; i < merged->count; i++)
        if (given[i] || old)
            CLR_TRY(clr_value_keep(&merged->values[i], given[i] ? given[i] : &old->values[i]));
    return CLARET_OK;
}

static claret_status check_default(const claret_kernel *kernel, size_t index,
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
            CLR_TRY(check_default(kernel, i, given[i]));
    clr_default_arguments *defaults =
        clr_alloc_zeroed(1, sizeof *defaults + count * sizeof(claret_value));
    if (!defaults) return CLARET_ERROR_MEMORY;
    atomic_init(&defaults->refs, 1);
    defaults->count = count;

    pthread_mutex_lock(&kernel->defaults_lock);
    claret_status status = merge(defaults, kernel->defaults, given);
    if (!status) defaults = atomic_exchange(&kernel->defaults, defaults);
    pthread_mutex_unlock(&kernel->defaults_lock);
    clr_default_arguments_release(defaults);
    return status;
}
