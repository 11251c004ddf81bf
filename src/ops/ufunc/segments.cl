/* Reduces one segment of a line of a dense (outer, LENGTH, INNER) array.
 *
 * Level k of TOTALS holds the total of each whole block of BLOCK ** k elements. A segment takes the
 * ragged ends of each level, and leaves what lies between them to the next. So a work-item reads
 * few values however long its segment is, and sums are nearly as good as pairwise ones. */

#define BLOCK SEGMENTS
#define LENGTH ((long)scalars[0])
#define INNER ((long)scalars[1])
#define COUNT ((long)scalars[2])
#define LEVELS ((int)scalars[3])
#define TOTALS_LENGTH ((long)scalars[4])
#define VALUES POINTER(const Value, 0)
#define STARTS POINTER(const long, 1)
#define TOTALS POINTER(const Value, 2)

INLINE Value with_stretch(Value total, global const Value *line, long stride, long from, long to)
{
    for (long at = from; at < to; at++)
        total = combined(total, line[at * stride]);
    return total;
}

INLINE void element(const ulong *scalars, const long *outer, const long *segment,
                    const long *column, Value *out)
{
    long from = STARTS[*segment], to = *segment + 1 < COUNT ? STARTS[*segment + 1] : LENGTH;
    global const Value *line = VALUES + *outer * LENGTH * INNER + *column;
    Value total = line[from++ * INNER];
    long above = *outer * TOTALS_LENGTH, length = LENGTH;
    for (int level = 0; level < LEVELS && to - from >= 2 * BLOCK; level++) {
        long first_block = (from + BLOCK - 1) / BLOCK, end_block = to / BLOCK;
        total = with_stretch(total, line, INNER, from, first_block * BLOCK);
        total = with_stretch(total, line, INNER, end_block * BLOCK, to);
        from = first_block;
        to = end_block;
        line = TOTALS + above * INNER + *column;
        length /= BLOCK;
        above += length;
    }
    *out = with_stretch(total, line, INNER, from, to);
}
