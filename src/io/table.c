#include "io/table.h"

#include "base/alloc.h"
#include "io/headings.h"
#include "io/rows.h"
#include "runtime/pressure.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 1 << 20 };

typedef struct place {
    const clr_line *line;
    clr_span text;
} place;

/* What one column's cells were, and where each kind was first seen. */
typedef struct tally {
    size_t numbers, words;
    place word, missing, rounded, too_wide;
    bool fractions, negative, past_int64;
} tally;

typedef struct reader {
    clr_table *table;
    const claret_load_options *options;
    clr_lines lines;
    clr_rows rows;
    tally *tallies;
    char decimal;
} reader;

static place find_kind(const reader *in, unsigned kind)
{
    for (const clr_line *line = in->rows.first; line <= in->rows.last; line++) {
        if (!(line->kinds & kind)) continue;
        clr_cells cells = clr_line_cells(&in->lines, line);
        for (clr_cell cell; clr_cells_next(&cells, &cell);)
            if (clr_cell_kind(cell) == kind) return (place){line, cell.text};
    }
    return (place){0};
}

static claret_status choose_decimal(reader *in)
{
    in->decimal = in->options->decimal;
    if (in->decimal) return CLARET_OK;
    place point = find_kind(in, CLR_CELL_POINT), comma = find_kind(in, CLR_CELL_COMMA);
    in->decimal = comma.line ? ',' : '.';
    if (point.line && comma.line) {
        place earlier = point.line < comma.line ? point : comma;
        place later = point.line < comma.line ? comma : point;
        return clr_fail_at(later.line, "'%s' has another decimal mark than '%s' on line %u",
                           clr_excerpt_of(later.text).text, clr_excerpt_of(earlier.text).text,
                           (unsigned)earlier.line->number);
    }
    place unsure = point.line || comma.line ? (place){0} : find_kind(in, CLR_CELL_UNSURE_COMMA);
    if (!unsure.line) return CLARET_OK;
    return clr_fail_at(unsure.line,
                       "the comma in '%s' may mark decimals or thousands; set the decimal option "
                       "to ',' or '.'",
                       clr_excerpt_of(unsure.text).text);
}

static void note(place *first, place here)
{
    if (!first->line) *first = here;
}

static void tally_integer(tally *seen, const char *digits, double value, place here)
{
    seen->negative |= value < 0;
    if (fabs(value) < 0x1p53) return;
    errno = 0;
    uint64_t size = strtoull(digits + (*digits == '-'), NULL, 10);
    if (errno || (value < 0 && size > 1ULL << 63)) note(&seen->too_wide, here);
    seen->past_int64 |= value > 0 && size > INT64_MAX;
    if (fabs(value) >= 0x1p64 || (uint64_t)fabs(value) != size) note(&seen->rounded, here);
}

static claret_status read_real(reader *in, size_t index, size_t row, const clr_line *line,
                               clr_cell cell)
{
    tally *seen = &in->tallies[index];
    place here = {line, cell.text};
    double value = NAN;
    clr_numeral numeral;
    if (clr_cell_numeral(&numeral, cell, in->decimal)) {
        value = clr_numeral_value(&numeral);
        if (isinf(value) && !strchr(numeral.text, 'i'))
            return clr_fail_at(line, "%s is too large for float64", clr_excerpt_of(cell.text).text);
        seen->numbers++;
        seen->fractions |= !numeral.whole;
        if (numeral.whole) tally_integer(seen, numeral.text, value, here);
    } else if (clr_cell_kind(cell) & CLR_CELL_MISSING) {
        note(&seen->missing, here);
    } else {
        seen->words++;
        note(&seen->word, here);
    }
    in->table->columns[index].values[row].real = value;
    return CLARET_OK;
}

static claret_status read_integer(reader *in, size_t index, size_t row, const clr_line *line,
                                  clr_cell cell)
{
    (void)line;
    clr_column *column = &in->table->columns[index];
    clr_numeral numeral;
    /* strtoull wraps a negative number, which gives its int64 bits. */
    if (column->dtype != CLARET_F64 && clr_cell_numeral(&numeral, cell, in->decimal))
        column->values[row].natural = strtoull(numeral.text, NULL, 10);
    return CLARET_OK;
}

typedef claret_status cell_reader(reader *in, size_t index, size_t row, const clr_line *line,
                                  clr_cell cell);

static claret_status read_cells(reader *in, cell_reader *read)
{
    size_t row = 0;
    for (const clr_line *line = in->rows.first; line <= in->rows.last; line++) {
        if (line->comment) continue;
        clr_cells cells = clr_line_cells(&in->lines, line);
        clr_cell cell;
        for (size_t i = 0; i < in->table->width && clr_cells_next(&cells, &cell); i++)
            CLR_TRY(read(in, i, row, line, cell));
        in->table->line_numbers[row++] = line->number;
    }
    return CLARET_OK;
}

static claret_status set_string(char **string, clr_span text)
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
             clr_excerpt_of(example.text).text, (unsigned)example.line->number);
    return set_string(&column->problem, (clr_span){problem, strlen(problem)});
}

static claret_status settle_integers(const reader *in, clr_column *column, const tally *seen)
{
    if (!column->whole || !seen->rounded.line) return CLARET_OK;
    claret_dtype asked = in->options->dtype;
    if (asked == CLARET_F16 || asked == CLARET_F32 || asked == CLARET_F64) return CLARET_OK;
    if (seen->missing.line || seen->too_wide.line || (seen->negative && seen->past_int64))
        return set_problem(column,
                           "no integer type holds it, and float64 rounds it only when the dtype "
                           "option asks for that",
                           seen->rounded);
    column->dtype = seen->past_int64 ? CLARET_U64 : CLARET_I64;
    return CLARET_OK;
}

static claret_status settle_column(const reader *in, size_t index)
{
    clr_column *column = &in->table->columns[index];
    const tally *seen = &in->tallies[index];
    bool expected = index < in->rows.model->cells && in->rows.numeric[index];
    if (seen->words && (expected || seen->numbers > seen->words))
        return clr_fail_at(seen->word.line, "'%s' in column c%zu is not a number",
                           clr_excerpt_of(seen->word.text).text, index);
    if (seen->words) return set_problem(column, "it holds text", seen->word);
    if (!seen->numbers && !in->options->missing)
        return set_problem(column, "it holds no numbers", seen->missing);
    if (seen->missing.line && !in->options->missing)
        return clr_fail_at(seen->missing.line,
                           "column c%zu has no value; the missing option reads such cells as NaN",
                           index);
    column->numeric = true;
    column->whole = !seen->fractions;
    return settle_integers(in, column, seen);
}

static claret_status allocate(reader *in)
{
    clr_table *table = in->table;
    size_t width = in->rows.width, height = in->rows.count;
    if (width > MOST_COLUMNS)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "line %u has %zu cells, and a table may have %d columns",
                        (unsigned)in->rows.first->number, width, MOST_COLUMNS);
    size_t column_bytes = sizeof(tally) + sizeof(clr_column) + height * sizeof *table->values;
    CLR_TRY(clr_make_host_room(width * column_bytes, "the table's cells"));
    in->tallies = clr_alloc_zeroed(width, sizeof *in->tallies);
    table->columns = clr_alloc_zeroed(width, sizeof *table->columns);
    table->line_numbers = clr_alloc_zeroed(height, sizeof *table->line_numbers);
    table->values = clr_alloc_zeroed(width * height, sizeof *table->values);
    if (!in->tallies || !table->columns || !table->line_numbers || !table->values)
        return CLARET_ERROR_MEMORY;
    table->width = width;
    table->height = height;
    for (size_t i = 0; i < width; i++)
        table->columns[i] = (clr_column){.dtype = CLARET_F64, .values = table->values + i * height};
    return CLARET_OK;
}

static claret_status read_values(reader *in)
{
    CLR_TRY(read_cells(in, read_real));
    bool integers = false;
    for (size_t i = 0; i < in->table->width; i++) {
        CLR_TRY(settle_column(in, i));
        integers |= in->table->columns[i].dtype != CLARET_F64;
    }
    return integers ? read_cells(in, read_integer) : CLARET_OK;
}

static claret_status set_name(clr_table *table, size_t index, clr_span name)
{
    char position[32];
    int length = snprintf(position, sizeof position, "c%zu", index);
    return set_string(&table->columns[index].name,
                      name.length ? name : (clr_span){position, (size_t)length});
}

static claret_status read_headings(const reader *in)
{
    clr_table *table = in->table;
    clr_span *headings = clr_alloc_zeroed(table->width, sizeof *headings);
    if (!headings) return CLARET_ERROR_MEMORY;
    if (in->rows.headings)
        clr_headings_split(headings, &in->lines, in->rows.headings, table->width);
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < table->width && !status; i++) {
        status = set_string(&table->columns[i].heading, headings[i]);
        if (!status)
            status = set_name(table, i,
                              headings[i].length ? clr_heading_name(headings[i]) : headings[i]);
    }
    free(headings);
    return status;
}

static claret_status rename_columns(clr_table *table, const char *names)
{
    clr_cells cells = {.rest = {names, strlen(names)}, .separator = ','};
    size_t count = 0;
    for (clr_cell cell; clr_cells_next(&cells, &cell); count++) {
        if (cell.text.length && !clr_is_identifier(cell.text.at, cell.text.length))
            return clr_fail(CLARET_ERROR_VALUE,
                            "'%s' cannot name a column: a name is letters, digits and "
                            "underscores, and starts with no digit",
                            clr_excerpt_of(cell.text).text);
        if (count < table->width) CLR_TRY(set_name(table, count, cell.text));
    }
    if (count == table->width) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "the columns option has %zu name%s, but the table at lines %u:%u has %zu "
                    "column%s (a name may be left empty, as in 'a,,c')",
                    count, count == 1 ? "" : "s", (unsigned)table->line_numbers[0],
                    (unsigned)table->line_numbers[table->height - 1], table->width,
                    table->width == 1 ? "" : "s");
}

/* Whether tabs indent or pad the columns, which leaves empty ones that nothing names. */
static bool padded_with_tabs(const reader *in)
{
    if (in->options->separator || in->lines.separator != '\t') return false;
    bool gaps = false;
    for (size_t i = 0; i < in->table->width; i++) {
        const tally *seen = &in->tallies[i];
        if (seen->words) return false;
        gaps |= !seen->numbers && !seen->missing.text.length && !*in->table->columns[i].heading;
    }
    return gaps;
}

static claret_status read_table(reader *in, clr_span text)
{
    CLR_TRY(clr_lines_read(&in->lines, text, in->options));
    CLR_TRY(clr_rows_find(&in->rows, &in->lines));
    CLR_TRY(clr_rows_check(&in->rows, in->options));
    CLR_TRY(choose_decimal(in));
    CLR_TRY(allocate(in));
    CLR_TRY(read_values(in));
    return read_headings(in);
}

static claret_status parse_text(clr_table *table, clr_span text, claret_load_options options)
{
    reader in = {.table = table, .options = &options};
    claret_status status = read_table(&in, text);
    bool again = !status && padded_with_tabs(&in);
    free(in.lines.items);
    free(in.rows.numeric);
    free(in.tallies);
    if (!again) return status;
    clr_table_free(table);
    options.separator = ' ';
    return parse_text(table, text, options);
}

claret_status clr_table_parse(clr_table *table, clr_span bytes, const claret_load_options *options)
{
    *table = (clr_table){0};
    clr_text text = {0};
    claret_status status = clr_decode(&text, bytes);
    if (!status)
        status = parse_text(table, (clr_span){clr_text_string(&text), text.length}, *options);
    clr_text_free(&text);
    return status || !options->columns ? status : rename_columns(table, options->columns);
}

void clr_table_free(clr_table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        free(table->columns[i].name);
        free(table->columns[i].heading);
        free(table->columns[i].problem);
    }
    free(table->columns);
    free(table->line_numbers);
    free(table->values);
    *table = (clr_table){0};
}
