/* What the sort kernels share. They work on dense rows, of keys and of the values that go along. */

typedef struct {
    long rows, length;
    long tiles, span; /* for each row; in elements */
    long share;       /* rows or tiles for a group */
    long pass, passes, digit_bits;
    long generates; /* values are the keys' positions in their row, and are not read */
    long widens;    /* values are written as longs */
    ulong flip, key_mask;
} Plan;
DEFINE_ARGUMENTS;

#define RADIX (1 << RADIX_BITS)
#define SIGN ((Key)1 << (8 * sizeof(Key) - 1))

/* A key as an unsigned number in the order asked for. NaN is the greatest; both zeros are equal. */
INLINE Key ordered(Key key, Key flip)
{
#if EXPONENT_BITS
    const Key infinity = SIGN - (SIGN >> EXPONENT_BITS), magnitude = key & (SIGN - 1);
    return magnitude > infinity ? (Key)-1 : (Key)(key & SIGN ? -magnitude : magnitude) ^ flip;
#else
    return key ^ flip;
#endif
}

/* One whose ordered form is all ones. */
INLINE Key last_key(Key flip)
{
    return EXPONENT_BITS ? (Key)-1 : (Key)~flip;
}

typedef struct {
    Key flip;
    uint shift, mask;
} Digit;

INLINE Digit digit_for(const Plan *plan, int pass)
{
    uint shift = pass * plan->digit_bits;
    return (Digit){(Key)plan->flip, shift,
                   (uint)(plan->key_mask >> shift) & ((1U << plan->digit_bits) - 1)};
}

INLINE uint digit_of(Key key, Digit digit)
{
    return (uint)(ordered(key, digit.flip) >> digit.shift) & digit.mask;
}

typedef struct {
    global const Key *keys;
    global Key *sorted_keys;
    global const Value *values;
    global Value *sorted_values;
    global long *widened;
} Row;

INLINE Row find_row(const Plan *plan, const Operands *operands, long row)
{
    long first = row * plan->length;
    return (Row){WORKSPACE(Key, 0) + first, WORKSPACE(Key, 1) + first, WORKSPACE(Value, 2) + first,
                 WORKSPACE(Value, 3) + first, WORKSPACE(long, 3) + first};
}

INLINE void write_value(const Row *row, const Plan *plan, Offset target, Value value)
{
    if (plan->widens)
        row->widened[target] = value;
    else
        row->sorted_values[target] = value;
}

INLINE void move_element(const Row *row, const Plan *plan, Offset target, Offset source)
{
    row->sorted_keys[target] = row->keys[source];
    if (CARRIES) write_value(row, plan, target, plan->generates ? source : row->values[source]);
}

/* Looking back, the table has a ticket counter for each pass, then digit counts for each row and
 * pass, then a state for each tile and digit. Otherwise it has only counts for each tile. */
#define TICKETS 64
INLINE global Offset *totals_of(const Plan *plan, const Operands *operands, long row)
{
    return WORKSPACE(Offset, 4) + TICKETS + row * plan->passes * RADIX;
}

INLINE global Offset *tiles_of(const Plan *plan, const Operands *operands, long row)
{
    return (LOOKS_BACK ? totals_of(plan, operands, plan->rows) : WORKSPACE(Offset, 4)) +
           row * plan->tiles * RADIX;
}
