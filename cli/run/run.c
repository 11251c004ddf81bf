/* `claret run`: launches one of the user's kernels on files, and prints or saves the arrays that
 * it writes. */
#include "common/commands.h"
#include "common/options.h"
#include "common/profile.h"
#include "common/report.h"
#include "data/results.h"
#include "run/arguments.h"
#include "run/program.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: claret run FILE.cl KERNEL [[NAME=]FILE | NAME=NUMBER]... [OPTION...]\n"
    "\n"
    "Runs one kernel, and prints or saves the arrays that it may write: its global pointers that\n"
    "are not const. Operands give the parameters of their names, as in 'claret eval'. A vector is\n"
    "NAME=1,2,3, and local memory is NAME=ELEMENTS. Only -o changes a file.\n"
    "\n"
    "Examples:\n"
    "  claret run saxpy.cl saxpy a=2.5 x.npy y.npy -o z.npy\n"
    "  claret run model.cl intensity curve.csv radius=30 --new out --real float64\n"
    "  claret run blur.cl blur in=photo.npy --new out --global in --local 8,8 -o soft.npy\n"
    "\n"
    "Options; a SHAPE is extents such as 480,640, or a parameter's name for its array's shape:\n"
    "  --new NAME[=SHAPE]   an array of zeros (default: the global size, or the inputs' shape);\n"
    "                       may be repeated\n"
    "  --global SHAPE       axis k is get_global_id(k) (default: one item for each element)\n"
    "  --local SHAPE        the size of a work-group (default: chosen for the device)\n"
    "  --offset SHAPE       the first global ids\n"
    "  --round-up           round the global size up to whole groups\n"
    "  --cast               convert other files' arrays to the parameters' types, as tables are\n"
    "  --result NAME        print or save only this array; may be repeated\n"
    "  -o, --output FILE    write the results to .npy, .npz, .txt, .dat, .csv or .tsv, with .gz\n"
    "                       for gzip, or to .tif, .h5 or .nxs; an input keeps what is not written\n"
    "  --profile[=FILE]     time each command: a table on standard error, or a .json trace\n"
    "  --compress           deflate an .npz, TIFF or HDF5 file\n" CLI_PROGRAM_HELP;

typedef struct run_job {
    const char *output, *global, *local, *offset, *round_up, *profile;
    claret_strings new_arrays, result_names;
    claret_load_options load;
    claret_save_options save;
    cli_program program;
    cli_call call;
    claret_bundle *results;
} run_job;

typedef struct extents {
    claret_shape shape;
    int64_t room[CLARET_MAX_DIMS];
} extents;

static int read_command_line(run_job *work, int *argc, char **argv)
{
    const char *compress = NULL, *cast = NULL;
    const cli_option options[] = {
        CLI_PROGRAM_OPTIONS(&work->program),          {"--output", "-o", &work->output, true},
        {"--compress", NULL, &compress, false},       {"--global", NULL, &work->global, true},
        {"--local", NULL, &work->local, true},        {"--offset", NULL, &work->offset, true},
        {"--round-up", NULL, &work->round_up, false}, {"--cast", NULL, &cast, false},
        CLI_PROFILE_OPTION(&work->profile),           {0}};
    const cli_list lists[] = {CLI_PROGRAM_LISTS(&work->program),
                              {"--new", &work->new_arrays},
                              {"--result", &work->result_names},
                              {0}};
    CLI_TRY(
        cli_parse_with_lists(argc, argv, &(cli_syntax){help, options, &work->load, true}, lists));
    if (*argc < 3)
        return cli_misuse("run needs a file and a kernel's name; see 'claret run --help'");
    work->call.cast = cast != NULL;
    CLI_TRY(cli_profile_check(work->profile));
    return cli_choose_output(&work->save, work->output, compress != NULL);
}

static const claret_array *passed_array(const cli_argument *argument)
{
    bool has_one = argument && argument->value.kind == CLARET_VALUE_ARRAY;
    return has_one ? argument->value.as.array : NULL;
}

static int read_shape(extents *out, const cli_call *call, const char *word)
{
    const claret_array *named = passed_array(cli_call_find(call, word, strlen(word)));
    out->shape = named ? claret_array_shape(named) : (claret_shape){0, out->room};
    if (named) return CLI_OK;
    errno = 0;
    char *end;
    for (const char *at = word; isdigit((unsigned char)*at) && out->shape.ndim < CLARET_MAX_DIMS;
         at = end + 1) {
        out->room[out->shape.ndim++] = strtoll(at, &end, 10);
        if (!*end && !errno) return CLI_OK;
        if (*end != ',') break;
    }
    return cli_misuse("'%s' is neither extents, such as 480,640, nor the name of an array", word);
}

/* To guess among arrays of different sizes would be to run past the end of one. */
static int find_typical(const claret_array **typical, const cli_call *call)
{
    const cli_argument *first = NULL;
    for (const cli_argument *next = call->arguments; next < call->arguments + call->count; next++) {
        if (!passed_array(next) || next->parameter->kind != CLARET_PARAMETER_GLOBAL) continue;
        if (!first) first = next;
        if (claret_array_size(passed_array(next)) != claret_array_size(passed_array(first)))
            return cli_misuse("%s and %s differ in size, so give --global", first->parameter->name,
                              next->parameter->name);
    }
    *typical = passed_array(first);
    return first ? CLI_OK : cli_misuse("no array tells the size of the work, so give --global");
}

static int make_array(run_job *work, const char *word)
{
    size_t length = strcspn(word, "=");
    cli_argument *argument = cli_call_find(&work->call, word, length);
    if (!argument || argument->parameter->kind != CLARET_PARAMETER_GLOBAL || argument->value.kind)
        return cli_misuse("--new %s is for no remaining global pointer of %s", word,
                          claret_kernel_describe(work->call.kernel)->declaration);
    const char *like = word[length] ? word + length + 1 : work->global;
    const claret_array *model = NULL;
    if (like)
        model = passed_array(cli_call_find(&work->call, like, strlen(like)));
    else
        CLI_TRY(find_typical(&model, &work->call));
    extents size = {.shape = model ? claret_array_shape(model) : CLARET_SHAPE_0D};
    if (!model) CLI_TRY(read_shape(&size, &work->call, like));

    claret_dtype dtype = argument->parameter->dtype;
    if (!dtype && model) dtype = claret_array_dtype(model);
    if (!dtype)
        return cli_misuse("--new %s: to make %s, name an array of it in place of the shape", word,
                          argument->parameter->type);
    CLI_TRY(cli_array_zeros(&argument->array, work->call.queue, dtype, size.shape));
    argument->value = CLARET_VALUE(argument->array.passed);
    return CLI_OK;
}

static int check_complete(const cli_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const claret_parameter *parameter = call->arguments[i].parameter;
        if (parameter->kind >= CLARET_PARAMETER_IMAGE)
            return cli_fail("%s is an image or a sampler, which only the library can pass",
                            parameter->name);
        if (call->arguments[i].value.kind) continue;
        cli_complain("nothing gives %s to %s", parameter->name,
                     claret_kernel_describe(call->kernel)->declaration);
        if (parameter->writes) fprintf(stderr, "For an output, add --new %s.\n", parameter->name);
        return CLI_FAILED;
    }
    return CLI_OK;
}

static int add_result(run_job *work, const char *name)
{
    const cli_argument *argument = cli_call_find(&work->call, name, strlen(name));
    if (!passed_array(argument)) return cli_misuse("--result %s names no array", name);
    return cli_check(claret_bundle_set(work->results, name, argument->array.in_file));
}

static int choose_results(run_job *work)
{
    CLI_TRY(cli_check(claret_bundle_create(&work->results)));
    for (size_t i = 0; i < work->result_names.count; i++)
        CLI_TRY(add_result(work, work->result_names.items[i]));
    for (size_t i = 0; i < work->call.count && !work->result_names.count; i++) {
        const cli_argument *argument = &work->call.arguments[i];
        if (argument->parameter->writes && passed_array(argument))
            CLI_TRY(add_result(work, argument->parameter->name));
    }
    size_t count = claret_bundle_count(work->results);
    if (work->output && !count) return cli_misuse("the kernel writes no array for -o to save");
    if (work->save.format != CLARET_FORMAT_NPY || count == 1) return CLI_OK;
    return cli_misuse("an .npy holds one array, not both %s and %s; use --result, or an .npz",
                      claret_bundle_name(work->results, 0), claret_bundle_name(work->results, 1));
}

static void report_crash(int number)
{
    static const char message[] = "claret: the kernel crashed; check its indices, and the global "
                                  "size, against the sizes of its arrays\n";
    (void)number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(CLI_FAILED);
}

/* On a CPU device the kernel runs in this process. */
static int launch_and_wait(const cli_call *call, claret_args args,
                           const claret_launch_options *options)
{
    struct sigaction earlier;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash}, &earlier);
    claret_status status = claret_launch(call->kernel, call->queue, args, options);
    if (!status) status = claret_queue_finish(call->queue);
    sigaction(SIGSEGV, &earlier, NULL);
    return cli_check(status);
}

static int launch_job(const run_job *work)
{
    const cli_call *call = &work->call;
    extents global = {0}, local = {0}, offset = {0};
    if (work->global) {
        CLI_TRY(read_shape(&global, call, work->global));
    } else {
        const claret_array *typical;
        CLI_TRY(find_typical(&typical, call));
        global.room[0] = claret_array_size(typical);
        /* The library checks its own default, which is the first array's size, against the source.
         */
        const cli_argument *first = call->arguments;
        while (!passed_array(first))
            first++;
        if (passed_array(first) != typical) global.shape = (claret_shape){1, global.room};
    }
    if (work->local) CLI_TRY(read_shape(&local, call, work->local));
    if (work->offset) CLI_TRY(read_shape(&offset, call, work->offset));
    claret_arg *args = calloc(call->count + 1, sizeof *args);
    if (!args) return cli_out_of_memory();
    for (size_t i = 0; i < call->count; i++)
        args[i].value = call->arguments[i].value;
    int status = launch_and_wait(call, (claret_args){call->count, args},
                                 CLARET_OPTIONS(claret_launch_options, .global = global.shape,
                                                .local = local.shape, .offset = offset.shape,
                                                .round_up = work->round_up != NULL));
    free(args);
    return status;
}

static int output_arrays(const run_job *work)
{
    if (work->output)
        return cli_save_results(work->output, work->results, work->save, work->call.inputs);
    if (claret_bundle_count(work->results) != 1) return cli_print_results(work->results);
    return cli_print_array(claret_bundle_array(work->results, 0));
}

static int run_kernel_command(run_job *work, int argc, char **argv)
{
    CLI_TRY(read_command_line(work, &argc, argv));
    CLI_TRY(cli_program_build(&work->program, argv[1], work->profile != NULL));
    work->call.queue = work->program.queue;
    CLI_TRY(
        cli_check(claret_kernel_create(&work->call.kernel, work->program.built, argv[2], NULL)));
    CLI_TRY(cli_call_bind(&work->call, (size_t)argc - 3, argv + 3, &work->load));
    for (size_t i = 0; i < work->new_arrays.count; i++)
        CLI_TRY(make_array(work, work->new_arrays.items[i]));
    CLI_TRY(check_complete(&work->call));
    CLI_TRY(choose_results(work));
    CLI_TRY(launch_job(work));
    return output_arrays(work);
}

int cli_run(int argc, char **argv)
{
    run_job work = {0};
    int status = run_kernel_command(&work, argc, argv);
    if (!status) status = cli_profile_report(work.profile, work.program.queue);
    claret_bundle_release(work.results);
    cli_call_free(&work.call);
    cli_program_free(&work.program);
    free((void *)work.new_arrays.items);
    free((void *)work.result_names.items);
    return status;
}
