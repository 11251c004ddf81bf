/* The `claret` tool's entry point: prints the general help, or hands over to a command. */
#include "common/commands.h"
#include "common/packages.h"
#include "common/report.h"
#include "common/signals.h"

#include <string.h>

static const char help[] =
    "usage: claret COMMAND [ARGUMENT...]\n"
    "\n"
    "Computes with NumPy-style expressions on any OpenCL device.\n"
    "\n"
    "Commands:\n"
    "  eval      evaluate a text over .npy, .npz, TIFF, HDF5 and text files\n"
    "  run       run one of your own OpenCL C kernels on such files\n"
    "  build     check an OpenCL C file, and show its kernels' signatures\n"
    "  info      show the names, dtypes and shapes in files\n"
    "  devices   list the OpenCL devices\n"
    "  check     test a driver against known answers\n"
    "  cache     show or clear the cache of built programs\n"
    "  bench     time the main kernels on a device\n"
    "  tune      find and store the fastest settings for a device\n"
    "\n"
    "Examples:\n"
    "  claret info curve.txt\n"
    "  claret eval 'sum(q*q*I)' curve.txt --columns q,I,err\n"
    "  claret eval 'a*x + y' x.npy y.npy a=2.5 -o z.npy\n"
    "  claret run saxpy.cl saxpy a=2.5 x.npy y.npy -o z.npy\n"
    "  claret devices --json\n"
    "\n"
    "'claret COMMAND --help' has more, and 'claret --version' gives the version.\n";

static int run_command(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"eval", cli_eval},   {"run", cli_run},         {"build", cli_build},
                    {"info", cli_info},   {"devices", cli_devices}, {"cache", cli_cache},
                    {"bench", cli_bench}, {"tune", cli_tune},       {"check", cli_check_driver}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(*argv, commands[i].name) == 0) return commands[i].run(argc, argv);
    return cli_misuse("there is no command '%s'; see 'claret --help'", *argv);
}

static int dispatch_arguments(int argc, char **argv)
{
    if (argc < 2) {
        fputs(help, stderr);
        return CLI_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        printf("claret %s\n", claret_version());
        return CLI_OK;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        return run_command(argc - 1, argv + 1);
    if (argc > 2) return run_command(2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    fputs(help, stdout);
    return CLI_OK;
}

int main(int argc, char **argv)
{
    cli_prepare_signals();
    cli_find_packages();
    claret_set_build_progress(true);
    int status = dispatch_arguments(argc, argv);
    return status == CLI_OK || status == CLI_DONE ? cli_check_output() : status;
}
