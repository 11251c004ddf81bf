/* Scales by powers of two, so that sums of squares neither overflow nor vanish. */

/* The greater of `size` and the sizes of the parts of `x`. A NaN wins. */
INLINE Real widen(Real size, Scalar x)
{
    Real re = fabs(real_part(x)), im = fabs(imaginary_part(x));
    size = ((re > size) | (re != re)) ? re : size;
    return IS_COMPLEX ? (((im > size) | (im != im)) ? im : size) : size;
}

/* A power of two near `size`, whose reciprocal is a normal number too. */
INLINE Real unit_near(Real size)
{
    size = size > REAL(LEAST_NORMAL) ? size : REAL(LEAST_NORMAL);
    size = size < REAL(1 / LEAST_NORMAL) ? size : REAL(1 / LEAST_NORMAL);
    return ldexp(REAL(1), ilogb(size));
}

/* Divides a matrix by a unit near its largest element, and returns that unit. If an element is NaN
 * or infinite, that is returned and the matrix becomes zero. `sizes` is room for a Real for each
 * line. This starts and ends with a SYNC(). */
INLINE Real normalise(const Team *team, SPACE Scalar *a, int lines, int length, SPACE Real *sizes)
{
    SYNC();
    SHARED_FOR (i, 0, lines) {
        Real size = REAL(0);
        for (int j = 0; j < length; j++)
            size = widen(size, a[i * PITCH + j]);
        sizes[i] = size;
    }
    SYNC();
    Real size = REAL(0);
    for (int i = 0; i < lines; i++)
        size = widen(size, from_real(sizes[i]));
    Mask is_finite = size < REAL(INFINITY);
    Real unit = unit_near(size), factor = REAL(1) / unit;
    SHARED_FOR (i, 0, lines)
        for (int j = 0; j < length; j++)
            a[i * PITCH + j] = choose(is_finite, times_real(a[i * PITCH + j], factor), ZERO);
    SYNC();
    return is_finite ? unit : size;
}

/* `x`, or NaN where normalise() gave no finite unit. */
INLINE Scalar unless_spoilt(Scalar x, Real unit)
{
    return choose(unit < REAL(INFINITY), x, scalar(REAL(NAN), REAL(NAN)));
}

INLINE void set_identity(const Team *team, SPACE Scalar *a, int lines, int length)
{
    SHARED_FOR (i, 0, lines)
        for (int j = 0; j < length; j++)
            a[i * PITCH + j] = from_real(REAL(i == j));
}
