/* What is done with each selected element. A row of INDICES is X(number, type).
 * The scalars are the bounds, a first offset, and then each index's extent and stride. */

enum { RAISE, WRAP, CLIP };

#ifndef __clang__
#define __builtin_expect(value, expected) (value)
#endif

#define ARRAY POINTER(uchar, 0)
#define FAILED POINTER(uint, 1)

/* For an index that is not within the extent as it stands. Negative when it is out of range. */
INLINE long bring_within(long index, long extent, ulong bounds)
{
    if (bounds == CLIP) return index < 0 ? 0 : extent - 1;
    if (bounds == WRAP) index %= extent;
    return index < 0 ? index + extent : index < extent ? index : -1;
}

/* The usual path is kept short, so that a CPU has many loads in flight. */
#define ADD_INDEX(k, T)                                                                            \
    {                                                                                              \
        long index = (long)*index##k, extent = scalars[2 + 2 * k];                                 \
        if (__builtin_expect((ulong)index >= (ulong)extent, 0)) {                                  \
            bool too_large = *index##k > 0 && index < 0 && scalars[0] != WRAP;                     \
            index = bring_within(too_large ? LONG_MAX : index, extent, scalars[0]);                \
            if (index < 0) {                                                                       \
                ON_FAILURE;                                                                        \
                return;                                                                            \
            }                                                                                      \
        }                                                                                          \
        offset += index * (long)scalars[3 + 2 * k];                                                \
    }
#define FIND_OFFSET                                                                                \
    long offset = (long)scalars[1] + *position;                                                    \
    INDICES(ADD_INDEX)(void) 0
#define INDEX_PARAMETER(k, T) , const T *index##k
#define ELEMENT_PARAMETERS const ulong *scalars INDICES(INDEX_PARAMETER), const long *position

/* A CPU moves any number of bytes at once, from any address. */
typedef struct {
    uchar bytes[UNIT_BYTES];
} Stretch;

#if defined STORE_VALUE
#define ON_FAILURE
#else
#define ON_FAILURE                                                                                 \
    if (FAILED) *FAILED = 1
#endif

#if defined READ

INLINE void element(ELEMENT_PARAMETERS, UNIT *out)
{
    FIND_OFFSET;
    *out = *(global const UNIT *)(ARRAY + offset);
}

#elif defined STORE_VALUE

INLINE void element(ELEMENT_PARAMETERS, const UNIT *value)
{
    FIND_OFFSET;
    *(global UNIT *)(ARRAY + offset) = *value;
}

#elif defined PLACES

INLINE void element(ELEMENT_PARAMETERS, long *place)
{
    FIND_OFFSET;
    *place = offset;
}

#else

INLINE void element(ELEMENT_PARAMETERS)
{
    FIND_OFFSET;
}

#endif
