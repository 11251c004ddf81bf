/* The stream that a save writes to: it compresses when asked, and stops when interrupted. */
#ifndef CLR_IO_OUTPUT_H
#define CLR_IO_OUTPUT_H

#include "base/file.h"
#include "io/text/span.h"
#include "runtime/wait.h"

/* The most bytes that a writer handles between two chances of an interrupt. */
enum { CLR_OUTPUT_STEP = 1 << 20 };

typedef struct clr_output {
    FILE *stream;
    clr_new_file file;
    struct z_stream_s *gzip; /* or NULL */
    clr_wait wait;
    size_t unsynced; /* bytes that are not yet on their way to the disk */
    int error;       /* errno of the first write that failed */
} clr_output;

/* `out` must stay where it is until it is closed. */
CLARET_MUST_USE claret_status clr_output_open(clr_output *out, const char *path, bool gzip);
/* False once the save has been interrupted. */
bool clr_output_goes_on(clr_output *out);
/* Replaces the old file if `status` and every write were good. Returns the first failure. */
CLARET_MUST_USE claret_status clr_output_close(clr_output *out, claret_status status);

/* After a signal has broken into a system call: runs the interrupt check at once. */
CLARET_MUST_USE claret_status clr_check_signal(void);

#endif
