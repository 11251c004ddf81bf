/* `claret eval`: evaluates NumPy-style text over files, and prints or saves the results. */
#include "common/commands.h"
#include "common/options.h"
#include "common/profile.h"
#include "common/report.h"
#include "data/bindings.h"
#include "data/results.h"
#include "eval/long_integers.h"
#include "eval/parts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: claret eval 'TEXT' [[NAME=]FILE | NAME=NUMBER]... [OPTION...]\n"
    "\n"
    "Evaluates NumPy-style TEXT over .npy, .npz, TIFF and HDF5 files and text tables (- is "
    "standard\n"
    "input).\n"
    "Statements are separated by ';' or newlines. A last bare expression is printed; without one,\n"
    "every assigned name is, unless it starts with an underscore.\n"
    "\n"
    "Names:\n"
    "  x.npy        x\n"
    "  run.npz      each member, as M or run_M\n"
    "  curve.txt    each column, by its heading and as c0, c1, ..., also as curve_c0; and the\n"
    "               whole table as curve\n"
    "  stack.tif    stack\n"
    "  scan.h5      each dataset, by the last part of its path; and the only one, or NeXus's\n"
    "               signal, as scan\n"
    "  FILE:PATH    just that dataset or member, such as scan.h5:/exchange/data\n"
    "  FILE[INDEX]  just those frames, such as 'stack.tif[10:20]' or 'scan.h5:data[:, 512]'\n"
    "  NAME=FILE    the same, with NAME in place of the file's name\n"
    "  NAME=NUMBER  such as 3, 2.5e-3, 1+2j or True\n"
    "\n"
    "Examples:\n"
    "  claret eval 'sum(q*q*I)' curve.txt --columns q,I,err\n"
    "  claret eval 'a*x + y' x.npy y.npy a=2.5 -o z.npy\n"
    "  claret eval 'mean(t, axis=0)' t=table.csv\n"
    "  claret eval 'n, edges = histogram(x[x > 0], 20)' x.npy -o counts.npz\n"
    "  claret eval 'q = s_c0; I = s_c1 - b_c1' s=sample.dat b=buffer.dat -o net.csv\n"
    "  claret eval '-log(data / mean(data_white, axis=0))' scan.h5 --parts data -o mu.h5\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE    write the results to .npy, .npz, .txt, .dat, .csv or .tsv, with .gz\n"
    "                       for gzip, or to .tif, .h5 or .nxs; an input keeps what is not "
    "assigned\n"
    "  --compress           deflate an .npz, TIFF or HDF5 file\n"
    "  --parts A,B,...      evaluate TEXT on some frames of these arrays at a time, and join the\n"
    "                       results; for a scan that is larger than the device\n"
    "  --part-length N      the frames in such a part (default: up to 128 MiB of them)\n"
    "  --exact              compute with a table's long integers as integers, which may wrap\n"
    "  --seed N             repeat the random numbers of a text such as 'poisson(x)'\n"
    "  --device SPEC        an index, gpu, cpu, or part of a name (default: CLARET_DEVICE)\n"
    "  --profile[=FILE]     time each command: a table on standard error, or a .json trace\n"
    "  --                   end the options, before a text such as '-o' or '--x'\n";

typedef struct eval_job {
    const char *text, *output, *device, *profile, *exact, *parts, *part_length;
    claret_load_options load;
    claret_save_options save;
    cli_inputs inputs;
    cli_uses uses;
    cli_bindings bindings;
    claret_queue *queue;
    claret_bundle *results;
} eval_job;

static int take_seed(const char *text)
{
    errno = 0;
    claret_random_state state = {.seed = strtoull(text, NULL, 10)};
    if (!*text || text[strspn(text, "0123456789")] || errno)
        return cli_misuse("--seed takes a whole number from 0 to 2**64 - 1, not '%s'", text);
    claret_generator_set_state(claret_generator_default(), state);
    return CLI_OK;
}

static int read_command_line(eval_job *work, int *argc, char **argv)
{
    const char *compress = NULL, *seed = NULL;
    const cli_option options[] = {{"--output", "-o", &work->output, true},
                                  {"--compress", NULL, &compress, false},
                                  {"--exact", NULL, &work->exact, false},
                                  {"--device", NULL, &work->device, true},
                                  {"--parts", NULL, &work->parts, true},
                                  {"--part-length", NULL, &work->part_length, true},
                                  {"--seed", NULL, &seed, true},
                                  CLI_PROFILE_OPTION(&work->profile),
                                  {0}};
    CLI_TRY(cli_parse(argc, argv, &(cli_syntax){help, options, &work->load, true}));
    if (*argc < 2) return cli_misuse("eval needs a text to evaluate; see 'claret eval --help'");
    if (work->part_length && !work->parts) return cli_misuse("--part-length needs --parts");
    work->text = argv[1];
    if (seed) CLI_TRY(take_seed(seed));
    CLI_TRY(cli_profile_check(work->profile));
    return cli_choose_output(&work->save, work->output, compress != NULL);
}

/* When only the last value is wanted, claret_eval can fuse the names before it away. */
static claret_status evaluate_text(claret_bundle **results, const eval_job *work,
                                   const cli_bindings *bindings)
{
    claret_args args = {bindings->count, bindings->args};
    if (!work->uses.ends_with_value || work->save.format == CLARET_FORMAT_NPZ)
        return claret_eval_all(results, work->queue, work->text, args);
    claret_array *value;
    claret_status status = claret_eval(&value, work->queue, work->text, args);
    if (!status) status = claret_bundle_create(results);
    if (!status) status = claret_bundle_set(*results, "", value);
    claret_array_release(value);
    return status;
}

/* A text that fails with floats, as one that shifts them does, can be read in only one way. */
static int compare_with_floats(const eval_job *work, claret_random_state before)
{
    const char *name = cli_find_long_integers(&work->bindings);
    if (!name || work->exact || work->load.dtype) return CLI_OK;
    cli_bindings floats;
    claret_bundle *results = NULL;
    int status = cli_bindings_resolve(&floats, &work->uses, work->inputs);
    if (!status) status = cli_bindings_load(&floats, work->queue);
    if (!status) status = cli_round_long_integers(&floats);
    /* The comparison must draw the same random numbers. */
    claret_generator_set_state(claret_generator_default(), before);
    claret_status failure = status ? CLARET_OK : evaluate_text(&results, work, &floats);
    if (failure == CLARET_ERROR_MEMORY) status = cli_check(failure);
    if (!status && !failure) status = cli_check_agreement(work->results, results, name);
    claret_bundle_release(results);
    cli_bindings_free(&floats);
    return status;
}

static int evaluate_or_complain(claret_bundle **results, void *details)
{
    const eval_job *work = details;
    claret_status status = evaluate_text(results, work, &work->bindings);
    if (cli_check(status) && status == CLARET_ERROR_NAME) cli_list_names(work->inputs);
    if (status) return CLI_FAILED;
    if (claret_bundle_count(*results)) return CLI_OK;
    return cli_fail("the text has no result: names that start with an underscore are dropped");
}

static int output_results(const eval_job *work)
{
    if (!work->output) return cli_print_results(work->results);
    CLI_TRY(cli_save_results(work->output, work->results, work->save, work->inputs));
    const claret_array *value = claret_bundle_find(work->results, "");
    return value && !claret_array_ndim(value) ? cli_print_array(value) : CLI_OK;
}

static int evaluate_parts(eval_job *work)
{
    bool streams = work->save.format >= CLARET_FORMAT_TIFF;
    if (work->output) CLI_TRY(cli_check_overwrite(work->output, work->inputs));
    CLI_TRY(cli_evaluate_in_parts(&work->results,
                                  &(cli_parts){work->parts, work->part_length, &work->bindings,
                                               work->queue, evaluate_or_complain, work,
                                               streams ? work->output : NULL, &work->save}));
    return streams ? CLI_OK : output_results(work);
}

static int run_eval_command(eval_job *work, int argc, char **argv)
{
    CLI_TRY(read_command_line(work, &argc, argv));
    CLI_TRY(cli_inputs_parse(&work->inputs, (size_t)argc - 2, argv + 2, &work->load));
    CLI_TRY(cli_uses_find(&work->uses, work->text));
    CLI_TRY(cli_bindings_resolve(&work->bindings, &work->uses, work->inputs));
    CLI_TRY(cli_check(
        claret_queue_open(&work->queue, CLARET_OPTIONS(claret_queue_options, .device = work->device,
                                                       .profile = work->profile != NULL))));
    cli_warn_of_tuning(claret_queue_device(work->queue));
    if (work->parts) return evaluate_parts(work);
    CLI_TRY(cli_bindings_load(&work->bindings, work->queue));
    claret_random_state before = claret_generator_state(claret_generator_default());
    CLI_TRY(evaluate_or_complain(&work->results, work));
    CLI_TRY(compare_with_floats(work, before));
    return output_results(work);
}

int cli_eval(int argc, char **argv)
{
    eval_job work = {0};
    int status = run_eval_command(&work, argc, argv);
    if (!status) status = cli_profile_report(work.profile, work.queue);
    claret_bundle_release(work.results);
    cli_bindings_free(&work.bindings);
    claret_queue_release(work.queue);
    cli_uses_free(&work.uses);
    cli_inputs_free(work.inputs);
    return status;
}
