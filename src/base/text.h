/* A growing string that remembers failure, so that only its end needs a check. Start from {0}. */
#ifndef CLR_BASE_TEXT_H
#define CLR_BASE_TEXT_H

#include "base/error.h"

typedef struct clr_text {
    char *data; /* ends in a NUL, once anything has been added */
    size_t length, capacity;
    bool failed;
} clr_text;

void clr_text_add(clr_text *text, const char *string);
void clr_text_add_bytes(clr_text *text, const void *bytes, size_t length);
/* Not for floating-point numbers, which would follow the process's locale. */
void clr_text_printf(clr_text *text, const char *format, ...) CLR_PRINTF(2);

CLARET_MUST_USE claret_status clr_text_status(const clr_text *text);
/* Never NULL. */
const char *clr_text_string(const clr_text *text);
void clr_text_free(clr_text *text);

static inline bool clr_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* ASCII letters, digits and underscores, not starting with a digit. */
bool clr_is_identifier(const char *text, size_t length);

bool clr_starts_with(const char *text, const char *start);

#endif
