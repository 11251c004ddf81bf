/* `claret tune`: finds the fastest tuning values for a device, and stores them. */
#include "bench/options.h"
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"
#include "tune/search.h"

#include <string.h>

/* A sort of pairs holds the most: a, b, and three copies of keys and values. */
enum { GPU_SIZE = 26, CPU_SIZE = 24, LEAST_SIZE = 16, BYTES_PER_ELEMENT = 32 };

static const char help[] =
    "usage: claret tune [--device SPEC] [--patterns LIST] [--size LOG2]\n"
    "       claret tune [--device SPEC] --show | --reset\n"
    "\n"
    "Searches for the values that make the built-in kernels fastest on a device, and stores them\n"
    "for later runs. A value is kept only if it gives right results, and beats the built-in one\n"
    "beyond noise. Run it while the device is otherwise idle.\n"
    "\n"
    "Options:\n"
    "  --device SPEC     an index, a type or part of a name (default: the best device)\n"
    "  --patterns LIST   names from below, separated by commas (default: all)\n"
    "  --size LOG2       time 2^LOG2 elements (default: 26 on a GPU, otherwise 24)\n"
    "  --show            show the values in force, and search for none\n"
    "  --reset           remove the device's stored values\n"
    "\n"
    "Examples:\n"
    "  claret tune\n"
    "  claret tune --device gpu --patterns scan,sort\n"
    "\n"
    "Patterns: spread, map, tile, reduce, scan, select, histogram, sort, pairs, product\n";

typedef struct tuner {
    const claret_device *device;
    claret_tuning_info info;
    bool gpu_shape;
    unsigned patterns; /* a bit for each of tune_patterns; 0 for all */
    int size;
} tuner;

static int read_patterns(unsigned *chosen, const char *list)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        const tune_pattern *pattern = tune_patterns;
        while (pattern->name &&
               (strlen(pattern->name) != length || strncmp(pattern->name, list, length) != 0))
            pattern++;
        if (!pattern->name)
            return cli_misuse("there is no pattern '%.*s'; see 'claret tune --help'", (int)length,
                              list);
        *chosen |= 1U << (pattern - tune_patterns);
        if (!list[length]) return CLI_OK;
        list += length + 1;
    }
}

static bool is_chosen(const tuner *t, const tune_pattern *pattern)
{
    return !t->patterns || t->patterns >> (pattern - tune_patterns) & 1;
}

static int default_size(const claret_device_info *device)
{
    int size = device->type == CLARET_DEVICE_GPU ? GPU_SIZE : CPU_SIZE;
    while (size > LEAST_SIZE && (uint64_t)BYTES_PER_ELEMENT << size > device->global_memory / 2)
        size--;
    return size;
}

static void print_outcome(const tune_pattern *pattern, const tune_choice *best, double gain)
{
    printf("%-10s ", pattern->name);
    if (gain > 0)
        printf("%.2f times as fast with", gain);
    else
        fputs("the built-in values stay", stdout);
    for (int i = 0; i < TUNE_MOST_PARAMETERS; i++)
        if (best->values[i]) printf(" %s=%d", pattern->parameters[i].name, best->values[i]);
    putchar('\n');
}

/* Saves at once, so that an interrupted run keeps the patterns that it finished. */
static int tune_one(const tuner *t, tune_trial *trial, cli_progress *progress)
{
    if (!tune_steps(trial->pattern, t->gpu_shape)) {
        printf("%-10s has nothing to tune in this shape\n", trial->pattern->name);
        return CLI_OK;
    }
    tune_choice best;
    double gain;
    claret_status status = tune_search(&best, &gain, trial, progress);
    cli_progress_clear(progress);
    CLI_TRY(cli_check(status));
    print_outcome(trial->pattern, &best, gain);
    fflush(stdout);
    return cli_check(claret_tuning_save(t->device));
}

static int tune_all(const tuner *t)
{
    claret_queue *queue;
    /* An unwritable folder is found before the search, and not after it. */
    CLI_TRY(cli_check(claret_tuning_save(t->device)));
    CLI_TRY(cli_check(claret_queue_open(
        &queue, CLARET_OPTIONS(claret_queue_options, .device_handle = t->device))));
    cli_progress progress = {0};
    for (const tune_pattern *pattern = tune_patterns; pattern->name; pattern++)
        if (is_chosen(t, pattern)) progress.total += tune_steps(pattern, t->gpu_shape);
    tune_trial trial = tune_trial_of_size(queue, t->gpu_shape, t->size);
    int status = CLI_OK;
    for (trial.pattern = tune_patterns; trial.pattern->name && !status; trial.pattern++)
        if (is_chosen(t, trial.pattern)) status = tune_one(t, &trial, &progress);
    tune_trial_release(&trial);
    claret_queue_release(queue);
    if (!status) printf("Stored in %s\n", t->info.path);
    return status;
}

static int show_tuning(const tuner *t)
{
    const claret_tuning_info *info = &t->info;
    printf("File: %s%s\n", *info->path ? info->path : "none",
           info->problem                  ? " (ignored)"
           : info->stored || !*info->path ? ""
                                          : " (absent)");
    const char *name;
    for (size_t i = 0; (name = claret_tuning_name(i)); i++) {
        claret_tuning_parameter parameter = {.size = sizeof parameter};
        CLI_TRY(cli_check(claret_tuning_get(&parameter, t->device, name)));
        printf("  %-17s %5d", name, parameter.value);
        if (parameter.overridden || parameter.value != parameter.built_in)
            printf("  %s; built in: %d", parameter.overridden ? "from CLARET_TUNE" : "stored",
                   parameter.built_in);
        putchar('\n');
    }
    return info->problem ? CLI_FAILED : CLI_OK;
}

static int open_device(tuner *t, const char *spec)
{
    CLI_TRY(cli_check(claret_device_find(&t->device, spec)));
    t->info.size = sizeof t->info;
    CLI_TRY(cli_check(claret_tuning_get_info(&t->info, t->device)));
    t->gpu_shape = strcmp(t->info.shape, "cpu") != 0;
    if (!t->size) t->size = default_size(claret_device_describe(t->device));
    return CLI_OK;
}

int cli_tune(int argc, char **argv)
{
    const char *spec = NULL, *patterns = NULL, *size = NULL, *showing = NULL, *reset = NULL;
    const cli_option options[] = {
        {"--device", NULL, &spec, true},  {"--patterns", NULL, &patterns, true},
        {"--size", NULL, &size, true},    {"--show", NULL, &showing, false},
        {"--reset", NULL, &reset, false}, {0},
    };
    CLI_TRY(cli_parse(&argc, argv, &(cli_syntax){.help = help, .options = options}));
    if ((showing != NULL) + (reset != NULL) + (patterns || size) > 1)
        return cli_misuse("%s takes no other option than --device", reset ? reset : showing);
    tuner t = {0};
    if (patterns) CLI_TRY(read_patterns(&t.patterns, patterns));
    if (size) CLI_TRY(bench_read_size(&t.size, size));
    CLI_TRY(open_device(&t, spec));
    if (reset) return cli_check(claret_tuning_reset(t.device));
    cli_warn_of_tuning(t.device);
    printf("%s, in %s shape\n", claret_device_describe(t.device)->name, t.info.shape);
    return showing ? show_tuning(&t) : tune_all(&t);
}
