/* A CPU's sort, most significant digit first. A work-item deals its keys into buckets until they
 * fit a block, and sorts each block in a network.
 *
 * A row of several tiles takes three launches. The first two count and scatter each tile by a scale
 * that a sample gives, and in the third each tile's work-item sorts the buckets that start in it.
 */

enum { COUNTING, SCATTERING, FINISHING }; /* as in sort.c */

#define SAMPLES 1024
#define FILLED_BLOCK 256 /* small buckets are joined up to this, where the network does best */
#define BUCKET_BITS 5    /* a bucket should get about 2^this keys */

enum { IN_INPUT, IN_RESULT, IN_SCRATCH };

typedef struct {
    Offset first, count;
    int side;
} Range;

/* The ranges that wait. A scatter leaves at most 2^b of them for the b bits of the keys that it
 * uses up. A block leaves at most one for every two keys, and uses up 22 bits or more. */
typedef struct {
    Range ranges[(8 * sizeof(Key) / RADIX_BITS + 2) * RADIX + 3 * BLOCK / 2];
    int count;
} Pending;

INLINE void postpone(Pending *pending, Offset first, Offset count, int side)
{
    if (count) pending->ranges[pending->count++] = (Range){first, count, side};
}

/* The network sorts words that hold a key's leading bits and then its place, so it is stable. Keys
 * that those bits did not tell apart are left as ranges to be sorted again. */
ROUTINE void sort_block(Items to, Items from, Range range, const Scale *given, Pending *pending)
{
    const int count = range.count, place_bits = bits_of(count - 1), vectors = (count + 31) / 32 * 2;
    Scale scale = *given;
    fit_digit(&scale, 32 - place_bits);
    Key keys[BLOCK];
    Value values[CARRIES ? BLOCK : 1];
    union {
        uint16 vectors[BLOCK / 16];
        uint each[BLOCK];
    } words;
    words.vectors[vectors - 2] = words.vectors[vectors - 1] = UINT_MAX;
    VECTOR_FOR(int at = 0; at < count; at++)
    {
        keys[at] = from.keys[at];
        words.each[at] = scaled(keys[at], &scale) << place_bits | at;
    }
    VECTOR_FOR(int at = 0; at < count * CARRIES; at++)
    values[at] = value_at(from, at);
    sort_words(words.vectors, vectors);
    const uint places = (1 << place_bits) - 1;
    _Pragma("clang loop unroll_count(4) vectorize(disable)") for (long at = 0; at < count; at++)
    {
        uint place = words.each[at] & places;
        to.keys[at] = keys[place];
        if (CARRIES) to.values[at] = values[place];
    }

    uint disorder = 0;
    VECTOR_FOR(int at = 1; at < (scale.shift ? count : 0); at++)
    disorder |= (words.each[at - 1] ^ words.each[at]) <= places & to.keys[at - 1] != to.keys[at];
    for (int first = 0, end = 1; disorder && first < count; first = end++) {
        bool falls = false;
        PLAIN_FOR (; end < count && (words.each[first] ^ words.each[end]) <= places; end++)
            falls |= rank_of(to.keys[end - 1], &scale) > rank_of(to.keys[end], &scale);
        if (falls) postpone(pending, range.first + first, end - first, IN_RESULT);
    }
}

/* Turns counts into the places where the buckets start. */
INLINE void find_starts(Offset *places, int buckets)
{
    Offset start = 0;
    PLAIN_FOR (int d = 0; d < buckets; d++) {
        Offset count = places[d];
        places[d] = start;
        start += count;
    }
}

INLINE void split_range(const Items *sides, Range range, Scale *scale, Pending *pending)
{
    const bool is_last = scale->bits <= MOST_DIGIT_BITS;
    if (!is_last) fit_digit(scale, min(bits_of(range.count) - BUCKET_BITS, RADIX_BITS));
    const int buckets = (distance_of(scale->high, scale) >> scale->shift) + 1;
    const int side = range.side == IN_RESULT ? IN_SCRATCH : IN_RESULT;
    Items from = ITEMS_FROM(sides[range.side], range.first);
    Items to = ITEMS_FROM(sides[side], range.first);
    Offset places[MOST_BUCKETS];
    count_digits(places, buckets, from.keys, range.count, scale);
    find_starts(places, buckets);
    scatter(to, places, buckets, from, range.count, scale);
    if (is_last) {
        if (side == IN_SCRATCH) copy_items(from, to, range.count);
        return;
    }
    Offset first = 0;
    PLAIN_FOR (int d = 0; d < buckets; d++) {
        if (d + 1 < buckets && places[d + 1] - first <= FILLED_BLOCK) continue;
        postpone(pending, range.first + first, places[d] - first, side);
        first = places[d];
    }
}

/* Keys that are not in order mostly show it in the first few. */
INLINE bool is_in_order(const Plan *plan, global const Key *keys, long count)
{
    const Scale scale = {plan->flip, plan->key_mask};
    PLAIN_FOR (long first = 1, length = 16; first < count; first += length, length = CHUNK) {
        Key falls = 0;
        VECTOR_FOR(long at = first; at < min(first + length, count); at++)
        falls |= rank_of(keys[at - 1], &scale) > rank_of(keys[at], &scale);
        if (falls) return false;
    }
    return true;
}

/* Sorts the first `count` items of one side into the result. */
INLINE void sort_range(const Plan *plan, const Items *sides, Offset count, int side)
{
    Pending pending;
    pending.count = 0;
    postpone(&pending, 0, count, side);
    while (pending.count) {
        Range range = pending.ranges[--pending.count];
        Items from = ITEMS_FROM(sides[range.side], range.first);
        Items to = ITEMS_FROM(sides[IN_RESULT], range.first);
        if (is_in_order(plan, from.keys, range.count)) {
            if (range.side != IN_RESULT) copy_items(to, from, range.count);
            continue;
        }
        Scale scale;
        find_range(&scale, plan, from.keys, range.count, 1);
        fit_digit(&scale, MOST_DIGIT_BITS);
        /* With few values, one scatter does it all; but a block has no scratch. */
        bool has_few_values = range.side != IN_RESULT && scale.bits < bits_of(range.count) - 1;
        if (range.count <= BLOCK && !has_few_values)
            sort_block(to, from, range, &scale, &pending);
        else
            split_range(sides, range, &scale, &pending);
    }
}

/* Keys beyond the sample's go to the buckets at the ends. The odd step keeps clear of the periods
 * that data is likely to have. */
INLINE void sample_row(Scale *scale, const Plan *plan, global const Key *keys)
{
    long step = (plan->length / SAMPLES - 1) | 1;
    find_range(scale, plan, keys, (plan->length - 1) / step + 1, step);
    scale->low = sub_sat(scale->low, (Key)1);
    scale->high += scale->high < scale->mask;
    fit_digit(scale, RADIX_BITS);
}

/* The total count of each digit in the row's first `tiles`. */
INLINE void add_counts(Offset *totals, global const Offset *counts, long tiles)
{
    VECTOR_FOR(int d = 0; d < RADIX; d++)
    totals[d] = 0;
    PLAIN_FOR (long tile = 0; tile < tiles; tile++)
        VECTOR_FOR(int d = 0; d < RADIX; d++)
    totals[d] += counts[tile * RADIX + d];
}

#define ROW_ITEMS(keys, values, first)                                                             \
    ((Items){WORKSPACE_IN(&operands, Key, keys) + (first),                                         \
             WORKSPACE_IN(&operands, Value, values) + (first), 0})

KERNEL sort_buckets(PARAMETERS)
{
    UNPACK;
    const long first_piece = get_global_id(0) * plan.share;
    const long end_piece = min(first_piece + plan.share, plan.rows * plan.tiles);
    for (long piece = first_piece; piece < end_piece; piece++) {
        const long row = piece / plan.tiles, tile = piece % plan.tiles;
        const long first = tile * plan.span, end = min(first + plan.span, plan.length);
        Items input = ROW_ITEMS(0, 2, row * plan.length);
        if (plan.generates) input.values = 0;
        const Items result = ROW_ITEMS(1, 3, row * plan.length);
        global Offset *counts = tiles_of(&plan, &operands, row);
        Offset starts[RADIX + 1];
        int buckets = 1;
        starts[0] = 0;
        if (plan.tiles > 1 && plan.pass != COUNTING) {
            add_counts(starts, counts, plan.tiles);
            find_starts(starts, buckets = RADIX);
        }
        starts[buckets] = plan.length;

        if (plan.pass != FINISHING) {
            Scale scale;
            sample_row(&scale, &plan, input.keys);
            Offset places[RADIX];
            if (plan.pass == COUNTING) {
                count_digits(places, RADIX, input.keys + first, end - first, &scale);
                VECTOR_FOR(int d = 0; d < RADIX; d++)
                counts[tile * RADIX + d] = places[d];
            } else {
                add_counts(places, counts, tile);
                VECTOR_FOR(int d = 0; d < RADIX; d++)
                places[d] += starts[d];
                scatter(result, places, RADIX, ITEMS_FROM(input, first), end - first, &scale);
            }
            continue;
        }
        /* All the buckets use the scratch of the first, which then stays in the cache. */
        int d = 0;
        while (starts[d] < first)
            d++;
        long scratch = (plan.tiles > 1 ? row : first_piece) * plan.length + starts[d];
        for (; starts[d] < end; d++) {
            Items sides[] = {input, ITEMS_FROM(result, starts[d]), ROW_ITEMS(5, 6, scratch)};
            sort_range(&plan, sides, starts[d + 1] - starts[d],
                       plan.tiles > 1 ? IN_RESULT : IN_INPUT);
        }
    }
}
