/* The benchmark's workloads, one for each row of its report: the work, its inputs and its
 * reference. */
#include "bench/rows.h"

#include "bench/references.h"

#include <stdlib.h>

static claret_status copy_transposed(bench_result *out, const bench_data *data)
{
    claret_array *view;
    BENCH_TRY(claret_transpose(&view, data->matrices[BENCH_A], CLARET_AXES_DEFAULT));
    claret_status status = claret_copy(&out->array, view, NULL);
    claret_array_release(view);
    if (status || claret_array_is_contiguous(out->array, CLARET_ORDER_C)) return status;
    /* A copy that kept the view's order would pass the check without transposing anything. */
    return claret_error_set(CLARET_ERROR_VALUE, "the transposed copy is not in C order");
}

static claret_status sort_keyed_positions(bench_result *out, const bench_data *data)
{
    return claret_sort_by_key(&out->array, &out->carried, data->queue,
                              CLARET_VALUE(data->vectors[BENCH_SHORT_KEYS]),
                              CLARET_ARRAYS(data->vectors[BENCH_POSITIONS]),
                              CLARET_OPTIONS(claret_sort_options, .key_bits = BENCH_SHORT_BITS));
}

static claret_status draw_uniform(bench_result *out, const bench_data *data)
{
    claret_generator *generator;
    BENCH_TRY(claret_empty(&out->array, data->queue, CLARET_F32, CLARET_SHAPE(data->count), NULL));
    BENCH_TRY(claret_generator_create(&generator, CLARET_PHILOX, BENCH_SEED));
    claret_status status = claret_random_uniform(out->array, generator, 0, 1);
    claret_generator_release(generator);
    return status;
}

static claret_status upload(bench_result *out, const bench_data *data)
{
    return claret_upload(&out->array, data->queue, data->dtype, CLARET_SHAPE(data->count),
                         data->host);
}

static claret_status download_input(bench_result *out, const bench_data *data)
{
    size_t bytes = claret_array_bytes(data->vectors[BENCH_A]);
    out->host = malloc(bytes);
    if (!out->host) return claret_error_set(CLARET_ERROR_MEMORY, "host memory is short");
    return claret_download(data->vectors[BENCH_A], out->host, bytes);
}

const bench_row bench_rows[] = {
    {"add", "G1", "C1", "a + b", {BENCH_A, BENCH_B}, expect_add, .epsilons = 0.5},
    {"norm", "G2", "C2", "sqrt(1 + a*a + b*b)", {BENCH_A, BENCH_B}, expect_norm, .epsilons = 4},
    {"sum", "G3", "C3", "sum(a)", {BENCH_A}, expect_sum, .epsilons = 8},
    {"distance", "G4", "C2", "sum((a - b)**2)", {BENCH_A, BENCH_B}, expect_distance, .epsilons = 8},
    {"axis0", "G5", "C3", "sum(a, axis=0)", {BENCH_A}, expect_axis0, .epsilons = 8, .matrix = true},
    {"axis1", "G5", "C3", "sum(a, axis=1)", {BENCH_A}, expect_axis1, .epsilons = 8, .matrix = true},
    {"transpose",
     "G6",
     "C4",
     "transposed copy",
     {BENCH_A},
     expect_transpose,
     .call = copy_transposed},
    /* A total is handed on through thousands of tiles, and rounded at each. */
    {"cumsum", "G7", "C5", "cumsum(a)", {BENCH_A}, expect_cumsum, .epsilons = 256},
    {"keep", "G8", "C5", "a[a > 0.5]", {BENCH_A}, .reference = expect_kept},
    {"sort", "G9", "C6", "sort uint32", {BENCH_KEYS}, expect_sorted, .text = "sort(a)"},
    {"pairs",
     "G10",
     "C7",
     "sort by 20-bit key",
     {BENCH_SHORT_KEYS, BENCH_POSITIONS},
     expect_sorted_pairs,
     .call = sort_keyed_positions},
    {"bincount",
     "G11",
     "",
     "bincount, 2^20 bins",
     {BENCH_SHORT_KEYS},
     expect_bincount,
     .text = "bincount(a)"},
    {"uniform", "G12", "", "uniform float32", {BENCH_NONE}, expect_uniform, .call = draw_uniform},
    {"upload", "G13", "", "upload", {BENCH_A}, expect_a, .call = upload, .transfer = true},
    {"download",
     "G14",
     "",
     "download, new memory",
     {BENCH_A},
     expect_a,
     .call = download_input,
     .transfer = true},
    {"sort64", "", "", "sort uint64", {BENCH_KEYS_64}, expect_sorted, .text = "sort(a)"},
    {"sort-skew",
     "",
     "",
     "sort skewed keys",
     {BENCH_SKEWED_KEYS},
     expect_sorted,
     .text = "sort(a)"},
    {"sort-equal", "", "", "sort equal keys", {BENCH_EQUAL_KEYS}, expect_sorted, .text = "sort(a)"},
    {"bins-equal",
     "",
     "",
     "bincount equal keys",
     {BENCH_EQUAL_KEYS},
     expect_bincount,
     .text = "bincount(a)"},
    {"bins-skew",
     "",
     "",
     "bincount skewed keys",
     {BENCH_SKEWED_SHORT_KEYS},
     expect_bincount,
     .text = "bincount(a)"},
    {0},
};

claret_status bench_row_run(bench_result *out, const bench_row *row, const bench_data *data)
{
    if (row->call) return row->call(out, data);
    claret_array *const *inputs = row->matrix ? data->matrices : data->vectors;
    const claret_arg args[] = {CLARET_ARG("a", inputs[row->inputs[0]]),
                               CLARET_ARG("b", inputs[row->inputs[1]])};
    return claret_eval(&out->array, data->queue, row->text ? row->text : row->work,
                       (claret_args){row->inputs[1] ? 2 : 1, args});
}

claret_status bench_row_enqueue(const void *work)
{
    const bench_row_work *run = work;
    bench_result result = {0};
    claret_status status = bench_row_run(&result, run->row, run->data);
    /* A result that is dropped while it is pending is never computed. */
    if (!status) status = claret_queue_flush(run->data->queue);
    bench_result_release(&result);
    return status;
}
