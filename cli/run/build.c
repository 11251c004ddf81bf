/* `claret build`: compiles a file of OpenCL C, and prints its kernels' signatures. */
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"
#include "run/program.h"

#include <string.h>

static const char help[] =
    "usage: claret build FILE.cl [OPTION...]\n"
    "\n"
    "Builds a file of OpenCL C (- is standard input), and prints each kernel's signature. The\n"
    "compiler's warnings and errors go to standard error.\n"
    "\n"
    "Examples:\n"
    "  claret build saxpy.cl\n"
    "  claret build model.cl --real float64 -D TERMS=8 -I include\n"
    "  claret build model.cl --real float32 --source\n"
    "\n"
    "Options:\n" CLI_PROGRAM_HELP
    "  --source             print what the compiler was given, instead of the signatures\n";

/* Says what a type name in the declaration stands for, the first time that it occurs. */
static void explain_type(const claret_kernel *kernel, size_t index)
{
    const claret_parameter *parameter = claret_kernel_parameter(kernel, index);
    for (size_t i = 0; i < index; i++)
        if (strcmp(claret_kernel_parameter(kernel, i)->type, parameter->type) == 0) return;
    const char *builtin = claret_dtype_c_name(parameter->dtype);
    if (builtin && strcmp(builtin, parameter->type) != 0)
        printf("  %s is %s\n", parameter->type, builtin);
    if (!builtin && parameter->bytes)
        printf("  %s has %zu bytes\n", parameter->type, parameter->bytes);
}

static int print_signature(claret_program *program, const char *name)
{
    claret_kernel *kernel;
    CLI_TRY(cli_check(claret_kernel_create(&kernel, program, name, NULL)));
    const claret_kernel_info *info = claret_kernel_describe(kernel);
    puts(info->declaration);
    for (size_t i = 0; i < info->parameter_count; i++)
        explain_type(kernel, i);
    const size_t *group = info->required_group;
    if (group[0]) printf("  runs in groups of (%zu, %zu, %zu)\n", group[0], group[1], group[2]);
    claret_kernel_release(kernel);
    return CLI_OK;
}

static int build_and_list(cli_program *program, int argc, char **argv)
{
    const char *source = NULL;
    const cli_option options[] = {
        CLI_PROGRAM_OPTIONS(program), {"--source", NULL, &source, false}, {0}};
    const cli_list lists[] = {CLI_PROGRAM_LISTS(program), {0}};
    CLI_TRY(cli_parse_with_lists(&argc, argv, &(cli_syntax){help, options, NULL, true}, lists));
    if (argc != 2) return cli_misuse("build takes one file; see 'claret build --help'");
    int status = cli_program_build(program, argv[1], false);
    if (source)
        fputs(status ? claret_error_source() : claret_program_source(program->built), stdout);
    if (status || source) return status;
    size_t count = claret_program_kernel_count(program->built);
    if (!count) cli_complain("%s builds, and has no kernel", argv[1]);
    for (size_t i = 0; i < count; i++)
        CLI_TRY(print_signature(program->built, claret_program_kernel_name(program->built, i)));
    return CLI_OK;
}

int cli_build(int argc, char **argv)
{
    cli_program program = {0};
    int status = build_and_list(&program, argc, argv);
    cli_program_free(&program);
    return status;
}
