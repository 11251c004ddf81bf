/* The Faddeeva function w(z) = exp(-z^2) erfc(-iz), and the Voigt profile. Its integral over
 * exp(-t^2) / (z - t) is summed by the trapezoid rule, with the pole's residue added (Chiarella and
 * Reichel, 1968). Of two grids, half a step apart, the one that keeps away from z is taken. All the
 * terms of the real part are positive, so it keeps its relative accuracy beside the real axis. */

/* Returns the real part. */
SHORT Real clr_faddeeva(Pair real, Real imag, Real *imaginary_part)
{
    const Scalar step = BY_PRECISION(0.75, 0.5);
    Real x = fabs(real.high), y = fabs(imag), cell = clr_round(x * (2 / step)), u = 0, v = 0;
    Mask has_zero = clr_is_odd(cell);
    Real yy = y * y, square = fma(x, x, yy), first = PICK(has_zero, 0, step / 2);
    UNROLLED (int k = LENGTH(OWN(gauss_weights)) / 2 - 1; k >= 0; k--) {
        Real t = first + k * step, left = x - t, right = x + t;
        Real weight = PICK(has_zero, OWN(gauss_weights)[2 * k], OWN(gauss_weights)[2 * k + 1]);
        weight /= fma(left, left, yy) * fma(right, right, yy);
        u = fma(weight, fma(t, t, square), u);
        v = fma(weight, fma(left, right, yy), v);
    }
    u *= y;
    v *= x;
    Mask is_far = square > 1 / EPSILON;
    if (ANY(is_far)) { /* i / (sqrt(pi) z) */
        Real most = PICK(x > y, x, y), a = PICK(x == most, 1, x / most),
             b = PICK(y == most, 1, y / most);
        Real scale = INVERSE_SQRT_PI / fma(a, a, b * b) / most;
        u = PICK(is_far, b * scale, u);
        v = PICK(is_far, a * scale, v);
    }

    /* Below the axis, w(z) is 2 exp(-z^2) - w(-z). */
    Mask is_below = imag < 0, has_residue = y < PI / step;
    u = PICK(is_below, -u, u);
    Mask has_gaussian =
        (is_below | has_residue) & !((x - y) * (x + y) > BY_PRECISION(105.0, 750.0));
    if (ANY(has_gaussian)) {
        /* The residue is 2 exp(-z^2) b / (1 + b), for b = size * exp(i angle). */
        Real size = PICK(has_residue, clr_exp(-2 * PI / step * y), 0);
        Real angle = PICK(has_residue, FMA(cell, -step / 2, x) * (2 * PI / step), 0);
        Real c = size * clr_sin_near(PI / 2 - fabs(angle), (Real)0),
             s = size * clr_sin_near(angle, (Real)0);
        Real scale = 2 / FMA(size, size, FMA(c, 2, 1));
        Real p = scale * PICK(is_below, 1 + c, fma(size, size, c)),
             q = scale * PICK(is_below, -s, s);
        Pair exponent = clr_minus(clr_times(y, y), clr_times(real, real)),
             phase = clr_times(2 * x, y);
        exponent = clr_pick(yy == INFINITY, clr_pair((y - x) * yy), exponent);
        phase = clr_pick(has_gaussian & (x != 0), phase, clr_pair((Real)0));
        phase.low = PICK(fabs(phase.low) < 1, phase.low, 0);
        Real cosine = clr_sin(phase.high, (Real)2, phase.low),
             sine = clr_sin(phase.high, (Real)0, phase.low);
        Real across = fma(q, cosine, -p * sine);
        u = PICK(has_gaussian, u + clr_times_exp(fma(p, cosine, q * sine), exponent), u);
        v = PICK(has_gaussian, v + clr_times_exp(PICK(is_below, -across, across), exponent), v);
    }
    *imaginary_part = v * copysign((Real)1, real.high);
    return u;
}

SHORT Complex claret_wofz(Complex z)
{
    Real imag, real = clr_faddeeva(clr_pair(z.even), z.odd, &imag);
    z.even = real;
    z.odd = imag;
    return z;
}

SHORT Real claret_voigt_profile(Real x, Real sigma, Real gamma)
{
    Real unused, inverse = 1 / sigma;
    Pair scaled = clr_times(
        clr_over(x, sigma),
        clr_pair((Real)SQRT_HALF, (Real)BY_PRECISION(1.2101617e-8, -4.833646656726457e-17)));
    scaled = clr_pick(scaled.low == scaled.low, scaled, clr_pair(x * inverse));
    Real y =
        clr_faddeeva(scaled, gamma * inverse * SQRT_HALF, &unused) * (inverse * INVERSE_SQRT_2PI);
    /* Where the Gaussian is too narrow to matter, w alone could underflow. */
    Real square = fma(x, x, gamma * gamma);
    Mask is_lorentzian =
        (sigma > 0) & (gamma > 0) & (square < INFINITY) & (square * (EPSILON / 8) > sigma * sigma);
    WHERE(is_lorentzian | (sigma == 0), y,
          PICK((gamma == 0) & (x == x), PICK(x == 0, INFINITY, 0), gamma / PI / square));
    return y;
}
