/* LU with partial pivoting of one small matrix, in place. Each member takes whole columns. */

/* Exchanges element `k` of a column with element `other`, which is a whole number from k up. */
INLINE void exchange(SPACE Scalar *column, int pitch, int n, int k, Real other)
{
    Scalar top = column[k * pitch], chosen = top;
#if LANES == 1
    chosen = column[(int)other * pitch];
    column[(int)other * pitch] = top;
#else
    for (int i = k + 1; i < n; i++) {
        Mask is_other = other == REAL(i);
        Scalar value = column[i * pitch];
        chosen = choose(is_other, value, chosen);
        column[i * pitch] = choose(is_other, top, value);
    }
#endif
    column[k * pitch] = chosen;
}

/* Row k is exchanged with row pivot_rows[k]. Returns, to every member, whether a pivot was zero. */
INLINE Mask factor_lu(const Team *team, SPACE Scalar *a, SPACE Real *pivot_rows, int n)
{
    Mask is_singular = 0;
    for (int k = 0; k < n; k++) {
        Real largest = pivot_size(a[k * PITCH + k]), row = REAL(k);
        for (int i = k + 1; i < n; i++) {
            Real size = pivot_size(a[i * PITCH + k]);
            Mask is_larger = size > largest;
            row = is_larger ? REAL(i) : row;
            largest = is_larger ? size : largest;
        }
        Mask is_zero = largest == 0;
        is_singular |= is_zero;
        if (IS_LEADER) pivot_rows[k] = row;
        SYNC();
        SHARED_FOR (j, 0, n)
            exchange(a + j, PITCH, n, k, row);
        SYNC();
        /* Dividing, where a reciprocal would be quicker, lets two equal rows cancel exactly. */
        Scalar pivot = choose(is_zero, ONE, a[k * PITCH + k]);
        SHARED_FOR (i, k + 1, n)
            a[i * PITCH + k] = over(a[i * PITCH + k], pivot);
        SYNC();
        SHARED_FOR (j, k + 1, n) {
            Scalar above = a[k * PITCH + j];
            for (int i = k + 1; i < n; i++)
                a[i * PITCH + j] = minus_product(a[i * PITCH + j], a[i * PITCH + k], above);
        }
        SYNC();
    }
    return is_singular;
}
