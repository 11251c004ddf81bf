/* The regularised incomplete gamma functions P and Q, and their inverses. The smaller of the two is
 * computed as a multiple of x^a exp(-x) / gamma(1 + a): by a series below x = a, by a continued
 * fraction above, and by Temme's uniform expansion where a is large and x is near it. Series and
 * fractions keep a numerator and a denominator, and divide once. */

/* The sum of x^n / ((a + 1) ... (a + n)). */
SHORT Real clr_lower_series(Real a, Real x, Mask active)
{
    Real exponent, above = 1, below = 1, power = 1;
    clr_mantissa(a + 4, &exponent);
    Real scale = clr_power_of_two(-clr_least(exponent, (Real)(EXPONENT_BIAS - 1)));
    for (Scalar n = 1; ANY(active); n++) {
        Real step = (a + n) * scale;
        power *= x * scale;
        above = PICK(active, fma(above, step, power), above);
        below = PICK(active, below * step, below);
        active &= power > EPSILON / 4 * above;
    }
    return above / below;
}

/* Legendre's fraction (DLMF 8.9.2, contracted), from its far end, where errors die away. */
SHORT Real clr_upper_fraction(Real a, Real x, Mask wanted)
{
    Real n = PICK(wanted, clr_round(BY_PRECISION(16.0, 72.0) / x) + BY_PRECISION(8.0, 16.0), 0);
    Real start = x - a - 1, scale = 1 / (start + n), below = 1, above = (start + 2 * n + 2) * scale;
    for (; ANY(n > 0); n -= 1) {
        Real next = fma(FMA(n, 2, start), above, n * ((a - n) * scale) * below) * scale;
        below = PICK(n > 0, above, below);
        above = PICK(n > 0, next, above);
    }
    return a * scale * below / above;
}

/* Q for a and x below 1, where 1 - P would cancel (DLMF 8.7.3). */
SHORT Real clr_upper_small(Real a, Real x, Mask wanted)
{
    Real less_one = clr_expm1(fma(a, clr_log(x), -clr_log_gamma_near(a, 1, wanted)));
    Real above = 0, below = 1;
    UNROLLED (int n = (int)BY_PRECISION(10.0, 17.0); n > 0; n--) {
        above = x * (-1 / (Scalar)n) * fma(above, a + n, below);
        below *= a + n;
    }
    return -fma(FMA(a, less_one, a), above / below, less_one);
}

/* The smaller of P and Q over exp(-a eta^2 / 2), where `side` is eta's sign (DLMF 8.12.4). The
 * series in eta has coefficients that follow from a backward recurrence in 1 / a. */
SHORT Real clr_uniform_expansion(Real a, Real exponent, Real side)
{
    Real inverse = 1 / a, root = sqrt(fabs(exponent)), scale = rsqrt(a);
    Real eta = side * 2 * SQRT_HALF * root * scale, sum = 0, next = 0, after = 0;
    UNROLLED (int m = LENGTH(OWN(temme)) - 1; m > 0; m--) {
        Real term = FMA((m + 1) * inverse, after, OWN(temme)[m]);
        sum = fma(sum, eta, term);
        after = next;
        next = term;
    }
    sum *= side * INVERSE_SQRT_2PI * scale / FMA(after, inverse, 1);
    return FMA(clr_erfcx_right(root), HALF, sum);
}

/* Q where `upper` holds, and P elsewhere, for finite positive a and x in the lanes that are wanted.
 * *density is x times the derivative of P, over exp(exponent) like the factor. */
SHORT OWN(scaled) clr_incomplete_gamma(Real a, Real x, Mask upper, Mask wanted, Real *density)
{
    a = PICK(wanted, a, 1);
    x = PICK(wanted, x, 1);
    OWN(factorial) f = clr_inverse_factorial(a);
    Mask is_large = clr_needs_stirling(a);
    Pair ratio = clr_pair(x), excess = ratio;
    if (ANY(is_large)) {
        ratio = clr_over(x, f.base);
        excess = clr_pick(is_large, clr_times(clr_plus(ratio, (Real)-1), a), excess);
    }
    Pair exponent = clr_or_vanishing(clr_minus(clr_times(clr_log(ratio), a), excess));

    Mask is_uniform = (a >= BY_PRECISION(8.0, 12.0)) & (exponent.high > -HALF * a);
    Mask is_beyond = x >= PICK(is_uniform, a, PICK(upper, clr_greatest(a, (Real)1), a + 3));
    Mask by_fraction = is_beyond & !is_uniform, is_small = upper & (a < 1) & !is_beyond;
    Mask by_series = !(is_beyond | is_uniform | is_small);
    Real factor = 0;
    WHERE(by_series, factor, f.factor * clr_lower_series(a, x, by_series));
    WHERE(by_fraction, factor, f.factor * clr_upper_fraction(a, x, by_fraction));
    WHERE(is_uniform, factor, clr_uniform_expansion(a, exponent.high, PICK(is_beyond, 1, -1)));

    Mask is_other = is_beyond != upper;
    *density = a * f.factor;
    if (ANY(is_other)) {
        Real power = clr_times_exp((Real)1, exponent);
        factor = PICK(is_other, FMA(-factor, power, 1), factor);
        *density = PICK(is_other, *density * power, *density);
        WHERE(is_small, factor, clr_upper_small(a, x, is_small));
    }
    OWN(scaled) y = {factor, clr_pick(is_other, clr_pair((Real)0), exponent)};
    return y;
}

SHORT Real clr_gamma_tail(Real a, Real x, Mask upper)
{
    Real density;
    Mask is_regular = (a > 0) & (a < INFINITY) & (x > 0) & (x < INFINITY);
    OWN(scaled) tail = clr_incomplete_gamma(a, x, upper, is_regular, &density);
    Real y = clr_least(clr_times_exp(tail.factor, tail.exponent), (Real)1);
    Real limit = PICK((a >= 0) & (x >= 0) & (a != x), PICK((x > a) != upper, 1, 0), NAN);
    return PICK(is_regular, y, limit);
}

LONG Real claret_gammainc(Real a, Real x)
{
    return clr_gamma_tail(a, x, (Real)0 != 0);
}

LONG Real claret_gammaincc(Real a, Real x)
{
    return clr_gamma_tail(a, x, (Real)0 == 0);
}

/* A first guess at the x whose tail is `tail`. */
SHORT Real clr_guess_quantile(Real a, Real tail, Real log_tail, Mask upper)
{
    Real log_factorial = claret_lgamma(1 + a);
    WHERE(a < 1, log_factorial, clr_log_gamma_near(a, 1, a < 1));
    /* P is nearly x^a / gamma(1 + a) for a small x, and Q nearly x^(a - 1) exp(-x) / gamma(a) for a
     * large one. Between, the cube root of x is nearly normal (Wilson and Hilferty). */
    Real small = clr_exp((PICK(upper, clr_log1p(-tail), log_tail) + log_factorial) / a);
    Real large = clr_log(a) - log_tail - log_factorial;
    large = fma(a - 1, clr_log(large + 1), large);
    Real spread = rsqrt(a) * (1 / LIT(3.0));
    Real root = FMA(spread, claret_ndtri(tail) * PICK(upper, -1, 1) - spread, 1);
    Real guess = PICK(upper & (large > 3 * a + 1), large, a * root * root * root);
    Mask is_small = (small < LIT(0.2) * (1 + a)) | (!(guess > small) & (small < a / 2 + 1));
    return PICK(is_small, fma(small, small / (1 + a), small), guess);
}

/* Halley's method for log(tail) as a function of log(x). That is concave, so Newton's step, which
 * is taken when far away, always leads to the answer. */
LONG Real clr_gamma_quantile(Real a, Real given, Mask is_upper)
{
    Mask is_regular = (a > 0) & (a < INFINITY) & (given > 0) & (given < 1);
    Mask upper = (given > HALF) != is_upper;
    Real tail = PICK(given > HALF, 1 - given, given);
    Pair log_tail = clr_log(clr_pair(tail));
    Real x = clr_guess_quantile(PICK(is_regular, a, 1), tail, log_tail.high, upper);
    Mask active = is_regular & (x > 0);
    for (int turn = 0; turn < 40 && ANY(active); turn++) {
        Real density;
        OWN(scaled) y = clr_incomplete_gamma(a, x, upper, active, &density);
        Real miss = clr_plus(clr_minus(y.exponent, log_tail), clr_log(clr_pair(y.factor))).high;
        Real slope = PICK(upper, -density, density) / y.factor, step = -miss / slope;
        Real bend = HALF * step * (a - x - slope);
        step = clr_least(PICK(fabs(bend) < HALF, step / (1 + bend), step), (Real)2);
        x = PICK(active, fma(x, clr_expm1(step), x), x);
        active &= (fabs(step) + fabs(bend) > BY_PRECISION(3e-3, 1e-5)) & (fabs(step) > EPSILON) &
                  (x > BY_PRECISION(0x1p-126, 0x1p-1022));
    }
    Mask is_end = (a >= 0) & ((given == 0) | (given == 1));
    return PICK(is_regular, x, PICK(is_end, PICK(upper, INFINITY, 0), NAN));
}

SHORT Real claret_gammaincinv(Real a, Real p)
{
    return clr_gamma_quantile(a, p, (Real)0 != 0);
}

SHORT Real claret_gammainccinv(Real a, Real q)
{
    return clr_gamma_quantile(a, q, (Real)0 == 0);
}
