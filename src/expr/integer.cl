/* NumPy's integer operations, for INTEGER. They are defined for every input. */

#define IS_MINUS_ONE(x) ((x) < 0 && (x) == (INTEGER)-1)
#define BITS (8 * sizeof(INTEGER))

/* Dividing by 0, or the least integer by -1, may trap. Branching around the division instead would
 * make a kernel with many of them slow to compile. */
INLINE INTEGER NAME(safe_divisor)(INTEGER b)
{
    return (b == 0) | IS_MINUS_ONE(b) ? 1 : b;
}

/* a / b, for a safe divisor. A CPU divides whole vectors of floats, but integers one by one. The
 * added half keeps the quotient clear of whole numbers, so that no rounding can reach one. */
INLINE INTEGER NAME(quotient)(INTEGER a, INTEGER b)
{
    if (!GPU_SHAPE && BITS <= 16) return (int)((a + (a < 0 ? -0.5f : 0.5f)) / b);
    return a / b;
}

INLINE INTEGER NAME(fmod)(INTEGER a, INTEGER b)
{
    INTEGER divisor = NAME(safe_divisor)(b);
    return a - NAME(quotient)(a, divisor) * divisor;
}

INLINE INTEGER NAME(remainder)(INTEGER a, INTEGER b)
{
    if (a >= 0 && a < b) return a; /* An index that is wrapped is nearly always in range. */
    INTEGER rest = NAME(fmod)(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE INTEGER NAME(floor_divide)(INTEGER a, INTEGER b)
{
    INTEGER divisor = NAME(safe_divisor)(b);
    INTEGER quotient =
        NAME(quotient)(a, divisor) - ((NAME(fmod)(a, b) != 0) & ((a < 0) != (b < 0)));
    return divisor == b ? quotient : (INTEGER)((UNSIGNED)a * (UNSIGNED)b);
}

INLINE INTEGER NAME(power)(INTEGER base, INTEGER exponent)
{
    UNSIGNED result = 1, square = base;
    for (UNSIGNED rest = exponent; rest; rest >>= 1) {
        if (rest & 1) result *= square;
        square *= square;
    }
    return (INTEGER)result;
}

INLINE UNSIGNED NAME(magnitude)(INTEGER a)
{
    return a < 0 ? 0 - (UNSIGNED)a : (UNSIGNED)a;
}

INLINE UNSIGNED NAME(gcd)(INTEGER first, INTEGER second)
{
    UNSIGNED a = NAME(magnitude)(first), b = NAME(magnitude)(second);
    while (b) {
        /* Dividing 32 bits is several times as fast as dividing 64. */
        UNSIGNED rest = (a | b) == (uint)(a | b) ? (uint)a % (uint)b : a % b;
        a = b;
        b = rest;
    }
    return a;
}

INLINE INTEGER NAME(lcm)(INTEGER a, INTEGER b)
{
    return (INTEGER)(NAME(magnitude)(a) / max(NAME(gcd)(a, b), (UNSIGNED)1) * NAME(magnitude)(b));
}

/* OpenCL wraps the count; NumPy shifts everything out. */
INLINE INTEGER NAME(left_shift)(INTEGER a, INTEGER count)
{
    return (UNSIGNED)count < BITS ? (INTEGER)((UNSIGNED)a << count) : 0;
}

INLINE INTEGER NAME(right_shift)(INTEGER a, INTEGER count)
{
    return (UNSIGNED)count < BITS ? a >> count : -(a < 0);
}

#undef IS_MINUS_ONE
#undef BITS
