/* From callers' values to nodes, and from one dtype to another. */
#include "expr/tree.h"

#include <inttypes.h>
#include <math.h>

bool clr_integer_fits(clr_integer value, claret_dtype dtype)
{
    clr_integer limit = (clr_integer)1 << (8 * claret_dtype_size(dtype) - clr_is_signed(dtype));
    return value < limit && value >= (clr_is_signed(dtype) ? -limit : 0);
}

claret_status clr_node_plain_integer(claret_expr **out, clr_integer value)
{
    claret_dtype dtype = value > INT64_MAX ? CLARET_U64 : CLARET_I64;
    return clr_node_number(out, dtype, true, (clr_number){.integer = value});
}

static claret_status fail_out_of_range(clr_integer value, claret_dtype dtype)
{
    clr_integer magnitude = value < 0 ? -value : value;
    if (magnitude > UINT64_MAX)
        return clr_fail(CLARET_ERROR_OVERFLOW, "an integer of over 64 bits does not fit %s",
                        claret_dtype_name(dtype));
    return clr_fail(CLARET_ERROR_OVERFLOW, "the integer %s%" PRIu64 " does not fit %s",
                    value < 0 ? "-" : "", (uint64_t)magnitude, claret_dtype_name(dtype));
}

double clr_round_to(double value, claret_dtype dtype)
{
    if (dtype == CLARET_F16) return claret_half_to_double(claret_half_from_double(value));
    return clr_real_dtype(dtype) == CLARET_F32 ? (float)value : value;
}

claret_status clr_convert_plain(clr_number *number, claret_dtype from, claret_dtype to)
{
    if (!clr_is_inexact(from)) {
        /* Converting all 128 bits takes a slow call. */
        int64_t narrow = (int64_t)number->integer;
        number->real = narrow == number->integer ? (double)narrow : (double)number->integer;
        number->imag = 0;
    }
    if (to == CLARET_BOOL) {
        number->integer = number->real != 0 || number->imag != 0;
        return CLARET_OK;
    }
    if (clr_is_complex(from) && !clr_is_complex(to))
        return clr_fail(CLARET_ERROR_TYPE, "a complex number cannot become %s",
                        claret_dtype_name(to));
    if (clr_is_inexact(to)) {
        *number = (clr_number){0, clr_round_to(number->real, to), clr_round_to(number->imag, to)};
        return CLARET_OK;
    }
    if (clr_is_inexact(from)) {
        if (isnan(number->real))
            return clr_fail(CLARET_ERROR_VALUE, "NaN cannot become %s", claret_dtype_name(to));
        number->integer = (clr_integer)fmax(fmin(number->real, 0x1p100), -0x1p100);
    }
    return clr_integer_fits(number->integer, to) ? CLARET_OK
                                                 : fail_out_of_range(number->integer, to);
}

claret_status clr_convert(claret_expr **out, claret_expr *node, claret_dtype dtype)
{
    *out = NULL;
    if (node->dtype == dtype && !node->plain) {
        *out = claret_expr_retain(node);
        return CLARET_OK;
    }
    CLR_TRY(clr_dtype_check(dtype));
    if (!clr_is_number(node->dtype) || !clr_is_number(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s cannot be cast to %s",
                        claret_dtype_name(node->dtype), claret_dtype_name(dtype));
    if (!node->plain) return clr_node_elementwise(out, CLR_NODE_CAST, 0, dtype, &node, 1);
    clr_number number = node->as.number;
    CLR_TRY(clr_convert_plain(&number, node->dtype, dtype));
    return clr_node_number(out, dtype, false, number);
}

static claret_status plain_from_value(claret_expr **out, claret_value value)
{
    clr_number number;
    claret_dtype dtype = clr_plain_number(&number, &value);
    if (dtype) return clr_node_number(out, dtype, true, number);
    return clr_fail(CLARET_ERROR_VALUE, "an operand is not an array, a tree or a number");
}

claret_status clr_node_from_value(claret_expr **out, claret_value value)
{
    *out = NULL;
    if (value.kind == CLARET_VALUE_ARRAY) {
        if (!value.as.array) return clr_fail(CLARET_ERROR_VALUE, "an operand's array is NULL");
        return clr_node_array(out, value.as.array);
    }
    if (value.kind == CLARET_VALUE_EXPR) {
        *out = claret_expr_retain(value.as.expr);
        return *out ? CLARET_OK : clr_fail(CLARET_ERROR_VALUE, "an operand's tree is NULL");
    }
    if (!value.dtype) return plain_from_value(out, value);
    claret_expr *plain;
    CLR_TRY(plain_from_value(&plain, value));
    claret_status status = clr_convert(out, plain, value.dtype);
    claret_expr_release(plain);
    return status;
}

claret_status claret_expr_cast(claret_expr **out, claret_value operand, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    claret_expr *node;
    CLR_TRY(clr_node_from_value(&node, operand));
    claret_status status = clr_convert(out, node, dtype);
    claret_expr_release(node);
    return status;
}

claret_status clr_check_in_place(const claret_expr *value, claret_op op, claret_dtype dtype,
                                 claret_shape shape)
{
    const char *name = claret_op_name(op) ? claret_op_name(op) : "the operation";
    if (!clr_is_number(dtype) || !clr_can_cast_same_kind(value->dtype, dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s gives %s here, which cannot go in place into %s",
                        name, claret_dtype_name(value->dtype), claret_dtype_name(dtype));
    if ((size_t)value->layout.ndim > shape.ndim || !clr_shape_fits(clr_node_shape(value), shape))
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s gives shape %s here, which cannot go in place into %s", name,
                        clr_shape_format(clr_node_shape(value)).text, clr_shape_format(shape).text);
    return CLARET_OK;
}

claret_status clr_check_float64(const claret_queue *queue)
{
    const claret_device_info *info = &queue->device->capabilities.info;
    if (info->fp64) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "this expression needs float64, which %s lacks; cast its operands with "
                    "float32(), or choose another device",
                    info->name);
}
