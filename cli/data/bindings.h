/* Gives values to the names that a text reads, or to a kernel's parameters, from the command's
 * inputs. */
#ifndef CLI_DATA_BINDINGS_H
#define CLI_DATA_BINDINGS_H

#include "data/inputs.h"
#include "data/uses.h"

typedef struct cli_source {
    const cli_input *input;
    size_t entry; /* SIZE_MAX for the whole input */
    claret_array *array;
    bool comes_in_parts; /* so it is not loaded with the others */
} cli_source;

typedef struct cli_bindings {
    claret_arg *args;
    cli_source *sources;
    size_t count;
} cli_bindings;

/* A name that no input has is left out, since it may be a constant. Free the bindings, also after
 * a failure. */
int cli_bindings_resolve(cli_bindings *bindings, const cli_uses *uses, cli_inputs inputs);
/* Loads the arrays, and so completes the arguments. */
int cli_bindings_load(cli_bindings *bindings, claret_queue *queue);
void cli_bindings_free(cli_bindings *bindings);

/* Translates a result's name back to the name of a column or member of this input. It drops the
 * prefix of INPUT_ENTRY, and gives "" for the name of a whole table. Any other name is
 * unchanged. */
const char *cli_name_within(const cli_input *input, const char *name);

/* Tells the user, on standard error, which names each input gives. */
void cli_list_names(cli_inputs inputs);

#endif
