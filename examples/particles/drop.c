/* Sets up the particles of an elliptical drop, and compares them with the known solution. */
#include "drop.h"

#include "picture.h"

#include <math.h>
#include <stdlib.h>

/* Particles lie as a sunflower's seeds do: any number fill the disc evenly, and favour no
 * direction. The density is that of the exact pressure, so the drop does not ring. */
claret_table *drop_create(claret_queue *queue, claret_dtype real, int64_t first, int64_t stop,
                          int64_t count)
{
    int64_t rows = stop - first;
    double *state = allocate(5 * rows, sizeof *state);
    double *x = state, *y = x + rows, *u = y + rows, *v = u + rows, *rho = v + rows;
    for (int64_t i = 0; i < rows; i++) {
        double r = sqrt((first + i + 0.5) / count), angle = (first + i) * M_PI * (3 - sqrt(5));
        double pressure = STRAIN_RATE * STRAIN_RATE * (1 - r * r) / 2;
        x[i] = r * cos(angle);
        y[i] = r * sin(angle);
        u[i] = -STRAIN_RATE * x[i];
        v[i] = STRAIN_RATE * y[i];
        rho[i] = pow(1 + 7 * pressure / (SOUND_SPEED * SOUND_SPEED), 1.0 / 7);
    }
    claret_table *fluid;
    claret_array *ids;
    check(claret_table_from_matrix(&fluid, queue,
                                   &(claret_host_matrix){state, CLARET_F64, {5, rows}, NULL},
                                   CLARET_STRINGS("x", "y", "u", "v", "rho"),
                                   CLARET_OPTIONS(claret_table_options, .real = real)));
    check(claret_eval(&ids, queue, "arange(first, stop)",
                      CLARET_ARGS(CLARET_ARG("first", first), CLARET_ARG("stop", stop))));
    check(claret_table_add_column(fluid, "id", 0, CLARET_VALUE(ids)));
    claret_array_release(ids);
    free(state);
    return fluid;
}

/* The flow stays (-A x, A y), within an ellipse of semi-axes 1/b and b, so b' = A b. Euler's
 * equations give a pressure of (A' - A^2) x^2 / 2 - (A' + A^2) y^2 / 2 plus a constant. For that
 * to be the same all along the surface, A' = A^2 (1 - b^4) / (1 + b^4). */
typedef struct ellipse {
    double b, rate;
} ellipse;

static ellipse slope(ellipse at)
{
    return (ellipse){at.rate * at.b, at.rate * at.rate * (1 - pow(at.b, 4)) / (1 + pow(at.b, 4))};
}

static ellipse moved(ellipse from, ellipse by, double dt)
{
    return (ellipse){from.b + dt * by.b, from.rate + dt * by.rate};
}

double drop_exact_axis(double time)
{
    const int steps = 10000; /* of the midpoint rule, for eight digits */
    ellipse drop = {1, STRAIN_RATE};
    for (int step = 0; step < steps; step++)
        drop = moved(drop, slope(moved(drop, slope(drop), time / steps / 2)), time / steps);
    return drop.b;
}

/* The long axis, y, runs across the picture. */
void drop_draw(const char *path, const claret_table *fluid, double exact_axis)
{
    const double scale = 200, center_x = 420, center_y = 130;
    picture canvas = picture_create(2 * center_x, 2 * center_y);
    double *x = download_reals(claret_table_find(fluid, "x"));
    double *y = download_reals(claret_table_find(fluid, "y"));
    double *u = download_reals(claret_table_find(fluid, "u"));
    double *v = download_reals(claret_table_find(fluid, "v"));
    int64_t count = claret_table_length(fluid);
    for (int64_t i = 0; i < count; i++)
        picture_dot(&canvas, center_x + scale * y[i], center_y + scale * x[i],
                    0.45 * scale * sqrt(M_PI / count), heat(hypot(u[i], v[i]) / 150));
    for (int step = 0; step < 4000; step++) {
        double angle = step * M_PI / 2000;
        picture_set(&canvas, center_x + scale * exact_axis * cos(angle),
                    center_y + scale / exact_axis * sin(angle), gray(0));
    }
    picture_finish(&canvas, path);
    free(x);
    free(y);
    free(u);
    free(v);
}
