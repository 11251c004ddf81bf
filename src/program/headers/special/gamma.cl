/* The gamma function and its kin. Small arguments are brought next to 1 by the recurrence, large
 * ones take Stirling's formula, and large negative ones are reflected. */

SHORT Mask clr_needs_stirling(Real x)
{
    return fabs(x) >= 8;
}

SHORT Mask clr_is_pole(Real x)
{
    return (x <= 0) & (x == clr_round(x));
}

/* What Stirling's formula lacks of log(gamma(x)). */
SHORT Real clr_stirling_correction(Real x)
{
    Real inverse = 1 / x;
    return inverse * clr_stirling_rest(inverse * inverse);
}

/* gamma(1 + x) is rising / (falling * (1 + t * rest)), where t is x's distance from a whole number.
 */
typedef struct {
    Real rising, falling, t, rest;
} OWN(recurrence);

/* Of gamma(x + lift), where lift is 0 or 1, so that the sum is not rounded. */
SHORT OWN(recurrence) clr_recur(Real x, int lift, Mask wanted)
{
    OWN(recurrence) r = {(Real)1, (Real)1, x - clr_round(x), (Real)0};
    r.rest = clr_rgamma_rest(r.t);
    x = PICK(wanted, x, 1 - lift);
    for (Real factor = x - (1 - lift); ANY(factor > r.t + HALF); factor -= 1)
        r.rising = PICK(factor > r.t + HALF, r.rising * factor, r.rising);
    for (Real factor = lift ? x + 1 : x; ANY(factor < r.t + HALF); factor += 1)
        r.falling = PICK(factor < r.t + HALF, r.falling * factor, r.falling);
    return r;
}

SHORT Real clr_below(OWN(recurrence) r)
{
    return r.falling * FMA(r.t, r.rest, 1);
}

/* gamma(x) or its reciprocal, for |x| >= 8. */
SHORT Real clr_gamma_far(Real x, bool reciprocal)
{
    Real size = clr_least(fabs(x), (Real)1000), factor = 1 / INVERSE_SQRT_2PI;
    Pair exponent = clr_times(clr_log(clr_pair(size)), size - HALF);
    exponent = clr_plus(exponent, clr_plus(-size, clr_stirling_correction(size)));
    WHERE(x < 0, factor, -PI * INVERSE_SQRT_2PI / (size * clr_sinpi(-x, (Real)0)));
    Real sign = reciprocal ? PICK(x < 0, 1, -1) : PICK(x < 0, -1, 1);
    return clr_times_exp(reciprocal ? 1 / factor : factor, clr_scale(exponent, sign));
}

SHORT Real clr_gamma(Real x, bool reciprocal)
{
    /* The recurrence gives the factorials exactly, as far as they fit. */
    Mask is_factorial = (x == clr_round(x)) & (x > 0) & (x < BY_PRECISION(15.0, 24.0));
    Mask is_far = clr_needs_stirling(x) & !is_factorial;
    OWN(recurrence) r = clr_recur(x, 0, !is_far);
    Real y = reciprocal ? clr_below(r) / r.rising : r.rising / clr_below(r);
    WHERE(is_far, y, clr_gamma_far(x, reciprocal));
    return PICK(clr_is_pole(x) & (x != 0), reciprocal ? 0 : NAN, y);
}

SHORT Real claret_gamma(Real x)
{
    return clr_gamma(x, false);
}

SHORT Real claret_rgamma(Real x)
{
    return clr_gamma(x, true);
}

SHORT Real claret_gammasgn(Real x)
{
    Real sign = PICK((x < 0) & clr_is_odd(clr_floor(x)), -1, copysign((Real)1, PICK(x == 0, x, 1)));
    return PICK((x != x) | (clr_is_pole(x) & (x != 0)), NAN, sign);
}

/* log |gamma(x + lift)| for |x| < 8, with a small relative error at the zeros 1 and 2. */
SHORT Real clr_log_gamma_near(Real x, int lift, Mask wanted)
{
    OWN(recurrence) r = clr_recur(x, lift, wanted);
    Real whole = clr_round(x) + lift;
    Mask is_by_zero = (whole == 1) | (whole == 2);
    Real ratio = PICK(is_by_zero, r.t * (r.rest - (whole - 1)), fabs(clr_below(r))) / r.rising;
    return 0 - clr_log(PICK(is_by_zero, 1 + ratio, ratio), PICK(is_by_zero, ratio, ratio - 1));
}

SHORT Real clr_log_gamma_far(Real x)
{
    Real size = fabs(x), rest = clr_stirling_correction(size) + LIT(0.41893853320467274178);
    Real y = fma(size - HALF, clr_log(size) - 1, rest);
    WHERE(x < 0, y, -clr_log(fabs(x * clr_sinpi(x, (Real)0)) * (1 / PI)) - y);
    return PICK(clr_is_pole(x), INFINITY, y);
}

/* As C's, which is infinite at both ends. */
SHORT Real claret_lgamma(Real x)
{
    Mask is_far = clr_needs_stirling(x);
    Real y = 0;
    WHERE(!is_far, y, clr_log_gamma_near(x, 0, !is_far));
    WHERE(is_far, y, clr_log_gamma_far(x));
    return y;
}

SHORT Real claret_gammaln(Real x)
{
    return PICK(x == -INFINITY, x, claret_lgamma(x));
}

/* For 0 < x < 4. The recurrence's fractions are summed over one denominator. */
SHORT Real clr_digamma_small(Real x)
{
    Real whole = clr_floor(x), t = x - whole, a = t + 1, b = t + 2;
    Real sum = PICK(whole == 0, -1, PICK(whole == 3, a + b, whole - 1)) /
               PICK(whole == 0, t, PICK(whole == 3, a * b, a));
    return fma(t - OWN(digamma_root)[0] - OWN(digamma_root)[1], clr_digamma_near(t - HALF), sum);
}

SHORT Real clr_digamma_large(Real x)
{
    Real inverse = 1 / x;
    return fma(-inverse, FMA(inverse, clr_digamma_far(inverse * inverse), HALF), clr_log(x));
}

SHORT Real claret_digamma(Real x)
{
    Real reflected = PICK(x < 0, 1 - x, x), y = x;
    WHERE(reflected < 4, y, clr_digamma_small(reflected));
    WHERE(reflected >= 4, y, clr_digamma_large(reflected));
    WHERE(x < 0, y, y - PI * clr_cospi(x) / clr_sinpi(x, (Real)0));
    return PICK(clr_is_pole(x), PICK(x == 0, -copysign((Real)INFINITY, x), NAN), y);
}

/* 1 / gamma(1 + a) is factor * exp(shift) / base^a, for a >= 0. Callers join the power to powers of
 * their own, where it would otherwise overflow or cancel. For a small a, base is 1 and shift is 0.
 */
typedef struct {
    Real factor, base, shift;
} OWN(factorial);

SHORT OWN(factorial) clr_inverse_factorial(Real a)
{
    Mask is_far = clr_needs_stirling(a);
    OWN(factorial) f = {(Real)0, PICK(is_far, a, 1), PICK(is_far, a, 0)};
    if (ANY(!is_far)) {
        OWN(recurrence) r = clr_recur(a, 1, !is_far);
        f.factor = clr_below(r) / r.rising;
    }
    if (ANY(is_far)) {
        Real c = -clr_stirling_correction(a), root = INVERSE_SQRT_2PI / sqrt(a);
        f.factor = PICK(is_far, fma(root, fma(c * c, clr_exp_rest(c), c), root), f.factor);
    }
    return f;
}

/* factor * exp(exponent), which may be beyond the range of a float. */
typedef struct {
    Real factor;
    Pair exponent;
} OWN(scaled);

/* An exponent that can only be very negative is NaN once its terms have overflowed. */
SHORT Pair clr_or_vanishing(Pair exponent)
{
    return clr_pick(exponent.high == exponent.high, exponent, clr_pair((Real)(-INFINITY)));
}
