/* Checks that values can be stored in another dtype. A float may be rounded, but no value may
 * overflow, or lose its fraction. */
#include "sim/cast_checks.h"

#include "ops/readback.h"
#include "runtime/mapped.h"

#include <claret/expr.h>
#include <math.h>

static bool keeps_its_kind(claret_dtype from, claret_dtype to)
{
    if (!clr_is_number(from) || !clr_is_number(to)) return from == to;
    return clr_is_complex(from) ? clr_is_complex(to) : !clr_is_float(from) || clr_is_inexact(to);
}

claret_status clr_check_store(const char *name, const claret_array *target, claret_dtype dtype,
                              claret_shape shape)
{
    if (!keeps_its_kind(dtype, target->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s holds %s, and cannot take %s without a cast", name,
                        claret_dtype_name(target->dtype), claret_dtype_name(dtype));
    claret_status status = clr_array_check_target(target, shape);
    if (!status)
        status = clr_check_unmapped_early((clr_access){&target->buffer->resource, true},
                                          "store a value");
    if (status) clr_error_prefix("%s: ", name);
    return status;
}

static bool may_not_fit(claret_dtype from, claret_dtype to)
{
    if (from == to || from == CLARET_BOOL || !clr_is_number(from) || !clr_is_number(to))
        return false;
    if (!clr_is_inexact(to)) return clr_promote(from, to) != to;
    if (clr_is_inexact(from))
        return claret_dtype_size(clr_real_dtype(from)) > claret_dtype_size(clr_real_dtype(to));
    return to == CLARET_F16 && claret_dtype_size(from) > 1 && from != CLARET_I16;
}

static bool overflows(double value, claret_dtype to)
{
    return isfinite(value) && isinf(clr_round_to(value, to));
}

static bool number_fits(clr_number number, claret_dtype from, claret_dtype to)
{
    if (!clr_is_inexact(from)) number = (clr_number){number.integer, (double)number.integer, 0};
    if (clr_is_inexact(to)) return !overflows(number.real, to) && !overflows(number.imag, to);
    if (number.real != trunc(number.real) || fabs(number.real) > 0x1p64) return false;
    if (clr_is_inexact(from)) number.integer = (clr_integer)number.real;
    return to == CLARET_BOOL ? number.integer == 0 || number.integer == 1
                             : clr_integer_fits(number.integer, to);
}

static claret_value misfits_of(clr_work *work, claret_value given, claret_dtype from,
                               claret_dtype to)
{
    claret_value cast = clr_work_cast(work, given, to);
    if (clr_is_inexact(to))
        return CLR_OP2(work, LOGICAL_AND, CLR_OP1(work, ISINF, cast),
                       CLR_OP1(work, ISFINITE, given));
    claret_value changed = CLR_OP2(work, NOT_EQUAL, cast, given);
    if (!clr_is_inexact(from) || to == CLARET_BOOL) return changed;
    /* The largest integer may round to the first float that is too large. */
    double limit = ldexp(1, (int)(8 * claret_dtype_size(to)) - clr_is_signed(to));
    return CLR_OP2(work, LOGICAL_OR, changed, CLR_OP2(work, GREATER_EQUAL, given, limit));
}

static claret_status all_fit(bool *fit, clr_work *work, const claret_expr *value, claret_dtype to)
{
    claret_value misfits = misfits_of(work, claret_value_expr(value), value->dtype, to);
    CLR_TRY(work->status);
    claret_expr *any;
    CLR_TRY(claret_expr_reduce(&any, CLARET_ANY, misfits, NULL));
    clr_number found = {0};
    claret_status status = clr_read_number(&found, work->queue, any);
    claret_expr_release(any);
    *fit = !found.integer;
    return status;
}

claret_status clr_fail_out_of_range(const char *name, claret_dtype dtype)
{
    return clr_fail(CLARET_ERROR_OVERFLOW, "%s holds %s, and a value is outside its range", name,
                    claret_dtype_name(dtype));
}

claret_status clr_check_fit(const char *name, claret_queue *queue, const claret_expr *value,
                            claret_dtype to)
{
    if (!may_not_fit(value->dtype, to) || !clr_shape_count(clr_node_shape(value))) return CLARET_OK;
    bool fit = false;
    clr_work work = {.queue = queue};
    if (value->kind == CLR_NODE_NUMBER)
        fit = number_fits(value->as.number, value->dtype, to);
    else
        CLR_TRY(clr_work_end(&work, all_fit(&fit, &work, value, to)));
    if (fit) return CLARET_OK;
    if (clr_is_inexact(value->dtype) && !clr_is_inexact(to))
        return clr_fail(
            CLARET_ERROR_TYPE,
            "%s holds %s, and a value is not a whole number in its range; cast it first", name,
            claret_dtype_name(to));
    return clr_fail_out_of_range(name, to);
}
