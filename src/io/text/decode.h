/* Text in UTF-16. Other text needs no decoding: its digits, separators and line ends are ASCII. */
#ifndef CLR_IO_TEXT_DECODE_H
#define CLR_IO_TEXT_DECODE_H

#include "io/text/span.h"

/* iconv's name for the UTF-16 that the first character shows, or NULL. */
const char *clr_wide_encoding(clr_text_span bytes);
/* Fills the empty `out`, which the caller frees, also after a failure. */
CLARET_MUST_USE claret_status clr_recode(clr_text *out, const char *to, clr_text_span bytes,
                                         const char *from);

#endif
