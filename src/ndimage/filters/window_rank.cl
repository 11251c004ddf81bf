/* The key of a given rank in a window, without branches that would part the lanes. */
#define ENTRY window_rank

#if NETWORK_INPUTS
/* A small window goes through a sorting network in registers. The host writes NETWORK, with only
 * the comparisons that the rank depends on. */
#define ORDER(i, j)                                                                                \
    {                                                                                              \
        Pack lesser = LESSER(keys[i], keys[j]);                                                    \
        keys[j] = GREATER(keys[i], keys[j]);                                                       \
        keys[i] = lesser;                                                                          \
    }

INLINE void combine(Pack *selected, const Taps *taps, const Plan *plan)
{
    EACH_PACK (p) {
        Pack keys[NETWORK_INPUTS];
        UNROLLED (int t = 0; t < NETWORK_INPUTS; t++)
            keys[t] = TAP(taps, p, taps->offsets[t]);
        NETWORK
        selected[p] = keys[NETWORK_RANK];
    }
}
#else
/* A large one is searched: each round counts the keys up to the middle of the range that holds the
 * answer, and shrinks that range to the keys on one side. Nothing is moved, and the rounds are
 * about as many as the count has bits, and never more than a key has. */
INLINE void combine(Pack *selected, const Taps *taps, const Plan *plan)
{
    int count = plan->taps;
    Pack low = TAP(taps, 0, taps->offsets[0]), high = low;
    for (int t = 1; t < count; t++) {
        Pack key = TAP(taps, 0, taps->offsets[t]);
        low = LESSER(low, key);
        high = GREATER(high, key);
    }
    while (ANY_LANE(low < high)) {
        Pack middle = (low & high) + ((low ^ high) >> 1), below = low, above = high, counted = 0;
#pragma unroll 4
        for (int t = 0; t < count; t++) {
            Pack key = TAP(taps, 0, taps->offsets[t]);
            counted = key <= middle ? counted + 1 : counted;
            below = key <= middle ? GREATER(below, key) : below;
            above = key <= middle ? above : LESSER(above, key);
        }
        Pack rank = (VALUE)plan->rank;
        /* Where the count just reaches the rank, the answer is the nearest key on that side. */
        low = counted <= rank ? above : counted == rank + 1 ? below : low;
        high = counted > rank ? below : counted == rank ? above : high;
    }
    selected[0] = low;
}
#endif
