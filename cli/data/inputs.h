/* The operands of `claret eval` and `claret run`: files and numbers, and the names that they give.
 */
#ifndef CLI_DATA_INPUTS_H
#define CLI_DATA_INPUTS_H

#include "data/selection.h"

#include <sys/stat.h>

typedef struct cli_input {
    const char *word;  /* as typed */
    char *name;        /* from NAME=, or else from the file's */
    bool named;        /* by NAME= */
    claret_file *file; /* NULL for a number */
    cli_selection selection;
    claret_value number;
    struct stat identity; /* of the file */
} cli_input;

/* Reads [NAME=]FILE or NAME=NUMBER. Free the input, also after a failure. */
int cli_input_parse(cli_input *input, const char *word, const claret_load_options *load);
/* The same, for a word that can only be a path. */
int cli_input_read(cli_input *input, const char *path, const claret_load_options *load);
void cli_input_free(cli_input *input);
/* Whether the input is just one array, and not columns, members or datasets with names. */
bool cli_input_is_array(const cli_input *input);
/* Whether the input was read from the ordinary file at this path, under whatever name. */
bool cli_input_is_file(const cli_input *input, const char *path);

typedef struct cli_inputs {
    cli_input *items;
    size_t count;
} cli_inputs;

/* Free the inputs, also after a failure. */
int cli_inputs_parse(cli_inputs *inputs, size_t count, char **words,
                     const claret_load_options *load);
void cli_inputs_free(cli_inputs inputs);

#endif
