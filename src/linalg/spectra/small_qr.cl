/* The QR decomposition of small matrices. Operands: the matrices; R; and Q or tau, if wanted. With
 * tau, R keeps the reflectors below its diagonal. */

INLINE void each_matrix(const Team *team, SPACE Scalar *scalars, SPACE Real *reals)
{
    int rows = ROWS(0), columns = COLUMNS(0);
    SPACE Scalar *a = scalars, *taus = a + CAPACITY * PITCH;
    SHARED_ELEMENTS (i, j, 0, columns)
        a[j * PITCH + i] = read_element(team, 0, i, j);
    factor_qr(team, a, taus, rows, columns);
#ifdef WANTS_TAU
    SHARED_ELEMENTS (i, j, 1, columns)
        write_element(team, 1, i, j, a[j * PITCH + i]);
    SHARED_FOR (k, 0, ROWS(2))
        write_element(team, 2, k, 0, taus[k]);
#else
    SHARED_ELEMENTS (i, j, 1, columns)
        write_element(team, 1, i, j, i <= j ? a[j * PITCH + i] : ZERO);
#endif
#ifdef WANTS_Q
    SPACE Scalar *q = taus + CAPACITY;
    form_q(team, q, a, taus, min(rows, columns), rows, COLUMNS(2));
    SHARED_ELEMENTS (i, j, 2, COLUMNS(2))
        write_element(team, 2, i, j, q[j * PITCH + i]);
#endif
}
