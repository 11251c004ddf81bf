/* The checks that keep a row from being taken for a title or a footer, and the reverse. */
#include "io/headings.h"
#include "io/rows.h"

#include <stdlib.h>
#include <string.h>

/* The most lines of numbers that a header may have in a row, or of the table's width. */
enum { FEW = 8 };

static clr_cell first_cell(const clr_rows *rows, const clr_line *line)
{
    clr_cells cells = clr_line_cells(rows->lines, line);
    clr_cell cell = {0};
    while (clr_cells_next(&cells, &cell) && !cell.text.length) {}
    return cell;
}

static bool has_fractions(const clr_line *line)
{
    return line->kinds & CLR_CELL_FRACTION;
}

/* Integers among rows of fractions are counts and flags, rather than data. */
static bool in_table_style(const clr_rows *rows, const clr_line *line)
{
    return has_fractions(line) || !has_fractions(rows->first);
}

static bool starts_like_row(const clr_rows *rows, const clr_line *line)
{
    return (clr_cell_kind(first_cell(rows, line)) & CLR_CELL_NUMBER) && in_table_style(rows, line);
}

static bool is_headings(const clr_rows *rows, const clr_line *line)
{
    return clr_headings_split(NULL, rows->lines, line, rows->width);
}

static bool has_letter(clr_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (clr_is_letter(text.at[i]) || (text.at[i] & 0x80)) return true;
    return false;
}

static size_t count_spoilt(const clr_rows *rows, const clr_line *line)
{
    size_t count = 0;
    clr_cells cells = clr_line_cells(rows->lines, line);
    for (clr_cell cell; clr_cells_next(&cells, &cell);)
        count += clr_cell_kind(cell) == CLR_CELL_WORD && clr_cell_is_spoilt(cell);
    return count;
}

/* Whether it starts with a date or a serial number of the same form as the rows do. */
static bool has_row_label(const clr_rows *rows, const clr_line *line)
{
    if (rows->numeric[0]) return false;
    clr_span own = first_cell(rows, line).text, usual = first_cell(rows, rows->model).text;
    if (own.length != usual.length) return false;
    size_t digits = 0;
    for (size_t i = 0; i < own.length; i++) {
        if (clr_is_digit(own.at[i]) != clr_is_digit(usual.at[i])) return false;
        digits += clr_is_digit(own.at[i]);
    }
    return digits >= 3;
}

static bool resembles_row(const clr_rows *rows, const clr_line *line)
{
    if (line->comment) return false;
    if (!line->words || clr_rows_fit(rows, line)) return true;
    if (clr_line_is_labelled(line)) return false;
    if (clr_span_among(clr_span_trim(line->text), "- + . -. -i -in")) return true; /* cut off */
    if (line->numbers && !has_letter(line->text)) return true;
    size_t spoilt = count_spoilt(rows, line);
    if (line->filled != rows->model->filled) return 2 * (line->numbers + spoilt) > line->filled;
    if (!line->numbers) return spoilt == line->words;
    /* Between spaces, a title such as "Run 42" has a row's width by chance. */
    bool title = rows->lines->separator == ' ' && !spoilt && 2 * line->numbers <= line->filled &&
                 !in_table_style(rows, line);
    return !title;
}

static claret_status suggest_lines(const clr_rows *rows, const clr_line *last)
{
    const clr_line *first = rows->headings ? rows->headings : rows->first;
    clr_error_append("; mend the file, or set the lines option, such as %u:%u",
                     (unsigned)first->number, (unsigned)last->number);
    return CLARET_ERROR_FORMAT;
}

static claret_status refuse_row(const clr_rows *rows, const clr_line *line)
{
    (void)clr_rows_refuse(rows, line);
    return suggest_lines(rows, rows->last);
}

static claret_status refuse_gap(const clr_rows *rows, const clr_line *gap, const clr_line *other)
{
    (void)clr_fail_at(gap,
                      "'%s' parts the table at lines %u:%u from the numbers at line %u, so it is a "
                      "damaged row or there are two tables",
                      clr_excerpt_of(clr_span_trim(gap->text)).text, (unsigned)rows->first->number,
                      (unsigned)rows->last->number, (unsigned)other->number);
    return suggest_lines(rows, rows->last);
}

static bool same_text(const clr_line *a, const clr_line *b)
{
    return a && a->text.length == b->text.length && !memcmp(a->text.at, b->text.at, a->text.length);
}

/* As "395" or "395 4" above 395 rows of four. */
static bool states_size(const clr_rows *rows, const clr_line *line)
{
    const size_t sizes[] = {rows->count, rows->width};
    if (line->filled > 2 || line->numbers != line->filled || has_fractions(line)) return false;
    clr_cells cells = clr_line_cells(rows->lines, line);
    clr_cell cell;
    clr_numeral numeral;
    for (size_t i = 0; i < line->filled && clr_cells_next(&cells, &cell); i++)
        if (!clr_cell_numeral(&numeral, cell, '.') || strtoull(numeral.text, NULL, 10) != sizes[i])
            return false;
    return true;
}

/* As "distance 14.5" and then a blank line, above rows that have none between them. */
static bool is_setting_apart(const clr_rows *rows, const clr_line *line)
{
    const clr_line *first = rows->first;
    return rows->numeric[0] && clr_cell_kind(first_cell(rows, line)) == CLR_CELL_WORD &&
           !count_spoilt(rows, line) && line->number + 1 < first->number && first < rows->last &&
           first[1].number == first->number + 1;
}

static claret_status check_line_above(const clr_rows *rows)
{
    const clr_line *top = rows->lines->items, *line = rows->first;
    while (line > top && line[-1].comment)
        line--;
    if (line == top) return CLARET_OK;
    bool comment_between = line-- != rows->first;
    if (!line->words && (comment_between || states_size(rows, line))) return CLARET_OK;
    bool under_headings = line > top && is_headings(rows, line - 1);
    if (!under_headings && is_setting_apart(rows, line)) return CLARET_OK;
    bool damaged = resembles_row(rows, line) || has_row_label(rows, line) ||
                   (under_headings && starts_like_row(rows, line));
    return damaged ? refuse_row(rows, line) : CLARET_OK;
}

/* Whether it is a lone line of numbers, between a title and a sentence. */
static bool within_prose(const clr_rows *rows, const clr_line *line)
{
    return line > rows->lines->items && !clr_rows_fit(rows, line - 1) &&
           !is_headings(rows, line - 1) && clr_line_measure(line[1].text, ' ').words > 1;
}

/* `line` is in the header, and is the `count`th there that could be a row. */
static bool too_like_table(const clr_rows *rows, const clr_line *line, size_t count)
{
    if (count > FEW || count >= rows->count) return true;
    if (line > rows->lines->items && same_text(rows->headings, line - 1)) return true;
    if (!in_table_style(rows, line)) return false;
    bool one_stray_line = line + 2 == rows->first && !rows->headings && !within_prose(rows, line);
    return one_stray_line || 3 * count > rows->count;
}

static claret_status check_lookalikes_above(const clr_rows *rows)
{
    size_t count = 0;
    const clr_line *nearest = NULL;
    for (size_t i = (size_t)(rows->first - rows->lines->items); i-- > 0;) {
        const clr_line *line = &rows->lines->items[i];
        if (!clr_rows_fit(rows, line)) continue;
        if (!nearest) nearest = line;
        if (too_like_table(rows, line, ++count)) return refuse_gap(rows, nearest + 1, nearest);
    }
    return CLARET_OK;
}

static bool is_table(const clr_rows *rows, const clr_line *first, size_t count)
{
    if (!first->words) return count > FEW || (count > 1 && count >= rows->count);
    if (clr_line_is_labelled(first)) return false;
    return (first->numbers > 1 && count > FEW) ||
           (rows->count == 1 && count > 1 && !rows->headings);
}

/* Looks for another table, of any width, among the lines from `line` to before `end`. */
static claret_status check_other_runs(const clr_rows *rows, const clr_line *line,
                                      const clr_line *end)
{
    for (; line < end; line++) {
        if (!line->numbers) continue;
        size_t count;
        const clr_line *last = clr_run_end(&count, rows->lines, line);
        if (is_table(rows, line, count)) {
            (void)clr_fail_at(line, "there are two tables, at lines %u:%u and %u:%u",
                              (unsigned)line->number, (unsigned)last->number,
                              (unsigned)rows->first->number, (unsigned)rows->last->number);
            return suggest_lines(rows, rows->last);
        }
        line = last;
    }
    return CLARET_OK;
}

/* For the line just below the last row, which is held to more than the rest of a footer. */
static bool continues_table(const clr_rows *rows, const clr_line *line)
{
    clr_span start = first_cell(rows, line).text;
    if (starts_like_row(rows, line)) return true;
    if (line->number == rows->lines->unended && clr_span_among(start, "n na i in")) return true;
    if (line->number != rows->last->number + 1 || clr_span_among(start, "end eof ```"))
        return false;
    if (!rows->numeric[0]) return true; /* a row cut off within its label is only text */
    bool cells_are_plain = rows->lines->separator != ' ' || rows->width == 1;
    return cells_are_plain && line->filled == rows->model->filled && has_letter(start) &&
           !clr_line_is_labelled(line);
}

static claret_status check_footer(const clr_rows *rows)
{
    const clr_line *end = rows->lines->items + rows->lines->count, *next = rows->last + 1;
    while (next < end && next->comment)
        next++;
    if (next == end) return CLARET_OK;
    if (resembles_row(rows, next) || has_row_label(rows, next)) return refuse_row(rows, next);
    for (const clr_line *line = next + 1; line < end; line++)
        if (resembles_row(rows, line)) return refuse_gap(rows, next, line);
    return continues_table(rows, next) ? refuse_row(rows, next) : check_other_runs(rows, next, end);
}

/* A comment among the rows is passed over, unless it looks like the start of a table. */
static claret_status check_comments(const clr_rows *rows)
{
    size_t count = 0;
    for (const clr_line *line = rows->first; line < rows->last; line++) {
        count += !line->comment;
        if (!line->comment) continue;
        bool starts =
            count <= FEW && !rows->headings && !line[1].comment &&
            (is_headings(rows, line) || (!has_fractions(rows->first) && has_fractions(line + 1)));
        if (starts || same_text(rows->headings, line))
            return clr_fail_at(line,
                               "the comment '%s' seems to start a table, but line %u is a row too; "
                               "the lines option can pick either part",
                               clr_excerpt_of(clr_span_trim(line->text)).text,
                               (unsigned)rows->first->number);
    }
    return CLARET_OK;
}

/* Under a column of labels, a row of totals fits as well as any. */
static claret_status check_total(const clr_rows *rows)
{
    const clr_line *last = rows->last;
    if (rows->count < 2 || !last->words) return CLARET_OK;
    clr_span label = first_cell(rows, last).text;
    if (label.length && label.at[label.length - 1] == ':') label.length--;
    if (clr_span_starts(label, "Grand ")) label = clr_span_after(label, strlen("Grand "));
    if (!clr_span_among(label, "total totals sum summe gesamt mean average")) return CLARET_OK;
    (void)clr_fail_at(last, "'%s' seems to sum up the other rows", clr_excerpt_of(last->text).text);
    return suggest_lines(rows, last - 1);
}

/* The last cell from its decimal mark on. */
static clr_span last_decimals(const clr_line *line)
{
    clr_span text = clr_span_trim(line->text);
    size_t start = text.length;
    while (start && strchr("0123456789eEdD+-", text.at[start - 1]))
        start--;
    return clr_span_after(text, start && text.at[start - 1] == '.' ? start : text.length);
}

/* A number cut short is still a number; it shows only where all the others have one form. */
static claret_status check_cut(const clr_rows *rows)
{
    if (rows->last->number != rows->lines->unended) return CLARET_OK;
    clr_span usual = last_decimals(rows->first);
    bool exponent = memchr(usual.at, '+', usual.length) || memchr(usual.at, '-', usual.length);
    if (rows->count < (exponent ? 3 : 16) || usual.length < 3) return CLARET_OK;
    for (const clr_line *line = rows->first; line < rows->last; line++)
        if (!line->comment && last_decimals(line).length != usual.length) return CLARET_OK;
    if (last_decimals(rows->last).length >= usual.length) return CLARET_OK;
    return clr_fail_at(rows->last,
                       "'%s' seems cut off, having fewer digits than the other rows and no line "
                       "end; add one if it is whole",
                       clr_excerpt_of(clr_span_trim(rows->last->text)).text);
}

/* Whether the line reads as numbers with decimal commas, two cells to each. `padded` is set by a
 * zero that an integer would not have. */
static bool pairs_up(bool *padded, const clr_rows *rows, const clr_line *line)
{
    clr_cells cells = clr_line_cells(rows->lines, line);
    clr_cell units, decimals;
    while (clr_cells_next(&cells, &units) && clr_cells_next(&cells, &decimals)) {
        const char *digits = decimals.text.at;
        if (clr_cell_kind(units) != CLR_CELL_WHOLE ||
            digits != units.text.at + units.text.length + 1 || !clr_is_digit(*digits) ||
            memchr(digits, '.', decimals.text.length))
            return false;
        *padded |=
            (digits[0] == '0' && clr_is_digit(digits[1])) || clr_span_starts(units.text, "-0");
    }
    return !line->words;
}

static bool heads_pairs(const clr_rows *rows, const clr_line *above)
{
    return above->number + 1 == rows->first->number && !above->numbers &&
           2 * (size_t)above->cells == rows->width;
}

/* "1,5" is two integers, unless the header or a zero says otherwise. */
static claret_status check_commas(const clr_rows *rows)
{
    if (rows->lines->separator != ',' || rows->headings || rows->width % 2) return CLARET_OK;
    bool doubt = rows->first != rows->lines->items && heads_pairs(rows, rows->first - 1);
    for (const clr_line *line = rows->first; line <= rows->last; line++)
        if (!line->comment && !pairs_up(&doubt, rows, line)) return CLARET_OK;
    if (!doubt) return CLARET_OK;
    return clr_fail_at(
        rows->first,
        "a comma in '%s' may part columns or mark decimals; set the separator option "
        "or the decimal option to ','",
        clr_excerpt_of(rows->first->text).text);
}

claret_status clr_rows_check(const clr_rows *rows, const claret_load_options *options)
{
    if (!options->separator && !options->decimal) CLR_TRY(check_commas(rows));
    CLR_TRY(check_line_above(rows));
    CLR_TRY(check_lookalikes_above(rows));
    CLR_TRY(check_other_runs(rows, rows->lines->items, rows->first));
    CLR_TRY(check_footer(rows));
    for (const clr_line *line = rows->first; line <= rows->last; line++)
        if (!line->comment && line->cells < rows->width) return clr_rows_refuse(rows, line);
    if (!options->first_line) CLR_TRY(check_comments(rows));
    if (options->last_line) return CLARET_OK;
    CLR_TRY(check_total(rows));
    return check_cut(rows);
}
