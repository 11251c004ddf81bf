/* The line that names a table's columns. */
#ifndef CLR_IO_TEXT_HEADINGS_H
#define CLR_IO_TEXT_HEADINGS_H

#include "io/text/lines.h"

/* The separator by which the line is a heading for each of `width` columns, or 0. When there is
 * one, `headings`, unless NULL, gets them. */
char clr_headings_split(clr_cell *headings, const clr_line *line, size_t width);
/* The headings above `row`, past any units and rules; or NULL. */
const clr_line *clr_headings_find(const clr_lines *lines, const clr_line *row, size_t width);
/* How many columns the line heads when it is all that a file holds; 0 when it could be prose. */
size_t clr_headings_count(const clr_line *line);
/* The identifier in "q" or "q (1/A)"; otherwise empty. */
clr_text_span clr_heading_name(clr_text_span heading);

#endif
