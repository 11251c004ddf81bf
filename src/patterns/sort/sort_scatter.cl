/* Dealing keys into buckets on a CPU. A key's digit is its place in the range that the keys at hand
 * really take, so bits that they all share cost nothing. */

/* Each of these is compiled once, since a process may have to build it. */
#define ROUTINE static __attribute__((noinline))
#define PLAIN_FOR _Pragma("clang loop unroll(disable) vectorize(disable)") for
#ifdef __SPIR__
/* A portable target has no vectors to aim at, and a simulator cannot run them, or what the
 * compiler makes of a comparison before a subtraction. */
#define VECTOR_FOR for
#define CLAMPED clamp
#else
#define CLAMPED(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define VECTOR_FOR _Pragma("clang loop unroll(disable) interleave_count(1) vectorize_width(16)") for
#endif

/* A last digit may be wider than RADIX_BITS, if that saves a scatter. */
#define MOST_DIGIT_BITS 11
#define MOST_BUCKETS (1 << MOST_DIGIT_BITS)
#define CHUNK 256 /* keys whose digits are found together, in vectors */
#define BATCH 16

/* Keys and the values that go along. Without `values`, those are the keys' positions. */
typedef struct {
    global Key *keys;
    global Value *values;
    Offset position;
} Items;

/* No function here returns a struct: inlining one leaves a mark that a simulator cannot run. */
#define ITEMS_FROM(items, first)                                                                   \
    ((Items){(items).keys + (first), (items).values ? (items).values + (first) : 0,                \
             (items).position + (Offset)(first)})

INLINE Value value_at(Items items, Offset at)
{
    return items.values ? items.values[at] : items.position + at;
}

INLINE void copy_items(Items to, Items from, Offset count)
{
    VECTOR_FOR(long at = 0; at < count; at++)
    to.keys[at] = from.keys[at];
    VECTOR_FOR(long at = 0; at < count * CARRIES; at++)
    to.values[at] = value_at(from, at);
}

typedef struct {
    Key flip, mask;
    Key low, high; /* of the ordered keys; any beyond count as these */
    Key gap;       /* of floats: the magnitudes from 1 to this do not occur */
    int bits;      /* that tell all the keys apart */
    int shift;     /* drops those that a digit has no room for */
} Scale;

INLINE Key rank_of(Key key, const Scale *scale)
{
    return ordered(key, scale->flip) & scale->mask;
}

/* Half of all floats are less than 1, and closing the gap leaves the digits to those in use. */
INLINE Key without_gap(Key rank, const Scale *scale)
{
    if (!EXPONENT_BITS) return rank;
    const Key zero = scale->flip, least = zero - scale->gap, most = zero + scale->gap;
    return rank - (rank < least ? least : rank > most ? most : rank);
}

INLINE Key distance_of(Key rank, const Scale *scale)
{
    rank = CLAMPED(rank, scale->low, scale->high);
    return without_gap(rank, scale) - without_gap(scale->low, scale);
}

INLINE uint scaled(Key key, const Scale *scale)
{
    return (uint)(distance_of(rank_of(key, scale), scale) >> scale->shift);
}

INLINE int bits_of(ulong number)
{
    return 64 - clz(number);
}

INLINE void fit_digit(Scale *scale, int digit_bits)
{
    scale->bits = bits_of(distance_of(scale->high, scale));
    scale->shift = max(scale->bits - digit_bits, 0);
}

/* The range of `count` keys that lie `step` apart. The greatest possible key, which NaN is, counts
 * as one more than the next. */
INLINE void find_range(Scale *out, const Plan *plan, global const Key *keys, long count, long step)
{
    Scale scale = {plan->flip, plan->key_mask};
    Key low = (Key)-1, high = 0, beyond = 0, gap = SIGN - 1;
    VECTOR_FOR(long at = 0; at < count; at++)
    {
        Key key = keys[at * step], rank = rank_of(key, &scale), next = rank + 1;
        Key below = (Key)(key & (SIGN - 1)) - 1;
        low = rank < low ? rank : low;
        high = rank > high ? rank : high;
        beyond = next > beyond ? next : beyond;
        gap = below < gap ? below : gap;
    }
    if (EXPONENT_BITS && beyond == (Key)(scale.flip + 1)) beyond += gap; /* the next after zero */
    scale.low = low, scale.high = low == high ? high : min(high, beyond), scale.gap = gap;
    *out = scale;
}

/* Says whether they are all the same, as they mostly are in sorted or constant keys. */
ROUTINE bool find_digits(ushort *digits, global const Key *keys, int count, const Scale *given)
{
    const Scale scale = *given;
    ushort any = 0, all = USHRT_MAX;
    VECTOR_FOR(int at = 0; at < count; at++)
    {
        ushort digit = digits[at] = scaled(keys[at], &scale);
        any |= digit, all &= digit;
    }
    return any == all;
}

/* Neighbours are counted apart, or equal digits would wait for each other. */
ROUTINE void count_digits(Offset *counts, int buckets, global const Key *keys, Offset count,
                          const Scale *scale)
{
    Offset others[MOST_BUCKETS];
    VECTOR_FOR(int d = 0; d < buckets; d++)
    counts[d] = others[d] = 0;
    for (long first = 0; first < count; first += CHUNK) {
        ushort digits[CHUNK];
        int length = min((long)CHUNK, (long)count - first);
        if (find_digits(digits, keys + first, length, scale)) {
            counts[digits[0]] += length;
            continue;
        }
        PLAIN_FOR (long at = 0; at < length - 1; at += 2)
            counts[digits[at]]++, others[digits[at + 1]]++;
        counts[digits[length - 1]] += length % 2;
    }
    VECTOR_FOR(int d = 0; d < buckets; d++)
    counts[d] += others[d];
}

/* A CPU's own prefetcher cannot follow so many streams; asking makes this three times as fast. */
INLINE void prepare_next_line(global void *address)
{
#ifdef __x86_64__
    __builtin_prefetch((const void *)((size_t)address + 64), 1, 2);
#endif
}

INLINE void move_item(Items to, Offset target, Items from, long at)
{
    to.keys[target] = from.keys[at];
    prepare_next_line(&to.keys[target]);
    if (!CARRIES) return;
    to.values[target] = value_at(from, at);
    prepare_next_line(&to.values[target]);
}

/* Two keys read their places together, so that equal digits wait for each other half as often. */
INLINE void scatter_chunk(Items to, Offset *places, Items from, const ushort *digits, int count)
{
    PLAIN_FOR (long at = 0; at < count - 1; at += 2) {
        uint a = digits[at], b = digits[at + 1];
        Offset to_a = places[a], to_b = places[b] + (a == b);
        places[a] = to_a + 1;
        places[b] = to_b + 1;
        move_item(to, to_a, from, at);
        move_item(to, to_b, from, at + 1);
    }
    if (count % 2) move_item(to, places[digits[count - 1]]++, from, count - 1);
}

/* Whether many buckets' places share a set of the cache, as they do for a range of 2^k numbers. */
INLINE bool places_collide(const Offset *places, int buckets)
{
    const int sets = 64, line = 64 / sizeof(Key), ways = 24 + buckets / 32;
    ushort crowd[64] = {0};
    bool collide = false;
    PLAIN_FOR (int d = 1; d < buckets; d++)
        if (places[d] - places[d - 1] >= sets * line)
            collide |= ++crowd[places[d] / line % sets] > ways;
    return collide;
}

/* Then each bucket's keys are collected first, so that a line is written while it is still there.
 */
typedef struct {
    Key keys[BATCH];
    Value values[CARRIES ? BATCH : 1];
    int count;
} Batch;

INLINE void empty_batch(Items to, Offset *place, Batch *batch, int count)
{
    Items own = ITEMS_FROM(to, *place);
    for (int k = 0; k < count; k++)
        own.keys[k] = batch->keys[k];
    for (int k = 0; k < count * CARRIES; k++)
        own.values[k] = batch->values[k];
    *place += count;
    batch->count = 0;
}

INLINE void collect_chunk(Items to, Offset *places, Batch *batches, Items from,
                          const ushort *digits, int count)
{
    PLAIN_FOR (long at = 0; at < count; at++) {
        Batch *batch = &batches[digits[at]];
        int slot = batch->count++;
        batch->keys[slot] = from.keys[at];
        if (CARRIES) batch->values[slot] = value_at(from, at);
        if (slot + 1 == BATCH) empty_batch(to, &places[digits[at]], batch, BATCH);
    }
}

/* Moves each item to the place for its digit, and that place on. */
ROUTINE void scatter(Items to, Offset *places, int buckets, Items from, Offset count,
                     const Scale *scale)
{
    Batch batches[RADIX];
    bool collects = buckets <= RADIX && count >= RADIX * BATCH && places_collide(places, buckets);
    PLAIN_FOR (int d = 0; d < buckets * collects; d++)
        batches[d].count = 0;
    for (long first = 0; first < count; first += CHUNK) {
        ushort digits[CHUNK];
        int length = min((long)CHUNK, (long)count - first);
        Items chunk = ITEMS_FROM(from, first);
        bool is_one_digit = find_digits(digits, chunk.keys, length, scale);
        if (is_one_digit && !(collects && batches[digits[0]].count)) {
            copy_items(ITEMS_FROM(to, places[digits[0]]), chunk, length);
            places[digits[0]] += length;
        } else if (collects) {
            collect_chunk(to, places, batches, chunk, digits, length);
        } else {
            scatter_chunk(to, places, chunk, digits, length);
        }
    }
    PLAIN_FOR (int d = 0; d < buckets * collects; d++)
        empty_batch(to, &places[d], &batches[d], batches[d].count);
}
