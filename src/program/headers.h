/* Headers for device code that the library carries, such as <claret/random.cl>. */
#ifndef CLR_PROGRAM_HEADERS_H
#define CLR_PROGRAM_HEADERS_H

#include "base/text.h"

/* Between one mention of this name and the next, a program's chosen precision leaves literals as
 * they are. */
#define CLR_EXACT_LITERALS "CLR_EXACT_LITERALS"

/* Appends the header, which guards itself. False when there is none of that name. */
bool clr_write_header(clr_text *out, const char *name, size_t length);

#endif
