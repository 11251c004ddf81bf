/* Unpacking a gzip file. */
#ifndef CLR_IO_GUNZIP_H
#define CLR_IO_GUNZIP_H

#include "io/text/span.h"

#define CLR_GZIP_MAGIC "\x1F\x8B"

/* Fills the empty `out`, which the caller frees, also after a failure. More than `limit` bytes are
 * a limit error. */
CLARET_MUST_USE claret_status clr_gunzip(clr_text *out, clr_text_span packed, uint64_t limit);

#endif
