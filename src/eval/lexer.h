/* Expression text as tokens, by Python's rules. */
#ifndef CLR_EVAL_LEXER_H
#define CLR_EVAL_LEXER_H

#include "expr/tree.h"

typedef enum clr_token_kind {
    CLR_TOKEN_END,
    CLR_TOKEN_BREAK, /* between statements */
    CLR_TOKEN_NAME,
    CLR_TOKEN_NUMBER,
    CLR_TOKEN_STRING, /* with its quotes */
    CLR_TOKEN_SYMBOL
} clr_token_kind;

typedef struct clr_token {
    clr_token_kind kind;
    const char *text;
    size_t length;
} clr_token;

typedef struct clr_tokens {
    clr_token *items; /* ends with CLR_TOKEN_END */
    size_t count, capacity;
} clr_tokens;

/* On failure, `fault` points into the text. The caller frees the items either way. */
CLARET_MUST_USE claret_status clr_tokenize(clr_tokens *tokens, const char *text,
                                           const char **fault);

/* A number token as a plain literal. */
CLARET_MUST_USE claret_status clr_token_number(claret_expr **out, const clr_token *token);

static inline bool clr_token_is(const clr_token *token, const char *text)
{
    return *token->text == *text && strlen(text) == token->length &&
           memcmp(token->text, text, token->length) == 0;
}

#define CLR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool clr_token_is_among(const clr_token *token, const char *const *words)
{
    while (*words && !clr_token_is(token, *words))
        words++;
    return *words != NULL;
}

/* Adds the line, the column and a caret to the failure just recorded. */
void clr_error_point_at(const char *text, const char *fault);

#endif
