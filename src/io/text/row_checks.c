/* A line that is left out must be something that no row can be, and a row must be nothing else.
 * A line that can be read in both ways is refused, with the option that settles it. */
#include "base/alloc.h"
#include "io/text/headings.h"
#include "io/text/rows.h"

/* More equal lines of numbers than this are a table, wherever they stand. */
enum { MOST_IN_HEADER = 8 };

static clr_cell first_cell(const clr_line *line)
{
    clr_cells cells = clr_line_cells(line);
    clr_cell cell = {.text = line->text};
    clr_cells_next(&cells, &cell);
    return cell;
}

/* Whole numbers beside a table of fractions are counts and flags, rather than data. */
static bool holds_counts(const clr_rows *rows, const clr_line *line)
{
    const clr_line *model = rows->model, *last = rows->end - 1;
    return line->wholes == line->numbers &&
           model->wholes + last->wholes < model->numbers + last->numbers;
}

static bool is_under_headings(const clr_rows *rows, const clr_line *line, size_t width)
{
    return line > rows->lines->items && clr_headings_split(NULL, line - 1, width);
}

/* Whether numbers, sound or spoilt, are most of what it holds, whatever parts them. */
static bool is_numbers(const clr_line *line)
{
    if (line->comment || clr_line_is_setting(line)) return false;
    if (!line->words) return line->filled;
    ptrdiff_t lead = 0;
    for (size_t start = 0, end = 0; end <= line->text.length; end++) {
        if (end < line->text.length &&
            !strchr(line->text.at[start] == '(' ? " \t" : " \t,;|\"", line->text.at[end]))
            continue;
        clr_cell word = {.text = {line->text.at + start, end - start}};
        if (clr_cell_is_spoilt(word) || (clr_cell_kind(word) & CLR_CELL_NUMBER))
            lead++;
        else
            lead -= clr_text_span_has_letter(word.text) || clr_text_span_has(word.text, ':');
        start = end + 1;
    }
    return lead > 0;
}

/* As a row of "ERR,ERR" does, or one of Fortran's "**** ****". */
static bool repeats_one_word(const clr_line *line)
{
    clr_text_span word = first_cell(line).text;
    clr_cells cells = clr_line_cells(line);
    for (clr_cell cell; clr_cells_next(&cells, &cell);)
        if (cell.text.length != word.length || memcmp(cell.text.at, word.at, word.length) != 0)
            return false;
    return line->cells > 1 && (clr_text_span_has_letter(word) || clr_text_span_starts(word, "**"));
}

/* Whether text starts as the rows do, or has their width and a number. Between spaces, a title
 * such as "Run 42" has both by chance. */
static bool is_damaged_row(const clr_rows *rows, const clr_line *line)
{
    clr_cell own = first_cell(line), usual = first_cell(rows->model);
    bool dated = !rows->numeric[0] && own.text.length == usual.text.length && own.text.length &&
                 clr_is_digit(*own.text.at) && clr_is_digit(*usual.text.at);
    if (dated || clr_text_span_among(clr_text_span_trim(line->text), "- + . -.")) return true;
    if (!line->numbers)
        return line->filled == rows->width && repeats_one_word(line) &&
               (!rows->headings || line > rows->first);
    if (line == rows->headings || clr_line_is_setting(line)) return false;
    bool as_wide = line->filled == rows->model->filled;
    if (holds_counts(rows, line)) return as_wide && line->separator != ' ';
    return as_wide || (clr_cell_kind(own) & CLR_CELL_NUMBER);
}

static claret_status suggest_lines(const clr_rows *rows, const clr_line *last)
{
    clr_error_append("; mend the file, or set the lines option, such as %u:%u",
                     (rows->headings ? rows->headings : rows->first)->number, last->number);
    return CLARET_ERROR_FORMAT;
}

/* `other` could be a row, and `gap` is the line that keeps it out of the table, perhaps itself. */
static claret_status refuse(const clr_rows *rows, const clr_line *gap, const clr_line *other)
{
    clr_cell cell;
    size_t column = clr_rows_misfit(&cell, rows, gap);
    if (gap != other && !is_numbers(gap))
        clr_error_record("'%s' parts the table from the numbers at line %u, so it is a damaged row "
                         "or there are two tables",
                         CLR_QUOTE(gap), other->number);
    else if (column)
        clr_error_record("'%s' in column c%zu is not a number", clr_excerpt_of(cell.text).text,
                         column - 1);
    else
        clr_error_record("'%s' has %u cell%s, but the table's rows have %zu", CLR_QUOTE(gap),
                         gap->filled, gap->filled == 1 ? "" : "s", rows->width);
    clr_error_prefix("line %u: ", gap->number);
    return suggest_lines(rows, rows->end - 1);
}

/* Looks for another table, of any width, among the lines from `line` to before `end`. Names with a
 * number each are settings, unless they outweigh the table. */
static claret_status check_runs(const clr_rows *rows, const clr_line *line, const clr_line *end)
{
    for (size_t count; line < end; line++) {
        if (!line->numbers || clr_line_is_setting(line)) continue;
        const clr_line *first = line;
        line = clr_run_end(&count, rows->lines, first);
        bool headed = is_under_headings(rows, first, first->filled), longer = count >= rows->count;
        bool table = is_numbers(first)
                         ? count > MOST_IN_HEADER || longer || (headed && !first->words)
                         : longer && (headed || first > rows->first || rows->count == 1);
        if (count == 1 || !table) continue;
        (void)clr_fail_at(first, "there are two tables, one to line %u", line->number);
        return suggest_lines(rows, rows->end - 1);
    }
    return CLARET_OK;
}

static void read_first_numbers(double numbers[3], const clr_line *line)
{
    clr_cells cells = clr_line_cells(line);
    clr_numeral numeral;
    size_t count = 0;
    for (clr_cell cell; count < 3 && clr_cells_next(&cells, &cell);)
        if (clr_cell_numeral(&numeral, cell, '.')) numbers[count++] = clr_numeral_value(&numeral);
}

/* Whether it is "395" or "395 4", for that many rows of four. */
static bool states_size(const clr_rows *rows, const clr_line *line, size_t height)
{
    double numbers[3] = {0, (double)rows->width};
    if (line->filled > 2 || line->wholes != line->filled) return false;
    read_first_numbers(numbers, line);
    return numbers[0] == (double)height && numbers[1] == (double)rows->width;
}

/* Finds the end of the lines of numbers from `start`. They are an instrument's settings when they
 * stand under text, in several widths, and one of another width than the rows is all whole. */
static bool starts_settings(const clr_line **end, const clr_rows *rows, const clr_line *start)
{
    bool widths = false, counts = false;
    for (*end = start; *end < rows->first && is_numbers(*end); ++*end) {
        widths |= (*end)->filled != start->filled;
        counts |= (*end)->wholes == (*end)->filled && (*end)->filled != rows->width;
    }
    return start > rows->lines->items && widths && counts;
}

/* For any line above the rows; `settings` when it is among an instrument's. */
static bool could_be_row(const clr_rows *rows, const clr_line *line, bool settings)
{
    if (line->comment || clr_line_is_setting(line) || line == rows->headings) return false;
    if (line->numbers && clr_rows_fit(rows, line)) return !settings || !holds_counts(rows, line);
    if (states_size(rows, line, rows->count)) return false;
    bool near_width = line->filled <= rows->width + 1;
    const clr_line *next = line + 1;
    while (next->comment && next != rows->headings && is_numbers(line))
        next++;
    if (next == rows->first && is_numbers(line))
        return !settings || (near_width && line->filled != line[-1].filled);
    bool where_rows_start =
        line == rows->lines->items ? !rows->headings : is_under_headings(rows, line, rows->width);
    return where_rows_start && !settings && near_width && !holds_counts(rows, line) &&
           (clr_cell_kind(first_cell(line)) & CLR_CELL_NUMBER);
}

/* For the text just above the rows. Below a full line of headings, only units may stand. */
static bool could_be_first_row(const clr_rows *rows, const clr_line *line)
{
    clr_text_span label = first_cell(line).text;
    bool names = line == rows->headings;
    if (is_under_headings(rows, line, rows->width) && line[-1].words == rows->width) {
        bool labelled =
            !rows->numeric[0] && clr_text_span_has_letter(label) && !strchr("([", *label.at);
        if ((line->numbers && line->filled == rows->width) ||
            (labelled ? !names || line->separator != ' ' : names && repeats_one_word(line)))
            return !clr_line_is_setting(line);
    }
    /* A blank line sets "distance 14.5" apart, unless the rows have them too. */
    bool apart = line->number + 1 < rows->first->number && rows->count > 1 &&
                 rows->first[1].number == rows->first->number + 1;
    return is_damaged_row(rows, line) && !(apart && clr_heading_name(label).length);
}

static claret_status check_header(const clr_rows *rows)
{
    const clr_line *top = rows->lines->items, *above = NULL, *doubt = NULL, *gap = NULL;
    bool settings = false;
    for (const clr_line *line = top, *end = top; line < rows->first; line++) {
        if (line >= end) settings = starts_settings(&end, rows, line);
        if (line->comment) continue;
        if (doubt && above == doubt && clr_rows_fit(rows, doubt)) gap = line;
        if (could_be_row(rows, line, settings)) doubt = gap = line;
        above = line;
    }
    if (doubt) return refuse(rows, gap, doubt);
    if (above && !is_numbers(above) && could_be_first_row(rows, above))
        return refuse(rows, above, above);
    return check_runs(rows, top, rows->first);
}

/* For the text just below the rows: a last row may have been cut off, or be all words. */
static bool could_be_last_row(const clr_rows *rows, const clr_line *line)
{
    clr_text_span text = clr_text_span_trim(line->text);
    if (is_damaged_row(rows, line)) return true;
    if (line->number > rows->end[-1].number + 1 || clr_text_span_among(text, "end eof ```"))
        return false;
    if (!rows->numeric[0] || (line->number == rows->lines->unended && text.length < 4)) return true;
    return (line->separator != ' ' || rows->width == 1) && line->filled == rows->model->filled &&
           clr_text_span_has_letter(text) && !clr_line_is_setting(line);
}

static claret_status check_footer(const clr_rows *rows)
{
    const clr_line *end = rows->lines->items + rows->lines->count, *next = NULL;
    for (const clr_line *line = rows->end; line < end; line++) {
        if (!next && !line->comment) next = line;
        bool fits = line->numbers && clr_rows_fit(rows, line) && !clr_line_is_setting(line);
        if (next && (fits || is_numbers(line))) return refuse(rows, next, line);
    }
    if (next && could_be_last_row(rows, next)) return refuse(rows, next, next);
    return check_runs(rows, rows->end, end);
}

/* Whether a comment among the rows is written as the table's own headings are, or would be. */
static bool heads_a_table(const clr_rows *rows, const clr_line *line)
{
    const clr_line *headings = rows->headings;
    char separator = clr_headings_split(NULL, line, rows->width);
    if (line[-1].number + 1 < line->number)
        return separator || (rows->first > rows->lines->items && rows->first[-1].comment);
    if (separator != ' ') return separator;
    if (headings)
        return headings->comment && clr_headings_split(NULL, headings, rows->width) == ' ';
    return clr_is_blank(line->separator) ||
           (line == rows->first + 1 && holds_counts(rows, line - 1));
}

static claret_status check_comments(const clr_rows *rows)
{
    const clr_line *line = rows->first, *end = rows->lines->items + rows->lines->count;
    while (line > rows->lines->items && line[-1].comment)
        line--;
    for (; line < end && (line < rows->end || line->comment); line++) {
        if (!line->comment) continue;
        clr_line unmarked = clr_line_measure(line->text, line->separator);
        bool labelled = !rows->numeric[0] && line->separator != ' ' && line > rows->first;
        bool row = labelled ? unmarked.cells == rows->model->cells
                            : unmarked.numbers && clr_rows_fit(rows, &unmarked);
        if (row || (line > rows->first && line < rows->end && heads_a_table(rows, line)))
            return clr_fail_at(
                line, "'%s' may be a comment, or %s; set the comments option to '%c', or %s",
                CLR_QUOTE(line), row ? "a row" : "start a table",
                *clr_text_span_trim(line->text).at,
                row ? "to none" : "the lines option to either part");
    }
    return CLARET_OK;
}

/* A first row of whole numbers above fractions may be headings such as pandas's 0,1,2 or a row of
 * years, the table's size, a title, or the last of an instrument's settings. */
static bool first_row_stands_out(const clr_rows *rows)
{
    const clr_line *first = rows->first, *last = rows->end - 1;
    if (clr_line_is_setting(first) && !clr_line_is_setting(rows->model)) return true;
    if (rows->headings || first->wholes < first->numbers) return false;
    if (!first->numbers) return first->words;
    bool fractions = false, uniform = true;
    for (const clr_line *line = first + 1; line <= last; line++) {
        fractions |= line->wholes < line->numbers;
        uniform &=
            !line->numbers || line->wholes == last->wholes || (line->kinds & CLR_CELL_MISSING);
    }
    double n[3] = {0, 1, 2};
    read_first_numbers(n, first);
    bool counting = n[0] == 0 && n[1] == 1 && n[2] == 2;
    bool even = first->numbers > 2 ? n[0] < n[1] && n[1] - n[0] == n[2] - n[1]
                                   : n[0] > 1 && n[1] == n[0] + 1;
    bool titled = first > rows->lines->items && !first[-1].comment;
    if (counting && !first_cell(first).text.length && first_cell(last).text.length) return true;
    if (!fractions) return false;
    if ((counting && first->numbers > 2) || (titled && is_numbers(first - 1))) return true;
    bool size = states_size(rows, first, rows->count - 1);
    return uniform && (counting || (rows->count > 2 &&
                                    (size || first->words || ((even || titled) && !last->wholes))));
}

/* How many characters follow the last decimal mark. */
static size_t count_last_decimals(const clr_line *line)
{
    clr_text_span text = clr_text_span_trim(line->text);
    size_t start = text.length;
    while (start > 1 && strchr("0123456789eEdD+-", text.at[start - 1]))
        start--;
    return start && strchr(line->separator == ',' ? "." : ".,", text.at[start - 1])
               ? text.length - start
               : 0;
}

/* Under a column of labels, a total fits as well as any row. A number that is cut short is still a
 * number, and shows where all the others have one form. */
static const char *last_row_doubt(const clr_rows *rows)
{
    const clr_line *line = rows->first, *last = rows->end - 1;
    clr_text_span label = first_cell(last).text;
    if (clr_text_span_starts(label, "Grand ")) label = clr_text_span_after(label, strlen("Grand "));
    if (last != line && (clr_text_span_among(label, "total totals sum summe gesamt mean average") ||
                         (clr_line_is_setting(last) && !clr_line_is_setting(rows->model))))
        return "to sum up the other rows";
    size_t usual = count_last_decimals(line);
    if (last->number != rows->lines->unended || rows->count < (usual < 8 ? 16 : 3)) return NULL;
    while (line < last && (line->comment || count_last_decimals(line) == usual))
        line++;
    bool cut = line == last && usual > 2 && count_last_decimals(last) < usual;
    return cut ? "cut off, having fewer digits than the other rows and no line end" : NULL;
}

/* Without headings to count the columns, a comma may be within a number: "1,5" is two integers
 * only if no zero, space or line above says otherwise. So may a space, as in "1 234,5". */
static bool has_two_widths(const clr_rows *rows)
{
    const clr_line *first = rows->first, *model = rows->model;
    char separator = rows->lines->separator;
    if (rows->headings || !strchr(",\t ", separator)) return false;
    clr_line other = clr_line_measure(first->text, separator == ' ' ? ';' : ' ');
    bool alike = other.pattern == clr_line_measure(rows->end[-1].text, other.separator).pattern;
    bool commas = alike && (other.kinds & (CLR_CELL_COMMA | CLR_CELL_UNSURE_COMMA));
    if (separator == '\t') return alike && !model->words && other.numbers > model->numbers;
    if (separator == ' ') return commas && rows->width > 1;
    if (commas && other.cells > 1) return true;
    bool sign = first > rows->lines->items && first[-1].number + 1 == first->number &&
                !first[-1].comment && is_under_headings(rows, first, rows->width / 2);
    for (const clr_line *line = first; line < rows->end && !sign; line++)
        sign = line->padded;
    return sign && rows->width % 2 == 0 &&
           (model->wholes == rows->width || (other.numbers && other.cells == 1));
}

claret_status clr_rows_check(const clr_rows *rows, const claret_load_options *options)
{
    if (!rows->count) return CLARET_OK;
    const clr_line *first = rows->first, *last = rows->end - 1;
    bool commas = rows->lines->separator == ',';
    if (!options->separator && !(commas && options->decimal) && has_two_widths(rows))
        return clr_fail_at(
            first,
            "a %s in '%s' may part columns or be within a number; set the separator option%s",
            commas ? "comma" : "space", CLR_QUOTE(first),
            commas ? " or the decimal option to ','" : "");
    CLR_TRY(check_header(rows));
    CLR_TRY(check_footer(rows));
    for (const clr_line *line = first; line <= last; line++)
        if (!line->comment && line->cells < rows->width) return refuse(rows, line, line);
    if (!options->comments) CLR_TRY(check_comments(rows));
    if (options->first_line != first->number && first_row_stands_out(rows))
        return clr_fail_at(first,
                           "'%s' may be a row, or head the table; set the lines option to %u: to "
                           "read it, or to %u: to leave it out",
                           CLR_QUOTE(first), first->number, first->number + 1);
    const char *doubt = options->last_line == last->number ? NULL : last_row_doubt(rows);
    if (!doubt) return CLARET_OK;
    (void)clr_fail_at(last, "'%s' seems %s, unless the lines option ends there", CLR_QUOTE(last),
                      doubt);
    return suggest_lines(rows, last - 1);
}
