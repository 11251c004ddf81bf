/* A sparse matrix times a vector, or times a few columns in turn. Each group takes one tile. */

#if GPU_SHAPE

/* The group puts its tile's terms in local memory, with reads that coalesce whatever the rows are.
 * It also sums them in chunks of ITEMS, and those in blocks of FAN chunks. Then one work-item can
 * sum a row of any length in a few dozen steps. */
#define FAN 16
#define CAPACITY (GROUP * ITEMS)
/* A gap after each line of banks keeps strides of a power of two from meeting in one bank. */
#define PADDED(i) ((i) + (i) / (128u / SCALAR_BYTES))

typedef struct {
    Scalar terms[PADDED(CAPACITY)], chunks[PADDED(GROUP)], blocks[GROUP / FAN];
} TileSums;

INLINE Scalar sum_between(local const TileSums *sums, uint at, uint end)
{
    Scalar total = ZERO;
    if (at + 2 * ITEMS <= end) {
        PLAIN_FOR (; at % ITEMS; at++)
            total = plus(total, sums->terms[PADDED(at)]);
        uint chunk = at / ITEMS, chunk_end = end / ITEMS;
        if (chunk + FAN <= chunk_end) {
            for (; chunk % FAN; chunk++)
                total = plus(total, sums->chunks[PADDED(chunk)]);
            for (; chunk + FAN <= chunk_end; chunk += FAN)
                total = plus(total, sums->blocks[chunk / FAN]);
        }
        for (; chunk < chunk_end; chunk++)
            total = plus(total, sums->chunks[PADDED(chunk)]);
        at = chunk_end * ITEMS;
    }
    PLAIN_FOR (; at < end; at++)
        total = plus(total, sums->terms[PADDED(at)]);
    return total;
}

INLINE void sum_chunks(local TileSums *sums)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    Scalar total = sums->terms[PADDED(SELF * ITEMS)];
    UNROLLED (uint i = 1; i < ITEMS; i++)
        total = plus(total, sums->terms[PADDED(SELF * ITEMS + i)]);
    sums->chunks[PADDED(SELF)] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF < GROUP / FAN) {
        total = sums->chunks[PADDED(SELF * FAN)];
        UNROLLED (uint i = 1; i < FAN; i++)
            total = plus(total, sums->chunks[PADDED(SELF * FAN + i)]);
        sums->blocks[SELF] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL csr_product(PRODUCT_PARAMETERS)
{
    local TileSums sums;
    OPEN_PRODUCT_ARRAYS;
    uint tile = get_group_id(0), batch = 0;
    if (BATCH > 1) {
        batch = tile / (uint)tile_count;
        tile -= batch * (uint)tile_count;
    }
    Point from = tiles[tile], to = tiles[tile + 1];
    int count = clamp(to.entry - from.entry, (Index)0, (Index)CAPACITY);
    int rows = clamp(to.row - from.row, (Index)0, (Index)CAPACITY);

    /* Places past the tile's end repeat its last entry, so that no load waits for a branch. No row
     * includes their terms. */
    Entry entries[ITEMS];
    Place sources[ITEMS];
    Index first = min(from.entry, (Index)(entry_count - 1));
    UNROLLED (int i = 0; i < ITEMS; i++) {
        int at = min(i * GROUP + SELF, max(count - 1, 0));
        if (HAS_OPERAND) sources[i] = column_within((indices + first)[at], columns);
        entries[i] = (data + first)[at];
    }
    /* The row after those that the tile finishes is cut off at the tile's end. */
#define ROW_START(r) clamp((indptr + from.row)[min(r, rows)] - from.entry, (Index)0, (Index)count)
#define ROW_END(r) ((r) < rows ? ROW_START((r) + 1) : count)
    uint own_start = ROW_START(SELF), own_end = ROW_END(SELF);

    long column = batch * (long)BATCH;
    int turns = BATCH > 1 ? min(width - column, (long)BATCH) : 1;
    for (int turn = 0; turn < turns; turn++, column++) {
        global const Operand *own = x + column * x_column_step;
        Scalar terms[ITEMS];
        UNROLLED (int i = 0; i < ITEMS; i++)
            terms[i] = TERM(entries[i], own[BATCH > 1 ? sources[i] * x_row_step : sources[i]]);
        UNROLLED (uint i = 0; i < ITEMS; i++)
            sums.terms[PADDED(i * GROUP + SELF)] = terms[i];
        sum_chunks(&sums);
        uint start = own_start, end = own_end;
        for (int row = SELF; row <= rows; row += GROUP) {
            uint next_start = ROW_START(row + GROUP), next_end = ROW_END(row + GROUP);
            Scalar total = sum_between(&sums, start, end);
            if (row < rows)
                y[(from.row + row) * y_row_step + column * y_column_step] = total;
            else if (carries_memory)
                carries[tile * width + column] = total;
            start = next_start, end = next_end;
        }
        if (BATCH > 1) barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#else

/* The operand's columns are contiguous. */
KERNEL csr_product(PRODUCT_PARAMETERS)
{
    OPEN_PRODUCT_ARRAYS;
    long tile = get_group_id(0) % tile_count, batch = get_group_id(0) / tile_count;
    Point from = tiles[tile], to = tiles[tile + 1];
    long ahead = AHEAD((long)to.entry, 48);
    for (long column = batch * BATCH; column < min(width, (batch + 1) * BATCH); column++) {
        global const Operand *own = x + column * x_column_step;
        global Scalar *result = y + column * y_column_step;
        long at = from.entry;
        for (long row = from.row; row < to.row; row++) {
            long end = min((Place)indptr[row + 1], (Place)to.entry);
            result[row] = run_product(data, indices, own, columns, at, end, ahead);
            at = end;
        }
        if (carries_memory)
            carries[tile * width + column] =
                run_product(data, indices, own, columns, at, to.entry, ahead);
    }
}

#endif
