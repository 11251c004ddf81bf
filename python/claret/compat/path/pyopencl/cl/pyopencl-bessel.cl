/* Bessel functions of integer order. Those of a real argument are the library's, and those of a
 * complex one come from the Hankel functions of the first kind, H = J + iY. */
#ifndef PYOPENCL_BESSEL_CL
#define PYOPENCL_BESSEL_CL

#include <claret/special.cl>
#include <pyopencl-complex.h>

#define PYOPENCL_FAR 25.0 /* from here on the asymptotic series reaches full precision */

/* A function at two consecutive orders. */
typedef struct {
    cdouble_t low, high;
} pyopencl_orders;

static cdouble_t pyopencl_times_i(cdouble_t z)
{
    return cdouble_new(-z.imag, z.real);
}

/* The power series of J and Y, for |z| <= 2 off the negative axis. */
static pyopencl_orders pyopencl_hankel_near(cdouble_t z)
{
    cdouble_t step = cdouble_mulr(cdouble_mul(z, z), -0.25), term = cdouble_fromreal(1);
    cdouble_t j0 = cdouble_fromreal(0), j1 = j0, y0 = j0, y1 = j0, middle = cdouble_mulr(z, 0.5);
    cdouble_t shift = cdouble_addr(cdouble_log(middle), 0.57721566490153286);
    double harmonic = 0;
    for (int k = 1; k <= 16; k++) {
        cdouble_t odd = cdouble_divider(cdouble_mul(term, middle), k);
        j0 = cdouble_add(j0, term);
        j1 = cdouble_add(j1, odd);
        y0 = cdouble_fma(term, cdouble_addr(shift, -harmonic), y0);
        y1 = cdouble_fma(odd, cdouble_addr(shift, -harmonic - 0.5 / k), y1);
        harmonic += 1.0 / k;
        term = cdouble_divider(cdouble_mul(term, step), k * k);
    }
    y1 = cdouble_sub(y1, cdouble_rdivide(1, z));
    pyopencl_orders h = {cdouble_add(j0, pyopencl_times_i(cdouble_mulr(y0, M_2_PI))),
                         cdouble_add(j1, pyopencl_times_i(cdouble_mulr(y1, M_2_PI)))};
    return h;
}

/* sqrt(2 / (pi z)) exp(i (z - pi / 4)) */
static cdouble_t pyopencl_wave(cdouble_t z)
{
    cdouble_t turned = cdouble_mul(cdouble_exp(pyopencl_times_i(z)), cdouble_new(1, -1));
    return cdouble_divide(cdouble_mulr(turned, M_2_SQRTPI / 2), cdouble_sqrt(z));
}

static cdouble_t pyopencl_asymptotic(int order, cdouble_t z)
{
    cdouble_t step = cdouble_divide(cdouble_new(0, 0.125), z), term = pyopencl_wave(z), sum = term;
    for (int k = 1; k <= 24; k++) {
        double factor = (4.0 * order - (2 * k - 1) * (2 * k - 1)) / k;
        term = cdouble_mulr(cdouble_mul(term, step), factor);
        sum = cdouble_add(sum, term);
    }
    return order ? cdouble_neg(pyopencl_times_i(sum)) : sum;
}

/* Temme's backward recurrence for K at -iz, for |z| > 2 in the upper half plane. */
static pyopencl_orders pyopencl_hankel_between(cdouble_t z)
{
    cdouble_t w = cdouble_neg(pyopencl_times_i(z));
    cdouble_t ratio = cdouble_fromreal(0), sum = cdouble_fromreal(1);
    for (int k = 20 + (int)(400 / cdouble_abs(z)); k >= 1; k--) {
        double weight = (k - 0.5) * (k - 0.5) / k;
        cdouble_t below = cdouble_mulr(cdouble_addr(w, k), 2);
        ratio = cdouble_rdivide(weight, cdouble_sub(below, cdouble_mulr(ratio, k + 1)));
        sum = cdouble_addr(cdouble_mul(ratio, sum), 1);
    }
    cdouble_t low = cdouble_divide(pyopencl_wave(z), sum);
    cdouble_t growth = cdouble_divide(cdouble_sub(cdouble_addr(w, 0.5), ratio), w);
    pyopencl_orders h = {low, cdouble_neg(pyopencl_times_i(cdouble_mul(low, growth)))};
    return h;
}

/* In the upper half plane, and for |z| <= 2; far away, also in the lower right quarter. */
static pyopencl_orders pyopencl_hankel_direct(cdouble_t z)
{
    double size = cdouble_abs(z);
    if (size <= 2) return pyopencl_hankel_near(z);
    if (size < PYOPENCL_FAR) return pyopencl_hankel_between(z);
    pyopencl_orders h = {pyopencl_asymptotic(0, z), pyopencl_asymptotic(1, z)};
    return h;
}

/* From the orders 0 and 1 to n and n + 1, or until it overflows. */
static pyopencl_orders pyopencl_raise(pyopencl_orders h, long n, cdouble_t z)
{
    cdouble_t step = cdouble_rdivide(2, z);
    for (long k = 1; k <= n && isfinite(h.low.real + h.low.imag); k++) {
        cdouble_t next = cdouble_sub(cdouble_mul(cdouble_mulr(step, k), h.high), h.low);
        h.low = h.high;
        h.high = next;
    }
    return h;
}

static double pyopencl_bessel_j_real(long n, double x)
{
    return isinf(x) ? 0 : claret_jv((double)n, x);
}

/* For n >= 0, and z in the first quarter, off the real axis. */
static cdouble_t pyopencl_bessel_j_first(long n, cdouble_t z)
{
    double size = cdouble_abs(z);
    if (size < 1e-9) {
        cdouble_t leading = cdouble_powr(cdouble_mulr(z, 0.5), n);
        return cdouble_divider(leading, tgamma(n + 1.0));
    }
    pyopencl_orders h = pyopencl_raise(pyopencl_hankel_direct(z), n, z);
    if (size >= PYOPENCL_FAR && (double)n * n < size) {
        cdouble_t mirror = cdouble_conj(z);
        pyopencl_orders other = pyopencl_raise(pyopencl_hankel_direct(mirror), n, mirror);
        return cdouble_mulr(cdouble_add(h.low, cdouble_conj(other.low)), 0.5);
    }
    if (!isfinite(h.high.real + h.high.imag)) return cdouble_fromreal(0);
    /* The ratio to the next order by its continued fraction, and the value by the Wronskian. */
    cdouble_t step = cdouble_rdivide(2, z), ratio = cdouble_fromreal(0);
    for (long k = max(n, (long)size) + 30 + (long)(10 * cbrt(size)); k > n; k--)
        ratio = cdouble_rdivide(1, cdouble_sub(cdouble_mulr(step, k), ratio));
    cdouble_t below = cdouble_sub(cdouble_mul(ratio, h.low), h.high);
    return cdouble_divide(pyopencl_times_i(cdouble_mulr(step, M_1_PI)), below);
}

static cdouble_t pyopencl_bessel_j(long n, cdouble_t z)
{
    if (z.imag == 0 && !isnan(z.real)) return cdouble_fromreal(pyopencl_bessel_j_real(n, z.real));
    if (!isfinite(z.real + z.imag)) return cdouble_new(NAN, NAN);
    cdouble_t j = pyopencl_bessel_j_first(abs(n), cdouble_new(fabs(z.real), fabs(z.imag)));
    if ((z.real < 0) != (z.imag < 0)) j = cdouble_conj(j);
    return n % 2 && (n < 0) != (z.real < 0) ? cdouble_neg(j) : j;
}

static double pyopencl_bessel_y(long n, double x)
{
    if (!(x >= 0)) return NAN;
    if (isinf(x)) return 0;
    pyopencl_orders first = {cdouble_fromreal(claret_y0(x)), cdouble_fromreal(claret_y1(x))};
    double y = pyopencl_raise(first, abs(n), cdouble_fromreal(x)).low.real;
    if (!isfinite(y)) y = -INFINITY;
    return n < 0 && n % 2 ? -y : y;
}

/* The orders 0 and 1, anywhere. Below the axis, H(z) = 2 J(z) - conj(H(conj(z))). */
static pyopencl_orders pyopencl_hankel(cdouble_t z)
{
    if (z.imag == 0) z.imag = 0; /* the cut belongs to the upper side */
    if (!(z.imag < 0)) return pyopencl_hankel_direct(z);
    pyopencl_orders h = pyopencl_hankel_direct(cdouble_conj(z));
    h.low = cdouble_sub(cdouble_mulr(pyopencl_bessel_j(0, z), 2), cdouble_conj(h.low));
    h.high = cdouble_sub(cdouble_mulr(pyopencl_bessel_j(1, z), 2), cdouble_conj(h.high));
    return h;
}

#endif
