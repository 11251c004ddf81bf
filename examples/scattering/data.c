/* Loads or makes up a scattering curve, and draws it beside its fit. */
#include "data.h"

#include "picture.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_ROWS = 5, SIMULATED_ROWS = 200, PLOT_WIDTH = 512, MARGIN = 12 };

static void load_columns(claret_array *columns[3], claret_queue *queue, const char *path)
{
    claret_file *file;
    claret_array *matrix = NULL;
    check(claret_file_read(&file, path, NULL));
    if (claret_file_describe(file)->count < 3) {
        check(claret_file_load_whole(&matrix, queue, file));
        if (claret_array_ndim(matrix) != 2 || claret_array_shape(matrix).dims[1] < 3)
            fail("%s must have three columns: q, I and err", path);
    }
    for (int c = 0; c < 3; c++) {
        check(matrix
                  ? claret_view(&columns[c], matrix, CLARET_INDICES(claret_whole(), claret_at(c)))
                  : claret_file_load(&columns[c], queue, file, c));
        if (claret_array_size(columns[c]) != claret_array_size(columns[0]))
            fail("q, I and err of %s differ in length", path);
    }
    claret_array_release(matrix);
    claret_file_release(file);
}

measurement measurement_load(claret_queue *queue, const char *path)
{
    claret_array *columns[3];
    load_columns(columns, queue, path);
    size_t rows = claret_array_size(columns[0]);
    measurement data = {0, download_reals(columns[0]), download_reals(columns[1]),
                        download_reals(columns[2])};
    for (int c = 0; c < 3; c++)
        claret_array_release(columns[c]);

    for (size_t i = 0; i < rows; i++) {
        if (!isfinite(data.q[i] + data.intensity[i] + data.error[i]) || data.error[i] <= 0)
            continue;
        data.q[data.count] = data.q[i];
        data.intensity[data.count] = data.intensity[i];
        data.error[data.count++] = data.error[i];
    }
    printf("%s: %zu of %zu rows are finite and have a positive err\n", path, data.count, rows);
    if (data.count < LEAST_ROWS) fail("four parameters need at least %d such rows", LEAST_ROWS);
    return data;
}

/* r^3 j(q r), in a form of its own, so that the fit is not checked against the model's code. */
static double ball(double q, double r)
{
    return 3 * (sin(q * r) - q * r * cos(q * r)) / pow(q, 3);
}

measurement measurement_simulate(const shell *truth)
{
    size_t n = SIMULATED_ROWS;
    measurement data = {n, allocate(n, sizeof(double)), allocate(n, sizeof(double)),
                        allocate(n, sizeof(double))};
    double inner = truth->radius, outer = inner + truth->thickness;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < n; i++) {
        double q = data.q[i] = 0.005 * pow(60, i / (n - 1.0));
        double a = (ball(q, outer) - ball(q, inner)) / (pow(outer, 3) - pow(inner, 3));
        double exact = truth->forward * a * a + truth->background;
        double noise = sqrt(-2 * log(1 - erand48(seed)));
        noise *= cos(2 * M_PI * erand48(seed));
        data.error[i] = 0.05 * exact;
        data.intensity[i] = exact + data.error[i] * noise;
    }
    printf("no file given: simulated a shell of radius %g and thickness %g, with 5%% noise\n",
           inner, truth->thickness);
    return data;
}

void measurement_free(measurement *data)
{
    free(data->q);
    free(data->intensity);
    free(data->error);
}

/* A logarithmic axis over the positive values, from one pixel to another. */
typedef struct axis {
    double least, most, from, to;
} axis;

static axis axis_of(const double *values, size_t count, double from, double to)
{
    axis span = {INFINITY, 0, from, to};
    for (size_t i = 0; i < count; i++) {
        if (values[i] > 0) span.least = fmin(span.least, values[i]);
        span.most = fmax(span.most, values[i]);
    }
    return span;
}

static double place(axis span, double value)
{
    return span.from +
           (span.to - span.from) * log(value / span.least) / log(span.most / span.least);
}

static void plot(picture *canvas, const measurement *data, const double *fitted)
{
    axis x = axis_of(data->q, data->count, MARGIN, PLOT_WIDTH - MARGIN);
    axis y = axis_of(data->intensity, data->count, canvas->height - MARGIN, MARGIN);
    for (int power = -30; power <= 30; power++) {
        double across = place(x, pow(10, power)), down = place(y, pow(10, power));
        picture_line(canvas, across, 0, across, canvas->height, gray(0.85));
        picture_line(canvas, 0, down, PLOT_WIDTH, down, gray(0.85));
    }
    for (size_t i = 0; i < data->count; i++)
        picture_dot(canvas, place(x, data->q[i]), place(y, data->intensity[i]), 2.3, gray(0.6));
    for (size_t i = 1; i < data->count; i++)
        picture_line(canvas, place(x, data->q[i - 1]), place(y, fitted[i - 1]),
                     place(x, data->q[i]), place(y, fitted[i]), heat(1.0 / 3));
}

void draw(const char *path, const measurement *data, const double *fitted, const double *pattern,
          int pixels)
{
    int side = 3 * pixels;
    picture canvas = picture_create(PLOT_WIDTH + side, side);
    plot(&canvas, data, fitted);
    axis level = axis_of(pattern, pixels * pixels, 0, 1);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            double value = pattern[y / 3 * pixels + x / 3];
            picture_set(&canvas, PLOT_WIDTH + x, y, heat(place(level, value)));
        }
    picture_finish(&canvas, path);
}
