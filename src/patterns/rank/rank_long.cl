/* Rows that many groups share. Each pass is a launch that counts, and one that narrows. Once few
 * keys are left they are collected for rank_rows, and the remaining launches find nothing to do.
 * The first pass is the same for all the picks of a row, so it is counted once. */

/* Passes take turns at two sets, so that one can be cleared while the other is read. */
INLINE global ulong *totals_of(const Operands *operands, long number, long pass)
{
    return WORKSPACE(ulong, TOTALS) + (2 * number + pass % 2) * BINS;
}

#if NARROWS

KERNEL rank_narrow(PARAMETERS)
{
    local Room room;
    UNPACK;
    long number = get_group_id(0), pick = number % plan.picks;
    long counted = plan.pass ? number : number - pick;
    global Search *stored = WORKSPACE_IN(&operands, Search, SEARCHES) + number;
    Search search = plan.pass ? *stored : start_search(&plan);
    if (search.stage != NARROWING) return;

    Summary seen = EMPTY_SUMMARY;
    for (long tile = SELF; tile < plan.tiles; tile += GROUP)
        seen =
            merge(seen, WORKSPACE_IN(&operands, Summary, SUMMARIES)[counted * plan.tiles + tile]);
    long counts[OWN_BINS];
    for (int k = 0; k < OWN_BINS; k++) {
        counts[k] = totals_of(&operands, counted, plan.pass)[SELF * OWN_BINS + k];
        totals_of(&operands, number, plan.pass + 1)[k * GROUP + SELF] = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    seen = merge_group(seen, &room);
    if (!plan.pass) aim(&search, &plan, &operands, pick, seen.nans);
    Part part = find_part(counts, search.rank, &room);
    if (search.collected) {
        search.above = seen.above;
        search.stage = COLLECTED;
    } else {
        narrow(&search, seen, part);
    }
    if (SELF == 0) *stored = search;
}

#else

#if !GPU_SHAPE
/* Counts that follow each other often go to one bin, and would wait for each other. */
#define COPIES 4

/* As the GPU's. Sixteen keys that are all outside the range cost only a few vector instructions. */
INLINE Summary tally(uint *bins, const Search *search, global const Bits *elements, long count,
                     global Bits *candidates, global uint *collected)
{
    const SixteenKeys last = LAST_KEY,
                      lane = (SixteenKeys)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const SixteenKeys outside = BINS * COPIES + lane, copy = lane % COPIES;
    const Key low = search->low, width = search->high - low;
    const int shift = shift_of(search);
    SixteenKeys least = last, greatest = 0, above = last, nans = 0;
    long done = 0;
    for (; done + 16 <= count; done += 16) {
        SixteenKeys keys = TO_SIXTEEN_KEYS(vload16(0, elements + done));
        keys = TO_KEY(keys);
        SixteenKeys beyond = keys > search->high ? keys : last;
        above = beyond < above ? beyond : above;
        ulong2 hits = as_ulong2(convert_char16(keys - low <= width));
        if (!(hits.x | hits.y)) continue;
        least = (keys - low <= width) & (keys < least) ? keys : least;
        greatest = (keys - low <= width) & (keys > greatest) ? keys : greatest;
        nans -= TO_SIXTEEN_KEYS(keys > LAST_NUMBER);
        volatile union {
            SixteenKeys all;
            Key lane[16];
        } slots = {keys - low <= width ? ((keys - low) >> shift) * COPIES + copy : outside};
        UNROLLED (int l = 0; l < 16; l++)
            bins[slots.lane[l]]++;
        for (int l = 0; candidates && l < 16; l++)
            if (slots.lane[l] < BINS * COPIES)
                candidates[atomic_inc(collected)] = elements[done + l];
    }
    Summary summary = EMPTY_SUMMARY;
    for (int l = 0; l < 16; l++)
        summary = merge(summary, (Summary){least[l], greatest[l], above[l], .nans = nans[l]});
    for (; done < count; done++) {
        Key key = key_of(elements[done]);
        if (!note(&summary, search, key)) continue;
        bins[((key - low) >> shift) * COPIES]++;
        if (candidates) candidates[atomic_inc(collected)] = elements[done];
    }
    return summary;
}
#else
#define COPIES 1
#endif

KERNEL rank_count(PARAMETERS)
{
#if GPU_SHAPE
    local uint bins[BINS];
#else
    uint bins[BINS * COPIES + 16];
#endif
    local Room room;
    UNPACK;
    long number = get_group_id(0) / plan.tiles * (plan.pass ? 1 : plan.picks);
    long tile = get_group_id(0) % plan.tiles, first = tile * plan.share;
    global Search *stored = WORKSPACE_IN(&operands, Search, SEARCHES) + number;
    Search search = start_search(&plan);
    /* Other groups are adding to `collected`, so that is not read. */
    if (plan.pass)
        search =
            (Search){stored->low, stored->high, .count = stored->count, .stage = stored->stage};
    if (search.stage != NARROWING) return;

    for (int bin = SELF; bin < BINS * COPIES; bin += GROUP)
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    global Bits *candidates = WORKSPACE_IN(&operands, Bits, CANDIDATES) + number * plan.capacity;
    Summary seen = tally(bins, &search, find_row(&plan, &operands, number / plan.picks) + first,
                         min(plan.share, plan.length - first),
                         search.count <= plan.capacity ? candidates : 0, &stored->collected);
    seen = merge_group(seen, &room);
    if (SELF == 0) WORKSPACE_IN(&operands, Summary, SUMMARIES)[number * plan.tiles + tile] = seen;
    for (int bin = SELF; bin < BINS; bin += GROUP) {
        uint count = 0;
        UNROLLED (int copy = 0; copy < COPIES; copy++)
            count += bins[bin * COPIES + copy];
        if (count) claret_atomic_add_ulong(totals_of(&operands, number, plan.pass) + bin, count);
    }
}

#endif
