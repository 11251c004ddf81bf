/* Bessel functions of orders 0 and 1: power series near 0, and a modulus and a phase beyond. */

SHORT Mask clr_bessel_is_far(Real x)
{
    return x > BY_PRECISION(2.25, 5.0);
}

/* J if `quarters` is 2, and Y if it is 0. */
SHORT Real clr_bessel_far(int order, int quarters, Real x)
{
    Real root = rsqrt(x), inverse = root * root, w = inverse * inverse;
    Real modulus = order ? clr_modulus1(w) : clr_modulus0(w);
    Real phase = inverse * (order ? clr_phase1(w) : clr_phase0(w));
    return root * modulus * clr_sin(x, (Real)(quarters - 1 - 2 * order), phase);
}

SHORT Real clr_j_near(int order, Real x)
{
    Real z = x * x;
    return order ? HALF * fma(x * z, clr_j1_near(z), x) : FMA(z, clr_j0_near(z), 1);
}

SHORT Real claret_j0(Real x)
{
    Real y = clr_j_near(0, x);
    WHERE(clr_bessel_is_far(fabs(x)), y, clr_bessel_far(0, 2, fabs(x)));
    return y;
}

SHORT Real claret_j1(Real x)
{
    Real size = fabs(x), y = clr_j_near(1, size);
    WHERE(clr_bessel_is_far(size), y, clr_bessel_far(1, 2, size));
    return y * copysign((Real)1, x);
}

SHORT Real clr_y_near(int order, Real x)
{
    Real logarithm = 2 / PI * clr_log(x), j = clr_j_near(order, x);
    if (!order) return fma(logarithm, j, clr_y0_near(x * x));
    return PICK(x == 0, -INFINITY, fma(logarithm, j, fma(x, clr_y1_near(x * x), -2 / PI / x)));
}

SHORT Real clr_bessel_y(int order, Real x)
{
    Real y = 0;
    WHERE(!clr_bessel_is_far(x), y, clr_y_near(order, x));
    WHERE(clr_bessel_is_far(x), y, clr_bessel_far(order, 0, x));
    return y;
}

SHORT Real claret_y0(Real x)
{
    return clr_bessel_y(0, x);
}

SHORT Real claret_y1(Real x)
{
    return clr_bessel_y(1, x);
}
