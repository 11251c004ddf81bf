/* A string that grows as text is added, for messages and generated source. */
#include "base/text.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool make_room(clr_text *text, size_t extra)
{
    if (!text->failed && clr_reserve(&text->data, &text->capacity, text->length + extra + 1, 1))
        text->failed = true;
    return !text->failed;
}

void clr_text_add_bytes(clr_text *text, const void *bytes, size_t length)
{
    if (!make_room(text, length)) return;
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void clr_text_add(clr_text *text, const char *string)
{
    clr_text_add_bytes(text, string, strlen(string));
}

void clr_text_printf(clr_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0) text->failed = true;
    if (!make_room(text, (size_t)length)) return;
    va_start(args, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
    va_end(args);
    text->length += (size_t)length;
}

claret_status clr_text_status(const clr_text *text)
{
    if (!text->failed) return CLARET_OK;
    return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, in a text of %zu bytes",
                    text->length);
}

const char *clr_text_string(const clr_text *text)
{
    return text->data ? text->data : "";
}

void clr_text_free(clr_text *text)
{
    free(text->data);
    *text = (clr_text){0};
}

bool clr_is_identifier(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        if (!letter && !(i > 0 && c >= '0' && c <= '9')) return false;
    }
    return length > 0;
}

bool clr_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
