/* One pass of a GPU's radix sort, after Onesweep (Adinets and Merrill, 2022). A group counts its
 * tile's digits and publishes the counts, orders the tile in local memory, learns how many keys of
 * each digit precede it, and writes runs of equal digits. Work-item d looks after digit d.
 * A Total is a digit's count in the tile and in the row. */

#define CAPACITY (GROUP * ITEMS)
#define EACH_ITEM(k) UNROLLED (int k = 0; k < ITEMS; k++)

typedef struct {
    union {
        Key keys[CAPACITY];
        Value values[CARRIES ? CAPACITY : 1];
    } staged;
    uint next[WARPS][RADIX]; /* first counts, then the places in the tile */
#if !INLINE_PTX
    uint peers[WARPS][RADIX];
#endif
    Offset shift[RADIX]; /* from a place in the tile to one in the row */
    PrefixRoom prefixes;
    uint digit_shift;
} Room;

/* A bit for each lane of the warp that has this digit. */
INLINE uint find_peers(local Room *room, uint digit)
{
#if INLINE_PTX
    /* match.any is far slower where many digits differ. */
    uint peers = ~0U;
    UNROLLED (int bit = 0; bit < RADIX_BITS; bit++) {
        uint alike;
        __asm__ volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                         "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                         : "=r"(alike)
                         : "r"(digit), "r"(1U << bit));
        peers &= alike;
    }
    return peers;
#else
    atomic_or(&room->peers[OWN_WARP][digit], 1U << OWN_LANE);
    warp_barrier();
    return room->peers[OWN_WARP][digit];
#endif
}

/* The key's place in the tile; lanes with the same digit take theirs in order. */
INLINE uint take_place(local Room *room, uint digit)
{
    uint peers = find_peers(room, digit);
    uint place = room->next[OWN_WARP][digit] + popcount(peers & ((1U << OWN_LANE) - 1));
    warp_barrier();
    if (peers >> OWN_LANE == 1) {
        room->next[OWN_WARP][digit] = place + 1;
#if !INLINE_PTX
        room->peers[OWN_WARP][digit] = 0;
#endif
    }
    warp_barrier();
    return place;
}

#if LOOKS_BACK

/* A state is a count under two bits of status. Every tile ends a pass as inclusive, so by moving on
 * two with each pass, the status tells this pass from the last with no clearing in between. */
#define STATUS_SHIFT (8 * sizeof(Offset) - 2)
INLINE Offset status_bits(const Plan *plan, int status)
{
    return (Offset)(2 * plan->pass + status) << STATUS_SHIFT;
}

INLINE void announce(global Offset *states, const Plan *plan, uint tile, Offset count, int status)
{
    PUBLISH_OFFSET(&states[(long)tile * RADIX],
                   status_bits(plan, tile ? status : INCLUSIVE) | count);
}

/* Asks several tiles at once, since each answer takes long. */
INLINE Offset count_before(global Offset *states, const Plan *plan, uint tile, Offset own)
{
    Offset before = 0;
    bool done = tile == 0;
    for (int next = tile - 1; !done;) {
        Offset state[WINDOW];
        UNROLLED (int k = 0; k < WINDOW; k++)
            state[k] = PEEK_OFFSET(&states[(long)max(next - k, 0) * RADIX]);
        bool goes_on = true;
        UNROLLED (int k = 0; k < WINDOW; k++) {
            uint status = (state[k] - status_bits(plan, NOT_READY)) >> STATUS_SHIFT;
            goes_on = goes_on && !done && status != NOT_READY;
            if (goes_on) {
                before += state[k] << 2 >> 2;
                done = status == INCLUSIVE;
                next--;
            }
        }
    }
    if (tile) announce(states, plan, tile, before + own, INCLUSIVE);
    return before;
}

#else

/* The tiles' counts have been scanned. */
INLINE Offset count_before(global Offset *counts, const Plan *plan, uint tile, Offset own)
{
    return tile ? counts[(long)(tile - 1) * RADIX] : 0;
}

#endif

INLINE Offset count_in_row(const Plan *plan, const Operands *operands, uint row)
{
    return LOOKS_BACK ? totals_of(plan, operands, row)[plan->pass * RADIX + SELF]
                      : tiles_of(plan, operands, row)[(plan->tiles - 1) * RADIX + SELF];
}

/* Past the end of the row, a tile holds keys that sort last. */
#define LOAD_ITEMS(items, source, count, filler)                                                   \
    if ((count) == CAPACITY) {                                                                     \
        EACH_ITEM (k)                                                                              \
            items[k] = (source)[place_in_tile(k, ITEMS)];                                          \
    } else {                                                                                       \
        EACH_ITEM (k)                                                                              \
            items[k] =                                                                             \
                place_in_tile(k, ITEMS) < (count) ? (source)[place_in_tile(k, ITEMS)] : (filler);  \
    }
#define EACH_PLACE(k, place, count, statement)                                                     \
    if ((count) == CAPACITY) {                                                                     \
        UNROLLED (int k = 0, place = SELF; k < ITEMS; k++, place += GROUP)                         \
            statement;                                                                             \
    } else {                                                                                       \
        UNROLLED (int k = 0, place = SELF; k < ITEMS; k++, place += GROUP)                         \
            if (place < (count)) statement;                                                        \
    }

INLINE Offset write_key(const Row *row, local const Room *room, Digit digit, int place)
{
    Key key = room->staged.keys[place];
    Offset target = room->shift[digit_of(key, digit)] + place;
    row->sorted_keys[target] = key;
    return target;
}

KERNEL sort_pass(PARAMETERS)
{
    local Room room;
    UNPACK;
    UNROLLED (int d = 0; d < RADIX; d += WARP) {
        room.next[OWN_WARP][d + OWN_LANE] = 0;
#if !INLINE_PTX
        room.peers[OWN_WARP][d + OWN_LANE] = 0;
#endif
    }
#if LOOKS_BACK
    local uint ticket;
    uint number = take_ticket(WORKSPACE_IN(&operands, uint, 4) + plan.pass, &ticket);
#else
    uint number = get_group_id(0);
    warp_barrier();
#endif
    uint row_number = number / (uint)plan.tiles, tile = number % (uint)plan.tiles;
    Row row = find_row(&plan, &operands, row_number);
    global Offset *tiles = tiles_of(&plan, &operands, row_number) + SELF;
    Digit digit = digit_for(&plan, plan.pass);
    long first = (long)tile * CAPACITY;
    int count = min(plan.length - first, (long)CAPACITY);

    if (SELF == 0) room.digit_shift = digit.shift;
    Key keys[ITEMS];
    LOAD_ITEMS(keys, row.keys + first, count, last_key(digit.flip))
    bool has_digit = SELF <= digit.mask;
    Offset in_row = has_digit ? count_in_row(&plan, &operands, row_number) : 0;
    EACH_ITEM (k)
        atomic_inc(&room.next[OWN_WARP][digit_of(keys[k], digit)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint own = 0;
    if (SELF < RADIX) {
        UNROLLED (int warp = 0; warp < WARPS; warp++)
            own += room.next[warp][SELF];
#if LOOKS_BACK
        /* Digits that this pass lacks keep step for the next. */
        announce(tiles, &plan, tile, own, has_digit ? OWN_TOTAL : INCLUSIVE);
#endif
    }
    Total start = (Total)((Offset)own, in_row);
    group_prefix(&start, 0, &room.prefixes);
    if (has_digit) {
        uint place = start.x;
        UNROLLED (int warp = 0; warp < WARPS; warp++) {
            uint in_warp = room.next[warp][SELF];
            room.next[warp][SELF] = place;
            place += in_warp;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Or the compiler would keep every key's digit from before, in twice the registers. */
    digit.shift = *(volatile local uint *)&room.digit_shift;
    uint places[ITEMS];
#if UNROLLS_RANKING
    _Pragma("unroll")
#else
    _Pragma("nounroll")
#endif
        for (int k = 0; k < ITEMS; k++)
    {
        places[k] = take_place(&room, digit_of(keys[k], digit));
        room.staged.keys[places[k]] = keys[k];
    }
#if CARRIES
    Value values[ITEMS];
    if (plan.generates) {
        EACH_ITEM (k)
            values[k] = first + place_in_tile(k, ITEMS);
    } else {
        LOAD_ITEMS(values, row.values + first, count, 0)
    }
#endif
    if (has_digit) room.shift[SELF] = start.y + count_before(tiles, &plan, tile, own) - start.x;
    barrier(CLK_LOCAL_MEM_FENCE);

    Offset targets[ITEMS];
    EACH_PLACE (k, place, count, targets[k] = write_key(&row, &room, digit, place))
#if CARRIES
        barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM (k)
        room.staged.values[places[k]] = values[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_PLACE (k, place, count, write_value(&row, &plan, targets[k], room.staged.values[place]))
#endif
}
