/* A text as lines of cells: which separator it uses, and what each line holds. */
#ifndef CLR_IO_TEXT_LINES_H
#define CLR_IO_TEXT_LINES_H

#include "io/text/cell.h"

#include <claret/io.h>

typedef struct clr_line {
    clr_text_span text; /* without a remark at its end */
    uint32_t number;
    uint32_t cells, filled; /* all, and up to the last that is not empty */
    uint32_t numbers, wholes, words;
    uint32_t pattern; /* a hash of `filled`, and of where the numbers are */
    uint8_t kinds;    /* of all its cells */
    char separator;   /* the table's; a table of tabs may have lines of spaces */
    bool padded;      /* a pair of its cells has a zero that integers would not: 1,05 or -0,5 */
    bool comment;     /* then the counts are zero */
} clr_line;

/* Blank lines are left out, and so are bare separators unless empty cells are wanted. */
typedef struct clr_lines {
    clr_line *items;
    size_t count, capacity;
    char separator;
    uint32_t unended; /* the number of a last line that has no line end */
} clr_lines;

/* The lines point into `text`. Free `items`, also after a failure. */
CLARET_MUST_USE claret_status clr_lines_read(clr_lines *lines, clr_text_span text,
                                             const claret_load_options *options);

clr_line clr_line_measure(clr_text_span text, char separator);
/* Whether it starts like "Wavelength: 6" or "T = 300". */
bool clr_line_is_setting(const clr_line *line);
/* How strongly the line suggests a row of a table; 0 when it has no number. */
size_t clr_line_weight(const clr_line *line);

static inline clr_cells clr_line_cells(const clr_line *line)
{
    return (clr_cells){.rest = line->text, .separator = line->separator};
}

#define CLR_QUOTE(line) clr_excerpt_of(clr_text_span_trim((line)->text)).text

/* Records a format error that starts with the line's number. */
#define clr_fail_at(line, ...)                                                                     \
    (clr_error_record(__VA_ARGS__), clr_error_prefix("line %u: ", (line)->number),                 \
     CLARET_ERROR_FORMAT)

#endif
