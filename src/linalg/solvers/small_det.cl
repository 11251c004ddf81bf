/* The determinant of a small matrix. */

INLINE void each_matrix(const Team *team, SPACE Scalar *a, SPACE Real *pivot_rows)
{
    load_matrix(team, 0, a, PITCH);
    factor_lu(team, a, pivot_rows, ROWS(0));
    if (!IS_LEADER) return;
    Determinant product = empty_product();
    for (int k = 0; k < ROWS(0); k++) {
        Scalar pivot = a[k * PITCH + k];
        multiply_by(&product, choose(pivot_rows[k] == REAL(k), pivot, minus(ZERO, pivot)));
    }
    write_determinant(team, product);
}
