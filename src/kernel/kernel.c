/* Creates a user's kernel from a program: asks the driver for its limits, and reads its parameters.
 */
#include "kernel/kernel.h"

#include "base/alloc.h"
#include "base/options.h"

#include <stdio.h>

static claret_status find_name(const char **out, const claret_program *program, const char *name)
{
    if (!program->build)
        return clr_fail(CLARET_ERROR_VALUE, "an object has no kernels; link it first");
    for (size_t i = 0; i < program->kernel_count; i++) {
        *out = program->kernel_names[i];
        if (name ? strcmp(*out, name) == 0 : program->kernel_count == 1) return CLARET_OK;
    }
    if (name)
        clr_error_record("there is no kernel %s; the program has", name);
    else
        clr_error_record("a kernel must be named, since the program has");
    for (size_t i = 0; i < program->kernel_count; i++)
        clr_error_append("%s %s", i ? "," : "", program->kernel_names[i]);
    if (!program->kernel_count) clr_error_append(" none");
    return CLARET_ERROR_NAME;
}

static claret_status ask_limits(claret_kernel *kernel)
{
    claret_kernel_info *info = &kernel->info;
    const struct {
        cl_uint key;
        size_t size;
        void *value;
    } queries[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &info->max_group_size},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t), &info->group_size_multiple},
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof info->required_group, info->required_group},
        {CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory}};
    for (size_t i = 0; i < CLR_COUNT(queries); i++)
        CLR_TRY(clr_check(clr_cl.GetKernelWorkGroupInfo(kernel->kernel->id,
                                                        kernel->program->device->id, queries[i].key,
                                                        queries[i].size, queries[i].value, NULL),
                          "query a kernel"));
    cl_uint count;
    CLR_TRY(clr_check(
        clr_cl.GetKernelInfo(kernel->kernel->id, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
        "query a kernel"));
    info->parameter_count = count;
    return CLARET_OK;
}

static claret_status declare(claret_kernel *kernel, const char *declaration)
{
    clr_parameters known = kernel->parameters;
    kernel->parameters = (clr_parameters){0};
    claret_status status =
        clr_parameters_from_declaration(&kernel->parameters, declaration, &known);
    if (!status && kernel->parameters.count != kernel->info.parameter_count)
        status = clr_fail(CLARET_ERROR_TYPE, "%zu parameters were declared, and it has %zu",
                          kernel->parameters.count, kernel->info.parameter_count);
    if (!status) status = clr_parameters_check_against(&kernel->parameters, &known);
    if (status) clr_error_prefix("%s: ", kernel->info.name);
    clr_parameters_free(&known);
    return status;
}

static claret_status add_unknown_parameters(claret_kernel *kernel)
{
    while (kernel->parameters.count < kernel->info.parameter_count) {
        char name[32];
        snprintf(name, sizeof name, "arg%zu", kernel->parameters.count);
        CLR_TRY(clr_parameters_add(
            &kernel->parameters,
            (claret_parameter){.name = name, .type = "unknown", .kind = CLARET_PARAMETER_UNKNOWN}));
    }
    return CLARET_OK;
}

static claret_status read_parameters(claret_kernel *kernel, const claret_kernel_options *options)
{
    claret_kernel_info *info = &kernel->info;
    CLR_TRY(clr_parameters_from_signatures(&kernel->parameters, kernel->program->build->signatures,
                                           info->name));
    if (kernel->parameters.count != info->parameter_count) clr_parameters_free(&kernel->parameters);
    if (options->parameters) CLR_TRY(declare(kernel, options->parameters));
    if (options->trust_arguments) CLR_TRY(add_unknown_parameters(kernel));
    if (kernel->parameters.count != info->parameter_count)
        return clr_fail(CLARET_ERROR_VALUE,
                        "the driver does not tell the %zu parameters of %s; declare them in the "
                        "kernel's options",
                        info->parameter_count, info->name);
    CLR_TRY(clr_parameters_rename(&kernel->parameters, options->names));

    clr_text_printf(&kernel->declaration, "%s(", info->name);
    for (size_t i = 0; i < info->parameter_count; i++) {
        if (i) clr_text_add(&kernel->declaration, ", ");
        clr_write_parameter(&kernel->declaration, &kernel->parameters.items[i]);
    }
    clr_text_add(&kernel->declaration, ")");
    info->declaration = kernel->declaration.data;
    kernel->callee = (clr_callee){info->name,         info->declaration,        &kernel->parameters,
                                  info->local_memory, options->trust_arguments, kernel};
    return clr_text_status(&kernel->declaration);
}

static void destroy_users_kernel(clr_cached *cached)
{
    if (clr_forked) return;
    claret_kernel *kernel = (claret_kernel *)cached;
    clr_default_arguments_release(kernel->defaults);
    free(kernel->item_uses);
    claret_kernel_release(kernel->variants);
    clr_parameters_free(&kernel->parameters);
    clr_text_free(&kernel->declaration);
    clr_kernel_release(kernel->kernel);
    claret_program_release(kernel->program);
    pthread_mutex_destroy(&kernel->defaults_lock);
    free(kernel);
}

claret_status claret_kernel_create(claret_kernel **out, claret_program *program, const char *name,
                                   const claret_kernel_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(program);
    CLR_TRY(clr_check_fork());
    claret_kernel_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(find_name(&name, program, name));
    claret_kernel *kernel = clr_alloc_zeroed(1, sizeof *kernel);
    if (!kernel) return CLARET_ERROR_MEMORY;
    clr_cached_init(&kernel->cached, destroy_users_kernel);
    pthread_mutex_init(&kernel->defaults_lock, NULL);
    kernel->program = claret_program_retain(program);
    kernel->info.name = name;
    claret_status status = clr_kernel_create(&kernel->kernel, program->build, name, name);
    if (!status) status = ask_limits(kernel);
    if (!status) status = read_parameters(kernel, &given);
    if (!status) status = claret_kernel_set(kernel, given.defaults);
    if (status)
        claret_kernel_release(kernel);
    else
        *out = kernel;
    return status;
}

claret_kernel *claret_kernel_retain(claret_kernel *kernel)
{
    if (kernel) clr_refs_add(&kernel->cached.refs);
    return kernel;
}

void claret_kernel_release(claret_kernel *kernel)
{
    clr_cached_release((clr_cached *)kernel);
}

const claret_kernel_info *claret_kernel_describe(const claret_kernel *kernel)
{
    return &kernel->info;
}

const claret_parameter *claret_kernel_parameter(const claret_kernel *kernel, size_t index)
{
    return index < kernel->parameters.count ? &kernel->parameters.items[index] : NULL;
}

cl_kernel claret_kernel_cl(const claret_kernel *kernel)
{
    kernel->kernel->lent = true;
    return kernel->kernel->id;
}
