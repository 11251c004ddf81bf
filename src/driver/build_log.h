/* Makes the logs of all drivers' compilers read alike. */
#ifndef CLR_DRIVER_BUILD_LOG_H
#define CLR_DRIVER_BUILD_LOG_H

#include "base/text.h"

/* Appends `log`, with each place that ignores the #line directives of `text` put right. */
void clr_log_renumber(clr_text *out, const char *log, const char *text);
/* Removes, in place, the lines that a compiler prints for every program. */
void clr_log_drop_noise(char *log);

#endif
