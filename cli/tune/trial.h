/* Tries a pattern's workloads under different tuning values, to see whether they stay right and
 * get faster. */
#ifndef CLI_TUNE_TRIAL_H
#define CLI_TUNE_TRIAL_H

#include "bench/data.h"
#include "tune/patterns.h"

/* A value for each of a pattern's parameters; 0 is the built-in one. */
typedef struct tune_choice {
    int values[TUNE_MOST_PARAMETERS];
} tune_choice;

enum { TUNE_CHECKS = 2 };

typedef struct tune_trial {
    const tune_pattern *pattern;
    bool gpu_shape;
    bench_data timed;
    bench_data checked[TUNE_CHECKS]; /* odd sizes, and other dtypes */
} tune_trial;

/* The inputs are made when they are first needed, and serve any pattern. */
tune_trial tune_trial_of_size(claret_queue *queue, bool gpu_shape, int size);
void tune_trial_release(tune_trial *trial);

claret_status tune_apply(const tune_trial *trial, const tune_choice *choice);
/* Runs each row once on the timed inputs, which builds its kernels. */
claret_status tune_warm_up(tune_trial *trial, const tune_choice *choice);
/* A wrong result is a failure. */
claret_status tune_check(tune_trial *trial, const tune_choice *choice);
/* Sets `gain` to how many times as fast the challenger is, or to 0 when the difference is within
 * noise. Both choices must have been warmed up. */
claret_status tune_race(double *gain, tune_trial *trial, const tune_choice *holder,
                        const tune_choice *challenger);

#endif
