/* Printing and saving the arrays that a command computes. */
#ifndef CLI_DATA_RESULTS_H
#define CLI_DATA_RESULTS_H

#include "data/inputs.h"

/* Checks -o, which may be NULL, and --compress before any work is done. */
int cli_choose_output(claret_save_options *save, const char *output, bool compress);
/* Refuses an output that is an input whose other contents cannot be kept. */
int cli_check_overwrite(const char *output, cli_inputs inputs);
/* Saves the results. When the output is also an input table or archive, the arrays in it that
 * the results do not replace are kept. */
int cli_save_results(const char *output, const claret_bundle *results, claret_save_options save,
                     cli_inputs inputs);

int cli_print_array(const claret_array *array);
/* Prints each array, after its name if it has one. */
int cli_print_results(const claret_bundle *results);

#endif
