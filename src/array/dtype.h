/* What the library knows of each dtype: its size, its kind, its names, and how it promotes. */
#ifndef CLR_ARRAY_DTYPE_H
#define CLR_ARRAY_DTYPE_H

#include "base/error.h"

#include <claret/dtype.h>

typedef struct clr_dtype_info {
    claret_kind kind;
    size_t size, alignment;
    const char *name, *c_name;
    const claret_field *fields;
    size_t field_count;
} clr_dtype_info;

/* Describes a dtype, or gives NULL for a number that is not one. */
const clr_dtype_info *clr_dtype(claret_dtype dtype);
CLARET_MUST_USE claret_status clr_dtype_check(claret_dtype dtype);

/* Vectors and structs, which are numbered as they are registered. */
const clr_dtype_info *clr_composite_dtype(claret_dtype dtype);
/* For the fuzzer, which would fill the registry. No struct or vector may be in use. */
void clr_composite_forget_all(void);
/* Finds a dtype by its name in OpenCL C, which may be a struct's. Leaves `*out` 0 when there is
 * none. */
CLARET_MUST_USE claret_status clr_find_c_dtype(claret_dtype *out, const char *name);
/* Finds a number's dtype by its name in NumPy, or gives 0. */
claret_dtype clr_find_number_dtype(const char *name, size_t length);

static inline bool clr_is_number(claret_dtype dtype)
{
    return dtype >= CLARET_BOOL && dtype <= CLARET_C128;
}

static inline bool clr_is_signed(claret_dtype dtype)
{
    return dtype >= CLARET_I8 && dtype <= CLARET_I64;
}

static inline bool clr_is_integer(claret_dtype dtype)
{
    return dtype >= CLARET_I8 && dtype <= CLARET_U64;
}

static inline bool clr_is_float(claret_dtype dtype)
{
    return dtype >= CLARET_F16 && dtype <= CLARET_F64;
}

static inline bool clr_is_complex(claret_dtype dtype)
{
    return dtype == CLARET_C64 || dtype == CLARET_C128;
}

static inline bool clr_is_inexact(claret_dtype dtype)
{
    return dtype >= CLARET_F16 && dtype <= CLARET_C128;
}

/* The functions below take only the dtypes of numbers. */

/* The type of a complex number's parts; any other type itself. */
static inline claret_dtype clr_real_dtype(claret_dtype dtype)
{
    return clr_is_complex(dtype) ? dtype - CLARET_C64 + CLARET_F32 : dtype;
}

/* The smallest float that NumPy finds safe for an integer; an inexact type itself. */
claret_dtype clr_inexact_dtype(claret_dtype dtype);
claret_dtype clr_complex_dtype(claret_dtype dtype);
claret_dtype clr_promote(claret_dtype a, claret_dtype b);
/* NumPy's same_kind rule. */
bool clr_can_cast_same_kind(claret_dtype from, claret_dtype to);

#endif
