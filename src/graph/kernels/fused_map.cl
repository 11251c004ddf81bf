/* A stage without a reduction: its body runs once for each piece. */

#define ALL_PIECES ((Count)PLAN(0))
#define SHARE PLAN(1)

/* In a walk, `carried` is what the turn before left in registers, and `ends` is ENDS_OF_WALK. */
INLINE void OWN(run)(Words w, MEMORY, Count group, OWN(Totals) * carried, int ends)
{
    Index at[NDIM + 1];
#if GPU_SHAPE
    /* Neighbouring work-items take neighbouring pieces. In a sequence, one group takes them all. */
    Count number = group * GROUP + (Count)get_local_id(0);
    for (; number < ALL_PIECES; number += GROUP) {
        OWN(locate)(at, w, 0, NDIM, number);
        int count = OWN(count_lanes)(at, w);
        if (LANE_STEP == 1 || count > 0) OWN(phase0)(w, memory, at, count, carried, ends);
        if (!IN_SEQUENCE) break;
    }
#else
    /* Each work-item walks one contiguous share. */
    long first = group * SHARE;
    OWN(locate)(at, w, 0, NDIM, first);
    for (long left = min(SHARE, (long)ALL_PIECES - first); left > 0; left--) {
        OWN(map_piece)(w, memory, at, OWN(count_lanes)(at, w));
        OWN(advance)(at, w, 0, NDIM, 1);
    }
#endif
}

#undef ALL_PIECES
#undef SHARE
