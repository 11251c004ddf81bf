/* The determinant of a matrix that has been factored, from a column of its signed pivots. */

INLINE void each_matrix(const Team *team, SPACE Scalar *scalars, SPACE Real *reals)
{
    Determinant product = empty_product();
    for (int k = 0; k < ROWS(0); k++)
        multiply_by(&product, read_element(team, 0, k, 0));
    write_determinant(team, product);
}
