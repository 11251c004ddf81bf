/* Binary search of KEYs. All lanes take the same steps, so that their loads overlap.
 * The scalars are the length, the stride in keys, and whether to go right of equal keys. */

#define REAL_BELOW(a, b) (((a) < (b)) | (((b) != (b)) & ((a) == (a))))

/* In sorted order, where NaN is last. */
INLINE bool is_below(KEY a, KEY b)
{
#if defined COMPLEX_KEYS
    int nans_of_a = 2 * isnan(a.x) + isnan(a.y), nans_of_b = 2 * isnan(b.x) + isnan(b.y);
    if (nans_of_a != nans_of_b) return nans_of_a < nans_of_b;
    return a.x < b.x || (!(b.x < a.x) && a.y < b.y);
#elif defined HALF_KEYS
    return REAL_BELOW(clr_half_load(a), clr_half_load(b));
#elif defined BOOL_KEYS
    return !a && b;
#else
    return REAL_BELOW(a, b);
#endif
}

INLINE bool goes_after(const ulong *scalars, KEY value, long place)
{
    KEY key = POINTER(const KEY, 0)[place * (long)scalars[1]];
    return scalars[2] ? !is_below(value, key) : is_below(key, value);
}

INLINE void element(const ulong *scalars, const KEY *value, long *place)
{
    EACH_LANE (l)
        place[l] = 0;
    /* The answer lies from `place` to `left` past it. */
    for (long left = scalars[0]; left; left /= 2) {
        long stride = (left + 1) / 2;
        EACH_LANE (l)
            place[l] += goes_after(scalars, value[l], place[l] + stride - 1) ? stride : 0;
    }
}
