/* A sparse matrix times a dense one whose rows are contiguous, as are the result's. Each entry then
 * multiplies a run of neighbours. */

#if GPU_SHAPE

/* A group takes `lanes` columns of one tile. It is divided into teams, with a work-item for each of
 * those columns, and each team has an equal stretch of the tile's merge path. */

#define LOADS_AT_ONCE 4

INLINE Scalar column_product(global const Entry *data, global const Index *indices,
                             global const Operand *x, long columns, long x_row_step, Place at,
                             Place end)
{
    Scalar total = ZERO;
    for (; at < end; at += LOADS_AT_ONCE) {
        Scalar terms[LOADS_AT_ONCE];
        UNROLLED (int i = 0; i < LOADS_AT_ONCE; i++) {
            Place k = min(at + i, end - 1);
            terms[i] = TERM(data[k], x[column_within(indices[k], columns) * x_row_step]);
        }
        UNROLLED (int i = 0; i < LOADS_AT_ONCE; i++)
            if (at + i < end) total = plus(total, terms[i]);
    }
    return total;
}

/* Adds what the teams before `team` have left of a row. */
INLINE Scalar plus_tails(Scalar total, local const Scalar *tails, local const Point *cuts, int team,
                         int lanes, Index row)
{
    for (; team > 0 && cuts[team].row == row; team--)
        total = plus(total, tails[(team - 1) * lanes]);
    return total;
}

KERNEL csr_wide_product(PRODUCT_PARAMETERS)
{
    local Scalar tails[GROUP];
    local Point cuts[GROUP + 1];
    OPEN_PRODUCT_ARRAYS;
    int shift = 31 - clz((int)lanes), teams = GROUP >> shift;
    uint batches = (width + lanes - 1) >> shift;
    uint tile = (uint)get_group_id(0) / batches, batch = (uint)get_group_id(0) % batches;
    Point from = tiles[tile], to = tiles[tile + 1];
    if (SELF < teams) {
        long start = (long)from.row + from.entry;
        int length = (long)to.row + to.entry - start;
        long place = start + (long)length * SELF * lanes / GROUP;
        Index row = find_row(indptr, from.row, to.row, place, 1);
        Point cut = {row, clamp(place - row, 0L, entry_count)};
        cuts[SELF] = cut;
    }
    if (SELF == 0) cuts[teams] = to;
    barrier(CLK_LOCAL_MEM_FENCE);

    int team = SELF >> shift, lane = SELF & (lanes - 1);
    long column = batch * lanes + lane;
    Point start = cuts[team], end = cuts[team + 1];
    Scalar head = ZERO, total = ZERO;
    if (column < width) {
        Place at = start.entry;
        for (Index row = start.row;; row++) {
            Place row_end = end.entry;
            if (row < end.row) row_end = min((Place)indptr[row + 1], row_end);
            total = column_product(data, indices, x + column, columns, x_row_step, at, row_end);
            if (row >= end.row) break;
            if (row == start.row)
                head = total;
            else
                y[row * y_row_step + column] = total;
            at = row_end;
        }
    }
    tails[SELF] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (column < width && start.row < end.row)
        y[start.row * y_row_step + column] =
            plus_tails(head, tails + lane, cuts, team, lanes, start.row);
    if (column < width && team == teams - 1 && carries_memory)
        carries[tile * width + column] = plus_tails(total, tails + lane, cuts, team, lanes, to.row);
}

#else

/* Takes the columns in blocks of `size` while so many are left. A block's sums stay in registers.
 */
#define BLOCKS_OF(size)                                                                            \
    for (; column + size <= width; column += size) {                                               \
        Scalar totals[size];                                                                       \
        UNROLLED (int c = 0; c < size; c++)                                                        \
            totals[c] = ZERO;                                                                      \
        PLAIN_FOR (long k = at; k < end; k++) {                                                    \
            for (int c = 0; c < size; c += 64 / sizeof(Operand))                                   \
                FETCH(x + indices[k + ahead] * x_row_step + column + c);                           \
            global const Operand *own =                                                            \
                x + column_within(indices[k], columns) * x_row_step + column;                      \
            UNROLLED (int c = 0; c < size; c++)                                                    \
                totals[c] = plus(totals[c], TERM(data[k], own[c]));                                \
        }                                                                                          \
        UNROLLED (int c = 0; c < size; c++)                                                        \
            result[column + c] = totals[c];                                                        \
    }

KERNEL csr_wide_product(PRODUCT_PARAMETERS)
{
    OPEN_PRODUCT_ARRAYS;
    long tile = get_group_id(0);
    Point from = tiles[tile], to = tiles[tile + 1];
    long at = from.entry, ahead = AHEAD((long)to.entry, 16);
    for (long row = from.row; row < (long)to.row + (carries_memory != 0); row++) {
        long end = row < to.row ? min((Place)indptr[row + 1], (Place)to.entry) : to.entry;
        global Scalar *result = row < to.row ? y + row * y_row_step : carries + tile * width;
        long column = 0;
        BLOCKS_OF(32)
        BLOCKS_OF(16)
        BLOCKS_OF(8)
        BLOCKS_OF(4)
        BLOCKS_OF(2)
        BLOCKS_OF(1)
        at = end;
    }
}

#endif
