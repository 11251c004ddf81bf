/* Arithmetic that reads the same for real and complex matrices.
 *
 * A Real has LANES numbers, 1 or 8, each a Lane, and a Scalar is one Real or two. A comparison of
 * Reals gives a Mask. Combine masks with &, | and !, and use them through ?: or choose(). */

#pragma OPENCL FP_CONTRACT ON

#if IS_DOUBLE
typedef double Lane;
#define EPSILON DBL_EPSILON
#define LEAST_NORMAL DBL_MIN
#else
typedef float Lane;
#define EPSILON FLT_EPSILON
#define LEAST_NORMAL FLT_MIN
#endif

#if LANES == 1
typedef Lane Real;
typedef int Mask;
#elif IS_DOUBLE
typedef double8 Real;
typedef long8 Mask;
#else
typedef float8 Real;
typedef int8 Mask;
#endif

/* A number in every lane. */
#define REAL(x) ((Real)((Lane)(x)))

#if IS_COMPLEX
typedef struct {
    Real re, im;
} Scalar;

INLINE Scalar scalar(Real re, Real im)
{
    Scalar z = {re, im};
    return z;
}
#define real_part(z) ((z).re)
#define imaginary_part(z) ((z).im)
#else
typedef Real Scalar;
#define scalar(re, im) (re)
#define real_part(z) (z)
#define imaginary_part(z) REAL(0)
#endif

#define from_real(x) scalar(x, REAL(0))
#define ZERO from_real(REAL(0))
#define ONE from_real(REAL(1))

/* For real matrices, scalar() drops its second argument. */

INLINE Scalar plus(Scalar a, Scalar b)
{
    return scalar(real_part(a) + real_part(b), a.im + b.im);
}

INLINE Scalar minus(Scalar a, Scalar b)
{
    return scalar(real_part(a) - real_part(b), a.im - b.im);
}

INLINE Scalar conjugate(Scalar a)
{
    return scalar(real_part(a), -a.im);
}

INLINE Scalar times_real(Scalar a, Real b)
{
    return scalar(real_part(a) * b, a.im * b);
}

INLINE Scalar over_real(Scalar a, Real b)
{
    return scalar(real_part(a) / b, a.im / b);
}

INLINE Scalar choose(Mask condition, Scalar a, Scalar b)
{
    return scalar(condition ? real_part(a) : real_part(b), condition ? a.im : b.im);
}

#if IS_COMPLEX
INLINE Scalar times(Scalar a, Scalar b)
{
    return scalar(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* c - a b */
INLINE Scalar minus_product(Scalar c, Scalar a, Scalar b)
{
    return scalar(c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re);
}

/* Smith's method, which squares nothing and so does not overflow. */
INLINE Scalar over(Scalar a, Scalar b)
{
    Mask is_wide = fabs(b.re) >= fabs(b.im);
    Scalar top = choose(is_wide, a, scalar(a.im, -a.re));
    Scalar bottom = choose(is_wide, b, scalar(b.im, -b.re));
    Real ratio = bottom.im / bottom.re;
    return over_real(scalar(top.re + top.im * ratio, top.im - top.re * ratio),
                     bottom.re + bottom.im * ratio);
}

INLINE Real modulus(Scalar a)
{
    return hypot(a.re, a.im);
}

INLINE Real squared_modulus(Scalar a)
{
    return a.re * a.re + a.im * a.im;
}

/* What LAPACK compares to choose a pivot. */
INLINE Real pivot_size(Scalar a)
{
    return fabs(a.re) + fabs(a.im);
}
#else
INLINE Scalar times(Scalar a, Scalar b)
{
    return a * b;
}

INLINE Scalar minus_product(Scalar c, Scalar a, Scalar b)
{
    return c - a * b;
}

INLINE Scalar over(Scalar a, Scalar b)
{
    return a / b;
}

INLINE Real squared_modulus(Scalar a)
{
    return a * a;
}
#define modulus fabs
#define pivot_size fabs
#endif

/* The flag keeps the least index of a matrix that failed. All ones means that none did. */
INLINE void note_failure(global uint *flag, long matrix)
{
    atomic_min(flag, (uint)min(matrix, (long)UINT_MAX - 1));
}
