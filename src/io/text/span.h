/* A stretch of a file's bytes, which need not end in a NUL. */
#ifndef CLR_IO_TEXT_SPAN_H
#define CLR_IO_TEXT_SPAN_H

#include "base/text.h"

#include <string.h>

typedef struct clr_text_span {
    const char *at;
    size_t length;
} clr_text_span;

/* The start of some text from a file, made safe to show in a message. */
typedef struct clr_excerpt {
    char text[80];
} clr_excerpt;

clr_excerpt clr_excerpt_of(clr_text_span text);

static inline bool clr_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool clr_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

bool clr_text_span_starts(clr_text_span span, const char *prefix);
/* Whether it is one of the lower-case, space-separated `words`, in any letter case. */
bool clr_text_span_among(clr_text_span span, const char *words);
/* Any character past ASCII counts as one. */
bool clr_text_span_has_letter(clr_text_span span);
/* Without blanks at either end. */
clr_text_span clr_text_span_trim(clr_text_span span);

static inline clr_text_span clr_text_span_after(clr_text_span span, size_t count)
{
    return (clr_text_span){span.at + count, span.length - count};
}

static inline bool clr_text_span_has(clr_text_span span, char c)
{
    return memchr(span.at, c, span.length) != NULL;
}

#endif
