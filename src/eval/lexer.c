/* Splits an expression's text into tokens by Python's rules, and reads its numbers. */
#include "eval/lexer.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

enum { LONGEST_NUMBER = 400 };

static bool is_word(char c)
{
    return clr_is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Newlines count only outside brackets. */
static const char *skip_space(const char *at, bool in_brackets)
{
    for (;;) {
        if (*at == ' ' || *at == '\t' || (in_brackets && (*at == '\n' || *at == '\r')))
            at++;
        else if (*at == '#')
            at += strcspn(at, "\r\n");
        else if (*at == '\\' && (at[1] == '\n' || at[1] == '\r'))
            at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        else
            return at;
    }
}

/* Takes all that could belong to a number, so that "2x" and "1.2.3" are one bad token. */
static size_t number_length(const char *at)
{
    bool hexadecimal = at[0] == '0' && (at[1] | 0x20) == 'x';
    size_t length = 1;
    while (is_word(at[length]) || at[length] == '.' ||
           ((at[length] == '+' || at[length] == '-') && !hexadecimal &&
            (at[length - 1] | 0x20) == 'e'))
        length++;
    return length;
}

static size_t symbol_length(const char *at)
{
    if (strncmp(at, "...", 3) == 0) return 3;
    if (strchr("()[],:.~", *at)) return 1;
    if (!strchr("+-*/%@&|^<>=!", *at)) return 0;
    size_t length = strchr("*/<>", *at) && at[1] == *at ? 2 : 1;
    if (at[length] == '=') return length + 1;
    return *at == '!' ? 0 : length;
}

static claret_status fail_at_character(const char *at)
{
    if (*at == '!') return clr_fail(CLARET_ERROR_SYNTAX, "unexpected !; write ~ or not");
    if (*at == '"' || *at == '\'') return clr_fail(CLARET_ERROR_SYNTAX, "this quote is not closed");
    if (*at > ' ' && *at < 0x7f) return clr_fail(CLARET_ERROR_SYNTAX, "unexpected %c", *at);
    return clr_fail(CLARET_ERROR_SYNTAX,
                    "unexpected byte 0x%02x; names and operators are plain ASCII",
                    (unsigned char)*at);
}

static clr_token read_token(const char *at)
{
    if (!*at) return (clr_token){CLR_TOKEN_END, at, 0};
    if (strchr(";\r\n", *at)) return (clr_token){CLR_TOKEN_BREAK, at, 1};
    if (clr_is_digit(*at) || (*at == '.' && clr_is_digit(at[1])))
        return (clr_token){CLR_TOKEN_NUMBER, at, number_length(at)};
    if (*at == '"' || *at == '\'') {
        size_t inside = strcspn(at + 1, *at == '"' ? "\"\r\n" : "'\r\n");
        return (clr_token){CLR_TOKEN_STRING, at, at[inside + 1] == *at ? inside + 2 : 0};
    }
    size_t length = 0;
    while (is_word(at[length]))
        length++;
    if (length) return (clr_token){CLR_TOKEN_NAME, at, length};
    return (clr_token){CLR_TOKEN_SYMBOL, at, symbol_length(at)};
}

claret_status clr_tokenize(clr_tokens *tokens, const char *text, const char **fault)
{
    const char *at = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
    for (int brackets = 0;;) {
        clr_token token = read_token(skip_space(at, brackets > 0));
        if (!token.length && token.kind != CLR_TOKEN_END) {
            *fault = token.text;
            return fail_at_character(token.text);
        }
        CLR_TRY(clr_reserve(&tokens->items, &tokens->capacity, tokens->count + 1, sizeof token));
        tokens->items[tokens->count++] = token;
        if (token.kind == CLR_TOKEN_END) return CLARET_OK;
        brackets +=
            (*token.text == '(' || *token.text == '[') - (*token.text == ')' || *token.text == ']');
        at = token.text + token.length;
    }
}

static int base_of(const char *digits)
{
    if (digits[0] != '0') return 10;
    int letter = digits[1] | 0x20;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* False for anything but an integer of under 122 bits. */
static bool read_integer(clr_integer *out, const char *digits)
{
    int base = base_of(digits);
    if (base != 10) digits += 2;
    *out = 0;
    for (const char *at = digits; *at; at++) {
        int digit = clr_is_digit(*at) ? *at - '0' : is_word(*at) ? (*at | 0x20) - 'a' + 10 : base;
        if (digit >= base || *out >> 122) return false;
        *out = *out * base + digit;
    }
    return *digits;
}

static claret_status read_number(claret_expr **out, const char *digits)
{
    clr_integer integer;
    if (read_integer(&integer, digits)) {
        if (integer && digits[0] == '0' && base_of(digits) == 10)
            return clr_fail(CLARET_ERROR_SYNTAX, "the integer %s has a leading zero", digits);
        return clr_node_plain_integer(out, integer);
    }
    char *end;
    double value = clr_strtod(digits, &end);
    bool imaginary = (*end | 0x20) == 'j';
    if (base_of(digits) != 10 || end[imaginary])
        return clr_fail(CLARET_ERROR_SYNTAX, "%s is not a number", digits);
    return imaginary ? clr_node_number(out, CLARET_C128, true, (clr_number){.imag = value})
                     : clr_node_number(out, CLARET_F64, true, (clr_number){.real = value});
}

claret_status clr_token_number(claret_expr **out, const clr_token *token)
{
    if (token->length > LONGEST_NUMBER)
        return clr_fail(CLARET_ERROR_LIMIT, "a number may have %d characters", LONGEST_NUMBER);
    char digits[LONGEST_NUMBER + 1] = "";
    for (size_t i = 0, kept = 0; i < token->length; i++) {
        const char *at = token->text + i;
        if (*at != '_' || at[-1] == '.' || at[-1] == '_' || !is_word(at[1])) digits[kept++] = *at;
    }
    CLR_TRY(read_number(out, digits));
    (*out)->literal = true;
    return CLARET_OK;
}

void clr_error_point_at(const char *text, const char *fault)
{
    enum { CONTEXT = 60 };
    size_t line = 1, column = 1;
    const char *start = text;
    for (const char *at = text; at < fault; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            start = at + 1;
        }
    }
    for (const char *at = start; at < fault; at++)
        column += (*at & 0xc0) != 0x80;
    if (fault - start > CONTEXT) start = fault - CONTEXT;
    while (start < fault && (*start & 0xc0) == 0x80)
        start++;
    size_t after = CLR_MIN(strcspn(fault, "\r\n"), CONTEXT);
    while (after && (fault[after] & 0xc0) == 0x80)
        after--;

    char margin[CONTEXT + 1] = "";
    for (size_t i = 0, used = 0; start + i < fault; i++)
        if ((start[i] & 0xc0) != 0x80) margin[used++] = start[i] == '\t' ? '\t' : ' ';
    clr_error_prefix("line %zu, column %zu: ", line, column);
    clr_error_append("\n    %.*s\n    %s^", (int)(fault + after - start), start, margin);
    clr_error_set_offset(fault - text);
}
