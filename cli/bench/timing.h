/* The wall time of a call, from batches that end with a finish of the queue. */
#ifndef CLI_BENCH_TIMING_H
#define CLI_BENCH_TIMING_H

#include "bench/data.h"

typedef struct bench_job {
    claret_queue *queue;
    claret_status (*enqueue)(const void *work); /* must leave none of its work pending */
    const void *work;
} bench_job;

enum { BENCH_MOST_JOBS = 4 };

claret_status bench_time_batch(double *seconds, bench_job timed, int calls);
/* Finds how many calls take `wanted` seconds or more. */
claret_status bench_size_batch(int *calls, bench_job timed, double wanted);
/* Sorts the values in place, and gives their median. */
double bench_median(double *values, int count);

/* The median over batches of the time per call. */
claret_status bench_time(double *median, bench_job job);
/* The same for each job, with batches of one length that take turns, so that a change in the
 * machine's speed falls on all alike. */
claret_status bench_time_in_turns(double *medians, const bench_job *jobs, size_t count);

/* Another queue in the same context, for plain OpenCL. A queue whose handle has been taken no
 * longer defers, so the rows' own queue would lose its fusion. */
claret_status bench_open_raw_queue(claret_queue **out, const claret_queue *beside);
/* A function of the OpenCL loader that the library has opened, or NULL. */
void *bench_driver_function(const char *name);
claret_status bench_check_driver(int code, const char *function);

#endif
