/* A product of pivots, whose power of two is kept apart so that it cannot overflow on the way. */

/* An Exponent is an integer as wide as a Real. It is read from the bits, since in one driver's
 * frexp a zero spoils the exponent of another lane. */
#if IS_DOUBLE
#define LANE_NAME double
#define INTEGER_NAME long
#define FRACTION_BITS (DBL_MANT_DIG - 1)
#define BIAS (DBL_MAX_EXP - 1)
#else
#define LANE_NAME float
#define INTEGER_NAME int
#define FRACTION_BITS (FLT_MANT_DIG - 1)
#define BIAS (FLT_MAX_EXP - 1)
#endif
#if LANES == 1
#define PASTE_WIDE(prefix, name) prefix##name
#else
#define PASTE_WIDE(prefix, name) prefix##name##8
#endif
#define WIDE(prefix, name) PASTE_WIDE(prefix, name)

typedef WIDE(, INTEGER_NAME) Exponent;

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

INLINE Exponent limited(Exponent power, int most)
{
    return clamp(power, (Exponent)(-most), (Exponent)most);
}

/* The power is less than BIAS in size. */
INLINE Real two_to_the(Exponent power)
{
    return WIDE(as_, LANE_NAME)((power + (Exponent)BIAS) << FRACTION_BITS);
}

/* Moves most of a number's power of two into the product's exponent, and returns the rest. */
INLINE Scalar take_exponent(Determinant *product, Scalar z)
{
    Exponent bits = WIDE(as_, INTEGER_NAME)(pivot_size(z));
    Exponent power = limited((bits >> FRACTION_BITS) - (Exponent)BIAS, BIAS - 1);
    product->exponent += power;
    return times_real(z, two_to_the(-power));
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
    Exponent near = limited(product.exponent, 64);
    Real logarithm = log(size * two_to_the(near)) +
                     WIDE(convert_, LANE_NAME)(product.exponent - near) * log(REAL(2));
    write_element(team, 2, 0, 0, from_real(product.is_zero ? REAL(-INFINITY) : logarithm));
#else
    Exponent power = limited(product.exponent, 2 * (BIAS - 1)), part = power >> 1;
    Scalar value =
        times_real(times_real(product.fraction, two_to_the(part)), two_to_the(power - part));
#endif
    write_element(team, 1, 0, 0, choose(product.is_zero, ZERO, value));
}
