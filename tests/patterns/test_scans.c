/* The scan, select and histogram patterns against plain loops, in whichever shape is in force. */
#include "graph/trees/trees.h"
#include "patterns/histogram/histogram.h"
#include "patterns/scan.h"
#include "support/guarded.h"

static uint32_t *new_numbers(int64_t count, uint32_t range)
{
    static uint64_t seed = 4;
    uint32_t *numbers = new_host(count, sizeof *numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)(next_random(&seed) % range);
    return numbers;
}

static claret_array *running_sum(const claret_array *array, claret_axes axis)
{
    claret_array *sums;
    OK(claret_cumsum(&sums, NULL, CLARET_VALUE(array),
                     CLARET_OPTIONS(claret_cumulative_options, .axis = axis, .dtype = CLARET_U32)));
    return sums;
}

TEST(cumsum_at_every_length)
{
    EACH_LENGTH (n) {
        uint32_t *host = new_numbers(n, UINT32_MAX);
        claret_array *array = upload(CLARET_U32, CLARET_SHAPE(n), host);
        for (int64_t i = 1; i < n; i++)
            host[i] += host[i - 1];
        assert_holds(running_sum(array, CLARET_AXES_DEFAULT), host, n, "cumsum");
        RELEASE(array);
        free(host);
    }
}

TEST(cumsum_along_either_axis)
{
    static const int64_t shapes[][2] = {
        {3, 5},     {36, 68},    {1100, 20}, {5, 2052},  {3000, 3},  {700, 64}, {20, 40000},
        {9000, 36}, {301, 1000}, {70000, 4}, {301, 255}, {301, 256}, {1000, 9}};
    for (size_t s = 0; s < (is_simulated() ? 5 : CLR_COUNT(shapes)); s++) {
        int64_t width = shapes[s][1], count = shapes[s][0] * width;
        for (int axis = 0; axis < 2; axis++) {
            uint32_t *host = new_numbers(count, UINT32_MAX);
            claret_array *array = upload(CLARET_U32, (claret_shape){2, shapes[s]}, host);
            for (int64_t i = 0; i < count; i++)
                if (axis ? i % width : i >= width) host[i] += host[i - (axis ? 1 : width)];
            assert_holds(running_sum(array, CLARET_AXES(axis)), host, count,
                         formatted("axis %d of width %ld", axis, (long)width).text);
            RELEASE(array);
            free(host);
        }
    }
}

/* x -> a x + b, composed; so the order matters. The output shows all that an emit is given. */
static void write_composition(clr_text *source, const void *unused)
{
    (void)unused;
    clr_text_add(source, "typedef struct { uint a, b, count; } Total;\n"
                         "INLINE Total neutral(void) { return (Total){1, 0, 0}; }\n"
                         "INLINE Total combine(Total f, Total g)\n"
                         "{ return (Total){g.a * f.a, g.a * f.b + g.b, f.count + g.count}; }\n");
}

static void write_maps(clr_text *source, const void *unused)
{
    (void)unused;
    clr_text_add(
        source,
        "INLINE void element(const ulong *s, const uint *x, Total *out)\n"
        "{ EACH_LANE(l) out[l] = (Total){x[l] | 1, x[l], 1}; }\n"
        "INLINE void emit(const ulong *s, const uint *x, uint *out, const Total *own,\n"
        "                 const Total *previous, const Total *item, Total last, int count)\n"
        "{ EACH_LANE(l) out[l] = x[l] + 3 * own[l].a + 5 * previous[l].b + 7 * item[l].b +\n"
        "                        11 * item[l].count + (NEEDS_LAST ? 13 * last.b : 0); }\n");
}

static void check_composition(int64_t n, bool needs_last)
{
    uint32_t *host = new_numbers(n, UINT32_MAX), b = 0;
    claret_array *array = upload(CLARET_U32, CLARET_SHAPE(n), host);
    clr_snippet snippet = {.code = {.key = clr_hash_bytes("maps", 4), .write = write_maps}};
    clr_reducer reducer = {
        .code = {.key = clr_hash_bytes("compose", 7), .write = write_composition},
        .total_bytes = 12};
    const claret_array *both[] = {array};
    clr_scan_job job = {{&snippet, both, 1, false, CLARET_SHAPE(n)},
                        &reducer,
                        CLR_ALL_AXES,
                        both,
                        1,
                        true,
                        needs_last};
    OK(clr_scan(guarded_queue(), &job));
    for (int64_t i = 0; i < n; i++) {
        uint32_t x = host[i], previous = b;
        b = (x | 1) * b + x;
        host[i] = x + 3 * (x | 1) + 5 * previous + 7 * b + 11 * (uint32_t)(i + 1);
    }
    for (int64_t i = 0; i < n && needs_last; i++)
        host[i] += 13 * b;
    assert_holds(array, host, n, needs_last ? "with the last" : "composition");
    free(host);
}

TEST(a_scan_keeps_its_operands_in_order_and_works_in_place)
{
    EACH_LENGTH (n) {
        check_composition(n, false);
        check_composition(n, true);
    }
}

static void check_selection(int64_t n, uint32_t limit)
{
    uint32_t *host = new_numbers(n, 1000), *parted = new_host(n, sizeof *parted);
    int64_t *positions = new_host(n, sizeof *positions), kept = 0, counted;
    for (int64_t i = 0; i < n; i++)
        if (host[i] < limit) positions[kept] = i, parted[kept++] = host[i];
    for (int64_t i = 0, rest = kept; i < n; i++)
        if (host[i] >= limit) parted[rest++] = host[i];

    claret_array *array = upload(CLARET_U32, CLARET_SHAPE(n), host), *result;
    claret_expr *condition;
    OK(claret_expr_apply(&condition, CLARET_OP_LESS,
                         CLARET_VALUES(CLARET_VALUE(array), CLARET_VALUE(limit))));
    OK(claret_select(&result, NULL, CLARET_VALUE(array), CLARET_VALUE(condition)));
    assert_holds(result, parted, kept, "select");
    OK(claret_partition_by(&result, &counted, NULL, CLARET_VALUE(array), CLARET_VALUE(condition)));
    assert_int_equal(counted, kept);
    assert_holds(result, parted, n, "partition");
    OK(claret_flatnonzero(&result, NULL, CLARET_VALUE(condition)));
    assert_holds(result, positions, kept, "flatnonzero");
    claret_expr_release(condition);
    RELEASE(array);
    free(host);
    free(parted);
    free(positions);
}

TEST(select_partition_and_nonzero_at_every_length)
{
    static const uint32_t limits[] = {500, 3, 997};
    size_t turn = 0;
    EACH_LENGTH (n)
        check_selection(n, limits[turn++ % CLR_COUNT(limits)]);
    check_selection(5000, 0);
    check_selection(5000, 1000);
}

typedef struct tally {
    const claret_array *bins;
    bool weighted;
} tally;

static claret_status add_to_bins(claret_queue *queue, const clr_elements *elements, void *user)
{
    const tally *t = user;
    return clr_histogram(queue, t->bins, elements, t->weighted);
}

/* Bins start at 1. Weights are small whole numbers, so that every order of adding is exact. */
static void check_histogram(int64_t n, int64_t bins, claret_dtype dtype, bool weighted, bool skewed)
{
    uint32_t *random = new_numbers(n, UINT32_MAX);
    int64_t *where = new_host(n, sizeof *where), *weights = new_host(n, sizeof *weights);
    int64_t *expected = new_host(bins, sizeof *expected);
    for (int64_t bin = 0; bin < bins; bin++)
        expected[bin] = 1;
    for (int64_t i = 0; i < n; i++) {
        where[i] = skewed && random[i] % 8 ? bins / 2 : random[i] / 8 % (bins + 2) - 1;
        weights[i] = weighted ? (int64_t)(random[i] >> 29) - 4 : 1;
        if (where[i] >= 0 && where[i] < bins) expected[where[i]] += weights[i];
    }
    claret_array *inputs[] = {upload(CLARET_I64, CLARET_SHAPE(n), where),
                              upload(CLARET_I64, CLARET_SHAPE(n), weights)};
    claret_array *sums, *whole;
    claret_expr *nodes[2];
    OK(claret_expr_cast(&nodes[0], CLARET_VALUE(inputs[0]), CLARET_I64));
    OK(claret_expr_cast(&nodes[1], CLARET_VALUE(inputs[1]), dtype));
    OK(claret_full(&sums, guarded_queue(), dtype, CLARET_SHAPE(bins), CLARET_VALUE(1), NULL));
    OK(clr_run_fused(guarded_queue(), (const claret_expr *const *)nodes, 1 + weighted, add_to_bins,
                     &(tally){sums, weighted}));
    OK(claret_cast(&whole, sums, CLARET_I64));
    assert_holds(whole, expected, bins,
                 formatted("%ld into %s", (long)n, claret_dtype_name(dtype)).text);
    clr_nodes_release(nodes, 2);
    RELEASE(inputs[0], inputs[1], sums);
    free(random);
    free(where);
    free(weights);
    free(expected);
}

TEST(histograms_of_few_and_many_bins)
{
    static const int64_t bins[] = {1, 7, 100, 2048, 4096, 4097, 20011};
    size_t turn = 0;
    EACH_LENGTH (n) {
        check_histogram(n, bins[turn % CLR_COUNT(bins)], CLARET_I64, false, turn % 3 == 0);
        turn++;
    }
    static const claret_dtype dtypes[] = {CLARET_I64, CLARET_F32, CLARET_F64};
    size_t usable =
        CLR_COUNT(dtypes) - !claret_device_describe(claret_queue_device(guarded_queue()))->fp64;
    for (size_t i = 0; i < usable * 3; i++)
        check_histogram(is_simulated() ? 3001 : 200003, bins[i % 3 * 3], dtypes[i / 3], true,
                        i % 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        GUARDED_TEST(cumsum_at_every_length),
        GUARDED_TEST(cumsum_along_either_axis),
        GUARDED_TEST(a_scan_keeps_its_operands_in_order_and_works_in_place),
        GUARDED_TEST(select_partition_and_nonzero_at_every_length),
        GUARDED_TEST(histograms_of_few_and_many_bins),
    };
    return RUN_TESTS(tests, argc, argv);
}
