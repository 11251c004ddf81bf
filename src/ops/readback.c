/* Brings a few numbers to the host: one value, or an array's least and greatest. */
#include "ops/readback.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "graph/trees/trees.h"
#include "memory/pressure.h"
#include "ops/epilogue.h"
#include "patterns/reduce.h"

#include <claret/transfer.h>
#include <inttypes.h>

extern const char clr_extremes_cl[], clr_extremes_start_cl[];

static clr_number number_at(const unsigned char *element, claret_dtype dtype)
{
    union {
        uint64_t bits;
        uint16_t half;
        float single;
        double wide;
    } given = {0};
    size_t size = claret_dtype_size(dtype);
    memcpy(&given, element, size);
    if (dtype == CLARET_F16) return (clr_number){.real = claret_half_to_double(given.half)};
    if (clr_is_float(dtype))
        return (clr_number){.real = dtype == CLARET_F32 ? given.single : given.wide};
    clr_integer integer = dtype == CLARET_BOOL ? given.bits != 0 : given.bits;
    if (!clr_integer_fits(integer, dtype)) integer -= (clr_integer)1 << (8 * size);
    return (clr_number){integer, (double)integer, 0};
}

claret_status clr_read_numbers(clr_number *out, const claret_array *array)
{
    size_t bytes = claret_array_bytes(array);
    unsigned char *host = clr_alloc_with_room(bytes, 1, "a copy of an array");
    if (!host) return CLARET_ERROR_MEMORY;
    claret_status status = claret_download(array, host, bytes);
    for (size_t at = 0; at < bytes && !status; at += (size_t)array->layout.item)
        *out++ = number_at(host + at, array->dtype);
    free(host);
    return status;
}

claret_status clr_read_number(clr_number *out, claret_queue *queue, const claret_expr *node)
{
    if (node->kind == CLR_NODE_NUMBER) {
        *out = node->as.number;
        if (!clr_is_inexact(node->dtype)) out->real = (double)out->integer;
        return CLARET_OK;
    }
    claret_array *array;
    CLR_TRY(clr_node_to_array(&array, queue, node));
    claret_status status = clr_read_numbers(out, array);
    claret_array_release(array);
    return status;
}

static claret_status read_only_element(clr_number *out, const claret_array *array, bool as_integer)
{
    CLR_REQUIRE(array);
    claret_dtype dtype = array->dtype;
    if (!clr_is_number(dtype) || clr_is_complex(dtype) || (as_integer && clr_is_float(dtype)))
        return clr_fail(CLARET_ERROR_TYPE, "an element of %s cannot be read as %s",
                        claret_dtype_name(dtype), as_integer ? "an integer" : "a double");
    if (claret_array_size(array) != 1)
        return clr_fail(CLARET_ERROR_VALUE, "an array of shape %s is not one number",
                        clr_shape_format(claret_array_shape(array)).text);
    return clr_read_numbers(out, array);
}

claret_status claret_read_double(double *out, const claret_array *array)
{
    CLR_REQUIRE(out);
    clr_number number = {0};
    claret_status status = read_only_element(&number, array, false);
    *out = number.real;
    return status;
}

claret_status claret_read_integer(int64_t *out, const claret_array *array)
{
    CLR_REQUIRE(out);
    *out = 0;
    clr_number number = {0};
    CLR_TRY(read_only_element(&number, array, true));
    if (number.integer > INT64_MAX)
        return clr_fail(CLARET_ERROR_OVERFLOW, "%" PRIu64 " is too large for int64",
                        (uint64_t)number.integer);
    *out = (int64_t)number.integer;
    return CLARET_OK;
}

static void write_extremes(clr_text *source, const void *result)
{
    claret_dtype dtype = ((const claret_array *)result)->dtype;
    const char *const parts[] = {"typedef $T Value;\n#define AS_VALUE as_$T\n#define LOWEST ",
                                 clr_bound_code(dtype, false), "\n#define HIGHEST ",
                                 clr_bound_code(dtype, true), clr_extremes_cl};
    clr_text_printf(source, "#define VALUE_BYTES %zu\n", claret_dtype_size(dtype));
    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        clr_write_code(source, parts[i], dtype, NULL, NULL);
}

static claret_status reduce_to_extremes(claret_queue *queue, const clr_elements *values, void *user)
{
    const claret_array *result = user;
    clr_epilogue epilogue = {.name = "extremes", .source = clr_extremes_start_cl};
    clr_elements totals = clr_epilogue_follow(&epilogue, values);
    clr_hash key = clr_hash_string((clr_hash){.low = (uint64_t)result->dtype}, epilogue.name);
    clr_reducer reducer = {.code = {.key = key, .write = write_extremes, .details = result},
                           .total_bytes = (int64_t)claret_array_bytes(result)};
    claret_dtype pair;
    CLR_TRY(claret_dtype_vector(&pair, result->dtype, 2));
    claret_array *output;
    CLR_TRY(claret_array_from_buffer(&output, queue, result->buffer, claret_array_offset(result),
                                     pair, CLARET_SHAPE_0D, NULL));
    claret_status status = clr_reduce(queue, &(clr_reduce_job){totals, &reducer, output});
    claret_array_release(output);
    return status;
}

claret_status clr_read_extremes(clr_number out[2], claret_queue *queue, claret_expr *node)
{
    claret_dtype dtype = node->dtype == CLARET_F16    ? CLARET_F32
                         : node->dtype == CLARET_BOOL ? CLARET_U8
                                                      : node->dtype;
    claret_expr *values;
    claret_array *result;
    CLR_TRY(clr_convert(&values, node, dtype));
    claret_status status = clr_array_allocate(&result, queue, dtype, CLARET_SHAPE(2), NULL);
    if (!status)
        status =
            clr_run_fused(queue, (const claret_expr *[]){values}, 1, reduce_to_extremes, result);
    if (!status) status = clr_read_numbers(out, result);
    claret_array_release(result);
    claret_expr_release(values);
    return status;
}
