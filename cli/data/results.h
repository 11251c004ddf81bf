/* Where a command's arrays go. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "data/inputs.h"

/* Checks -o, which may be NULL, and --compress before any work is done. */
int cli_choose_output(claret_save_options *save, const char *output, bool compress);
/* Over a table or an archive among the inputs, keeps all that the results do not replace. */
int cli_save_results(const char *output, const claret_bundle *results, claret_save_options save,
                     cli_inputs inputs);

int cli_print_array(const claret_array *array);
/* Each after its name, if it has one. */
int cli_print_results(const claret_bundle *results);

#endif
