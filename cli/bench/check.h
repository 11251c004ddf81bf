/* Checks a workload's result against a plain loop on the host. */
#ifndef CLI_BENCH_CHECK_H
#define CLI_BENCH_CHECK_H

#include "bench/data.h"

/* What a row gives: an array and perhaps a second of its shape, or the first input in `host`. */
typedef struct bench_result {
    claret_array *array, *carried;
    void *host;
} bench_result;

void bench_result_release(bench_result *result);

typedef struct bench_check {
    bench_input input; /* the row's first; the caller sets this and `epsilons` */
    double epsilons;   /* the error allowed, in the machine epsilon of the result's dtype */
    const void *result, *carried;
    claret_dtype dtype;
    int64_t count, position;
    double tolerance; /* relative */
    char fault[128];  /* the first difference, or "" */
} bench_check;

/* A reference calls bench_expect for each element of the result, in C order; or it reads the
 * result itself, and sets `position` to the length that it expects. */
typedef void bench_reference(bench_check *check, const bench_data *data);
void bench_expect(bench_check *check, double expected);
void bench_fault(bench_check *check, int64_t element, const char *fault);

/* A wrong result is no failure of the call: it sets check->fault. */
claret_status bench_check_result(bench_check *check, bench_data *data, const bench_result *result,
                                 bench_reference *reference);

#endif
