/* One pass of a CPU's radix sort. A work-item takes a share of tiles, which are long runs of a row.
 * Where a row has several, an earlier launch counts their digits. */

/* Neighbours are counted apart, or equal digits would wait for each other. */
#define WAYS 4
INLINE void count_digits(Offset *counts, global const Key *keys, long count, Digit digit)
{
    Offset apart[WAYS][RADIX];
    for (uint d = 0; d <= digit.mask; d++)
        UNROLLED (int way = 0; way < WAYS; way++)
            apart[way][d] = 0;
    long at = 0;
    for (; at + WAYS <= count; at += WAYS)
        UNROLLED (int way = 0; way < WAYS; way++)
            apart[way][digit_of(keys[at + way], digit)]++;
    for (; at < count; at++)
        apart[0][digit_of(keys[at], digit)]++;
    for (uint d = 0; d <= digit.mask; d++)
        counts[d] = apart[0][d] + apart[1][d] + apart[2][d] + apart[3][d];
}

/* Turns the row's counts into the places where this tile's keys of each digit go. */
INLINE void find_places(Offset *places, global const Offset *counts, long tiles, long tile,
                        Digit digit)
{
    Offset before[RADIX];
    for (uint d = 0; d <= digit.mask; d++)
        before[d] = 0;
    for (long other = 0; other < tiles && tiles > 1; other++) {
        for (uint d = 0; d <= digit.mask; d++) {
            places[d] = (other ? places[d] : 0) + counts[other * RADIX + d];
            if (other < tile) before[d] = places[d];
        }
    }
    Offset start = 0;
    for (uint d = 0; d <= digit.mask; d++) {
        Offset count = places[d];
        places[d] = start + before[d];
        start += count;
    }
}

/* A CPU's own prefetcher cannot follow so many streams; asking makes this three times as fast. */
INLINE void prepare_next_line(global void *address)
{
#ifdef __x86_64__
    __builtin_prefetch((const void *)((size_t)address + 64), 1);
#endif
}

INLINE void move_to(const Row *row, Offset target, Key key, long at, bool generates, bool widens)
{
    row->sorted_keys[target] = key;
    prepare_next_line(&row->sorted_keys[target]);
#if CARRIES
    Value value = generates ? at : row->values[at];
    if (widens) {
        row->widened[target] = value;
        prepare_next_line(&row->widened[target]);
    } else {
        row->sorted_values[target] = value;
        prepare_next_line(&row->sorted_values[target]);
    }
#endif
}

/* Two keys read their places together, so that equal digits wait for each other half as often. */
INLINE void scatter(const Row *row, Offset *places, long first, long end, Digit digit,
                    bool generates, bool widens)
{
    long at = first;
    for (; at + 2 <= end; at += 2) {
        Key a = row->keys[at], b = row->keys[at + 1];
        uint of_a = digit_of(a, digit), of_b = digit_of(b, digit);
        Offset to_a = places[of_a], to_b = places[of_b] + (of_a == of_b);
        places[of_a] = to_a + 1;
        places[of_b] = to_b + 1;
        move_to(row, to_a, a, at, generates, widens);
        move_to(row, to_b, b, at + 1, generates, widens);
    }
    if (at < end)
        move_to(row, places[digit_of(row->keys[at], digit)], row->keys[at], at, generates, widens);
}

/* Whether many digits' places share a set of the cache, as they do for a range of 2^k numbers. */
INLINE bool places_collide(const Offset *places, Digit digit)
{
    const int sets = 64, line = 64 / sizeof(Key), ways = 24;
    ushort crowd[64] = {0};
    bool collide = false;
    for (uint d = 1; d <= digit.mask; d++)
        if (places[d] - places[d - 1] >= sets * line)
            collide |= ++crowd[places[d] / line % sets] > ways;
    return collide;
}

#define BATCH 32
INLINE void write_batch(const Row *row, const Plan *plan, Offset target, const Key *keys,
                        const Value *values, int count)
{
    for (int k = 0; k < count; k++)
        row->sorted_keys[target + k] = keys[k];
    for (int k = 0; k < count && CARRIES; k++)
        write_value(row, plan, target + k, values[k]);
}

/* Then each digit's keys are collected first, so that a line is written while it is still there. */
INLINE void scatter_in_batches(const Row *row, const Plan *plan, Offset *places, long first,
                               long end, Digit digit)
{
    Key keys[RADIX][BATCH + 1];
    Value values[CARRIES ? RADIX : 1][BATCH + 1];
    uchar held[RADIX] = {0};
    for (long at = first; at < end; at++) {
        Key key = row->keys[at];
        uint d = digit_of(key, digit), slot = held[d];
        keys[d][slot] = key;
        if (CARRIES) values[d * CARRIES][slot] = plan->generates ? at : row->values[at];
        held[d] = (slot + 1) % BATCH;
        if (slot + 1 < BATCH) continue;
        write_batch(row, plan, places[d], keys[d], values[d * CARRIES], BATCH);
        places[d] += BATCH;
    }
    for (uint d = 0; d <= digit.mask; d++)
        write_batch(row, plan, places[d], keys[d], values[d * CARRIES], held[d]);
}

KERNEL sort_pass(PARAMETERS)
{
    UNPACK;
    Digit digit = digit_for(&plan, plan.pass);
    long piece = get_global_id(0) * plan.share;
    for (long last = min(piece + plan.share, plan.rows * plan.tiles); piece < last; piece++) {
        long number = piece / plan.tiles, tile = piece % plan.tiles;
        long first = tile * plan.span, end = min(first + plan.span, plan.length);
        Row row = find_row(&plan, &operands, number);
        global Offset *counts = tiles_of(&plan, &operands, number);
        Offset places[RADIX];
        if (plan.counting || plan.tiles == 1)
            count_digits(places, row.keys + first, end - first, digit);
        if (plan.counting) {
            for (uint d = 0; d <= digit.mask; d++)
                counts[tile * RADIX + d] = places[d];
        } else {
            find_places(places, counts, plan.tiles, tile, digit);
            if (end - first >= RADIX * BATCH && places_collide(places, digit))
                scatter_in_batches(&row, &plan, places, first, end, digit);
            else
                scatter(&row, places, first, end, digit, plan.generates, plan.widens);
        }
    }
}
