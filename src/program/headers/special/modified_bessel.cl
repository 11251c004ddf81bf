/* Modified Bessel functions of orders 0 and 1: power series near 0, and the scaled forms beyond. */

SHORT Real clr_i_far(int order, Real x)
{
    Real root = rsqrt(x);
    return root * (order ? clr_i1_far(root * root) : clr_i0_far(root * root));
}

SHORT Real clr_bessel_i(int order, bool is_scaled, Real x)
{
    Real size = fabs(x);
    Real z = x * x;
    Real y = FMA(z, order ? clr_i1_near(z) : clr_i0_near(z), 1);
    if (order) y *= HALF * size;
    Mask is_far = size > BY_PRECISION(6.0, 14.0);
    WHERE(is_far, y, clr_i_far(order, size));
    if (is_scaled) {
        WHERE(!is_far, y, clr_times_exp(y, clr_pair(-size)));
    } else {
        WHERE(is_far, y, PICK(size == INFINITY, NAN, clr_times_exp(y, clr_pair(size))));
    }
    return order ? copysign(y, x) : y;
}

SHORT Real clr_k_near(int order, Real x)
{
    Real z = x * x, logarithm = clr_log(x);
    if (!order) return fma(-logarithm, FMA(z, clr_i0_nearest(z), 1), clr_k0_near(z));
    Real rest = fma(HALF * logarithm, FMA(z, clr_i1_nearest(z), 1), clr_k1_near(z));
    return PICK(x == 0, INFINITY, fma(x, rest, 1 / x));
}

SHORT Real clr_k_far(int order, Real x)
{
    Real root = rsqrt(x);
    return root * (order ? clr_k1_far(root - HALF) : clr_k0_far(root - HALF));
}

SHORT Real clr_bessel_k(int order, bool is_scaled, Real x)
{
    Mask is_far = x > 1, needs_exp = is_scaled ? !is_far : is_far;
    Real y = 0;
    WHERE(!is_far, y, clr_k_near(order, x));
    WHERE(is_far, y, clr_k_far(order, x));
    WHERE(needs_exp, y, clr_times_exp(y, clr_pair(is_scaled ? x : -x)));
    return y;
}

/* clang-format off */
SHORT Real claret_i0(Real x) { return clr_bessel_i(0, false, x); }
SHORT Real claret_i1(Real x) { return clr_bessel_i(1, false, x); }
SHORT Real claret_i0e(Real x) { return clr_bessel_i(0, true, x); }
SHORT Real claret_i1e(Real x) { return clr_bessel_i(1, true, x); }
SHORT Real claret_k0(Real x) { return clr_bessel_k(0, false, x); }
SHORT Real claret_k1(Real x) { return clr_bessel_k(1, false, x); }
SHORT Real claret_k0e(Real x) { return clr_bessel_k(0, true, x); }
SHORT Real claret_k1e(Real x) { return clr_bessel_k(1, true, x); }
/* clang-format on */
