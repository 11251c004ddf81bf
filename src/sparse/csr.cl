/* What the kernels of sparse matrices share. An Entry is a stored element of the matrix, an Operand
 * one of what it multiplies, and a Scalar one of the result.
 *
 * The host has checked the index arrays, but another thread may have written to them since. So
 * every index is also clamped before it is followed. */

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define SELF ((int)get_local_id(0))

/* An array comes as two parameters, and OPEN declares the pointer to its first element. */
#define ARRAY(T, name) global T *restrict name##_memory, long name##_offset
#define OPEN(T, name) global T *name = (global T *)((global char *)name##_memory + name##_offset)

#if HAS_LONG_INDEX
typedef long Index;
typedef ulong Place;
#else
typedef int Index;
typedef uint Place;
#endif

/* A GPU's work-items take places in turn, and a CPU's take a run each. */
#if GPU_SHAPE
#define EACH_PLACE(i, count) for (long i = get_global_id(0); i < (count); i += get_global_size(0))
#else
INLINE long run_start(long run, long count)
{
    long runs = get_num_groups(0);
    return min(run * ((count + runs - 1) / runs), count);
}
#define EACH_PLACE(i, count)                                                                       \
    for (long i = run_start(get_group_id(0), count),                                               \
              i##_end = run_start(get_group_id(0) + 1, count);                                     \
         i < i##_end; i++)
#endif

/* A loop that is mostly too short to repay a compiler's unrolling. */
#if GPU_SHAPE
#define PLAIN_FOR _Pragma("unroll 1") for
#else
#define PLAIN_FOR _Pragma("clang loop unroll(disable) vectorize(disable)") for
#endif

INLINE Place column_within(Index column, long columns)
{
    return min((Place)column, (Place)(columns - 1));
}

/* The last row from `low` to `high` that starts at or before `place`. Each row before it counts as
 * `weight` places, beside its entries. */
INLINE Index find_row(global const Index *indptr, Index low, Index high, long place, int weight)
{
    while (low < high) {
        Index middle = high - (high - low) / 2;
        if (indptr[middle] <= place - weight * middle)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The row of entry k, which is `row` or a later one. In a CPU's run it is mostly near. */
INLINE Index next_row(global const Index *indptr, Index row, long rows, long k)
{
    for (int tries = GPU_SHAPE ? 0 : 2; tries && row < rows - 1; tries--, row++)
        if (k < indptr[row + 1]) return row;
    return find_row(indptr, row, rows - 1, k, 0);
}

/* A point on the merge path: the rows that are finished, and the entries that are taken. */
typedef struct {
    Index row, entry;
} Point;

#if IS_INTEGER
/* These replace the arithmetic of scalars.cl. Unsigned numbers wrap around, and have the same bits
 * as signed ones. */
#undef ZERO
#define ZERO 0
#if SCALAR_BYTES == 8
#define Scalar ulong
#elif SCALAR_BYTES == 4
#define Scalar uint
#elif SCALAR_BYTES == 2
#define Scalar ushort
#else
#define Scalar uchar
#endif
#define plus(a, b) ((Scalar)(IS_BOOL ? (a) | (b) : (a) + (b)))
#define times(a, b) ((Scalar)(1u * (a) * (b)))
#endif

#if HAS_ENTRIES

/* Without an operand, a product is the sums of the rows. */
#if HAS_OPERAND
#define TERM(entry, operand) times(from_entry(entry), from_operand(operand))
#else
#define TERM(entry, operand) from_entry(entry)
#endif

/* Where columns are scattered over an operand too large for a CPU's cache, it pays to ask for them
 * early. A wrong address does no harm. */
#if FETCHES_AHEAD && defined(__x86_64__)
#define FETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define FETCH(address) (void)0
#endif
#define FETCH_AHEAD(k) FETCH(x + indices[(k) + ahead])
/* How many entries ahead to look from those before `end`. */
#define AHEAD(end, distance) ((end) + (distance) <= entry_count ? (distance) : 0)

/* A CPU's sum over a run of entries. Each four terms are summed apart, so that the additions
 * overlap. With four running totals the compiler would use gathers, which many CPUs do slowly. */
INLINE Scalar run_product(global const Entry *data, global const Index *indices,
                          global const Operand *x, long columns, long at, long end, long ahead)
{
#define TERM_AT(k) TERM(data[k], x[column_within(indices[k], columns)])
    Scalar total = ZERO;
    PLAIN_FOR (; at < end - 3; at += 4) {
        UNROLLED (int i = 0; i < 4; i++)
            FETCH_AHEAD(at + i);
        Scalar four = plus(plus(TERM_AT(at), TERM_AT(at + 1)), TERM_AT(at + 2));
        total = plus(total, plus(four, TERM_AT(at + 3)));
    }
    PLAIN_FOR (; at < end; at++) {
        FETCH_AHEAD(at);
        total = plus(total, TERM_AT(at));
    }
    return total;
}

/* Both kernels of products have these. The operand and the result have `width` columns, and each
 * tile leaves in `carries` its part of the row that it does not finish. */
#define PRODUCT_PARAMETERS                                                                         \
    ARRAY(Scalar, y), ARRAY(Scalar, carries), ARRAY(const Entry, data),                            \
        ARRAY(const Index, indices), ARRAY(const Index, indptr), ARRAY(const Point, tiles),        \
        ARRAY(const Operand, x), long tile_count, long entry_count, long columns, long width,      \
        long lanes, long x_row_step, long x_column_step, long y_row_step, long y_column_step
#define OPEN_PRODUCT_ARRAYS                                                                        \
    OPEN(Scalar, y);                                                                               \
    OPEN(Scalar, carries);                                                                         \
    OPEN(const Entry, data);                                                                       \
    OPEN(const Index, indices);                                                                    \
    OPEN(const Index, indptr);                                                                     \
    OPEN(const Point, tiles);                                                                      \
    OPEN(const Operand, x)

#endif
