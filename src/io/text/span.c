/* Small operations on a stretch of text that is given by its start and length. */
#include "io/text/span.h"

#include "base/alloc.h"

clr_excerpt clr_excerpt_of(clr_text_span text)
{
    clr_excerpt excerpt = {{0}};
    size_t length = CLR_MIN(text.length, sizeof excerpt.text - sizeof "...");
    while (length && length < text.length && (text.at[length] & 0xC0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text.at[i];
        excerpt.text[i] = (char)(c < ' ' || c == 0x7F ? ' ' : c);
    }
    if (length < text.length) memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}

bool clr_text_span_starts(clr_text_span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.length >= length && memcmp(span.at, prefix, length) == 0;
}

static bool equals_folded(clr_text_span span, const char *word)
{
    for (size_t i = 0; i < span.length; i++)
        if ((clr_is_letter(span.at[i]) ? span.at[i] | 0x20 : span.at[i]) != word[i]) return false;
    return true;
}

bool clr_text_span_among(clr_text_span span, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == span.length && equals_folded(span, words)) return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

clr_text_span clr_text_span_trim(clr_text_span span)
{
    while (span.length && clr_is_blank(*span.at))
        span = clr_text_span_after(span, 1);
    while (span.length && clr_is_blank(span.at[span.length - 1]))
        span.length--;
    return span;
}

bool clr_text_span_has_letter(clr_text_span span)
{
    for (size_t i = 0; i < span.length; i++)
        if (clr_is_letter(span.at[i]) || (span.at[i] & 0x80)) return true;
    return false;
}
