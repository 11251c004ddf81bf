/* Prints a command's resulting arrays, or saves them to the file that -o names. */
#include "data/results.h"

#include "common/report.h"
#include "common/signals.h"
#include "data/bindings.h"

int cli_choose_output(claret_save_options *save, const char *output, bool compress)
{
    *save = (claret_save_options){.size = sizeof *save, .compress = compress};
    if (output && cli_check(claret_file_format_for_path(&save->format, output))) return CLI_USAGE;
    if (compress && save->format != CLARET_FORMAT_NPZ && save->format < CLARET_FORMAT_TIFF)
        return cli_misuse("--compress needs -o with an .npz, .tif, .h5 or .nxs file");
    return CLI_OK;
}

int cli_check_overwrite(const char *output, cli_inputs inputs)
{
    for (const cli_input *input = inputs.items; input < inputs.items + inputs.count; input++)
        if (cli_input_is_file(input, output) &&
            (input->selection.count ||
             claret_file_describe(input->file)->format >= CLARET_FORMAT_TIFF))
            return cli_fail("%s is an input, and would lose its other frames, tags or attributes; "
                            "write to another file",
                            output);
    return CLI_OK;
}

static int save_unless_stopped(const char *output, const claret_bundle *results,
                               const claret_save_options *save)
{
    cli_catch_stop_signals();
    claret_status status = claret_save(output, results, save);
    cli_obey_stop_signals();
    return cli_check(status);
}

/* The file may be given several times, under several names. */
static int name_as_in_file(claret_bundle *renamed, const claret_bundle *results, const char *output,
                           cli_inputs inputs)
{
    for (size_t i = 0; i < claret_bundle_count(results); i++) {
        const char *given = claret_bundle_name(results, i), *name = given;
        for (size_t k = 0; k < inputs.count && name == given; k++)
            if (cli_input_is_file(&inputs.items[k], output))
                name = cli_name_within(&inputs.items[k], given);
        const claret_array *array = claret_bundle_array(results, i),
                           *earlier = claret_bundle_find(renamed, name);
        if (earlier && earlier != array)
            return cli_fail("two results are both for %s in %s", name, output);
        CLI_TRY(cli_check(claret_bundle_set(renamed, name, array)));
    }
    if (claret_bundle_count(renamed) == 1 || claret_bundle_find(results, "") ||
        !claret_bundle_find(renamed, ""))
        return CLI_OK;
    return cli_fail("both the whole table and a column of %s are assigned", output);
}

int cli_save_results(const char *output, const claret_bundle *results, claret_save_options save,
                     cli_inputs inputs)
{
    CLI_TRY(cli_check_overwrite(output, inputs));
    for (const cli_input *input = inputs.items; input < inputs.items + inputs.count; input++)
        if (cli_input_is_file(input, output) &&
            claret_file_describe(input->file)->format != CLARET_FORMAT_NPY)
            save.keep = input->file;
    if (!save.keep) return save_unless_stopped(output, results, &save);
    claret_bundle *renamed;
    CLI_TRY(cli_check(claret_bundle_create(&renamed)));
    int status = name_as_in_file(renamed, results, output, inputs);
    if (!status) status = save_unless_stopped(output, renamed, &save);
    claret_bundle_release(renamed);
    if (status && !claret_error_errno())
        fprintf(stderr,
                "%s is an input, so it keeps what is not assigned, and is unchanged. Assign to its "
                "names, start the others with _, or write to another file.\n",
                output);
    return status;
}

int cli_print_array(const claret_array *array)
{
    claret_status status = claret_array_print(stdout, array);
    return ferror(stdout) ? cli_check_output() : cli_check(status);
}

int cli_print_results(const claret_bundle *results)
{
    for (size_t i = 0; i < claret_bundle_count(results); i++) {
        const char *name = claret_bundle_name(results, i);
        const claret_array *array = claret_bundle_array(results, i);
        if (*name) printf("%s =%c", name, claret_array_ndim(array) ? '\n' : ' ');
        CLI_TRY(cli_print_array(array));
    }
    return CLI_OK;
}
