/* Splits a text into lines, chooses the separator, and notes what kind of cells each line has. */
#include "io/text/lines.h"

#include "base/alloc.h"
#include "memory/pressure.h"

/* In order of preference: a semicolon or tab is seldom in a row by chance, and a comma may be. */
static const char separators[] = ";\t,| ";
enum { TAB = 1, SPACE = 4, SEPARATORS = 5, MOST_VOTERS = 4096, LONG_HEADER = 256 };
enum { WIDEST_PADDING = 128 };

clr_line clr_line_measure(clr_text_span text, char separator)
{
    clr_line line = {.text = text, .separator = separator};
    clr_cells cells = clr_line_cells(&line);
    for (clr_cell cell; clr_cells_next(&cells, &cell);) {
        unsigned kind = clr_cell_kind(cell);
        line.cells++;
        line.kinds |= kind;
        line.words += kind == CLR_CELL_WORD;
        line.wholes += kind == CLR_CELL_WHOLE;
        if (cell.text.length || (line.cells == 1 && cells.done)) line.filled = line.cells;
        if (!(kind & CLR_CELL_NUMBER)) continue;
        line.numbers++;
        line.padded |= line.cells % 2
                           ? cell.text.length == 2 && clr_text_span_starts(cell.text, "-0")
                           : *cell.text.at == '0' && clr_is_digit(cell.text.at[1]);
        line.pattern = (line.pattern + line.cells) * 2654435761U;
    }
    line.pattern ^= line.filled;
    return line;
}

bool clr_line_is_setting(const clr_line *line)
{
    bool letters = false;
    for (size_t i = 0; i < line->text.length; i++) {
        char c = line->text.at[i];
        bool in_time = c == ':' && i && clr_is_digit(line->text.at[i - 1]) &&
                       i + 1 < line->text.length && clr_is_digit(line->text.at[i + 1]);
        if (c == ':' || c == '=') return letters && !in_time;
        if (strchr(",;\t", c) || (clr_is_digit(c) && !letters)) return false;
        letters |= clr_is_letter(c);
    }
    return false;
}

size_t clr_line_weight(const clr_line *line)
{
    size_t numbers = CLR_MIN(line->numbers, 3);
    return numbers * (!line->words ? 64 : clr_line_is_setting(line) ? 1 : 16);
}

static bool is_comment(clr_text_span text, const char *marks)
{
    return strchr(marks ? marks : "#%!/", *text.at) && !clr_starts_with_sheet_error(text) &&
           (*text.at != '/' || clr_text_span_starts(text, "//"));
}

/* A # is part of a cell when a digit or a separator follows, as in "sample #3,1.5". */
static clr_line measure_before_remark(clr_text_span text, char separator, const char *marks)
{
    const char *mark = marks && !strchr(marks, '#') ? NULL : memchr(text.at, '#', text.length);
    if (!mark || mark == text.at) return clr_line_measure(text, separator);
    clr_text_span before = {text.at, (size_t)(mark - text.at)};
    clr_text_span remark = clr_text_span_after(text, before.length);
    bool quoted = clr_text_span_has(before, '"') && clr_text_span_has(remark, '"');
    bool in_cell = !clr_is_blank(mark[-1]) || (remark.length > 1 && clr_is_digit(mark[1])) ||
                   clr_starts_with_sheet_error(remark) || quoted ||
                   (separator != ' ' && clr_text_span_has(remark, separator));
    return clr_line_measure(in_cell ? text : before, separator);
}

/* Zeros may pad a word, as in a header of fixed fields; anywhere else they stand for lost data. */
static bool has_lost_bytes(clr_text_span line, bool ended)
{
    const char *zero = memchr(line.at, '\0', line.length);
    if (!zero) return false;
    clr_text_span before = {line.at, (size_t)(zero - line.at)};
    return !ended || !clr_text_span_has_letter(before) ||
           memmem(line.at, line.length, (char[WIDEST_PADDING]){0}, WIDEST_PADDING);
}

static claret_status add_line(clr_lines *lines, clr_text_span text, size_t number,
                              const char *marks)
{
    if (clr_text_span_starts(text, "\xEF\xBB\xBF")) text = clr_text_span_after(text, 3);
    clr_text_span trimmed = clr_text_span_trim(text);
    if (!trimmed.length) return CLARET_OK;
    if (number >= UINT32_MAX || text.length >= UINT32_MAX)
        return clr_fail(CLARET_ERROR_LIMIT, "a table has under 2^32 lines, each under 4 GiB");
    if (has_lost_bytes(text, number != lines->unended))
        return clr_fail(CLARET_ERROR_FORMAT,
                        "line %zu holds binary data: the file is damaged, or is not .npy, .npz or "
                        "text",
                        number);
    if (lines->count == lines->capacity) /* which doubles */
        CLR_TRY(
            clr_make_host_room(lines->count * sizeof *lines->items, "the table's further lines"));
    CLR_TRY(clr_reserve(&lines->items, &lines->capacity, lines->count + 1, sizeof *lines->items));
    lines->items[lines->count++] =
        (clr_line){.text = text, .number = (uint32_t)number, .comment = is_comment(trimmed, marks)};
    return CLARET_OK;
}

/* Text that was converted twice ends its lines with CR CR LF. */
static size_t line_end_length(const char *at)
{
    if (*at != '\r') return *at == '\n';
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 1;
}

/* Where the cell that this quote opens is closed, perhaps on a later line. A stray quote must not
 * swallow rows, so the cell takes in no line that starts like a number. */
static const char *closing_quote(const char *open, size_t *line_ends)
{
    size_t count = 0;
    for (const char *at = open + 1; !strchr(",;\t", open[1]) && *at; at++) {
        size_t end = line_end_length(at);
        if (end && strchr("0123456789+-.", at[end + strspn(at + end, " \t")])) break;
        if (end) count++, at += end - 1;
        if (*at != '"' || *++at == '"') continue;
        if (!strchr(",;\t\r\n", *at)) break;
        *line_ends += count;
        return at - 1;
    }
    return open;
}

/* The text ends in a NUL, and may hold others. */
static claret_status split(clr_lines *lines, clr_text_span text, const claret_load_options *options)
{
    const char *at = text.at,
               *end = at + text.length - (text.length && text.at[text.length - 1] == '\x1A');
    size_t last = options->last_line ? options->last_line : SIZE_MAX;
    for (size_t number = 1; at < end && number <= last; number++) {
        const char *start = at;
        size_t first = number;
        for (; (at += strcspn(at, "\r\n\"")) < end && !line_end_length(at); at++)
            if (*at == '"' && (at == start || strchr(",;\t", at[-1])) && *start != '#')
                at = closing_quote(at, &number);
        at = CLR_MIN(at, end);
        if (at == end) lines->unended = (uint32_t)first;
        if (first >= options->first_line)
            CLR_TRY(add_line(lines, (clr_text_span){start, (size_t)(at - start)}, first,
                             options->comments));
        at += line_end_length(at);
    }
    return CLARET_OK;
}

/* The first separator that leaves only numbers, or else the first that leaves any. */
static size_t best_reading(clr_line *best, clr_text_span text, const claret_load_options *options)
{
    size_t choice = SPACE;
    *best = (clr_line){0};
    for (size_t i = 0; i < SEPARATORS; i++) {
        if (i != SPACE && !clr_text_span_has(text, separators[i])) continue;
        if (separators[i] == options->decimal && !clr_text_span_has(text, '"')) continue;
        clr_line line = measure_before_remark(text, separators[i], options->comments);
        if (!line.numbers || (line.words && best->numbers)) continue;
        *best = line;
        choice = i;
        if (!line.words) break;
    }
    return choice;
}

/* The separator of most rows. Tabs that only indent or line up the columns are spaces: every row
 * then has as many numbers as there are headings, and gaps that are alike or change its length. */
static char elect_separator(const clr_lines *lines, const claret_load_options *options)
{
    size_t votes[SEPARATORS] = {0}, headings = 0, winner = SPACE;
    size_t stride = lines->count / MOST_VOTERS + 1;
    clr_line last = {0}, line;
    bool aligned = true, gaps = false;
    for (size_t i = 0; i < lines->count; i += i < LONG_HEADER ? 1 : stride) {
        size_t choice = best_reading(&line, lines->items[i].text, options);
        if (!line.numbers) headings = clr_line_measure(lines->items[i].text, '\t').words;
        if (!lines->items[i].comment) votes[choice] += clr_line_weight(&line);
        if (choice != TAB || lines->items[i].comment || clr_line_is_setting(&line)) continue;
        gaps |= line.numbers < line.filled;
        aligned &= !line.words && headings <= line.numbers &&
                   (!last.cells || (line.numbers == last.numbers &&
                                    (line.pattern == last.pattern || line.cells != last.cells)));
        last = line;
    }
    for (size_t i = SPACE; i-- > 0;)
        if (votes[i] && votes[i] >= votes[winner]) winner = i;
    return separators[winner == TAB && aligned && gaps ? SPACE : winner];
}

/* In a table of tabs, a row may be parted by spaces instead. */
static clr_line measure(clr_text_span text, char separator, const claret_load_options *options)
{
    clr_line line = measure_before_remark(text, separator, options->comments);
    if (separator != '\t' || options->separator || !clr_text_span_has(text, ' ')) return line;
    if (line.cells > 1 && (!line.words || clr_is_letter(*text.at))) return line;
    clr_line spaced = measure_before_remark(text, ' ', options->comments);
    return line.cells == 1 || !spaced.words ? spaced : line;
}

claret_status clr_lines_read(clr_lines *lines, clr_text_span text,
                             const claret_load_options *options)
{
    *lines = (clr_lines){.separator = options->separator};
    CLR_TRY(split(lines, text, options));
    if (!lines->separator) lines->separator = elect_separator(lines, options);
    size_t kept = 0;
    for (const clr_line *old = lines->items; old < lines->items + lines->count; old++) {
        clr_line line = *old;
        line.separator = lines->separator;
        if (!old->comment) line = measure(old->text, lines->separator, options);
        line.number = old->number;
        if (line.comment || line.filled || options->missing) lines->items[kept++] = line;
    }
    lines->count = kept;
    return CLARET_OK;
}
