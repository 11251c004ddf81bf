/* Finds each label's slot, which is its place in a list of wanted labels, or -1. The list goes into
 * a hash table, so that nothing need be known on the host about its values. An entry is a slot plus
 * one, or 0 if it is free. A work-item takes RUN labels. */

typedef struct {
    long keys_start, table_start, labels_start, slots_start; /* in bytes */
    long count, keys, bits, inserts;
} Plan;

/* The golden ratio spreads consecutive keys evenly. */
INLINE uint home_of(KEY key, int bits)
{
#if KEY_BYTES == 8
    ulong word = as_ulong(key == 0 ? 0 : key);
#else
    ulong word = as_uint(key == 0 ? 0 : key);
#endif
    return (uint)((word ^ word >> 32) * 0x9E3779B97F4A7C15ul >> (64 - bits));
}

kernel void find_label_slots(Plan plan, global const char *keys_bytes, global char *table_bytes,
                             global const char *labels_bytes, global char *slots_bytes)
{
    global const KEY *keys = (global const KEY *)(keys_bytes + plan.keys_start);
    global int *table = (global int *)(table_bytes + plan.table_start);
    global const LABEL *labels = (global const LABEL *)(labels_bytes + plan.labels_start);
    global int *slots = (global int *)(slots_bytes + plan.slots_start);
    uint last = (uint)((1ul << plan.bits) - 1);
    long first = (long)get_global_id(0) * RUN, end = min(first + RUN, plan.count);
    for (long i = first; i < end; i++) {
        KEY key = plan.inserts ? keys[i] : (KEY)labels[i];
#if !KEY_IS_FLOAT
        /* Most lists count up from their first key, and need no table. */
        ulong guess = (ulong)key - (ulong)keys[0];
        if (guess < plan.keys && keys[guess] == key) {
            slots[i] = guess;
            continue;
        }
#endif
        int entry = 0;
        /* NaN equals no key. */
        for (uint place = home_of(key, plan.bits); key == key; place = (place + 1) & last) {
            entry = plan.inserts ? atomic_cmpxchg(table + place, 0, (int)i + 1) : table[place];
            if (!entry || keys[entry - 1] == key) break;
        }
        slots[i] = plan.inserts && !entry ? (int)i : entry - 1;
    }
}
