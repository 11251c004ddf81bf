/* The device code of the special functions, of which a program gets only the parts that it calls.
 */
#ifndef CLR_PROGRAM_SPECIAL_H
#define CLR_PROGRAM_SPECIAL_H

#include "base/text.h"

#include <stdint.h>

/* A set of parts, each in float or in double. Sets are joined with |. */
typedef uint32_t clr_special_parts;

/* What `code` needs for the first claret_ function that it names; none if it names none. */
clr_special_parts clr_special_parts_for(const char *code, bool is_double);

/* Appends them for the library's kernels, after prelude.cl: on a CPU they take vectors. */
void clr_write_special_parts(clr_text *out, clr_special_parts wanted);

/* Appends <claret/special.cl>, which has every function, for single numbers. */
void clr_write_special_header(clr_text *out);

#endif
