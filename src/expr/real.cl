/* NumPy's float operations that OpenCL lacks, for REAL. */

#if REAL_BITS == 64
#define PI M_PI
#define LN2 M_LN2
#define WORD ulong
#define AS_WORD as_ulong
#define AS_REAL as_double
#define FRACTION_BITS 52
#define BIAS 1023
#else
#define PI M_PI_F
#define LN2 M_LN2_F
#define WORD uint
#define AS_WORD as_uint
#define AS_REAL as_float
#define FRACTION_BITS 23
#define BIAS 127
#endif

/* As fmod, which is slow, but for the sign of a zero. A quotient that is small enough is right or
 * one too large, and either way fma gives its remainder exactly. */
INLINE REAL NAME(truncated_remainder)(REAL a, REAL b)
{
    REAL quotient = trunc(a / b), rest = fma(-quotient, b, a);
    bool is_exact =
        (fabs(quotient) < (REAL)((WORD)1 << (FRACTION_BITS - 4))) & (fabs(rest) < fabs(b));
    if (!is_exact) return fmod(a, b);
    return rest != 0 && (rest < 0) != (a < 0) ? rest + copysign(b, a) : rest;
}

/* A position that is wrapped into a box is nearly always in it already. */
INLINE REAL NAME(remainder)(REAL a, REAL b)
{
    REAL rest = a;
    if (!(fabs(a) < fabs(b))) rest = NAME(truncated_remainder)(a, b);
    if (rest == 0) return copysign((REAL)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* From the exact remainder, so that it agrees with %, which floor(a / b) would not. */
INLINE REAL NAME(floor_divide)(REAL a, REAL b)
{
    if (b == 0) return a / b;
    REAL rest = NAME(truncated_remainder)(a, b);
    REAL quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0) return copysign((REAL)0, a / b);
    REAL whole = floor(quotient);
    return quotient - whole > 0.5f ? whole + 1 : whole;
}

#if REAL_BITS == 64 && !GPU_SHAPE

/* Keeps so many leading bits. Products of such numbers are exact, with no fused multiply-add. */
INLINE double8 NAME(leading)(double8 a, int bits)
{
    return as_double8(as_ulong8(a) & ~0UL << (53 - bits));
}

/* log2 of a positive normal number to about 64 bits, as 26 leading ones and the rest. With
 * a = 2^k m and s = (m - 1) / (m + 1), it is k + 2 / (3 ln 2) (3s + s^3 + 3s^5 / 5 + ...). */
INLINE double8 NAME(long_log2)(double8 a, double8 *rest)
{
    const double scale_high = 0x1.ec709d8p-1, scale_low = 0x1.0e80ff5d27f05p-27;
    ulong8 biased = (as_ulong8(a) + (as_ulong(1.0) - as_ulong(M_SQRT1_2))) >> 52;
    double8 k = as_double8(as_ulong(0x1p52) | biased) - (0x1p52 + BIAS);
    double8 m = as_double8(as_ulong8(a) - ((biased - BIAS) << 52)), inverse = 1 / (m + 1);
    double8 s = (m - 1) * inverse, s_high = NAME(leading)(s, 17), sum = NAME(leading)(m + 1, 26);
    double8 s_low = (m - 1 - s_high * sum - s_high * (m - (sum - 1))) * inverse;
    s = s_high + s_low;
    double8 square = s * s, fourth = square * square, even = 3.0 / 25, odd = 3.0 / 23;
    UNROLLED (int power = 21; power >= 5; power -= 4) {
        even = even * fourth + 3.0 / power;
        if (power > 5) odd = odd * fourth + 3.0 / (power - 2);
    }
    double8 cube = s_high * s_high * s_high, head = 3 * s_high + cube;
    double8 tail = (3 * s_high - head + cube) + (s_low * (3 + square + s_high * (s + s_high)) +
                                                 fourth * s * (even + square * odd));
    double8 top = NAME(leading)(head + tail, 26), high = top * scale_high;
    double8 low = (head - top + tail) * (scale_high + scale_low) + top * scale_low;
    double8 whole = NAME(leading)(k + high + low, 26);
    *rest = k - whole + high + low;
    return whole;
}

/* 2^(high + low), for a result that is a normal number. It is rounded only once. */
INLINE double8 NAME(long_exp2)(double8 high, double8 low)
{
    const double shifter = 0x1.8p52, ln2_high = 0x1.62e42f8p-1, ln2_low = 0x1.be8e7bcd5e4f2p-27;
    double8 shifted = high + low + shifter, part = high - (shifted - shifter);
    double8 top = NAME(leading)(part + low, 26), r_high = top * ln2_high;
    double8 r_low = (part - top + low) * LN2 + top * ln2_low, r = r_high + r_low;
    double factorial = 6227020800.0; /* 13! */
    double8 square = r * r, series[2];
    UNROLLED (int term = 13; term >= 2; factorial /= term--)
        series[term % 2] =
            term >= 12 ? (double8)(1 / factorial) : series[term % 2] * square + 1 / factorial;
    double8 head = 1 + r_high;
    double8 tail = (1 - head + r_high) + r_low + square * (series[0] + r * series[1]);
    return (head + tail) * as_double8((as_ulong8(shifted) + BIAS) << 52);
}

/* The error is under one unit in the last place, and a power that a double can hold is exact. It
 * gives 0 where the base or the result is not a normal number. */
INLINE double8 NAME(usual_power)(double8 a, double8 y)
{
    const double shifter = 0x1.8p52;
    double8 size = fabs(a), log_low, log_high = NAME(long_log2)(size, &log_low);
    double8 y_high = NAME(leading)(y, 26), high = y_high * log_high;
    double8 low = (y - y_high) * log_high + y * log_low;
    double8 power = NAME(long_exp2)(high, low), shifted = y + shifter;
    double8 signed_power = as_double8(as_ulong8(power) | as_ulong8(shifted) << 63);
    long8 is_usual = (size >= DBL_MIN) & (size <= DBL_MAX) & (fabs(y) < 0x1p51) &
                     (fabs(high + low) < (double)(BIAS - 2));
    power = a > 0.0 ? power : shifted - shifter == y ? signed_power : (double8)NAN;
    return is_usual ? power : (double8)0;
}

/* That is several times as fast as a CPU driver's function, which gets only the other lanes, and
 * those one at a time: see driver/README.md. */
INLINE void NAME(power_of_lanes)(REAL *out, const REAL *a, const REAL *exponent)
{
    WIDE2(NAME(usual_power), out, a, exponent);
    int any_left = 0;
    EACH_LANE (l)
        any_left |= out[l] == 0;
    _Pragma("nounroll") for (int l = 0; any_left && l < LANES; l++) if (out[l] == 0) out[l] =
        pow(a[l], exponent[l]);
}

#elif !GPU_SHAPE && defined cl_khr_fp64

/* A double's logarithm has all the bits that a float's power needs. This is several times as fast
 * as a CPU driver's function. */
INLINE float8 NAME(power_by_doubles)(float8 a, float8 y)
{
    float8 size = convert_float8(exp2(convert_double8(y) * log2(convert_double8(fabs(a)))));
    int8 whole = convert_int8(fabs(y) < 0x1p24f ? y : (float8)0);
    int8 is_whole = (convert_float8(whole) == y) | (fabs(y) >= 0x1p24f);
    size = (y == 0) | (a == 1) | ((a == -1) & is_whole) ? (float8)1 : size;
    float8 power = as_float8(as_int8(size) | (as_int8(a) & (whole << 31) & is_whole));
    return (a < 0) & (a > -INFINITY) & ~is_whole ? (float8)NAN : power;
}

INLINE void NAME(power_of_lanes)(REAL *out, const REAL *a, const REAL *exponent)
{
    WIDE2(NAME(power_by_doubles), out, a, exponent);
}

#else

INLINE void NAME(power_of_lanes)(REAL *out, const REAL *a, const REAL *exponent)
{
    WIDE2(pow, out, a, exponent);
}

#endif

/* The exponent is an argument, the same in every lane, so the common ones are found at run time. */
INLINE void NAME(power_by_scalar)(REAL *out, const REAL *a, const REAL *exponent)
{
    if (exponent[0] == 2) {
        EACH_LANE (l)
            out[l] = a[l] * a[l];
    } else if (exponent[0] == 3) {
        EACH_LANE (l)
            out[l] = a[l] * a[l] * a[l];
    } else if (exponent[0] == 4) {
        EACH_LANE (l)
            out[l] = (a[l] * a[l]) * (a[l] * a[l]);
    } else if (exponent[0] == 0.5f) {
        EACH_LANE (l)
            out[l] = sqrt(a[l]);
    } else if (exponent[0] == 1) {
        EACH_LANE (l)
            out[l] = a[l];
    } else if (exponent[0] == -1) {
        EACH_LANE (l)
            out[l] = 1 / a[l];
    } else {
        NAME(power_of_lanes)(out, a, exponent);
    }
}

#if REAL_BITS == 32 && !GPU_SHAPE && defined cl_khr_fp64

/* sin(a + turns * pi) for |a| < 2^23, as a Taylor series in doubles, which then rounds to within
 * 0.52 units in the last place. It is several times as fast as a CPU driver's function. */
INLINE float8 NAME(shifted_sine)(float8 a, double turns)
{
    const double shifter = 0x1.8p52, pi_high = 0x1.921fb54p1, pi_low = 0x1.10b4611a62633p-29;
    double8 x = convert_double8(a), shifted = x * M_1_PI + turns + shifter;
    double8 k = shifted - shifter - turns, r = x - k * pi_high - k * pi_low;
    double8 z = r * r, square = z * z;
    double8 series =
        (1 - z * (1.0 / 6)) +
        square * ((1.0 / 120 - z * (1.0 / 5040)) +
                  square * ((1.0 / 362880 - z * (1.0 / 39916800)) + square * (1.0 / 6227020800)));
    return convert_float8(as_double8(as_ulong8(r * series) ^ as_ulong8(shifted) << 63));
}

#define clr_tame_sin_float(a) clr_shifted_sine_float(a, 0)
#define clr_tame_cos_float(a) clr_shifted_sine_float(a, 0.5)

#elif REAL_BITS == 32

#define clr_tame_sin_float sin
#define clr_tame_cos_float cos

#endif

#if REAL_BITS == 64 || GPU_SHAPE
#define PERIODIC(name, f, of_tame)                                                                 \
    INLINE void NAME(name)(REAL * out, const REAL *a)                                              \
    {                                                                                              \
        WIDE1(f, out, a);                                                                          \
    }
#else
/* In one CPU driver, a lane of a float vector that is large, infinite or NaN spoils the sine,
 * cosine and tangent of the small lanes beside it. Such a lane is computed by itself. */
#define PERIODIC(name, f, of_tame)                                                                 \
    INLINE void NAME(name)(REAL * out, const REAL *a)                                              \
    {                                                                                              \
        REAL tame[LANES];                                                                          \
        int any_large = 0;                                                                         \
        EACH_LANE (l) {                                                                            \
            tame[l] = fabs(a[l]) < 0x1p23f ? a[l] : 0;                                             \
            any_large |= !(fabs(a[l]) < 0x1p23f);                                                  \
        }                                                                                          \
        WIDE1(of_tame, out, tame);                                                                 \
        _Pragma("nounroll") for (int l = 0; any_large && l < LANES; l++) if (tame[l] != a[l])      \
            out[l] = f(a[l]);                                                                      \
    }
#endif

PERIODIC(sin_of_lanes, sin, clr_tame_sin_float)
PERIODIC(cos_of_lanes, cos, clr_tame_cos_float)
PERIODIC(tan_of_lanes, tan, tan)
#undef PERIODIC

#if GPU_SHAPE

INLINE REAL NAME(exp)(REAL a)
{
    return exp(a);
}

#else

/* A CPU's compiler vectorises this along with the work around it, which it cannot do with the
 * built-in function. a = k ln 2 + r, and exp(r) is its Taylor series. The error is about one unit
 * in the last place. */
INLINE REAL NAME(exp)(REAL a)
{
#if REAL_BITS == 64
    const REAL limit = 750, shifter = 0x1.8p52, log2_e = M_LOG2E;
    const REAL ln2_high = 0x1.62e42fefp-1, ln2_low = 0x1.473de6af278edp-34;
    enum { TERMS = 13 };
#define POWER_OF_TWO(shifted) as_double((as_ulong(shifted) + 1023) << 52)
#else
    const REAL limit = 105, shifter = 0x1.8p23f, log2_e = M_LOG2E_F;
    const REAL ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
    enum { TERMS = 7 };
#define POWER_OF_TWO(shifted) as_float((as_uint(shifted) + 127) << 23)
#endif
    REAL x = a > limit ? limit : a < -limit ? -limit : a;
    /* Adding the shifter rounds to a whole number, which is then in the sum's low bits. */
    REAL k = x * log2_e + shifter - shifter, r = x - k * ln2_high - k * ln2_low;
    /* The even and the odd terms are summed apart, so that each waits for fewer steps. */
    REAL factorial = 1, square = r * r, series[2];
    UNROLLED (int term = 2; term <= TERMS; term++)
        factorial *= term;
    UNROLLED (int term = TERMS; term >= 2; factorial /= term--)
        series[term % 2] =
            term >= TERMS - 1 ? 1 / factorial : series[term % 2] * square + 1 / factorial;
    /* Two factors reach the subnormal numbers and infinity, where one could not. */
    REAL first = k * (REAL)0.5f + shifter, second = k - (first - shifter) + shifter;
    return (1 + (r + square * (series[0] + r * series[1]))) * POWER_OF_TWO(first) *
           POWER_OF_TWO(second);
#undef POWER_OF_TWO
}

#endif

INLINE REAL NAME(clip)(REAL a, REAL low, REAL high)
{
    REAL raised = (a > low) | (a != a) ? a : low;
    return (raised < high) | (raised != raised) ? raised : high;
}

/* The next few work on the bits, which a CPU's compiler vectorises, unlike the built-in functions.
 */
INLINE REAL NAME(spacing)(REAL a)
{
    REAL from = a == 0 ? 0 : a;
    return isfinite(a) ? AS_REAL(AS_WORD(from) + 1) - from : NAN;
}

INLINE REAL NAME(two_to)(int exponent)
{
    return AS_REAL((WORD)(exponent + BIAS) << FRACTION_BITS);
}

INLINE int NAME(stored_exponent)(REAL a)
{
    return (int)(AS_WORD(fabs(a)) >> FRACTION_BITS);
}

/* A subnormal number is scaled by 2 ** 64, so that it has a leading bit. */
INLINE REAL NAME(normalized)(REAL a)
{
    return NAME(stored_exponent)(a) ? a : a * 0x1p64f;
}

INLINE int NAME(exponent)(REAL a)
{
    int stored = NAME(stored_exponent)(NAME(normalized)(a)) - (NAME(stored_exponent)(a) ? 0 : 64);
    return (a != 0) & (fabs(a) < INFINITY) ? stored - (BIAS - 1) : 0;
}

INLINE REAL NAME(mantissa)(REAL a)
{
    WORD rest = AS_WORD(NAME(normalized)(a)) & ~AS_WORD((REAL)INFINITY);
    return (a != 0) & (fabs(a) < INFINITY) ? AS_REAL(rest | AS_WORD((REAL)0.5f)) : a;
}

/* The exponent is a whole number. Only the last product can round, or overflow. */
INLINE REAL NAME(ldexp)(REAL a, REAL exponent)
{
    REAL limited = exponent > 4096 ? 4096 : exponent < -4096 ? -4096 : exponent;
    int total = clamp(NAME(exponent)(a) + (int)limited, -BIAS - 64, BIAS + 64);
    return NAME(mantissa)(a) * NAME(two_to)(total / 2) * NAME(two_to)(total - total / 2);
}

/* log(1 + t) for t from 0 to 1, as the series of 2 atanh(s), which a CPU's compiler vectorises. */
INLINE REAL NAME(log1p_of_fraction)(REAL t)
{
    enum { TERMS = FRACTION_BITS / 3 };
    REAL twice_s = t / (1 + t / 2), square = twice_s * twice_s / 4, series = 0;
    UNROLLED (int term = TERMS; term >= 1; term--)
        series = (series + (REAL)1 / (2 * term + 1)) * square;
    return twice_s + twice_s * series;
}

/* Equal infinities have no difference. */
INLINE REAL NAME(logaddexp)(REAL a, REAL b)
{
    REAL gap = a == b ? 0 : fabs(a - b);
    return (a > b ? a : b) + NAME(log1p_of_fraction)(NAME(exp)(-gap));
}

INLINE REAL NAME(logaddexp2)(REAL a, REAL b)
{
    REAL gap = a == b ? 0 : fabs(a - b);
    int whole = gap < 2 * BIAS - 2 ? (int)gap : 2 * BIAS - 2;
    REAL ratio =
        NAME(exp)((whole - gap) * LN2) * NAME(two_to)(-whole / 2) * NAME(two_to)(whole / 2 - whole);
    return (a > b ? a : b) + (a == b ? 1 : NAME(log1p_of_fraction)(ratio) * (1 / LN2));
}

INLINE void NAME(sinc_of_lanes)(REAL *out, const REAL *a)
{
    REAL angle[LANES];
    EACH_LANE (l)
        angle[l] = PI * a[l];
    NAME(sin_of_lanes)(out, angle);
    EACH_LANE (l)
        out[l] = angle[l] == 0 ? 1 : out[l] / angle[l];
}

INLINE REAL NAME(deg2rad)(REAL a)
{
    return a * (PI / 180);
}

INLINE REAL NAME(rad2deg)(REAL a)
{
    return a * (180 / PI);
}

#undef PI
#undef LN2
#undef WORD
#undef AS_WORD
#undef AS_REAL
#undef FRACTION_BITS
#undef BIAS
