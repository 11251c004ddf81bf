/* Reads C source by the preprocessor's lines, and recognises a header's include guard. */
#ifndef CLR_PROGRAM_DIRECTIVES_H
#define CLR_PROGRAM_DIRECTIVES_H

#include "program/tokens.h"

/* A line as the preprocessor sees it. Unless it is a directive, its tokens are empty. */
typedef struct clr_c_line {
    clr_c_token directive, operand; /* the two tokens after the # */
    size_t token_count;
    const char *end; /* past its newline */
} clr_c_line;

clr_c_line clr_c_line_read(const char *at);
/* 1 for a line that opens a conditional, -1 for one that closes it, and otherwise 0. */
int clr_c_line_nesting(const clr_c_line *line);
bool clr_c_line_is_pragma_once(const clr_c_line *line);

typedef enum clr_guard_kind { CLR_NO_GUARD, CLR_GUARD_MACRO, CLR_GUARD_PRAGMA } clr_guard_kind;

/* Finds what makes all of a header empty when it is included again. `name` is the macro. */
clr_guard_kind clr_find_guard(clr_c_token *name, const char *source);

#endif
