/* The key of a given rank in a long window along one axis, for a CPU.
 *
 * A line of the tile is cut into blocks as long as the window, which then always lies within two of
 * them. Each block is sorted, and each two neighbours merged, which gives their keys ordinals. The
 * window is a set of ordinals, kept as bits, in which a step clears one and sets one. So the answer
 * moves by at most one member, and a step's cost does not grow with the window. */
#define ENTRY window_sliding_rank
#define PREPARES_TILE 1

typedef struct {
    VALUE key;
    int place;
} Entry;

INLINE void merge(TILE_SPACE Entry *to, TILE_SPACE const Entry *a, int a_count,
                  TILE_SPACE const Entry *b, int b_count)
{
    TILE_SPACE const Entry *a_end = a + a_count, *b_end = b + b_count;
    /* From both ends at once, since each step waits for the one before it. */
    TILE_SPACE Entry *to_end = to + a_count + b_count;
    for (int k = min(a_count, b_count); k > 0; k--) {
        int takes_b = b->key<a->key, takes_a = a_end[-1].key> b_end[-1].key;
        *to++ = *(takes_b ? b : a);
        *--to_end = (takes_a ? a_end : b_end)[-1];
        a += 1 - takes_b, b += takes_b;
        a_end -= takes_a, b_end -= 1 - takes_a;
    }
    while (to < to_end)
        *to++ = a == a_end || (b < b_end && b->key < a->key) ? *b++ : *a++;
}

/* Sorts a pack's worth of keys, by counting those that come before each. */
INLINE void sort_run(TILE_SPACE Entry *to, TILE_SPACE const VALUE *line, int step, int first,
                     int count)
{
    VALUE keys[LANES], lanes[LANES], ranks[LANES];
    EACH_LANE (l) {
        keys[l] = line[(first + min(l, count - 1)) * step];
        lanes[l] = l;
    }
    Pack all = LOAD_PACK(keys), numbers = LOAD_PACK(lanes), earlier = 0;
    for (int l = 0; l < count; l++)
        earlier = keys[l] < all | (keys[l] == all & (VALUE)l < numbers) ? earlier + 1 : earlier;
    STORE_PACK(earlier, ranks);
    for (int l = 0; l < count; l++)
        to[ranks[l]] = (Entry){keys[l], first + l};
}

INLINE void sort_block(TILE_SPACE Entry *sorted, TILE_SPACE Entry *spare,
                       TILE_SPACE const VALUE *line, int step, int first, int count)
{
    bool is_in_spare = false;
    for (int run = LANES; run < count; run *= 2)
        is_in_spare = !is_in_spare;
    for (int k = 0; k < count; k += LANES)
        sort_run((is_in_spare ? spare : sorted) + k, line, step, first + k, min(LANES, count - k));
    for (int run = LANES; run < count; run *= 2, is_in_spare = !is_in_spare) {
        TILE_SPACE Entry *from = is_in_spare ? spare : sorted, *to = is_in_spare ? sorted : spare;
        for (int k = 0; k < count; k += 2 * run)
            merge(to + k, from + k, min(run, count - k), from + k + run,
                  clamp(count - k - run, 0, run));
    }
}

/* The set always has a first and a last member that stand for no key, so both searches end. */
INLINE int member_from(TILE_SPACE const ulong *bits, uint ordinal)
{
    uint at = ordinal / 64;
    ulong word = bits[at] & ULONG_MAX << ordinal % 64;
    while (!word)
        word = bits[++at];
    return at * 64 + 63 - clz(word & -word);
}

INLINE int member_before(TILE_SPACE const ulong *bits, uint ordinal)
{
    uint at = ordinal / 64;
    ulong word = bits[at] & ~(ULONG_MAX << ordinal % 64);
    while (!word)
        word = bits[--at];
    return at * 64 + 63 - clz(word);
}

INLINE void toggle(TILE_SPACE ulong *bits, uint ordinal)
{
    bits[ordinal / 64] ^= 1ul << ordinal % 64;
}

/* Replaces the first keys of a line by the answers of the windows that start there. */
INLINE void slide(TILE_SPACE VALUE *line, int step, int length, int width, int rank,
                  TILE_SPACE ulong *bits)
{
    int words = width / 32 + 2;
    TILE_SPACE Entry *merged = (TILE_SPACE Entry *)(bits + words);
    TILE_SPACE Entry *block = merged + 2 * width, *next = block + width;
    TILE_SPACE int *ordinals = (TILE_SPACE int *)(next + width);
    sort_block(block, merged, line, step, 0, width);
    for (int first = 0; first + width <= length; first += width) {
        int more = min(width, length - first - width), count = width + more;
        sort_block(next, merged, line, step, first + width, more);
        merge(merged, block, width, next, more);
        for (int k = 0; k < count; k++)
            ordinals[merged[k].place - first] = k + 1;
        for (int k = 0; k < words; k++)
            bits[k] = k == 0;
        toggle(bits, count + 1);
        for (int k = 0; k < width; k++)
            toggle(bits, ordinals[k]);
        int answer = ordinals[block[rank].place - first];
        for (int k = 0; k < width; k++) {
            line[(first + k) * step] = merged[answer - 1].key;
            if (k == more) break;
            int leaves = ordinals[k], enters = ordinals[k + width];
            toggle(bits, leaves);
            toggle(bits, enters);
            int excess = (enters < answer) - (leaves < answer);
            int before = member_before(bits, answer), after = member_from(bits, answer + 1);
            /* If the answer itself has left, the next member takes its rank. */
            int stays = leaves == answer ? after : answer;
            answer = excess > 0 ? before : excess < 0 ? after : stays;
        }
        TILE_SPACE Entry *used = block;
        block = next;
        next = used;
    }
}

INLINE void prepare_tile(TILE_SPACE VALUE *tile, const Plan *plan)
{
    int step = plan->block_step, length = plan->line_length;
    for (int start = 0; start < plan->volume; start += step * length)
        for (int k = 0; k < step; k++)
            slide(tile + start + k, step, length, plan->block, plan->rank,
                  (TILE_SPACE ulong *)(tile + plan->volume));
}

INLINE void combine(Pack *selected, const Taps *taps, const Plan *plan)
{
    selected[0] = TAP(taps, 0, 0);
}
