/* Linear interpolation of Values between Real positions. The scalar is the table's length. The
 * pointers are to its positions, its values, and the results to its left and to its right. */

/* With NumPy's roundings. If the line from one end gives NaN, that from the other may not. */
INLINE Real blend_part(Real x, Real x0, Real x1, Real f0, Real f1)
{
    Real slope = IS_COMPLEX ? (f1 - f0) * (1 / (x1 - x0)) : (f1 - f0) / (x1 - x0);
    Real from_left = slope * (x - x0) + f0, from_right = slope * (x - x1) + f1;
    Real second = from_right != from_right && f0 == f1 ? f0 : from_right;
    return from_left == from_left ? from_left : second;
}

INLINE Value blend(Real x, Real x0, Real x1, Value f0, Value f1)
{
#if IS_COMPLEX
    return x != x ? (Value)(x, 0)
                  : (Value)(blend_part(x, x0, x1, f0.x, f1.x), blend_part(x, x0, x1, f0.y, f1.y));
#else
    return x != x ? x : blend_part(x, x0, x1, f0, f1);
#endif
}

/* Narrows `count` intervals from `first` on, to the one that holds each x. */
INLINE void search(long *place, const Real *x, global const Real *xp, long first, long count)
{
    EACH_LANE (l)
        place[l] = first;
    for (; count > 1; count -= count / 2) {
        EACH_LANE (l)
            place[l] += xp[place[l] + count / 2] <= x[l] ? count / 2 : 0;
    }
}

/* Positions that are asked for together often lie close, and then share most of a search. */
INLINE void search_together(long *place, const Real *x, global const Real *xp, long intervals)
{
    long first = 0, count = intervals;
#if !GPU_SHAPE
    Real least = INFINITY, greatest = -INFINITY;
    for (int l = 0; l < LANES; l++) {
        least = x[l] < least ? x[l] : least;
        greatest = x[l] > greatest ? x[l] : greatest;
    }
    for (; count > 1; count -= count / 2) {
        Real middle = xp[first + count / 2];
        if ((middle <= least) != (middle <= greatest)) break;
        first += middle <= least ? count / 2 : 0;
    }
#endif
    search(place, x, xp, first, count);
}

INLINE void element(const ulong *scalars, const Real *x, Value *out)
{
    global const Real *xp = POINTER(const Real, 0);
    global const Value *fp = POINTER(const Value, 1);
    const Value left = *POINTER(const Value, 2), right = *POINTER(const Value, 3);
    const long intervals = scalars[0] - 1;
    const Real first = xp[0], last = xp[intervals];
    const Value last_value = fp[intervals];
    if (!intervals) {
        EACH_LANE (l)
            out[l] = x[l] < first ? left : x[l] > last ? right : last_value;
        return;
    }

    /* Most tables are evenly spaced, and then a guess saves the search. */
    const Real scale = intervals / (last - first), most = intervals - 1;
    long place[LANES];
    Real x0[LANES], x1[LANES];
    int misses = 0;
    EACH_LANE (l) {
        Real guess = (x[l] - first) * scale;
        long whole = (long)(guess > 0 ? guess < most ? guess : most : 0);
        place[l] = whole < intervals ? whole : intervals - 1;
        x0[l] = xp[place[l]], x1[l] = xp[place[l] + 1];
        misses += (x[l] >= first) & (x[l] < last) & ((x[l] < x0[l]) | (x[l] >= x1[l]));
    }
    if (misses) {
        search_together(place, x, xp, intervals);
        EACH_LANE (l)
            x0[l] = xp[place[l]], x1[l] = xp[place[l] + 1];
    }
    EACH_LANE (l) {
        Value f0 = fp[place[l]], between = blend(x[l], x0[l], x1[l], f0, fp[place[l] + 1]);
        Value inside = x[l] == last ? last_value : x[l] == x0[l] ? f0 : between;
        out[l] = x[l] < first ? left : x[l] > last ? right : inside;
    }
}
