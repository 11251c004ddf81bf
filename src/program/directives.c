/* Reads C source by the preprocessor's lines, and recognises a header's include guard. */
#include "program/directives.h"

#include <string.h>

clr_c_line clr_c_line_read(const char *at)
{
    clr_c_line line = {.directive.start = "", .operand.start = ""};
    for (bool is_directive = false;; line.token_count++) {
        clr_c_token token = clr_c_scan(&at);
        if (clr_c_token_ends_line(&token)) break;
        if (line.token_count == 0) is_directive = token.length == 1 && *token.start == '#';
        if (line.token_count == 1 && is_directive) line.directive = token;
        if (line.token_count == 2 && is_directive) line.operand = token;
    }
    line.end = at;
    return line;
}

int clr_c_line_nesting(const clr_c_line *line)
{
    return clr_c_token_in(&line->directive, "if ifdef ifndef") -
           clr_c_token_in(&line->directive, "endif");
}

bool clr_c_line_is_pragma_once(const clr_c_line *line)
{
    return clr_c_token_in(&line->directive, "pragma") && clr_c_token_in(&line->operand, "once");
}

/* Skips blank lines and comments. At the end of the source, the line has no tokens. */
static clr_c_line next_line(const char *at)
{
    clr_c_line line = clr_c_line_read(at);
    while (!line.token_count && *line.end)
        line = clr_c_line_read(line.end);
    return line;
}

/* Whether the line is "#ifndef NAME" or "#if !defined NAME", with or without brackets. */
static bool tests_absence(const clr_c_line *line, const clr_c_token *name)
{
    clr_c_token tested = line->operand;
    if (clr_c_token_in(&line->directive, "if") && *tested.start == '!') {
        const char *at = tested.start + tested.length;
        clr_c_token word = clr_c_scan(&at);
        tested = clr_c_scan(&at);
        bool is_bracketed = *tested.start == '(';
        if (is_bracketed) tested = clr_c_scan(&at);
        if (!clr_c_token_in(&word, "defined") || line->token_count != (is_bracketed ? 7 : 5))
            return false;
    } else if (!clr_c_token_in(&line->directive, "ifndef")) {
        return false;
    }
    return tested.length == name->length && !memcmp(tested.start, name->start, name->length);
}

clr_guard_kind clr_find_guard(clr_c_token *name, const char *source)
{
    clr_c_line first = next_line(source), line = next_line(first.end);
    *name = line.operand;
    if (clr_c_line_is_pragma_once(&first)) return CLR_GUARD_PRAGMA;
    if (!clr_c_token_in(&line.directive, "define") || !tests_absence(&first, name))
        return CLR_NO_GUARD;
    for (int depth = 1; depth; depth += clr_c_line_nesting(&line)) {
        line = next_line(line.end);
        if (!line.token_count || (depth == 1 && clr_c_token_in(&line.directive, "else elif")))
            return CLR_NO_GUARD;
    }
    return next_line(line.end).token_count ? CLR_NO_GUARD : CLR_GUARD_MACRO;
}
