/* Solves a small system for SIDES right-hand sides at a time. Without HAS_B, it inverts. */

enum { OPERAND_A, OPERAND_B, OPERAND_X = 1 + HAS_B, SIDE_PITCH = SIDES == 1 ? 1 : PITCH };

INLINE void substitute(SPACE Scalar *x, SPACE const Scalar *lu, SPACE const Real *pivot_rows, int n)
{
    for (int i = 0; i < n; i++) {
        exchange(x, SIDE_PITCH, n, i, pivot_rows[i]);
        Scalar rest = x[i * SIDE_PITCH];
        for (int k = 0; k < i; k++)
            rest = minus_product(rest, lu[i * PITCH + k], x[k * SIDE_PITCH]);
        x[i * SIDE_PITCH] = rest;
    }
    for (int i = n - 1; i >= 0; i--) {
        Scalar rest = x[i * SIDE_PITCH];
        for (int k = n - 1; k > i; k--)
            rest = minus_product(rest, lu[i * PITCH + k], x[k * SIDE_PITCH]);
        x[i * SIDE_PITCH] = over(rest, lu[i * PITCH + i]);
    }
}

INLINE void each_matrix(const Team *team, SPACE Scalar *a, SPACE Real *pivot_rows)
{
    int n = ROWS(OPERAND_A);
    SPACE Scalar *x = a + CAPACITY * PITCH;
    load_matrix(team, OPERAND_A, a, PITCH);
    Mask is_singular = factor_lu(team, a, pivot_rows, n);
    if (IS_LEADER) fail_if(team, is_singular);
    for (int first = 0; first < COLUMNS(OPERAND_X); first += SIDES) {
        int width = min(COLUMNS(OPERAND_X) - first, SIDES);
        SHARED_ELEMENTS (i, j, OPERAND_B, width)
            x[i * SIDE_PITCH + j] = HAS_B ? read_element(team, OPERAND_B, i, first + j)
                                          : from_real(REAL(i == first + j));
        SYNC();
        SHARED_FOR (j, 0, width)
            substitute(x + j, a, pivot_rows, n);
        SYNC();
        SHARED_ELEMENTS (i, j, OPERAND_X, width)
            write_element(team, OPERAND_X, i, first + j, x[i * SIDE_PITCH + j]);
        SYNC();
    }
}
