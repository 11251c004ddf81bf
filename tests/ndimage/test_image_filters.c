/* Filters, interpolation and convolution against plain loops, in sizes for a simulated device. */
#include "base/clock.h"
#include "runtime/device.h"
#include "support/support.h"

#include <math.h>

enum { ROWS = 19, COLUMNS = 37, SIZE = ROWS * COLUMNS };

static float pixels[ROWS][COLUMNS];

/* Small whole numbers, so that sums are exact in any order. */
static claret_array *new_image(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < SIZE; i++)
        pixels[i / COLUMNS][i % COLUMNS] = (float)(next_random(&seed) % 64);
    claret_array *image;
    OK(claret_upload(&image, shared_queue(), CLARET_F32, CLARET_SHAPE(ROWS, COLUMNS), pixels));
    return image;
}

static float wrapped(int row, int column)
{
    return pixels[(row + 10 * ROWS) % ROWS][(column + 10 * COLUMNS) % COLUMNS];
}

#define WRAPPING(...)                                                                              \
    CLARET_OPTIONS(claret_ndimage_options, .modes = CLARET_BOUNDARIES(CLARET_BOUNDARY_GRID_WRAP),  \
                   __VA_ARGS__)

/* Also releases the result. */
static void assert_pixels(claret_array *result, double (*wanted)(int row, int column))
{
    float got[ROWS][COLUMNS];
    OK(claret_download(result, got, sizeof got));
    claret_array_release(result);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            if (!(fabs(got[row][column] - wanted(row, column)) < 1e-4))
                FAIL("%g at %d, %d, not %g", got[row][column], row, column, wanted(row, column));
}

static double convolved(int row, int column)
{
    return wrapped(row + 1, column) + 2 * wrapped(row, column);
}

static double mean_of_31(int row, int column)
{
    double sum = 0;
    for (int k = -15; k <= 15; k++)
        sum += wrapped(row + k, column);
    return sum / 31;
}

static double smoothed(int row, int column)
{
    double sum = 0, total = 0;
    for (int k = -6; k <= 6; k++) {
        sum += exp(-k * k / 4.5) * wrapped(row, column + k);
        total += exp(-k * k / 4.5);
    }
    return sum / total;
}

TEST(linear_filters)
{
    claret_array *image = new_image(), *result;
    claret_window window = {.shape = CLARET_SHAPE(2, 1), .weights = (double[]){1, 2}};
    OK(claret_convolve(&result, NULL, image, &window, WRAPPING(.dtype = CLARET_F32)));
    assert_pixels(result, convolved);
    OK(claret_uniform_filter(&result, NULL, image, CLARET_SHAPE(31),
                             WRAPPING(.axes = CLARET_AXES(0))));
    assert_pixels(result, mean_of_31);
    OK(claret_gaussian_filter(&result, NULL, image, 1.5,
                              WRAPPING(.axes = CLARET_AXES(-1), .output = image)));
    assert_ptr_equal(result, image);
    assert_pixels(result, smoothed);
    RELEASE(image);
}

static int median_width;

static double median(int row, int column)
{
    for (int level = 0;; level++) {
        int count = 0;
        for (int k = 0; k < median_width; k++)
            count += wrapped(row, column + k - median_width / 2) <= (float)level;
        if (count > median_width / 2) return level;
    }
}

TEST(medians_of_short_and_long_windows)
{
    claret_array *image = new_image(), *result;
    for (median_width = 4; median_width < 70; median_width += 61) {
        claret_window window = {.shape = CLARET_SHAPE(1, median_width)};
        OK(claret_median_filter(&result, NULL, image, &window, WRAPPING(.dtype = 0)));
        assert_pixels(result, median);
    }
    RELEASE(image);
}

static double shifted(int row, int column)
{
    return (wrapped(row - 3, column) + wrapped(row - 3, column + 1)) / 2;
}

TEST(an_affine_map)
{
    claret_array *image = new_image(), *result;
    claret_affine_map map = {.shape = CLARET_SHAPE(ROWS, COLUMNS),
                             .matrix = (double[]){1, 0, 0, 1},
                             .offset = (double[]){-3, 0.5}};
    OK(claret_affine_transform(&result, NULL, image, &map, 1, WRAPPING(.dtype = 0)));
    assert_pixels(result, shifted);
    RELEASE(image);
}

TEST(vectors_are_correlated)
{
    enum { LENGTH = 1000, TAPS = 460 };
    claret_array *a = new_ramp(shared_queue(), LENGTH, 0), *v = new_ramp(shared_queue(), TAPS, 1),
                 *result;
    OK(claret_correlate_vectors(&result, NULL, a, v, CLARET_OVERLAP_SAME));
    int32_t got[LENGTH];
    OK(claret_download(result, got, sizeof got));
    for (int i = 0; i < LENGTH; i++) {
        int32_t sum = 0;
        for (int k = 0, at = i - TAPS / 2; k < TAPS && at < LENGTH; k++, at++)
            sum += CLR_MAX(at, 0) * (k + 1);
        assert_int_equal(got[i], sum);
    }
    RELEASE(a, v, result);
}

TEST(mistakes_are_named)
{
    claret_array *image = new_image(), *result;
    claret_window box = {.shape = CLARET_SHAPE(3, 3)}, line = {.shape = CLARET_SHAPE(3)};
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_median_filter(&result, NULL, NULL, &box, NULL));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_minimum_filter(&result, NULL, image, NULL, NULL));
    FAILS(CLARET_ERROR_VALUE, "no weights", claret_correlate(&result, NULL, image, &box, NULL));
    FAILS(CLARET_ERROR_VALUE, "2 axes", claret_median_filter(&result, NULL, image, &line, NULL));
    FAILS(CLARET_ERROR_VALUE, "no rank 9", claret_rank_filter(&result, NULL, image, &box, 9, NULL));
    FAILS(CLARET_ERROR_VALUE, "sigma", claret_gaussian_filter(&result, NULL, image, NAN, NULL));
    FAILS(CLARET_ERROR_VALUE, "3 origins",
          claret_median_filter(&result, NULL, image, &box,
                               WRAPPING(.origins = CLARET_SHAPE(0, 0, 0))));
    FAILS(CLARET_ERROR_VALUE, "order", claret_spline_filter(&result, NULL, image, 6, NULL));
    FAILS(CLARET_ERROR_LIMIT, "too large",
          claret_uniform_filter(&result, NULL, image, CLARET_SHAPE(1, INT32_MAX), NULL));
    assert_null(result);
    RELEASE(image);
}

TEST(a_queue_gives_back_its_tables_of_weights)
{
    IN_NEW_PROCESS(NULL);
    claret_array *ramp = new_ramp(shared_queue(), 50, 0), *means, *result;
    OK(claret_uniform_filter(&means, NULL, ramp, CLARET_SHAPE(2), NULL));
    OK(claret_queue_finish(shared_queue()));
    const claret_device *device = claret_queue_device(shared_queue());
    uint64_t before = device->allocated_bytes;
    claret_queue *queue = new_queue(NULL);
    for (int size = 2; size < 100; size++) {
        OK(claret_uniform_filter(&result, queue, ramp, CLARET_SHAPE(size),
                                 CLARET_OPTIONS(claret_ndimage_options, .output = means)));
        RELEASE(result);
    }
    OK(claret_queue_finish(queue));
    assert_true(device->allocated_bytes > before);
    claret_queue_release(queue);
    for (double end = clr_seconds() + 30; device->allocated_bytes != before; clr_sleep_briefly())
        REQUIRE(clr_seconds() < end);
    RELEASE(ramp, means);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_filters),
        cmocka_unit_test(medians_of_short_and_long_windows),
        cmocka_unit_test(an_affine_map),
        cmocka_unit_test(vectors_are_correlated),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_queue_gives_back_its_tables_of_weights),
    };
    return RUN_TESTS(tests, argc, argv);
}
