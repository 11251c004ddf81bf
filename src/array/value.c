/* Constructors of claret_value, which carries an array, a tree or a number as an operand. */
#include <claret/value.h>

claret_value claret_value_array(const claret_array *array)
{
    return (claret_value){.kind = CLARET_VALUE_ARRAY, .as.array = array};
}

claret_value claret_value_expr(const claret_expr *expr)
{
    return (claret_value){.kind = CLARET_VALUE_EXPR, .as.expr = expr};
}

claret_value claret_value_bool(bool value)
{
    return (claret_value){.kind = CLARET_VALUE_BOOL, .as.integer = value};
}

claret_value claret_value_int(int64_t value)
{
    return (claret_value){.kind = CLARET_VALUE_INT, .as.integer = value};
}

claret_value claret_value_uint(uint64_t value)
{
    return (claret_value){.kind = CLARET_VALUE_UINT, .as.natural = value};
}

claret_value claret_value_float(double value)
{
    return (claret_value){.kind = CLARET_VALUE_FLOAT, .as.parts = {value, 0}};
}

claret_value claret_value_complex(double real, double imag)
{
    return (claret_value){.kind = CLARET_VALUE_COMPLEX, .as.parts = {real, imag}};
}

claret_value claret_value_typed(claret_value number, claret_dtype dtype)
{
    number.dtype = dtype;
    return number;
}

claret_value claret_value_buffer(claret_buffer *buffer)
{
    return (claret_value){.kind = CLARET_VALUE_BUFFER, .as.buffer = buffer};
}

claret_value claret_value_image(claret_image *image)
{
    return (claret_value){.kind = CLARET_VALUE_IMAGE, .as.image = image};
}

claret_value claret_value_sampler(claret_sampler *sampler)
{
    return (claret_value){.kind = CLARET_VALUE_SAMPLER, .as.sampler = sampler};
}

claret_value claret_value_generator(claret_generator *generator)
{
    return (claret_value){.kind = CLARET_VALUE_GENERATOR, .as.generator = generator};
}

claret_value claret_value_element(const void *element, claret_dtype dtype)
{
    return claret_value_typed(claret_value_bytes(element, claret_dtype_size(dtype)), dtype);
}

claret_value claret_value_bytes(const void *data, size_t bytes)
{
    return (claret_value){.kind = CLARET_VALUE_BYTES, .as.bytes = {data, bytes}};
}

claret_value claret_value_local(size_t bytes)
{
    return (claret_value){.kind = CLARET_VALUE_LOCAL, .as.bytes = {NULL, bytes}};
}

claret_value claret_value_null(void)
{
    return (claret_value){.kind = CLARET_VALUE_NULL};
}

claret_arg claret_arg_make(const char *name, claret_value value)
{
    return (claret_arg){name, value};
}
