/* Converts a number to its parameter's type, and refuses any loss but the rounding of a float. */
#include "expr/tree.h"
#include "kernel/kernel.h"

#include <math.h>

static claret_status read_number(clr_number *out, bool *is_whole, const claret_value *value)
{
    claret_dtype plain = CLARET_I64;
    *out = (clr_number){0};
    switch (value->kind) {
    case CLARET_VALUE_BOOL: out->integer = value->as.integer != 0; break;
    case CLARET_VALUE_INT: out->integer = value->as.integer; break;
    case CLARET_VALUE_UINT: out->integer = value->as.natural; break;
    default:
        plain = value->kind == CLARET_VALUE_COMPLEX ? CLARET_C128 : CLARET_F64;
        *out = (clr_number){0, value->as.parts[0], plain == CLARET_C128 ? value->as.parts[1] : 0};
    }
    *is_whole = !clr_is_inexact(value->dtype ? value->dtype : plain);
    if (!value->dtype) return CLARET_OK;
    if (clr_is_number(value->dtype)) return clr_convert_plain(out, plain, value->dtype);
    CLR_TRY(clr_dtype_check(value->dtype));
    return clr_fail(CLARET_ERROR_TYPE, "a number cannot be a %s", claret_dtype_name(value->dtype));
}

static claret_status write_float(void *out, double value, claret_dtype dtype)
{
    double rounded = value;
    if (dtype == CLARET_F16) {
        uint16_t bits = claret_half_from_double(value);
        rounded = claret_half_to_double(bits);
        memcpy(out, &bits, sizeof bits);
    } else if (dtype == CLARET_F32) {
        float narrow = (float)value;
        rounded = narrow;
        memcpy(out, &narrow, sizeof narrow);
    } else {
        memcpy(out, &value, sizeof value);
    }
    if (!isinf(rounded) || isinf(value)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_OVERFLOW, "the number is too large for %s",
                    claret_dtype_name(dtype));
}

static claret_status write_integer(clr_scalar *out, clr_number number, bool is_whole,
                                   claret_dtype dtype)
{
    if (!is_whole && number.real != trunc(number.real))
        return clr_fail(CLARET_ERROR_TYPE, "the number is not whole");
    if (!is_whole) number.integer = (clr_integer)fmax(fmin(number.real, 0x1p100), -0x1p100);
    if (!clr_integer_fits(number.integer, dtype))
        return clr_fail(CLARET_ERROR_OVERFLOW, "the number is outside the range of %s",
                        claret_dtype_name(dtype));
    out->words[0] = (uint64_t)number.integer; /* devices are little-endian */
    return CLARET_OK;
}

static claret_status convert_any(clr_scalar *out, const claret_value *number, claret_dtype dtype)
{
    clr_number value;
    bool is_whole;
    CLR_TRY(read_number(&value, &is_whole, number));
    if (clr_is_number(dtype) && !clr_is_complex(dtype)) {
        if (!is_whole && value.imag != 0)
            return clr_fail(CLARET_ERROR_TYPE, "the number has an imaginary part");
        if (!clr_is_float(dtype)) return write_integer(out, value, is_whole, dtype);
        return write_float(out, is_whole ? (double)value.integer : value.real, dtype);
    }
    if (is_whole) value = (clr_number){.real = (double)value.integer};
    bool is_complex =
        clr_is_complex(dtype) ||
        (number->dtype ? clr_is_complex(number->dtype) : number->kind == CLARET_VALUE_COMPLEX);
    const claret_field *imag = claret_dtype_field(dtype, 1);
    if (!is_complex || claret_dtype_field_count(dtype) != 2 || !clr_is_float(imag->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "it takes a whole vector, not one number");
    CLR_TRY(write_float(out, value.real, imag->dtype));
    return write_float((char *)out + imag->offset, value.imag, imag->dtype);
}

claret_status clr_convert_number(clr_scalar *out, const claret_value *number, claret_dtype dtype)
{
    /* The usual cases first, since every launch comes here. */
    if (!number->dtype && number->kind == CLARET_VALUE_FLOAT && clr_is_float(dtype))
        return write_float(out, number->as.parts[0], dtype);
    bool is_whole = number->kind == CLARET_VALUE_INT || number->kind == CLARET_VALUE_UINT;
    bool holds_31_bits =
        dtype == CLARET_I32 || dtype == CLARET_U32 || dtype == CLARET_I64 || dtype == CLARET_U64;
    if (number->dtype || !is_whole || !holds_31_bits || number->as.natural > INT32_MAX)
        return convert_any(out, number, dtype);
    out->words[0] = number->as.natural;
    return CLARET_OK;
}
