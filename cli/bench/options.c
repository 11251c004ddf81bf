/* Parses the command line of `claret bench`, and holds its help. */
#include "bench/options.h"

#include "bench/measure.h"
#include "common/options.h"
#include "common/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SMALLEST_SIZE = 8, LARGEST_SIZE = 36 };

static const char help[] =
    "usage: claret bench [--device SPEC] [--rows LIST] [--size LOG2] [--dtype TYPE] [--json]\n"
    "\n"
    "Times array operations on random data, and checks their results. A time is the median,\n"
    "over batches of calls, of the wall time per call, with the output's allocation. The\n"
    "floor is the time that the same bytes take at the speed of a copy within the device.\n"
    "\n"
    "Options:\n"
    "  --device SPEC   an index, a type or part of a name (default: the best device)\n"
    "  --rows LIST     names or labels from below, separated by commas (default: all)\n"
    "  --size LOG2     2^LOG2 elements (default: 26 on a GPU, otherwise 24)\n"
    "  --dtype TYPE    float32 (the default), float64, int8, int16, int32 or int64\n"
    "  --json          print the figures as JSON\n"
    "\n"
    "Examples:\n"
    "  claret bench\n"
    "  claret bench --device gpu --rows sum,transpose --size 24\n";

static void list_rows(void)
{
    puts("\nRows, with their labels on a GPU and on a CPU:");
    for (const bench_row *row = bench_rows; row->name; row++)
        printf("  %-10s %-3s %-3s %s\n", row->name, row->gpu_label, row->cpu_label, row->work);
    puts("  launch     " BENCH_LAUNCH_LABEL
         "     a tiny kernel, beside the same launch in plain OpenCL\n"
         "  scaling            the rows chosen, or G1 to G12, at 2^22 elements and ten times that\n"
         "  cache              the programs that a second process compiles");
}

static bool matches_name(const char *word, size_t length, const char *name)
{
    return length && strlen(name) == length && strncasecmp(word, name, length) == 0;
}

static int choose_row(bench_options *options, const char *word, size_t length)
{
    bool scaling = matches_name(word, length, "scaling"),
         cache = matches_name(word, length, "cache");
    bool launch =
        matches_name(word, length, "launch") || matches_name(word, length, BENCH_LAUNCH_LABEL);
    uint64_t rows = 0;
    for (const bench_row *row = bench_rows; row->name; row++)
        if (matches_name(word, length, row->name) || matches_name(word, length, row->gpu_label) ||
            matches_name(word, length, row->cpu_label))
            rows |= UINT64_C(1) << (row - bench_rows);
    options->rows |= rows;
    options->scaling |= scaling;
    options->cache |= cache;
    options->launch |= launch;
    if (rows || launch || scaling || cache) return CLI_OK;
    return cli_misuse("there is no row '%.*s'; see 'claret bench --help'", (int)length, word);
}

static int read_rows(bench_options *options, const char *list)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        CLI_TRY(choose_row(options, list, length));
        if (!list[length]) return CLI_OK;
        list += length + 1;
    }
}

int bench_read_size(int *out, const char *word)
{
    char *end;
    long size = strtol(word, &end, 10);
    if (*end || size < SMALLEST_SIZE || size > LARGEST_SIZE)
        return cli_misuse("--size takes a whole number from %d to %d, not '%s'", SMALLEST_SIZE,
                          LARGEST_SIZE, word);
    *out = (int)size;
    return CLI_OK;
}

static int read_dtype_option(claret_dtype *out, const char *word)
{
    if (claret_dtype_find(out, word) == CLARET_OK && bench_data_supports(*out)) return CLI_OK;
    return cli_misuse("--dtype takes float32, float64 or a signed integer type, not '%s'", word);
}

int bench_options_parse(bench_options *options, int argc, char **argv)
{
    *options = (bench_options){.dtype = CLARET_F32};
    const char *rows = NULL, *size = NULL, *dtype = NULL, *json = NULL;
    const cli_option known[] = {
        {"--device", NULL, &options->device, true},
        {"--rows", NULL, &rows, true},
        {"--size", NULL, &size, true},
        {"--dtype", NULL, &dtype, true},
        {"--json", NULL, &json, false},
        {0},
    };
    int status = cli_parse(&argc, argv, &(cli_syntax){.help = help, .options = known});
    if (status == CLI_DONE) list_rows();
    if (status) return status;
    if (rows) CLI_TRY(read_rows(options, rows));
    if (size) CLI_TRY(bench_read_size(&options->size, size));
    if (dtype) CLI_TRY(read_dtype_option(&options->dtype, dtype));

    options->json = json != NULL;
    options->speed = !rows || options->rows;
    options->launch |= !rows;
    options->scaling |= !rows;
    options->cache |= !rows;
    if (!options->rows) options->rows = UINT64_MAX;
    return CLI_OK;
}
