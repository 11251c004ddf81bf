/* Measurements. Each adds its figures to a JSON object, under the keys of `claret bench --json`. */
#ifndef CLI_BENCH_MEASURE_H
#define CLI_BENCH_MEASURE_H

#include "bench/rows.h"

#include <jansson.h>

/* Checks the row's result, and measures its time and memory. */
claret_status bench_measure_row(json_t *figures, const bench_row *row, bench_data *data);

/* The bandwidth of a copy within the device, counting bytes read and written. */
claret_status bench_measure_copy(json_t *figures, bench_data *data);

#define BENCH_LAUNCH_LABEL "G15"

/* The time per launch of a tiny kernel, through Claret and through plain OpenCL. */
claret_status bench_measure_launch(json_t *figures, claret_queue *queue);

/* Runs one row in each of two new processes, and counts the programs that the second compiles. */
claret_status bench_measure_cache(json_t *figures, const claret_device *device);

#endif
