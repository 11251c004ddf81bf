/* Turns the operands of `claret run` into a kernel's arguments. */
#ifndef CLI_RUN_ARGUMENTS_H
#define CLI_RUN_ARGUMENTS_H

#include "data/inputs.h"
#include "run/arrays.h"

typedef struct cli_argument {
    const claret_parameter *parameter;
    claret_value value; /* of no kind until it is given */
    cli_array array;
    void *bytes; /* of a value that came from an array */
} cli_argument;

typedef struct cli_call {
    claret_queue *queue;
    claret_kernel *kernel;
    bool cast;
    cli_argument *arguments; /* one for each parameter */
    size_t count;
    cli_inputs inputs;
} cli_call;

/* Gives the parameters what the words name. Free the call, also after a failure. */
int cli_call_bind(cli_call *call, size_t count, char **words, const claret_load_options *load);
void cli_call_free(cli_call *call);

/* Finds the parameter named by the first `length` characters of `name`, or gives NULL. */
cli_argument *cli_call_find(const cli_call *call, const char *name, size_t length);

#endif
