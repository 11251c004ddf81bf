/* Work-items in step. A warp is 32 neighbours; with PTX they exchange registers, and otherwise they
 * go through local memory, so every work-item of the group must make each call. Needs Total, and
 * PREFIXES: the number of totals that a work-item brings to group_prefix. */

/* Each of those totals may end a run of this many running totals, which group_prefix extends. */
#ifndef RUN_LENGTH
#define RUN_LENGTH 0
#endif

#define WARP (GROUP < 32 ? GROUP : 32)
#define WARPS (GROUP / WARP)
#define SELF ((int)get_local_id(0))
#define OWN_WARP (SELF / WARP)
#define OWN_LANE (SELF % WARP)

/* A warp has a stretch of the group's tile, and its lanes take turns: so reads coalesce. */
INLINE int place_in_tile(int turn, int turns)
{
    return (OWN_WARP * turns + turn) * WARP + OWN_LANE;
}

#define TOTAL_WORDS ((int)(sizeof(Total) + 3) / 4)
#define EACH_WORD(w) UNROLLED (int w = 0; w < TOTAL_WORDS; w++)
typedef union {
    uint word[TOTAL_WORDS];
    Total total;
} Words;

/* Every level of a scan puts what came before in front of finished running totals. So a stretch
 * ends on the very total that the next starts from, and sums of positive floats never step back. */
INLINE void prepend(Total earlier, Total *runs, int k)
{
    UNROLLED (int i = 0; i < RUN_LENGTH; i++)
        runs[k * RUN_LENGTH + i] = combine(earlier, runs[k * RUN_LENGTH + i]);
}

#if INLINE_PTX

/* clang-format off */
#define SHUFFLE_WORD(how, word, lane, limit)                                                       \
    __asm__ volatile("shfl.sync." how ".b32 %0, %0, %1, " limit ", 0xffffffff;" : "+r"(word) : "r"(lane))
/* clang-format on */
#define DEFINE_SHUFFLE(name, how, limit)                                                           \
    INLINE Total name(Total total, int lane)                                                       \
    {                                                                                              \
        Words moved = {{0}};                                                                       \
        moved.total = total;                                                                       \
        EACH_WORD (w)                                                                              \
            SHUFFLE_WORD(how, moved.word[w], lane, limit);                                         \
        return moved.total;                                                                        \
    }
DEFINE_SHUFFLE(from_lane, "idx", "31")
DEFINE_SHUFFLE(from_below, "up", "0")

INLINE uint ballot(bool vote)
{
    uint votes;
    __asm__ volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
        : "=r"(votes)
        : "r"((uint)vote));
    return votes;
}

INLINE void warp_barrier(void)
{
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

typedef struct {
    Total of_warp[WARPS];
} PrefixRoom;

/* Replaces each total by that of all before it in the tile, and returns the tile's. */
INLINE Total group_prefix(Total *totals, Total *runs, local PrefixRoom *room)
{
    Total running = neutral();
    UNROLLED (int k = 0; k < PREFIXES; k++) {
        Total through = totals[k];
        UNROLLED (int distance = 1; distance < WARP; distance *= 2) {
            /* Sklansky's scan: the upper half of each block takes the total of the lower half. */
            Total earlier = from_lane(through, (OWN_LANE & ~distance) | (distance - 1));
            if (OWN_LANE & distance) {
                through = combine(earlier, through);
                prepend(earlier, runs, k);
            }
        }
        if (k) prepend(running, runs, k);
        Total before = from_below(through, 1);
        totals[k] = OWN_LANE ? combine(running, before) : running;
        running = combine(running, from_lane(through, WARP - 1));
    }
    if (OWN_LANE == 0) room->of_warp[OWN_WARP] = running;
    barrier(CLK_LOCAL_MEM_FENCE);
    Total all = neutral(), before = all;
    UNROLLED (int warp = 0; warp < WARPS; warp++) {
        if (warp == OWN_WARP) before = all;
        all = combine(all, room->of_warp[warp]);
    }
    UNROLLED (int k = 0; k < PREFIXES; k++) {
        totals[k] = combine(before, totals[k]);
        prepend(before, runs, k);
    }
    return all;
}

#else

INLINE void warp_barrier(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

#define RAKE (WARPS * PREFIXES)
typedef struct {
    Total raked[WARP][RAKE + 1]; /* the last is the row's total; it also spreads the banks */
    Total all;
} PrefixRoom;

INLINE Total exclusive_in_place(local Total *totals, int count, int step)
{
    Total running = neutral();
    for (int i = 0; i < count; i++) {
        Total own = totals[i * step];
        totals[i * step] = running;
        running = combine(running, own);
    }
    return running;
}

INLINE Total group_prefix(Total *totals, Total *runs, local PrefixRoom *room)
{
    UNROLLED (int k = 0; k < PREFIXES; k++) {
        int place = place_in_tile(k, PREFIXES);
        room->raked[place / RAKE][place % RAKE] = totals[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF < WARP) room->raked[SELF][RAKE] = exclusive_in_place(room->raked[SELF], RAKE, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF == 0) room->all = exclusive_in_place(&room->raked[0][RAKE], WARP, RAKE + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (int k = 0; k < PREFIXES; k++) {
        int place = place_in_tile(k, PREFIXES);
        Total rows = room->raked[place / RAKE][RAKE],
              in_row = room->raked[place / RAKE][place % RAKE];
        totals[k] = combine(rows, in_row);
        prepend(in_row, runs, k);
        prepend(rows, runs, k);
    }
    return room->all;
}

#endif
