/* Rows that are too short for a radix sort. Equal keys go by position, which keeps it stable. */

#if GPU_SHAPE

/* A bitonic network over a share of rows in local memory, each padded to a span. */
KERNEL sort_short(PARAMETERS)
{
    local Key keys[CAPACITY];
    local ushort sources[CAPACITY];
    UNPACK;
    long first = get_group_id(0) * plan.share;
    int span = plan.span, span_bits = popcount(span - 1), length = plan.length;
    int count = min(plan.share, plan.rows - first) * span;
    for (int at = get_local_id(0); at < count; at += GROUP) {
        Row row = find_row(&plan, &operands, first + (at >> span_bits));
        int source = at & (span - 1);
        keys[at] = source < length ? ordered(row.keys[source], plan.flip) & plan.key_mask : (Key)-1;
        sources[at] = source;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Merging runs of `size`: first each with its mirror image, then at halving distances. */
    for (int size = 1, distance = 1; size < span;) {
        for (int pair = get_local_id(0); pair < count / 2; pair += GROUP) {
            int low = 2 * pair - (pair & (distance - 1));
            int high = low ^ (distance == size ? 2 * size - 1 : distance);
            Key a = keys[low], b = keys[high];
            ushort from_a = sources[low], from_b = sources[high];
            if (a > b || (a == b && from_a > from_b)) {
                keys[low] = b, keys[high] = a;
                sources[low] = from_b, sources[high] = from_a;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        size = distance > 1 ? size : 2 * size;
        distance = distance > 1 ? distance / 2 : size;
    }

    for (int at = get_local_id(0); at < count; at += GROUP) {
        Row row = find_row(&plan, &operands, first + (at >> span_bits));
        if ((at & (span - 1)) < length) move_element(&row, &plan, at & (span - 1), sources[at]);
    }
}

#else

/* For the sixteen keys from `block` on. A vector comparison gives -1. */
INLINE SixteenKeys count_preceding(const Key *keys, int length, int block)
{
    const SixteenKeys own = vload16(0, keys + block);
    const SixteenKeys lane = (SixteenKeys)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    SixteenKeys count = 0;
    int k = 0;
    for (; k < block; k++)
        count += AS_KEYS(keys[k] <= own);
    for (; k < min(block + 16, length); k++)
        count += AS_KEYS((keys[k] < own) | ((keys[k] == own) & ((Key)(k - block) < lane)));
    for (; k < length; k++)
        count += AS_KEYS(keys[k] < own);
    return -count;
}

/* A key's place is the number of those that precede it, which never mispredicts. */
KERNEL sort_short(PARAMETERS)
{
    UNPACK;
    long first = get_global_id(0) * plan.share;
    int length = plan.length;
    for (long number = first; number < min(first + plan.share, plan.rows); number++) {
        Row row = find_row(&plan, &operands, number);
        Key keys[CAPACITY], places[16];
        for (int i = 0; i < (length + 15) / 16 * 16; i++)
            keys[i] = i < length ? ordered(row.keys[i], plan.flip) & plan.key_mask : 0;
        for (int block = 0; block < length; block += 16) {
            vstore16(count_preceding(keys, length, block), 0, places);
            for (int i = block; i < min(block + 16, length); i++)
                move_element(&row, &plan, places[i - block], i);
        }
    }
}

#endif
