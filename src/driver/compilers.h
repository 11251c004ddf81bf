/* What particular drivers' compilers need to be given, so that all of them behave alike. */
#ifndef CLR_DRIVER_COMPILERS_H
#define CLR_DRIVER_COMPILERS_H

#include "base/hash.h"
#include "base/text.h"
#include "driver/capabilities.h"

/* A hash of the environment variables through which drivers take further compiler flags. */
clr_hash clr_compiler_environment(void);

/* Writes `text` to `source`, and changes that and `flags` as this device's compiler needs. */
CLARET_MUST_USE claret_status clr_adapt_to_compiler(clr_text *source, clr_text *flags,
                                                    const clr_capabilities *device,
                                                    const char *text);

/* Whether the log of a failed build shows a fault of the compiler that other flags avoid. If so,
 * this has changed the flags, in place. */
bool clr_mend_flags_for_retry(char *flags, const clr_capabilities *device, const char *log);
/* Does the same for an object's flags, after a link has failed. */
bool clr_mend_flags_for_linking(char *flags, const clr_capabilities *device);

#endif
