/* Finds the file, column or number that each name stands for, and loads only those arrays. */
#include "data/bindings.h"

#include "common/report.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE SIZE_MAX

/* When several inputs offer a name, the strongest claim wins. */
typedef enum claim { NO_CLAIM, FILE_NAME, CONTENT, TYPED } claim;

enum { MOST_NAMES_LISTED = 24 };

static bool has_entries(const cli_input *input)
{
    return input->file && !cli_input_is_array(input);
}

/* Finds ENTRY, or else INPUT_ENTRY. */
static claret_status find_entry(size_t *entry, const cli_input *input, const char *name)
{
    claret_status status = claret_file_find(entry, input->file, name);
    size_t length = strlen(input->name);
    bool prefixed = strncmp(name, input->name, length) == 0 && name[length] == '_';
    if (status != CLARET_ERROR_NAME || !prefixed) return status;
    return claret_file_find(entry, input->file, name + length + 1);
}

static claim claim_of(const cli_input *input, const char *name)
{
    bool own_name = strcmp(input->name, name) == 0;
    if (own_name && input->named) return TYPED;
    if (!has_entries(input)) return own_name ? CONTENT : NO_CLAIM;
    size_t entry;
    if (find_entry(&entry, input, name) != CLARET_ERROR_NAME) return CONTENT;
    return own_name ? FILE_NAME : NO_CLAIM;
}

const char *cli_name_within(const cli_input *input, const char *name)
{
    const claret_file_info *info = claret_file_describe(input->file);
    claim strength = *name ? claim_of(input, name) : NO_CLAIM;
    size_t entry;
    if (input->selection.name && strcmp(name, input->name) == 0) return input->selection.name;
    if (!has_entries(input)) return name;
    if (strength == CONTENT && claret_file_find(&entry, input->file, name) == CLARET_ERROR_NAME)
        return name + strlen(input->name) + 1;
    if (strength == NO_CLAIM || strength == CONTENT) return name;
    if (info->format == CLARET_FORMAT_TEXT) return "";
    return info->count == 1 ? claret_file_entry_at(input->file, 0)->name : name;
}

static int refuse_clash(const char *name, const cli_input *a, const cli_input *b)
{
    cli_complain("%s is ambiguous: it is in both %s and %s", name, a->word, b->word);
    if (has_entries(a) && has_entries(b) && strcmp(a->name, b->name) != 0)
        fprintf(stderr, "Write %s_%s or %s_%s.\n", a->name, name, b->name, name);
    else
        fputs("Give the files names of their own, with NAME=FILE.\n", stderr);
    return CLI_FAILED;
}

/* Leaves the source's input NULL when none has the name. */
static int resolve(cli_source *source, const char *name, cli_inputs inputs)
{
    *source = (cli_source){.entry = WHOLE};
    claim strongest = NO_CLAIM;
    const cli_input *rival = NULL;
    for (size_t i = 0; i < inputs.count; i++) {
        claim strength = claim_of(&inputs.items[i], name);
        if (strength && strength == strongest) rival = &inputs.items[i];
        if (strength <= strongest) continue;
        strongest = strength;
        source->input = &inputs.items[i];
        rival = NULL;
    }
    if (rival) return refuse_clash(name, source->input, rival);
    if (strongest != CONTENT || !has_entries(source->input)) return CLI_OK;
    return cli_check(find_entry(&source->entry, source->input, name));
}

int cli_bindings_resolve(cli_bindings *bindings, const cli_uses *uses, cli_inputs inputs)
{
    *bindings = (cli_bindings){calloc(uses->count + 1, sizeof *bindings->args),
                               calloc(uses->count + 1, sizeof *bindings->sources), 0};
    if (!bindings->args || !bindings->sources) return cli_out_of_memory();
    for (size_t i = 0; i < uses->count; i++) {
        cli_source *source = &bindings->sources[bindings->count];
        CLI_TRY(resolve(source, uses->names[i], inputs));
        if (source->input) bindings->args[bindings->count++].name = uses->names[i];
    }
    return CLI_OK;
}

/* Two names of one column share its array, so that a write through one shows in the other. */
static claret_status load_source(cli_source *source, const cli_source *first, claret_queue *queue)
{
    for (const cli_source *earlier = first; earlier < source; earlier++) {
        if (earlier->input != source->input || earlier->entry != source->entry || !earlier->array)
            continue;
        source->array = claret_array_retain(earlier->array);
        return CLARET_OK;
    }
    const claret_file *file = source->input->file;
    claret_indices frames = cli_selection_frames(&source->input->selection);
    if (frames.count) {
        size_t entry = 0;
        claret_status status = claret_file_describe(file)->format == CLARET_FORMAT_TEXT
                                   ? CLARET_OK
                                   : claret_file_find_main(&entry, file);
        return status ? status
                      : claret_file_load_frames(&source->array, queue, file, entry, frames);
    }
    if (source->entry == WHOLE) return claret_file_load_whole(&source->array, queue, file);
    return claret_file_load(&source->array, queue, file, source->entry);
}

int cli_bindings_load(cli_bindings *bindings, claret_queue *queue)
{
    for (size_t i = 0; i < bindings->count; i++) {
        cli_source *source = &bindings->sources[i];
        bindings->args[i].value = source->input->number;
        if (!source->input->file || source->comes_in_parts) continue;
        if (cli_check(load_source(source, bindings->sources, queue))) {
            if (source->entry == WHOLE && has_entries(source->input))
                cli_list_names((cli_inputs){(cli_input *)source->input, 1});
            return CLI_FAILED;
        }
        bindings->args[i].value = claret_value_array(source->array);
    }
    return CLI_OK;
}

void cli_bindings_free(cli_bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++)
        claret_array_release(bindings->sources[i].array);
    free(bindings->args);
    free(bindings->sources);
}

static void list_entries(const cli_input *input)
{
    const claret_file_info *info = claret_file_describe(input->file);
    for (size_t i = 0; i < info->count && i < MOST_NAMES_LISTED; i++) {
        fputs(i ? ", " : " ", stderr);
        const char *name = claret_file_entry_at(input->file, i)->name;
        cli_print_safely(stderr, basename(name));
    }
    if (!info->count) fputs(" nothing", stderr);
    if (info->count > MOST_NAMES_LISTED) fprintf(stderr, ", ... (%zu in all)", info->count);
    if (info->format == CLARET_FORMAT_TEXT)
        fprintf(stderr, ", which --columns renames, and %s for the whole table", input->name);
}

void cli_list_names(cli_inputs inputs)
{
    for (const cli_input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        if (!input->file) continue;
        fprintf(stderr, "%s gives", input->word);
        if (has_entries(input))
            list_entries(input);
        else
            fprintf(stderr, " %s", input->name);
        fputs(".\n", stderr);
    }
}
