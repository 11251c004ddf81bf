/* A table's values in the dtype that an array will have. */
#include "io/text/table.h"

#include <math.h>
#include <string.h>

static bool rounds_integers(const clr_text_table *table, const clr_column *column,
                            claret_dtype real)
{
    if (column->dtype != CLARET_F64) return true;
    for (size_t row = 0; real == CLARET_F32 && column->whole && row < table->height; row++) {
        double value = column->values[row].real;
        if (!isnan(value) && (float)value != value) return true;
    }
    return false;
}

claret_dtype clr_table_dtype(const clr_text_table *table, size_t first, size_t count,
                             claret_dtype real)
{
    claret_dtype dtype = real;
    for (const clr_column *column = table->columns + first; count--; column++) {
        if (column->dtype == CLARET_U64) return CLARET_U64;
        if (rounds_integers(table, column, real)) dtype = CLARET_I64;
    }
    return dtype;
}

/* False when a finite value becomes infinite. */
static bool store_real(void *out, double value, claret_dtype dtype)
{
    if (dtype == CLARET_F16) {
        uint16_t half = claret_half_from_double(value);
        memcpy(out, &half, sizeof half);
        return isinf(value) || !isinf(claret_half_to_double(half));
    }
    if (dtype == CLARET_F32) {
        float single = (float)value;
        memcpy(out, &single, sizeof single);
        return isinf(value) || !isinf(single);
    }
    memcpy(out, &value, sizeof value);
    return true;
}

static bool store_integer(void *out, clr_table_value value, claret_dtype from, claret_dtype dtype)
{
    bool negative = from == CLARET_I64 && value.integer < 0;
    if (from == CLARET_F64) {
        double real = value.real;
        if (real != floor(real) || real < -0x1p63 || real >= 0x1p64) return false;
        negative = real < 0;
        value.natural = negative ? (uint64_t)(int64_t)real : (uint64_t)real;
    }
    size_t size = claret_dtype_size(dtype);
    bool is_signed = claret_dtype_kind(dtype) == CLARET_KIND_SIGNED;
    uint64_t largest = dtype == CLARET_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size + is_signed);
    memcpy(out, &value, size); /* its low bytes: hosts, like usable devices, are little-endian */
    return negative ? is_signed && ~value.natural <= largest : value.natural <= largest;
}

claret_status clr_table_convert(void *out, const clr_text_table *table, size_t first, size_t count,
                                claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype);
    bool real = claret_dtype_kind(dtype) == CLARET_KIND_FLOAT;
    char *next = out;
    for (size_t row = 0; row < table->height; row++) {
        for (size_t i = first; i < first + count; i++, next += size) {
            const clr_column *column = &table->columns[i];
            clr_table_value value = column->values[row];
            if (real ? store_real(next, value.real, dtype)
                     : store_integer(next, value, column->dtype, dtype))
                continue;
            return clr_fail(CLARET_ERROR_OVERFLOW,
                            "line %u: %s cannot hold the value in column %s; the dtype option "
                            "picks another type",
                            clr_table_line(table, row), claret_dtype_name(dtype), column->name);
        }
    }
    return CLARET_OK;
}
