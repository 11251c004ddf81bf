/* Finds the last of the writes to each place. They enter a hash table, where a slot holds the
 * number of its place's latest write, counting from 1. */

#define MULTIPLIER scalars[0] /* 1 when each place has a slot of its own */
#define SHIFT scalars[1]
#define SLOTS scalars[2]
#define PLACES POINTER(long, 0)
#define TABLE POINTER(uint, 1)
#define ANY_REPEATS TABLE[SLOTS]

INLINE bool has_place(const ulong *scalars, uint write, long place)
{
    return MULTIPLIER == 1 || PLACES[write - 1] == place;
}

INLINE void element(const ulong *scalars, const long *position)
{
#ifdef DROP
    if (!ANY_REPEATS) return;
#endif
    long place = PLACES[*position];
    uint write = *position + 1;
    for (ulong slot = place * MULTIPLIER >> SHIFT;; slot = (slot + 1) & (SLOTS - 1)) {
#ifdef DROP
        /* Only the places of the winners are read by others, and those stay. */
        uint latest = TABLE[slot];
        if (latest == write) return;
        if (!has_place(scalars, latest, place)) continue;
        PLACES[*position] = LONG_MAX;
#else
        uint latest = atomic_cmpxchg(TABLE + slot, 0, write);
        if (!latest) return;
        if (!has_place(scalars, latest, place)) continue;
        if (latest < write) atomic_max(TABLE + slot, write);
        ANY_REPEATS = 1;
#endif
        return;
    }
}
