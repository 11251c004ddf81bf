/* Writes arrays as text, to a stream or as the columns of a table. */
#include "io/text/print.h"

#include "base/alloc.h"
#include "base/file.h"
#include "io/npy/record.h"
#include "io/text/cell.h"
#include "io/text/digits.h"
#include "memory/pressure.h"

#include <claret/transfer.h>
#include <inttypes.h>
#include <string.h>

typedef struct printer {
    FILE *stream; /* locked, if another thread may have it */
    char separator;
    bool plain;   /* only real numbers, which any program reads back */
    bool started; /* the line */
} printer;

static void add_cell(printer *out, const char *text)
{
    if (out->started) fputc_unlocked(out->separator, out->stream);
    fputs_unlocked(text, out->stream);
    out->started = true;
}

static void end_line(printer *out)
{
    fputc('\n', out->stream);
    out->started = false;
}

static void add_elements(printer *out, const char *at, claret_dtype dtype, size_t count)
{
    if (out->plain && dtype == CLARET_BOOL) dtype = CLARET_U8;
    size_t fields = out->plain || clr_dtype_is_record(dtype) ? claret_dtype_field_count(dtype) : 0;
    for (; count-- && !ferror_unlocked(out->stream); at += claret_dtype_size(dtype)) {
        if (!fields) add_cell(out, clr_digits_of(at, dtype).text);
        for (size_t i = 0; i < fields; i++) {
            const claret_field *field = claret_dtype_field(dtype, i);
            add_elements(out, at + field->offset, field->dtype, CLR_MAX(field->count, 1));
        }
    }
}

claret_status clr_download_new(char **out, const claret_array *array)
{
    *out = clr_alloc_with_room(claret_array_bytes(array), 1, "a copy of an array");
    if (!*out) return CLARET_ERROR_MEMORY;
    claret_status status = claret_download(array, *out, claret_array_bytes(array));
    if (status) {
        free(*out);
        *out = NULL;
    }
    return status;
}

static size_t row_width(const claret_array *array)
{
    claret_shape shape = claret_array_shape(array);
    return shape.ndim > 1 ? (size_t)shape.dims[shape.ndim - 1] : 1;
}

static void add_row(printer *out, const claret_array *array, const char *host, size_t row)
{
    claret_dtype dtype = claret_array_dtype(array);
    size_t width = row_width(array);
    add_elements(out, host + row * width * claret_dtype_size(dtype), dtype, width);
}

claret_status claret_array_print(FILE *stream, const claret_array *array)
{
    CLR_REQUIRE(stream);
    CLR_REQUIRE(array);
    size_t size = (size_t)claret_array_size(array);
    if (!size) return CLARET_OK;
    char *host;
    CLR_TRY(clr_download_new(&host, array));
    claret_shape shape = claret_array_shape(array);
    printer out = {.stream = stream, .separator = ' '};
    flockfile(stream);
    for (size_t row = 0; row < size / row_width(array) && !ferror(stream); row++) {
        if (row && shape.ndim > 2 && row % (size_t)shape.dims[shape.ndim - 2] == 0) end_line(&out);
        add_row(&out, array, host, row);
        end_line(&out);
    }
    funlockfile(stream);
    claret_status status = ferror(stream) ? clr_fail_errno("write", "the array") : CLARET_OK;
    free(host);
    return status;
}

/* Quoted unless it is an identifier. */
static void add_name(printer *out, const clr_text *name)
{
    const char *text = clr_text_string(name);
    bool plain = clr_is_identifier(text, name->length);
    add_cell(out, plain ? text : "\"");
    if (plain) return;
    for (; *text; text++) {
        if (*text == '"') fputc('"', out->stream);
        fputc(*text, out->stream);
    }
    fputc('"', out->stream);
}

/* NAME, or NAME_0, NAME_1, ... when `count` is not zero; and then NAME_FIELD for each field. */
static void add_names(printer *out, clr_text *name, claret_dtype dtype, size_t count)
{
    size_t stem = name->length, fields = claret_dtype_field_count(dtype);
    for (size_t item = 0; item < CLR_MAX(count, 1); item++) {
        name->length = stem;
        if (count) clr_text_printf(name, "_%zu", item);
        if (!fields) add_name(out, name);
        size_t item_stem = name->length;
        for (size_t i = 0; i < fields; i++) {
            const claret_field *field = claret_dtype_field(dtype, i);
            name->length = item_stem;
            clr_text_printf(name, "_%s", field->name);
            add_names(out, name, field->dtype, field->count);
        }
    }
}

/* Such as "nan", "300 K" and "%", which are safe only in a comment. */
static bool could_be_value(const char *name)
{
    clr_cell cell = {.text = clr_text_span_trim((clr_text_span){name, strlen(name)})};
    return clr_cell_kind(cell) != CLR_CELL_WORD || !clr_text_span_has_letter(cell.text) ||
           (!clr_is_identifier(name, strlen(name)) && strpbrk(name, "0123456789"));
}

static claret_status add_headings(printer *out, const clr_named_array *arrays, size_t count)
{
    bool comment = out->separator == ' ';
    for (size_t i = 0; i < count; i++)
        comment |= could_be_value(arrays[i].name);
    if (comment) fputs("# ", out->stream);
    clr_text name = {0};
    for (size_t i = 0; i < count; i++) {
        const claret_array *array = arrays[i].array;
        name.length = 0;
        clr_text_add(&name, *arrays[i].name ? arrays[i].name : "data");
        add_names(out, &name, claret_array_dtype(array),
                  claret_array_ndim(array) == 2 ? row_width(array) : 0);
    }
    end_line(out);
    claret_status status = clr_text_status(&name);
    clr_text_free(&name);
    return status;
}

static int64_t height(const claret_array *array)
{
    return claret_array_ndim(array) ? claret_array_shape(array).dims[0] : 1;
}

static claret_status check_column(const clr_named_array *column, const clr_named_array *first)
{
    if (claret_array_ndim(column->array) > 2)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a table cannot hold an array of %zu dimensions; use .npy or .npz",
                        claret_array_ndim(column->array));
    if (!row_width(column->array))
        return clr_fail(CLARET_ERROR_VALUE,
                        "a table cannot hold a matrix of no columns; use .npy or .npz");
    if (strpbrk(column->name, "\r\n"))
        return clr_fail(CLARET_ERROR_VALUE,
                        "'%s' cannot head a column: it has a line end; use .npz",
                        clr_excerpt_of((clr_text_span){column->name, strlen(column->name)}).text);
    if (height(column->array) == height(first->array)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "a table's columns have one length, but %s has %" PRId64 " and %s has %" PRId64
                    "; use .npz",
                    first->name, height(first->array), column->name, height(column->array));
}

static claret_status add_rows(printer *out, const clr_named_array *arrays, size_t count)
{
    char **hosts = clr_alloc_zeroed(count, sizeof *hosts);
    if (!hosts) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = clr_download_new(&hosts[i], arrays[i].array);
    for (int64_t row = 0; row < height(arrays->array) && !status && !ferror(out->stream); row++) {
        for (size_t i = 0; i < count; i++)
            add_row(out, arrays[i].array, hosts[i], (size_t)row);
        end_line(out);
    }
    for (size_t i = 0; i < count; i++)
        free(hosts[i]);
    free(hosts);
    return status;
}

claret_status clr_table_write(FILE *stream, const clr_named_array *arrays, size_t count,
                              claret_file_format format)
{
    if (!count) return clr_fail(CLARET_ERROR_VALUE, "a table needs at least one array");
    for (size_t i = 0; i < count; i++)
        CLR_TRY(check_column(&arrays[i], arrays));
    printer out = {.stream = stream, .separator = ' ', .plain = true};
    if (format != CLARET_FORMAT_TEXT) out.separator = format == CLARET_FORMAT_CSV ? ',' : '\t';
    /* Without rows, only headings can show how many columns there are. */
    if (*arrays->name || !height(arrays->array)) CLR_TRY(add_headings(&out, arrays, count));
    return add_rows(&out, arrays, count);
}
