/* The lower Cholesky factor of a small matrix. */

INLINE void each_matrix(const Team *team, SPACE Scalar *a, SPACE Real *roots)
{
    int n = ROWS(0);
    SHARED_ELEMENTS (i, j, 0, n)
        if (j <= i) a[i * PITCH + j] = read_element(team, 0, i, j);
    SYNC();
    Mask is_indefinite = factor_cholesky(team->member, a, roots, n, n);
    if (IS_LEADER) fail_if(team, is_indefinite);
    SHARED_ELEMENTS (i, j, 1, n)
        write_element(team, 1, i, j, factor_element(a, roots, i, j));
}
