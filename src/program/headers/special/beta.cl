/* The beta function and its logarithm. The three gamma functions' powers are joined into two powers
 * of ratios, so that nothing large cancels. */

/* beta(a, b) * b, for a >= b > 0. */
SHORT OWN(scaled) clr_beta_positive(Real a, Real b)
{
    Pair sum = clr_plus(a, b);
    OWN(factorial) of_a = clr_inverse_factorial(a), of_b = clr_inverse_factorial(b);
    OWN(factorial) of_sum = clr_inverse_factorial(sum.high);
    OWN(scaled) y = {(1 + b / a) * (of_sum.factor / of_a.factor / of_b.factor), clr_pair((Real)0)};
    Mask is_far = clr_needs_stirling(sum.high);
    /* What rounding took from a small sum is made up for with the slope of log(gamma), roughly. */
    y.exponent.high = -sum.low * FMA(sqrt(sum.high), LIT(0.95), -HALF);
    if (ANY(is_far)) {
        Pair excess = clr_over(b, a);
        Pair first = clr_pick(clr_needs_stirling(a), clr_plus(excess, (Real)1), sum);
        Pair second = clr_over(sum, clr_pair(of_b.base));
        Pair powers = clr_plus(clr_times(clr_log(first), a), clr_times(clr_log(second), b));
        Pair exponent =
            clr_or_vanishing(clr_minus(clr_plus(a - of_a.shift, b - of_b.shift), powers));
        y.exponent = clr_pick(is_far, exponent, y.exponent);
    }
    return y;
}

/* beta(a, b) is y.factor * exp(y.exponent) / *divisor. Negative arguments are reflected. */
SHORT OWN(scaled) clr_beta(Real a, Real b, Real *divisor)
{
    Real high = PICK(a < b, b, a), low = PICK(a < b, a, b), p = high, q = low, factor = 1;
    Pair sum = clr_plus(a, b);
    Mask is_inverted = (low < 0) & ((high < 0) | (sum.high > 0));
    Mask has_limit = (high == clr_round(high)) & (high > 0) & (sum.high <= 0) & (low > -INFINITY);
    if (ANY(low < 0)) {
        Real of_low = clr_sinpi(low, (Real)0), of_sum = clr_sinpi(sum.high, sum.low);
        Real both = -PI * of_sum / clr_sinpi(high, (Real)0) * (sum.high / high);
        factor = PICK(is_inverted, PICK(high < 0, both, -PI) / low, of_sum) / of_low;
        factor = PICK(has_limit, PICK(clr_is_odd(high), -1, 1), factor);
        factor = PICK(low < 0, factor, 1);
        Real first = PICK(high < 0, -high, PICK(is_inverted, sum.high, high));
        Real second = PICK(is_inverted, -low, PICK(low < 0, 1 - sum.high, low));
        p = PICK(first < second, second, first);
        q = PICK(first < second, first, second);
    }
    OWN(scaled) y = clr_beta_positive(p, q);
    WHERE(is_inverted, y.factor, q / y.factor);
    y.factor *= factor;
    y.exponent = clr_scale(y.exponent, PICK(is_inverted, -1, 1));
    *divisor = PICK(is_inverted, 1, q);

    /* The limits at poles and at infinity, with SciPy's signs. */
    Mask is_infinite = (clr_is_pole(a) | clr_is_pole(b)) & !has_limit;
    Mask is_odd = clr_is_pole(a) & clr_is_pole(b) & clr_is_odd(b) & (low > -INFINITY);
    Mask is_lost = (sum.high != sum.high) | (low == INFINITY);
    Mask is_limit = is_infinite | is_lost | (high == INFINITY);
    Real limit = PICK(is_lost, NAN, PICK(low > 0, 0, INFINITY));
    y.factor =
        PICK(is_limit, PICK(is_infinite, PICK(is_odd, -INFINITY, INFINITY), limit), y.factor);
    y.exponent = clr_pick(is_limit, clr_pair((Real)0), y.exponent);
    *divisor = PICK(is_limit, 1, *divisor);
    return y;
}

LONG Real claret_beta(Real a, Real b)
{
    Real divisor;
    OWN(scaled) y = clr_beta(a, b, &divisor);
    return clr_times_exp(y.factor / divisor, y.exponent);
}

LONG Real claret_betaln(Real a, Real b)
{
    Real divisor;
    OWN(scaled) y = clr_beta(a, b, &divisor);
    Real size = fabs(y.factor / divisor), logarithm = clr_log(size);
    WHERE(size == INFINITY, logarithm, clr_log(fabs(y.factor)) - clr_log(divisor));
    return logarithm + y.exponent.high;
}
