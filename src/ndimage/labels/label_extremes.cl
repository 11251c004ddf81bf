/* Keeps the least or the greatest value for each slot, with NaN as the greatest of all. Few values
 * beat what is there already, so few need an atomic exchange. A work-item takes RUN values. */

#if VALUE_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define BITS ulong
#define EXCHANGE atom_cmpxchg
#else
#define BITS uint
#define EXCHANGE atomic_cmpxchg
#endif

typedef struct {
    long values_start, slots_start, extremes_start; /* in bytes */
    long count, wants_greatest;
} Plan;

INLINE bool comes_before(VALUE a, VALUE b)
{
    return a < b || (a == a && b != b);
}

kernel void keep_label_extremes(Plan plan, global const char *values_bytes,
                                global const char *slots_bytes, global char *extremes_bytes)
{
    global const VALUE *values = (global const VALUE *)(values_bytes + plan.values_start);
    global const int *slots = (global const int *)(slots_bytes + plan.slots_start);
    volatile global BITS *extremes = (global BITS *)(extremes_bytes + plan.extremes_start);
    long first = (long)get_global_id(0) * RUN, end = min(first + RUN, plan.count);
    for (long i = first; i < end; i++) {
        if (slots[i] < 0) continue;
        VALUE value = values[i];
        for (BITS seen = extremes[slots[i]];;) {
            VALUE held = PACK_AS(VALUE, seen);
            if (!(plan.wants_greatest ? comes_before(held, value) : comes_before(value, held)))
                break;
            BITS found = EXCHANGE(extremes + slots[i], seen, PACK_AS(BITS, value));
            if (found == seen) break;
            seen = found;
        }
    }
}
