#include "io/lines.h"

#include "base/alloc.h"
#include "runtime/pressure.h"

#include <string.h>

/* In order of preference: a semicolon or tab is seldom in a row by chance, and a comma may be. */
static const char separators[] = ";\t, ";
enum { TAB = 1, SPACE = 3, SEPARATORS = 4, MOST_VOTERS = 4096 };

clr_line clr_line_measure(clr_span text, char separator)
{
    clr_line line = {.text = text};
    clr_cells cells = {.rest = text, .separator = separator};
    for (clr_cell cell; clr_cells_next(&cells, &cell);) {
        unsigned kind = clr_cell_kind(cell);
        line.cells++;
        line.kinds |= kind;
        line.words += kind == CLR_CELL_WORD;
        if (kind != CLR_CELL_EMPTY) line.filled = line.cells;
        if (!(kind & CLR_CELL_NUMBER)) continue;
        line.numbers++;
        line.pattern = (line.pattern + line.cells) * 2654435761U;
    }
    line.pattern ^= line.filled;
    return line;
}

bool clr_line_is_labelled(const clr_line *line)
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
    if (!line->words) return (size_t)line->numbers * 64;
    return (size_t)line->numbers * (clr_line_is_labelled(line) ? 1 : 16);
}

static size_t comment_mark_length(clr_span text)
{
    if (clr_span_starts(text, "//")) return 2;
    if (!strchr("#%!", *text.at) || clr_starts_with_sheet_error(text)) return 0;
    size_t length = 1;
    while (length < text.length && text.at[length] == *text.at)
        length++;
    return length;
}

/* A # that a separator follows is taken for part of a cell, as in "sample #3,1.5". */
static clr_span without_remark(clr_span text, char separator)
{
    const char *mark = memchr(text.at, '#', text.length);
    if (!mark || mark == text.at) return text;
    clr_span before = {text.at, (size_t)(mark - text.at)};
    clr_span remark = clr_span_after(text, before.length);
    if ((mark[-1] != ' ' && mark[-1] != '\t') || clr_starts_with_sheet_error(remark) ||
        memchr(before.at, '"', before.length) ||
        (separator != ' ' && memchr(remark.at, separator, remark.length)))
        return text;
    return before;
}

static claret_status add_line(clr_lines *lines, clr_span text, size_t number)
{
    clr_span trimmed = clr_span_trim(text);
    if (!trimmed.length) return CLARET_OK;
    if (number >= UINT32_MAX || text.length >= UINT32_MAX)
        return clr_fail(CLARET_ERROR_LIMIT, "a table has under 2^32 lines, each under 4 GiB");
    if (lines->count == lines->capacity) /* which doubles */
        CLR_TRY(
            clr_make_host_room(lines->count * sizeof *lines->items, "the table's further lines"));
    CLR_TRY(clr_reserve(&lines->items, &lines->capacity, lines->count + 1, sizeof *lines->items));
    size_t mark = comment_mark_length(trimmed);
    lines->items[lines->count++] = (clr_line){.text = mark ? clr_span_after(trimmed, mark) : text,
                                              .number = (uint32_t)number,
                                              .comment = mark > 0};
    return CLARET_OK;
}

static claret_status split(clr_lines *lines, clr_span text, const claret_load_options *options)
{
    size_t last = options->last_line ? options->last_line : SIZE_MAX;
    for (size_t number = 1; text.length && number <= last; number++) {
        const char *end = memchr(text.at, '\n', text.length);
        clr_span line = {text.at, end ? (size_t)(end - text.at) : text.length};
        if (!end) lines->unended = (uint32_t)number;
        if (number >= options->first_line) CLR_TRY(add_line(lines, line, number));
        text = clr_span_after(text, line.length + (end != NULL));
    }
    return CLARET_OK;
}

/* The first separator that leaves only numbers, or else the first that leaves any. */
static size_t best_reading(clr_line *best, clr_span text, char decimal)
{
    size_t choice = SPACE;
    *best = (clr_line){0};
    for (size_t i = 0; i < SEPARATORS; i++) {
        char separator = separators[i];
        if (i != SPACE && !memchr(text.at, separator, text.length)) continue;
        if (separator == decimal && !memchr(text.at, '"', text.length)) continue;
        clr_line line = clr_line_measure(without_remark(text, separator), separator);
        if (!line.numbers || (line.words && best->numbers)) continue;
        *best = line;
        choice = i;
        if (!line.words) break;
    }
    return choice;
}

/* Tabs that line columns up come in varying numbers, unlike tabs around an empty cell. */
static bool tabs_align(const clr_line *a, const clr_line *b)
{
    return !a->words && !b->words && a->numbers == b->numbers && a->filled != b->filled &&
           a->cells != b->cells;
}

static char elect_separator(const clr_lines *lines, char decimal)
{
    size_t votes[SEPARATORS] = {0};
    clr_line previous = {0};
    bool aligned = false;
    for (size_t i = 0; i < lines->count; i += lines->count / MOST_VOTERS + 1) {
        if (lines->items[i].comment) continue;
        clr_line line;
        size_t choice = best_reading(&line, lines->items[i].text, decimal);
        votes[choice] += clr_line_weight(&line);
        if (choice != TAB) continue;
        aligned |= tabs_align(&previous, &line);
        previous = line;
    }
    size_t winner = SPACE;
    for (size_t i = SPACE; i-- > 0;)
        if (votes[i] && votes[i] >= votes[winner]) winner = i;
    return separators[winner == TAB && aligned ? SPACE : winner];
}

/* Excel's first line, such as "sep=;". */
static char declared_separator(const clr_lines *lines)
{
    if (!lines->count) return 0;
    clr_span text = lines->items[0].text;
    if (clr_span_starts(text, "\"")) text = clr_span_after(text, 1);
    if (text.length < 5 || !clr_span_among((clr_span){text.at, 4}, "sep=")) return 0;
    return (char)(strchr(";\t,|", text.at[4]) ? text.at[4] : 0);
}

static void measure_all(clr_lines *lines)
{
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        clr_line line = lines->items[i];
        if (!line.comment) {
            line = clr_line_measure(without_remark(line.text, lines->separator), lines->separator);
            line.number = lines->items[i].number;
        }
        if (line.cells == 1) line.filled = 1; /* "" alone is an empty cell, and no blank line */
        if (line.comment || line.filled) lines->items[kept++] = line;
    }
    lines->count = kept;
}

claret_status clr_lines_read(clr_lines *lines, clr_span text, const claret_load_options *options)
{
    *lines = (clr_lines){.separator = options->separator};
    CLR_TRY(split(lines, text, options));
    if (!lines->separator) lines->separator = declared_separator(lines);
    if (!lines->separator) lines->separator = elect_separator(lines, options->decimal);
    measure_all(lines);
    return CLARET_OK;
}
