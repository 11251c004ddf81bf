/* A stage that is a matrix product. Its last three loops are the rows, the columns and the inner
 * axis, and any before them are a stack's. A work-group computes one tile of the result, from
 * strips of the operands that OWN(left) and OWN(right) compute, and then concludes it.
 *
 * A line is a row of the left operand, or a column of the right. A strip holds DEPTH elements of
 * each of the tile's lines, with the lines side by side. */

#define ROW_LOOP (NDIM - 3)
#define COLUMN_LOOP (NDIM - 2)
#define DEPTH_LOOP (NDIM - 1)
#define TILES_DOWN ((Count)PLAN(0))
#define TILES_ACROSS ((Count)PLAN(1))
#define SPAN ((Index)PLAN(2))
#define SPLITS ((Count)PLAN(3))
#define BAND 8 /* rows of tiles, which run together so that their operands stay in the cache */

INLINE void OWN(add_term)(Term *sum, Term a, Term b)
{
#if IS_COMPLEX
    sum->x = fma(-a.y, b.y, fma(a.x, b.x, sum->x));
    sum->y = fma(a.y, b.x, fma(a.x, b.y, sum->y));
#elif IS_INEXACT
    *sum = fma(a, b, *sum);
#else
    *sum += a * b;
#endif
}

/* Finds the tile's first row, column and term, and gives the end of its terms. */
INLINE Index OWN(locate_tile)(Index *at, Words w, Count group)
{
    const Count tiles = TILES_DOWN * TILES_ACROSS;
    const Count tile = group % tiles, top = tile / (BAND * TILES_ACROSS) * BAND;
    const Count height = min(TILES_DOWN - top, (Count)BAND), place = tile - top * TILES_ACROSS;
    OWN(locate)(at, w, 0, ROW_LOOP, group / tiles / SPLITS);
    at[ROW_LOOP] = (top + place % height) * TILE_ROWS;
    at[COLUMN_LOOP] = place / height * TILE_COLUMNS;
    at[NDIM] = group / tiles % SPLITS;
    at[DEPTH_LOOP] = at[NDIM] * SPAN;
    return at[DEPTH_LOOP] + min(EXTENT(DEPTH_LOOP) - at[DEPTH_LOOP], SPAN);
}

#define LINE_LOOP(side) ((side) ? COLUMN_LOOP : ROW_LOOP)
#define LINES(side) ((side) ? TILE_COLUMNS : TILE_ROWS)
#define ALONG_LINE(side) ((side) ? RIGHT_ALONG_LINE : LEFT_ALONG_LINE)

/* Computes `length` elements of a strip, which start so far from `corner`. Past the ends it gives
 * zeros. In a strip that has all its terms, the first line stands in for those that do not exist:
 * their sums are never stored, and a tile at the edge then needs no more tests than any other. */
INLINE void OWN(fetch_run)(Term *run, const int length, int side, Words w, MEMORY,
                           const Index *corner, int line, int depth, Index end, bool is_whole)
{
    Index at[NDIM + 1];
    UNROLLED (int loop = 0; loop <= NDIM; loop++)
        at[loop] = corner[loop];
    at[LINE_LOOP(side)] += line;
    at[DEPTH_LOOP] += depth;
    if (GPU_SHAPE && is_whole && at[LINE_LOOP(side)] >= EXTENT(LINE_LOOP(side)))
        at[LINE_LOOP(side)] = 0;
    const Index lines = EXTENT(LINE_LOOP(side)) - at[LINE_LOOP(side)], terms = end - at[DEPTH_LOOP];
    const int count = is_whole                ? length
                      : min(lines, terms) > 0 ? min(ALONG_LINE(side) ? terms : lines, (Index)length)
                                              : 0;
    if (count && side) OWN(right)(w, memory, at, count, run, 0);
    if (count && !side) OWN(left)(w, memory, at, count, run, 0);
    UNROLLED (int l = 0; l < PIECE; l++)
        if (l >= count && l < length) run[l] = (Term)(0);
}

/* Where the last piece across the lines is cut short, each element is fetched by itself. */
INLINE void OWN(fetch_piece)(Term *piece, int side, Words w, MEMORY, const Index *corner, int line,
                             int depth, Index end, bool is_whole)
{
#if RAGGED_SIDES
    if (RAGGED_SIDES >> side & 1) {
        UNROLLED (int l = 0; l < PIECE; l++)
            OWN(fetch_run)(piece + l, 1, side, w, memory, corner, line + l, depth, end, is_whole);
        return;
    }
#endif
    OWN(fetch_run)(piece, PIECE, side, w, memory, corner, line, depth, end, is_whole);
}

/* Where a strip's piece of this number starts. Neighbouring numbers are neighbours in memory. */
#define PIECES_IN_STRIP(side) (LINES(side) * DEPTH / PIECE)
#define LINE_OF_PIECE(side, number)                                                                \
    (ALONG_LINE(side) ? (number) / (DEPTH / PIECE) : (number) % (LINES(side) / PIECE) * PIECE)
#define DEPTH_OF_PIECE(side, number)                                                               \
    (ALONG_LINE(side) ? (number) % (DEPTH / PIECE) * PIECE : (number) / (LINES(side) / PIECE))

/* Adding zero leaves no sum negative zero, however far its terms were padded. */
INLINE void OWN(conclude_run)(Words w, MEMORY, const Index *corner, int row, int column,
                              const Term *sums)
{
    Index at[NDIM + 1];
    UNROLLED (int loop = 0; loop <= NDIM; loop++)
        at[loop] = corner[loop];
    at[ROW_LOOP] += row;
    at[COLUMN_LOOP] += column;
    OWN(Totals) totals;
    UNROLLED (int l = 0; l < WIDTH; l++)
        totals.of0[l] = sums[l] + (Term)(0);
    const Index left = EXTENT(COLUMN_LOOP) - at[COLUMN_LOOP];
    if (at[ROW_LOOP] < EXTENT(ROW_LOOP) && left > 0)
        OWN(conclude)(w, memory, at, min(left, (Index)WIDTH), &totals, 0);
}

#if GPU_SHAPE

/* The padding spreads a strip's rows over the banks of local memory. */
typedef struct __attribute__((aligned(16))) {
    Term left[2][DEPTH][TILE_ROWS + 4], right[2][DEPTH][TILE_COLUMNS + 4];
#if MATRIX_UNITS && !INLINE_PTX
    Term offers[GROUP][3];
#endif
} OWN(Shared);

#define STRIP_ROW(side, half_, depth)                                                              \
    ((side) ? shared->right[half_][depth] : shared->left[half_][depth])
#define ROUNDS(side) ((PIECES_IN_STRIP(side) + GROUP - 1) / GROUP)
#define HAS_PIECE(side, number)                                                                    \
    (PIECES_IN_STRIP(side) % GROUP == 0 || (number) < PIECES_IN_STRIP(side))

/* A work-item's part of the next strips waits here, while the present ones are multiplied. */
typedef struct {
    Term pieces[2][ROUNDS(0) > ROUNDS(1) ? ROUNDS(0) : ROUNDS(1)][PIECE];
} OWN(Fetched);

INLINE void OWN(fetch_strips)(OWN(Fetched) * next, Words w, MEMORY, const Index *corner, Index end,
                              uint item, bool is_whole)
{
    UNROLLED (int side = 0; side < 2; side++)
        UNROLLED (int round = 0; round < (ROUNDS(0) > ROUNDS(1) ? ROUNDS(0) : ROUNDS(1)); round++) {
            const uint number = round * GROUP + item;
            if (round < ROUNDS(side) && HAS_PIECE(side, number)) OWN(fetch_piece)
            (next->pieces[side][round], side, w, memory, corner, LINE_OF_PIECE(side, number),
             DEPTH_OF_PIECE(side, number), end, is_whole);
        }
}

/* Runs of elements move as one vector, of a type that the host names. */
#define MOVE_RUN(Run, length, to_local, place, values)                                             \
    {                                                                                              \
        union {                                                                                    \
            Term each[length];                                                                     \
            Run all;                                                                               \
        } run;                                                                                     \
        if (!to_local) run.all = *(local Run *)(place);                                            \
        UNROLLED (int l = 0; l < length; l++) {                                                    \
            if (to_local) run.each[l] = (values)[l];                                               \
            if (!to_local) (values)[l] = run.each[l];                                              \
        }                                                                                          \
        if (to_local) *(local Run *)(place) = run.all;                                             \
    }

INLINE void OWN(keep_strips)(local OWN(Shared) * shared, int half_, OWN(Fetched) * next, uint item)
{
    UNROLLED (int side = 0; side < 2; side++)
        UNROLLED (int round = 0; round < (ROUNDS(0) > ROUNDS(1) ? ROUNDS(0) : ROUNDS(1)); round++) {
            const uint number = round * GROUP + item;
            if (round >= ROUNDS(side) || !HAS_PIECE(side, number)) continue;
            const uint line = LINE_OF_PIECE(side, number), depth = DEPTH_OF_PIECE(side, number);
            Term *piece = next->pieces[side][round];
            if (!ALONG_LINE(side))
                MOVE_RUN(uint4, PIECE, 1, STRIP_ROW(side, half_, depth) + line, piece)
            UNROLLED (int l = 0; l < PIECE; l++)
                if (ALONG_LINE(side)) STRIP_ROW(side, half_, depth + l)[line] = piece[l];
        }
}

/* A work-item sums SHARE_ROWS by SHARE_COLUMNS results, which lie in short runs. For each step
 * along the inner axis it holds a fragment of each operand. */
#define SHARE_ROWS (TILE_ROWS / ITEMS_DOWN)
#define SHARE_COLUMNS (TILE_COLUMNS / ITEMS_ACROSS)

#if MATRIX_UNITS

/* One instruction gives a warp 16 by 8 sums of 4 terms. Lane 4 g + t offers term t of two rows and
 * one column, and gets two columns of those rows. Which rows and columns they are is ours to
 * choose: two instructions side by side take alternate columns, so a lane's results are in runs of
 * four. */
#define STEP 4
#define LEFT_FRAGMENT SHARE_ROWS
#define RIGHT_FRAGMENT (SHARE_COLUMNS / 2)
#define TERM_OF_ITEM (item % 4)
#define WARP_ROW (item / 32 % (ITEMS_DOWN / 8) * (8 * SHARE_ROWS))
#define WARP_COLUMN (item / 32 / (ITEMS_DOWN / 8) * (4 * SHARE_COLUMNS))
#define ROW_OF(r) (WARP_ROW + (r) / 2 * 16 + item % 32 / 4 * 2 + (r) % 2)
#define COLUMN_OF(c) (WARP_COLUMN + (c) / 4 * 16 + item % 4 * 4 + (c) % 4)
#define OFFERED_COLUMN(c) (WARP_COLUMN + (c) / 2 * 16 + item % 32 / 4 * 2)

INLINE void OWN(add_four_terms)(Term *upper, Term *lower, const Term *a, Term b,
                                local OWN(Shared) * shared)
{
#if INLINE_PTX
    __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
                     : "d"(a[0]), "d"(a[1]), "d"(b));
#else
    const uint item = get_local_id(0);
    shared->offers[item][0] = a[0], shared->offers[item][1] = a[1], shared->offers[item][2] = b;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 8; k++) {
        const uint term = k % 4, column = k / 4;
        local const Term *rows = shared->offers[item / 4 * 4 + term];
        const Term factor = shared->offers[item / 32 * 32 + (item % 4 * 2 + column) * 4 + term][2];
        OWN(add_term)(&upper[2 * column], rows[0], factor);
        OWN(add_term)(&lower[2 * column], rows[1], factor);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void OWN(multiply)(Term (*sums)[SHARE_COLUMNS], const Term *a, const Term *b,
                          local OWN(Shared) * shared)
{
#if INLINE_PTX
    _Pragma("unroll")
#else
    _Pragma("nounroll")
#endif
        for (int pair = 0; pair < SHARE_ROWS / 2 * RIGHT_FRAGMENT; pair++)
    {
        const int r = pair / RIGHT_FRAGMENT * 2, k = pair % RIGHT_FRAGMENT, c = k / 2 * 4 + k % 2;
        OWN(add_four_terms)(&sums[r][c], &sums[r + 1][c], a + r, b[k], shared);
    }
}

#else

/* Pairs of work-items read the same columns, and alternate ones the same rows. */
#define STEP 1
#define LEFT_FRAGMENT SHARE_ROWS
#define RIGHT_FRAGMENT SHARE_COLUMNS
#define TERM_OF_ITEM 0
#define ROW_OF(r)                                                                                  \
    (((r) / LEFT_RUN * ITEMS_DOWN + item / (2 * ITEMS_ACROSS) * 2 + item % 2) * LEFT_RUN +         \
     (r) % LEFT_RUN)
#define COLUMN_OF(c)                                                                               \
    (((c) / RIGHT_RUN * ITEMS_ACROSS + item / 2 % ITEMS_ACROSS) * RIGHT_RUN + (c) % RIGHT_RUN)
#define OFFERED_COLUMN COLUMN_OF

INLINE void OWN(multiply)(Term (*sums)[SHARE_COLUMNS], const Term *a, const Term *b,
                          local OWN(Shared) * shared)
{
    UNROLLED (int r = 0; r < SHARE_ROWS; r++)
        UNROLLED (int c = 0; c < SHARE_COLUMNS; c++)
            OWN(add_term)(&sums[r][c], a[r], b[c]);
}

#endif

INLINE void OWN(load_fragments)(Term *a, Term *b, local OWN(Shared) * shared, int half_, int depth,
                                uint item)
{
    UNROLLED (int r = 0; r < LEFT_FRAGMENT; r += LEFT_RUN)
        MOVE_RUN(LeftRun, LEFT_RUN, 0, &shared->left[half_][depth + TERM_OF_ITEM][ROW_OF(r)], a + r)
    UNROLLED (int c = 0; c < RIGHT_FRAGMENT; c += RIGHT_RUN)
        MOVE_RUN(RightRun, RIGHT_RUN, 0,
                 &shared->right[half_][depth + TERM_OF_ITEM][OFFERED_COLUMN(c)], b + c)
}

/* Everything is loaded one stage before it is needed: strips from memory, and fragments from the
 * strips. So the last step of each strip is multiplied after the barrier, and hides its cost. */
#define TAKE_STRIP(is_whole)                                                                       \
    {                                                                                              \
        UNROLLED (int step = 0; step < DEPTH / STEP - 1; step++) {                                 \
            OWN(load_fragments)                                                                    \
            (a[~step & 1], b[~step & 1], shared, half_, (step + 1) * STEP, item);                  \
            OWN(multiply)(sums, a[step & 1], b[step & 1], shared);                                 \
        }                                                                                          \
        half_ ^= 1;                                                                                \
        OWN(keep_strips)(shared, half_, &next, item);                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        OWN(fetch_strips)(&next, w, memory, at, end, item, is_whole);                              \
        at[DEPTH_LOOP] += DEPTH;                                                                   \
        OWN(load_fragments)(a[0], b[0], shared, half_, 0, item);                                   \
        OWN(multiply)(sums, a[1], b[1], shared);                                                   \
    }

INLINE void OWN(run)(Words w, MEMORY, Count group, local OWN(Shared) * shared)
{
    const uint item = get_local_id(0);
    Index at[NDIM + 1];
    const Index end = OWN(locate_tile)(at, w, group);
    const Index strips = (end - at[DEPTH_LOOP] + DEPTH - 1) / DEPTH;
    const Index whole_strips = (end - at[DEPTH_LOOP]) / DEPTH;
    Term sums[SHARE_ROWS][SHARE_COLUMNS], a[2][LEFT_FRAGMENT], b[2][RIGHT_FRAGMENT];
    UNROLLED (int r = 0; r < SHARE_ROWS; r++)
        UNROLLED (int c = 0; c < SHARE_COLUMNS; c++)
            sums[r][c] = (Term)(0);

    OWN(Fetched) next;
    OWN(fetch_strips)(&next, w, memory, at, end, item, false);
    OWN(keep_strips)(shared, 0, &next, item);
    at[DEPTH_LOOP] += DEPTH;
    OWN(fetch_strips)(&next, w, memory, at, end, item, false);
    at[DEPTH_LOOP] += DEPTH;
    barrier(CLK_LOCAL_MEM_FENCE);
    OWN(load_fragments)(a[0], b[0], shared, 0, 0, item);
    int half_ = 0;
    Index strip = 0;
    /* Fetching runs two strips ahead. */
    _Pragma("nounroll") for (; strip < whole_strips - 2; strip++)
    {
        TAKE_STRIP(true);
    }
    _Pragma("nounroll") for (; strip < strips; strip++)
    {
        TAKE_STRIP(false);
    }

    at[DEPTH_LOOP] = 0;
#if HAS_LONG_CONCLUSION
    /* A copy can be indexed by a loop, while the sums themselves stay in registers. */
    Term copy[SHARE_ROWS * SHARE_COLUMNS];
    UNROLLED (int k = 0; k < SHARE_ROWS * SHARE_COLUMNS; k++)
        copy[k] = sums[k / SHARE_COLUMNS][k % SHARE_COLUMNS];
    _Pragma("nounroll") for (uint k = 0; k < SHARE_ROWS * SHARE_COLUMNS; k += WIDTH)
        OWN(conclude_run)(w, memory, at, ROW_OF(k / SHARE_COLUMNS), COLUMN_OF(k % SHARE_COLUMNS),
                          copy + k);
#else
    UNROLLED (int r = 0; r < SHARE_ROWS; r++)
        UNROLLED (int c = 0; c < SHARE_COLUMNS; c += WIDTH)
            OWN(conclude_run)(w, memory, at, ROW_OF(r), COLUMN_OF(c), &sums[r][c]);
#endif
}

#undef STRIP_ROW
#undef ROUNDS
#undef HAS_PIECE
#undef MOVE_RUN
#undef TAKE_STRIP
#undef SHARE_ROWS
#undef SHARE_COLUMNS
#undef STEP
#undef LEFT_FRAGMENT
#undef RIGHT_FRAGMENT
#undef TERM_OF_ITEM
#undef WARP_ROW
#undef WARP_COLUMN
#undef ROW_OF
#undef COLUMN_OF
#undef OFFERED_COLUMN

#else

#define BLOCK_ROWS 4
#define BLOCK_COLUMNS (int)(64 / sizeof(Term))

/* A block of sums stays in vector registers while it takes a strip's terms. */
INLINE void OWN(multiply)(Term (*sums)[TILE_COLUMNS], Term (*strips)[DEPTH][TILE_ROWS], int row,
                          int column, int terms)
{
    Term block[BLOCK_ROWS][BLOCK_COLUMNS] = {0};
    _Pragma("clang loop vectorize(disable) unroll(disable)") for (int d = 0; d < terms; d++)
        UNROLLED (int r = 0; r < BLOCK_ROWS; r++) UNROLLED (int c = 0; c < BLOCK_COLUMNS; c++)
            OWN(add_term)(&block[r][c], strips[0][d][row + r], strips[1][d][column + c]);
    UNROLLED (int r = 0; r < BLOCK_ROWS; r++)
        UNROLLED (int c = 0; c < BLOCK_COLUMNS; c++)
            sums[row + r][column + c] += block[r][c];
}

INLINE void OWN(run)(Words w, MEMORY, Count group)
{
    Index at[NDIM + 1];
    const Index end = OWN(locate_tile)(at, w, group);
    const int lines[] = {min(EXTENT(ROW_LOOP) - at[ROW_LOOP], (Index)TILE_ROWS),
                         min(EXTENT(COLUMN_LOOP) - at[COLUMN_LOOP], (Index)TILE_COLUMNS)};
    Term sums[TILE_ROWS][TILE_COLUMNS] = {0}, strips[2][DEPTH][TILE_ROWS] = {0};
    for (; at[DEPTH_LOOP] < end; at[DEPTH_LOOP] += DEPTH) {
        const int terms = min(end - at[DEPTH_LOOP], (Index)DEPTH);
        UNROLLED (int side = 0; side < 2; side++)
            ROLLED_FOR (int number = 0; number < PIECES_IN_STRIP(side); number++) {
                const int line = LINE_OF_PIECE(side, number), depth = DEPTH_OF_PIECE(side, number);
                if (line >= lines[side] || depth >= terms) continue;
                Term piece[PIECE];
                OWN(fetch_piece)(piece, side, w, memory, at, line, depth, end, false);
                UNROLLED (int l = 0; l < PIECE; l++)
                    strips[side][depth + l * ALONG_LINE(side)][line + l * !ALONG_LINE(side)] =
                        piece[l];
            }
        for (int column = 0; column < lines[1]; column += BLOCK_COLUMNS)
            for (int row = 0; row < lines[0]; row += BLOCK_ROWS)
                OWN(multiply)(sums, strips, row, column, terms);
    }
    at[DEPTH_LOOP] = 0;
    ROLLED_FOR (int row = 0; row < lines[0]; row++)
        OWN(conclude_run)(w, memory, at, row, 0, sums[row]);
}

#undef BLOCK_ROWS
#undef BLOCK_COLUMNS

#endif

#undef ROW_LOOP
#undef COLUMN_LOOP
#undef DEPTH_LOOP
#undef TILES_DOWN
#undef TILES_ACROSS
#undef SPAN
#undef SPLITS
#undef BAND
#undef LINE_LOOP
#undef LINES
#undef ALONG_LINE
#undef PIECES_IN_STRIP
#undef LINE_OF_PIECE
#undef DEPTH_OF_PIECE
