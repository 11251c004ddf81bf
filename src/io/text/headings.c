/* Finds the line that names a text table's columns, and turns its cells into names. */
#include "io/text/headings.h"

enum { MOST_LINES_BELOW = 3 };

static bool starts_with_bracket(clr_text_span text)
{
    return text.length && (*text.at == '(' || *text.at == '[');
}

clr_text_span clr_heading_name(clr_text_span heading)
{
    size_t end = 0;
    while (end < heading.length && !strchr("([", heading.at[end]))
        end++;
    clr_text_span name = clr_text_span_trim((clr_text_span){heading.at, end});
    if (!clr_is_identifier(name.at, name.length)) name.length = 0;
    return name;
}

/* Without a comment's mark, and without the label in "# columns: q I". */
static clr_text_span body_of(const clr_line *line)
{
    clr_text_span text = line->comment ? clr_text_span_trim(line->text) : line->text;
    for (const char *mark = text.at; line->comment && text.length && *text.at == *mark;)
        text = clr_text_span_after(text, 1);
    const char *colon = memchr(text.at, ':', text.length);
    clr_text_span label = {text.at, colon ? (size_t)(colon - text.at) : 0};
    bool names_follow = clr_text_span_among(clr_text_span_trim(label), "columns fields");
    return names_follow ? clr_text_span_after(text, label.length + 1) : text;
}

/* Counts up to the last heading that is not empty, or to `width`; 0 when the cells are no headings.
 * Between spaces, a bracketed unit belongs to the word before it. */
static size_t split_by(clr_cell *headings, const clr_line *line, char separator, size_t width)
{
    clr_cells cells = {.rest = body_of(line), .separator = separator};
    size_t count = 0;
    bool named = false, worded = true;
    for (clr_cell cell; clr_cells_next(&cells, &cell);) {
        if (count && separator == ' ' && starts_with_bracket(cell.raw)) continue;
        if (count >= width && !cell.text.length) continue;
        bool quoted = cell.raw.length != cell.text.length;
        bool word = clr_text_span_has_letter(cell.text) && !clr_cell_is_spoilt(cell);
        bool name = clr_heading_name(cell.text).length || (quoted && line->comment);
        char last = (char)(cell.raw.length ? cell.raw.at[cell.raw.length - 1] : 0);
        bool label = !count && (last == ':' || last == '=');
        bool torn = !quoted && separator != line->separator && clr_text_span_has(cell.text, '"');
        if (label || torn || (!name && (clr_cell_kind(cell) & CLR_CELL_NUMBER))) return 0;
        named |= name || (quoted && word);
        worded &= word;
        if (headings && count < width) headings[count] = cell;
        count++;
    }
    return named || (worded && count > 1) ? count : 0;
}

char clr_headings_split(clr_cell *headings, const clr_line *line, size_t width)
{
    /* People type headings with other separators than their program puts in the rows. */
    char own = line->separator;
    bool loose = line->comment || own == ' ' || own == '\t';
    const char tries[] = {(char)(own == ' ' ? ',' : own), ',', '\t', ' '};
    for (size_t i = 0; i < (loose ? sizeof tries : 1); i++)
        if (split_by(NULL, line, tries[i], width) == width)
            return (char)(split_by(headings, line, tries[i], width) ? tries[i] : 0);
    return 0;
}

size_t clr_headings_count(const clr_line *line)
{
    for (const char *separator = "\t, "; *separator; separator++) {
        size_t count = split_by(NULL, line, *separator, 0);
        if (*separator == ' ') return line->comment || count == 1 ? count : 0;
        if (count > 1) return count;
    }
    return 0;
}

static bool is_unit(clr_text_span text)
{
    return !clr_heading_name(text).length ||
           clr_text_span_among(text,
                               "s ms us ns ps sec min h m km cm mm um nm a angstrom g kg mg k c "
                               "degc v mv kv ma ua na w mw kw j ev kev mev hz khz mhz ghz pa kpa "
                               "mpa bar mbar n ohm l ml mol deg rad counts cts cps au arb db ppm "
                               "rpm");
}

/* Also true of a rule, such as "-----". */
static bool holds_only_units(const clr_line *line)
{
    clr_cells cells = {.rest = body_of(line), .separator = line->separator};
    for (clr_cell cell; clr_cells_next(&cells, &cell);)
        if (!is_unit(cell.text)) return false;
    return line->words || line->comment;
}

const clr_line *clr_headings_find(const clr_lines *lines, const clr_line *row, size_t width)
{
    const clr_line *found = NULL;
    for (size_t at = (size_t)(row - lines->items), up = 0; at-- && up <= MOST_LINES_BELOW; up++) {
        const clr_line *line = row - 1 - up;
        bool units = holds_only_units(line), passable = line->comment && at && !line[-1].comment;
        if ((!found || !units) && clr_headings_split(NULL, line, width)) found = line;
        /* A comment may stand between the rows and a line of headings. */
        if (!units && (found || !passable)) break;
    }
    return found;
}
