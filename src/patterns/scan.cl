/* Scan. The first KEPT loops select a row, and the others run along it; scan.c says how rows are
 * split. A split learns the total before it by looking back, or from an earlier launch of the same
 * kernel that only totals. */

typedef struct {
    long kept_packs, blocks;
    long steps, whole_steps;
    long span, splits;
    long kept_stride, split_stride; /* among the splits' totals */
    long share; /* blocks for a work-item on a CPU, or staged rows for a group */
    long totalling;
    long scanned; /* where the running totals of those start, or 0 if there are none */
    ulong parameter;
} Plan;
DEFINE_ARGUMENTS;

#define DOWN_COLUMNS (LANE_AXIS < KEPT)
#define ROW_LANES (DOWN_COLUMNS ? LANES : 1)
#define EACH_ROW(l) UNROLLED (int l = 0; l < ROW_LANES; l++)
#define ELEMENT_ARGUMENTS                                                                          \
    operands->geometry.scalars DIRECT_INPUTS(LANES_ARGUMENT), own AND_COUNT(pack)

INLINE void find_own(Total *own, const Pack *pack, const Operands *operands, int count)
{
    element(ELEMENT_ARGUMENTS);
    if (!DOWN_COLUMNS && count < LANES) {
        EACH_RARE_LANE (l)
            if (l >= count) own[l] = neutral();
    }
}

/* Along a row, the totals within the pack. They do not wait for the packs before. */
INLINE void scan_lanes(Total *through, const Total *own)
{
    UNROLLED (int l = 0; l < LANES; l++)
        through[l] = l && !DOWN_COLUMNS ? combine(through[l - 1], own[l]) : own[l];
}

#if !EMITS
INLINE void set_results(Pack *pack, const Total *item, const Plan *plan)
{
    EACH_LANE (l)
#if FINISHES
        LANES_OF(*pack, FIRST_OUTPUT)[l] = finish(item[l], plan->parameter);
#else
        LANES_OF(*pack, FIRST_OUTPUT)[l] = item[l];
#endif
}
#endif

INLINE Place place_in_row(const Operands *operands, Count row, Count step)
{
    Place place;
    locate(&place, operands, 0, KEPT, row);
    locate(&place, operands, KEPT, NDIM, step);
    return place;
}

INLINE global Total *split_totals(const Plan *plan, const Operands *operands, long kept, long split)
{
    return WORKSPACE(Total, 0) + kept * plan->kept_stride + split * plan->split_stride;
}

/* The totals of the splits before `end`. */
INLINE void gather_splits(Total *sum, const Plan *plan, const Operands *operands, long kept,
                          long end)
{
    EACH_ROW (l)
        sum[l] = neutral();
    for (long split = plan->scanned ? max(end - 1, 0L) : 0; split < end; split++) {
        global const Total *totals = split_totals(plan, operands, kept, split) + plan->scanned;
        EACH_ROW (l)
            sum[l] = combine(sum[l], totals[l]);
    }
}

INLINE Total find_last(const Plan *plan, const Operands *operands)
{
    Total last[ROW_LANES];
    gather_splits(last, plan, operands, 0, NEEDS_LAST && !plan->totalling ? plan->splits : 0);
    return last[0];
}

/* Running totals of the splits come from a scan of their own, which rounds in another order. A sum
 * of floats then has to be kept from passing the total that the next split starts from. */
#if GPU_SHAPE && !LOOKS_BACK && defined SUM_BITS
#define MEETS_NEXT_SPLIT 1
#else
#define MEETS_NEXT_SPLIT 0
#endif

/* Where a split stands in each of a pack's rows. */
typedef struct {
    Total base[ROW_LANES];
#if MEETS_NEXT_SPLIT
    Total whole[ROW_LANES], end[ROW_LANES];
#endif
} Bounds;

INLINE void find_bounds(Bounds *bounds, const Plan *plan, const Operands *operands, long kept,
                        long split)
{
    gather_splits(bounds->base, plan, operands, kept, plan->totalling ? 0 : split);
#if MEETS_NEXT_SPLIT
    EACH_ROW (l) {
        bounds->whole[l] = bounds->end[l] = 0;
        if (!plan->scanned) continue;
        bounds->whole[l] = split_totals(plan, operands, kept, split)[l];
        bounds->end[l] = split_totals(plan, operands, kept, split)[plan->scanned + l];
    }
#endif
}

INLINE Total total_in_row(const Bounds *bounds, const Plan *plan, int row, Total within)
{
    Total item = combine(bounds->base[row], within);
#if MEETS_NEXT_SPLIT
    Total whole = bounds->whole[row], end = bounds->end[row];
    bool meets = SUM_BITS(within) == SUM_BITS(whole) || (within < whole && item > end) ||
                 (within > whole && item < end);
    if (plan->scanned && meets) return end;
#endif
    return item;
}

/* `within` has the running totals from the start of the split, and `before` those that each row
 * had reached when it came to this pack. */
INLINE void deliver(Pack *pack, const Total *own, const Bounds *bounds, const Total *before,
                    const Total *within, Total last, const Plan *plan, const Operands *operands,
                    const Place *place, int count)
{
    Total item[LANES];
    EACH_LANE (l)
        item[l] = total_in_row(bounds, plan, l % ROW_LANES, within[l]);
#if EMITS
    Total previous[LANES];
    EACH_LANE (l)
        previous[l] = l < ROW_LANES ? total_in_row(bounds, plan, l, before[l]) : item[l - 1];
    emit(operands->geometry.scalars OPERANDS(LANES_ARGUMENT), own, previous, item, last, count);
#else
    set_results(pack, item, plan);
#endif
    store(pack, operands, place, count);
}

#if TILED

/* A group holds a tile of one row in registers. Rows take turns, as they may share lines. */
KERNEL scan(PARAMETERS)
{
    local PrefixRoom room;
    UNPACK;
#if LOOKS_BACK
    local uint ticket;
    local Total answer;
    Count tile = take_ticket(WORKSPACE_IN(&operands, uint, 0), &ticket);
#else
    /* The tiles that were totalled last are still in the cache. */
    Count tile = plan.totalling ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
#endif
    Count kept = tile % (Count)plan.kept_packs, split = tile / (Count)plan.kept_packs;
    Tile loaded;
    load_tile(&loaded, &operands, KEPT, kept, split, plan.steps, plan.whole_steps);

    Total own[PACKS][LANES], through[PACKS * LANES], before[PACKS];
    UNROLLED (int k = 0; k < PACKS; k++) {
        find_own(own[k], &loaded.pack[k], &operands, count_in_tile(&loaded, &operands, k));
        scan_lanes(&through[k * LANES], own[k]);
        before[k] = through[k * LANES + LANES - 1];
    }
    Total total = group_prefix(before, through, &room);
    Bounds bounds;
#if LOOKS_BACK
    bounds.base[0] = look_back(WORKSPACE_IN(&operands, TileState, 0) + 1 + kept * plan.splits,
                               split, plan.splits, total, &answer);
#else
    if (plan.totalling) {
        if (SELF == 0) *split_totals(&plan, &operands, kept, split) = total;
        return;
    }
    find_bounds(&bounds, &plan, &operands, kept, split);
#endif
    Total last = find_last(&plan, &operands);
    UNROLLED (int k = 0; k < PACKS; k++) {
        Place place = place_of_pack(&loaded, &operands, k);
        deliver(&loaded.pack[k], own[k], &bounds, &before[k], &through[k * LANES], last, &plan,
                &operands, &place, count_in_tile(&loaded, &operands, k));
    }
}

#elif STAGE

/* A group reads short rows into local memory as one stretch, so that its reads coalesce. There each
 * row, a span from the next, is scanned by one work-item. */
KERNEL scan(PARAMETERS)
{
    local Total staged[STAGE];
    UNPACK;
    int self = get_local_id(0), span = plan.span;
    uint steps = plan.steps;
    Count first = get_group_id(0) * plan.share;
    int rows = min(plan.share, plan.kept_packs - (long)first), all = rows * steps;
    for (uint batch = self; batch < all; batch += PACKS * GROUP) {
        Pack pack[PACKS];
        int count[PACKS];
        UNROLLED (int k = 0; k < PACKS; k++) {
            uint at = batch + k * GROUP;
            Place place = place_in_row(&operands, first + at / steps, at % steps);
            count[k] = at < all ? lanes_along(&operands, &place, LANE_AXIS) : 0;
            load(&pack[k], &operands, &place, count[k]);
        }
        UNROLLED (int k = 0; k < PACKS; k++) {
            uint at = batch + k * GROUP;
            Total own[LANES];
            find_own(own, &pack[k], &operands, count[k]);
            EACH_LANE (l)
                if (at < all) staged[at / steps * span + at % steps * LANES + l] = own[l];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = self; row < rows; row += GROUP) {
        Total running = staged[row * span];
        for (int i = 1; i < steps * LANES; i++)
            staged[row * span + i] = running = combine(running, staged[row * span + i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint at = self; at < all; at += GROUP) {
        Pack pack;
        Total item[LANES];
        Place place = place_in_row(&operands, first + at / steps, at % steps);
        EACH_LANE (l)
            item[l] = staged[at / steps * span + at % steps * LANES + l];
        set_results(&pack, item, &plan);
        store(&pack, &operands, &place, lanes_along(&operands, &place, LANE_AXIS));
    }
}

#else

/* The sums of a pack of rows. Keeping the base apart makes a split end exactly where the next one
 * starts, so that sums of positive floats never step back. */
typedef struct {
    Bounds bounds;
    Total running[ROW_LANES];
} Rows;

INLINE void scan_pack(Rows *rows, Pack *pack, Total last, bool totalling, const Plan *plan,
                      const Operands *operands, const Place *place, int count)
{
    Total own[LANES], through[LANES];
    find_own(own, pack, operands, count);
    scan_lanes(through, own);
    EACH_LANE (l)
        through[l] = combine(rows->running[l % ROW_LANES], through[l]);
    if (!totalling)
        deliver(pack, own, &rows->bounds, rows->running, through, last, plan, operands, place,
                count);
    EACH_ROW (l)
        rows->running[l] = through[DOWN_COLUMNS ? l : LANES - 1];
}

#if GPU_SHAPE

/* Loads several steps before it stores any. */
INLINE void walk(Rows *rows, int width, Total last, const Plan *plan, const Operands *operands,
                 Place place, int steps)
{
    for (; steps > 0; steps -= PACKS) {
        Pack pack[PACKS];
        Place at[PACKS];
        UNROLLED (int k = 0; k < PACKS; k++) {
            at[k] = place;
            if (k < steps)
                load(&pack[k], operands, &place, lanes_along(operands, &place, LANE_AXIS));
            advance(&place, operands, KEPT, NDIM);
        }
        UNROLLED (int k = 0; k < PACKS; k++)
            if (k < steps)
                scan_pack(rows, &pack[k], last, plan->totalling, plan, operands, &at[k],
                          lanes_along(operands, &at[k], LANE_AXIS));
    }
}

#else

INLINE void take_pack(Rows *rows, Total last, bool totalling, const Plan *plan,
                      const Operands *operands, const Place *place, int count)
{
    Pack pack;
    load(&pack, operands, place, count);
    scan_pack(rows, &pack, last, totalling, plan, operands, place, count);
}

/* Neighbouring packs of rows are walked together, so that memory is read in long lines. */
INLINE void walk(Rows *rows, int width, Total last, const Plan *plan, const Operands *operands,
                 Place place, long steps)
{
    for (; steps > 0; steps--) {
        Place across = place;
        for (int k = 0; k < width; k++) {
            int count = lanes_along(operands, &across, LANE_AXIS);
            if (count < LANES)
                take_pack(&rows[k], last, plan->totalling, plan, operands, &across, count);
            else if (plan->totalling)
                take_pack(&rows[k], last, true, plan, operands, &across, LANES);
            else
                take_pack(&rows[k], last, false, plan, operands, &across, LANES);
            advance(&across, operands, 0, KEPT);
        }
        advance(&place, operands, KEPT, NDIM);
    }
}

#endif

INLINE void scan_block(const Plan *plan, const Operands *operands, Count block, Count split)
{
    Rows rows[STRIP];
    Count kept = block * STRIP;
    int width = STRIP == 1 ? 1 : min(plan->kept_packs - (long)kept, (long)STRIP);
    for (int k = 0; k < width; k++) {
        find_bounds(&rows[k].bounds, plan, operands, kept + k, split);
        EACH_ROW (l)
            rows[k].running[l] = neutral();
    }
    long first = split * plan->span;
    Place place = place_in_row(operands, kept, first);
    walk(rows, width, find_last(plan, operands), plan, operands, place,
         min(plan->span, plan->steps - first));
    for (int k = 0; k < width && plan->totalling; k++)
        EACH_ROW (l)
            split_totals(plan, operands, kept + k, split)[l] = rows[k].running[l];
}

/* A work-item walks along its rows. */
KERNEL scan(PARAMETERS)
{
    UNPACK;
    Count first = get_global_id(0) * plan.share;
    Count block = first % (Count)plan.blocks, split = first / (Count)plan.blocks;
    for (long left = plan.share; left > 0 && split < (Count)plan.splits; left--) {
        scan_block(&plan, &operands, block, split);
        block = block + 1 < (Count)plan.blocks ? block + 1 : 0;
        split += block == 0;
    }
}

#endif
