/* The benchmark's workloads, each a row of its report. Each has an entry of the same name in
 * bench/rows.py, with its targets. */
#ifndef CLI_BENCH_ROWS_H
#define CLI_BENCH_ROWS_H

#include "bench/check.h"

typedef struct bench_row {
    const char *name;
    const char *gpu_label, *cpu_label; /* "" where the row has no target */
    const char *work;
    bench_input inputs[BENCH_OPERANDS]; /* a and b */
    bench_reference *reference;
    double epsilons;  /* the error allowed */
    const char *text; /* what is evaluated, unless there is a call; default: the work */
    claret_status (*call)(bench_result *out, const bench_data *data);
    bool matrix;
    bool transfer; /* between host and device; the call finds a in `data->host` */
} bench_row;

/* Ends with a row that has no name. */
extern const bench_row bench_rows[];

/* Queues the work once, into new memory. The caller releases `out`, even after a failure. */
claret_status bench_row_run(bench_result *out, const bench_row *row, const bench_data *data);

typedef struct bench_row_work {
    const bench_row *row;
    const bench_data *data;
} bench_row_work;

/* bench_row_run in the form that a bench_job takes. It is given a bench_row_work, and drops the
 * result once its work is submitted. */
claret_status bench_row_enqueue(const void *work);

#endif
