/* Converts a text file from UTF-16, if that is its encoding. */
#include "io/text/decode.h"

#include "base/alloc.h"

#include <iconv.h>

const char *clr_wide_encoding(clr_text_span bytes)
{
    if (bytes.length < 2) return NULL;
    if (clr_text_span_starts(bytes, "\xFF\xFE") || (bytes.at[0] && !bytes.at[1])) return "UTF-16LE";
    if (clr_text_span_starts(bytes, "\xFE\xFF") || (!bytes.at[0] && bytes.at[1])) return "UTF-16BE";
    return NULL;
}

claret_status clr_recode(clr_text *out, const char *to, clr_text_span bytes, const char *from)
{
    size_t room = 2 * bytes.length, left = bytes.length;
    CLR_TRY(clr_reserve(&out->data, &out->capacity, room + 1, 1));
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "iconv cannot convert %s to %s here", from, to);
    char *in = (char *)bytes.at, *end = out->data;
    iconv(converter, &in, &left, &end, &room);
    iconv_close(converter);
    *end = '\0';
    out->length = (size_t)(end - out->data);
    if (!left) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT, "byte %zu is not %s: the file is damaged, or is not text",
                    bytes.length - left, from);
}
