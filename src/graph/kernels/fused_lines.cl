/* Moves TILE_TURNS turns of a group's lines between memory and its tiles. Neighbouring work-items
 * take neighbouring elements of one line. The tiles' `count` turns start `ahead` turns beyond the
 * one that the words describe. */
INLINE void OWN(move_tiles)(Words w, MEMORY, local OWN(Tiles) * tiles, int ahead, int count,
                            bool stores)
{
    const Count last_line = (Count)PLAN(0) - 1;
    UNROLLED (int round = 0; round < TILE_TURNS; round++) {
        const int element = round * GROUP + (int)get_local_id(0);
        const int row = element / TILE_TURNS, column = element % TILE_TURNS;
        const Count line = (Count)get_group_id(0) * GROUP + row;
        Index at[NDIM + 1];
        /* A load past the end repeats the last one, so that no branch keeps the loads apart. */
        OWN(locate)(at, w, 0, NDIM, min(line, last_line));
        if (!stores || (line <= last_line && column < count)) OWN(move_element)
        (w, memory, at, tiles, row, column, ahead + min(column, count - 1), stores);
    }
}
