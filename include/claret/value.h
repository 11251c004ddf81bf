/* Operands: an array, an expression or a number, and lists of them with or without names.
 * A value borrows its handle. */
#ifndef CLARET_VALUE_H
#define CLARET_VALUE_H

#include <claret/dtype.h>

CLARET_BEGIN_DECLS

typedef enum claret_value_kind {
    CLARET_VALUE_NONE = 0,
    CLARET_VALUE_ARRAY = 1,
    CLARET_VALUE_EXPR = 2,
    CLARET_VALUE_BOOL = 3, /* held in as.integer */
    CLARET_VALUE_INT = 4,
    CLARET_VALUE_UINT = 5,
    CLARET_VALUE_FLOAT = 6, /* held in as.parts[0] */
    CLARET_VALUE_COMPLEX = 7,
    /* The rest are only for kernels. */
    CLARET_VALUE_BUFFER = 8,
    CLARET_VALUE_IMAGE = 9,
    CLARET_VALUE_SAMPLER = 10,
    CLARET_VALUE_BYTES = 11,
    CLARET_VALUE_LOCAL = 12, /* its size is in as.bytes.size */
    CLARET_VALUE_NULL = 13,
    CLARET_VALUE_GENERATOR = 14 /* only for texts */
} claret_value_kind;

typedef struct claret_value {
    claret_value_kind kind;
    claret_dtype dtype; /* of a number; 0 for a plain one, which takes the array's precision */
    union {
        double parts[2];
        int64_t integer;
        uint64_t natural;
        const claret_array *array;
        const claret_expr *expr;
        claret_buffer *buffer;
        claret_image *image;
        claret_sampler *sampler;
        claret_generator *generator;
        struct {
            const void *data;
            size_t size;
        } bytes;
    } as;
} claret_value;

typedef struct claret_values {
    size_t count;
    const claret_value *items;
} claret_values;

typedef struct claret_arg {
    const char *name;
    claret_value value;
} claret_arg;

typedef struct claret_args {
    size_t count;
    const claret_arg *items;
} claret_args;

CLARET_API claret_value claret_value_array(const claret_array *array);
CLARET_API claret_value claret_value_expr(const claret_expr *expr);
CLARET_API claret_value claret_value_bool(bool value);
CLARET_API claret_value claret_value_int(int64_t value);
CLARET_API claret_value claret_value_uint(uint64_t value);
CLARET_API claret_value claret_value_float(double value);
CLARET_API claret_value claret_value_complex(double real, double imag);
/* A number with a dtype of its own, like numpy.float64(2). */
CLARET_API claret_value claret_value_typed(claret_value number, claret_dtype dtype);

CLARET_API claret_value claret_value_buffer(claret_buffer *buffer);
CLARET_API claret_value claret_value_image(claret_image *image);
CLARET_API claret_value claret_value_sampler(claret_sampler *sampler);
/* For a text such as "rng.normal(size=n)". */
CLARET_API claret_value claret_value_generator(claret_generator *generator);
/* One vector, struct or number of `dtype`, as the device lays it out. */
CLARET_API claret_value claret_value_element(const void *element, claret_dtype dtype);
/* A by-value argument of which only the size is checked. */
CLARET_API claret_value claret_value_bytes(const void *data, size_t bytes);
/* Room for a `local` pointer, and a null `global` one. */
CLARET_API claret_value claret_value_local(size_t bytes);
CLARET_API claret_value claret_value_null(void);

CLARET_API claret_arg claret_arg_make(const char *name, claret_value value);

CLARET_END_DECLS

/* CLARET_VALUE makes a value from a handle, a real number, or a value. */
#ifdef __cplusplus
#include <type_traits>
inline claret_value claret_value_of_(claret_value value)
{
    return value;
}
inline claret_value claret_value_of_(const claret_array *array)
{
    return claret_value_array(array);
}
inline claret_value claret_value_of_(const claret_expr *expr)
{
    return claret_value_expr(expr);
}
inline claret_value claret_value_of_(claret_buffer *buffer)
{
    return claret_value_buffer(buffer);
}
inline claret_value claret_value_of_(claret_image *image)
{
    return claret_value_image(image);
}
inline claret_value claret_value_of_(claret_sampler *sampler)
{
    return claret_value_sampler(sampler);
}
inline claret_value claret_value_of_(claret_generator *generator)
{
    return claret_value_generator(generator);
}
template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value ||
                                                   std::is_enum<T>::value>::type>
inline claret_value claret_value_of_(T number)
{
    if (std::is_same<T, bool>::value) return claret_value_bool(static_cast<bool>(number));
    if (std::is_floating_point<T>::value) return claret_value_float(static_cast<double>(number));
    if (!std::is_unsigned<T>::value) return claret_value_int(static_cast<int64_t>(number));
    return claret_value_uint(static_cast<uint64_t>(number));
}
#define CLARET_VALUE(x) claret_value_of_(x)
#define CLARET_NO_ARGS (claret_args{0, nullptr})
#else
static inline claret_value claret_value_same_(claret_value value)
{
    return value;
}
/* clang-format off */
#define CLARET_VALUE(x) _Generic((x),                                                              \
    claret_value: claret_value_same_,                                                              \
    claret_array *: claret_value_array, const claret_array *: claret_value_array,                  \
    claret_expr *: claret_value_expr, const claret_expr *: claret_value_expr,                      \
    claret_buffer *: claret_value_buffer, claret_image *: claret_value_image,                      \
    claret_sampler *: claret_value_sampler, claret_generator *: claret_value_generator,            \
    bool: claret_value_bool,                                                                       \
    char: claret_value_int, signed char: claret_value_int, short: claret_value_int,                \
    int: claret_value_int, long: claret_value_int, long long: claret_value_int,                    \
    unsigned char: claret_value_uint, unsigned short: claret_value_uint,                           \
    unsigned: claret_value_uint, unsigned long: claret_value_uint,                                 \
    unsigned long long: claret_value_uint,                                                         \
    float: claret_value_float, double: claret_value_float)(x)
/* clang-format on */
#define CLARET_NO_ARGS ((claret_args){0, NULL})
#endif

#define CLARET_VALUES(...) CLARET_LIST(claret_values, claret_value, __VA_ARGS__)
#define CLARET_ARG(name, x) claret_arg_make((name), CLARET_VALUE(x))
#define CLARET_ARGS(...) CLARET_LIST(claret_args, claret_arg, __VA_ARGS__)

#endif
