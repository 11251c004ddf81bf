/* Gathers, scatters and searches at lengths around their groups, against plain loops. Targets lie
 * among guard bytes, and inputs end where their buffers do. Small enough for a simulator. */
#include "support/allocations.h"
#include "support/support.h"

#include "patterns/walk.h"

enum { GUARD_ITEMS = 64, GUARD = 0x5A5A5A5A, EXTENT = 37, MOST_ITEMS = 2 * CLR_SHORT_WALK };

static const int64_t lengths[] = {0, 1, 255, 257, 1023, 1025, CLR_SHORT_WALK + 1};

/* A matrix of int32 between guards, and what its whole buffer should hold. */
typedef struct guarded {
    claret_array *whole, *array;
    int32_t host[MOST_ITEMS + 2 * GUARD_ITEMS], *items;
} guarded;

static claret_array *upload(claret_dtype dtype, claret_shape shape, const void *host)
{
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), dtype, shape, host));
    return array;
}

static void guard(guarded *g, int64_t rows, int64_t columns)
{
    int64_t count = rows * columns, all = count + 2 * GUARD_ITEMS;
    g->items = g->host + GUARD_ITEMS;
    for (int64_t i = -GUARD_ITEMS; i < count + GUARD_ITEMS; i++)
        g->items[i] = i < 0 || i >= count ? GUARD : (int32_t)-i;
    g->whole = upload(CLARET_I32, CLARET_SHAPE(all), g->host);
    OK(claret_array_from_buffer(&g->array, shared_queue(), claret_array_buffer(g->whole),
                                GUARD_ITEMS * sizeof(int32_t), CLARET_I32,
                                CLARET_SHAPE(rows, columns), NULL));
}

static void assert_holds(const claret_array *array, const void *wanted)
{
    static int64_t got[MOST_ITEMS];
    REQUIRE(claret_array_bytes(array) <= sizeof got);
    OK(claret_download(array, got, claret_array_bytes(array)));
    assert_memory_equal(got, wanted, claret_array_bytes(array));
}

static void check_and_release(guarded *g)
{
    assert_holds(g->whole, g->host);
    RELEASE(g->whole, g->array);
}

/* Some are negative, and some repeat. `rows` receives them as counted from the start. */
static claret_array *random_rows(int64_t *rows, int64_t count, int64_t extent)
{
    static uint64_t seed = 1;
    int64_t given[MOST_ITEMS];
    for (int64_t i = 0; i < count; i++) {
        rows[i] = (int64_t)(next_random(&seed) % extent);
        given[i] = next_random(&seed) % 2 ? rows[i] : rows[i] - extent;
    }
    return upload(CLARET_I64, CLARET_SHAPE(count), given);
}

static claret_array *new_values(int64_t rows, int64_t columns)
{
    claret_array *ramp = new_ramp(shared_queue(), rows * columns, 0), *values;
    OK(claret_reshape(&values, ramp, CLARET_SHAPE(rows, columns)));
    claret_array_release(ramp);
    return values;
}

static void check_gather(int64_t count, int64_t columns)
{
    int64_t rows[MOST_ITEMS];
    int32_t wanted[MOST_ITEMS];
    claret_array *source = new_values(EXTENT, columns), *got;
    claret_array *indices = random_rows(rows, count, EXTENT);
    OK(claret_gather(&got, NULL, CLARET_VALUE(source), CLARET_SUBSCRIPTS(CLARET_BY(indices))));
    for (int64_t i = 0; i < count * columns; i++)
        wanted[i] = (int32_t)(rows[i / columns] * columns + i % columns);
    assert_holds(got, wanted);
    RELEASE(source, indices, got);
}

TEST(gather_reads_only_the_array)
{
    for (size_t i = 0; i < CLR_COUNT(lengths); i++)
        check_gather(lengths[i], 1);
    check_gather(86, 3);
    check_gather(CLR_SHORT_WALK / 4 + 1, 4);
}

static void check_scatter(int64_t count, int64_t extent, int64_t columns, bool add)
{
    guarded target;
    guard(&target, extent, columns);
    int64_t rows[MOST_ITEMS];
    claret_array *indices = random_rows(rows, count, extent), *values = new_values(count, columns);
    OK((add ? claret_scatter_add : claret_scatter)(
        target.array, CLARET_SUBSCRIPTS(CLARET_BY(indices)), CLARET_VALUE(values)));
    for (int64_t i = 0; i < count * columns; i++) {
        int32_t *item = &target.items[rows[i / columns] * columns + i % columns];
        *item = (int32_t)i + (add ? *item : 0);
    }
    check_and_release(&target);
    RELEASE(indices, values);
}

TEST(scatter_keeps_the_last_value)
{
    for (size_t i = 0; i < CLR_COUNT(lengths); i++)
        check_scatter(lengths[i], EXTENT, 1, false);
    check_scatter(500, 2500, 3, false); /* few enough for hashing */
}

TEST(scatter_add_keeps_every_value)
{
    check_scatter(1, EXTENT, 1, true);
    check_scatter(1025, EXTENT, 1, true);
}

TEST(a_bad_index_touches_nothing)
{
    const int64_t bad[] = {EXTENT, -EXTENT - 1, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < CLR_COUNT(bad); i++) {
        guarded target;
        guard(&target, EXTENT, 1);
        claret_array *indices = upload(CLARET_I64, CLARET_SHAPE(3), (int64_t[]){0, bad[i], 1});
        claret_array *values = new_values(3, 1), *got;
        claret_subscripts key = CLARET_SUBSCRIPTS(CLARET_BY(indices));
        string words = formatted("index %lld is out of range", (long long)bad[i]);
        FAILS(CLARET_ERROR_INDEX, words.text,
              claret_gather(&got, NULL, CLARET_VALUE(target.array), key));
        assert_null(got);
        FAILS(CLARET_ERROR_INDEX, words.text,
              claret_scatter(target.array, key, CLARET_VALUE(values)));
        FAILS(CLARET_ERROR_INDEX, words.text,
              claret_scatter_add(target.array, key, CLARET_VALUE(values)));
        check_and_release(&target);
        RELEASE(indices, values);
    }
}

TEST(search_reads_only_the_keys)
{
    int64_t wanted[EXTENT + 4];
    claret_array *values = new_ramp(shared_queue(), CLR_COUNT(wanted), -2);
    for (int64_t length = 0; length <= EXTENT; length += 1 + length / 4) {
        claret_array *keys = new_ramp(shared_queue(), length, 0), *got;
        OK(claret_searchsorted(&got, NULL, CLARET_VALUE(keys), CLARET_VALUE(values), NULL));
        for (int64_t i = 0; i < (int64_t)CLR_COUNT(wanted); i++)
            wanted[i] = CLR_MIN(CLR_MAX(i - 2, 0), length);
        assert_holds(got, wanted);
        RELEASE(keys, got);
    }
    claret_array_release(values);
}

TEST(missing_arguments_are_errors)
{
    claret_array *a = new_ramp(shared_queue(), 3, 0), *out;
    claret_value value = CLARET_VALUE(a), nothing = {0};
    FAILS(CLARET_ERROR_VALUE, "out is NULL", claret_take(NULL, NULL, value, value, NULL));
    FAILS(CLARET_ERROR_VALUE, "not an array", claret_take(&out, NULL, value, nothing, NULL));
    FAILS(CLARET_ERROR_VALUE, "queue is NULL", claret_tril(&out, NULL, CLARET_VALUE(1), 0));
    FAILS(CLARET_ERROR_VALUE, "target is NULL", claret_put(NULL, value, value, NULL));
    FAILS(CLARET_ERROR_VALUE, "items is NULL",
          claret_gather(&out, NULL, value, (claret_subscripts){1, NULL}));
    FAILS(CLARET_ERROR_VALUE, "items is NULL",
          claret_stack(&out, NULL, (claret_values){1, NULL}, NULL));
    FAILS(CLARET_ERROR_VALUE, "one axis is needed, not 2",
          claret_repeat(&out, NULL, value, CLARET_VALUE(2), CLARET_AXES(0, 0)));
    FAILS(CLARET_ERROR_VALUE, "not a kind of bounds",
          claret_take(&out, NULL, value, value, CLARET_OPTIONS(claret_take_options, .bounds = 9)));
    claret_array_release(a);
}

#define PAD(...) CLARET_OPTIONS(claret_pad_options, __VA_ARGS__)

TEST(pad_refuses_options_that_do_not_fit)
{
    claret_array *a = new_ramp(shared_queue(), 3, 0), *out;
    claret_value value = CLARET_VALUE(a);
    claret_shape one = CLARET_SHAPE(1);
    FAILS(CLARET_ERROR_VALUE, "but not 3",
          claret_pad(&out, NULL, value, CLARET_SHAPE(1, 1, 1), NULL));
    FAILS(CLARET_ERROR_VALUE, "but not 0", claret_pad(&out, NULL, value, CLARET_SHAPE_0D, NULL));
    FAILS(CLARET_ERROR_VALUE, "widths is NULL",
          claret_pad(&out, NULL, value, (claret_shape){1, NULL}, NULL));
    FAILS(CLARET_ERROR_LIMIT, "too large",
          claret_pad(&out, NULL, value, CLARET_SHAPE(INT64_MAX), NULL));
    FAILS(CLARET_ERROR_VALUE, "not a mode", claret_pad(&out, NULL, value, one, PAD(.mode = 99)));
    FAILS(CLARET_ERROR_VALUE, "can be odd", claret_pad(&out, NULL, value, one, PAD(.odd = true)));
    FAILS(CLARET_ERROR_VALUE, "takes stat lengths",
          claret_pad(&out, NULL, value, one, PAD(.stat_lengths = one)));
    FAILS(CLARET_ERROR_VALUE, "single element",
          claret_pad(&out, NULL, value, one, PAD(.values = CLARET_VALUES(value))));
    FAILS(CLARET_ERROR_VALUE, "take values",
          claret_pad(&out, NULL, value, one,
                     PAD(.mode = CLARET_PAD_EDGE, .values = CLARET_VALUES(CLARET_VALUE(1)))));
    assert_null(out);
    OK(claret_pad(&out, NULL, value, CLARET_SHAPE(2, 1), NULL));
    assert_holds(out, (int32_t[]){0, 0, 0, 1, 2, 0});
    RELEASE(a, out);
}

static claret_status index_and_join(claret_array **arrays)
{
    claret_value order = CLARET_VALUE(arrays[0]);
    CLR_TRY(claret_concatenate(&arrays[1], NULL, CLARET_VALUES(order, order), NULL));
    CLR_TRY(claret_scatter(arrays[1], CLARET_SUBSCRIPTS(CLARET_BY(order)), order));
    CLR_TRY(claret_diff(&arrays[2], NULL, CLARET_VALUE(arrays[1]), 2, NULL));
    return claret_take(&arrays[3], NULL, CLARET_VALUE(arrays[2]), order, NULL);
}

/* The first run builds the kernels. The sanitizers find what a failure leaves behind. */
TEST(each_failed_allocation_is_reported)
{
    int failures = 0;
    for (long number = 0; number <= 1 || allocations_left <= 0; number++) {
        claret_array *arrays[4] = {upload(CLARET_I64, CLARET_SHAPE(3), (int64_t[]){2, 0, 0})};
        allocations_left = number;
        clr_alloc_should_fail = count_down;
        claret_status status = index_and_join(arrays);
        clr_alloc_should_fail = NULL;
        if (status)
            FAILS(CLARET_ERROR_MEMORY, "out of host memory", status);
        else
            assert_holds(arrays[3], (int64_t[]){-2, 2, 2});
        failures += status != CLARET_OK;
        release_all(arrays, CLR_COUNT(arrays));
    }
    assert_true(failures > 20);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gather_reads_only_the_array),
        cmocka_unit_test(scatter_keeps_the_last_value),
        cmocka_unit_test(scatter_add_keeps_every_value),
        cmocka_unit_test(a_bad_index_touches_nothing),
        cmocka_unit_test(search_reads_only_the_keys),
        cmocka_unit_test(missing_arguments_are_errors),
        cmocka_unit_test(pad_refuses_options_that_do_not_fit),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return RUN_TESTS(tests, argc, argv);
}
