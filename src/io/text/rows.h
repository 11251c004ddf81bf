/* Which lines are the table: the longest run of lines with the same cells. */
#ifndef CLR_IO_TEXT_ROWS_H
#define CLR_IO_TEXT_ROWS_H

#include "io/text/lines.h"

typedef struct clr_rows {
    const clr_lines *lines;
    const clr_line *first, *end; /* comments may lie between; the last line is a row */
    const clr_line *model;       /* a row of the commonest pattern */
    const clr_line *headings;    /* or NULL */
    bool *numeric;               /* for each cell of the model */
    size_t count, width;
} clr_rows;

/* Free `numeric`, also after a failure. A file of headings alone has no rows, and no model. */
CLARET_MUST_USE claret_status clr_rows_find(clr_rows *rows, const clr_lines *lines);
/* Whether the line is as wide as the model, with no word where that has a number. */
bool clr_rows_fit(const clr_rows *rows, const clr_line *line);
/* The first column of such a wide line with a word in place of a number, counted from 1; or 0. */
size_t clr_rows_misfit(clr_cell *cell, const clr_rows *rows, const clr_line *line);

/* The last of the lines from `first` on that have its pattern, and how many they are. */
const clr_line *clr_run_end(size_t *count, const clr_lines *lines, const clr_line *first);

/* Fails at a line that could be read in two ways: as a row, and as something else. */
CLARET_MUST_USE claret_status clr_rows_check(const clr_rows *rows,
                                             const claret_load_options *options);

#endif
