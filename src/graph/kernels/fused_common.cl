/* What all of a program's fused kernels share. The body of a stage works on `count` neighbouring
 * elements, its lanes, of which there are at most `width`. LANES is how many of them a built-in
 * function takes at once. */

#define PASTE(a, b, c) a##_##b##_##c
#define JOIN(a, b, c) PASTE(a, b, c)
/* Several stages share a program, so each has names of its own. */
#define OWN(name) JOIN(KERNEL_NAME, STAGE, name)
#define MEMORY global uchar *const *memory
#define END_STAGE barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#define DECLARE_TOTALS(k, phase, R) Total_##R of##k[ACCUMULATORS];

/* A stage's words start with three for each of its loops. */
#define EXTENT(loop) ((Index)w[3 * (loop)])
#define PIECES(loop) ((Count)w[3 * (loop) + 1])
#define RECIPROCAL(loop) (w[3 * (loop) + 2])
#define PLAN(field) (w[3 * NDIM + (field)])

#define EACH_TURN _Pragma("nounroll") for (int turn = 0; turn < turns; turn++)
#define NUMBER_OF_TURN(turn, count, k) numbers[(turn) * (count) + (k)]
/* Without a reduction, a body's `lane` tells it where it is. */
enum { FIRST_TURN = 1, LAST_TURN = 2, IN_INTERIOR = 4 };
#define IS_INTERIOR (INTERIOR_WORD && lane & IN_INTERIOR)
#define ENDS_OF_WALK ((turn == 0 ? FIRST_TURN : 0) | (turn == turns - 1 ? LAST_TURN : 0))

/* A run of draws starts at a negative position where a stage is wider than the slice it fills. */
#define DRAW_NUMBERS(name, k)                                                                      \
    const ulong name[] = {w[k], w[k + 1], w[k + 2], w[k + 3], w[k + 4], w[k + 5]};

#define WITHIN(coordinate, word) ((Count)((coordinate) - (Index)w[word]) < (Count)w[(word) + 1])

#if GPU_SHAPE

/* Lanes are registers. Those that do not exist are computed from zeros, and are not stored. */
#define EACH(l) UNROLLED (int l = 0; l < width; l++)
#define EXISTS(l) (width == 1 || l < count)
#define EACH_CALL(first) UNROLLED (int first = 0; first < width; first++)

/* Whether a view that starts `shift` lanes along a column wants that column's element `own`. */
#define WANT(shift, condition)                                                                     \
    {                                                                                              \
        const int l = own - (shift);                                                               \
        is_wanted |= l >= 0 && l < width && (condition);                                           \
    }

#define LOAD_TILE(tile, element)                                                                   \
    if (!stores) tile[row][column] = element;
#define STORE_TILE(tile, element)                                                                  \
    if (stores) element = tile[row][column];

#define DRAW_RUN(lanes, T, draw_blocks, per_block, numbers, position)                              \
    UNROLLED (int b = 0; b < width / per_block; b++)                                               \
        draw_blocks(numbers, (long)position / per_block + b, 1, lanes + b * per_block);

#define DECLARE_CHUNKS(T, Chunk)                                                                   \
    enum { chunks = sizeof(T) * width / sizeof(Chunk) };                                           \
    union {                                                                                        \
        T lane[width];                                                                             \
        Chunk chunk[chunks];                                                                       \
    } moved
#define LOAD_VECTOR(lanes, T, Chunk, address)                                                      \
    if (count == width) {                                                                          \
        DECLARE_CHUNKS(T, Chunk);                                                                  \
        UNROLLED (int c = 0; c < chunks; c++)                                                      \
            moved.chunk[c] = ((global const Chunk *)(address))[c];                                 \
        EACH (l)                                                                                   \
            lanes[l] = moved.lane[l];                                                              \
    } else {                                                                                       \
        EACH (l)                                                                                   \
            lanes[l] = l < count ? ((global const T *)(address))[l] : (T)(0);                      \
    }
#define STORE_VECTOR(value, T, Chunk, address)                                                     \
    if (count == width) {                                                                          \
        DECLARE_CHUNKS(T, Chunk);                                                                  \
        EACH (l)                                                                                   \
            moved.lane[l] = value;                                                                 \
        UNROLLED (int c = 0; c < chunks; c++)                                                      \
            ((global Chunk *)(address))[c] = moved.chunk[c];                                       \
    } else {                                                                                       \
        EACH (l)                                                                                   \
            if (l < count) ((global T *)(address))[l] = value;                                     \
    }

#else

/* Lanes are a loop for the compiler to vectorise. No lane touches what another one writes. */
#define PRAGMA(text) _Pragma(#text)
#define VECTORISED(lanes) PRAGMA(clang loop vectorize(assume_safety) vectorize_width(lanes))
#define ROLLED_FOR _Pragma("clang loop interleave_count(1) unroll(disable)") for
#define EACH(l) VECTORISED(VECTOR_LANES) ROLLED_FOR (long l = 0; l < count; l++)
#define EXISTS(l) true
#define EACH_CALL(first) _Pragma("nounroll") for (int first = 0; first < count; first += LANES)

/* A run may start and end within a block. */
#define DRAWN_BLOCKS(per_block) (256 / per_block + 2) /* for the most lanes that a CPU takes */
#define DRAW_RUN(lanes, T, draw_blocks, per_block, numbers, position)                              \
    {                                                                                              \
        T run[width + 2 * per_block];                                                              \
        const int skipped = (ulong)position % per_block;                                           \
        draw_blocks(numbers, ((long)position - skipped) / per_block,                               \
                    (skipped + count + per_block - 1) / per_block, run);                           \
        EACH (l)                                                                                   \
            lanes[l] = run[skipped + l];                                                           \
    }

#endif

/* Gathers one call's operand. A function gives the same bits whatever its other lanes hold. */
#define TAKE(T, lanes, value)                                                                      \
    T lanes[LANES];                                                                                \
    UNROLLED (int k = 0, l = first; k < LANES; k++, l++)                                           \
        lanes[k] = value;                                                                          \
    UNROLLED (int k = 1; k < LANES; k++)                                                           \
        lanes[k] = first + k < count ? lanes[k] : lanes[0];
