/* Parses a text table into columns of numbers in host memory, and chooses their dtypes. */
#include "io/text/table.h"

#include "base/alloc.h"
#include "io/text/decode.h"
#include "io/text/headings.h"
#include "memory/pressure.h"

#include <errno.h>
#include <math.h>

enum { MOST_COLUMNS = 1 << 20 };

typedef struct place {
    const clr_line *line;
    clr_text_span text;
} place;

/* What one column's cells were, and where each kind was first seen. */
typedef struct column_tally {
    size_t numbers, words;
    place word, missing, rounded, too_wide, grouped;
    bool wholes, fractions, negative, past_int64;
} column_tally;

static place find_kind(const clr_text_table *table, unsigned kind)
{
    for (const clr_line *line = table->rows.first; line < table->rows.end; line++) {
        if (!(line->kinds & kind)) continue;
        clr_cells cells = clr_line_cells(line);
        for (clr_cell cell; clr_cells_next(&cells, &cell);)
            if (clr_cell_kind(cell) == kind) return (place){line, cell.text};
    }
    return (place){0};
}

static claret_status refuse_mark(place unsure)
{
    return clr_fail_at(
        unsure.line,
        "the mark in '%s' may part decimals or thousands; set the decimal option to ',' or '.'",
        clr_excerpt_of(unsure.text).text);
}

static claret_status choose_decimal(clr_text_table *table)
{
    place point = find_kind(table, CLR_CELL_POINT), comma = find_kind(table, CLR_CELL_COMMA);
    table->decimal = comma.line ? ',' : '.';
    table->unproven = !point.line && !comma.line && table->lines.separator != ',';
    bool point_first = !point.line || (comma.line && point.line < comma.line);
    place earlier = point_first ? point : comma, later = point_first ? comma : point;
    if (earlier.line)
        return clr_fail_at(later.line, "'%s' has another decimal mark than '%s' on line %u",
                           clr_excerpt_of(later.text).text, clr_excerpt_of(earlier.text).text,
                           earlier.line->number);
    place unsure = later.line ? (place){0} : find_kind(table, CLR_CELL_UNSURE_COMMA);
    return unsure.line ? refuse_mark(unsure) : CLARET_OK;
}

static void note(place *first, place here)
{
    if (!first->line) *first = here;
}

static void tally_integer(column_tally *seen, const char *digits, double value, place here)
{
    seen->negative |= value < 0;
    if (fabs(value) < 0x1p53) return;
    errno = 0;
    uint64_t size = strtoull(digits + (*digits == '-'), NULL, 10);
    if (errno || (value < 0 && size > 1ULL << 63)) note(&seen->too_wide, here);
    seen->past_int64 |= value > 0 && size > INT64_MAX;
    if (fabs(value) >= 0x1p64 || (uint64_t)fabs(value) != size) note(&seen->rounded, here);
}

/* A column that the first pass has found to need integers is read again as those. */
static claret_status read_cell(clr_table_value *value, column_tally *seen,
                               const clr_text_table *table, claret_dtype dtype,
                               const clr_line *line, clr_cell cell)
{
    place here = {line, cell.text};
    clr_numeral numeral;
    value->real = NAN;
    if (!clr_cell_numeral(&numeral, cell, table->decimal)) {
        bool missing = clr_cell_kind(cell) & CLR_CELL_MISSING;
        seen->words += !missing;
        note(missing ? &seen->missing : &seen->word, here);
    } else if (dtype != CLARET_F64) {
        value->natural = strtoull(numeral.text, NULL, 10); /* which wraps to an int64's bits */
    } else {
        value->real = clr_numeral_value(&numeral);
        if (isinf(value->real) && !strchr(numeral.text, 'i'))
            return clr_fail_at(line, "%s is too large for float64", clr_excerpt_of(cell.text).text);
        seen->numbers++;
        seen->fractions |= !numeral.whole;
        seen->wholes |= numeral.whole;
        bool grouped = table->unproven && numeral.decimals == 3 && !strchr(numeral.text, 'e');
        if (grouped && (line->separator == ';' || numeral.text[numeral.length - 1] == '0'))
            note(&seen->grouped, here);
        if (numeral.whole) tally_integer(seen, numeral.text, value->real, here);
    }
    return CLARET_OK;
}

static claret_status read_cells(const clr_text_table *table, column_tally *tallies)
{
    size_t row = 0;
    for (const clr_line *line = table->rows.first; line < table->rows.end;
         row += !line++->comment) {
        clr_cells cells = clr_line_cells(line);
        clr_cell cell;
        for (size_t i = 0; !line->comment && i < table->width && clr_cells_next(&cells, &cell); i++)
            CLR_TRY(read_cell(&table->columns[i].values[row], &tallies[i], table,
                              table->columns[i].dtype, line, cell));
    }
    return CLARET_OK;
}

uint32_t clr_table_line(const clr_text_table *table, size_t row)
{
    const clr_line *line = table->height ? table->rows.first : table->rows.headings;
    while (table->height && (line->comment || row--))
        line++;
    return line->number;
}

static claret_status set_string(char **string, clr_text_span text)
{
    free(*string);
    *string = clr_strndup(text.length ? text.at : "", text.length);
    return *string ? CLARET_OK : CLARET_ERROR_MEMORY;
}

/* The column cannot be loaded, but the others can. */
static claret_status set_problem(clr_column *column, const char *what, place example)
{
    char problem[256];
    snprintf(problem, sizeof problem, "%s ('%s' on line %u)", what,
             clr_excerpt_of(example.text).text, example.line->number);
    return set_string(&column->problem, (clr_text_span){problem, strlen(problem)});
}

static claret_status settle_integers(clr_column *column, const column_tally *seen,
                                     claret_dtype asked)
{
    if (!column->whole || !seen->rounded.line) return CLARET_OK;
    if (asked == CLARET_F16 || asked == CLARET_F32 || asked == CLARET_F64) return CLARET_OK;
    if (seen->missing.line || seen->too_wide.line || (seen->negative && seen->past_int64))
        return set_problem(column,
                           "no integer type holds it, and float64 rounds it only when the dtype "
                           "option asks for that",
                           seen->rounded);
    column->dtype = seen->past_int64 ? CLARET_U64 : CLARET_I64;
    return CLARET_OK;
}

static claret_status settle_column(const clr_text_table *table, size_t index,
                                   const column_tally *seen, const claret_load_options *options)
{
    clr_column *column = &table->columns[index];
    column->numeric = !table->height;
    if (column->numeric) return CLARET_OK;
    bool expected = index < table->rows.model->cells && table->rows.numeric[index];
    if (seen->words && (expected || seen->numbers > seen->words))
        return clr_fail_at(seen->word.line, "'%s' in column c%zu is not a number",
                           clr_excerpt_of(seen->word.text).text, index);
    if (seen->words) return set_problem(column, "it holds text", seen->word);
    if (!seen->numbers && !options->missing)
        return set_problem(column, "it holds no numbers", seen->missing);
    if (seen->missing.line && !options->missing)
        return clr_fail_at(seen->missing.line,
                           "column c%zu has no value; the missing option reads such cells as NaN",
                           index);
    /* 1.200 beside 3 in a column, or between semicolons, is how much of Europe writes 1200. */
    if (seen->grouped.line && (seen->wholes || table->lines.separator == ';'))
        return refuse_mark(seen->grouped);
    column->numeric = true;
    column->whole = !seen->fractions;
    return settle_integers(column, seen, options->dtype);
}

static claret_status allocate(clr_text_table *table)
{
    size_t width = table->rows.width, height = table->rows.count;
    if (width > MOST_COLUMNS)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "the rows have %zu cells, and a table may have %d columns", width,
                        MOST_COLUMNS);
    size_t column_bytes =
        sizeof(column_tally) + sizeof(clr_column) + height * sizeof *table->values;
    CLR_TRY(clr_make_host_room(width * column_bytes, "the table's cells"));
    table->columns = clr_alloc_zeroed(width, sizeof *table->columns);
    table->values = clr_alloc_zeroed(width * height, sizeof *table->values);
    if (!table->columns || !table->values) return CLARET_ERROR_MEMORY;
    table->width = width;
    table->height = height;
    for (size_t i = 0; i < width; i++)
        table->columns[i] = (clr_column){.dtype = CLARET_F64, .values = table->values + i * height};
    return CLARET_OK;
}

static claret_status read_values(clr_text_table *table, const claret_load_options *options)
{
    column_tally *tallies = clr_alloc_zeroed(table->width, sizeof *tallies);
    claret_status status = tallies ? read_cells(table, tallies) : CLARET_ERROR_MEMORY;
    bool integers = false;
    for (size_t i = 0; i < table->width && !status; i++) {
        status = settle_column(table, i, &tallies[i], options);
        integers |= table->columns[i].dtype != CLARET_F64;
    }
    if (!status && integers) status = read_cells(table, tallies);
    free(tallies);
    return status;
}

size_t clr_position_in(const char *name)
{
    if (name[0] != 'c' || !clr_is_digit(name[1]) || (name[1] == '0' && name[2])) return SIZE_MAX;
    char *end;
    size_t position = strtoull(name + 1, &end, 10);
    return *end ? SIZE_MAX : position;
}

/* A column with no name is cN, or cN_ when another is headed so. */
static claret_status name_by_position(clr_text_table *table)
{
    char name[32];
    for (size_t i = 0; i < 2 * table->width; i++) {
        bool taken = i < table->width;
        size_t index = taken ? clr_position_in(table->columns[i].name) : i - table->width;
        if (index >= table->width || *table->columns[index].name) continue;
        int length = snprintf(name, sizeof name, "c%zu%s", index, taken ? "_" : "");
        CLR_TRY(set_string(&table->columns[index].name, (clr_text_span){name, (size_t)length}));
    }
    return CLARET_OK;
}

static claret_status set_heading(clr_column *column, clr_cell cell)
{
    CLR_TRY(set_string(&column->heading, cell.text));
    char *kept = column->heading;
    for (const char *at = kept; *at; at++) {
        at += cell.raw.length != cell.text.length && at[0] == '"' && at[1] == '"';
        *kept++ = *at;
    }
    *kept = '\0';
    return set_string(&column->name, cell.text.length ? clr_heading_name(cell.text) : cell.text);
}

static claret_status read_headings(clr_text_table *table)
{
    clr_cell *headings = clr_alloc_zeroed(table->width, sizeof *headings);
    if (!headings) return CLARET_ERROR_MEMORY;
    if (table->rows.headings) clr_headings_split(headings, table->rows.headings, table->width);
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < table->width && !status; i++)
        status = set_heading(&table->columns[i], headings[i]);
    free(headings);
    return status;
}

static claret_status rename_columns(clr_text_table *table, const char *names)
{
    clr_cells cells = {.rest = {names, strlen(names)}, .separator = ','};
    size_t count = 0;
    for (clr_cell cell; clr_cells_next(&cells, &cell); count++) {
        if (cell.text.length && !clr_is_identifier(cell.text.at, cell.text.length))
            return clr_fail(CLARET_ERROR_VALUE,
                            "'%s' cannot name a column: a name is letters, digits and "
                            "underscores, and starts with no digit",
                            clr_excerpt_of(cell.text).text);
        if (count < table->width) CLR_TRY(set_string(&table->columns[count].name, cell.text));
    }
    if (count == table->width) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "the columns option has %zu name%s, but the table at lines %u:%u has %zu "
                    "column%s (a name may be left empty, as in 'a,,c')",
                    count, count == 1 ? "" : "s", clr_table_line(table, 0),
                    clr_table_line(table, table->height - 1), table->width,
                    table->width == 1 ? "" : "s");
}

claret_status clr_table_parse(clr_text_table *table, clr_text_span bytes,
                              const claret_load_options *options)
{
    *table = (clr_text_table){.text = bytes, .encoding = clr_wide_encoding(bytes)};
    if (table->encoding) {
        CLR_TRY(clr_recode(&table->decoded, "UTF-8", bytes, table->encoding));
        table->text = (clr_text_span){table->decoded.data, table->decoded.length};
    }
    CLR_TRY(clr_lines_read(&table->lines, table->text, options));
    CLR_TRY(clr_rows_find(&table->rows, &table->lines));
    CLR_TRY(clr_rows_check(&table->rows, options));
    table->decimal = options->decimal;
    if (!table->decimal) CLR_TRY(choose_decimal(table));
    CLR_TRY(allocate(table));
    CLR_TRY(read_values(table, options));
    CLR_TRY(read_headings(table));
    if (options->columns) CLR_TRY(rename_columns(table, options->columns));
    return name_by_position(table);
}

void clr_table_free(clr_text_table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        free(table->columns[i].name);
        free(table->columns[i].heading);
        free(table->columns[i].problem);
    }
    free(table->columns);
    free(table->values);
    free(table->lines.items);
    free(table->rows.numeric);
    clr_text_free(&table->decoded);
    *table = (clr_text_table){0};
}
