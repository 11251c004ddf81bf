/* The one scanner of OpenCL C. It knows comments, spliced lines, strings, numbers, names and
 * operators, and does not expand macros. */
#include "program/tokens.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

enum { MARGIN = 4 };

/* Compilers also allow dollars and UTF-8 in names. */
static bool is_word(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || clr_is_digit(c) || c == '_' || c == '$' ||
           (c & 0x80);
}

/* The length of the backslash and line end that join two lines here, or 0. */
static size_t splice_length(const char *at)
{
    if (at[0] != '\\') return 0;
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

/* Skips blanks and comments, but not the newline that ends a logical line. */
static const char *skip_space(const char *at)
{
    for (;;) {
        if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\f' || *at == '\v') {
            at++;
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && *at != '\n')
                at += CLR_MAX(splice_length(at), 1);
        } else if (splice_length(at)) {
            at += splice_length(at);
        } else {
            return at;
        }
    }
}

/* A string or a character that is not closed ends with its line. */
static const char *skip_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? CLR_MAX(splice_length(at), 2) : 1;
    return *at == quote ? at + 1 : at;
}

static bool starts_number(const char *at)
{
    return clr_is_digit(at[0]) || (at[0] == '.' && clr_is_digit(at[1]));
}

/* To the preprocessor, a number includes its suffix and its exponent's sign. */
static const char *skip_number(const char *at)
{
    while (is_word(*at) || *at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *skip_punctuator(const char *at)
{
    /* The longer of two that start alike comes first. */
    static const char signs[][4] = {
        "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
        "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "##", "<%", "%>", "<:", "%:", "??"};
    if (at[1] <= ' ' || is_word(at[1])) return at + 1;
    for (size_t i = 0; i < CLR_COUNT(signs); i++)
        if (at[0] == signs[i][0] && at[1] == signs[i][1] && (!signs[i][2] || at[2] == signs[i][2]))
            return at + strlen(signs[i]);
    return at + 1;
}

static const char *skip_token(const char *at)
{
    if (!*at) return at;
    if (*at == '"' || *at == '\'') return skip_quoted(at);
    if (starts_number(at)) return skip_number(at);
    if (!is_word(*at)) return skip_punctuator(at);
    while (is_word(*at))
        at++;
    return at;
}

clr_c_token clr_c_scan(const char **at)
{
    const char *start = skip_space(*at);
    *at = skip_token(start);
    return (clr_c_token){.start = start, .length = (size_t)(*at - start)};
}

claret_status clr_c_tokens_read(clr_c_tokens *tokens, const char *text)
{
    static const clr_c_token empty = {.start = "", .starts_line = true};
    *tokens = (clr_c_tokens){0};
    size_t count = MARGIN, capacity = 0;
    bool starts_line = true, in_directive = false;
    for (const char *at = text;;) {
        CLR_TRY(clr_reserve(&tokens->storage, &capacity, count + MARGIN, sizeof empty));
        clr_c_token token = clr_c_scan(&at);
        if (!token.length) break;
        if (starts_line) in_directive = *token.start == '#';
        token.in_directive = in_directive;
        token.starts_line = starts_line;
        starts_line = clr_c_token_ends_line(&token);
        if (!starts_line) tokens->storage[count++] = token;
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

bool clr_c_token_is_number(const clr_c_token *token)
{
    return starts_number(token->start);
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
