/* Decoupled look-back (Merrill and Garland, 2016): a tile publishes its own total, adds up those
 * before it until one is inclusive, and publishes that. Only for devices where a group that has
 * started keeps running. Each word carries its own status, so no fences are needed.
 *
 * The totals are added from left to right, so the bits do not depend on which tile was the first to
 * be found inclusive. */
#if LOOKS_BACK

#if INLINE_PTX
#define DEFINE_SHARING(T, bits, R, unused, too)                                                    \
    INLINE T clr_peek_##T(global T *address)                                                       \
    {                                                                                              \
        T word;                                                                                    \
        __asm__ volatile("ld.relaxed.gpu.global.u" bits " %0, [%1];"                               \
                         : "=" R(word)                                                             \
                         : "l"(address));                                                          \
        return word;                                                                               \
    }                                                                                              \
    INLINE void clr_publish_##T(global T *address, T word)                                         \
    {                                                                                              \
        __asm__ volatile("st.relaxed.gpu.global.u" bits " [%0], %1;" ::"l"(address), R(word));     \
    }
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define DEFINE_SHARING(T, bits, R, add, exchange)                                                  \
    INLINE T clr_peek_##T(global T *address)                                                       \
    {                                                                                              \
        return add(address, (T)0);                                                                 \
    }                                                                                              \
    INLINE void clr_publish_##T(global T *address, T word)                                         \
    {                                                                                              \
        exchange(address, word);                                                                   \
    }
#endif
DEFINE_SHARING(uint, "32", "r", atomic_add, atomic_xchg)
DEFINE_SHARING(ulong, "64", "l", atom_add, atom_xchg)

/* Tiles are numbered as they start, so that none waits for one that has not. A NULL counter is for
 * tiles that wait for nothing. */
INLINE uint take_ticket(global uint *counter, local uint *ticket)
{
    if (SELF == 0) *ticket = counter ? atomic_inc(counter) : (uint)get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *ticket;
}

#define NOT_READY 0
#define OWN_TOTAL 1
#define INCLUSIVE 2
typedef struct {
    ulong word[TOTAL_WORDS];
} TileState;

INLINE void publish_total(global TileState *state, Total total, ulong status)
{
    Words parts = {{0}};
    parts.total = total;
    EACH_WORD (w)
        clr_publish_ulong(&state->word[w], status << 32 | parts.word[w]);
}

/* Returns the status; words of different ages are not ready. */
INLINE uint peek_total(Total *total, global TileState *state)
{
    Words parts;
    uint status = OWN_TOTAL | INCLUSIVE;
    EACH_WORD (w) {
        ulong word = clr_peek_ulong(&state->word[w]);
        parts.word[w] = (uint)word;
        status &= (uint)(word >> 32);
    }
    *total = parts.total;
    return status;
}

#if INLINE_PTX

#define LOOKERS WARP
/* Each lane waits for one of the tiles from `first` on. Gives the lanes whose total is inclusive.
 */
INLINE uint peek_window(Total *total, global TileState *states, int first)
{
    int own = first + OWN_LANE;
    uint status = own < 0 ? OWN_TOTAL : NOT_READY;
    *total = neutral();
    do {
        if (status == NOT_READY) status = peek_total(total, &states[own]);
    } while (ballot(status == NOT_READY));
    return ballot(status == INCLUSIVE);
}

INLINE Total total_before(global TileState *states, int tile)
{
    Total total, before = neutral();
    int first = tile;
    uint inclusive;
    do
        inclusive = peek_window(&total, states, first -= WARP);
    while (!inclusive);
    for (;;) {
        int last_inclusive = WARP - 1 - (int)clz(inclusive);
        if (inclusive) before = neutral();
        if (OWN_LANE < last_inclusive) total = neutral();
        UNROLLED (int lane = 0; lane < WARP; lane++)
            before = combine(before, from_lane(total, lane));
        if ((first += WARP) == tile) return before;
        inclusive = peek_window(&total, states, first);
    }
}

#else

#define LOOKERS 1
INLINE uint await_total(Total *total, global TileState *state)
{
    uint status = NOT_READY;
    while (status == NOT_READY)
        status = peek_total(total, state);
    return status;
}

INLINE Total total_before(global TileState *states, int tile)
{
    Total total, before;
    int at = tile - 1;
    while (await_total(&before, &states[at]) != INCLUSIVE)
        at--;
    while (++at < tile)
        before = await_total(&total, &states[at]) == INCLUSIVE ? total : combine(before, total);
    return before;
}

#endif

/* The total of the tiles before this one, for the whole group. */
INLINE Total look_back(global TileState *states, int tile, int tiles, Total total,
                       local Total *answer)
{
    bool is_awaited = SELF == 0 && tile + 1 < tiles;
    if (is_awaited) publish_total(&states[tile], total, tile ? OWN_TOTAL : INCLUSIVE);
    if (SELF < LOOKERS) {
        Total before = tile ? total_before(states, tile) : neutral();
        if (is_awaited && tile) publish_total(&states[tile], combine(before, total), INCLUSIVE);
        if (SELF == 0) *answer = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *answer;
}

#endif
