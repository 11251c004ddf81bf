/* Finishes a sort by 64-bit words that has looked only at their high halves. Each entry has such a
 * half in its low bits, and its word's index in its high ones. Few entries tie with a neighbour.
 * The scalars are the length of a row, which is sorted on its own, and the number of entries. */

#define ELEMENT_TAKES_COUNT

INLINE long index_at(global const ulong *entries, global const ulong *words, long length,
                     long count, long place)
{
    ulong entry = entries[place];
    long first = place, end = place + 1;
    while (first > 0 && (uint)entries[first - 1] == (uint)entry && first % length)
        first--;
    while (end < count && (uint)entries[end] == (uint)entry && end % length)
        end++;
    for (long i = first; end - first > 1 && i < end; i++) {
        ulong word = words[entries[i] >> 32];
        long rank = first;
        for (long j = first; j < end; j++) {
            ulong other = words[entries[j] >> 32];
            rank += other < word || (other == word && j < i);
        }
        if (rank == place) entry = entries[i];
    }
    return entry >> 32;
}

INLINE void element(const ulong *scalars, const long *place, long *out, int count)
{
    EACH_LANE (l)
        if (l < count)
            out[l] =
                index_at(POINTER(ulong, 0), POINTER(ulong, 1), scalars[0], scalars[1], place[l]);
}
