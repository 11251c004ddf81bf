/* A product of pivots, whose power of two is kept apart so that it cannot overflow on the way. */

#if LANES == 1
typedef int Exponent;
#define exponent_to_real(e) REAL(e)
#else
typedef int8 Exponent;
#if IS_DOUBLE
#define exponent_to_real convert_double8
#else
#define exponent_to_real convert_float8
#endif
#endif

typedef struct {
    Scalar fraction;
    Exponent exponent;
    Mask is_zero;
} Determinant;

INLINE Determinant empty_product(void)
{
    Determinant product = {ONE, (Exponent)0, (Mask)0};
    return product;
}

INLINE Scalar times_power_of_two(Scalar z, Exponent power)
{
    return scalar(ldexp(real_part(z), power), ldexp(z.im, power));
}

/* Moves a number's power of two into the product's exponent, and returns the rest. */
INLINE Scalar take_exponent(Determinant *product, Scalar z)
{
    Exponent power;
#if IS_COMPLEX
    frexp(fmax(fabs(z.re), fabs(z.im)), &power);
    z = times_power_of_two(z, -power);
#else
    z = frexp(z, &power);
#endif
    product->exponent += power;
    return z;
}

INLINE void multiply_by(Determinant *product, Scalar pivot)
{
    product->is_zero |= pivot_size(pivot) == 0;
    product->fraction =
        take_exponent(product, times(product->fraction, take_exponent(product, pivot)));
}

/* Operand 1 gets the determinant. With TAKES_LOG it gets the sign, and operand 2 the logarithm. */
INLINE void write_determinant(const Team *team, Determinant product)
{
#if TAKES_LOG
    Real size = modulus(product.fraction);
#if IS_COMPLEX
    Scalar value = over_real(product.fraction, size);
#else
    Scalar value = product.fraction < 0 ? -ONE : ONE;
#endif
    /* A determinant near 1 is put together first, so that two logarithms do not cancel. */
    Exponent near = clamp(product.exponent, -64, 64);
    Real logarithm =
        log(ldexp(size, near)) + exponent_to_real(product.exponent - near) * log(REAL(2));
    write_element(team, 2, 0, 0, from_real(product.is_zero ? REAL(-INFINITY) : logarithm));
#else
    Scalar value = times_power_of_two(product.fraction, product.exponent);
#endif
    write_element(team, 1, 0, 0, choose(product.is_zero, ZERO, value));
}
