/* Workloads for the parameters that no row of the benchmark feels. Fused kernels choose their own
 * packs, and most of their lanes, so those parameters serve users' snippets and column scans. */
#include "tune/rows.h"

#include "bench/references.h"

#include <stdio.h>
#include <string.h>

/* The tuner's data has no other dtypes. */
static const char *type_of(const bench_data *data)
{
    return data->dtype == CLARET_F32 ? "float" : data->dtype == CLARET_F64 ? "double" : "char";
}

static claret_status add_by_snippet(bench_result *out, const bench_data *data)
{
    const char *type = type_of(data);
    char parameters[64];
    snprintf(parameters, sizeof parameters, "const %s *a, const %s *b, %s *c", type, type, type);
    BENCH_TRY(claret_empty(&out->array, data->queue, data->dtype, CLARET_SHAPE(data->count), NULL));
    claret_pattern *pattern;
    BENCH_TRY(claret_pattern_create(&pattern,
                                    CLARET_OPTIONS(claret_pattern_spec, .parameters = parameters,
                                                   .operation = "c[i] = a[i] + b[i]")));
    claret_status status = claret_pattern_map(pattern, data->queue,
                                              CLARET_ARGS(CLARET_NEXT(data->vectors[BENCH_A]),
                                                          CLARET_NEXT(data->vectors[BENCH_B]),
                                                          CLARET_NEXT(out->array)),
                                              NULL);
    claret_pattern_release(pattern);
    return status;
}

static claret_status sum_by_snippet(bench_result *out, const bench_data *data)
{
    char parameters[32];
    snprintf(parameters, sizeof parameters, "const %s *x", type_of(data));
    claret_dtype total = data->dtype == CLARET_I8 ? CLARET_I64 : data->dtype;
    claret_pattern *pattern;
    BENCH_TRY(
        claret_pattern_create(&pattern, CLARET_OPTIONS(claret_pattern_spec, CLARET_PATTERN_REDUCE,
                                                       .parameters = parameters, .dtype = total,
                                                       .input = "x[i]", .combine = "a + b")));
    claret_status status = claret_pattern_reduce(
        &out->array, pattern, data->queue, CLARET_ARGS(CLARET_NEXT(data->vectors[BENCH_A])), NULL);
    claret_pattern_release(pattern);
    return status;
}

/* It goes down each column, and so sets the position of each element itself. */
static void expect_column_cumsum(bench_check *check, const bench_data *data)
{
    for (int64_t x = 0; x < data->width; x++) {
        double total = 0;
        for (int64_t y = 0; y < data->height; y++) {
            check->position = y * data->width + x;
            total += bench_sample(data, BENCH_A, check->position);
            bench_expect(check, total);
        }
    }
}

/* The inner axis is short enough for the check, which is a plain loop on the host. */
static int64_t product_side(const bench_data *data, int64_t most)
{
    int64_t shorter = data->height < data->width ? data->height : data->width;
    return shorter < most ? shorter : most;
}

enum { PRODUCT_SIDE = 2048, PRODUCT_DEPTH = 512 };

static claret_status multiply_corners(bench_result *out, const bench_data *data)
{
    return claret_eval(&out->array, data->queue, "a[:n, :k] @ b[:k, :n]",
                       CLARET_ARGS(CLARET_ARG("a", data->matrices[BENCH_A]),
                                   CLARET_ARG("b", data->matrices[BENCH_B]),
                                   CLARET_ARG("n", product_side(data, PRODUCT_SIDE)),
                                   CLARET_ARG("k", product_side(data, PRODUCT_DEPTH))));
}

static void expect_product(bench_check *check, const bench_data *data)
{
    int64_t side = product_side(data, PRODUCT_SIDE), depth = product_side(data, PRODUCT_DEPTH);
    for (int64_t y = 0; y < side; y++) {
        double sums[PRODUCT_SIDE] = {0};
        for (int64_t k = 0; k < depth; k++) {
            double factor = bench_sample(data, BENCH_A, y * data->width + k);
            for (int64_t x = 0; x < side; x++)
                sums[x] += factor * bench_sample(data, BENCH_B, k * data->width + x);
        }
        for (int64_t x = 0; x < side; x++)
            bench_expect(check, data->dtype == CLARET_I8 ? (int8_t)(int64_t)sums[x] : sums[x]);
    }
}

static const bench_row own_rows[] = {
    {"snippet-add", .work = "a snippet that adds", .inputs = {BENCH_A, BENCH_B},
     .reference = expect_add, .epsilons = 0.5, .call = add_by_snippet},
    {"snippet-sum", .work = "a snippet that sums", .inputs = {BENCH_A}, .reference = expect_sum,
     .epsilons = 8, .call = sum_by_snippet},
    {"column-cumsum", .work = "cumsum(a, axis=0)", .inputs = {BENCH_A},
     .reference = expect_column_cumsum, .epsilons = 256, .matrix = true},
    {"product", .work = "a @ b", .inputs = {BENCH_A, BENCH_B}, .reference = expect_product,
     .epsilons = 64, .call = multiply_corners, .matrix = true},
    {0},
};

static const bench_row *find_among(const bench_row *rows, const char *name)
{
    while (rows->name && strcmp(rows->name, name) != 0)
        rows++;
    return rows->name ? rows : NULL;
}

const bench_row *tune_find_row(const char *name)
{
    const bench_row *row = find_among(bench_rows, name);
    return row ? row : find_among(own_rows, name);
}
