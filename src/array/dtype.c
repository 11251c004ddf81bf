/* The number types, and what can be asked of any dtype. */
#include "array/dtype.h"

#include <string.h>

static const claret_field c64_parts[] = {{"real", CLARET_F32, 0, 0}, {"imag", CLARET_F32, 0, 4}};
static const claret_field c128_parts[] = {{"real", CLARET_F64, 0, 0}, {"imag", CLARET_F64, 0, 8}};

static const clr_dtype_info numbers[] = {
    [CLARET_BOOL] = {CLARET_KIND_BOOL, 1, 1, "bool", "uchar", NULL, 0},
    [CLARET_I8] = {CLARET_KIND_SIGNED, 1, 1, "int8", "char", NULL, 0},
    [CLARET_I16] = {CLARET_KIND_SIGNED, 2, 2, "int16", "short", NULL, 0},
    [CLARET_I32] = {CLARET_KIND_SIGNED, 4, 4, "int32", "int", NULL, 0},
    [CLARET_I64] = {CLARET_KIND_SIGNED, 8, 8, "int64", "long", NULL, 0},
    [CLARET_U8] = {CLARET_KIND_UNSIGNED, 1, 1, "uint8", "uchar", NULL, 0},
    [CLARET_U16] = {CLARET_KIND_UNSIGNED, 2, 2, "uint16", "ushort", NULL, 0},
    [CLARET_U32] = {CLARET_KIND_UNSIGNED, 4, 4, "uint32", "uint", NULL, 0},
    [CLARET_U64] = {CLARET_KIND_UNSIGNED, 8, 8, "uint64", "ulong", NULL, 0},
    [CLARET_F16] = {CLARET_KIND_FLOAT, 2, 2, "float16", "half", NULL, 0},
    [CLARET_F32] = {CLARET_KIND_FLOAT, 4, 4, "float32", "float", NULL, 0},
    [CLARET_F64] = {CLARET_KIND_FLOAT, 8, 8, "float64", "double", NULL, 0},
    [CLARET_C64] = {CLARET_KIND_COMPLEX, 8, 8, "complex64", "float2", c64_parts, 2},
    [CLARET_C128] = {CLARET_KIND_COMPLEX, 16, 16, "complex128", "double2", c128_parts, 2},
};

const clr_dtype_info *clr_dtype(claret_dtype dtype)
{
    return clr_is_number(dtype) ? &numbers[dtype] : clr_composite_dtype(dtype);
}

claret_status clr_dtype_check(claret_dtype dtype)
{
    return clr_dtype(dtype) ? CLARET_OK : clr_fail(CLARET_ERROR_TYPE, "%d is not a dtype", dtype);
}

claret_dtype clr_find_number_dtype(const char *name, size_t length)
{
    for (claret_dtype dtype = CLARET_BOOL; dtype <= CLARET_C128; dtype++)
        if (strlen(numbers[dtype].name) == length && !memcmp(numbers[dtype].name, name, length))
            return dtype;
    return 0;
}

static const clr_dtype_info *or_nothing(claret_dtype dtype)
{
    static const clr_dtype_info nothing;
    const clr_dtype_info *info = clr_dtype(dtype);
    return info ? info : &nothing;
}

claret_kind claret_dtype_kind(claret_dtype dtype)
{
    return or_nothing(dtype)->kind;
}

size_t claret_dtype_size(claret_dtype dtype)
{
    return clr_is_number(dtype) ? numbers[dtype].size : or_nothing(dtype)->size;
}

size_t claret_dtype_alignment(claret_dtype dtype)
{
    return or_nothing(dtype)->alignment;
}

const char *claret_dtype_name(claret_dtype dtype)
{
    return or_nothing(dtype)->name;
}

const char *claret_dtype_c_name(claret_dtype dtype)
{
    return or_nothing(dtype)->c_name;
}

size_t claret_dtype_field_count(claret_dtype dtype)
{
    return or_nothing(dtype)->field_count;
}

const claret_field *claret_dtype_field(claret_dtype dtype, size_t index)
{
    const clr_dtype_info *info = or_nothing(dtype);
    return index < info->field_count ? &info->fields[index] : NULL;
}
