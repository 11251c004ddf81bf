/* The inverses of the error function, as polynomials in w = -log(1 - erf^2). */

SHORT Real clr_erfinv_beyond(Real w)
{
    Real root = sqrt(w), inverse = 1 / root, ratio = clr_erfinv_tail(inverse - LIT(0.25));
    WHERE(root > 6, ratio, clr_erfinv_far(inverse - LIT(0.125)));
    return root * ratio;
}

/* erfinv(x), given 1 - x^2 as well, which is all that tells the far tails apart. */
SHORT Real clr_erfinv(Real x, Real complement)
{
    Real w = -clr_log(complement), y = x * clr_erfinv_centre(w - 3);
    WHERE(w > LIT(6.25), y, copysign(clr_erfinv_beyond(w), x));
    return y;
}

SHORT Real claret_erfinv(Real x)
{
    return clr_erfinv(x, FMA(x, -x, 1));
}

SHORT Real claret_erfcinv(Real y)
{
    return -clr_erfinv(y - 1, y * (2 - y));
}

SHORT Real claret_ndtri(Real p)
{
    return -2 * SQRT_HALF * claret_erfcinv(2 * p);
}
