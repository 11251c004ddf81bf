/* Cholesky's method on `n` columns that a team holds, a column at a time. Rows past the n-th are
 * solved against the factor. Nothing above the diagonal is used. */

/* The diagonal of the factor goes to `roots`, and the rest replaces `a`. Returns, to every member,
 * whether a pivot was not positive. As in NumPy, NaN is not such a failure. */
INLINE Mask factor_cholesky(int member, SPACE Scalar *a, SPACE Real *roots, int rows, int n)
{
    Mask is_indefinite = 0;
    for (int k = 0; k < n; k++) {
        Real pivot = real_part(a[k * PITCH + k]);
        is_indefinite |= pivot <= 0;
        Real root = sqrt(pivot);
        if (member == 0) roots[k] = root;
        for (int i = k + 1 + member; i < rows; i += TEAM) {
            Scalar rest = a[i * PITCH + k];
            for (int s = 0; s < k; s++)
                rest = minus_product(rest, a[i * PITCH + s], conjugate(a[k * PITCH + s]));
            a[i * PITCH + k] = rest = over_real(rest, root);
            /* The diagonal is kept up to date, so that the next pivot needs no barrier of its own.
             */
            if (i < n) a[i * PITCH + i] = minus(a[i * PITCH + i], from_real(squared_modulus(rest)));
        }
        SYNC();
    }
    return is_indefinite;
}

INLINE Scalar factor_element(SPACE const Scalar *a, SPACE const Real *roots, int i, int j)
{
    if (j < i) return a[i * PITCH + j];
    return from_real(j == i ? roots[i] : REAL(0));
}
