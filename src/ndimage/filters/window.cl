/* Slides a window over an image. Each group loads a tile (window_tile.cl), and each work-item then
 * has the filter's `combine` give PACKS packs of results at a time.
 *
 * A tile lies in local memory. Where the window is too large for that, each group has a place in
 * global memory instead, and takes several tiles in turn. */

typedef PACK_OF(TARGET) Targets;

/* Integers are cut towards zero, and wrap around. */
INLINE Targets targets_of(Results x)
{
#if TARGET_IS_FLOAT || (!RESULT_IS_FLOAT && !TARGET_IS_BOOL) || RESULT_IS_BOOL
    return CONVERT_PACK(TARGET, x);
#else
    PACK_OF(ulong) whole = PACK_AS(ulong, CONVERT_PACK(long, x));
#if TARGET_IS_BOOL
    whole = min(whole, (PACK_OF(ulong))1);
#elif TARGET_BYTES == 8 && RESULT_BYTES == 8 && !TARGET_IS_SIGNED
    whole = x > 0 ? CONVERT_PACK(ulong, x) : whole;
#endif
    return CONVERT_PACK(TARGET, whole);
#endif
}

INLINE void store_results(global TARGET *target, Targets pack, int count, const Plan *plan)
{
#if LANES == 1
    *target = pack;
#else
    Index stride = plan->axes[LAST].target_stride;
    if (count >= LANES && stride == 1) {
        STORE_PACK(pack, target);
        return;
    }
    TARGET lanes[LANES];
    STORE_PACK(pack, lanes);
#pragma nounroll
    for (int l = 0; l < min(count, LANES); l++)
        target[l * stride] = lanes[l];
#endif
}

/* Finds a pack of results in the tile and in the target. Gives how many of its lanes exist, or
 * more.
 */
INLINE int find_pack(int *at, Index *offset, int pack, const Index *corner, const Plan *plan)
{
    int count = pack < (int)plan->packs ? LANES : 0, pitch = 1;
    pack = count ? pack : 0;
    *at = 0;
    *offset = 0;
    UNROLLED (int a = LAST; a >= 0; a--) {
        Axis axis = plan->axes[a];
        int along = a ? divide(&pack, axis.packs, axis.packs_inverse) : pack;
        if (a == LAST) along *= LANES;
        Index remaining = (Index)axis.extent - corner[a] - along;
        if (remaining < (a == LAST ? count : 1)) count = remaining;
        *at += along * pitch;
        *offset += (corner[a] + along) * (Index)axis.target_stride;
        pitch *= (int)axis.span;
    }
    return count;
}

#ifdef JOIN
#define PREPARES_TILE 1
/* Follows the tile with a second one, in which each element joins a block of neighbours along the
 * window. A long window then needs a tap for each block, and not for each element. */
INLINE void prepare_tile(TILE_SPACE VALUE *tile, const Plan *plan)
{
    int block = plan->block, step = plan->block_step, volume = plan->volume;
    for (int place = ITEM * LANES; place < volume - (block - 1) * step; place += GROUP * LANES) {
        Pack joined = LOAD_PACK(tile + place);
        for (int k = 1; k < block; k++) {
            Pack next = LOAD_PACK(tile + place + k * step);
            joined = JOIN(joined, next);
        }
        STORE_PACK(joined, tile + volume + place);
    }
}
#endif

INLINE void filter_tile(global TARGET *target, global const SOURCE *source, TILE_SPACE VALUE *tile,
                        Taps *taps, UnsignedIndex number, const Plan *plan)
{
    Index corner[AXES];
    UNROLLED (int a = LAST; a >= 0; a--) {
        UnsignedIndex tiles = plan->axes[a].tiles, rest = a ? number / tiles : 0;
        corner[a] = (Index)(number - rest * tiles) * (Index)plan->axes[a].length;
        number = rest;
    }
    load_tile(tile, source, corner, plan);
    GROUP_BARRIER(TILE_FENCE);
#if PREPARES_TILE
    if (plan->block > 1) prepare_tile(tile, plan);
    GROUP_BARRIER(TILE_FENCE);
#endif
    for (int first = ITEM; first < (int)plan->packs; first += PACKS * GROUP) {
        Index offsets[PACKS];
        int counts[PACKS];
        Pack values[PACKS];
        EACH_PACK (p)
            counts[p] = find_pack(&taps->at[p], &offsets[p], first + p * GROUP, corner, plan);
        combine(values, taps, plan);
        EACH_PACK (p)
            if (counts[p] > 0)
                store_results(target + offsets[p], targets_of(results_of(values[p], plan)),
                              counts[p], plan);
    }
}

kernel void ENTRY(Plan plan, global const char *source_bytes, global char *target_bytes,
                  global const char *table, global const char *weights, TILE_SPACE VALUE *room,
                  long room_start, long room_each)
{
    global const SOURCE *source = (global const SOURCE *)(source_bytes + plan.source_start);
    global TARGET *target = (global TARGET *)(target_bytes + plan.target_start);
    Taps taps;
    taps.offsets = (global const int *)(table + plan.offsets_start);
    taps.weights = (global const VALUE *)(weights + plan.weights_start);
#if TILE_IS_LOCAL
    taps.tile = room;
    filter_tile(target, source, room, &taps, get_group_id(0), &plan);
#else
    room += room_start + get_group_id(0) * room_each;
    taps.tile = room;
    for (long number = get_group_id(0); number < plan.tiles; number += get_num_groups(0)) {
        filter_tile(target, source, room, &taps, number, &plan);
        GROUP_BARRIER(TILE_FENCE);
    }
#endif
}
