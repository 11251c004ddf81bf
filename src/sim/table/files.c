/* Tables from a host matrix, from arrays and from files, and back to a file. */
#include "base/alloc.h"
#include "base/options.h"
#include "memory/pressure.h"
#include "sim/cast_checks.h"
#include "sim/table/table.h"

#include <claret/transfer.h>
#include <inttypes.h>
#include <math.h>

/* Straight from the element's own type, so that it is rounded once. */
#define CONVERT(Source, value)                                                                     \
    for (int64_t i = 0; i < count; i++) {                                                          \
        Source element;                                                                            \
        memcpy(&element, source + i * stride, sizeof element);                                     \
        if (to == CLARET_F64) ((double *)target)[i] = (double)(value);                             \
        if (to == CLARET_F32) ((float *)target)[i] = (float)(value);                               \
        if (to == CLARET_F16) ((uint16_t *)target)[i] = claret_half_from_double((double)(value));  \
        if (fabs((double)(value)) >= too_large && isfinite((double)(value))) return false;         \
    }                                                                                              \
    return true

/* This converts on the host, since a device may lack the matrix's dtype. It gives false if a number
 * would be infinite. */
// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size)
static bool convert(void *target, claret_dtype to, const char *source, claret_dtype from,
                    int64_t stride, int64_t count)
{
    double too_large = to == CLARET_F16 ? 0x1.ffep15 : to == CLARET_F32 ? 0x1.ffffffp127 : INFINITY;
    switch (from) {
    case CLARET_BOOL: CONVERT(uint8_t, element != 0);
    case CLARET_I8: CONVERT(int8_t, element);
    case CLARET_I16: CONVERT(int16_t, element);
    case CLARET_I32: CONVERT(int32_t, element);
    case CLARET_I64: CONVERT(int64_t, element);
    case CLARET_U8: CONVERT(uint8_t, element);
    case CLARET_U16: CONVERT(uint16_t, element);
    case CLARET_U32: CONVERT(uint32_t, element);
    case CLARET_U64: CONVERT(uint64_t, element);
    case CLARET_F16: CONVERT(uint16_t, claret_half_to_double(element));
    case CLARET_F32: CONVERT(float, element);
    default: CONVERT(double, element);
    }
}

static claret_status fill_from_matrix(claret_table *table, const claret_host_matrix *matrix,
                                      claret_strings names)
{
    int64_t rows = matrix->shape[1], item = (int64_t)claret_dtype_size(matrix->dtype);
    const int64_t *strides = matrix->strides ? matrix->strides : (int64_t[]){rows * item, item};
    void *row = clr_alloc_with_room((size_t)rows + 1, claret_dtype_size(table->real),
                                    "a row of the matrix");
    claret_status status = row ? CLARET_OK : CLARET_ERROR_MEMORY;
    for (size_t k = 0; k < names.count && !status; k++) {
        claret_array *column;
        status =
            clr_columns_add(&column, &table->columns, table->queue, names.items[k], table->real);
        if (status || !rows) continue;
        if (convert(row, table->real, (const char *)matrix->data + (int64_t)k * strides[0],
                    matrix->dtype, strides[1], rows))
            status = claret_array_write(column, row, NULL, NULL);
        else
            status = clr_fail_out_of_range(names.items[k], table->real);
    }
    free(row);
    return status;
}

static claret_status keep_if_ok(claret_table **out, claret_status status)
{
    if (!status) return CLARET_OK;
    claret_table_release(*out);
    *out = NULL;
    return status;
}

claret_status claret_table_from_matrix(claret_table **out, claret_queue *queue,
                                       const claret_host_matrix *matrix, claret_strings names,
                                       const claret_table_options *options)
{
    static const char *const beam[] = {"x", "px", "y", "py", "theta", "gamma"};
    CLR_OUTPUT(out);
    CLR_REQUIRE(matrix);
    if (!names.count) names = (claret_strings){CLR_COUNT(beam), beam};
    CLR_REQUIRE(names.items);
    CLR_TRY(clr_dtype_check(matrix->dtype));
    if (!clr_is_number(matrix->dtype) || clr_is_complex(matrix->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "the matrix must hold real numbers, not %s",
                        claret_dtype_name(matrix->dtype));
    if (matrix->shape[0] != (int64_t)names.count)
        return clr_fail(CLARET_ERROR_VALUE,
                        "the matrix has shape %s, and needs a row for each of %zu columns",
                        clr_shape_format((claret_shape){2, matrix->shape}).text, names.count);
    if (matrix->shape[1]) CLR_REQUIRE(matrix->data);
    CLR_TRY(claret_table_create(out, queue, (claret_columns){0}, matrix->shape[1], options));
    return keep_if_ok(out, fill_from_matrix(*out, matrix, names));
}

static claret_status count_common_rows(int64_t *rows, claret_args columns)
{
    if (columns.count) CLR_REQUIRE(columns.items);
    for (size_t i = 0; i < columns.count; i++) {
        const claret_arg *column = &columns.items[i];
        CLR_TRY(clr_check_name(column->name, "column"));
        if (column->value.kind != CLARET_VALUE_ARRAY || !column->value.as.array)
            return clr_fail(CLARET_ERROR_TYPE, "column %s is not an array", column->name);
        claret_shape shape = claret_array_shape(column->value.as.array);
        if (shape.ndim != 1)
            return clr_fail(CLARET_ERROR_VALUE, "%s has shape %s, and a column has one dimension",
                            column->name, clr_shape_format(shape).text);
        if (i && shape.dims[0] != *rows)
            return clr_fail(CLARET_ERROR_VALUE, "%s has %" PRId64 " rows, and %s has %" PRId64,
                            column->name, shape.dims[0], columns.items[0].name, *rows);
        *rows = shape.dims[0];
    }
    return CLARET_OK;
}

static claret_status copy_columns(claret_table *table, claret_args columns)
{
    for (size_t i = 0; i < columns.count; i++)
        CLR_TRY(clr_columns_add(&(claret_array *){NULL}, &table->columns, table->queue,
                                columns.items[i].name, columns.items[i].value.as.array->dtype));
    return claret_table_set_rows(table, 0, table->columns.length, columns);
}

claret_status claret_table_from_arrays(claret_table **out, claret_queue *queue, claret_args columns,
                                       const claret_table_options *options)
{
    CLR_OUTPUT(out);
    claret_table_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    given.size = sizeof given;
    int64_t rows = 0;
    CLR_TRY(count_common_rows(&rows, columns));
    for (size_t i = 0; i < columns.count; i++) {
        const claret_array *array = columns.items[i].value.as.array;
        if (!queue) queue = array->queue;
        if (!given.real && (array->dtype == CLARET_F32 || array->dtype == CLARET_F64))
            given.real = array->dtype;
    }
    CLR_TRY(claret_table_create(out, queue, (claret_columns){0}, rows, &given));
    return keep_if_ok(out, copy_columns(*out, columns));
}

/* A text table's columns are each found under two names, which the file's entries are not. */
static claret_status load_columns(claret_bundle *columns, claret_queue *queue,
                                  const claret_file *file)
{
    for (size_t i = 0; i < claret_file_describe(file)->count; i++) {
        const char *name = claret_file_entry_at(file, i)->name;
        if (claret_bundle_find(columns, name))
            return clr_fail(CLARET_ERROR_FORMAT, "two columns are named %.80s", name);
        claret_array *array;
        CLR_TRY(claret_file_load(&array, queue, file, i));
        claret_status status = claret_bundle_set(columns, name, array);
        claret_array_release(array);
        CLR_TRY(status);
    }
    return CLARET_OK;
}

claret_status claret_table_load(claret_table **out, claret_queue *queue, const char *path,
                                const claret_table_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    claret_file *file;
    CLR_TRY(claret_file_read(&file, path, NULL));
    claret_bundle *columns;
    claret_status status = claret_bundle_create(&columns);
    if (!status) status = load_columns(columns, queue, file);
    claret_file_release(file);
    if (!status)
        status = claret_table_from_arrays(out, queue, claret_bundle_args(columns), options);
    claret_bundle_release(columns);
    if (status) clr_error_prefix("cannot load %s as a table: ", path);
    return status;
}

/* A checkpoint may have any name, but not one that promises a format which it does not have. */
static bool names_other_format(const char *path)
{
    static const char *const others[] = {".gz",      ".bz2", ".xz",   ".zst", ".h5",
                                         ".hdf5",    ".nc",  ".json", ".xls", ".xlsx",
                                         ".parquet", ".mat", ".pkl",  ".vtk", ".xyz"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < CLR_COUNT(others); i++)
        if (strcmp(dot, others[i]) == 0) return true;
    return false;
}

claret_status claret_table_save(const char *path, const claret_table *table,
                                const claret_save_options *options)
{
    CLR_REQUIRE(path);
    CLR_REQUIRE(table);
    claret_save_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    given.size = sizeof given;
    if (!given.format && claret_file_format_for_path(&given.format, path) &&
        !names_other_format(path))
        given.format = CLARET_FORMAT_NPZ;
    return claret_save(path, table->columns.arrays, &given);
}
