/* Combines each line of a dense (outer, LENGTH, INNER) array from left to right. */

#define LENGTH ((long)scalars[0])
#define INNER ((long)scalars[1])
#define KEEPS_STEPS scalars[2]
#define VALUES POINTER(const Value, 0)
#define RESULTS POINTER(Value, 1)
#define MASK POINTER(const uchar, 2)    /* may be null */
#define INITIAL POINTER(const Value, 3) /* may be null */

#if GPU_SHAPE

enum { STEPS_IN_FLIGHT = 8 };
/* The steps that this launch takes. It goes on from the totals that the one before has left. */
#define FROM ((long)scalars[3])
#define TO ((long)scalars[4])

/* Lines are often too few to hide the memory's latency, so each loads several steps at once. */
INLINE void element(const ulong *scalars, const long *outer, const long *column)
{
    long first = *outer * LENGTH * INNER + *column, end = first + TO * INNER;
    long start = first + max(FROM, INITIAL ? 0L : 1L) * INNER;
    Value total = FROM      ? RESULTS[KEEPS_STEPS ? start - INNER : *outer * INNER + *column]
                  : INITIAL ? *INITIAL
                            : VALUES[first];
    if (KEEPS_STEPS && !FROM) RESULTS[first] = total;
    for (long at = start; at < end; at += STEPS_IN_FLIGHT * INNER) {
        Value next[STEPS_IN_FLIGHT];
        int counts[STEPS_IN_FLIGHT];
        UNROLLED (int k = 0; k < STEPS_IN_FLIGHT; k++) {
            long place = min(at + k * INNER, end - INNER);
            next[k] = VALUES[place];
            counts[k] = at + k * INNER < end && (!MASK || MASK[place]);
        }
        UNROLLED (int k = 0; k < STEPS_IN_FLIGHT; k++) {
            if (counts[k]) total = combined(total, next[k]);
            if (counts[k] && KEEPS_STEPS) RESULTS[at + k * INNER] = total;
        }
    }
    if (!KEEPS_STEPS) RESULTS[*outer * INNER + *column] = total;
}

#else

/* One element of the walk takes FOLD neighbouring lines, and so reads whole cache lines. */
#define EACH_LINE(j) for (int j = 0; j < width; j++)

INLINE void element(const ulong *scalars, const long *outer, const long *column)
{
    int width = FOLD == 1 ? 1 : min((long)FOLD, INNER - *column);
    long first = *outer * LENGTH * INNER + *column, end = first + LENGTH * INNER;
    Value total[FOLD];
    EACH_LINE (j)
        total[j] = INITIAL ? *INITIAL : VALUES[first + j];
    if (KEEPS_STEPS) {
        EACH_LINE (j)
            RESULTS[first + j] = total[j];
        for (long at = first + INNER; at < end; at += INNER)
            EACH_LINE (j)
                RESULTS[at + j] = total[j] = combined(total[j], VALUES[at + j]);
        return;
    }
    if (MASK) {
        for (long at = first; at < end; at += INNER)
            EACH_LINE (j)
                if (MASK[at + j]) total[j] = combined(total[j], VALUES[at + j]);
    } else {
        for (long at = INITIAL ? first : first + INNER; at < end; at += INNER)
            EACH_LINE (j)
                total[j] = combined(total[j], VALUES[at + j]);
    }
    EACH_LINE (j)
        RESULTS[*outer * INNER + *column + j] = total[j];
}

#endif
