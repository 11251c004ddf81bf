/* Opens a queue and builds a file of OpenCL C, for `claret build` and `claret run`. */
#include "run/program.h"

#include "common/report.h"

#include <stdlib.h>
#include <string.h>

static int find_device(const claret_device **device, cli_program *program)
{
    claret_dtype *real = &program->options.real;
    if (!program->real) return cli_check(claret_device_find(device, program->device));
    if (claret_dtype_find(real, program->real) || claret_dtype_kind(*real) != CLARET_KIND_FLOAT)
        return cli_misuse("--real takes float16, float32 or float64, not '%s'", program->real);
    return cli_check(claret_device_find_for(device, program->device, *real));
}

int cli_program_build(cli_program *program, const char *path, bool profile)
{
    const claret_device *device;
    CLI_TRY(find_device(&device, program));
    CLI_TRY(cli_check(claret_queue_open(
        &program->queue,
        CLARET_OPTIONS(claret_queue_options, .device_handle = device, .profile = profile))));
    if (strcmp(path, "-") == 0) path = "/dev/stdin";
    program->options.size = sizeof program->options;
    CLI_TRY(cli_check(
        claret_program_from_file(&program->built, program->queue, path, &program->options)));
    /* Some compilers log every step of a good build. */
    const char *log = claret_program_log(program->built);
    if (strcasestr(log, "warning")) cli_print_log(log);
    return CLI_OK;
}

void cli_program_free(cli_program *program)
{
    claret_program_release(program->built);
    claret_queue_release(program->queue);
    free((void *)program->options.defines.items);
    free((void *)program->options.include_folders.items);
}
