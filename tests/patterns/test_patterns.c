/* Users' patterns against plain loops, at lengths around their packs and tiles. Small enough for
 * a simulator. */
#include "support/patterns.h"

enum { MOST = 9001 };
static const int64_t lengths[] = {0, 1, 3, 33, 1024, MOST};
#define EACH_LENGTH(n)                                                                             \
    for (int64_t which = 0, n; which < (int64_t)CLR_COUNT(lengths) && ((n) = lengths[which], 1);   \
         which++)

static int32_t numbers[MOST], others[MOST], expected[MOST]; /* the first two from 1 to 1000 */

static void reset_expected(const int32_t *from)
{
    memcpy(expected, from, sizeof expected);
}

static claret_array *ints(int64_t count, const int32_t *host)
{
    return uploaded(CLARET_I32, count, host);
}

static claret_pattern *new_axpy(void)
{
    return new_pattern(SPEC(.parameters = "int *z, int a, int *x, const int *y",
                            .operation = "z[i] = a * x[i] + y[i]"));
}

#define AXPY(z, a, x, y)                                                                           \
    CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(a), CLARET_ARG("y", y), CLARET_ARG("x", x))

TEST(a_map_stops_at_its_length)
{
    claret_pattern *axpy = new_axpy();
    claret_array *x = ints(MOST, numbers), *y = ints(MOST, others);
    uint64_t before = programs_built();
    EACH_LENGTH (n) {
        claret_array *whole = ints(MOST, others), *z = sliced(whole, 0, n, 1);
        OK(claret_pattern_map(axpy, NULL, AXPY(z, n, x, y), NULL));
        reset_expected(others);
        for (int64_t i = 0; i < n; i++)
            expected[i] = (int32_t)n * numbers[i] + others[i];
        assert_and_release(whole, expected);
        RELEASE(z);
    }
    assert_true(programs_built() - before <= 1);
    RELEASE(x, y);
    claret_pattern_release(axpy);
}

TEST(a_map_sees_its_own_write_through_another_parameter)
{
    claret_pattern *pattern = new_pattern(SPEC(.parameters = "int *z, const int *x, int *w",
                                               .operation = "z[i] = x[i] + 1; w[i] = 2 * x[i]"));
    claret_array *x = ints(MOST, numbers), *w = ints(MOST, others);
    OK(claret_pattern_map(pattern, NULL,
                          CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(x), CLARET_NEXT(w)), NULL));
    for (int i = 0; i < MOST; i++)
        expected[i] = 2 * (numbers[i] + 1);
    assert_and_release(w, expected);
    RELEASE(x);
    claret_pattern_release(pattern);
}

/* The loop would never end on a lane past the end, which holds zero. Rows end within a pack. */
TEST(a_map_skips_elements_of_a_transposed_view)
{
    enum { ROWS = 37, COLUMNS = 21, COUNT = ROWS * COLUMNS };
    claret_pattern *pattern = new_pattern(
        SPEC(.parameters = "int *z, const int *x, int *calls", .before = "int v = x[i], steps = 0",
             .operation = "if (v % 3 == 0) continue;\n"
                          "for (; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;\n"
                          "z[i] = steps + i * n",
             .after = "atomic_inc(calls)"));
    claret_array *memory = ints(COUNT, others), *x = ints(COUNT, numbers), *grid, *z;
    claret_array *calls = ints(1, (int32_t[]){0});
    OK(claret_reshape_view(&grid, memory, CLARET_SHAPE(COLUMNS, ROWS)));
    OK(claret_transpose(&z, grid, CLARET_AXES_DEFAULT));
    OK(claret_pattern_map(pattern, NULL,
                          CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(x), CLARET_NEXT(calls)), NULL));
    reset_expected(others);
    for (int i = 0; i < COUNT; i++) {
        int steps = 0;
        for (int v = numbers[i]; v != 1; steps++)
            v = v % 2 ? 3 * v + 1 : v / 2;
        if (numbers[i] % 3) expected[i % COLUMNS * ROWS + i / COLUMNS] = steps + i * COUNT;
    }
    assert_and_release(memory, expected);
    assert_and_release(calls, (int32_t[]){COUNT});
    RELEASE(x, grid, z);
    claret_pattern_release(pattern);
}

TEST(a_stencil_follows_ranges_and_slices)
{
    enum { COUNT = 300 };
    claret_pattern *pattern =
        new_pattern(SPEC(.parameters = "int *z, const int *x", .index_dtype = CLARET_I32,
                         .operation = "z[i] = x[min(i + 1, n - 1)] - x[i - 1]"));
    claret_index slice = claret_slice(-2, 7, -3);
    const struct {
        const claret_pattern_options *options;
        int start, stop, step;
    } cases[] = {{RANGE(1, COUNT, 2), 1, COUNT, 2},
                 {RANGE(COUNT - 1, 0, -7), COUNT - 1, 0, -7},
                 {RANGE(9, 2, 1), 0, 0, 1},
                 {HOW(.slice = &slice), COUNT - 2, 7, -3}};
    claret_array *x = ints(MOST, numbers);
    for (size_t k = 0; k < CLR_COUNT(cases); k++) {
        claret_array *z = ints(COUNT, others);
        OK(claret_pattern_map(pattern, NULL, CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(x)),
                              cases[k].options));
        reset_expected(others);
        for (int i = cases[k].start; (cases[k].stop - i) * cases[k].step > 0; i += cases[k].step)
            expected[i] = numbers[CLR_MIN(i + 1, COUNT - 1)] - numbers[i - 1];
        assert_and_release(z, expected);
    }
    RELEASE(x);
    claret_pattern_release(pattern);
}

typedef struct extremes {
    int32_t least, where;
    int64_t sum;
} extremes;

TEST(a_reduction_gives_a_struct)
{
    const claret_field fields[] = {{.name = "least", .dtype = CLARET_I32},
                                   {.name = "where", .dtype = CLARET_I32},
                                   {.name = "sum", .dtype = CLARET_I64}};
    claret_dtype dtype;
    OK(claret_dtype_struct(&dtype, "Total", fields, CLR_COUNT(fields)));
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_REDUCE, .parameters = "const int *a", .dtype = dtype,
             .input = "(Total){a[i], i, 100000 / a[i]}", .combine = "combine(a, b)",
             .neutral = "{INT_MAX, -1, 0}",
             .preamble =
                 "Total combine(Total a, Total b) {\n"
                 "  bool first = a.least < b.least || a.least == b.least && a.where < b.where;\n"
                 "  return (Total){min(a.least, b.least), first ? a.where : b.where,\n"
                 "                 a.sum + b.sum};\n}"));
    EACH_LENGTH (n) {
        claret_array *a = ints(n, numbers), *total;
        OK(claret_pattern_reduce(&total, pattern, NULL, CLARET_ARGS(CLARET_NEXT(a)), NULL));
        extremes wanted = {INT32_MAX, -1, 0};
        for (int32_t i = 0; i < n; i++) {
            if (numbers[i] < wanted.least) wanted = (extremes){numbers[i], i, wanted.sum};
            wanted.sum += 100000 / numbers[i];
        }
        assert_int_equal(claret_array_ndim(total), 0);
        assert_and_release(total, &wanted);
        RELEASE(a);
    }
    claret_pattern_release(pattern);
}

/* Composes the functions t -> x * t + y, which do not commute. */
TEST(an_ordered_reduction_keeps_the_order)
{
    claret_dtype pair;
    OK(claret_dtype_vector(&pair, CLARET_U32, 2));
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_REDUCE, .parameters = "const int *x", .dtype = pair,
             .input = "(uint2)(x[i] | 1, i)", .combine = "(uint2)(a.x * b.x, a.y * b.x + b.y)",
             .neutral = "(uint2)(1, 0)", .ordered = true));
    for (size_t k = 1; k < CLR_COUNT(lengths); k++) {
        claret_array *x = ints(lengths[k], numbers), *three = uploaded(pair, 3, (uint32_t[6]){7});
        claret_array *middle = sliced(three, 1, 2, 1);
        OK(claret_pattern_reduce_into(middle, pattern, NULL, CLARET_ARGS(CLARET_NEXT(x)), NULL));
        uint32_t wanted[6] = {7, 0, 1, 0};
        for (uint32_t i = 0; i < lengths[k]; i++) {
            wanted[2] *= (uint32_t)numbers[i] | 1;
            wanted[3] = wanted[3] * ((uint32_t)numbers[i] | 1) + i;
        }
        assert_and_release(three, wanted);
        RELEASE(x, middle);
    }
    claret_pattern_release(pattern);
}

TEST(a_segmented_scan_works_in_place)
{
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_SCAN, .parameters = "int *x, const int *heads, int *before",
             .dtype = CLARET_I32, .input = "x[i]", .segment = "heads[i] < 4", .combine = "a + b",
             .neutral = "0",
             .preamble =
                 "enum { scan, emit, walk, Rows, Tile, Words, look_back, from_lane, SELF };",
             .output = "x[i] = item; before[i] = prev_item"));
    static int32_t exclusive[MOST];
    for (int32_t i = 0, sum = 0; i < MOST; i++) {
        exclusive[i] = sum = others[i] < 4 ? 0 : sum;
        expected[i] = sum += numbers[i];
    }
    EACH_LENGTH (n) {
        claret_array *x = ints(n, numbers), *heads = ints(n, others), *before = ints(n, others);
        OK(claret_pattern_scan(pattern, NULL,
                               CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(heads), CLARET_NEXT(before)),
                               NULL));
        assert_and_release(x, expected);
        assert_and_release(before, exclusive);
        RELEASE(heads);
    }
    claret_pattern_release(pattern);
}

/* The input looks back at what the output overwrites. */
TEST(a_scan_reads_all_input_before_any_output)
{
    claret_pattern *pattern =
        new_pattern(SPEC(.kind = CLARET_PATTERN_SCAN, .parameters = "int *x, int *rises",
                         .dtype = CLARET_I32, .before = "int x_before = i ? x[i - 1] : 0",
                         .input = "x[i] > x_before", .combine = "a + b", .neutral = "0",
                         .output = "if (item != prev_item) rises[item - 1] = i;\n"
                                   "x[i] = last_item - item + N"));
    EACH_LENGTH (n) {
        static int32_t rises[MOST];
        memcpy(rises, others, sizeof rises);
        int32_t count = 0;
        for (int32_t i = 0; i < n; i++) {
            if (numbers[i] > (i ? numbers[i - 1] : 0)) rises[count++] = i;
            expected[i] = count;
        }
        for (int32_t i = 0; i < n; i++)
            expected[i] = count - expected[i] + (int32_t)n;
        claret_array *x = ints(n, numbers), *found = ints(n, others);
        OK(claret_pattern_scan(pattern, NULL, CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(found)),
                               NULL));
        assert_and_release(x, expected);
        assert_and_release(found, rises);
    }
    claret_pattern_release(pattern);
}

TEST(a_sort_is_stable_on_the_low_bits_of_its_key)
{
    enum { COUNT = 1500, BITS = 4 };
    claret_pattern *pattern =
        new_pattern(SPEC(.kind = CLARET_PATTERN_SORT, .dtype = CLARET_U32,
                         .parameters = "const int *x, int shift", .key = "x[i] >> shift"));
    claret_array *x = ints(COUNT, numbers), *y = ints(COUNT, others), *sorted, *keys;
    claret_args args = CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(2));
    OK(claret_pattern_sort(&keys, &sorted, pattern, NULL, args, CLARET_ARRAYS(y),
                           HOW(.key_bits = BITS, .descending = true)));
    int32_t sorted_keys[COUNT];
    for (int digit = (1 << BITS) - 1, count = 0; digit >= 0; digit--)
        for (int i = 0; i < COUNT; i++) {
            if ((numbers[i] >> 2) % (1 << BITS) != digit) continue;
            sorted_keys[count] = numbers[i] >> 2;
            expected[count++] = others[i];
        }
    assert_and_release(sorted, expected);
    assert_and_release(keys, sorted_keys);
    FAILS(
        CLARET_ERROR_VALUE, "carried array 0 has 1500 elements, for 9 keys",
        claret_pattern_sort(NULL, &sorted, pattern, NULL, args, CLARET_ARRAYS(y), RANGE(0, 9, 1)));
    assert_null(sorted);
    RELEASE(x, y);
    claret_pattern_release(pattern);
}

/* The weights are small whole numbers, so every order of adding gives the same floats. */
TEST(a_histogram_adds_weights_and_skips_the_rest)
{
    enum { BINS = 40 };
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_HISTOGRAM, .parameters = "const int *x, const int *w",
             .dtype = CLARET_F32, .preamble = "#include <claret/atomic.cl>",
             .before = "if (x[i] == 500) continue", .bin = "x[i] / 20 - 3", .weight = "w[i] + 1"));
    EACH_LENGTH (n) {
        float sums[BINS] = {5};
        claret_array *x = ints(n, numbers), *w = ints(n, others);
        claret_array *bins = uploaded(CLARET_F32, BINS, sums);
        OK(claret_pattern_histogram(bins, pattern, NULL,
                                    CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(w)), NULL));
        for (int i = 0; i < n; i++) {
            int bin = numbers[i] / 20 - 3;
            if (numbers[i] != 500 && bin >= 0 && bin < BINS) sums[bin] += (float)others[i] + 1;
        }
        assert_and_release(bins, sums);
        RELEASE(x, w);
    }
    claret_pattern_release(pattern);
}

TEST(a_callers_kernel_and_snippet_add_atomically)
{
    enum { COUNT = 1024 };
    const claret_device_info *device = claret_device_describe(claret_queue_device(shared_queue()));
    bool wide = device->fp64 && device->int64_atomics;
    claret_pattern *pattern = new_pattern(
        SPEC(.parameters = "const int *x, float *sums", .preamble = "#include <claret/atomic.cl>",
             .operation = "claret_atomic_add_float(&sums[x[i] % 2], x[i])"));
    claret_array *x = ints(COUNT, numbers), *floats = uploaded(CLARET_F32, 2, (float[]){0.5F, 0});
    OK(claret_pattern_map(pattern, NULL, CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(floats)), NULL));
    claret_pattern_release(pattern);
    double sums[2] = {0.5, 0};
    for (int i = 0; i < COUNT; i++)
        sums[numbers[i] % 2] += numbers[i];
    assert_and_release(floats, ((float[]){(float)sums[0], (float)sums[1]}));
    if (wide) {
        claret_program *program;
        claret_kernel *kernel;
        OK(claret_program_from_text(&program, shared_queue(),
                                    "#include <claret/atomic.cl>\n"
                                    "kernel void add(global const int *x, global double *sums) {\n"
                                    "    int v = x[get_global_id(0)];\n"
                                    "    claret_atomic_add_double(sums + v % 2, v);\n}",
                                    NULL));
        OK(claret_kernel_create(&kernel, program, NULL, NULL));
        claret_array *doubles = uploaded(CLARET_F64, 2, (double[]){0.5, 0});
        OK(claret_launch(kernel, shared_queue(), CLARET_ARGS(CLARET_NEXT(x), CLARET_NEXT(doubles)),
                         CLARET_OPTIONS(claret_launch_options, .global = claret_array_shape(x))));
        assert_and_release(doubles, sums);
        claret_kernel_release(kernel);
        claret_program_release(program);
    }
    RELEASE(x);
}

int main(int argc, char **argv)
{
    uint64_t seed = 1;
    for (int i = 0; i < MOST; i++) {
        numbers[i] = (int32_t)(next_random(&seed) % 1000) + 1;
        others[i] = (int32_t)(next_random(&seed) % 1000) + 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_stops_at_its_length),
        cmocka_unit_test(a_map_sees_its_own_write_through_another_parameter),
        cmocka_unit_test(a_map_skips_elements_of_a_transposed_view),
        cmocka_unit_test(a_stencil_follows_ranges_and_slices),
        cmocka_unit_test(a_reduction_gives_a_struct),
        cmocka_unit_test(an_ordered_reduction_keeps_the_order),
        cmocka_unit_test(a_segmented_scan_works_in_place),
        cmocka_unit_test(a_scan_reads_all_input_before_any_output),
        cmocka_unit_test(a_sort_is_stable_on_the_low_bits_of_its_key),
        cmocka_unit_test(a_histogram_adds_weights_and_skips_the_rest),
        cmocka_unit_test(a_callers_kernel_and_snippet_add_atomically),
    };
    return RUN_TESTS(tests, argc, argv);
}
