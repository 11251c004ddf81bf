/* Text tables, parsed in host memory. */
#ifndef CLR_IO_TEXT_TABLE_H
#define CLR_IO_TEXT_TABLE_H

#include "io/text/rows.h"

typedef union clr_table_value {
    double real;
    int64_t integer;
    uint64_t natural;
} clr_table_value;

typedef struct clr_column {
    char *name, *heading;
    char *problem;      /* NULL when it has values */
    claret_dtype dtype; /* of the values: float64, or int64 or uint64 where that would round them */
    bool numeric;       /* false for text, and for no cells at all */
    bool whole;         /* written as integers */
    clr_table_value *values;
} clr_column;

typedef struct clr_text_table {
    clr_column *columns;
    size_t width, height;
    clr_table_value *values; /* column after column */
    /* How it is written, for writing it again. */
    clr_text_span text;
    const char *encoding; /* NULL unless the text is `decoded` */
    clr_text decoded;
    clr_lines lines;
    clr_rows rows;
    char decimal;
    bool unproven; /* no cell shows the decimal mark */
} clr_text_table;

/* A NUL follows the bytes, which the table goes on using. Free it, also after a failure. */
CLARET_MUST_USE claret_status clr_table_parse(clr_text_table *table, clr_text_span bytes,
                                              const claret_load_options *options);
void clr_table_free(clr_text_table *table);

/* The number of a row's line; in a table of no rows, that of its headings. */
uint32_t clr_table_line(const clr_text_table *table, size_t row);
/* The N of a name cN, or SIZE_MAX. */
size_t clr_position_in(const char *name);

/* Gives the dtype for the `count` columns from `first`. That is `real`, unless it would round their
 * integers. */
claret_dtype clr_table_dtype(const clr_text_table *table, size_t first, size_t count,
                             claret_dtype real);
/* Fills `out` with those columns in C order. A value that `dtype` cannot hold is an error. */
CLARET_MUST_USE claret_status clr_table_convert(void *out, const clr_text_table *table,
                                                size_t first, size_t count, claret_dtype dtype);

#endif
