/* Householder's QR of a small matrix, with the reflectors and signs of LAPACK's geqr2 and org2r.
 * Each column is stored as a line. */

/* Multiplies a column by I - tau v v^H, where v is 1 in row k and `reflector` below that. */
INLINE void reflect(SPACE Scalar *column, SPACE const Scalar *reflector, Scalar tau, int k,
                    int rows)
{
    Scalar sum = column[k];
    for (int i = k + 1; i < rows; i++)
        sum = plus(sum, times(conjugate(reflector[i]), column[i]));
    /* The identity must not spread a NaN. */
    sum = choose(pivot_size(tau) == REAL(0), ZERO, times(tau, sum));
    column[k] = minus(column[k], sum);
    for (int i = k + 1; i < rows; i++)
        column[i] = minus_product(column[i], reflector[i], sum);
}

/* Leaves R on and above the diagonal, and the reflectors below it. It starts and ends with a
 * SYNC(). Every member finds each reflector's length for itself, which saves sharing it. */
INLINE void factor_qr(const Team *team, SPACE Scalar *a, SPACE Scalar *taus, int rows, int columns)
{
    SYNC();
    for (int k = 0; k < min(rows, columns); k++) {
        SPACE Scalar *column = a + k * PITCH;
        Scalar first = column[k];
        Real rest = fabs(imaginary_part(first)), sum = REAL(0);
        for (int i = k + 1; i < rows; i++)
            rest = widen(rest, column[i]);
        Mask is_done = rest == REAL(0);
        Real unit = unit_near(widen(rest, first)), factor = REAL(1) / unit;
        for (int i = k; i < rows; i++)
            sum += squared_modulus(times_real(column[i], factor));
        Real beta = is_done ? REAL(1) : -copysign(sqrt(sum), real_part(first));
        Scalar head = minus(choose(is_done, ZERO, times_real(first, factor)), from_real(beta));
        Scalar tau = choose(is_done, ZERO, over_real(head, -beta)), inverse = over(ONE, head);
        SYNC();
        SHARED_FOR (i, k + 1, rows)
            column[i] = choose(is_done, ZERO, times(times_real(column[i], factor), inverse));
        if (IS_LEADER) {
            column[k] = choose(is_done, first, from_real(beta * unit));
            taus[k] = tau;
        }
        SYNC();
        SHARED_FOR (j, k + 1, columns)
            reflect(a + j * PITCH, column, conjugate(tau), k, rows);
        SYNC();
    }
}

/* The first `columns` columns of the product of `count` reflectors. It ends with a SYNC(). */
INLINE void form_q(const Team *team, SPACE Scalar *q, SPACE const Scalar *factors,
                   SPACE const Scalar *taus, int count, int rows, int columns)
{
    set_identity(team, q, columns, rows);
    SHARED_FOR (j, 0, columns)
        for (int k = min(j, count - 1); k >= 0; k--)
            reflect(q + j * PITCH, factors + k * PITCH, taus[k], k, rows);
    SYNC();
}
