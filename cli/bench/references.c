/* Plain loops on the host that say what each of the benchmark's workloads must give. */
#include "bench/references.h"

#include <math.h>
#include <stdlib.h>

void expect_add(bench_check *check, const bench_data *data)
{
    for (int64_t i = 0; i < data->count; i++)
        bench_expect(check, bench_sample(data, BENCH_A, i) + bench_sample(data, BENCH_B, i));
}

void expect_norm(bench_check *check, const bench_data *data)
{
    for (int64_t i = 0; i < data->count; i++) {
        double a = bench_sample(data, BENCH_A, i), b = bench_sample(data, BENCH_B, i);
        bench_expect(check, sqrt(1 + a * a + b * b));
    }
}

/* Exact up to 2^29 samples, and in the wider long double beyond. */
static double strided_sum(const bench_data *data, int64_t first, int64_t count, int64_t step)
{
    long double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += bench_sample(data, BENCH_A, first + i * step);
    return (double)total;
}

void expect_sum(bench_check *check, const bench_data *data)
{
    bench_expect(check, strided_sum(data, 0, data->count, 1));
}

void expect_axis0(bench_check *check, const bench_data *data)
{
    for (int64_t x = 0; x < data->width; x++)
        bench_expect(check, strided_sum(data, x, data->height, data->width));
}

void expect_axis1(bench_check *check, const bench_data *data)
{
    for (int64_t y = 0; y < data->height; y++)
        bench_expect(check, strided_sum(data, y * data->width, data->width, 1));
}

/* The sum is taken in two levels, so that it stays more accurate than a float64 result. */
void expect_distance(bench_check *check, const bench_data *data)
{
    long double total = 0;
    for (int64_t first = 0; first < data->count; first += data->width) {
        long double part = 0;
        for (int64_t i = first; i < first + data->width; i++) {
            double difference = bench_sample(data, BENCH_A, i) - bench_sample(data, BENCH_B, i);
            part += difference * difference;
        }
        total += part;
    }
    bench_expect(check, (double)total);
}

void expect_transpose(bench_check *check, const bench_data *data)
{
    for (int64_t x = 0; x < data->width; x++)
        for (int64_t y = 0; y < data->height; y++)
            bench_expect(check, bench_sample(data, BENCH_A, y * data->width + x));
}

void expect_a(bench_check *check, const bench_data *data)
{
    for (int64_t i = 0; i < data->count; i++)
        bench_expect(check, bench_sample(data, BENCH_A, i));
}

void expect_cumsum(bench_check *check, const bench_data *data)
{
    long double total = 0;
    for (int64_t i = 0; i < data->count; i++) {
        total += bench_sample(data, BENCH_A, i);
        bench_expect(check, (double)total);
    }
}

void expect_kept(bench_check *check, const bench_data *data)
{
    for (int64_t i = 0; i < data->count; i++) {
        double a = bench_sample(data, BENCH_A, i);
        if (a > 0.5) bench_expect(check, a);
    }
}

/* The result must be in order, and its hashes must add up to the input's, as they do in any
 * order. */
void expect_sorted(bench_check *check, const bench_data *data)
{
    check->position = data->count;
    if (check->count != data->count) return;
    uint64_t previous = 0, difference = 0;
    for (int64_t i = 0; i < data->count; i++) {
        uint64_t key = check->dtype == CLARET_U64 ? ((const uint64_t *)check->result)[i]
                                                  : ((const uint32_t *)check->result)[i];
        if (key < previous) bench_fault(check, i, "is below the one before");
        difference += bench_hash(key) - bench_hash(bench_key(check->input, i));
        previous = key;
    }
    if (difference) bench_fault(check, 0, "or a later one is not from the input");
}

/* Each key carries its position. Pairs that rise strictly and are all from the input are its
 * stable order. */
void expect_sorted_pairs(bench_check *check, const bench_data *data)
{
    check->position = data->count;
    if (check->count != data->count) return;
    const uint32_t *keys = check->result, *positions = check->carried;
    uint64_t previous = 0;
    for (int64_t i = 0; i < data->count; i++) {
        uint64_t pair = (uint64_t)keys[i] << 32 | positions[i];
        if (i && pair <= previous) bench_fault(check, i, "is out of order");
        if (positions[i] >= data->count || keys[i] != bench_key(check->input, positions[i]))
            bench_fault(check, i, "is not from the input");
        previous = pair;
    }
}

void expect_bincount(bench_check *check, const bench_data *data)
{
    int64_t *counts = calloc((size_t)1 << BENCH_SHORT_BITS, sizeof *counts);
    if (!counts) {
        bench_fault(check, 0, "cannot be checked: host memory is short");
        return;
    }
    uint64_t greatest = 0;
    for (int64_t i = 0; i < data->count; i++) {
        uint64_t key = bench_key(check->input, i);
        counts[key]++;
        if (key > greatest) greatest = key;
    }
    for (uint64_t bin = 0; bin <= greatest; bin++)
        bench_expect(check, (double)counts[bin]);
    free(counts);
}

/* Philox4x32-10, by Salmon, Moraes, Dror and Shaw (2011). */
static void philox(uint32_t words[4], uint32_t key_low, uint32_t key_high)
{
    for (int round = 0; round < 10; round++, key_low += 0x9E3779B9U, key_high += 0xBB67AE85U) {
        uint64_t first = UINT64_C(0xD2511F53) * words[0], second = UINT64_C(0xCD9E8D57) * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key_low;
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key_high;
        words[3] = (uint32_t)first;
    }
}

void expect_uniform(bench_check *check, const bench_data *data)
{
    for (int64_t block = 0; block < data->count / 4; block++) {
        uint32_t words[4] = {(uint32_t)block, (uint32_t)(block >> 32), 0, 0};
        philox(words, BENCH_SEED, 0);
        for (int i = 0; i < 4; i++)
            bench_expect(check, (words[i] >> 8) * 0x1p-24);
    }
}
