/* What `claret build` and `claret run` share: their compiler options, and the building of a
 * file. */
#ifndef CLI_RUN_PROGRAM_H
#define CLI_RUN_PROGRAM_H

#include <claret/claret.h>

typedef struct cli_program {
    const char *device, *real;
    claret_program_options options;
    claret_queue *queue;
    claret_program *built;
} cli_program;

/* clang-format off */
#define CLI_PROGRAM_OPTIONS(program)                                                               \
    {"--real", NULL, &(program)->real, true},                                                      \
    {"--flags", NULL, &(program)->options.flags, true},                                            \
    {"--device", NULL, &(program)->device, true}
#define CLI_PROGRAM_LISTS(program)                                                                 \
    {"-D", &(program)->options.defines}, {"-I", &(program)->options.include_folders}
/* clang-format on */

#define CLI_PROGRAM_HELP                                                                           \
    "  -D NAME[=VALUE]      define a macro; may be repeated\n"                                     \
    "  -I FOLDER            look for included files there; may be repeated\n"                      \
    "  --real TYPE          float16, float32 or float64: the type `real`, and that of literals\n"  \
    "  --flags 'FLAG...'    for the compiler, such as -Werror or -cl-fast-relaxed-math\n"          \
    "  --device SPEC        an index, gpu, cpu, or part of a name (default: CLARET_DEVICE)\n"

/* Opens the queue, builds the file, and prints the compiler's warnings. */
int cli_program_build(cli_program *program, const char *path, bool profile);
void cli_program_free(cli_program *program);

#endif
