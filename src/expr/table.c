/* The operator table, with a row for each elementwise operation: its typing and device code. */
#include "expr/table.h"

#include "expr/variates/variate.h"

#include "base/alloc.h"

/* Signed overflow is undefined in OpenCL C, so integers wrap through an unsigned type. */
#define WRAPPING(op) "($T)(($U)$0 " op " ($U)$1)"
#define HELPER1(name) "clr_" #name "_$T($0)"
#define HELPER2(name) "clr_" #name "_$T($0, $1)"
#define OF_LANES(name) "clr_" #name "_of_lanes_$T($=, $0)"
#define WIDE1(builtin) "WIDE1(" #builtin ", $=, $0)"
#define WIDE2(builtin) "WIDE2(" #builtin ", $=, $0, $1)"
#define WIDE3(function) "WIDE3(" #function ", $T, $=, $0, $1, $2)"
#define FOR_REALS(code) code, code, code
#define FOR_ALL(code) code, code, code, code

#define REAL_FUNCTION(name, alias, arity, code)                                                    \
    {                                                                                              \
#name, alias, arity, CLR_INEXACT, CLR_SAME, NULL, NULL, code, NULL                         \
    }
#define FUNCTION(name, alias, builtin)                                                             \
    {                                                                                              \
#name, alias, 1, CLR_INEXACT, CLR_SAME, NULL, NULL, WIDE1(builtin), HELPER1(name)          \
    }
#define SPECIAL(name, alias, arity)                                                                \
    {                                                                                              \
#name, alias, arity, CLR_NO_HALF, CLR_SAME, NULL, NULL, WIDE##arity(claret_##name), NULL   \
    }
#define PERIODIC(name)                                                                             \
    {                                                                                              \
#name, NULL, 1, CLR_INEXACT, CLR_SAME, NULL, NULL, OF_LANES(name), HELPER1(name)           \
    }
#define COMPARISON(name, op, complex)                                                              \
    {                                                                                              \
#name, NULL, 2, CLR_COMMON, CLR_GIVES_BOOL, FOR_REALS("$0 " op " $1"), complex             \
    }
#define LOGICAL(name, arity, code)                                                                 \
    {                                                                                              \
#name, NULL, arity, CLR_TRUTH, CLR_SAME, code, NULL, NULL, NULL                            \
    }
#define BITWISE(name, op)                                                                          \
    {                                                                                              \
#name, NULL, 2, CLR_COMMON, CLR_SAME, "$0 " op " $1", "$0 " op " $1", NULL, NULL           \
    }
#define ROUNDING(name)                                                                             \
    {                                                                                              \
#name, NULL, 1, CLR_COMMON, CLR_SAME, "$0", "$0", #name "($0)", NULL                       \
    }
#define TEST(name, exact, complex)                                                                 \
    {                                                                                              \
#name, NULL, 1, CLR_COMMON, CLR_GIVES_BOOL, exact, exact, #name "($0)", complex            \
    }

/* clang-format off */
static const clr_operator operators[CLR_OP_END] = {
    [CLARET_OP_ADD] = {"add", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 | $1", WRAPPING("+"), "$0 + $1", "$0 + $1"},
    [CLARET_OP_SUBTRACT] = {"subtract", NULL, 2, CLR_COMMON, CLR_SAME,
        NULL, WRAPPING("-"), "$0 - $1", "$0 - $1"},
    [CLARET_OP_MULTIPLY] = {"multiply", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 & $1", WRAPPING("*"), "$0 * $1", HELPER2(multiply)},
    [CLARET_OP_DIVIDE] = {"divide", "true_divide", 2, CLR_TRUE_DIVIDE, CLR_SAME,
        NULL, NULL, "$0 / $1", HELPER2(divide)},
    [CLARET_OP_FLOOR_DIVIDE] = {"floor_divide", NULL, 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(floor_divide), HELPER2(floor_divide), NULL},
    [CLARET_OP_REMAINDER] = {"remainder", "mod", 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(remainder), HELPER2(remainder), NULL},
    [CLARET_OP_FMOD] = {"fmod", NULL, 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(fmod), "fmod($0, $1)", NULL},
    [CLARET_OP_POWER] = {"power", "pow", 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(power), "clr_power_of_lanes_$T($=, $0, $1)", HELPER2(power)},
    [CLR_OP_POWER_BY_SCALAR] = {"power", NULL, 2, CLR_NO_BOOL, CLR_SAME,
        NULL, NULL, "clr_power_by_scalar_$T($=, $0, $1)", NULL},
    [CLARET_OP_NEGATIVE] = {"negative", NULL, 1, CLR_COMMON, CLR_SAME,
        NULL, "($T)(0 - ($U)$0)", "-$0", "-$0"},
    [CLARET_OP_POSITIVE] = {"positive", NULL, 1, CLR_COMMON, CLR_SAME, NULL, FOR_REALS("$0")},
    [CLARET_OP_ABS] = {"abs", "absolute", 1, CLR_COMMON, CLR_GIVES_REAL,
        "$0", "$0 < 0 ? ($T)(0 - ($U)$0) : $0", "fabs($0)", HELPER1(abs)},
    [CLR_OP_ABS_SQUARED] = {"abs", NULL, 1, CLR_INEXACT, CLR_GIVES_REAL,
        NULL, NULL, "$0 * $0", "$0.x * $0.x + $0.y * $0.y"},
    [CLARET_OP_FABS] = REAL_FUNCTION(fabs, NULL, 1, "fabs($0)"),
    [CLARET_OP_SIGN] = {"sign", NULL, 1, CLR_COMMON, CLR_SAME,
        NULL, "($0 > 0) - ($0 < 0)", "$0 > 0 ? 1 : $0 < 0 ? -1 : $0 == 0 ? 0 : $0", HELPER1(sign)},
    [CLARET_OP_SQUARE] = {"square", NULL, 1, CLR_NO_BOOL, CLR_SAME,
        NULL, "($T)(($U)$0 * ($U)$0)", "$0 * $0", "clr_multiply_$T($0, $0)"},
    [CLARET_OP_RECIPROCAL] = {"reciprocal", NULL, 1, CLR_NO_BOOL, CLR_SAME,
        NULL, "$0 == 1 || ($0 < 0 && $0 == ($T)-1) ? $0 : 0", "1 / $0",
        HELPER1(reciprocal)},

    [CLARET_OP_EQUAL] = COMPARISON(equal, "==", "$0.x == $1.x && $0.y == $1.y"),
    [CLARET_OP_NOT_EQUAL] = COMPARISON(not_equal, "!=", "$0.x != $1.x || $0.y != $1.y"),
    [CLARET_OP_LESS] = COMPARISON(less, "<", HELPER2(less)),
    [CLARET_OP_LESS_EQUAL] = COMPARISON(less_equal, "<=", HELPER2(less_equal)),
    [CLARET_OP_GREATER] = COMPARISON(greater, ">", "clr_less_$T($1, $0)"),
    [CLARET_OP_GREATER_EQUAL] = COMPARISON(greater_equal, ">=", "clr_less_equal_$T($1, $0)"),

    [CLARET_OP_LOGICAL_AND] = LOGICAL(logical_and, 2, "$0 & $1"),
    [CLARET_OP_LOGICAL_OR] = LOGICAL(logical_or, 2, "$0 | $1"),
    [CLARET_OP_LOGICAL_XOR] = LOGICAL(logical_xor, 2, "$0 ^ $1"),
    [CLARET_OP_LOGICAL_NOT] = LOGICAL(logical_not, 1, "!$0"),
    [CLARET_OP_BITWISE_AND] = BITWISE(bitwise_and, "&"),
    [CLARET_OP_BITWISE_OR] = BITWISE(bitwise_or, "|"),
    [CLARET_OP_BITWISE_XOR] = BITWISE(bitwise_xor, "^"),
    [CLARET_OP_INVERT] = {"invert", "bitwise_invert", 1, CLR_COMMON, CLR_SAME,
        "!$0", "~$0", NULL, NULL},
    [CLARET_OP_LEFT_SHIFT] = {"left_shift", "bitwise_left_shift", 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(left_shift), NULL, NULL},
    [CLARET_OP_RIGHT_SHIFT] = {"right_shift", "bitwise_right_shift", 2, CLR_NO_BOOL, CLR_SAME,
        NULL, HELPER2(right_shift), NULL, NULL},

    [CLARET_OP_WHERE] = {"where", NULL, 3, CLR_CONDITION, CLR_SAME,
        FOR_ALL("clr_where_$T($0, $1, $2)")},
    [CLARET_OP_MINIMUM] = {"minimum", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 & $1", "min($0, $1)", "($0 < $1) | ($0 != $0) ? $0 : $1", HELPER2(minimum)},
    [CLARET_OP_MAXIMUM] = {"maximum", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 | $1", "max($0, $1)", "($0 > $1) | ($0 != $0) ? $0 : $1", HELPER2(maximum)},
    [CLARET_OP_FMIN] = {"fmin", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 & $1", "min($0, $1)", "($0 < $1) | ($1 != $1) ? $0 : $1", HELPER2(fmin)},
    [CLARET_OP_FMAX] = {"fmax", NULL, 2, CLR_COMMON, CLR_SAME,
        "$0 | $1", "max($0, $1)", "($0 > $1) | ($1 != $1) ? $0 : $1", HELPER2(fmax)},
    [CLARET_OP_CLIP] = {"clip", NULL, 3, CLR_COMMON, CLR_SAME,
        "($0 | $1) & $2", "min(max($0, $1), $2)", "clr_clip_$T($0, $1, $2)",
        "clr_minimum_$T(clr_maximum_$T($0, $1), $2)"},

    [CLR_OP_INDEX_TO_OFFSET] = {"index", NULL, 3, CLR_COMMON, CLR_SAME,
        NULL, "($0 < -$1 || $0 >= $1 ? 0 : $0 < 0 ? $0 + $1 : $0) * $2", NULL, NULL},

    [CLARET_OP_FLOOR] = ROUNDING(floor),
    [CLARET_OP_CEIL] = ROUNDING(ceil),
    [CLARET_OP_TRUNC] = ROUNDING(trunc),
    [CLARET_OP_RINT] = {"rint", NULL, 1, CLR_INEXACT, CLR_SAME, NULL, NULL, "rint($0)", "rint($0)"},
    [CLARET_OP_ROUND] = {"round", "around", 1, CLR_COMMON, CLR_SAME,
        NULL, "$0", "rint($0)", "rint($0)"},
    [CLARET_OP_ISNAN] = TEST(isnan, "0", "isnan($0.x) || isnan($0.y)"),
    [CLARET_OP_ISINF] = TEST(isinf, "0", "isinf($0.x) || isinf($0.y)"),
    [CLARET_OP_ISFINITE] = TEST(isfinite, "1", "isfinite($0.x) && isfinite($0.y)"),
    [CLARET_OP_SIGNBIT] = TEST(signbit, "$0 < 0", NULL),
    [CLARET_OP_COPYSIGN] = REAL_FUNCTION(copysign, NULL, 2, "copysign($0, $1)"),
    [CLARET_OP_NEXTAFTER] = REAL_FUNCTION(nextafter, NULL, 2, "nextafter($0, $1)"),
    [CLARET_OP_HEAVISIDE] = REAL_FUNCTION(heaviside, NULL, 2,
        "$0 > 0 ? 1 : $0 < 0 ? 0 : $0 == 0 ? $1 : $0"),

    [CLARET_OP_SQRT] = {"sqrt", NULL, 1, CLR_INEXACT, CLR_SAME,
        NULL, NULL, "sqrt($0)", HELPER1(sqrt)},
    [CLARET_OP_CBRT] = REAL_FUNCTION(cbrt, NULL, 1, WIDE1(cbrt)),
    [CLARET_OP_HYPOT] = REAL_FUNCTION(hypot, NULL, 2, WIDE2(hypot)),
    [CLARET_OP_EXP] = {"exp", NULL, 1, CLR_INEXACT, CLR_SAME,
        NULL, NULL, HELPER1(exp), OF_LANES(exp)},
    [CLARET_OP_EXP2] = FUNCTION(exp2, NULL, exp2),
    [CLARET_OP_EXPM1] = FUNCTION(expm1, NULL, expm1),
    [CLARET_OP_LOG] = FUNCTION(log, NULL, log),
    [CLARET_OP_LOG2] = FUNCTION(log2, NULL, log2),
    [CLARET_OP_LOG10] = FUNCTION(log10, NULL, log10),
    [CLARET_OP_LOG1P] = FUNCTION(log1p, NULL, log1p),
    [CLARET_OP_LOGADDEXP] = REAL_FUNCTION(logaddexp, NULL, 2, HELPER2(logaddexp)),
    [CLARET_OP_SIN] = PERIODIC(sin),
    [CLARET_OP_COS] = PERIODIC(cos),
    [CLARET_OP_TAN] = PERIODIC(tan),
    [CLARET_OP_ARCSIN] = FUNCTION(arcsin, "asin", asin),
    [CLARET_OP_ARCCOS] = FUNCTION(arccos, "acos", acos),
    [CLARET_OP_ARCTAN] = FUNCTION(arctan, "atan", atan),
    [CLARET_OP_ARCTAN2] = REAL_FUNCTION(arctan2, "atan2", 2, WIDE2(atan2)),
    [CLARET_OP_SINH] = FUNCTION(sinh, NULL, sinh),
    [CLARET_OP_COSH] = FUNCTION(cosh, NULL, cosh),
    [CLARET_OP_TANH] = FUNCTION(tanh, NULL, tanh),
    [CLARET_OP_ARCSINH] = FUNCTION(arcsinh, "asinh", asinh),
    [CLARET_OP_ARCCOSH] = FUNCTION(arccosh, "acosh", acosh),
    [CLARET_OP_ARCTANH] = FUNCTION(arctanh, "atanh", atanh),
    [CLARET_OP_SINC] = {"sinc", NULL, 1, CLR_TRUE_DIVIDE, CLR_SAME,
        NULL, NULL, OF_LANES(sinc), HELPER1(sinc)},
    [CLARET_OP_DEG2RAD] = REAL_FUNCTION(deg2rad, "radians", 1, HELPER1(deg2rad)),
    [CLARET_OP_RAD2DEG] = REAL_FUNCTION(rad2deg, "degrees", 1, HELPER1(rad2deg)),
    [CLARET_OP_ERF] = REAL_FUNCTION(erf, NULL, 1, WIDE1(claret_erf)),
    [CLARET_OP_ERFC] = REAL_FUNCTION(erfc, NULL, 1, WIDE1(claret_erfc)),
    [CLARET_OP_GAMMA] = REAL_FUNCTION(gamma, NULL, 1, WIDE1(claret_gamma)),
    [CLARET_OP_LGAMMA] = REAL_FUNCTION(lgamma, NULL, 1, WIDE1(claret_lgamma)),

    [CLARET_OP_REAL] = {"real", NULL, 1, CLR_COMMON, CLR_GIVES_REAL, FOR_REALS("$0"), "$0.x"},
    [CLARET_OP_IMAG] = {"imag", NULL, 1, CLR_COMMON, CLR_GIVES_REAL, FOR_REALS("0"), "$0.y"},
    [CLARET_OP_CONJ] = {"conj", "conjugate", 1, CLR_NO_BOOL, CLR_SAME,
        NULL, "$0", "$0", "($T)($0.x, -$0.y)"},
    [CLARET_OP_ANGLE] = {"angle", NULL, 1, CLR_INEXACT, CLR_GIVES_REAL,
        NULL, NULL, "atan2(($T)0, $0)", OF_LANES(angle)},
    [CLARET_OP_COMPLEX] = {"complex", NULL, 2, CLR_INEXACT, CLR_GIVES_COMPLEX,
        NULL, NULL, "($T2)($0, $1)", NULL},

    [CLARET_OP_BITWISE_COUNT] = {"bitwise_count", NULL, 1, CLR_NO_BOOL, CLR_GIVES_UINT8,
        NULL, "popcount(clr_magnitude_$T($0))", NULL, NULL},
    [CLARET_OP_FLOAT_POWER] = {"float_power", NULL, 2, CLR_DOUBLE, CLR_SAME,
        NULL, NULL, "clr_power_of_lanes_$T($=, $0, $1)", HELPER2(power)},
    [CLARET_OP_GCD] = {"gcd", NULL, 2, CLR_COMMON, CLR_SAME,
        NULL, "($T)clr_gcd_$T($0, $1)", NULL, NULL},
    [CLARET_OP_LCM] = {"lcm", NULL, 2, CLR_COMMON, CLR_SAME, NULL, HELPER2(lcm), NULL, NULL},
    [CLARET_OP_LDEXP] = {"ldexp", NULL, 2, CLR_SCALING, CLR_SAME, NULL, NULL, HELPER2(ldexp), NULL},
    [CLARET_OP_LOGADDEXP2] = REAL_FUNCTION(logaddexp2, NULL, 2, HELPER2(logaddexp2)),
    [CLARET_OP_SPACING] = REAL_FUNCTION(spacing, NULL, 1, HELPER1(spacing)),
    [CLARET_OP_FREXP_MANTISSA] = REAL_FUNCTION(frexp_mantissa, NULL, 1, HELPER1(mantissa)),
    [CLARET_OP_FREXP_EXPONENT] = {"frexp_exponent", NULL, 1, CLR_INEXACT, CLR_GIVES_INT32,
        NULL, NULL, HELPER1(exponent), NULL},
    [CLARET_OP_MODF_FRACTION] = REAL_FUNCTION(modf_fraction, NULL, 1,
        "copysign(isinf($0) ? 0 : $0 - trunc($0), $0)"),
    [CLARET_OP_MODF_WHOLE] = REAL_FUNCTION(modf_whole, NULL, 1, "trunc($0)"),

    [CLARET_OP_J0] = SPECIAL(j0, NULL, 1),
    [CLARET_OP_J1] = SPECIAL(j1, NULL, 1),
    [CLARET_OP_JV] = SPECIAL(jv, "jn", 2),
    [CLARET_OP_SPHERICAL_JN] = SPECIAL(spherical_jn, NULL, 2),
    [CLARET_OP_SPHERICAL_JN_DERIVATIVE] = SPECIAL(spherical_jn_derivative, NULL, 2),
    [CLARET_OP_Y0] = SPECIAL(y0, NULL, 1),
    [CLARET_OP_Y1] = SPECIAL(y1, NULL, 1),
    [CLARET_OP_I0] = SPECIAL(i0, NULL, 1),
    [CLARET_OP_I1] = SPECIAL(i1, NULL, 1),
    [CLARET_OP_K0] = SPECIAL(k0, NULL, 1),
    [CLARET_OP_K1] = SPECIAL(k1, NULL, 1),
    [CLARET_OP_I0E] = SPECIAL(i0e, NULL, 1),
    [CLARET_OP_I1E] = SPECIAL(i1e, NULL, 1),
    [CLARET_OP_K0E] = SPECIAL(k0e, NULL, 1),
    [CLARET_OP_K1E] = SPECIAL(k1e, NULL, 1),
    [CLARET_OP_ERFCX] = SPECIAL(erfcx, NULL, 1),
    [CLARET_OP_ERFI] = SPECIAL(erfi, NULL, 1),
    [CLARET_OP_DAWSN] = SPECIAL(dawsn, NULL, 1),
    [CLARET_OP_ERFINV] = SPECIAL(erfinv, NULL, 1),
    [CLARET_OP_ERFCINV] = SPECIAL(erfcinv, NULL, 1),
    [CLARET_OP_NDTR] = SPECIAL(ndtr, NULL, 1),
    [CLARET_OP_LOG_NDTR] = SPECIAL(log_ndtr, NULL, 1),
    [CLARET_OP_NDTRI] = SPECIAL(ndtri, NULL, 1),
    [CLARET_OP_GAMMALN] = REAL_FUNCTION(gammaln, NULL, 1, WIDE1(claret_gammaln)),
    [CLARET_OP_GAMMASGN] = SPECIAL(gammasgn, NULL, 1),
    [CLARET_OP_RGAMMA] = SPECIAL(rgamma, NULL, 1),
    [CLARET_OP_DIGAMMA] = SPECIAL(digamma, "psi", 1),
    [CLARET_OP_BETA] = SPECIAL(beta, NULL, 2),
    [CLARET_OP_BETALN] = SPECIAL(betaln, NULL, 2),
    [CLARET_OP_GAMMAINC] = SPECIAL(gammainc, NULL, 2),
    [CLARET_OP_GAMMAINCC] = SPECIAL(gammaincc, NULL, 2),
    [CLARET_OP_GAMMAINCINV] = SPECIAL(gammaincinv, NULL, 2),
    [CLARET_OP_GAMMAINCCINV] = SPECIAL(gammainccinv, NULL, 2),
    [CLARET_OP_WOFZ] = {"wofz", NULL, 1, CLR_AS_COMPLEX, CLR_SAME,
        NULL, NULL, NULL, "WIDE_COMPLEX(claret_wofz, $R, $=, $0)"},
    [CLARET_OP_VOIGT_PROFILE] = SPECIAL(voigt_profile, NULL, 3),
    [CLARET_OP_SICI_SI] = SPECIAL(sici_si, NULL, 1),
    [CLARET_OP_SICI_CI] = SPECIAL(sici_ci, NULL, 1),
    [CLARET_OP_EXPIT] = SPECIAL(expit, NULL, 1),
    [CLARET_OP_LOGIT] = SPECIAL(logit, NULL, 1),
    [CLARET_OP_LOG_EXPIT] = SPECIAL(log_expit, NULL, 1),
    [CLARET_OP_XLOGY] = SPECIAL(xlogy, NULL, 2),
    [CLARET_OP_XLOG1PY] = SPECIAL(xlog1py, NULL, 2),
};
/* clang-format on */

const clr_operator *clr_operator_at(int op)
{
    if (clr_is_variate(op)) return clr_variate_operator(op);
    return op >= CLARET_OP_ADD && op < CLR_OP_END ? &operators[op] : NULL;
}

const char *clr_operator_code(const clr_operator *row, claret_dtype dtype)
{
    /* Rounding a float32 cannot imitate these two. */
    if (dtype == CLARET_F16 && row == &operators[CLARET_OP_NEXTAFTER])
        return "clr_half_nextafter($0, $1)";
    if (dtype == CLARET_F16 && row == &operators[CLARET_OP_SPACING])
        return "isinf($0) ? NAN : clr_half_nextafter($0, INFINITY) - $0";
    if (dtype == CLARET_BOOL) return row->for_bool;
    if (clr_is_integer(dtype)) return row->for_integer;
    if (clr_is_float(dtype)) return row->for_float;
    return clr_is_complex(dtype) ? row->for_complex : NULL;
}

static bool spells(const char *word, const char *name, size_t length)
{
    return word && *word == *name && strlen(word) == length && memcmp(word, name, length) == 0;
}

claret_op clr_find_op(const char *name, size_t length)
{
    for (int op = CLARET_OP_ADD; op <= CLR_OP_LAST_PUBLIC; op++)
        if (spells(operators[op].name, name, length) || spells(operators[op].alias, name, length))
            return (claret_op)op;
    return 0;
}

claret_status claret_op_find(claret_op *out, const char *name)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(name);
    *out = clr_find_op(name, strlen(name));
    return *out ? CLARET_OK : clr_fail(CLARET_ERROR_NAME, "there is no operation \"%s\"", name);
}

static bool is_public(claret_op op)
{
    return (int)op >= CLARET_OP_ADD && (int)op <= CLR_OP_LAST_PUBLIC;
}

const char *claret_op_name(claret_op op)
{
    return is_public(op) ? operators[op].name : NULL;
}

size_t claret_op_arity(claret_op op)
{
    return is_public(op) ? operators[op].arity : 0;
}

static const char *const reductions[][2] = {
    [CLARET_SUM] = {"sum"},         [CLARET_PROD] = {"prod"},     [CLARET_MIN] = {"min", "amin"},
    [CLARET_MAX] = {"max", "amax"}, [CLARET_ARGMIN] = {"argmin"}, [CLARET_ARGMAX] = {"argmax"},
    [CLARET_ANY] = {"any"},         [CLARET_ALL] = {"all"},       [CLARET_MEAN] = {"mean"},
    [CLARET_VAR] = {"var"},         [CLARET_STD] = {"std"},
};

claret_reduction clr_find_reduction(const char *name, size_t length)
{
    for (size_t i = 0; i < CLR_COUNT(reductions); i++)
        if (spells(reductions[i][0], name, length) || spells(reductions[i][1], name, length))
            return (claret_reduction)i;
    return 0;
}

claret_status claret_reduction_find(claret_reduction *out, const char *name)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(name);
    *out = clr_find_reduction(name, strlen(name));
    return *out ? CLARET_OK : clr_fail(CLARET_ERROR_NAME, "there is no reduction \"%s\"", name);
}

const char *claret_reduction_name(claret_reduction reduction)
{
    return (size_t)reduction < CLR_COUNT(reductions) ? reductions[reduction][0] : NULL;
}
