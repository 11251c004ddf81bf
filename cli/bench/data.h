/* The benchmark's inputs. Each element is a hash of its position, so that a reference can read in
 * any order without a copy on the host. */
#ifndef CLI_BENCH_DATA_H
#define CLI_BENCH_DATA_H

#include <claret/claret.h>

#define BENCH_TRY(call)                                                                            \
    do {                                                                                           \
        claret_status status_ = (call);                                                            \
        if (status_) return status_;                                                               \
    } while (0)

typedef enum bench_input {
    BENCH_NONE,
    BENCH_A, /* these two have the run's dtype */
    BENCH_B,
    BENCH_KEYS, /* from here on uint32, except where the name says */
    BENCH_KEYS_64,
    BENCH_SHORT_KEYS,
    BENCH_SKEWED_KEYS, /* each bit is set one time in sixteen */
    BENCH_SKEWED_SHORT_KEYS,
    BENCH_EQUAL_KEYS,
    BENCH_POSITIONS,
    BENCH_INPUTS
} bench_input;

enum { BENCH_OPERANDS = 2, BENCH_SHORT_BITS = 20, BENCH_EQUAL_KEY = 0xABCDE };

/* Inputs of height times width elements each. */
typedef struct bench_data {
    claret_queue *queue;
    claret_dtype dtype;
    int64_t height, width;
    int64_t count;
    int sample_shift;
    double sample_scale;
    claret_array *vectors[BENCH_INPUTS];
    claret_array *matrices[BENCH_INPUTS]; /* views of the vectors */
    void *host;                           /* staging for every transfer */
    size_t host_bytes;
} bench_data;

/* 2^size elements, in a matrix that is square or nearly so. */
bench_data bench_data_of_size(claret_queue *queue, claret_dtype dtype, int size);
bool bench_data_supports(claret_dtype dtype);
/* Uploads those of the inputs that are not on the device yet, and drops any other keys. */
claret_status bench_data_prepare(bench_data *data, const bench_input inputs[BENCH_OPERANDS]);
claret_status bench_data_reserve_host(bench_data *data, size_t bytes);
/* Puts an input's elements into `data->host`. */
claret_status bench_data_fill_host(bench_data *data, bench_input input);
void bench_data_release(bench_data *data);

static inline uint64_t bench_hash(uint64_t number)
{
    uint64_t bits = (number + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93U;
    return bits ^ (bits >> 32);
}

/* An element of a or b, which is exact in every dtype. */
static inline double bench_sample(const bench_data *data, bench_input input, int64_t index)
{
    uint64_t bits = bench_hash((uint64_t)index * 2 + input);
    return (double)(int64_t)(bits >> data->sample_shift) * data->sample_scale;
}

static inline uint32_t bench_skewed_key(uint64_t index)
{
    uint64_t bits = bench_hash(index) & bench_hash(~index);
    return (uint32_t)(bits & bits >> 32);
}

/* An element of any other input. */
static inline uint64_t bench_key(bench_input input, int64_t position)
{
    uint64_t index = (uint64_t)position;
    switch (input) {
    case BENCH_KEYS: return bench_hash(index) >> 32;
    case BENCH_KEYS_64: return bench_hash(index);
    case BENCH_SHORT_KEYS: return bench_hash(index) >> (64 - BENCH_SHORT_BITS);
    case BENCH_SKEWED_KEYS: return bench_skewed_key(index);
    case BENCH_SKEWED_SHORT_KEYS: return bench_skewed_key(index) >> (32 - BENCH_SHORT_BITS);
    case BENCH_EQUAL_KEYS: return BENCH_EQUAL_KEY;
    default: return (uint32_t)index;
    }
}

#endif
