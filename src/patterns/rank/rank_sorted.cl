/* Reads the picks off rows that have been sorted, which is the cheaper way when there are many. */

INLINE long count_nans(global const Bits *sorted, long length)
{
    if (key_of(sorted[length - 1]) <= LAST_NUMBER) return 0;
    long low = 0, high = length - 1;
    while (low < high) {
        long middle = (low + high) / 2;
        if (key_of(sorted[middle]) > LAST_NUMBER)
            high = middle;
        else
            low = middle + 1;
    }
    return length - low;
}

KERNEL rank_sorted(PARAMETERS)
{
    UNPACK;
    long first = get_global_id(0) * plan.share;
    for (long place = first; place < min(first + plan.share, plan.picks * plan.rows); place++) {
        global const Bits *sorted = find_row(&plan, &operands, place % plan.rows);
        Position at =
            find_position(&plan, &operands, place / plan.rows, count_nans(sorted, plan.length));
        write_result(&plan, &operands, place, at, key_of(sorted[at.rank]),
                     key_of(sorted[at.rank + at.needs_next]));
    }
}
