/* Launches a user's kernel: matches and checks the arguments, chooses the grid, and queues it.
 * The usual launch allocates nothing. */
#include "base/options.h"
#include "kernel/kernel.h"

claret_status clr_launch_bound(clr_kernel *kernel, claret_queue *queue,
                               clr_launch_arguments *arguments, clr_launch *launch)
{
    launch->arguments = arguments->bound;
    launch->argument_count = arguments->callee->parameters->count;
    if (arguments->has_views && !clr_grid_is_empty(&launch->grid))
        return clr_launch_with_views(kernel, queue, arguments, launch);
    claret_status status = clr_kernel_launch(kernel, queue, launch);
    if (status) clr_error_prefix("%s: ", arguments->callee->name);
    return status;
}

static clr_default_size size_of_first_array(const clr_launch_arguments *arguments)
{
    const clr_parameters *parameters = arguments->callee->parameters;
    for (size_t i = 0; i < parameters->count; i++)
        if (arguments->values[i]->kind == CLARET_VALUE_ARRAY)
            return (clr_default_size){parameters->items[i].name,
                                      claret_array_size(arguments->values[i]->as.array)};
    return (clr_default_size){0};
}

static claret_status launch_with(claret_kernel *kernel, claret_queue *queue, claret_args args,
                                 const claret_launch_options *options,
                                 const clr_default_arguments *defaults, clr_default_size size)
{
    clr_launch_arguments arguments;
    arguments.callee = &kernel->callee;
    CLR_TRY(clr_callee_match(arguments.values, &kernel->callee, args));
    CLR_TRY(clr_bind_launch(&arguments, queue, defaults ? defaults->values : NULL));
    clr_launch launch; /* it is filled in piece by piece, which is faster than clearing it */
    launch.after = options->after;
    launch.event = options->event;
    claret_status status = CLARET_OK;
    if (!options->global.ndim && !options->global.dims) {
        if (!size.source) size = size_of_first_array(&arguments);
        status = clr_check_default_size(kernel, arguments.values, options, size);
    }
    if (!status) status = clr_choose_grid(&launch.grid, kernel, options, size.items);
    if (!status) return clr_launch_bound(kernel->kernel, queue, &arguments, &launch);
    clr_error_prefix("%s: ", kernel->info.name);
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
    clr_default_arguments *defaults = clr_kernel_defaults(kernel);
    claret_status status = launch_with(kernel, queue, args, &given, defaults, size);
    clr_default_arguments_release(defaults);
    return status;
}

claret_status claret_launch(claret_kernel *kernel, claret_queue *queue, claret_args args,
                            const claret_launch_options *options)
{
    return clr_launch_with_default(kernel, queue, args, options, (clr_default_size){0});
}
