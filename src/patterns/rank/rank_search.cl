/* Radix selection. A search knows a range of keys that holds the one it wants. Each pass counts the
 * keys of that range in BINS equal parts, and keeps one part. It also notes the least and greatest
 * key, so that keys which are close together or all alike take few passes. */

enum { NARROWING, COLLECTED, FOUND };

/* Long rows keep these in memory, where rank.c allows each 8 words. */
typedef struct {
    Key low, high;
    Key above;        /* the least key above the range, when the search has ended */
    long rank, count; /* within the range */
    long nans;
    uint stage, collected;
} Search;

/* Of one pass over some keys; at most 4 words. */
typedef struct {
    Key least, greatest; /* in the range */
    Key above;
#if !WIDE_KEYS
    Key unused; /* one compiler garbles this struct if its padding is left unnamed */
#endif
    long nans;
} Summary;

#define EMPTY_SUMMARY ((Summary){LAST_KEY, 0, LAST_KEY})

INLINE Search start_search(const Plan *plan)
{
    return (Search){.high = LAST_KEY, .above = LAST_KEY, .count = plan->length};
}

INLINE Summary merge(Summary a, Summary b)
{
    return (Summary){min(a.least, b.least), max(a.greatest, b.greatest), min(a.above, b.above),
                     .nans = a.nans + b.nans};
}

INLINE int shift_of(const Search *search)
{
    return max(8 * (int)sizeof(Key) - (int)clz(search->high - search->low) - BIN_BITS, 0);
}

/* Whether the key is in the range. */
INLINE bool note(Summary *summary, const Search *search, Key key)
{
    bool is_inside = key >= search->low && key <= search->high;
    summary->least = min(summary->least, is_inside ? key : LAST_KEY);
    summary->greatest = max(summary->greatest, is_inside ? key : 0);
    summary->above = min(summary->above, key > search->high ? key : LAST_KEY);
    summary->nans += key > LAST_NUMBER;
    return is_inside;
}

#define BINS (1 << BIN_BITS)
#define SELF ((int)get_local_id(0))
/* A group combines its work-items' values in two steps, each over at most this many. */
#define RAKE (GROUP < 16 ? GROUP : 16)
#define OWN_BINS (BINS / GROUP)

typedef struct {
    long bin, before, count;
} Part;

typedef struct {
    Summary summaries[GROUP], raked_summaries[GROUP / RAKE];
    long counts[GROUP], raked_counts[GROUP / RAKE];
    Part part;
} Room;

/* Every work-item must call the next two, with a barrier before it calls either again. */
INLINE Summary merge_group(Summary own, local Room *room)
{
    room->summaries[SELF] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF < GROUP / RAKE) {
        for (int i = 1; i < RAKE; i++)
            own = merge(own, room->summaries[i * (GROUP / RAKE) + SELF]);
        room->raked_summaries[SELF] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Summary all = EMPTY_SUMMARY;
    for (int i = 0; i < GROUP / RAKE; i++)
        all = merge(all, room->raked_summaries[i]);
    return all;
}

/* The part that holds a rank, given the counts of each work-item's OWN_BINS. */
INLINE Part find_part(const long *counts, long rank, local Room *room)
{
    long own = 0, before = 0;
    UNROLLED (int k = 0; k < OWN_BINS; k++)
        own += counts[k];
    room->counts[SELF] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF < GROUP / RAKE) {
        long sum = 0;
        for (int i = SELF * RAKE; i < (SELF + 1) * RAKE; i++) {
            long count = room->counts[i];
            room->counts[i] = sum;
            sum += count;
        }
        room->raked_counts[SELF] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < SELF / RAKE; i++)
        before += room->raked_counts[i];
    before += room->counts[SELF];
    for (int k = 0; k < OWN_BINS; before += counts[k++])
        if (rank >= before && rank < before + counts[k])
            room->part = (Part){SELF * OWN_BINS + k, before, counts[k]};
    barrier(CLK_LOCAL_MEM_FENCE);
    return room->part;
}

/* The first pass has counted the NaNs, on which the rank depends. */
INLINE void aim(Search *search, const Plan *plan, const Operands *operands, long pick, long nans)
{
    Position at = find_position(plan, operands, pick, nans);
    search->nans = nans;
    search->rank = at.rank;
    search->stage = at.is_nan ? FOUND : NARROWING;
}

INLINE void narrow(Search *search, Summary seen, Part part)
{
    int shift = shift_of(search);
    Key start = search->low + ((Key)part.bin << shift);
    search->low = max(start, seen.least);
    search->high = start + min(((Key)1 << shift) - 1, seen.greatest - start);
    search->above = min(search->above, seen.above);
    search->rank -= part.before;
    search->count = part.count;
    /* The next key is known if it is the same, or if this pass saw it above the range. */
    if (search->low == search->high &&
        (search->rank + 1 < search->count || search->high == seen.greatest))
        search->stage = FOUND;
}

INLINE void write_found(const Plan *plan, const Operands *operands, long number,
                        const Search *search)
{
    long row = number / plan->picks, pick = number % plan->picks;
    write_result(plan, operands, pick * plan->rows + row,
                 find_position(plan, operands, pick, search->nans), search->low,
                 search->rank + 1 < search->count ? search->low : search->above);
}

#if GPU_SHAPE
#define LOADS 4

/* Adds the group's count of some elements to `bins`, and gives the work-item's own summary. Those
 * in the range are also appended to `candidates`, unless that is null. */
INLINE Summary tally(local uint *bins, const Search *search, global const Bits *elements,
                     long count, global Bits *candidates, global uint *collected)
{
    Summary summary = EMPTY_SUMMARY;
    int shift = shift_of(search);
    for (long first = SELF; first < count; first += LOADS * GROUP) {
        Bits bits[LOADS];
        UNROLLED (int k = 0; k < LOADS; k++)
            bits[k] = first + k * GROUP < count ? elements[first + k * GROUP] : 0;
        UNROLLED (int k = 0; k < LOADS; k++) {
            Key key = key_of(bits[k]);
            if (first + k * GROUP >= count || !note(&summary, search, key)) continue;
            atomic_inc(bins + ((key - search->low) >> shift));
            if (candidates) candidates[atomic_inc(collected)] = bits[k];
        }
    }
    return summary;
}
#endif
