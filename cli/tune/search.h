/* The search for one pattern's values, one parameter at a time. */
#ifndef CLI_TUNE_SEARCH_H
#define CLI_TUNE_SEARCH_H

#include "common/progress.h"
#include "tune/trial.h"

/* The steps that tune_search adds to the progress bar; 0 if this shape has nothing to tune. */
int tune_steps(const tune_pattern *pattern, bool gpu_shape);

/* Starts from the built-in values, and leaves the best in force. `gain` is over the built-in ones,
 * or 0 when those stay. */
claret_status tune_search(tune_choice *best, double *gain, tune_trial *trial,
                          cli_progress *progress);

#endif
