/* A device's stored tuning. docs/reference/profiling.md describes the format. */
#ifndef CLR_PATTERNS_TUNING_FILE_H
#define CLR_PATTERNS_TUNING_FILE_H

#include "patterns/tuning/tuning.h"

#include <limits.h>

/* "" when there is no folder for it. */
void clr_tuning_file_path(char path[PATH_MAX], const claret_device *device, const char *shape);

/* Changes `tuning` only if the whole file is good. */
CLARET_MUST_USE claret_status clr_tuning_file_read(clr_tuning *tuning, bool *found,
                                                   const char *path, const claret_device *device);
/* Writes the values that differ from `built_in`. */
CLARET_MUST_USE claret_status clr_tuning_file_write(const char *path, const claret_device *device,
                                                    const clr_tuning *tuning,
                                                    const clr_tuning *built_in);

#endif
