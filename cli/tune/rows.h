/* The workloads that judge tuning values: the benchmark's rows, and a few of the tuner's own. */
#ifndef CLI_TUNE_ROWS_H
#define CLI_TUNE_ROWS_H

#include "bench/rows.h"

/* NULL if no row has that name. */
const bench_row *tune_find_row(const char *name);

#endif
