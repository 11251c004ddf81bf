#include "program/tokens.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

enum { MARGIN = 4 };

static bool is_word(char c)
{
    return clr_is_digit(c) || c == '$' || (c & 0x80) || clr_is_identifier(&c, 1);
}

/* Skips blanks and comments, and notes whether a line ended among them. */
static const char *skip_space(const char *at, bool *new_line)
{
    for (;;) {
        if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && (*at != '\n' || at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\')))
                at++;
        } else if (at[0] == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n'))) {
            at += at[1] == '\r' ? 3 : 2;
        } else if (*at && strchr(" \t\r\n\f\v", *at)) {
            *new_line |= *at++ == '\n';
        } else {
            return at;
        }
    }
}

static const char *skip_token(const char *at)
{
    static const char *const signs[] = {
        "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
        "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "##", "<%", "%>", "<:", "%:", "??"};
    if (*at == '"' || *at == '\'') return clr_skip_quoted(at);
    if (is_word(*at)) {
        bool is_number = *at >= '0' && *at <= '9';
        while (is_word(*at) || (is_number && *at == '.'))
            at++;
        return at;
    }
    for (size_t i = 0; i < CLR_COUNT(signs); i++)
        if (*at == *signs[i] && strncmp(at, signs[i], strlen(signs[i])) == 0)
            return at + strlen(signs[i]);
    return at + 1;
}

claret_status clr_c_tokens_read(clr_c_tokens *tokens, const char *text)
{
    static const clr_c_token empty = {.start = "", .starts_line = true};
    *tokens = (clr_c_tokens){0};
    size_t count = MARGIN, capacity = 0;
    clr_c_token token = empty;
    for (const char *at = text;; token.starts_line = false) {
        CLR_TRY(clr_reserve(&tokens->storage, &capacity, count + MARGIN, sizeof token));
        token.start = skip_space(at, &token.starts_line);
        if (!*token.start) break;
        at = skip_token(token.start);
        token.length = (size_t)(at - token.start);
        if (token.starts_line) token.in_directive = *token.start == '#';
        tokens->storage[count++] = token;
    }
    for (size_t i = 0; i < MARGIN; i++)
        tokens->storage[i] = tokens->storage[count + i] = empty;
    tokens->first = tokens->storage + MARGIN;
    tokens->end = tokens->storage + count;
    return CLARET_OK;
}

void clr_c_tokens_free(clr_c_tokens *tokens)
{
    free(tokens->storage);
    *tokens = (clr_c_tokens){0};
}

bool clr_c_token_in(const clr_c_token *token, const char *words)
{
    for (size_t length; *words; words += length + (words[length] != '\0')) {
        length = strcspn(words, " ");
        if (length == token->length && memcmp(words, token->start, length) == 0) return true;
    }
    return false;
}

bool clr_c_token_is_name(const clr_c_token *token)
{
    return clr_is_identifier(token->start, token->length);
}

bool clr_c_tokens_equal(const clr_c_token *a, const clr_c_token *b)
{
    return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

int clr_c_token_nesting(const clr_c_token *token)
{
    return (int)clr_c_token_in(token, "( [ {") - (int)clr_c_token_in(token, ") ] }");
}

bool clr_c_token_assigns(const clr_c_token *token)
{
    return clr_c_token_in(token, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}
