/* A tile of an image with the halo that a window needs, and how it is loaded. Boundaries, strides
 * and the source's dtype are dealt with here, once for each element, so that every tap is a plain
 * offset within the tile.
 *
 * A tile holds VALUEs. For sums they are floats. For comparisons they are KEYS: integers in the
 * order of the elements, which gives NaN a place. A RESULT is what a VALUE stands for. */

#if TILE_IS_LOCAL
#define TILE_SPACE local
#define TILE_FENCE CLK_LOCAL_MEM_FENCE
#else
#define TILE_SPACE global
#define TILE_FENCE CLK_GLOBAL_MEM_FENCE
#endif
#define LAST (AXES - 1)
#define EACH_PACK(p) UNROLLED (int p = 0; p < PACKS; p++)

typedef PACK_OF(VALUE) Pack;
typedef PACK_OF(RESULT) Results;

typedef struct {
    long extent, source_stride, target_stride;
    long before;                      /* the halo ahead of a tile */
    long tiles, length;               /* their number along this axis, and the results in each */
    long packs, span;                 /* of a tile's results, and of its elements with the halo */
    long packs_inverse, span_inverse; /* see divide */
} Axis;

typedef struct {
    long source_start, target_start, weights_start, offsets_start; /* in bytes */
    long tiles, packs, volume;                                     /* of all axes together */
    long taps, mode, cval;
    long block, block_step, line_length; /* along a window of one axis; see prepare_tile */
    long flip, nan_key, rank; /* flip is -1 where the order of the values is reversed, or else 0 */
    long pairing, skips_tiny, divisor;
    Axis axes[AXES];
} Plan;

/* Returns the remainder, and leaves the quotient. A local tile is small enough for a product with
 * 2^31 / divisor to be exact. */
INLINE int divide(int *number, long divisor, long inverse)
{
#if TILE_IS_LOCAL
    int quotient = (int)((ulong)(uint)*number * (uint)inverse >> 31);
#else
    int quotient = *number / (int)divisor;
#endif
    int remainder = *number - quotient * (int)divisor;
    *number = quotient;
    return remainder;
}

#if KEYS && RESULT_IS_FLOAT
/* Turns a float's bits into an integer in the same order, and back. */
INLINE Pack reordered(Pack bits)
{
    return bits < (Pack)0 ? bits ^ (Pack)(VALUE)(ULONG_MAX >> (65 - 8 * VALUE_BYTES)) : bits;
}
#endif

INLINE Pack values_of(Results x, const Plan *plan)
{
#if KEYS && RESULT_IS_FLOAT
    Pack keys = reordered(PACK_AS(VALUE, x)) ^ (Pack)(VALUE)plan->flip;
    return x != x ? (Pack)(VALUE)plan->nan_key : keys;
#elif KEYS
    return CONVERT_PACK(VALUE, x) ^ (Pack)(VALUE)plan->flip;
#else
    return x;
#endif
}

INLINE Results results_of(Pack values, const Plan *plan)
{
#if KEYS && RESULT_IS_FLOAT
    return PACK_AS(RESULT, reordered(values ^ (Pack)(VALUE)plan->flip));
#elif KEYS
    return CONVERT_PACK(RESULT, (Pack)(values ^ (Pack)(VALUE)plan->flip));
#else
    return values;
#endif
}

/* Finds where a place in the tile comes from, for the axes up to `last`. False means cval. */
INLINE bool find_source(Index *offset, int place, int last, const Index *corner, const Plan *plan)
{
    bool is_inside = true;
    *offset = 0;
    UNROLLED (int a = LAST; a >= 0; a--) {
        if (a > last) continue;
        Axis axis = plan->axes[a];
        int along = a ? divide(&place, axis.span, axis.span_inverse) : place;
        Index at = element_for(corner[a] - (Index)axis.before + along, axis.extent, plan->mode);
        is_inside &= at >= 0;
        *offset += at * (Index)axis.source_stride;
    }
    return is_inside;
}

#if LANES == 1
INLINE void load_tile(TILE_SPACE VALUE *tile, global const SOURCE *source, const Index *corner,
                      const Plan *plan)
{
    /* Several loads are under way before the first is used. */
    enum { LOADS = 4 };
    int volume = plan->volume;
    for (int first = ITEM; first < volume; first += LOADS * GROUP) {
        SOURCE loaded[LOADS];
        bool is_inside[LOADS];
        UNROLLED (int k = 0; k < LOADS; k++) {
            Index offset;
            int place = first + k * GROUP;
            is_inside[k] = place < volume && find_source(&offset, place, LAST, corner, plan);
            loaded[k] = is_inside[k] ? source[offset] : 0;
        }
        UNROLLED (int k = 0; k < LOADS; k++)
            if (first + k * GROUP < volume)
                tile[first + k * GROUP] =
                    values_of(is_inside[k] ? (RESULT)loaded[k] : BITS_AS(RESULT, plan->cval), plan);
    }
}
#else
INLINE Results load_pack(global const SOURCE *row, Index first, const Plan *plan)
{
    Index extent = plan->axes[LAST].extent, stride = plan->axes[LAST].source_stride;
    bool is_inside = first >= 0 && first + LANES <= extent;
    if (is_inside && stride == 1) return CONVERT_PACK(RESULT, LOAD_PACK(row + first));
    RESULT lanes[LANES];
    if (is_inside) {
        EACH_LANE (l)
            lanes[l] = row[(first + l) * stride];
    } else {
#pragma nounroll
        for (int l = 0; l < LANES; l++) {
            Index at = element_for(first + l, extent, plan->mode);
            lanes[l] = at < 0 ? BITS_AS(RESULT, plan->cval) : (RESULT)row[at * stride];
        }
    }
    return LOAD_PACK(lanes);
}

INLINE void load_tile(TILE_SPACE VALUE *tile, global const SOURCE *source, const Index *corner,
                      const Plan *plan)
{
    int span = plan->axes[LAST].span;
    Index first = corner[LAST] - plan->axes[LAST].before;
    for (int row = 0; row * span < plan->volume; row++) {
        Index offset;
        bool is_inside = find_source(&offset, row, LAST - 1, corner, plan);
        for (int x = 0; x < span; x += LANES) {
            Results pack = is_inside ? load_pack(source + offset, first + x, plan)
                                     : (Results)BITS_AS(RESULT, plan->cval);
            STORE_PACK(values_of(pack, plan), tile + row * span + x);
        }
    }
}
#endif

/* What a filter's `combine` reads: for result p, tap t is the pack at `tile + at[p] + offsets[t]`.
 */
typedef struct {
    TILE_SPACE const VALUE *tile;
    global const int *offsets;
    global const VALUE *weights;
    int at[PACKS];
} Taps;

#define TAP(taps, p, offset) LOAD_PACK((taps)->tile + (taps)->at[p] + (offset))
