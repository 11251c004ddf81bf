/* A set of numbers in a table of slots. Integers that span little enough have a byte each. Other
 * members are hashed, and a slot holds the place of one, plus 1. A Key has PARTS, each an unsigned
 * Part. The scalar is the number of slots less 1, a mask. */

enum { SLOTS, MEMBERS, LEAST, GREATEST };

#define SIGN ((Part)((Part)1 << (8 * sizeof(Part) - 1)))
#if PARTS == 2
#define FIRST(key) (key).x
#define SECOND(key) (key).y
#else
#define FIRST(key) (key)
#define SECOND(key) 0
#endif

/* Equal numbers get equal bits. */
INLINE Part canonical(Part part)
{
    return IS_BOOL ? part != 0 : EXPONENT_BITS && part == SIGN ? 0 : part;
}

INLINE bool is_nan(Part part)
{
    return EXPONENT_BITS && (part & (SIGN - 1)) > SIGN - (SIGN >> EXPONENT_BITS);
}

INLINE bool are_equal(Key a, Key b)
{
    return canonical(FIRST(a)) == canonical(FIRST(b)) &&
           canonical(SECOND(a)) == canonical(SECOND(b));
}

/* Each product carries bits upwards, and each shift brings them down again. */
INLINE ulong hash(Key key)
{
    const ulong golden = 0x9e3779b97f4a7c15UL;
    ulong mixed = canonical(FIRST(key)) + canonical(SECOND(key)) * golden;
    mixed = (mixed ^ mixed >> 32) * golden;
    mixed = (mixed ^ mixed >> 29) * golden;
    return mixed ^ mixed >> 32;
}

/* Whether the members have a byte each. If so, `byte` is the key's, or -1 outside their span. */
INLINE bool find_byte(long *byte, const ulong *scalars, Key key)
{
#if EXPONENT_BITS || IS_BOOL
    return false;
#else
    Part least = *POINTER(const Part, LEAST), span = *POINTER(const Part, GREATEST) - least;
    *byte = (Part)(key - least) <= span ? (long)(Part)(key - least) : -1;
    return span / sizeof(uint) <= scalars[0];
#endif
}

#if INSERTS

/* Looking first spares repeated members a write. Only these devices promise that it is safe. */
#define MAY_LOOK (INLINE_PTX || !GPU_SHAPE)

INLINE void element(const ulong *scalars, const Key *key, const long *place)
{
    long byte;
    if (find_byte(&byte, scalars, *key)) {
        volatile global uchar *mark = POINTER(uchar, SLOTS) + byte;
        if (!MAY_LOOK || !*mark) *mark = 1;
        return;
    }
    if (is_nan(FIRST(*key)) || is_nan(SECOND(*key))) return;
    for (ulong at = hash(*key);; at++) {
        volatile global uint *slot = POINTER(uint, SLOTS) + (at & scalars[0]);
        uint held = MAY_LOOK ? *slot : 0;
        if (!held) held = atomic_cmpxchg(slot, 0, (uint)*place + 1);
        if (!held || are_equal(POINTER(const Key, MEMBERS)[held - 1], *key)) return;
    }
}

#else

INLINE void element(const ulong *scalars, const Key *key, uchar *is_member)
{
    long byte;
    if (find_byte(&byte, scalars, *key)) {
        *is_member = (byte >= 0) & POINTER(const uchar, SLOTS)[byte >= 0 ? byte : 0];
        return;
    }
    uint held;
    for (ulong at = hash(*key); (held = POINTER(const uint, SLOTS)[at & scalars[0]]); at++)
        if (are_equal(POINTER(const Key, MEMBERS)[held - 1], *key)) break;
    *is_member = held != 0;
}

#endif
