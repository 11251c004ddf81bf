/* Small-angle scattering by a hollow sphere, in any precision. With radius 0 it is solid. */
#include <claret/special.cl>

/* A solid sphere's amplitude, which is 1 at 0. */
static real bessel_ratio(real x)
{
    return x == 0 ? 1 : 3 * claret_spherical_jn((real)1, x) / x;
}

static real ball_volume(real radius)
{
    return 4 * M_PI / 3 * radius * radius * radius;
}

static real shell_volume(real radius, real thickness)
{
    return ball_volume(radius + thickness) - ball_volume(radius);
}

static real amplitude(real q, real radius, real thickness)
{
    real outer = radius + thickness;
    return ball_volume(outer) * bessel_ratio(q * outer) -
           ball_volume(radius) * bessel_ratio(q * radius);
}

/* Adds the points from `start` up to `stop` of the mesh of radii and thicknesses. `values` and
 * `weights` list the radii first. The sum after the last q's is that of the weighted volumes. */
static void add_points(real q, uint n, uint start, uint stop, real cutoff, uint radii,
                       global const real *values, global const real *weights, global real *sums)
{
    real squares = 0, volumes = 0;
    for (uint point = start; point < stop; point++) {
        uint r = point % radii, t = radii + point / radii;
        real weight = weights[r] * weights[t];
        if (weight <= cutoff) continue;
        real a = amplitude(q, values[r], values[t]);
        squares += weight * a * a;
        volumes += weight * shell_volume(values[r], values[t]);
    }
    size_t i = get_global_id(0);
    sums[i] = squares + (start ? sums[i] : 0);
    if (i == 0) sums[n] = volumes + (start ? sums[n] : 0);
}

kernel void curve(global const real *q, uint n, uint start, uint stop, real cutoff, uint radii,
                  global const real *values, global const real *weights, global real *sums)
{
    size_t i = get_global_id(0);
    if (i < n) add_points(q[i], n, start, stop, cutoff, radii, values, weights, sums);
}

/* Here q holds pairs of qx and qy. */
kernel void detector(global const real *q, uint n, uint start, uint stop, real cutoff, uint radii,
                     global const real *values, global const real *weights, global real *sums)
{
    size_t i = get_global_id(0);
    if (i >= n) return;
    add_points(hypot(q[2 * i], q[2 * i + 1]), n, start, stop, cutoff, radii, values, weights, sums);
}

/* For each point of the mesh, fits I = forward * P(q) + background, where P(0) = 1, and stores
 * chi^2, forward and background. Sums are taken about running means, so that they do not cancel. */
kernel void fit(global const real *q, global const real *intensity, global const real *error,
                uint n, uint stop, uint radii, global const real *values, global real *fits)
{
    uint point = get_global_id(0);
    if (point >= stop) return;
    real radius = values[point % radii], thickness = values[radii + point / radii];
    real total = 0, mean_p = 0, mean_i = 0, pp = 0, pi = 0, ii = 0;
    for (uint k = 0; k < n; k++) {
        real a = amplitude(q[k], radius, thickness) / shell_volume(radius, thickness);
        real weight = 1 / (error[k] * error[k]), share = weight / (total + weight);
        real dp = a * a - mean_p, di = intensity[k] - mean_i;
        pp += total * share * dp * dp;
        pi += total * share * dp * di;
        ii += total * share * di * di;
        mean_p += share * dp;
        mean_i += share * di;
        total += weight;
    }
    real forward = pi / pp;
    vstore3((real3)(ii - forward * pi, forward, mean_i - forward * mean_p), point, fits);
}
