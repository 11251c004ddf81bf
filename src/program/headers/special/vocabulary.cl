/* The words in which the special functions are written, so that one text serves both precisions,
 * and both single numbers and a CPU's vectors. A Real is one Scalar or a vector of them, and
 * Bits are integers of its shape. Functions are overloaded; other names are made with OWN.
 *
 * The lanes of a vector may need different methods. So code branches only on whether ANY lane needs
 * one, and then PICKs. A lane's result must never depend on its neighbours. */

#define SINGLE (CLR_SPECIAL_BITS == 32)
#define WIDTH CLR_SPECIAL_WIDTH

#if SINGLE
#define Scalar float
#define Real SHAPED(float)
#define Complex PAIRED(float)
#define Bits SHAPED(int)
#define AS_REAL SHAPED(as_float)
#define AS_BITS SHAPED(as_int)
#define OWN(name) clr_##name##_of_float
#define LIT(x) x##f
#define BY_PRECISION(single, twice) LIT(single)
#define EPSILON FLT_EPSILON
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define Scalar double
#define Real SHAPED(double)
#define Complex PAIRED(double)
#define Bits SHAPED(long)
#define AS_REAL SHAPED(as_double)
#define AS_BITS SHAPED(as_long)
#define OWN(name) clr_##name##_of_double
#define LIT(x) x
#define BY_PRECISION(single, twice) twice
#define EPSILON DBL_EPSILON
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#endif

#if WIDTH == 1
#define SHAPED(name) name
#define PAIRED(name) name##2
#define Mask int
#define ANY(mask) (mask)
#else
#define SHAPED(name) name##8
#define PAIRED(name) name##16
#define Mask Bits
#define ANY(mask) (as_long(convert_char8(mask)) != 0) /* faster than any() */
#endif

#define SHORT static inline __attribute__((overloadable, always_inline, unused))
#define LONG static __attribute__((overloadable, noinline, unused))
#define UNROLLED _Pragma("unroll") for
#define ROLLED_FOR _Pragma("nounroll") for
#define PICK(mask, a, b) ((mask) ? (Real)(a) : (Real)(b))
#define WHERE(mask, target, value)                                                                 \
    if (ANY(mask)) target = PICK(mask, value, target)
#define FMA(a, b, c) fma((Real)(a), (Real)(b), (Real)(c))
#define LENGTH(array) ((int)(sizeof(array) / sizeof(Scalar)))
#define RETURN_POLYNOMIAL(terms, x)                                                                \
    Real sum = terms[LENGTH(terms) - 1];                                                           \
    UNROLLED (int i = LENGTH(terms) - 2; i >= 0; i--)                                              \
        sum = FMA(sum, x, terms[i]);                                                               \
    return sum

#define PI LIT(3.14159265358979323846)
#define PI_REST BY_PRECISION(-8.742278e-8, 1.2246467991473532e-16)
#define LN2 LIT(0.69314718055994530942)
#define LN2_REST BY_PRECISION(-1.9046542e-9, 2.3190468138462996e-17)
#define SQRT_HALF LIT(0.70710678118654752440)
#define INVERSE_SQRT_PI LIT(0.56418958354775628695)
#define INVERSE_SQRT_2PI LIT(0.39894228040143267794)
#define HALF LIT(0.5)
#define Pair OWN(pair)
