/* NumPy's rules for mixing dtypes. */
#include "array/dtype.h"
#include "base/alloc.h"

claret_dtype clr_inexact_dtype(claret_dtype dtype)
{
    if (clr_is_inexact(dtype)) return dtype;
    size_t size = claret_dtype_size(dtype);
    return size == 1 ? CLARET_F16 : size == 2 ? CLARET_F32 : CLARET_F64;
}

claret_dtype clr_complex_dtype(claret_dtype dtype)
{
    return clr_real_dtype(clr_inexact_dtype(dtype)) == CLARET_F64 ? CLARET_C128 : CLARET_C64;
}

claret_dtype clr_promote(claret_dtype a, claret_dtype b)
{
    claret_dtype low = CLR_MIN(a, b), high = CLR_MAX(a, b);
    if (low == high || low == CLARET_BOOL) return high;
    if (clr_is_complex(high)) return CLR_MAX(high, clr_complex_dtype(low));
    if (clr_is_float(high)) return CLR_MAX(high, clr_inexact_dtype(low));
    if (clr_is_signed(low) == clr_is_signed(high)) return high;
    if (high == CLARET_U64) return CLARET_F64;
    claret_dtype holds_unsigned = high - CLARET_U8 + CLARET_I16;
    return CLR_MAX(low, holds_unsigned);
}

bool clr_can_cast_same_kind(claret_dtype from, claret_dtype to)
{
    return claret_dtype_kind(from) <= claret_dtype_kind(to);
}

claret_status claret_dtype_promote(claret_dtype *out, claret_dtype a, claret_dtype b)
{
    CLR_OUTPUT(out);
    CLR_TRY(clr_dtype_check(a));
    CLR_TRY(clr_dtype_check(b));
    if (a != b && !(clr_is_number(a) && clr_is_number(b)))
        return clr_fail(CLARET_ERROR_TYPE, "%s and %s have no common type", claret_dtype_name(a),
                        claret_dtype_name(b));
    *out = clr_promote(a, b);
    return CLARET_OK;
}

claret_status claret_dtype_check_cast(claret_dtype from, claret_dtype to, claret_casting casting)
{
    static const char *const rules[] = {"same_kind", "no", "safe", "unsafe"};
    CLR_TRY(clr_dtype_check(from));
    CLR_TRY(clr_dtype_check(to));
    if ((size_t)casting >= CLR_COUNT(rules))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a rule for casts", (int)casting);
    bool is_allowed = clr_is_number(from) && clr_is_number(to) &&
                      (casting == CLARET_CASTING_UNSAFE ||
                       (casting == CLARET_CASTING_SAFE && clr_promote(from, to) == to) ||
                       (casting == CLARET_CASTING_SAME_KIND && clr_can_cast_same_kind(from, to)));
    if (is_allowed || from == to) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "%s cannot be cast to %s by the rule '%s'",
                    claret_dtype_name(from), claret_dtype_name(to), rules[casting]);
}
