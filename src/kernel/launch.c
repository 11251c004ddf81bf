/* A launch of a caller's kernel. The usual one allocates nothing. */
#include "base/options.h"
#include "kernel/kernel.h"

typedef struct call {
    const claret_value *values[CLR_MOST_ARGUMENTS];
    clr_argument arguments[CLR_MOST_ARGUMENTS];
    clr_scalar scalars[CLR_MOST_ARGUMENTS];
    clr_default_size size;
    bool needs_staging;
} call;

/* Some drivers abort when there is too little. */
static claret_status take_local_memory(uint64_t *used, const claret_kernel *kernel, size_t bytes)
{
    const claret_device_info *device = &kernel->program->device->capabilities.info;
    if (bytes <= device->local_memory && (*used += bytes) <= device->local_memory) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "this needs more than the %zu bytes of local memory on %s",
                    (size_t)device->local_memory, device->name);
}

/* The usual argument, without the general checks: a whole 1-D array of the parameter's type. */
static bool bind_plain_array(clr_argument *out, const claret_kernel *kernel, size_t index,
                             const claret_array *array)
{
    const claret_parameter *parameter = &kernel->parameters.items[index];
    const clr_layout *layout = &array->layout;
    if (parameter->kind != CLARET_PARAMETER_GLOBAL || array->dtype != parameter->dtype ||
        layout->ndim != 1 || !layout->shape[0] || layout->strides[0] != layout->item ||
        layout->offset || array->buffer->origin || (parameter->writes && !array->writable) ||
        array->buffer->resource.context != kernel->program->context)
        return false;
    *out = (clr_argument){.buffer = array->buffer, .write = parameter->writes};
    return true;
}

static claret_status bind_all(call *c, const claret_kernel *kernel, const clr_presets *presets)
{
    uint64_t local_memory = kernel->info.local_memory;
    c->needs_staging = false;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const claret_value *value = c->values[i];
        if (presets && (!value || value->kind == CLARET_VALUE_NONE))
            value = c->values[i] = &presets->values[i];
        if (!value || value->kind == CLARET_VALUE_NONE)
            return clr_blame_parameter(kernel, i,
                                       clr_fail(CLARET_ERROR_TYPE, "its argument is missing"));
        clr_argument *argument = &c->arguments[i];
        const claret_array *array = value->kind == CLARET_VALUE_ARRAY ? value->as.array : NULL;
        if (array && presets && value == &presets->values[i] &&
            array->buffer->root->resource.is_retired)
            return clr_blame_parameter(kernel, i, clr_fail_retired());
        if (array && !c->size.source)
            c->size = (clr_default_size){kernel->parameters.items[i].name,
                                         clr_shape_count(clr_layout_shape(&array->layout))};
        if (array && bind_plain_array(argument, kernel, i, array)) continue;
        CLR_TRY(clr_bind_argument(argument, &c->scalars[i], kernel, i, value));
        if (value->kind == CLARET_VALUE_LOCAL)
            CLR_TRY(clr_blame_parameter(kernel, i,
                                        take_local_memory(&local_memory, kernel, argument->size)));
        if (argument->buffer && (array || value->kind == CLARET_VALUE_BUFFER))
            c->needs_staging |= !clr_passes_as_it_is(&kernel->parameters.items[i], value);
    }
    return CLARET_OK;
}

static claret_status launch_with(claret_kernel *kernel, claret_queue *queue, claret_args args,
                                 const claret_launch_options *options, const clr_presets *presets,
                                 clr_default_size size)
{
    call c;
    c.size = size;
    CLR_TRY(clr_match_arguments(c.values, kernel, args));
    CLR_TRY(bind_all(&c, kernel, presets));
    clr_launch launch = {.arguments = c.arguments,
                         .argument_count = kernel->parameters.count,
                         .after = options->after,
                         .event = options->event};
    bool has_size = options->global.ndim || options->global.dims;
    claret_status status =
        has_size ? CLARET_OK : clr_check_default_size(kernel, c.values, options, c.size);
    if (!status) status = clr_choose_grid(&launch.grid, kernel, options, c.size.items);
    if (!status && c.needs_staging && !clr_grid_is_empty(&launch.grid))
        return clr_launch_staged(kernel, queue, c.values, c.arguments, &launch);
    if (!status) status = clr_kernel_launch(kernel->kernel, queue, &launch);
    if (status) clr_error_prefix("%s: ", kernel->info.name);
    return status;
}

claret_status clr_launch_with_default(claret_kernel *kernel, claret_queue *queue, claret_args args,
                                      const claret_launch_options *options, clr_default_size size)
{
    claret_launch_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (given.event) *given.event = NULL;
    CLR_REQUIRE(kernel);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    if (queue->context != kernel->program->context || queue->device != kernel->program->device)
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s was built for another context or device than this queue's",
                        kernel->info.name);
    clr_presets *presets = clr_kernel_presets(kernel);
    claret_status status = launch_with(kernel, queue, args, &given, presets, size);
    clr_presets_release(presets);
    return status;
}

claret_status claret_launch(claret_kernel *kernel, claret_queue *queue, claret_args args,
                            const claret_launch_options *options)
{
    return clr_launch_with_default(kernel, queue, args, options, (clr_default_size){0});
}
