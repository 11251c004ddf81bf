/* Numbers as the shortest text that reads back to the same value, in any locale. */
#ifndef CLR_IO_TEXT_DIGITS_H
#define CLR_IO_TEXT_DIGITS_H

#include <claret/dtype.h>

typedef struct clr_digits {
    char text[64];
} clr_digits;

/* For a bool, an integer, a float or a complex number: True, -3, 0.1, 2.0, 1e+20, nan, 1.0-2.0j. */
clr_digits clr_digits_of(const void *element, claret_dtype dtype);

#endif
