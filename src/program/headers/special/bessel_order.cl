/* Bessel's J of any real order, and the spherical j. Small arguments take the power series. Orders
 * well below or above the argument take Debye's expansions (DLMF 10.19). The orders between are
 * reached from above by the recurrence, which is stable in that direction. */

/* The sum of (-x^2 / 4)^k / (k! (order + 1) ... (order + k)). */
SHORT Real clr_bessel_series(Real order, Real x, Mask active)
{
    Real z = LIT(-0.25) * x * x, term = 1, sum = 0;
    for (Scalar k = 1; ANY(active); k++) {
        term *= z / (k * (order + k));
        sum = PICK(active, sum + term, sum);
        active &= (fabs(term) > EPSILON / 4 * (1 + fabs(sum))) | (order + k < 0);
    }
    return 1 + sum;
}

/* For 0 <= t <= 1, by halving the angle until the series serves. */
SHORT Pair clr_atan(Pair t, Mask wanted)
{
    Real multiple = 1;
    for (Mask is_wide; ANY(is_wide = wanted & (t.high > LIT(0.1)));) {
        Pair secant = clr_root(clr_plus(clr_times(t, t), (Real)1));
        t = clr_pick(is_wide, clr_over(t, clr_plus(secant, (Real)1)), t);
        multiple = PICK(is_wide, 2 * multiple, multiple);
    }
    return clr_scale(clr_arc_series(t, (Real)-1), multiple);
}

/* The sums of the even and of the odd terms u_k(p) / order^k, from a = p / order and b = a p^2.
 * Where `sign` is -1, p is imaginary, and the terms of each sum alternate. */
SHORT void clr_debye_sums(Real a, Real b, Real sign, Real *even, Real *odd)
{
    Real sum = 0, other = 0;
    constant Scalar *coefficient = OWN(debye);
    ROLLED_FOR (int k = (int)BY_PRECISION(7.0, 14.0); k >= 0; k--) {
        Real term = *coefficient++, power = 1;
        ROLLED_FOR (int j = 0; j < k; j++)
            term = fma(term, b, *coefficient++ * (power *= a));
        term = fma(sign, other, term);
        other = sum;
        sum = term;
    }
    *even = sum;
    *odd = other;
}

SHORT Real clr_modulo_two(Real x)
{
    return FMA(clr_round(x * HALF), -2, x);
}

/* J, for an order that is far enough from x and from -x. */
LONG Real clr_bessel_debye(Pair order, Real x, Mask wanted)
{
    Pair size = clr_scale(order, copysign((Real)1, order.high)),
         ratio = clr_over(size, clr_pair(x));
    Mask oscillates = size.high < x;
    Real sign = PICK(oscillates, -1, 1), even, odd, y = 0;
    Pair root =
        clr_root(clr_scale(clr_times(clr_plus(ratio, (Real)-1), clr_plus(ratio, (Real)1)), sign));
    Real inverse = 1 / (x * root.high), p = size.high * inverse;
    Real amplitude = INVERSE_SQRT_2PI / sqrt(x * root.high);
    clr_debye_sums(inverse, sign * inverse * p * p, sign, &even, &odd);
    if (ANY(wanted & oscillates)) {
        Pair t = clr_over(ratio, clr_plus(root, (Real)1));
        Pair lead = clr_minus(clr_scale(clr_atan(t, wanted & oscillates), (Real)2), t);
        lead = clr_over(clr_times(lead, size), clr_pair((Real)PI, (Real)PI_REST));
        Pair half_turns = clr_plus(clr_modulo_two(lead.high), clr_modulo_two(-HALF * order.high));
        half_turns = clr_plus(half_turns, clr_modulo_two(FMA(order.low, -HALF, lead.low)));
        Real quarters = clr_round(4 * half_turns.high);
        Real small = PI * (FMA(quarters, LIT(-0.25), half_turns.high) + half_turns.low);
        y = 2 * amplitude *
            fma(even, clr_sin(x, quarters + 1, small), odd * clr_sin(x, quarters - 1, small));
    }
    if (ANY(wanted & !oscillates)) {
        Pair exponent =
            clr_minus(clr_times(root, x), clr_times(clr_log(clr_plus(ratio, root)), size));
        exponent = clr_or_vanishing(exponent);
        Real j = clr_times_exp(amplitude * (even + odd), exponent);
        WHERE(order.high < 0, j,
              fma(j, clr_cospi(size.high),
                  clr_times_exp(2 * amplitude * (even - odd) * clr_sinpi(size.high, size.low),
                                clr_scale(exponent, (Real)-1))));
        y = PICK(oscillates, y, j);
    }
    return y;
}

/* J by Debye's expansions, at this order or at the nearest one above that they serve. */
SHORT Real clr_bessel_beyond_series(Real order, Real x, Mask wanted)
{
    Real gap = BY_PRECISION(5.0, 8.6) * clr_exp(clr_log(x) * (1 / LIT(3.0)));
    Real above = fabs(order) - x;
    Mask recurs = wanted & (above > -gap) & (above < gap + 2);
    /* The steps grow as the cube root of x, so they are not taken for an x without bound. */
    Mask is_lost = recurs & (x > BY_PRECISION(0x1p24, 0x1p40));
    recurs &= !is_lost;
    Real steps = PICK((order < 0) & (x > gap + 2), gap - x, x + gap + 2) - order;
    steps = PICK(recurs, -clr_floor(-steps), 0);
    Real y = clr_bessel_debye(clr_plus(order, steps), x, wanted);
    if (ANY(recurs)) {
        /* Near the turning point neighbours are nearly equal, or nearly opposite for a negative
         * order. So the recurrence carries their difference, which it would otherwise lose. */
        Real side = PICK((order < 0) & (x > gap + 2), -1, 1);
        Real change = fma(-side, clr_bessel_debye(clr_plus(order, steps + 1), x, recurs), y);
        Pair start = clr_plus(side * order, -x), slope = clr_over((Real)2, x);
        for (; ANY(steps > 0); steps -= 1) {
            Real distance = fma(side, steps, start.high) + start.low;
            change = side * fma(fma(distance, slope.high, distance * slope.low), y, change);
            y = PICK(steps > 0, fma(side, y, change), y);
        }
    }
    return PICK(is_lost, NAN, y);
}

/* scale * J, for a finite x > 0 and a finite order that is not a negative whole number. */
LONG Real clr_bessel_j(Real order, Real x, Real scale, Mask wanted)
{
    order = PICK(wanted, order, 0);
    Real reach = FMA(clr_greatest(order, (Real)0), BY_PRECISION(2.0, 6.0), BY_PRECISION(4.0, 16.0));
    Mask by_series = wanted & (x * x <= reach) & (order > BY_PRECISION(-20.0, -40.0));
    Mask is_beyond = wanted & !by_series;
    Real y = 0;
    if (ANY(by_series)) {
        OWN(factorial) f = clr_inverse_factorial(clr_greatest(order, (Real)0));
        WHERE(order < 0, f.factor, claret_rgamma(order) / order);
        Pair logarithm = clr_log(clr_over(x, f.base));
        logarithm = clr_minus(logarithm, clr_pair((Real)LN2, (Real)LN2_REST));
        y = clr_times_exp(scale * f.factor * clr_bessel_series(order, x, by_series),
                          clr_or_vanishing(clr_plus(clr_times(logarithm, order), f.shift)));
    }
    /* The only tiny x that come here have orders so negative that J overflows anyway. */
    WHERE(is_beyond, y,
          scale * clr_bessel_beyond_series(order, clr_greatest(x, (Real)LIT(1e-9)), is_beyond));
    return y;
}

SHORT Real claret_jv(Real order, Real x)
{
    Mask is_whole = order == clr_round(order), flips = (order < 0) != (x < 0);
    Real size = fabs(x), v = PICK(is_whole, fabs(order), order);
    Mask is_defined = (size < INFINITY) & (order == order) & (is_whole | (x >= 0));
    Real at_zero =
        PICK(v < 0, PICK(clr_is_odd(clr_floor(v)), INFINITY, -INFINITY), PICK(v == 0, 1, 0));
    Mask is_regular = is_defined & (size > 0) & (v < INFINITY);
    Real y = PICK(is_regular, clr_bessel_j(v, size, (Real)1, is_regular), at_zero);
    y = PICK(is_whole & flips & clr_is_odd(v), -y, y);
    return PICK(is_defined & ((v < INFINITY) | (x >= 0)), y, NAN);
}

/* For a low order and a small x. */
SHORT Real clr_spherical_series(Real n, Real x, Mask wanted)
{
    Real power = 1, factorial = 1, z = -HALF * x * x, above = 1, below = 1;
    for (Scalar k = 1; ANY(wanted & (k <= n)); k++) {
        power = PICK(k <= n, power * x, power);
        factorial = PICK(k <= n, factorial * (2 * k + 1), factorial);
    }
    UNROLLED (int k = (int)BY_PRECISION(8.0, 19.0); k > 0; k--) {
        below *= FMA(n, 2 * k, k * (2 * k + 1));
        above = fma(above, z, below);
    }
    return power * (above / (below * factorial));
}

/* Upwards from sin(x) / x, which is stable while the order is less than x. */
SHORT Real clr_spherical_recurrence(Real n, Real x, Mask wanted)
{
    Real inverse = 1 / x, y = clr_sin(x, (Real)0, (Real)0), before = clr_sin(x, (Real)2, (Real)0);
    for (Scalar k = 1; ANY(wanted & (k <= n)); k++) {
        Real next = fma((2 * k - 1) * inverse, y, -before);
        before = y;
        y = PICK(k <= n, next, y);
    }
    return y * inverse;
}

SHORT Real clr_whole_order(Real order)
{
    return copysign(clr_floor(fabs(order)), order);
}

SHORT Real claret_spherical_jn(Real order, Real x)
{
    Real n = clr_whole_order(order), size = fabs(x), y = PICK((n >= 0) & (x == x), 0, NAN);
    Mask is_regular = (n >= 0) & (n < INFINITY) & (size < INFINITY);
    Mask is_near = size < n + BY_PRECISION(0.75, 0.5);
    Mask is_low = n <= PICK(is_near, BY_PRECISION(3.0, 8.0), BY_PRECISION(8.0, 64.0));
    Mask by_series = is_regular & is_low & is_near, by_recurrence = is_regular & is_low & !is_near;
    Mask is_high = is_regular & !is_low & (size > 0);
    WHERE(by_series, y, clr_spherical_series(n, size, by_series));
    WHERE(by_recurrence, y, clr_spherical_recurrence(n, size, by_recurrence));
    WHERE(is_high, y, clr_bessel_j(n + HALF, size, PI * INVERSE_SQRT_2PI / sqrt(size), is_high));
    return PICK((x < 0) & clr_is_odd(n), -y, y);
}

/* (n j(n - 1) - (n + 1) j(n + 1)) / (2 n + 1), which has no pole at 0. */
SHORT Real claret_spherical_jn_derivative(Real order, Real x)
{
    Real n = clr_whole_order(order), sum = 0;
    ROLLED_FOR (int side = -1; side <= 1; side += 2)
        sum = fma(side < 0 ? n : -1 - n, claret_spherical_jn(fabs(n + side), x), sum);
    return PICK(n >= 0, sum / (2 * n + 1), NAN);
}
