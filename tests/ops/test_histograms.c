/* bincount and histogram against plain loops, in sizes small enough for a simulated device. */
#include "support/support.h"

#include <math.h>

enum { MOST = 2100, BINS = 10 };

static const int64_t lengths[] = {1, 33, MOST};

/* Values from 0 to 10 in halves, so that many lie on edges. */
static claret_array *new_values(float *host, int64_t count)
{
    uint64_t seed = (uint64_t)count;
    for (int64_t i = 0; i < count; i++)
        host[i] = (float)(next_random(&seed) % (2 * BINS + 1)) / 2;
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), CLARET_F32, CLARET_SHAPE(count), host));
    return array;
}

/* Also releases the counts. */
static void assert_counts(claret_array *counts, const int64_t *wanted, size_t length)
{
    int64_t got[BINS + 2];
    OK(claret_download(counts, got, length * sizeof *got));
    assert_memory_equal(got, wanted, length * sizeof *got);
    claret_array_release(counts);
}

TEST(bincount_of_an_expression)
{
    for (size_t k = 0; k < CLR_COUNT(lengths); k++) {
        float host[MOST];
        claret_array *values = new_values(host, lengths[k]), *counts;
        int64_t wanted[BINS + 1] = {0}, greatest = 0;
        for (int64_t i = 0; i < lengths[k]; i++) {
            wanted[(int)host[i]]++;
            greatest = CLR_MAX(greatest, (int)host[i]);
        }
        claret_expr *whole;
        OK(claret_expr_cast(&whole, CLARET_VALUE(values), CLARET_I32));
        OK(claret_bincount(&counts, NULL, CLARET_VALUE(whole), NULL));
        assert_counts(counts, wanted, (size_t)greatest + 1);
        claret_expr_release(whole);
        RELEASE(values);
    }
}

TEST(equal_bins_and_their_edges_count_alike)
{
    for (size_t k = 0; k < CLR_COUNT(lengths); k++) {
        float host[MOST];
        claret_array *values = new_values(host, lengths[k]), *counts, *edges;
        int64_t wanted[6] = {0};
        for (int64_t i = 0; i < lengths[k]; i++)
            if (host[i] >= 2 && host[i] <= 8) wanted[CLR_MIN((int)host[i] - 2, 5)]++;
        OK(claret_histogram(&counts, &edges, NULL, CLARET_VALUE(values),
                            CLARET_OPTIONS(claret_histogram_options, .bins = CLARET_VALUE(6),
                                           .low = CLARET_VALUE(2), .high = CLARET_VALUE(8))));
        assert_counts(counts, wanted, CLR_COUNT(wanted));
        OK(claret_histogram(&counts, NULL, NULL, CLARET_VALUE(values),
                            CLARET_OPTIONS(claret_histogram_options, .bins = CLARET_VALUE(edges))));
        assert_counts(counts, wanted, CLR_COUNT(wanted));
        RELEASE(values, edges);
    }
}

TEST(values_that_are_not_finite_read_no_edge_out_of_bounds)
{
    const float host[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 0.5F};
    claret_array *values, *counts, *edges;
    OK(claret_upload(&values, shared_queue(), CLARET_F32, CLARET_SHAPE(CLR_COUNT(host)), host));
    OK(claret_histogram(&counts, NULL, NULL, CLARET_VALUE(values),
                        CLARET_OPTIONS(claret_histogram_options, .bins = CLARET_VALUE(2),
                                       .low = CLARET_VALUE(0), .high = CLARET_VALUE(1))));
    assert_counts(counts, (int64_t[]){0, 1}, 2);
    FAILS(CLARET_ERROR_VALUE, "not finite",
          claret_histogram(&counts, &edges, NULL, CLARET_VALUE(values), NULL));
    assert_null(counts);
    assert_null(edges);
    RELEASE(values);
}

TEST(edges_alone_span_the_values)
{
    float host[MOST], got[BINS + 1];
    claret_array *values = new_values(host, MOST), *edges;
    OK(claret_histogram(NULL, &edges, NULL, CLARET_VALUE(values), NULL));
    OK(claret_download(edges, got, sizeof got));
    for (int i = 0; i <= BINS; i++)
        assert_true(got[i] == (float)i);
    RELEASE(values, edges);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bincount_of_an_expression),
        cmocka_unit_test(equal_bins_and_their_edges_count_alike),
        cmocka_unit_test(values_that_are_not_finite_read_no_edge_out_of_bounds),
        cmocka_unit_test(edges_alone_span_the_values),
    };
    return RUN_TESTS(tests, argc, argv);
}
