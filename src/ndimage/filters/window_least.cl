/* A window's least value. The greatest is the least in the reverse order. */
#define ENTRY window_least

#if KEYS
#define JOIN(a, b) LESSER(a, b)

INLINE void combine(Pack *least, const Taps *taps, const Plan *plan)
{
    /* With no taps at all, a bool is true. Its reversed keys are 255 and 254. */
    EACH_PACK (p)
        least[p] = plan->taps ? TAP(taps, p, taps->offsets[0]) : (Pack)(VALUE)(plan->flip | 1);
    for (int t = 1; t < (int)plan->taps; t++) {
        int offset = taps->offsets[t];
        EACH_PACK (p) {
            Pack value = TAP(taps, p, offset);
            least[p] = LESSER(least[p], value);
        }
    }
}
#else
/* Each tap has a height. */
INLINE void combine(Pack *least, const Taps *taps, const Plan *plan)
{
    VALUE sign = plan->flip ? -1 : 1;
    EACH_PACK (p)
        least[p] = INFINITY;
    for (int t = 0; t < (int)plan->taps; t++) {
        int offset = taps->offsets[t];
        VALUE height = taps->weights[t];
        EACH_PACK (p) {
            Pack value = sign * (TAP(taps, p, offset) + height);
            least[p] = value < least[p] || value != value ? value : least[p];
        }
    }
    EACH_PACK (p)
        least[p] *= sign;
}
#endif
