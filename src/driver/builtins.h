/* Declares only those of OpenCL C 1.2's built-in functions that a program names. A compiler that
 * otherwise parses a header of all 9,000 overloads spends most of a small program's build on it. */
#ifndef CLR_DRIVER_BUILTINS_H
#define CLR_DRIVER_BUILTINS_H

#include "base/text.h"

/* Adds every overload of each function that `text` names, all on one line. So a call means what it
 * does under the whole header, or else does not compile. False, with nothing added, if the text
 * seems to need one of the rarer functions, which are not known here. The device must have
 * float64 and 64-bit atomics, and no float16 arithmetic. */
bool clr_declare_builtins(clr_text *out, const char *text);

#endif
