/* Finishes the rows that a product has split between tiles, by adding the earlier tiles' carries in
 * a fixed order. A group takes a window of tiles, and `lanes` columns. Only the window's first row
 * can have begun before it, and the whole group sums the carries of that. */

KERNEL csr_carries(ARRAY(Scalar, y), ARRAY(const Scalar, carries), ARRAY(const Index, indptr),
                   ARRAY(const Point, tiles), long tile_count, long step, long width, long lanes,
                   long y_row_step, long y_column_step)
{
    local Scalar within[GROUP], before[GROUP];
    OPEN(Scalar, y);
    OPEN(const Scalar, carries);
    OPEN(const Index, indptr);
    OPEN(const Point, tiles);
    int shift = 31 - clz((int)lanes), teams = GROUP >> shift;
    int team = SELF >> shift, lane = SELF & (lanes - 1);
    uint batches = (width + lanes - 1) >> shift;
    long window = (uint)get_group_id(0) / batches * (long)teams, tile = window + team;
    long column = (uint)get_group_id(0) % batches * lanes + lane;
    bool exists = column < width && tile < tile_count;
#define FIRST_TILE(row) max(((long)indptr[row] + (row)) / step, 0L)

    Point from = tiles[min(tile, tile_count)], to = tiles[min(tile + 1, tile_count)];
    within[SELF] = exists ? carries[tile * width + column] : ZERO;
    Scalar total = ZERO;
    Index first_row = tiles[window].row;
    if (column < width && tiles[min(window + teams, tile_count)].row > first_row)
        for (long t = FIRST_TILE(first_row) + team; t < window; t += teams)
            total = plus(total, carries[t * width + column]);
    before[SELF] = total;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (exists && from.row < to.row && from.entry > indptr[from.row]) {
        long first = FIRST_TILE(from.row);
        total = ZERO;
        for (int t = 0; t < clamp(window - first, 0L, (long)teams); t++)
            total = plus(total, before[(t << shift) + lane]);
        for (int t = clamp(first - window, 0L, (long)teams); t < team; t++)
            total = plus(total, within[(t << shift) + lane]);
        global Scalar *result = y + from.row * y_row_step + column * y_column_step;
        *result = plus(total, *result);
    }
}
