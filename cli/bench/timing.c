/* Times queued work by the wall clock, in batches long enough to hide the cost of waiting. */
#include "bench/timing.h"

#include <claret/opencl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct rule {
    double batch_seconds, enough_seconds;
    int most_repeats;
} rule;

enum { FEWEST_REPEATS = 3, MOST_REPEATS = 41 };

/* bench/peers.py and bench/cub.cu time the peers by the first rule. */
static const rule ALONE = {0.01, 0.5, 15}, IN_TURNS = {0.02, 2, MOST_REPEATS};

static double wall_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

claret_status bench_time_batch(double *seconds, bench_job timed, int calls)
{
    double start = wall_seconds();
    for (int i = 0; i < calls; i++)
        BENCH_TRY(timed.enqueue(timed.work));
    BENCH_TRY(claret_queue_finish(timed.queue));
    *seconds = wall_seconds() - start;
    return CLARET_OK;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Finding the batch's size is the warm-up. */
claret_status bench_size_batch(int *calls, bench_job timed, double wanted)
{
    for (*calls = 1;; *calls *= 2) {
        double seconds;
        BENCH_TRY(bench_time_batch(&seconds, timed, *calls));
        if (seconds >= wanted) return CLARET_OK;
    }
}

static claret_status time_by(rule by, double *medians, const bench_job *jobs, size_t count)
{
    double times[BENCH_MOST_JOBS][MOST_REPEATS];
    for (size_t i = 0; i < count; i++)
        BENCH_TRY(bench_time_batch(times[i], jobs[i], 1)); /* may compile or allocate */
    int calls, repeats = 0;
    BENCH_TRY(bench_size_batch(&calls, *jobs, by.batch_seconds));
    double end = wall_seconds() + by.enough_seconds;
    for (; repeats < FEWEST_REPEATS || (repeats < by.most_repeats && wall_seconds() < end);
         repeats++)
        for (size_t i = 0; i < count; i++)
            BENCH_TRY(bench_time_batch(&times[i][repeats], jobs[i], calls));
    for (size_t i = 0; i < count; i++)
        medians[i] = bench_median(times[i], repeats) / calls;
    return CLARET_OK;
}

claret_status bench_time(double *median, bench_job job)
{
    return time_by(ALONE, median, &job, 1);
}

claret_status bench_time_in_turns(double *medians, const bench_job *jobs, size_t count)
{
    return time_by(IN_TURNS, medians, jobs, count);
}

claret_status bench_open_raw_queue(claret_queue **out, const claret_queue *beside)
{
    return claret_queue_open(out, CLARET_OPTIONS(claret_queue_options,
                                                 .context = claret_queue_context(beside),
                                                 .device_handle = claret_queue_device(beside)));
}

void *bench_driver_function(const char *name)
{
    claret_opencl_function *function = NULL;
    return claret_opencl_find(&function, name) ? NULL : (void *)function;
}

claret_status bench_check_driver(int code, const char *function)
{
    if (!code) return CLARET_OK;
    char message[96];
    snprintf(message, sizeof message, "%s failed with error %d", function, code);
    return claret_error_set(CLARET_ERROR_DRIVER, message);
}
