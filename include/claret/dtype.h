/* Element types: NumPy's numbers, OpenCL's vectors, and registered structs. */
#ifndef CLARET_DTYPE_H
#define CLARET_DTYPE_H

#include <claret/error.h>

CLARET_BEGIN_DECLS

/* Zero is no dtype, which options read as the default. */
typedef int32_t claret_dtype;

enum {
    CLARET_BOOL = 1, /* one byte */
    CLARET_I8 = 2,
    CLARET_I16 = 3,
    CLARET_I32 = 4,
    CLARET_I64 = 5,
    CLARET_U8 = 6,
    CLARET_U16 = 7,
    CLARET_U32 = 8,
    CLARET_U64 = 9,
    CLARET_F16 = 10,
    CLARET_F32 = 11,
    CLARET_F64 = 12,
    CLARET_C64 = 13, /* two float32 */
    CLARET_C128 = 14
};

typedef enum claret_kind {
    CLARET_KIND_NONE = 0, /* not a dtype */
    CLARET_KIND_BOOL = 1,
    CLARET_KIND_UNSIGNED = 2,
    CLARET_KIND_SIGNED = 3,
    CLARET_KIND_FLOAT = 4,
    CLARET_KIND_COMPLEX = 5,
    CLARET_KIND_VECTOR = 6,
    CLARET_KIND_STRUCT = 7
} claret_kind;

typedef struct claret_field {
    const char *name;
    claret_dtype dtype;
    size_t count;  /* the length of an array field; 0 for a plain one */
    size_t offset; /* ignored when registering */
} claret_field;

/* 2, 3, 4, 8 or 16 lanes of an integer or float type. Three lanes take the room of four. */
CLARET_CALL claret_dtype_vector(claret_dtype *out, claret_dtype lane, size_t lanes);
/* A struct laid out as the device does it: each field aligned to its own alignment. It lasts until
 * the process ends, and the same definition gives the same dtype. */
CLARET_CALL claret_dtype_struct(claret_dtype *out, const char *name, const claret_field *fields,
                                size_t count);
/* By name ("float32", "float32x4"), or else by OpenCL's ("uchar", "float4"); so "int8" is NumPy's
 * number and not OpenCL's vector. A struct's name gives its latest definition. */
CLARET_CALL claret_dtype_find(claret_dtype *out, const char *name);

/* These give 0, or NULL, for what is not a dtype. */
CLARET_API claret_kind claret_dtype_kind(claret_dtype dtype);
CLARET_API size_t claret_dtype_size(claret_dtype dtype);
CLARET_API size_t claret_dtype_alignment(claret_dtype dtype);
CLARET_API const char *claret_dtype_name(claret_dtype dtype);   /* "float32", "float32x4" */
CLARET_API const char *claret_dtype_c_name(claret_dtype dtype); /* "float", "float4" */
/* A struct's fields, a vector's lanes (s0, s1, ... sf), or a complex number's real and imag. */
CLARET_API size_t claret_dtype_field_count(claret_dtype dtype);
CLARET_API const claret_field *claret_dtype_field(claret_dtype dtype, size_t index);

/* NumPy's result type for two dtypes. */
CLARET_CALL claret_dtype_promote(claret_dtype *out, claret_dtype a, claret_dtype b);

/* NumPy's rules for which casts are allowed. */
typedef enum claret_casting {
    CLARET_CASTING_SAME_KIND =
        0, /* up the order bool, unsigned, signed, float, complex; or within one */
    CLARET_CASTING_NO = 1,
    CLARET_CASTING_SAFE = 2, /* those that promotion would make */
    CLARET_CASTING_UNSAFE = 3
} claret_casting;

/* Fails with a type error that names both dtypes, unless the rule allows the cast. */
CLARET_CALL claret_dtype_check_cast(claret_dtype from, claret_dtype to, claret_casting casting);

/* float16 values, as their bits. Rounding is to the nearest, ties to even. */
CLARET_API uint16_t claret_half_from_double(double value);
CLARET_API double claret_half_to_double(uint16_t bits);

CLARET_END_DECLS

#endif
