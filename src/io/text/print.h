/* Arrays as text. */
#ifndef CLR_IO_TEXT_PRINT_H
#define CLR_IO_TEXT_PRINT_H

#include "base/error.h"

#include <claret/io.h>

typedef struct clr_named_array {
    const char *name;
    const claret_array *array;
} clr_named_array;

/* The elements in C order, for the caller to free; NULL after a failure. */
CLARET_MUST_USE claret_status clr_download_new(char **out, const claret_array *array);

/* The arrays side by side, under a line of names unless there is one array and its name is "". */
CLARET_MUST_USE claret_status clr_table_write(FILE *stream, const clr_named_array *arrays,
                                              size_t count, claret_file_format format);

#endif
