/* Cuts a matrix into tiles of equal work, along the merge path (Merrill and Garland, 2016), on
 * which each entry and each row's end is one place. A cut that would leave `slack` entries of a row
 * or fewer behind it moves back to that row's start, so only longer rows are ever split. */

KERNEL csr_tiles(ARRAY(Point, tiles), ARRAY(const Index, indptr), long tile_count, long rows,
                 long entry_count, long step, long slack)
{
    OPEN(Point, tiles);
    OPEN(const Index, indptr);
    EACH_PLACE (tile, tile_count + 1) {
        long place = min(tile * step, rows + entry_count);
        Index row = find_row(indptr, 0, rows, place, 1);
        long entry = place - row;
        if (entry - slack <= indptr[row]) entry = indptr[row];
        Point cut = {row, clamp(entry, 0L, entry_count)};
        tiles[tile] = cut;
    }
}
