/* Writes a text table again with some columns replaced or added, and all other bytes kept. */
#include "io/rewrite.h"

#include "base/alloc.h"
#include "io/contents.h"
#include "io/text/decode.h"
#include "io/text/digits.h"
#include "io/text/headings.h"
#include "runtime/wait.h"

#include <claret/array.h>
#include <inttypes.h>

/* The values that a column is given. */
typedef struct source {
    const char *name;
    const char *values; /* NULL for a column that is kept */
    size_t stride;
    claret_dtype dtype;
    char *owned;
    char *old; /* the file's values in that dtype, where it holds them all */
} source;

typedef struct rewriter {
    const claret_file *file;
    const clr_text_table *table;
    source *sources;
    size_t width, height; /* of the new table */
    clr_text text;
    const char *copied; /* how far the old text has been dealt with */
    clr_wait wait;
} rewriter;

static claret_status find_column(size_t *column, rewriter *job, const char *name)
{
    claret_status status = claret_file_find(column, job->file, name);
    if (status == CLARET_ERROR_NAME && clr_is_identifier(name, strlen(name)))
        *column = job->width++;
    else
        CLR_TRY(status);
    if (!job->sources[*column].name) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s and %s are the same column", job->sources[*column].name,
                    name);
}

static claret_status take_array(rewriter *job, clr_named_array given)
{
    claret_shape shape = claret_array_shape(given.array);
    claret_dtype dtype = claret_array_dtype(given.array);
    size_t first = 0, count = *given.name ? 1 : job->table->width, size = claret_dtype_size(dtype);
    if (shape.ndim < 1 || shape.ndim > 2 || (size_t)shape.dims[0] != job->height ||
        (shape.ndim == 2 ? (size_t)shape.dims[1] : 1) != count || dtype > CLARET_F64)
        return *given.name
                   ? clr_fail(CLARET_ERROR_VALUE, "%s is not one real number for each of %zu rows",
                              given.name, job->height)
                   : clr_fail(CLARET_ERROR_VALUE,
                              "the value has no name, and is not all %zu columns", count);
    if (*given.name) CLR_TRY(find_column(&first, job, given.name));
    CLR_TRY(clr_download_new(&job->sources[first].owned, given.array));
    for (size_t i = 0; i < count; i++) {
        source *next = &job->sources[first + i];
        next->name = given.name;
        next->values = job->sources[first].owned + i * size;
        next->stride = count * size;
        next->dtype = dtype;
    }
    return CLARET_OK;
}

/* So that a cell whose value is unchanged keeps its spelling, and the digits that the dtype lacks.
 */
static claret_status recall_old_values(rewriter *job, size_t index)
{
    source *column = &job->sources[index];
    const clr_column *old = &job->table->columns[index];
    if (old->problem || (old->dtype != CLARET_F64 && old->dtype != column->dtype)) return CLARET_OK;
    column->old = clr_alloc_zeroed(job->height, claret_dtype_size(column->dtype));
    if (!column->old) return CLARET_ERROR_MEMORY;
    if (!clr_table_convert(column->old, job->table, index, 1, column->dtype)) return CLARET_OK;
    free(column->old);
    column->old = NULL;
    return CLARET_OK;
}

static claret_status take_arrays(rewriter *job, const clr_named_array *arrays, size_t count)
{
    const clr_text_table *table = job->table;
    job->height = table->height;
    if (count && table->height && claret_array_ndim(arrays->array))
        job->height = (size_t)claret_array_shape(arrays->array).dims[0];
    for (size_t i = 0; i < count; i++)
        CLR_TRY(take_array(job, arrays[i]));
    for (size_t i = 0; i < table->width; i++) {
        if (job->height == table->height && job->sources[i].name)
            CLR_TRY(recall_old_values(job, i));
        if (job->height != table->height && !job->sources[i].name)
            return clr_fail(CLARET_ERROR_VALUE,
                            "the result has %zu rows, and column %s keeps its %zu", job->height,
                            table->columns[i].name, table->height);
    }
    return CLARET_OK;
}

static void copy_up_to(rewriter *job, const char *end)
{
    clr_text_add_bytes(&job->text, job->copied, (size_t)(end - job->copied));
    job->copied = end;
}

/* In the file's style: integers stay integers, and the decimal mark is the file's. */
static void add_value(rewriter *job, size_t index, size_t row, char separator)
{
    const source *column = &job->sources[index];
    clr_digits digits = clr_digits_of(column->values + row * column->stride,
                                      column->dtype == CLARET_BOOL ? CLARET_U8 : column->dtype);
    char *point = strchr(digits.text, '.');
    bool whole = index < job->table->width && job->table->columns[index].whole;
    if (point && whole && strcmp(point, ".0") == 0 && strcmp(digits.text, "-0.0") != 0) {
        *point = '\0';
    } else if (point && job->table->decimal == ',') {
        *point = ',';
        const char *quote = separator == ',' ? "\"" : "";
        /* Three decimals could be taken for thousands. */
        clr_text_printf(&job->text, "%s%s%s%s", quote, digits.text,
                        strlen(point) == 4 && !strchr(point, 'e') ? "0" : "", quote);
        return;
    }
    clr_text_add(&job->text, digits.text);
}

static void add_cells(rewriter *job, size_t first, size_t row, char separator)
{
    for (size_t i = first; i < job->width; i++) {
        if (i) clr_text_add_bytes(&job->text, &separator, 1);
        add_value(job, i, row, separator);
    }
}

static void rewrite_row(rewriter *job, const clr_line *line, size_t row)
{
    clr_cells cells = clr_line_cells(line);
    clr_cell cell;
    for (size_t i = 0; i < job->table->width && clr_cells_next(&cells, &cell); i++) {
        const source *column = &job->sources[i];
        size_t size = claret_dtype_size(column->dtype);
        if (column->name &&
            (!column->old ||
             memcmp(column->old + row * size, column->values + row * column->stride, size) != 0)) {
            copy_up_to(job, cell.raw.at);
            add_value(job, i, row, line->separator);
            job->copied += cell.raw.length;
        }
        copy_up_to(job, cell.raw.at + cell.raw.length);
    }
    add_cells(job, job->table->width, row, line->separator);
}

static void add_headings(rewriter *job, const clr_line *line)
{
    char separator = clr_headings_split(NULL, line, job->table->width);
    clr_text_span text = clr_text_span_trim(line->text);
    while (text.length && text.at[text.length - 1] == separator)
        text.length--;
    copy_up_to(job, text.at + text.length);
    for (size_t i = job->table->width; i < job->width; i++)
        clr_text_printf(&job->text, "%c%s", separator, job->sources[i].name);
}

/* Rows that are too many go with their line ends, and further ones follow the last. */
static claret_status compose(rewriter *job)
{
    const clr_rows *rows = &job->table->rows;
    clr_text_span text = job->table->text;
    job->copied = text.at;
    if (rows->headings && job->width > rows->width) add_headings(job, rows->headings);
    size_t row = 0;
    for (const clr_line *line = rows->first; line < rows->end; line++) {
        if (line->comment) continue;
        if (row % 1024 == 0) CLR_TRY(clr_wait_poll(&job->wait));
        if (row++ < job->height) {
            rewrite_row(job, line, row - 1);
            continue;
        }
        copy_up_to(job, line->text.at);
        job->copied += line->text.length;
        job->copied += strcspn(job->copied, "\r\n");
        job->copied += strspn(job->copied, "\r\n");
    }
    const char *line_end = strstr(text.at, "\r\n") ? "\r\n" : "\n";
    if (row < job->height) copy_up_to(job, job->copied + strcspn(job->copied, "\r\n"));
    for (; row < job->height; row++) {
        if (row % 1024 == 0) CLR_TRY(clr_wait_poll(&job->wait));
        clr_text_add(&job->text, line_end);
        add_cells(job, 0, row, rows->lines->separator);
    }
    bool unended = rows->count && rows->end[-1].number == rows->lines->unended;
    copy_up_to(job, text.at + text.length - (unended && text.at[text.length - 1] == '\x1A'));
    if (unended) clr_text_add(&job->text, line_end); /* or a shorter number would seem cut off */
    return clr_text_status(&job->text);
}

static bool is_same_column(const clr_column *old, const clr_column *now, size_t height)
{
    return old->numeric == now->numeric &&
           memcmp(old->values, now->values, height * sizeof *old->values) == 0;
}

/* New cells can change how the others are read, as when they take the last decimal comma away. */
static claret_status check_reading(const rewriter *job)
{
    const clr_text_table *old = job->table;
    claret_load_options options = job->file->options;
    if (options.last_line) options.last_line += job->height - old->height;
    clr_text_table now;
    claret_status status = clr_table_parse(
        &now, (clr_text_span){clr_text_string(&job->text), job->text.length}, &options);
    if (status == CLARET_ERROR_FORMAT) clr_error_prefix("the new table could not be read: ");
    bool same = !status && now.width == job->width && now.height == job->height &&
                (now.rows.headings || !old->rows.headings);
    for (size_t i = 0; same && i < old->width; i++)
        same =
            job->sources[i].name || is_same_column(&old->columns[i], &now.columns[i], now.height);
    clr_table_free(&now);
    if (status || same) return status;
    return clr_fail(CLARET_ERROR_VALUE, "the new cells would change how the others are read");
}

static claret_status write_text(FILE *stream, const rewriter *job)
{
    clr_text_span text = {clr_text_string(&job->text), job->text.length};
    clr_text wide = {0};
    claret_status status = CLARET_OK;
    if (job->table->encoding) {
        status = clr_recode(&wide, job->table->encoding, text, "UTF-8");
        text = (clr_text_span){wide.data, wide.length};
    }
    if (!status) fwrite(text.at, 1, text.length, stream);
    clr_text_free(&wide);
    return status;
}

claret_status clr_table_rewrite(FILE *stream, const claret_file *file,
                                const clr_named_array *arrays, size_t count)
{
    rewriter job = {file, &file->table, .width = file->table.width, .wait = clr_wait_begin()};
    job.sources = clr_alloc_zeroed(job.width + count, sizeof *job.sources);
    if (!job.sources) return CLARET_ERROR_MEMORY;
    claret_status status = take_arrays(&job, arrays, count);
    if (!status) status = compose(&job);
    if (!status) status = check_reading(&job);
    if (!status) status = write_text(stream, &job);
    for (size_t i = 0; i < job.width; i++) {
        free(job.sources[i].owned);
        free(job.sources[i].old);
    }
    free(job.sources);
    clr_text_free(&job.text);
    return status;
}
