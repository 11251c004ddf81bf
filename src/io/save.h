/* What a save of whole arrays shares with one in parts. */
#ifndef CLR_IO_SAVE_H
#define CLR_IO_SAVE_H

#include "base/file.h"

#include <claret/io.h>

/* Fills in the format, and checks the options against it. */
CLARET_MUST_USE claret_status clr_save_options_read(claret_save_options *ours, const char *path,
                                                    const claret_save_options *options);
/* Puts "cannot write PATH" before the message of a failure. */
claret_status clr_blame_output(const char *path, claret_status status);

#endif
