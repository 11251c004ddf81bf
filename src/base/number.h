/* Text that ignores the process's locale. */
#ifndef CLR_BASE_NUMBER_H
#define CLR_BASE_NUMBER_H

#include <locale.h>

/* Puts this thread in the C locale, until the result is passed to uselocale. Elsewhere %g may write
 * a comma, and in Turkish "I" is not the capital of "i". */
locale_t clr_use_c_locale(void);

/* strtod, in the C locale. */
double clr_strtod(const char *text, char **end);

#endif
