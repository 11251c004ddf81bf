/* A text table with some columns replaced or added, and every other byte as it was. */
#ifndef CLR_IO_REWRITE_H
#define CLR_IO_REWRITE_H

#include "io/text/print.h"

/* An array replaces the column of its name, or goes after the last; an unnamed one replaces all. */
CLARET_MUST_USE claret_status clr_table_rewrite(FILE *stream, const claret_file *file,
                                                const clr_named_array *arrays, size_t count);

#endif
