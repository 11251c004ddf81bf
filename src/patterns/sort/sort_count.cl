/* A GPU counts digits: those of every pass at once for tiles that look back, or else those of one
 * pass for each tile. A group, with a work-item for each digit, takes a share of one row's tiles.
 */

#define LOADS 16
#define COUNTED (LOOKS_BACK ? PASSES : 1)

KERNEL sort_count(PARAMETERS)
{
    local uint counts[COUNTED][RADIX];
    UNPACK;
    int self = get_local_id(0);
    uint groups = (plan.tiles + plan.share - 1) / plan.share;
    uint row = (uint)get_group_id(0) / groups, group = (uint)get_group_id(0) % groups;
    long first = group * plan.share * plan.span;
    int count = min(plan.share * plan.span, plan.length - first);
    global const Key *keys = find_row(&plan, &operands, row).keys + first;
    Digit digits[COUNTED];
    UNROLLED (int pass = 0; pass < COUNTED; pass++) {
        digits[pass] = digit_for(&plan, LOOKS_BACK ? pass : plan.pass);
        counts[pass][self] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int at = self;
    for (; at + (LOADS - 1) * GROUP < count; at += LOADS * GROUP) {
        Key key[LOADS];
        UNROLLED (int k = 0; k < LOADS; k++)
            key[k] = keys[at + k * GROUP];
        UNROLLED (int k = 0; k < LOADS; k++)
            UNROLLED (int pass = 0; pass < COUNTED; pass++)
                atomic_inc(&counts[pass][digit_of(key[k], digits[pass])]);
    }
    for (; at < count; at += GROUP)
        UNROLLED (int pass = 0; pass < COUNTED; pass++)
            atomic_inc(&counts[pass][digit_of(keys[at], digits[pass])]);
    barrier(CLK_LOCAL_MEM_FENCE);

#if LOOKS_BACK
    global Offset *totals = totals_of(&plan, &operands, row);
    UNROLLED (int pass = 0; pass < COUNTED; pass++)
        if (counts[pass][self]) ADD_OFFSET(&totals[pass * RADIX + self], counts[pass][self]);
#else
    tiles_of(&plan, &operands, row)[(long)group * RADIX + self] = counts[0][self];
#endif
}
