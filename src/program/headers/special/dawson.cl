/* Dawson's integral, and the error function of an imaginary argument. */

SHORT Real clr_dawson_beyond(Real x)
{
    Real inverse = 1 / x;
    return inverse * clr_dawson_far(inverse * inverse);
}

SHORT Real claret_dawsn(Real x)
{
    Real size = fabs(x), z = x * x, y = fma(size * z, clr_dawson_near(z), size);
    WHERE((size > 1) & (size <= 3), y, clr_dawson_inner(size - 2));
    WHERE((size > 3) & (size <= 6), y, clr_dawson_outer(size - LIT(4.5)));
    WHERE(size > 6, y, clr_dawson_beyond(size));
    return copysign(y, x);
}

SHORT Real claret_erfi(Real x)
{
    Real y = clr_times_exp(2 * INVERSE_SQRT_PI * claret_dawsn(x), clr_times(x, x));
    return PICK(fabs(x) > 100, x * INFINITY, y);
}
