/* Runs a solver's phases. Each group adds up the sums that all groups left in the launch before,
 * and works out the same numbers from them; so a dot product needs no launch to finish it.
 *
 * A launch runs one phase, or with IS_WHOLE many turns of several. Then `names`, `maps` and
 * `sources` have a byte for each; see clr_krylov_phase. */

typedef union {
    State state;
    char room[STATE_BYTES];
} StateRoom;

/* Only the first work-item gets the total. */
INLINE Sums group_sums(Sums own, local Sums *room)
{
#if GROUP > 1
    room[SELF] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF < 16) {
        UNROLLED (int i = 16; i < GROUP; i += 16)
            own += room[SELF + i];
        room[SELF] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SELF == 0)
        UNROLLED (int i = 1; i < 16; i++)
            own += room[i];
#endif
    return own;
}

#if IS_WHOLE
#define MATRIX(a)                                                                                  \
    ARRAY(const Entry, a##_data), ARRAY(const Index, a##_indices), ARRAY(const Index, a##_indptr)
#define OPEN_MATRIX(a)                                                                             \
    OPEN(const Entry, a##_data);                                                                   \
    OPEN(const Index, a##_indices);                                                                \
    OPEN(const Index, a##_indptr)

void multiply(global Scalar *y, global const Entry *data, global const Index *indices,
              global const Index *indptr, global const Scalar *x, long rows, long columns,
              long entry_count)
{
    for (long row = 0, at = 0, end; row < rows; row++, at = end) {
        end = min((Place)indptr[row + 1], (Place)entry_count);
        y[row] = run_product(data, indices, (global const Operand *)x, columns, at, end, 0);
    }
}
#endif

KERNEL SOLVER(ARRAY(StateRoom, states), ARRAY(Sums, sums), ARRAY(Scalar, v0), ARRAY(Scalar, v1),
              ARRAY(Scalar, v2), ARRAY(Scalar, v3), ARRAY(Scalar, v4), ARRAY(Scalar, product),
              ARRAY(const Scalar, b),
#if IS_WHOLE
              MATRIX(first), MATRIX(second),
#endif
              long names, long maps, long side, long rows, long columns, long most_iterations,
              long s0, long s1, long s2, long s3
#if IS_WHOLE
              ,
              long sources, long turns, long first_count, long second_count
#endif
)
{
    local Sums room[GROUP];
    OPEN(StateRoom, states);
    OPEN(Sums, sums);
    OPEN(Scalar, v0);
    OPEN(Scalar, v1);
    OPEN(Scalar, v2);
    OPEN(Scalar, v3);
    OPEN(Scalar, v4);
    OPEN(Scalar, product);
    OPEN(const Scalar, b);
    Problem problem = {{v0, v1, v2, v3, v4},
                       product,
                       b,
                       rows,
                       columns,
                       most_iterations,
                       {as_wide(s0), as_wide(s1), as_wide(s2), as_wide(s3)},
                       maps != 0};
    int groups = get_num_groups(0);
    bool is_first = (uchar)names == START;
    Sums total = 0;
    for (int i = SELF; i < groups && !is_first; i += GROUP)
        total += sums[side * groups + i];
    total = group_sums(total, room);
    State state = {{0, RUNNING}};

#if IS_WHOLE
    /* The second operator has the shape of the first's transpose. */
    OPEN_MATRIX(first);
    OPEN_MATRIX(second);
    if (!is_first) state = states[side].state;
    for (; turns && state.report.stop == RUNNING; turns--)
        for (int shift = 0; names >> shift; shift += 8) {
            uchar name = names >> shift, map = maps >> shift, source = sources >> shift;
            global const Scalar *x = problem.vectors[source];
            if (map == 1)
                multiply(product, first_data, first_indices, first_indptr, x, rows, columns,
                         first_count);
            if (map == 2)
                multiply(product, second_data, second_indices, second_indptr, x, columns, rows,
                         second_count);
            problem.has_product = map;
            Factors factors;
            bool has_pass =
                state.report.stop == RUNNING && advance(&state, &factors, name, total, &problem);
            total = has_pass ? sweep(factors, name, &problem) : (Sums)0;
        }
    states[!side].state = state;
#else
    local Factors factors;
    local int has_pass;
    if (SELF == 0) {
        if (!is_first) state = states[side].state;
        Factors own = {0};
        has_pass = state.report.stop == RUNNING && advance(&state, &own, names, total, &problem);
        factors = own;
        if (get_group_id(0) == 0) states[!side].state = state;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    total = group_sums(has_pass ? sweep(factors, names, &problem) : (Sums)0, room);
#endif
    if (SELF == 0) sums[!side * groups + get_group_id(0)] = total;
}
