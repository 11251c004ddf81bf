/* Rows of middling length, each taken by one group. The same kernel ends the searches of long rows,
 * among the candidates that they have collected. */

#if GPU_SHAPE

/* A group for each row and pick. The row is read again in each pass, from the cache. */
KERNEL rank_rows(PARAMETERS)
{
    local uint bins[BINS];
    local Room room;
    UNPACK;
    long number = get_group_id(0), count = plan.length;
    global const Bits *elements = find_row(&plan, &operands, number / plan.picks);
    Search search = start_search(&plan);
    if (plan.tiles) {
        search = WORKSPACE_IN(&operands, Search, SEARCHES)[number];
        elements = WORKSPACE_IN(&operands, Bits, CANDIDATES) + number * plan.capacity;
        count = search.collected;
    }
    for (bool is_aimed = plan.tiles; search.stage != FOUND; is_aimed = true) {
        for (int bin = SELF; bin < BINS; bin += GROUP)
            bins[bin] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        Summary seen = merge_group(tally(bins, &search, elements, count, 0, 0), &room);
        if (!is_aimed) aim(&search, &plan, &operands, number % plan.picks, seen.nans);
        long counts[OWN_BINS];
        UNROLLED (int k = 0; k < OWN_BINS; k++)
            counts[k] = bins[SELF * OWN_BINS + k];
        narrow(&search, seen, find_part(counts, search.rank, &room));
    }
    if (SELF == 0) write_found(&plan, &operands, number, &search);
}

#else

#define SAMPLE 9

/* Of a few keys from places that look random, the one that should lie just beyond the rank, seen
 * from the nearer end. */
INLINE Key choose_pivot(global const Key *keys, int count, int rank, uint *state)
{
    Key sample[SAMPLE], pivot = 0;
    UNROLLED (int i = 0; i < SAMPLE; i++) {
        *state = *state * 1664525 + 1013904223;
        sample[i] = keys[(ulong)*state * count >> 32];
    }
    int wanted = 1 + (SAMPLE - 2) * rank / count;
    UNROLLED (int i = 0; i < SAMPLE; i++) {
        int below = 0;
        UNROLLED (int k = 0; k < SAMPLE; k++)
            below += sample[k] < sample[i];
        pivot = below <= wanted && sample[i] > pivot ? sample[i] : pivot;
    }
    return pivot;
}

/* Lomuto's partition, without a branch. Gives the number of keys up to `bound`, now in front. */
INLINE int move_to_front(global Key *keys, int count, Key bound)
{
    long front = 0;
    _Pragma("unroll 4") for (long i = 0; i < count; i++)
    {
        Key key = keys[i];
        keys[i] = keys[front];
        keys[front] = key;
        front += key <= bound;
    }
    return front;
}

/* Hoare's selection: puts the key of a rank in its place, with none greater before it and none
 * less after it. */
INLINE void select_rank(global Key *keys, int count, int rank)
{
    for (uint state = count; count > 1;) {
        Key pivot = choose_pivot(keys, count, rank, &state);
        int front = move_to_front(keys, count, pivot);
        if (front == count) {
            /* The pivot is the greatest key. Parting with its equals ensures progress. */
            count = pivot ? move_to_front(keys, count, pivot - 1) : 0;
            if (rank >= count) return;
        } else if (rank < front) {
            count = front;
        } else {
            keys += front, count -= front, rank -= front;
        }
    }
}

INLINE Key least_of(global const Key *keys, int count, Key least)
{
    for (int i = 0; i < count; i++)
        least = keys[i] < least ? keys[i] : least;
    return least;
}

/* Gives the number of NaNs. */
INLINE int copy_as_keys(global Key *restrict keys, global const Bits *restrict elements, int count)
{
    int nans = 0;
    for (int i = 0; i < count; i++) {
        keys[i] = key_of(elements[i]);
        nans += keys[i] > LAST_NUMBER;
    }
    return nans;
}

/* A work-item takes a share of the rows, or of the long rows' searches, in a scratch row. */
KERNEL rank_rows(PARAMETERS)
{
    UNPACK;
    long room = plan.tiles ? plan.capacity : plan.length, first = get_global_id(0) * plan.share;
    global Key *keys = WORKSPACE_IN(&operands, Key, SCRATCH) + get_global_id(0) * room;
    long end = min(first + plan.share, plan.rows);
    for (long row = first; row < end; row++) {
        int count = plan.length, nans = 0, settled = 0;
        if (!plan.tiles) nans = copy_as_keys(keys, find_row(&plan, &operands, row), count);
        for (long pick = 0; pick < plan.picks; pick++) {
            long number = row * plan.picks + pick;
            Search search = start_search(&plan);
            if (plan.tiles) {
                search = WORKSPACE_IN(&operands, Search, SEARCHES)[number];
                count = search.collected;
                copy_as_keys(keys, WORKSPACE_IN(&operands, Bits, CANDIDATES) + number * room,
                             count);
            } else {
                aim(&search, &plan, &operands, pick, nans);
            }
            if (search.stage != FOUND) {
                /* An earlier pick has left the lesser keys in front. */
                int rank = search.rank, start = !plan.tiles && settled <= rank ? settled : 0;
                select_rank(keys + start, count - start, rank - start);
                settled = rank;
                search.low = keys[rank];
                search.above = least_of(keys + rank + 1, count - rank - 1, search.above);
                search.count = 0;
            }
            write_found(&plan, &operands, number, &search);
        }
    }
}

#endif
