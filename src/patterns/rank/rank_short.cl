/* Short rows, each sorted whole by Batcher's network, which has no branch that depends on a key.
 * Neighbouring rows go side by side, so a stack of frames is read as it lies. */

#if GPU_SHAPE

#define EXCHANGE(i, j)                                                                             \
    {                                                                                              \
        Key least = min(keys[i], keys[j]);                                                         \
        keys[j] = max(keys[i], keys[j]);                                                           \
        keys[i] = least;                                                                           \
    }

/* A work-item keeps its row in registers. The host has written out NETWORK, for CAPACITY keys. */
KERNEL rank_short(PARAMETERS)
{
    UNPACK;
    long row = get_global_id(0);
    if (row >= plan.rows) return;
    global const Bits *elements = find_row(&plan, &operands, row);
    int length = plan.length, nans = 0;
    Key keys[CAPACITY];
    UNROLLED (int i = 0; i < CAPACITY; i++)
        keys[i] = i < length ? elements[i * plan.step] : 0;
    UNROLLED (int i = 0; i < CAPACITY; i++) {
        nans += key_of(keys[i]) > LAST_NUMBER;
        keys[i] = i < length ? key_of(keys[i]) : LAST_KEY;
    }
    NETWORK(EXCHANGE)
    for (long pick = 0; pick < plan.picks; pick++) {
        Position at = find_position(&plan, &operands, pick, nans);
        /* Masks, since a compiler may turn comparisons into an index, and registers have none. */
        Key key = 0, next = 0;
        UNROLLED (int i = 0; i < CAPACITY; i++) {
            Key mask = -(Key)(i == (int)at.rank);
            key |= keys[i] & mask;
            next |= keys[(i + 1) % CAPACITY] & mask;
        }
        write_result(&plan, &operands, pick * plan.rows + row, at, key, next);
    }
}

#else

/* A key from each of sixteen rows. */
typedef union {
    SixteenKeys all;
    Key lane[16];
} Keys;

/* Knuth's merge exchange, as in rank.c. */
INLINE void sort_lanes(Keys *keys, int length)
{
    int top = length > 1 ? 1 << (31 - clz(length - 1)) : 0;
    for (int run = top; run; run /= 2)
        for (int from = 0, distance = run, q = 2 * top; q > run;
             q /= 2, from = run, distance = q - run)
            for (int i = from; i < length - distance; i += 1 + (((i + 1) & run) ^ from)) {
                SixteenKeys a = keys[i].all, b = keys[i + distance].all;
                keys[i].all = a < b ? a : b;
                keys[i + distance].all = a < b ? b : a;
            }
}

INLINE void load_lanes(Keys *keys, Keys *nans, const Plan *plan, global const Bits *first,
                       int lanes)
{
    nans->all = 0;
    for (int i = 0; i < plan->length; i++) {
        global const Bits *element = first + i * plan->step;
        if (lanes == 16 && plan->inner_stride == 1)
            keys[i].all = TO_SIXTEEN_KEYS(vload16(0, element));
        else
            UNROLLED (int l = 0; l < 16; l++)
                keys[i].lane[l] = element[(l < lanes ? l : 0) * plan->inner_stride];
    }
    for (int i = 0; i < plan->length; i++) {
        keys[i].all = TO_KEY(keys[i].all);
        nans->all -= TO_SIXTEEN_KEYS(keys[i].all > LAST_NUMBER);
    }
}

KERNEL rank_short(PARAMETERS)
{
    UNPACK;
    Keys keys[CAPACITY + 1], nans;
    keys[plan.length].all = 0;
    long row = get_global_id(0) * plan.share, end = min(row + plan.share, plan.rows);
    for (int lanes; row < end; row += lanes) {
        long in_line = plan.inner == plan.rows ? 16 : plan.inner - row % plan.inner;
        lanes = min(min(end - row, in_line), 16L);
        load_lanes(keys, &nans, &plan, find_row(&plan, &operands, row), lanes);
        sort_lanes(keys, plan.length);
        Key any_nan = 0;
        UNROLLED (int l = 0; l < 16; l++)
            any_nan |= nans.lane[l];
        for (long pick = 0; pick < plan.picks; pick++) {
            Position at = find_position(&plan, &operands, pick, 0);
            long place = pick * plan.rows + row;
            if (lanes == 16 && !any_nan) {
                for (int l = 0; l < 16; l++)
                    write_result(&plan, &operands, place + l, at, keys[at.rank].lane[l],
                                 keys[at.rank + 1].lane[l]);
                continue;
            }
            for (int l = 0; l < lanes; l++) {
                at = find_position(&plan, &operands, pick, nans.lane[l]);
                write_result(&plan, &operands, place + l, at, keys[at.rank].lane[l],
                             keys[at.rank + 1].lane[l]);
            }
        }
    }
}

#endif
