/* exp, log and sin in the forms that the special functions need: with arguments of twice the
 * precision, and with a factor or a phase applied before anything overflows or is rounded. */

SHORT Real clr_least(Real a, Real limit)
{
    return PICK(a > limit, limit, a);
}

SHORT Real clr_greatest(Real a, Real limit)
{
    return PICK(a < limit, limit, a);
}

/* For vectors, a sum that has no room for a fraction is faster than some drivers' rint. */
SHORT Real clr_round(Real x)
{
    if (WIDTH == 1) return rint(x);
    const Scalar limit = 1 / EPSILON;
    Real shift = copysign((Real)limit, x);
    return PICK(fabs(x) < limit, x + shift - shift, x);
}

SHORT Real clr_floor(Real x)
{
    Real nearest = clr_round(x);
    return PICK(nearest > x, nearest - 1, nearest);
}

/* Whether a whole number is odd. */
SHORT Mask clr_is_odd(Real whole)
{
    return clr_round(whole * HALF) * 2 != whole;
}

/* A small whole number that is added to this is in the sum's lowest bits. */
SHORT Real clr_shifter(Real whole)
{
    return whole + BY_PRECISION(0x1.8p23, 0x1.8p52);
}

SHORT Real clr_round_small(Real x)
{
    return WIDTH == 1 ? rint(x) : clr_shifter(x) - clr_shifter((Real)0);
}

SHORT Real clr_power_of_two(Real whole)
{
    return AS_REAL((AS_BITS(clr_shifter(whole)) + EXPONENT_BIAS) << FRACTION_BITS);
}

/* factor * exp(x), even where exp(x) alone would overflow or underflow. */
SHORT Real clr_times_exp(Real factor, Pair x)
{
    const Real limit = (2 * EXPONENT_BIAS - 4) * LN2;
    Real high = clr_greatest(clr_least(x.high, limit), -limit),
         k = clr_round_small(high * (1 / LN2));
    Real r = FMA(k, -LN2, high) + FMA(k, -LN2_REST, PICK(high == x.high, x.low, 0));
    Real near_one = 1 + fma(r * r, clr_exp_rest(r), r), first = clr_round_small(k * HALF);
    factor = PICK((x.high < -limit) & (factor - factor == 0), factor * 0, factor);
    return factor * near_one * clr_power_of_two(first) * clr_power_of_two(k - first);
}

SHORT Real clr_exp(Real x)
{
    return clr_times_exp((Real)1, clr_pair(x));
}

/* For an x at which exp does not overflow. */
SHORT Real clr_expm1(Real x)
{
    x = clr_greatest(x, (Real)-80);
    Real k = clr_round_small(x * (1 / LN2)), r = FMA(k, -LN2_REST, FMA(k, -LN2, x));
    Real scale = clr_power_of_two(k);
    return fma(scale, fma(r * r, clr_exp_rest(r), r), scale - 1);
}

/* The m between sqrt(1/2) and sqrt(2) for which a positive x is m * 2^exponent. */
SHORT Real clr_mantissa(Real x, Real *exponent)
{
    Mask is_subnormal = x < BY_PRECISION(0x1p-126, 0x1p-1022);
    Bits bits = AS_BITS(PICK(is_subnormal, x * LIT(0x1p64), x));
    Bits power = (bits - AS_BITS((Real)SQRT_HALF)) >> FRACTION_BITS;
    Real zero = clr_shifter((Real)0);
    *exponent = AS_REAL(AS_BITS(zero) + power) - PICK(is_subnormal, zero + 64, zero);
    return AS_REAL(bits - (power << FRACTION_BITS));
}

/* log(x), for a caller that knows x - 1 better than x. */
SHORT Real clr_log(Real x, Real less_one)
{
    Real exponent, m = clr_mantissa(x, &exponent), f = PICK(exponent == 0, less_one, m - 1);
    Real s = f / (2 + f), z = s * s;
    Real y = FMA(exponent, LN2, fma(s, fma(z, clr_log_rest(z), -f), f));
    return PICK((x > 0) & (x < INFINITY), y, PICK(x == 0, -INFINITY, PICK(x < 0, NAN, x)));
}

SHORT Real clr_log(Real x)
{
    return clr_log(x, x - 1);
}

SHORT Real clr_log1p(Real x)
{
    return clr_log(1 + x, x);
}

/* atanh(s) for |s| < 0.172 if the sign is 1, and atan(s) for |s| < 0.1 if it is -1. */
SHORT Pair clr_arc_series(Pair s, Real sign)
{
    const Scalar third = 1 / LIT(3.0);
    Pair z = clr_scale(clr_times(s, s), sign);
    Pair rest =
        clr_tidy((Real)third, fma(z.high, clr_atanh_rest(z.high), FMA(third, -3, 1) * third));
    return clr_plus(s, clr_times(clr_times(s, z), rest));
}

/* For a finite x. The logarithm of 0 is finite, and less than any other. */
SHORT Pair clr_log(Pair x)
{
    Real exponent, m = clr_mantissa(x.high, &exponent);
    Real low = PICK(fabs(exponent) < EXPONENT_BIAS, x.low * clr_power_of_two(-exponent), 0);
    Pair f = clr_tidy(m - 1, low), s = clr_over(f, clr_plus(f, (Real)2));
    return clr_plus(clr_times(clr_pair((Real)LN2, (Real)LN2_REST), exponent),
                    clr_scale(clr_arc_series(s, (Real)1), (Real)2));
}

/* sin(r + whole * pi), for |r| up to pi / 2. */
SHORT Real clr_sin_near(Real r, Real whole)
{
    Real z = r * r, y = fma(r * z, clr_sin_rest(z), r);
    return PICK(clr_is_odd(whole), -y, y);
}

/* sin(pi (x + small)), which keeps its relative accuracy near the zeros. */
SHORT Real clr_sinpi(Real x, Real small)
{
    Real whole = clr_round(x), rest = x - whole + small;
    return clr_sin_near(FMA(rest, PI, rest * PI_REST), whole);
}

SHORT Real clr_cospi(Real x)
{
    Real whole = clr_round(x);
    return clr_sin_near((HALF - fabs(x - whole)) * PI, whole);
}

/* Only the built-in functions reduce a huge angle. In one driver, such a lane of a vector spoils
 * the others (see driver/README.md), so each goes by itself. */
LONG Real clr_sin_of_huge(Real x, Real half_turns)
{
    union {
        Real all;
        Scalar lanes[WIDTH];
    } sine = {x}, cosine;
    ROLLED_FOR (int i = 0; i < WIDTH; i++)
        sine.lanes[i] = sincos(sine.lanes[i], &cosine.lanes[i]);
    return fma(sine.all, clr_cospi(half_turns), cosine.all * clr_sinpi(half_turns, (Real)0));
}

/* sin(x + quarters * pi / 4 + small), to a small absolute error. `quarters` is a small whole
 * number, and `small` is less than about 1. */
SHORT Real clr_sin(Real x, Real quarters, Real small)
{
    Real offset = quarters * LIT(0.25), whole = clr_round_small(FMA(x + small, 1 / PI, offset));
    Real turned = offset - whole;
    Real y = clr_sin_near(FMA(turned, PI, x) + FMA(turned, PI_REST, small), whole);
    WHERE(fabs(x) > BY_PRECISION(0x1p17, 0x1p44), y,
          clr_sin_of_huge(x, FMA(small, 1 / PI, offset)));
    return y;
}
