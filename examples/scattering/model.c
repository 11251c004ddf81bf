/* Builds and launches the kernel that computes a sphere's scattering curve. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

/* Launches are kept short, since a GPU that also drives a display may end a long one. */
enum { POINTS_PER_CHUNK = 16, FITS_PER_CHUNK = 4096, GROUP = 64 };

static claret_kernel *kernel_of(claret_model *model, claret_queue *queue, claret_dtype real,
                                const char *name)
{
    claret_program *program;
    claret_kernel *kernel;
    check(claret_model_program(&program, model, queue, real)); /* builds on first use */
    check(claret_kernel_create(&kernel, program, name, NULL));
    claret_program_release(program);
    return kernel;
}

/* Uploads an argument, which the kernel keeps. */
static void set_reals(claret_kernel *kernel, claret_queue *queue, claret_dtype real,
                      const char *name, const double *host, size_t count)
{
    claret_array *array = upload_reals(queue, real, host, count);
    check(claret_kernel_set(kernel, CLARET_ARGS(CLARET_ARG(name, array))));
    claret_array_release(array);
}

static void launch(claret_kernel *kernel, claret_queue *queue, size_t first, size_t count,
                   claret_args args)
{
    check(claret_launch(kernel, queue, args,
                        CLARET_OPTIONS(claret_launch_options, .offset = CLARET_SHAPE(first),
                                       .global = CLARET_SHAPE(count), .local = CLARET_SHAPE(GROUP),
                                       .round_up = true)));
}

calculator calculator_open(claret_model *model, claret_queue *queue, claret_dtype real,
                           const double *q, size_t count, int dimensions)
{
    calculator calc = {kernel_of(model, queue, real, dimensions == 1 ? "curve" : "detector"),
                       upload_reals(queue, real, q, count * dimensions), NULL, count};
    check(claret_empty(&calc.sums, queue, real, CLARET_SHAPE(count + 1), NULL));
    return calc;
}

void calculator_close(calculator *calc)
{
    claret_array_release(calc->sums);
    claret_array_release(calc->q);
    claret_kernel_release(calc->kernel);
}

double *calculate(calculator *calc, const mesh *sizes, double scale)
{
    claret_queue *queue = claret_array_queue(calc->q);
    claret_dtype real = claret_array_dtype(calc->q);
    size_t listed = sizes->radii + sizes->thicknesses, points = sizes->radii * sizes->thicknesses;
    set_reals(calc->kernel, queue, real, "values", sizes->values, listed);
    set_reals(calc->kernel, queue, real, "weights", sizes->weights, listed);
    for (size_t start = 0; start < points; start += POINTS_PER_CHUNK) {
        size_t stop = start + POINTS_PER_CHUNK < points ? start + POINTS_PER_CHUNK : points;
        launch(calc->kernel, queue, 0, calc->count,
               CLARET_ARGS(CLARET_ARG("q", calc->q), CLARET_ARG("n", calc->count),
                           CLARET_ARG("start", start), CLARET_ARG("stop", stop),
                           CLARET_ARG("cutoff", sizes->cutoff), CLARET_ARG("radii", sizes->radii),
                           CLARET_ARG("sums", calc->sums)));
    }
    double *sums = download_reals(calc->sums);
    for (size_t i = 0; i < calc->count; i++)
        sums[i] *= scale / sums[calc->count];
    return sums;
}

static shell best_of(const claret_array *fits, const mesh *sizes)
{
    double *all = download_reals(fits);
    shell best = {.chi_squared = INFINITY};
    for (size_t point = 0; point < sizes->radii * sizes->thicknesses; point++) {
        const double *fit = all + 3 * point;
        if (isfinite(fit[0]) && fit[0] < best.chi_squared)
            best =
                (shell){sizes->values[point % sizes->radii],
                        sizes->values[sizes->radii + point / sizes->radii], fit[1], fit[2], fit[0]};
    }
    free(all);
    if (isinf(best.chi_squared)) fail("no shell fits: q must vary, and (I / err)^2 stay finite");
    return best;
}

shell fit_shell(claret_model *model, claret_queue *queue, const measurement *data,
                const mesh *sizes)
{
    claret_dtype real = best_precision(queue);
    claret_kernel *kernel = kernel_of(model, queue, real, "fit");
    set_reals(kernel, queue, real, "q", data->q, data->count);
    set_reals(kernel, queue, real, "intensity", data->intensity, data->count);
    set_reals(kernel, queue, real, "error", data->error, data->count);
    set_reals(kernel, queue, real, "values", sizes->values, sizes->radii + sizes->thicknesses);

    size_t points = sizes->radii * sizes->thicknesses;
    claret_array *fits;
    check(claret_empty(&fits, queue, real, CLARET_SHAPE(points, 3), NULL));
    for (size_t start = 0; start < points; start += FITS_PER_CHUNK) {
        size_t stop = start + FITS_PER_CHUNK < points ? start + FITS_PER_CHUNK : points;
        launch(kernel, queue, start, stop - start,
               CLARET_ARGS(CLARET_ARG("n", data->count), CLARET_ARG("stop", stop),
                           CLARET_ARG("radii", sizes->radii), CLARET_ARG("fits", fits)));
        show_progress(queue, "shell", stop, points);
    }
    shell best = best_of(fits, sizes);
    claret_array_release(fits);
    claret_kernel_release(kernel);
    return best;
}
