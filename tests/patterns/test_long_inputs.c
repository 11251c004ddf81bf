/* Scan, select, sort and histogram past 2^31 elements. The input repeats a short row, so the right
 * results are known without a copy on the host. */
#include "support/support.h"

enum { PERIOD = 4099, WINDOW = 3 * PERIOD };
static const int64_t repeats = (INT64_C(1) << 31) / PERIOD + 4;

static uint8_t element(int64_t index)
{
    return (uint8_t)(index % PERIOD % 251);
}

static claret_array *new_input(void)
{
    const claret_device_info *info = claret_device_describe(claret_queue_device(shared_queue()));
    if (info->max_allocation < 3 * GIB || info->global_memory < 7 * GIB)
        skip_because("the device has too little memory");
    claret_pool_free_held(claret_queue_pool(shared_queue()));
    uint8_t host[PERIOD];
    for (int i = 0; i < PERIOD; i++)
        host[i] = element(i);
    claret_array *row, *rows, *flat;
    OK(claret_upload(&row, shared_queue(), CLARET_U8, CLARET_SHAPE(PERIOD), host));
    OK(claret_broadcast_to(&rows, row, CLARET_SHAPE(repeats, PERIOD)));
    OK(claret_reshape(&flat, rows, CLARET_SHAPE(-1)));
    RELEASE(row, rows);
    return flat;
}

static void read_window(uint8_t *host, const claret_array *array, int64_t first, int64_t step)
{
    claret_array *window;
    OK(claret_view(&window, array,
                   CLARET_INDICES(claret_slice(first, first + (WINDOW - 1) * step + 1, step))));
    OK(claret_download(window, host, WINDOW));
    RELEASE(window);
}

static int64_t count_below(int value)
{
    int64_t count = 0;
    for (int i = 0; i < PERIOD; i++)
        count += element(i) < value;
    return count * repeats;
}

TEST(cumsum)
{
    claret_array *input = new_input(), *sums;
    OK(claret_cumsum(&sums, NULL, CLARET_VALUE(input),
                     CLARET_OPTIONS(claret_cumulative_options, .dtype = CLARET_U8)));
    uint8_t got[WINDOW];
    read_window(got, sums, (repeats - 3) * PERIOD, 1);
    int64_t sum = 0;
    for (int i = 0; i < PERIOD; i++)
        sum += element(i) * (repeats - 3);
    for (int i = 0; i < WINDOW; i++)
        assert_int_equal(got[i], (uint8_t)(sum += element(i)));
    RELEASE(input, sums);
}

TEST(partition)
{
    claret_array *input = new_input(), *parted;
    int64_t count;
    OK(claret_partition_by(&parted, &count, NULL, CLARET_VALUE(input), CLARET_VALUE(input)));
    assert_int_equal(count, repeats * PERIOD - count_below(1));
    uint8_t got[WINDOW];
    read_window(got, parted, count - WINDOW + 1, 1);
    assert_int_equal(got[WINDOW - 1], 0);
    for (int64_t i = WINDOW - 2, source = repeats * PERIOD - 1; i >= 0; source--)
        if (element(source)) assert_int_equal(got[i--], element(source));
    RELEASE(input, parted);
}

TEST(sort)
{
    claret_array *input = new_input(), *sorted;
    OK(claret_sort(&sorted, NULL, CLARET_VALUE(input), NULL));
    uint8_t got[WINDOW];
    int64_t step = (repeats * PERIOD - 1) / (WINDOW - 1),
            first = (repeats * PERIOD - 1) % (WINDOW - 1);
    read_window(got, sorted, first, step);
    for (int64_t i = 0, value = 0, end = count_below(1); i < WINDOW; i++) {
        while (first + i * step >= end)
            end = count_below((int)++value + 1);
        assert_int_equal(got[i], value);
    }
    RELEASE(input, sorted);
}

TEST(bincount)
{
    claret_array *input = new_input(), *counts;
    OK(claret_bincount(&counts, NULL, CLARET_VALUE(input), NULL));
    int64_t got[251];
    OK(claret_download(counts, got, sizeof got));
    for (int value = 0; value < 251; value++)
        assert_int_equal(got[value], count_below(value + 1) - count_below(value));
    RELEASE(input, counts);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cumsum),
        cmocka_unit_test(partition),
        cmocka_unit_test(sort),
        cmocka_unit_test(bincount),
    };
    return RUN_TESTS(tests, argc, argv);
}
