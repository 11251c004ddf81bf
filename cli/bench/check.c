/* Downloads a workload's result, and compares it with a reference computed on the host. */
#include "bench/check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double element_as_double(const void *host, claret_dtype dtype, int64_t i)
{
    switch (dtype) {
    case CLARET_I8: return ((const int8_t *)host)[i];
    case CLARET_I16: return ((const int16_t *)host)[i];
    case CLARET_I32: return ((const int32_t *)host)[i];
    case CLARET_I64: return (double)((const int64_t *)host)[i];
    case CLARET_F16: return claret_half_to_double(((const uint16_t *)host)[i]);
    case CLARET_F32: return ((const float *)host)[i];
    case CLARET_F64: return ((const double *)host)[i];
    default: return NAN;
    }
}

static double epsilon(claret_dtype dtype)
{
    switch (dtype) {
    case CLARET_F16: return 0x1p-10;
    case CLARET_F32: return FLT_EPSILON;
    case CLARET_F64: return DBL_EPSILON;
    default: return 0;
    }
}

void bench_result_release(bench_result *result)
{
    claret_array_release(result->array);
    claret_array_release(result->carried);
    free(result->host);
    *result = (bench_result){0};
}

void bench_expect(bench_check *check, double expected)
{
    int64_t i = check->position++;
    if (check->fault[0] || i >= check->count) return;
    double got = element_as_double(check->result, check->dtype, i);
    if (fabs(got - expected) <= check->tolerance * fabs(expected)) return;
    snprintf(check->fault, sizeof check->fault, "element %" PRId64 " is %.17g, not %.17g", i, got,
             expected);
}

void bench_fault(bench_check *check, int64_t element, const char *fault)
{
    if (!check->fault[0])
        snprintf(check->fault, sizeof check->fault, "element %" PRId64 " %s", element, fault);
}

static claret_status download_result(bench_check *check, bench_data *data,
                                     const bench_result *result)
{
    size_t bytes = claret_array_bytes(result->array);
    size_t carried = result->carried ? claret_array_bytes(result->carried) : 0;
    BENCH_TRY(bench_data_reserve_host(data, bytes + carried));
    char *host = data->host;
    check->result = host;
    check->carried = host + bytes;
    BENCH_TRY(claret_download(result->array, host, bytes));
    return carried ? claret_download(result->carried, host + bytes, carried) : CLARET_OK;
}

claret_status bench_check_result(bench_check *check, bench_data *data, const bench_result *result,
                                 bench_reference *reference)
{
    const claret_array *like = result->host ? data->vectors[check->input] : result->array;
    check->result = result->host;
    if (!result->host) BENCH_TRY(download_result(check, data, result));
    check->dtype = claret_array_dtype(like);
    check->count = claret_array_size(like);
    check->tolerance = check->epsilons * epsilon(check->dtype);
    reference(check, data);
    if (check->position != check->count && !check->fault[0])
        snprintf(check->fault, sizeof check->fault, "%" PRId64 " elements, not %" PRId64,
                 check->count, check->position);
    return CLARET_OK;
}
