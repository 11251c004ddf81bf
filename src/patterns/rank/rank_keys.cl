/* What the rank kernels share: elements as ordered keys, the ranks that a pick needs, and the
 * result that it makes of them. Needs Bits, Key, Real and, where results blend, Blend. */

typedef struct {
    long rows, inner, outer_stride, inner_stride; /* strides count elements */
    long length, step;
    long picks;
    ulong only_pick; /* more than one are in a workspace */
    long method, nan_rule, in_float32;
    long share;    /* what a group takes: rows, or elements of a long row */
    long tiles;    /* groups for each long row, or else 0 */
    long capacity; /* candidates for each search of a long row */
    long pass;
} Plan;
DEFINE_ARGUMENTS;

enum { ELEMENTS, RESULTS, PICKS, CANDIDATES, SEARCHES, TOTALS, SUMMARIES, SCRATCH };
enum { NAN_IS_LAST, NAN_SPREADS, NAN_IS_SKIPPED };
/* As claret_quantile_method, and the two that rank.h adds. */
enum {
    LINEAR,
    LOWER,
    HIGHER,
    NEAREST,
    INVERTED_CDF,
    CLOSEST_OBSERVATION,
    MIDPOINT,
    AVERAGED_INVERTED_CDF,
    INTERPOLATED_INVERTED_CDF,
    HAZEN,
    WEIBULL,
    MEDIAN_UNBIASED,
    NORMAL_UNBIASED,
    MEDIAN,
    RANK
};

#define KEY_BITS (8 * (int)sizeof(Bits))
#define SIGN ((Key)1 << (KEY_BITS - 1))
#define LAST_KEY ((Key)(SIGN - 1 + SIGN))

/* Keys are unsigned, in the elements' order, and lose nothing. Floats are turned round so that -inf
 * is 0, which puts the NaNs of both signs last. The macros take vectors too. */
#if EXPONENT_BITS
#define MANTISSA ((SIGN >> EXPONENT_BITS) - 1)
#define TO_KEY(bits) ((((bits) ^ (-((bits) >> (KEY_BITS - 1)) | SIGN)) - MANTISSA) & LAST_KEY)
#define LAST_NUMBER (LAST_KEY - 2 * MANTISSA)
#define NAN_KEY (LAST_NUMBER + MANTISSA / 2 + 1)
INLINE Bits bits_of(Key key)
{
    key += MANTISSA;
    return key & SIGN ? key ^ SIGN : ~key;
}
#else
#define TO_KEY(bits) ((bits) ^ (IS_SIGNED ? SIGN : (Key)0))
#define LAST_NUMBER LAST_KEY
#define NAN_KEY LAST_KEY
INLINE Bits bits_of(Key key)
{
    return TO_KEY(key);
}
#endif

INLINE Key key_of(Key bits)
{
    return TO_KEY(bits);
}

INLINE global const Bits *find_row(const Plan *plan, const Operands *operands, long row)
{
    global const Bits *first = WORKSPACE(const Bits, ELEMENTS);
    if (plan->inner == plan->rows) return first + row * plan->inner_stride;
    return first + row / plan->inner * plan->outer_stride + row % plan->inner * plan->inner_stride;
}

/* A place in a sorted row: a rank, and how far it lies towards the next. */
typedef struct {
    long rank;
    Real weight;
    bool needs_next, is_nan;
} Position;

#if HAS_FLOAT64
/* count * q + (alpha + q * slope) - shift, with NumPy's roundings. */
INLINE Position scale(const Plan *plan, long count, ulong pick, Real alpha, Real slope, int shift)
{
    double q = as_double(pick);
    double index = plan->in_float32
                       ? (float)count * (float)q + ((float)alpha + (float)q * (float)slope) - shift
                       : count * q + (alpha + q * slope) - shift;
    long whole = (long)index - ((long)index > index);
    return (Position){whole, index - whole};
}
#else
/* A float cannot hold the index. So q has 63 bits after the point here, and the index 24. */
INLINE Position scale(const Plan *plan, long count, ulong pick, Real alpha, Real slope, int shift)
{
    ulong halves = mul_hi((ulong)count, pick) << 26 | (count * pick) >> 38;
    long index = (long)((halves + 1) / 2) + (long)((alpha + pick * 0x1p-63F * slope) * 0x1p24F);
    return (Position){(index >> 24) - shift, (index & 0xffffff) * 0x1p-24F};
}
#endif

/* Hyndman and Fan's definitions, and NumPy's four ways to round the linear one. */
INLINE Position place_quantile(const Plan *plan, long count, ulong pick)
{
    int method = plan->method;
    bool is_linear = method <= NEAREST || method == MIDPOINT;
    Real alpha = method == HAZEN                 ? 0.5F
                 : method == MEDIAN_UNBIASED     ? (Real)1 / 3
                 : method == NORMAL_UNBIASED     ? 0.375F
                 : method == CLOSEST_OBSERVATION ? -0.5F
                                                 : 0;
    Position at = scale(plan, count - is_linear, pick, alpha,
                        method >= HAZEN ? 1 - alpha - alpha : 0, !is_linear);
    bool is_whole = at.weight == 0, is_odd = at.rank & 1;
    if (method == HIGHER || method == INVERTED_CDF) at.rank += !is_whole;
    if (method == NEAREST) at.rank += at.weight > 0.5F || (at.weight == 0.5F && is_odd);
    if (method == CLOSEST_OBSERVATION) at.rank += !(is_whole && is_odd);
    if (method == MIDPOINT) at.weight = is_whole ? 0 : 0.5F;
    if (method == AVERAGED_INVERTED_CDF) at.weight = is_whole ? 0.5F : 1;
    at.needs_next = (method == LINEAR || method >= MIDPOINT) && at.rank >= 0 && at.rank < count - 1;
    at.rank = clamp(at.rank, 0L, count - 1);
    return at;
}

INLINE Position find_position(const Plan *plan, const Operands *operands, long pick, long nans)
{
    long count = plan->length - (plan->nan_rule == NAN_IS_SKIPPED ? nans : 0);
    if (!count || (nans && plan->nan_rule == NAN_SPREADS)) return (Position){.is_nan = true};
    if (plan->method == MEDIAN) return (Position){(count - 1) / 2, 0, count % 2 == 0};
    ulong given = plan->picks > 1 ? WORKSPACE(const ulong, PICKS)[pick] : plan->only_pick;
    return plan->method == RANK ? (Position){given} : place_quantile(plan, count, given);
}

#if BLEND_BYTES
INLINE float to_half_precision(float value)
{
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return vload_half(0, (const half *)&bits);
}

INLINE Blend value_of(Key key)
{
    Bits bits = bits_of(key);
#if EXPONENT_BITS == 5
    return vload_half(0, (const half *)&bits);
#else
    return AS_ELEMENT(bits);
#endif
}

/* As in NumPy it has the elements' precision, but that of integers cannot overflow. */
INLINE Blend difference(Key lower, Key upper)
{
#if EXPONENT_BITS == 5
    return to_half_precision(value_of(upper) - value_of(lower));
#elif EXPONENT_BITS
    return AS_ELEMENT(bits_of(upper)) - AS_ELEMENT(bits_of(lower));
#else
    return upper - lower;
#endif
}

#define ROUNDED(x) (BLEND_BYTES == 2 ? to_half_precision(x) : (Blend)(x))

INLINE Blend blend(const Plan *plan, Position at, Key lower, Key upper)
{
    Blend a = value_of(lower), b = value_of(upper), width = difference(lower, upper);
    if (plan->method == MEDIAN) return at.needs_next ? (a + b) / 2 : a;
    /* From the nearer end, so that both ends are exact. */
    return at.weight < 0.5F ? a + ROUNDED(width * ROUNDED(at.weight))
                            : b - ROUNDED(width * ROUNDED(1 - at.weight));
}
#endif

/* `next` is the key after `key` in order, and counts only if the position needs it. */
INLINE void write_result(const Plan *plan, const Operands *operands, long place, Position at,
                         Key key, Key next)
{
    key = at.is_nan ? NAN_KEY : key;
    next = at.needs_next ? next : key;
#if !BLEND_BYTES
    WORKSPACE(Bits, RESULTS)[place] = bits_of(key);
#elif BLEND_BYTES == 2
    vstore_half_rte(blend(plan, at, key, next), place, WORKSPACE(half, RESULTS));
#else
    WORKSPACE(Blend, RESULTS)[place] = blend(plan, at, key, next);
#endif
}
