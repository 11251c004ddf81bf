/* The singular value decomposition of small matrices, by the one-sided Jacobi method.
 * Operands: the matrices, which are not wide; the values; and U and V^H, if wanted.
 *
 * Columns are rotated until they are orthogonal, and their lengths are then the values. U is the Q
 * of those columns, so it is orthonormal even where they are zero or missing. */

/* Makes two columns orthogonal, and says whether they were not. */
INLINE Mask orthogonalise(SPACE Scalar *a, SPACE Scalar *v, Pair pair, int rows, int columns)
{
    Real pp = REAL(0), qq = REAL(0), shift;
    Scalar pq = ZERO;
    for (int i = 0; i < rows; i++) {
        Scalar x = a[pair.p * PITCH + i], y = a[pair.q * PITCH + i];
        pp += squared_modulus(x);
        qq += squared_modulus(y);
        pq = plus(pq, times(conjugate(x), y));
    }
    /* The tolerance lies above the rounding of that sum. */
    Mask is_needed = is_coupled(pp, qq, pq, (rows + 8) * EPSILON * EPSILON);
    Rotation rotation = diagonalising(pp, qq, pq, is_needed, &shift);
    rotate_lines(rotation, a, pair, 0, rows);
    if (WANTS_VECTORS) rotate_lines(rotation, v, pair, 0, columns);
    return is_needed;
}

INLINE Real length_of(SPACE const Scalar *column, int rows)
{
    Real size = REAL(0), sum = REAL(0);
    for (int i = 0; i < rows; i++)
        size = widen(size, column[i]);
    Real unit = unit_near(size), factor = REAL(1) / unit;
    for (int i = 0; i < rows; i++)
        sum += squared_modulus(times_real(column[i], factor));
    return sqrt(sum) * unit;
}

INLINE void each_matrix(const Team *team, SPACE Scalar *scalars, SPACE Real *reals)
{
    int rows = ROWS(0), columns = COLUMNS(0), pairs = (columns + 1) / 2;
    SPACE Scalar *a = scalars, *taus = a + CAPACITY * PITCH, *v = taus + CAPACITY;
    SPACE Real *lengths = reals, *order = lengths + CAPACITY, *spare = order + CAPACITY;
    SHARED_ELEMENTS (i, j, 0, columns)
        a[j * PITCH + i] = read_element(team, 0, i, j);
    if (WANTS_VECTORS) set_identity(team, v, columns, columns);
    Real unit = normalise(team, a, columns, rows, spare);

    Mask unfinished = unit == unit;
    for (int sweep = 0; any_matrix(team, unfinished) && sweep < MOST_SWEEPS; sweep++) {
        unfinished = 0;
        for (int round = 0; round < 2 * pairs - 1; round++) {
            SHARED_FOR (k, columns % 2, pairs)
                unfinished |= orthogonalise(a, v, pair_of(round, k, pairs), rows, columns);
            SYNC();
        }
    }
    fail_if(team, unfinished | (unit != unit));

    SHARED_FOR (j, 0, columns)
        lengths[j] = length_of(a + j * PITCH, rows);
    find_order(team, order, lengths, columns, -1, spare);
    SHARED_FOR (j, 0, columns)
        write_element(team, 1, j, 0,
                      unless_spoilt(from_real(pick_real(lengths, order[j], 1) * unit), unit));
#if WANTS_VECTORS
    SHARED_ELEMENTS (j, i, 3, columns)
        write_element(team, 3, j, i, unless_spoilt(conjugate(pick_element(v, order[j], i)), unit));
    SYNC();
    SPACE Scalar *factors = v, *q = a;
    SHARED_FOR (j, 0, columns)
        for (int i = 0; i < rows; i++)
            factors[j * PITCH + i] = pick_element(a, order[j], i);
    factor_qr(team, factors, taus, rows, columns);
    form_q(team, q, factors, taus, columns, rows, COLUMNS(2));
    SHARED_ELEMENTS (i, j, 2, COLUMNS(2)) {
        /* R is diagonal and real, and U takes its signs. */
        Real sign = REAL(1);
        if (j < columns) sign = copysign(sign, real_part(factors[j * PITCH + j]));
        write_element(team, 2, i, j, unless_spoilt(times_real(q[j * PITCH + i], sign), unit));
    }
#endif
}
