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

/* A position that is wrapped into a box is nearly always in it already, and fmod is slow. */
INLINE REAL NAME(remainder)(REAL a, REAL b)
{
    REAL rest = a;
    if (!(fabs(a) < fabs(b))) rest = fmod(a, b);
    if (rest == 0) return copysign((REAL)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* From the exact remainder, so that it agrees with %, which floor(a / b) would not. */
INLINE REAL NAME(floor_divide)(REAL a, REAL b)
{
    if (b == 0) return a / b;
    REAL rest = fmod(a, b);
    REAL quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0) return copysign((REAL)0, a / b);
    REAL whole = floor(quotient);
    return quotient - whole > 0.5f ? whole + 1 : whole;
}

/* In one CPU driver, a base that is zero, subnormal, infinite or NaN spoils the power in another
 * lane of a double8 (see driver/README.md). Such a base is replaced there, and raised by itself. */
INLINE void NAME(power_of_lanes)(REAL *out, const REAL *a, const REAL *exponent)
{
#if REAL_BITS == 64 && !GPU_SHAPE
    REAL tame[LANES];
    int any_extreme = 0;
    EACH_LANE (l) {
        bool is_extreme = !((fabs(a[l]) > 0x1p-1000) & (fabs(a[l]) < 0x1p1000));
        tame[l] = is_extreme ? 1 : a[l];
        any_extreme |= is_extreme;
    }
    WIDE2(pow, out, tame, exponent);
    _Pragma("nounroll") for (int l = 0; any_extreme && l < LANES; l++) if (tame[l] != a[l]) out[l] =
        pow(a[l], exponent[l]);
#else
    WIDE2(pow, out, a, exponent);
#endif
}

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

/* In one CPU driver, a lane of a float vector that is large, infinite or NaN spoils the sine,
 * cosine and tangent of the small lanes beside it. Such a lane is computed by itself. */
#ifndef clr_periodic
#define clr_periodic(f, out, a)                                                                    \
    if (GPU_SHAPE || sizeof *a != sizeof(float)) {                                                 \
        WIDE1(f, out, a);                                                                          \
    } else {                                                                                       \
        __typeof__(+*a) tame[LANES];                                                               \
        int any_large = 0;                                                                         \
        EACH_LANE (l) {                                                                            \
            tame[l] = fabs(a[l]) < 0x1p23f ? a[l] : 0;                                             \
            any_large |= !(fabs(a[l]) < 0x1p23f);                                                  \
        }                                                                                          \
        WIDE1(f, out, tame);                                                                       \
        _Pragma("nounroll") for (int l = 0; any_large && l < LANES; l++) if (tame[l] != a[l])      \
            out[l] = f(a[l]);                                                                      \
    }
#endif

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

INLINE REAL NAME(logaddexp)(REAL a, REAL b)
{
    if (a == b) return a + LN2;
    return (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

INLINE REAL NAME(logaddexp2)(REAL a, REAL b)
{
    if (a == b) return a + 1;
    return (a > b ? a : b) + log1p(exp2(-fabs(a - b))) * (1 / LN2);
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

INLINE REAL NAME(sinc)(REAL a)
{
    return a == 0 ? 1 : sin(PI * a) / (PI * a);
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
