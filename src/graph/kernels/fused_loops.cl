/* Coordinates in one stage's loops. Each loop is cut into pieces, which are single elements except
 * along PACKED_LOOP. There a piece is up to WIDTH elements that are LANE_STEP apart. */

INLINE void OWN(locate)(Index *at, Words w, int first, int end, Count number)
{
    UNROLLED (int loop = NDIM - 1; loop >= 0; loop--) {
        if (loop < first || loop >= end) continue;
#if WIDE_INDEX
        Count rest = loop == first ? 0 : number / PIECES(loop);
#else
        /* The host gives a multiplier, with a shift above it, that divides any 31 bits exactly. */
        Count rest = loop == first ? 0
                                   : (Count)((ulong)number * (uint)RECIPROCAL(loop) >> 31) >>
                                         (uint)(RECIPROCAL(loop) >> 32);
#endif
        Count piece = number - rest * PIECES(loop);
        at[loop] = loop != PACKED_LOOP
                       ? piece
                       : piece / LANE_STEP * (LANE_STEP * WIDTH) + piece % LANE_STEP;
        number = rest;
    }
}

/* Moves on by one piece, or along the last of these loops by `steps` of them. */
INLINE void OWN(advance)(Index *at, Words w, int first, int end, Index steps)
{
    bool carries = true;
    UNROLLED (int loop = NDIM - 1; loop >= 0; loop--) {
        if (loop < first || loop >= end || !carries) continue;
        at[loop] += (loop == PACKED_LOOP ? WIDTH : 1) * (loop == end - 1 ? steps : 1);
        carries = loop > first && at[loop] >= EXTENT(loop);
        if (carries) at[loop] = 0;
    }
}

/* The lanes of the piece at these coordinates, which may be zero or less. */
INLINE int OWN(count_lanes)(const Index *at, Words w)
{
    return (int)min((EXTENT(LANE_LOOP) - at[LANE_LOOP] + LANE_STEP - 1) / LANE_STEP, (Index)WIDTH);
}

#if !GPU_SHAPE && KEPT == NDIM
/* Lanes in the stage's interior are run together, and the others one by one; see interior.c. */
INLINE void OWN(map_piece)(Words w, MEMORY, Index *at, int count)
{
#if INTERIOR_WORD
    const Index start = at[LANE_LOOP], end = start + count;
    const Index low = w[INTERIOR_WORD + 2 * LANE_LOOP];
    Index high = min(end, low + w[INTERIOR_WORD + 2 * LANE_LOOP + 1]);
    UNROLLED (int loop = 0; loop < NDIM; loop++)
        if (loop != LANE_LOOP && !WITHIN(at[loop], INTERIOR_WORD + 2 * loop)) high = low;
    ROLLED_FOR (; at[LANE_LOOP] < end;) {
        if (low <= at[LANE_LOOP] && at[LANE_LOOP] < high) {
            OWN(phase0)(w, memory, at, high - at[LANE_LOOP], 0, IN_INTERIOR);
            at[LANE_LOOP] = high;
        } else {
            OWN(phase0)(w, memory, at, 1, 0, 0);
            at[LANE_LOOP]++;
        }
    }
    at[LANE_LOOP] = start;
#else
    OWN(phase0)(w, memory, at, count, 0, 0);
#endif
}
#endif
