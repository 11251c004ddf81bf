/* The elementwise operations and the reductions. Each means what NumPy's of that name means. */
#ifndef CLARET_OPERATOR_H
#define CLARET_OPERATOR_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef enum claret_op {
    CLARET_OP_ADD = 1,
    CLARET_OP_SUBTRACT = 2,
    CLARET_OP_MULTIPLY = 3,
    CLARET_OP_DIVIDE = 4,
    CLARET_OP_FLOOR_DIVIDE = 5,
    CLARET_OP_REMAINDER = 6,
    CLARET_OP_FMOD = 7,
    CLARET_OP_POWER = 8,
    CLARET_OP_NEGATIVE = 9,
    CLARET_OP_POSITIVE = 10,
    CLARET_OP_ABS = 11,
    CLARET_OP_FABS = 12,
    CLARET_OP_SIGN = 13,
    CLARET_OP_SQUARE = 14,
    CLARET_OP_RECIPROCAL = 15,
    CLARET_OP_EQUAL = 16,
    CLARET_OP_NOT_EQUAL = 17,
    CLARET_OP_LESS = 18,
    CLARET_OP_LESS_EQUAL = 19,
    CLARET_OP_GREATER = 20,
    CLARET_OP_GREATER_EQUAL = 21,
    CLARET_OP_LOGICAL_AND = 22,
    CLARET_OP_LOGICAL_OR = 23,
    CLARET_OP_LOGICAL_XOR = 24,
    CLARET_OP_LOGICAL_NOT = 25,
    CLARET_OP_BITWISE_AND = 26,
    CLARET_OP_BITWISE_OR = 27,
    CLARET_OP_BITWISE_XOR = 28,
    CLARET_OP_INVERT = 29,
    CLARET_OP_LEFT_SHIFT = 30,
    CLARET_OP_RIGHT_SHIFT = 31,
    CLARET_OP_WHERE = 32,
    CLARET_OP_MINIMUM = 33,
    CLARET_OP_MAXIMUM = 34,
    CLARET_OP_FMIN = 35,
    CLARET_OP_FMAX = 36,
    CLARET_OP_CLIP = 37,
    CLARET_OP_FLOOR = 38,
    CLARET_OP_CEIL = 39,
    CLARET_OP_TRUNC = 40,
    CLARET_OP_RINT = 41,
    CLARET_OP_ROUND = 42,
    CLARET_OP_ISNAN = 43,
    CLARET_OP_ISINF = 44,
    CLARET_OP_ISFINITE = 45,
    CLARET_OP_SIGNBIT = 46,
    CLARET_OP_COPYSIGN = 47,
    CLARET_OP_NEXTAFTER = 48,
    CLARET_OP_HEAVISIDE = 49,
    CLARET_OP_SQRT = 50,
    CLARET_OP_CBRT = 51,
    CLARET_OP_HYPOT = 52,
    CLARET_OP_EXP = 53,
    CLARET_OP_EXP2 = 54,
    CLARET_OP_EXPM1 = 55,
    CLARET_OP_LOG = 56,
    CLARET_OP_LOG2 = 57,
    CLARET_OP_LOG10 = 58,
    CLARET_OP_LOG1P = 59,
    CLARET_OP_LOGADDEXP = 60,
    CLARET_OP_SIN = 61,
    CLARET_OP_COS = 62,
    CLARET_OP_TAN = 63,
    CLARET_OP_ARCSIN = 64,
    CLARET_OP_ARCCOS = 65,
    CLARET_OP_ARCTAN = 66,
    CLARET_OP_ARCTAN2 = 67,
    CLARET_OP_SINH = 68,
    CLARET_OP_COSH = 69,
    CLARET_OP_TANH = 70,
    CLARET_OP_ARCSINH = 71,
    CLARET_OP_ARCCOSH = 72,
    CLARET_OP_ARCTANH = 73,
    CLARET_OP_SINC = 74,
    CLARET_OP_DEG2RAD = 75,
    CLARET_OP_RAD2DEG = 76,
    CLARET_OP_ERF = 77,
    CLARET_OP_ERFC = 78,
    CLARET_OP_GAMMA = 79,
    CLARET_OP_LGAMMA = 80,
    CLARET_OP_REAL = 81,
    CLARET_OP_IMAG = 82,
    CLARET_OP_CONJ = 83,
    CLARET_OP_ANGLE = 84,
    CLARET_OP_COMPLEX = 85, /* from a real and an imaginary part */
    CLARET_OP_BITWISE_COUNT = 86,
    CLARET_OP_FLOAT_POWER = 87,
    CLARET_OP_GCD = 88,
    CLARET_OP_LCM = 89,
    CLARET_OP_LDEXP = 90,
    CLARET_OP_LOGADDEXP2 = 91,
    CLARET_OP_SPACING = 92,
    /* The two results of frexp, and those of modf. divmod's are floor_divide and remainder. */
    CLARET_OP_FREXP_MANTISSA = 93,
    CLARET_OP_FREXP_EXPONENT = 94,
    CLARET_OP_MODF_FRACTION = 95,
    CLARET_OP_MODF_WHOLE = 96,
    /* The rest mean what scipy.special's functions of these names mean. sici has two results. */
    CLARET_OP_J0 = 97,
    CLARET_OP_J1 = 98,
    CLARET_OP_JV = 99,
    CLARET_OP_SPHERICAL_JN = 100,
    CLARET_OP_SPHERICAL_JN_DERIVATIVE = 101,
    CLARET_OP_Y0 = 102,
    CLARET_OP_Y1 = 103,
    CLARET_OP_I0 = 104,
    CLARET_OP_I1 = 105,
    CLARET_OP_K0 = 106,
    CLARET_OP_K1 = 107,
    CLARET_OP_I0E = 108,
    CLARET_OP_I1E = 109,
    CLARET_OP_K0E = 110,
    CLARET_OP_K1E = 111,
    CLARET_OP_ERFCX = 112,
    CLARET_OP_ERFI = 113,
    CLARET_OP_DAWSN = 114,
    CLARET_OP_ERFINV = 115,
    CLARET_OP_ERFCINV = 116,
    CLARET_OP_NDTR = 117,
    CLARET_OP_LOG_NDTR = 118,
    CLARET_OP_NDTRI = 119,
    CLARET_OP_GAMMALN = 120, /* lgamma, except that it is -inf at -inf */
    CLARET_OP_GAMMASGN = 121,
    CLARET_OP_RGAMMA = 122,
    CLARET_OP_DIGAMMA = 123,
    CLARET_OP_BETA = 124,
    CLARET_OP_BETALN = 125,
    CLARET_OP_GAMMAINC = 126,
    CLARET_OP_GAMMAINCC = 127,
    CLARET_OP_GAMMAINCINV = 128,
    CLARET_OP_GAMMAINCCINV = 129,
    CLARET_OP_WOFZ = 130,
    CLARET_OP_VOIGT_PROFILE = 131,
    CLARET_OP_SICI_SI = 132,
    CLARET_OP_SICI_CI = 133,
    CLARET_OP_EXPIT = 134,
    CLARET_OP_LOGIT = 135,
    CLARET_OP_LOG_EXPIT = 136,
    CLARET_OP_XLOGY = 137,
    CLARET_OP_XLOG1PY = 138
} claret_op;

typedef enum claret_reduction {
    CLARET_SUM = 1,
    CLARET_PROD = 2,
    CLARET_MIN = 3,
    CLARET_MAX = 4,
    CLARET_ARGMIN = 5, /* over several axes: the position among them in C order */
    CLARET_ARGMAX = 6,
    CLARET_ANY = 7,
    CLARET_ALL = 8,
    CLARET_MEAN = 9,
    CLARET_VAR = 10,
    CLARET_STD = 11
} claret_reduction;

typedef struct claret_reduce_options {
    size_t size;
    claret_axes axes;   /* default: all */
    bool keepdims;      /* reduced axes stay, with length 1 */
    claret_dtype dtype; /* of the result, for sum, prod, mean, var and std */
    double ddof;        /* var and std divide by the count less this */
    claret_value where; /* only elements where this is true count; min and max then need initial */
    claret_value initial; /* one more element, which comes first; not for means or positions */
    claret_value mean;    /* for var and std: the mean, if it is known, as keepdims would give it */
} claret_reduce_options;

/* By the name that expressions use, such as "arctan2" or "atan2". */
CLARET_CALL claret_op_find(claret_op *out, const char *name);
CLARET_CALL claret_reduction_find(claret_reduction *out, const char *name);

/* These give NULL, or 0, past the last member. */
CLARET_API const char *claret_op_name(claret_op op);
CLARET_API size_t claret_op_arity(claret_op op);
CLARET_API const char *claret_reduction_name(claret_reduction reduction);

CLARET_END_DECLS

#endif
