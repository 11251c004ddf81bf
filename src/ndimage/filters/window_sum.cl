/* A window's weighted sum. Terms are added in SciPy's order, since a result that is cut to an
 * integer shows the last bit. */
#define ENTRY window_sum
#define JOIN(a, b) ((a) + (b))

INLINE void combine(Pack *sums, const Taps *taps, const Plan *plan)
{
    int count = plan->taps;
    EACH_PACK (p)
        sums[p] = 0;
    if (plan->pairing) {
        VALUE sign = (int)plan->pairing;
        EACH_PACK (p)
            sums[p] = TAP(taps, p, taps->offsets[0]) * taps->weights[0];
        for (int t = 1; t < count; t += 2) {
            int first = taps->offsets[t], second = taps->offsets[t + 1];
            VALUE weight = taps->weights[t];
            EACH_PACK (p)
                sums[p] += (TAP(taps, p, first) + sign * TAP(taps, p, second)) * weight;
        }
    } else {
        for (int t = 0; t < count; t++) {
            int offset = taps->offsets[t];
            VALUE weight = taps->weights[t];
            if (plan->skips_tiny && !(fabs(weight) > 0x1p-52f)) continue;
            EACH_PACK (p)
                sums[p] += TAP(taps, p, offset) * weight;
        }
    }
    if (plan->divisor > 1)
        EACH_PACK (p)
            sums[p] /= (VALUE)plan->divisor;
}
