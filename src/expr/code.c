/* Fills in the operator table's templates of device code, and adds the helpers that they call. */
#include "expr/code.h"

#include "array/dtype.h"

#include <string.h>

extern const char clr_integer_cl[], clr_real_cl[], clr_complex_cl[], clr_half_cl[];

const char *clr_compute_type(claret_dtype dtype)
{
    return claret_dtype_c_name(dtype == CLARET_F16 ? CLARET_F32 : dtype);
}

static const char *unsigned_type(claret_dtype dtype)
{
    return claret_dtype_size(dtype) > 4 ? "ulong" : "uint";
}

void clr_write_code(clr_text *source, const char *code, claret_dtype dtype,
                    const char *const *operands, const char *result)
{
    for (const char *field; (field = strchr(code, '$')); code = field + 2) {
        clr_text_add_bytes(source, code, (size_t)(field - code));
        switch (field[1]) {
        case 'T': clr_text_add(source, clr_compute_type(dtype)); break;
        case 'R': clr_text_add(source, clr_compute_type(clr_real_dtype(dtype))); break;
        case 'U': clr_text_add(source, unsigned_type(dtype)); break;
        case '=': clr_text_add(source, result); break;
        default: clr_text_add(source, operands ? operands[field[1] - '0'] : "$"); break;
        }
    }
    clr_text_add(source, code);
}

const char *clr_bound_code(claret_dtype dtype, bool upper)
{
    static const char *const integers[][2] = {
        [CLARET_BOOL] = {"0", "1"},
        [CLARET_I8] = {"SCHAR_MIN", "SCHAR_MAX"},
        [CLARET_I16] = {"SHRT_MIN", "SHRT_MAX"},
        [CLARET_I32] = {"INT_MIN", "INT_MAX"},
        [CLARET_I64] = {"LONG_MIN", "LONG_MAX"},
        [CLARET_U8] = {"0", "UCHAR_MAX"},
        [CLARET_U16] = {"0", "USHRT_MAX"},
        [CLARET_U32] = {"0", "UINT_MAX"},
        [CLARET_U64] = {"0", "ULONG_MAX"},
    };
    if (clr_is_inexact(dtype)) return upper ? "($T)(INFINITY)" : "($T)(-INFINITY)";
    return integers[dtype][upper];
}

const char *clr_cast_code(claret_dtype from, claret_dtype to)
{
    bool has_parts = clr_is_complex(from);
    if (to == CLARET_BOOL) return has_parts ? "$0.x != 0 || $0.y != 0" : "$0 != 0";
    if (clr_is_complex(to)) return has_parts ? "convert_$T($0)" : "($T)(($R)$0, 0)";
/* A complex number gives its real part. */
#define OF_REAL(before, after) (has_parts ? before "$0.x" after : before "$0" after)
    if (to == CLARET_F16 && clr_real_dtype(from) == CLARET_F64)
        return OF_REAL("clr_half_from_double(", ")");
    if (clr_is_float(to) || !clr_is_inexact(from)) return OF_REAL("($T)", "");
    /* Out of range, a plain conversion is undefined. These give the same on every device. */
    if (to == CLARET_U64)
        return has_parts ? "$0.x < 0 ? (ulong)convert_long_sat($0.x) : convert_ulong_sat($0.x)"
                         : "$0 < 0 ? (ulong)convert_long_sat($0) : convert_ulong_sat($0)";
    return to == CLARET_I64 || to == CLARET_U32 ? OF_REAL("($T)convert_long_sat(", ")")
                                                : OF_REAL("($T)convert_int_sat(", ")");
}

const char *clr_number_code(claret_dtype dtype)
{
    switch (dtype) {
    case CLARET_F16:
    case CLARET_F32: return "as_float((uint)$0)";
    case CLARET_F64: return "as_double($0)";
    case CLARET_C64: return "(float2)(as_float((uint)$0), as_float((uint)$1))";
    case CLARET_C128: return "(double2)(as_double($0), as_double($1))";
    default: return "($T)$0";
    }
}

const char *clr_decode_code(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? "clr_half_load($0)" : dtype == CLARET_BOOL ? "$0 != 0" : "$0";
}

const char *clr_encode_code(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? "clr_half_bits($0)" : "$0";
}

bool clr_code_is_wide(const char *code)
{
    return strstr(code, "$=") != NULL;
}

bool clr_code_needs_helpers(const char *code)
{
    return strstr(code, "clr_") != NULL;
}

clr_special_parts clr_code_special_parts(const char *code, claret_dtype dtype)
{
    return clr_special_parts_for(code, clr_real_dtype(dtype) == CLARET_F64);
}

void clr_write_helpers(clr_text *source, claret_dtype dtype)
{
    if (dtype == CLARET_F16) {
        clr_text_add(source, clr_half_cl);
        dtype = CLARET_F32;
    }
    clr_write_code(source,
                   "#ifndef HAS_HELPERS_$T\n#define HAS_HELPERS_$T\n#define NAME(f) clr_##f##_$T\n",
                   dtype, NULL, NULL);
    /* With both values loaded first, a CPU's compiler blends them, where it would have branched. */
    clr_write_code(source, "INLINE $T NAME(where)(bool c, $T a, $T b) { return c ? a : b; }\n",
                   dtype, NULL, NULL);
    if (clr_is_inexact(dtype)) {
        clr_write_code(source, "#define REAL $R\n#define COMPLEX $R2\n", dtype, NULL, NULL);
        clr_text_printf(source, "#define REAL_BITS %zu\n",
                        8 * claret_dtype_size(clr_real_dtype(dtype)));
        clr_text_add(source, clr_is_complex(dtype) ? clr_complex_cl : clr_real_cl);
        clr_text_add(source, "#undef REAL\n#undef COMPLEX\n#undef REAL_BITS\n");
    } else {
        clr_write_code(source, "#define INTEGER $T\n#define UNSIGNED $U\n", dtype, NULL, NULL);
        clr_text_add(source, clr_integer_cl);
        clr_text_add(source, "#undef INTEGER\n#undef UNSIGNED\n");
    }
    clr_text_add(source, "#undef NAME\n#endif\n");
}
