/* `claret check`: runs every pattern in every shape against known answers, and prints a report. */
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"

#include <inttypes.h>
#include <string.h>

static const char help[] = "usage: claret check [PATTERN...] [--device SPEC]\n"
                           "\n"
                           "Runs each pattern of kernels against known answers, in each shape that "
                           "the device can take and\n"
                           "at a small and a large size. The report is fit to paste into a bug "
                           "report. The exit status is 1\n"
                           "if any answer is wrong.\n"
                           "\n"
                           "Options:\n"
                           "  --device SPEC   the device to check; see 'claret devices'\n"
                           "\n"
                           "Examples:\n"
                           "  claret check\n"
                           "  claret check sort scan --device gpu\n";

static void describe(const claret_device *device)
{
    const claret_device_info *info = claret_device_describe(device);
    printf("Claret    %s\nplatform  %s; %s\ndevice    %s; %s; %s\n", claret_version(),
           info->platform->name, info->platform->version, info->name, info->vendor,
           info->c_version);
    printf("driver    %s, which %s\n", info->driver_version,
           claret_driver_is_tested(device) ? "has been tested" : "has not been tested");
    printf("limits    %u compute units, groups of %zu, %" PRIu64 " KiB local, %s float64\n\n",
           (unsigned)info->compute_units, info->max_group_size, info->local_memory >> 10,
           info->fp64 ? "with" : "no");
}

/* Returns the number of shapes that are wrong. */
static int report_on(claret_queue *queue, const char *pattern)
{
    static const int64_t sizes[] = {1001, (1 << 22) + 1001};
    int wrong = 0;
    claret_check_options options = {.size = sizeof options};
    for (size_t k = 0; (options.shape = claret_check_shape(claret_queue_device(queue), k)); k++) {
        claret_status status = CLARET_OK;
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes && !status; i++) {
            options.elements = sizes[i];
            status = claret_check(queue, pattern, &options);
        }
        bool is_absent = status == CLARET_ERROR_UNSUPPORTED;
        printf("%-11s %-13s %s%s\n", pattern, options.shape,
               !status     ? "right"
               : is_absent ? "not run: "
                           : "FAILS: ",
               status ? claret_error_message() : "");
        fflush(stdout);
        wrong += status && !is_absent;
    }
    return wrong;
}

static bool is_among(const char *name, int count, char **names)
{
    for (int i = 0; i < count; i++)
        if (!strcmp(names[i], name)) return true;
    return false;
}

int cli_check_driver(int argc, char **argv)
{
    const char *spec = NULL, *name;
    const cli_option options[] = {{"--device", NULL, &spec, true}, {0}};
    CLI_TRY(
        cli_parse(&argc, argv, &(cli_syntax){.help = help, .options = options, .operands = true}));
    for (int i = 1; i < argc; i++) {
        size_t k = 0;
        while ((name = claret_check_name(k)) && strcmp(name, argv[i]) != 0)
            k++;
        if (!name)
            return cli_misuse("there is no pattern '%s'; 'claret check' runs them all", argv[i]);
    }
    claret_queue *queue;
    CLI_TRY(
        cli_check(claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .device = spec))));
    describe(claret_queue_device(queue));
    int wrong = 0;
    for (size_t k = 0; (name = claret_check_name(k)); k++)
        if (argc == 1 || is_among(name, argc - 1, argv + 1)) wrong += report_on(queue, name);
    claret_queue_release(queue);
    return wrong ? cli_fail("%d of the checks failed", wrong) : CLI_OK;
}
