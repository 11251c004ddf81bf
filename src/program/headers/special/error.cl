/* The error function and the normal distribution. Tails come from erfcx, which varies slowly. */

/* For x >= 0. */
SHORT Real clr_erfcx_right(Real x)
{
    Real inverse = 1 / (x + 3);
    Real ratio = PICK(x == INFINITY, HALF, FMA(x, inverse, -HALF));
    return PICK(x < EPSILON / 4, 1, inverse * clr_erfcx_ratio(ratio));
}

/* One formula serves every x, so that neighbouring lanes never take two. */
SHORT Real claret_erf(Real x)
{
    Real size = clr_least(fabs(x), (Real)BY_PRECISION(4.0, 6.0));
    return copysign(clr_expm1(-fma(size, clr_erf_exponent(size), size)), x);
}

SHORT Real claret_erfc(Real x)
{
    Real tail = clr_times_exp(clr_erfcx_right(fabs(x)), clr_times(x, -x));
    return PICK(x < 0, 2 - tail, tail);
}

SHORT Real claret_erfcx(Real x)
{
    Real y = clr_erfcx_right(fabs(x));
    WHERE(x < 0, y, clr_times_exp((Real)2, clr_times(x, x)) - y);
    return y;
}

/* The normal distribution's tail beyond |x|, over exp(-x^2 / 2). */
SHORT Real clr_scaled_normal_tail(Real x)
{
    return HALF * clr_erfcx_right(fabs(x) * SQRT_HALF);
}

SHORT Real claret_ndtr(Real x)
{
    Real tail = clr_times_exp(clr_scaled_normal_tail(x), clr_times(x, -HALF * x));
    return PICK(x > 0, 1 - tail, tail);
}

SHORT Real claret_log_ndtr(Real x)
{
    Real tail = clr_scaled_normal_tail(x);
    Mask is_right = x > 0;
    WHERE(is_right, tail, clr_times_exp(tail, clr_times(x, -HALF * x)));
    Real y = clr_log(PICK(is_right, 1 - tail, tail), -tail);
    return PICK(is_right, y, fma(x, -HALF * x, y));
}
