/* Gives where each row starts among keys that rise: at the first that is not below row * span. */

KERNEL csr_row_starts(ARRAY(Index, starts), ARRAY(const Index, keys), long rows, long span,
                      long key_count)
{
    OPEN(Index, starts);
    OPEN(const Index, keys);
    long before = -1; /* the last key of the rows before */
    EACH_PLACE (row, rows + 1) {
        /* In a CPU's run the next start is near, so its search widens from the last. */
        long reach = GPU_SHAPE ? key_count + 1 : 1;
        for (; before + reach < key_count && keys[before + reach] < row * span; reach *= 2)
            before += reach;
        before = find_row(keys, before, min(before + reach, key_count) - 1, row * span - 1, 0);
        starts[row] = before + 1;
    }
}
