/* `claret info`: shows the names, dtypes and shapes of the arrays in files. */
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"
#include "data/inputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: claret info FILE... [OPTION...]\n"
    "\n"
    "Shows what 'claret eval' finds in each file: the names, dtypes and shapes of its arrays, or\n"
    "the size, lines and columns of its table. It needs no device. FILE may be - for standard\n"
    "input.\n"
    "\n"
    "Examples:\n"
    "  claret info results.npz\n"
    "  claret info scan.nxs:/entry/instrument\n"
    "  claret info curve.txt --lines 20: --columns q,I,err\n";

static void print_dtype(claret_dtype dtype)
{
    if (claret_dtype_kind(dtype) != CLARET_KIND_STRUCT) {
        fputs(claret_dtype_name(dtype), stdout);
        return;
    }
    for (size_t i = 0; i < claret_dtype_field_count(dtype); i++) {
        const claret_field *field = claret_dtype_field(dtype, i);
        printf("%s%s: ", i ? ", " : "{", field->name);
        print_dtype(field->dtype);
        if (field->count) printf("[%zu]", field->count);
    }
    putchar('}');
}

static void print_contents(const claret_file_entry *entry)
{
    if (entry->problem) {
        printf("  cannot be used: %s\n", entry->problem);
        return;
    }
    fputs("  ", stdout);
    print_dtype(entry->dtype);
    putchar(' ');
    cli_print_shape(entry->shape);
    if (*entry->heading && strcmp(entry->heading, entry->name) != 0) {
        fputs("  headed ", stdout);
        cli_print_safely(stdout, entry->heading);
    }
    putchar('\n');
}

static void print_text_table(const claret_file *file)
{
    const claret_file_info *info = claret_file_describe(file);
    printf("table (%" PRId64 ", %zu), lines %zu:%zu\n",
           claret_file_entry_at(file, 0)->shape.dims[0], info->count, info->first_line,
           info->last_line);
    for (size_t i = 0; i < info->count; i++) {
        const claret_file_entry *entry = claret_file_entry_at(file, i);
        char position[32];
        snprintf(position, sizeof position, "c%zu", i);
        printf("  %s", position);
        if (strcmp(entry->name, position) != 0) printf(" %s", entry->name);
        print_contents(entry);
    }
}

static void print_arrays(const cli_input *input)
{
    const claret_file_info *info = claret_file_describe(input->file);
    bool single = info->format == CLARET_FORMAT_NPY;
    const char *format = info->format == CLARET_FORMAT_TIFF   ? "TIFF"
                         : info->format == CLARET_FORMAT_HDF5 ? "HDF5"
                         : single                             ? "npy"
                                                              : "npz";
    printf("%s, %zu array%s", format, info->count, info->count == 1 ? "" : "s");
    size_t chosen;
    if (info->count > 1 && !claret_file_find_main(&chosen, input->file)) {
        fputs(", of which the file stands for ", stdout);
        cli_print_safely(stdout, claret_file_entry_at(input->file, chosen)->name);
    }
    putchar('\n');
    single |= info->format == CLARET_FORMAT_TIFF && info->count == 1;
    for (size_t i = 0; i < info->count; i++) {
        const claret_file_entry *entry = claret_file_entry_at(input->file, i);
        fputs("  ", stdout);
        cli_print_safely(stdout, single ? input->name : entry->name);
        print_contents(entry);
    }
}

static int show_file(const char *path, const claret_load_options *load)
{
    cli_input input;
    int status = cli_input_read(&input, path, load);
    if (!status) {
        printf("%s: ", path);
        if (claret_file_describe(input.file)->format == CLARET_FORMAT_TEXT)
            print_text_table(input.file);
        else
            print_arrays(&input);
    }
    cli_input_free(&input);
    return status;
}

int cli_info(int argc, char **argv)
{
    claret_load_options load = {0};
    CLI_TRY(cli_parse(&argc, argv, &(cli_syntax){.help = help, .load = &load, .operands = true}));
    if (argc < 2) return cli_misuse("info needs a file; see 'claret info --help'");
    int status = CLI_OK;
    for (int i = 1; i < argc; i++)
        if (show_file(argv[i], &load)) status = CLI_FAILED;
    return status;
}
