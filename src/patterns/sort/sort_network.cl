/* A bitonic network that sorts 32-bit words in a CPU's vector registers. */

INLINE uint16 lesser(uint16 a, uint16 b)
{
    return a < b ? a : b;
}

INLINE uint16 greater(uint16 a, uint16 b)
{
    return a < b ? b : a;
}

/* Each lane meets its partner, and the one whose number has `bit` set keeps the greater. */
INLINE uint16 exchange_lanes(uint16 own, uint16 partners, int bit)
{
    const int16 lane = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return (lane & bit) == 0 ? lesser(own, partners) : greater(own, partners);
}

/* Two sorted runs are merged by meeting their mirror image, and then at halving distances. */
INLINE uint16 sort_lanes(uint16 v)
{
    UNROLLED (int run = 1; run < 16; run *= 2) {
        if (run == 8) v = exchange_lanes(v, v.sfedcba9876543210, 8);
        if (run == 8) v = exchange_lanes(v, v.s45670123cdef89ab, 4);
        if (run == 4) v = exchange_lanes(v, v.s76543210fedcba98, 4);
        if (run >= 4) v = exchange_lanes(v, v.s23016745ab89efcd, 2);
        if (run == 2) v = exchange_lanes(v, v.s32107654ba98fedc, 2);
        v = exchange_lanes(v, v.s1032547698badcfe, 1);
    }
    return v;
}

/* Eight lanes of each from lane k on. Compilers make several instructions of the same swizzle. */
#define BOTH(k) k, k + 16, k + 1, k + 17, k + 2, k + 18, k + 3, k + 19
#define INTERLEAVE(a, b, k) __builtin_shufflevector(a, b, BOTH(k), BOTH(k + 4))

/* Sorts 32 words that rise and then fall, or a rotation of such. After each perfect shuffle, the
 * words that must meet next have the same lane. */
INLINE void merge_pair(uint16 *pair, uint16 a, uint16 b)
{
    UNROLLED (int step = 0; step < 5; step++) {
        uint16 low = lesser(a, b), high = greater(a, b);
        a = INTERLEAVE(low, high, 0);
        b = INTERLEAVE(low, high, 8);
    }
    pair[0] = a, pair[1] = b;
}

INLINE uint16 reversed(uint16 v)
{
    return v.sfedcba9876543210;
}

/* The count of vectors is even. Those that would fill it to a power of two count as the greatest,
 * so they never move, and their exchanges are left out. */
INLINE void sort_words(uint16 *v, int count)
{
    PLAIN_FOR (int at = 0; at < count; at += 2)
        merge_pair(v + at, sort_lanes(v[at]), reversed(sort_lanes(v[at + 1])));
    PLAIN_FOR (int run = 2; run < count; run *= 2) {
        PLAIN_FOR (int high = run; high < count; high = (high + 1) | run) {
            int low = high ^ (2 * run - 1);
            uint16 a = v[low], b = reversed(v[high]);
            v[low] = lesser(a, b), v[high] = reversed(greater(a, b));
        }
        PLAIN_FOR (int distance = run / 2; distance > 1; distance /= 2) {
            PLAIN_FOR (int high = distance; high < count; high = (high + 1) | distance) {
                uint16 a = v[high - distance], b = v[high];
                v[high - distance] = lesser(a, b), v[high] = greater(a, b);
            }
        }
        PLAIN_FOR (int at = 0; at < count; at += 2)
            merge_pair(v + at, v[at], v[at + 1]);
    }
}
