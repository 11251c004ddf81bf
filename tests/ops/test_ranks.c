/* Medians, ranks and their kin against qsort, in sizes small enough for a simulated device. */
#include "support/support.h"

#include <math.h>

enum { MOST = 33000 };

static float host[MOST], sorted[MOST];

static int compare(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Rows of values with both signs and many repeats; `sorted` has each row in order. */
static claret_array *new_rows(int64_t rows, int64_t length)
{
    uint64_t seed = (uint64_t)length;
    for (int64_t i = 0; i < rows * length; i++)
        host[i] = sorted[i] = (float)(next_random(&seed) % 4001) / 8 - 100;
    for (int64_t row = 0; row < rows; row++)
        qsort(sorted + row * length, (size_t)length, sizeof *sorted, compare);
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), CLARET_F32, CLARET_SHAPE(rows, length), host));
    return array;
}

/* Gives its elements, and releases it. */
static const float *results_of(claret_array *array)
{
    static float results[MOST];
    OK(claret_download(array, results, (size_t)claret_array_size(array) * sizeof *results));
    claret_array_release(array);
    return results;
}

TEST(medians_of_short_middling_and_long_rows)
{
    const int64_t shapes[][2] = {{260, 6}, {2, 301}, {1, MOST}};
    for (size_t k = 0; k < CLR_COUNT(shapes); k++) {
        int64_t rows = shapes[k][0], length = shapes[k][1];
        claret_array *values = new_rows(rows, length), *medians;
        OK(claret_median(&medians, NULL, CLARET_VALUE(values),
                         CLARET_OPTIONS(claret_median_options, .axes = CLARET_AXES(1))));
        const float *got = results_of(medians), *row = sorted;
        for (int64_t i = 0; i < rows; i++, row += length)
            assert_true(got[i] == (row[(length - 1) / 2] + row[length / 2]) / 2);
        RELEASE(values);
    }
}

TEST(ranks_count_from_either_end)
{
    claret_array *values = new_rows(1, 301), *found;
    OK(claret_take_ranks(&found, NULL, CLARET_VALUE(values), (int64_t[]){7, -1, 0}, 3, NULL));
    const float *got = results_of(found);
    assert_true(got[0] == sorted[7] && got[1] == sorted[300] && got[2] == sorted[0]);
    assert_int_equal(
        claret_take_ranks(&found, NULL, CLARET_VALUE(values), (int64_t[]){301}, 1, NULL),
        CLARET_ERROR_INDEX);
    assert_null(found);
    RELEASE(values);
}

TEST(quantiles_lie_between_elements)
{
    claret_array *values = new_rows(1, 301), *found;
    OK(claret_quantile(&found, NULL, CLARET_VALUE(values), (double[]){0.125, 1}, 2, NULL));
    const float *got = results_of(found);
    assert_true(got[0] == (sorted[37] + sorted[38]) / 2 && got[1] == sorted[300]);
    assert_int_equal(claret_quantile(&found, NULL, CLARET_VALUE(values), (double[]){NAN}, 1, NULL),
                     CLARET_ERROR_VALUE);
    RELEASE(values);
}

TEST(a_partition_parts_the_lesser_from_the_greater)
{
    enum { LENGTH = 2100, RANK = 700 };
    claret_array *values = new_rows(1, LENGTH), *parted;
    OK(claret_partition(&parted, NULL, CLARET_VALUE(values), (int64_t[]){RANK}, 1, NULL));
    const float *got = results_of(parted);
    assert_true(got[RANK] == sorted[RANK]);
    for (int i = 0; i < LENGTH; i++)
        assert_true(i < RANK ? got[i] <= got[RANK] : got[i] >= got[RANK]);
    RELEASE(values);
}

TEST(members_are_found_among_repeats)
{
    enum { LENGTH = 200 };
    claret_array *values = new_rows(2, LENGTH), *second, *found;
    OK(claret_view(&second, values, CLARET_INDICES(claret_at(1))));
    OK(claret_isin(&found, NULL, CLARET_VALUE(values), CLARET_VALUE(second), false));
    bool got[2 * LENGTH];
    OK(claret_download(found, got, sizeof got));
    for (int i = 0; i < 2 * LENGTH; i++)
        assert_true(got[i] == !!bsearch(host + i, sorted + LENGTH, LENGTH, sizeof *host, compare));
    RELEASE(values, second, found);
}

TEST(interp_follows_its_table_and_then_its_options)
{
    claret_array *x, *xp, *found, *narrow;
    OK(claret_upload(&x, shared_queue(), CLARET_F32, CLARET_SHAPE(3), (float[]){-1, 2, 9}));
    OK(claret_upload(&xp, shared_queue(), CLARET_F32, CLARET_SHAPE(3), (float[]){0, 1, 5}));
    OK(claret_interp(&found, NULL, CLARET_VALUE(x), CLARET_VALUE(xp), CLARET_VALUE(x),
                     CLARET_OPTIONS(claret_interp_options, .left = CLARET_VALUE(7))));
    OK(claret_cast(&narrow, found, CLARET_F32));
    const float *got = results_of(narrow);
    assert_true(got[0] == 7 && got[1] == 3.75F && got[2] == 9);
    RELEASE(x, xp, found);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(medians_of_short_middling_and_long_rows),
        cmocka_unit_test(ranks_count_from_either_end),
        cmocka_unit_test(quantiles_lie_between_elements),
        cmocka_unit_test(a_partition_parts_the_lesser_from_the_greater),
        cmocka_unit_test(members_are_found_among_repeats),
        cmocka_unit_test(interp_follows_its_table_and_then_its_options),
    };
    return RUN_TESTS(tests, argc, argv);
}
