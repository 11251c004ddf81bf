/* What variates are made from, once for each precision: streams of words, and elementary functions.
 *
 * A Real is one number on a GPU and a vector of eight on a CPU, and no lane's result depends on its
 * neighbours. A device's own log and exp may round as they like, so these use only arithmetic. */

#if REAL_BITS == 64
#define Scalar double
#define Real PER_LANE(double)
#define Bits PER_LANE(long)
#define AS_REAL PER_LANE(as_double)
#define AS_BITS PER_LANE(as_long)
#define TO_REAL PER_LANE(convert_double)
#define K(x) x
#define DIGITS DBL_MANT_DIG
#define LEAST_NORMAL DBL_MIN
#define GREATEST DBL_MAX
#else
#define Scalar float
#define Real PER_LANE(float)
#define Bits PER_LANE(int)
#define AS_REAL PER_LANE(as_float)
#define AS_BITS PER_LANE(as_int)
#define TO_REAL PER_LANE(convert_float)
#define K(x) x##f
#define DIGITS FLT_MANT_DIG
#define LEAST_NORMAL FLT_MIN
#define GREATEST FLT_MAX
#endif

#if GPU_SHAPE
#define PER_LANE(type) type
#define Mask int
#define ANY(mask) (mask)
#define LOAD_LANES(lanes) (*(lanes))
#define STORE_LANES(value, lanes) (*(lanes) = (value))
#else
#define PER_LANE(type) type##8
#define Mask Bits
#define ANY(mask) any(mask)
#define LOAD_LANES(lanes) vload8(0, lanes)
#define STORE_LANES(value, lanes) vstore8(value, 0, lanes)
#endif

#define Key PER_LANE(ulong)
#define Whole PER_LANE(long)
#define TO_WHOLE PER_LANE(convert_long)
#define PICK(mask, a, b) ((mask) ? (Real)(a) : (Real)(b))
#define FMA(a, b, c) fma((Real)(a), (Real)(b), (Real)(c))
#define AT_LEAST(x, least) PICK((x) < (least), least, x)
#define AT_MOST(x, most) PICK((x) > (most), most, x)
#define HALF_TURN K(3.14159265358979323846)
#define LOG_TWO K(0.693147180559945309417)

/* An element's stream is the SplitMix64 sequence through its key. A distribution that is made of
 * several others gives each a key of its own, from the words before the start. */
INLINE Key NAME(word)(Key key, long index)
{
    Key z = key + (ulong)index * 0x9e3779b97f4a7c15UL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
    return z ^ z >> 31;
}

/* Between 0 and 1, and never either. */
INLINE Real NAME(fraction)(Key word)
{
#if REAL_BITS == 64
    return AS_REAL(word >> 12 | as_ulong(1.0)) - (1 - 0x1p-53);
#else
    Real x = (TO_REAL(PER_LANE(convert_int)(word >> 33)) + 0.5f) * 0x1p-31f;
    return AT_MOST(x, 1 - 0x1p-24f);
#endif
}

INLINE Real NAME(uniform)(Key key, int index)
{
    return NAME(fraction)(NAME(word)(key, index));
}

/* atanh(s) / s - 1, for |s| up to 0.2. */
INLINE Real NAME(atanh_excess)(Real s)
{
    Real square = s * s, fourth = square * square;
    enum { LAST = REAL_BITS == 64 ? 21 : 9 };
    Real even = K(1.0) / LAST, odd = K(1.0) / (LAST - 2);
    UNROLLED (int n = LAST - 4; n > 1; n -= 4) {
        even = FMA(even, fourth, K(1.0) / n);
        odd = FMA(odd, fourth, K(1.0) / (n - 2));
    }
    return FMA(odd, square, even * fourth);
}

/* For a positive, normal x. With m near 1, log(m) is 2 atanh((m - 1) / (m + 1)). */
INLINE Real NAME(log_of_normal)(Real x)
{
    Bits doublings = (AS_BITS(x) - AS_BITS((Real)(K(0.70710678)))) >> (DIGITS - 1);
    Real m = AS_REAL(AS_BITS(x) - (doublings << (DIGITS - 1))), s = (m - 1) / (m + 1);
    return FMA(TO_REAL(doublings), LOG_TWO, 2 * FMA(s, NAME(atanh_excess)(s), s));
}

INLINE Real NAME(log)(Real x)
{
    Mask is_tiny = x < LEAST_NORMAL;
    Real y = NAME(log_of_normal)(PICK(is_tiny, x * K(0x1p64), x)) - PICK(is_tiny, 64 * LOG_TWO, 0);
    return PICK(x > 0 && x <= GREATEST, y, PICK(x == 0, -INFINITY, PICK(x < 0, NAN, x)));
}

INLINE Real NAME(log1p)(Real x)
{
    Real sum = 1 + x;
    return NAME(log)(sum) + PICK(sum > 0 && x < 1, (x - (sum - 1)) / sum, 0);
}

/* exp(x) - less, for a `less` of 0 or 1. x = k log(2) + r, and exp(r) is its Taylor series. */
INLINE Real NAME(exp_less)(Real x, const int less)
{
#if REAL_BITS == 64
    const double limit = 750, shifter = 0x1.8p52, high = 0x1.62e42fefp-1,
                 low = 0x1.473de6af278edp-34;
#else
    const float limit = 105, shifter = 0x1.8p23f, high = 0x1.62e4p-1f, low = 0x1.7f7d1cp-20f;
#endif
    x = AT_MOST(AT_LEAST(x, -limit), limit);
    Real k = FMA(x, 1 / LOG_TWO, shifter) - shifter, r = FMA(k, -low, FMA(k, -high, x));
    Real square = r * r, odd = 0, even = 0;
    Scalar factorial = REAL_BITS == 64 ? K(6227020800.0) : K(5040.0);
    UNROLLED (int n = REAL_BITS == 64 ? 13 : 7; n > 1; factorial /= n * (n - 1), n -= 2) {
        odd = FMA(odd, square, 1 / factorial);
        even = FMA(even, square, n / factorial);
    }
    Real excess = FMA(square, FMA(r, odd, even), r);
    /* Two factors reach the subnormal numbers and infinity, where one could not. */
    Real first = k * K(0.5) + shifter, second = k - (first - shifter) + shifter;
    Bits one = AS_BITS((Real)(1));
    Real power = (1 + excess) * AS_REAL((AS_BITS(first) << (DIGITS - 1)) + one) *
                 AS_REAL((AS_BITS(second) << (DIGITS - 1)) + one);
    return less ? PICK(k == 0, excess, power - 1) : power;
}

INLINE Real NAME(exp)(Real x)
{
    return NAME(exp_less)(x, 0);
}

INLINE Real NAME(expm1)(Real x)
{
    return NAME(exp_less)(x, 1);
}

/* For |x| up to a quarter of a turn. */
INLINE Real NAME(sin)(Real x)
{
    Real square = x * x, series = 0;
    Scalar factorial = REAL_BITS == 64 ? K(51090942171709440000.0) : K(6227020800.0);
    UNROLLED (int n = REAL_BITS == 64 ? 21 : 13; n > 1; factorial /= n * (n - 1), n -= 2)
        series = FMA(series, -square, 1 / factorial);
    return FMA(-x * square, series, x);
}

/* count log(count / mean) + mean - count, given the exact difference between the two. Near the
 * mean those terms would cancel, and leave nothing of a large count's probability. */
INLINE Real NAME(deviance)(Real count, Real mean, Real difference)
{
    /* The mean is doubled or halved until it is within a factor of 1.5 of the count. */
    Bits doublings = (AS_BITS(count) - AS_BITS(mean) + ((Bits)(1) << (DIGITS - 2))) >> (DIGITS - 1);
    Real moved = AS_REAL(AS_BITS(mean) + (doublings << (DIGITS - 1))), steps = TO_REAL(doublings);
    Real s = PICK(steps == 0, difference, count - moved) / (count + moved);
    Real excess = 2 * NAME(atanh_excess)(s);
    Real distant = FMA(count, FMA(steps, LOG_TWO, FMA(s, excess, 2 * s)), -difference);
    return PICK(count == 0, mean, PICK(steps == 0, s * FMA(count, excess, difference), distant));
}

/* The attempts of a rejection method. Each succeeds more than half the time if the parameters are
 * valid, so the limit only keeps others from looping for ever. */
#define WHILE_PENDING(attempt, is_pending)                                                         \
    _Pragma("nounroll") for (int attempt = 0; attempt < 100 && ANY(is_pending); attempt++)
#define ALL_LANES ((Real)(0) == 0)
