/* The cells of one line of a table, and the numbers in them. */
#ifndef CLR_IO_TEXT_CELL_H
#define CLR_IO_TEXT_CELL_H

#include "io/text/span.h"

typedef struct clr_cell {
    clr_text_span text; /* without its quotes and surrounding space */
    clr_text_span raw;  /* with its quotes */
    bool spaced_groups; /* a plain space in it may part thousands */
} clr_cell;

/* An iterator over the cells of a line. Initialise it as {line, separator}. */
typedef struct clr_cells {
    clr_text_span rest;
    char separator;
    bool done;
} clr_cells;

bool clr_cells_next(clr_cells *cells, clr_cell *cell);

/* What a cell holds. These are bits, so that they can be gathered over a line. */
enum {
    CLR_CELL_EMPTY = 1,
    CLR_CELL_ABSENT = 2, /* NA and its like */
    CLR_CELL_WORD = 4,
    CLR_CELL_WHOLE = 8,         /* an integer, with no point or comma */
    CLR_CELL_REAL = 16,         /* 1e3, nan, 1.234: read with a point, but no proof of one */
    CLR_CELL_POINT = 32,        /* a number only if the decimal mark is a point */
    CLR_CELL_COMMA = 64,        /* only if it is a comma */
    CLR_CELL_UNSURE_COMMA = 128 /* 1,234 */
};

enum {
    CLR_CELL_MISSING = CLR_CELL_EMPTY | CLR_CELL_ABSENT,
    CLR_CELL_NUMBER =
        CLR_CELL_WHOLE | CLR_CELL_REAL | CLR_CELL_POINT | CLR_CELL_COMMA | CLR_CELL_UNSURE_COMMA
};

unsigned clr_cell_kind(clr_cell cell);
/* Whether a cell that is a word looks like a damaged number, as 0.1x, 1.2.3 and #DIV/0! do. */
bool clr_cell_is_spoilt(clr_cell cell);
/* Whether the text starts with #N/A, #DIV/0! or their like, which is no comment. */
bool clr_starts_with_sheet_error(clr_text_span text);

/* A number as C spells it. The longest is a float64 written out in full. */
typedef struct clr_numeral {
    size_t length, decimals;
    bool whole;
    char text[1100 + 8]; /* eight NULs follow it, so that it can be read by words */
} clr_numeral;

/* False when the cell is no number with this decimal mark. */
bool clr_cell_numeral(clr_numeral *numeral, clr_cell cell, char decimal);
/* Gives the float64 that is nearest to the number. */
double clr_numeral_value(const clr_numeral *numeral);

#endif
