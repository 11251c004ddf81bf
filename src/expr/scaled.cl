/* The reducer of products of floats, given Value, Real, one, multiply and magnitude. A partial
 * product is kept near 1, beside a count of the powers of STEP that were taken out. So it neither
 * overflows nor vanishes, in whatever order the factors are combined. Scaling by STEP is exact. */

#if IS_DOUBLE
#define STEP 0x1p700
#define BOUND 0x1p400
#else
#define STEP 0x1p100f
#define BOUND 0x1p50f
#endif
#define MOST_STEPS (1 << 29)

/* A CPU's compiler vectorises only a struct whose fields have one width. */
#if IS_DOUBLE && !GPU_SHAPE
#define Steps long
#else
#define Steps int
#endif

typedef struct {
    Value value;
    Steps steps;
#if HAS_TWO_PARTS && defined CLR_FRAGILE_STRUCT_CASTS
    int unused; /* one compiler garbles this struct if its padding is left unnamed */
#endif
} Total;

/* One step brings any number within the bound, and any product of two that are. */
INLINE Total rescaled(Value value, Steps steps)
{
    Real size = magnitude(value);
    Steps more = (size > BOUND) - (size < 1 / BOUND);
    Real factor = more > 0 ? 1 / STEP : more < 0 ? STEP : 1;
    return (Total){value * factor, min(max(steps + more, (Steps)-MOST_STEPS), (Steps)MOST_STEPS)};
}

INLINE Total scaled(Value value)
{
    return rescaled(value, 0);
}

INLINE Total neutral(void)
{
    return (Total){one(), 0};
}

INLINE Total combine(Total a, Total b)
{
    return rescaled(multiply(a.value, b.value), a.steps + b.steps);
}

/* Three steps take any value past the range of its type. */
INLINE Value unscaled(Total total)
{
    Real factor = total.steps > 0 ? STEP : 1 / STEP;
    UNROLLED (uint step = 0; step < 3; step++)
        total.value *= step < abs(total.steps) ? factor : 1;
    return total.value;
}

#undef STEP
#undef BOUND
#undef MOST_STEPS
#undef Steps
