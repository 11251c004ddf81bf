/* A table's column is of integers only where floats would round it. Integers wrap and floats round,
 * so a text that reads such a column is run both ways, and its results must agree. */
#ifndef CLI_EVAL_LONG_INTEGERS_H
#define CLI_EVAL_LONG_INTEGERS_H

#include "data/bindings.h"

/* The name of the first such column among the loaded bindings, or NULL. */
const char *cli_find_long_integers(const cli_bindings *bindings);
/* Gives each of them the floats that the table's other columns have. */
int cli_round_long_integers(cli_bindings *bindings);
/* Fails, blaming the column `name`, when the results are not close. */
int cli_check_agreement(const claret_bundle *exact, const claret_bundle *rounded, const char *name);

#endif
