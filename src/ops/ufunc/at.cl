/* Combines operands into the elements of TARGET that indices choose. The indices are in range. */

#define TARGET POINTER(uchar, 0)
#define EXTENT ((long)scalars[0]) /* what a negative index counts back from */
#define STRIDE ((long)scalars[1])

INLINE global Value *element_at(const ulong *scalars, long index)
{
    return (global Value *)(TARGET + (index < 0 ? index + EXTENT : index) * STRIDE);
}

#if defined DIRECT

/* Either no index repeats, or one work-item takes them all in order. */
INLINE void element(const ulong *scalars, const long *index, const Operand *operand)
{
    global Value *value = element_at(scalars, *index);
    *value = combined(*value, *operand);
}

#elif defined ATOMIC

#if VALUE_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong Bits;
#define EXCHANGE atom_cmpxchg
#else
typedef uint Bits;
#define EXCHANGE atomic_cmpxchg
#endif

/* For an operation such as maximum, where most operands soon change nothing, and so write nothing.
 * An old reading does no harm: what would not change that value would not change a later one. */
INLINE void element(const ulong *scalars, const long *index, const Operand *operand)
{
    volatile global Bits *place = (volatile global Bits *)element_at(scalars, *index);
    union {
        Bits bits;
        Value value;
    } seen = {INLINE_PTX ? *place : EXCHANGE(place, 0, 0)}, next;
    for (;;) {
        Bits expected = seen.bits;
        next.value = combined(seen.value, *operand);
        if (next.bits == expected) return;
        seen.bits = EXCHANGE(place, expected, next.bits);
        if (seen.bits == expected) return;
    }
}

#else

#define COUNT ((long)scalars[2])
#define INDICES POINTER(const long, 1)
#define UPDATES POINTER(const Operand, 2)

/* The indices have been sorted, stably. The first of each run of equal ones takes the whole run. */
INLINE void element(const ulong *scalars, const long *position)
{
    long first = *position, index = INDICES[first];
    if (first && INDICES[first - 1] == index) return;
    /* With the run's end found first, the loads of the last loop can overlap. */
    long last = first, reach = 1;
    for (; last + reach < COUNT && INDICES[last + reach] == index; reach *= 2)
        last += reach;
    for (reach /= 2; reach; reach /= 2)
        if (last + reach < COUNT && INDICES[last + reach] == index) last += reach;
    global Value *place = element_at(scalars, index);
    Value value = *place;
    for (long at = first; at <= last; at++)
        value = combined(value, UPDATES[at]);
    *place = value;
}

#endif
