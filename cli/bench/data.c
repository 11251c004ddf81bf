/* Generates the benchmark's input arrays and uploads them to the device. */
#include "bench/data.h"

#include <stdlib.h>

/* Floats are uniform in [0, 1). Integers are below 8, so that no row overflows an int8. */
enum { FLOAT_SAMPLE_BITS = 24, INTEGER_SAMPLE_BITS = 3 };

bench_data bench_data_of_size(claret_queue *queue, claret_dtype dtype, int size)
{
    return (bench_data){.queue = queue,
                        .dtype = dtype,
                        .height = INT64_C(1) << size / 2,
                        .width = INT64_C(1) << (size - size / 2)};
}

/* Unsigned differences would wrap, and float16 sums overflow. */
bool bench_data_supports(claret_dtype dtype)
{
    return dtype == CLARET_F32 || dtype == CLARET_F64 ||
           claret_dtype_kind(dtype) == CLARET_KIND_SIGNED;
}

static void store(void *host, claret_dtype dtype, int64_t i, double value)
{
    switch (dtype) {
    case CLARET_I8: ((int8_t *)host)[i] = (int8_t)value; break;
    case CLARET_I16: ((int16_t *)host)[i] = (int16_t)value; break;
    case CLARET_I32: ((int32_t *)host)[i] = (int32_t)value; break;
    case CLARET_I64: ((int64_t *)host)[i] = (int64_t)value; break;
    case CLARET_F32: ((float *)host)[i] = (float)value; break;
    default: ((double *)host)[i] = value;
    }
}

claret_status bench_data_reserve_host(bench_data *data, size_t bytes)
{
    if (data->host && bytes <= data->host_bytes) return CLARET_OK;
    free(data->host);
    data->host = malloc(bytes ? bytes : 1);
    data->host_bytes = bytes;
    if (data->host) return CLARET_OK;
    claret_error_set(CLARET_ERROR_MEMORY, "host memory is short; try a smaller --size");
    return CLARET_ERROR_MEMORY;
}

static claret_dtype input_dtype(const bench_data *data, bench_input input)
{
    if (input < BENCH_KEYS) return data->dtype;
    return input == BENCH_KEYS_64 ? CLARET_U64 : CLARET_U32;
}

claret_status bench_data_fill_host(bench_data *data, bench_input input)
{
    BENCH_TRY(bench_data_reserve_host(data, claret_array_bytes(data->vectors[input])));
    for (int64_t i = 0; i < data->count; i++) {
        if (input < BENCH_KEYS)
            store(data->host, data->dtype, i, bench_sample(data, input, i));
        else if (input == BENCH_KEYS_64)
            ((uint64_t *)data->host)[i] = bench_key(input, i);
        else
            ((uint32_t *)data->host)[i] = (uint32_t)bench_key(input, i);
    }
    return CLARET_OK;
}

static void drop_input(bench_data *data, bench_input input)
{
    claret_array_release(data->matrices[input]);
    claret_array_release(data->vectors[input]);
    data->matrices[input] = data->vectors[input] = NULL;
}

static claret_status upload_input(bench_data *data, bench_input input)
{
    /* The device first: it refuses a size that is too large before any time goes into filling. */
    claret_array **vector = &data->vectors[input];
    drop_input(data, input);
    BENCH_TRY(claret_empty(vector, data->queue, input_dtype(data, input), CLARET_SHAPE(data->count),
                           NULL));
    BENCH_TRY(bench_data_fill_host(data, input));
    BENCH_TRY(claret_array_write(*vector, data->host, NULL, NULL));
    return claret_reshape_view(&data->matrices[input], *vector,
                               CLARET_SHAPE(data->height, data->width));
}

claret_status bench_data_prepare(bench_data *data, const bench_input inputs[BENCH_OPERANDS])
{
    bool floats = claret_dtype_kind(data->dtype) == CLARET_KIND_FLOAT;
    data->count = data->height * data->width;
    data->sample_shift = 64 - (floats ? FLOAT_SAMPLE_BITS : INTEGER_SAMPLE_BITS);
    data->sample_scale = floats ? 1.0 / (1 << FLOAT_SAMPLE_BITS) : 1;
    for (bench_input input = BENCH_KEYS; input < BENCH_INPUTS; input++)
        if (input != inputs[0] && input != inputs[1]) drop_input(data, input);
    for (int i = 0; i < BENCH_OPERANDS && inputs[i]; i++)
        if (!data->matrices[inputs[i]]) BENCH_TRY(upload_input(data, inputs[i]));
    return CLARET_OK;
}

void bench_data_release(bench_data *data)
{
    for (bench_input input = BENCH_A; input < BENCH_INPUTS; input++)
        drop_input(data, input);
    free(data->host);
    *data = (bench_data){0};
}
