/* Divides OpenCL C into tokens as its preprocessor does, and leaves out the comments. Whatever
 * reads source text does so through this. */
#ifndef CLR_PROGRAM_TOKENS_H
#define CLR_PROGRAM_TOKENS_H

#include "base/error.h"

typedef struct clr_c_token {
    const char *start; /* in the text that was read */
    size_t length;
    bool in_directive, starts_line; /* only clr_c_tokens_read sets these */
} clr_c_token;

/* Gives the next token and moves `*at` past it. The newline that ends a logical line is a token
 * too, and the end of the text is an empty one. */
clr_c_token clr_c_scan(const char **at);

static inline bool clr_c_token_ends_line(const clr_c_token *token)
{
    return !token->length || *token->start == '\n';
}

/* All the tokens of a text but its newlines. A few empty tokens lie before the first and after the
 * last, so neighbours need no check. */
typedef struct clr_c_tokens {
    clr_c_token *first, *end;
    clr_c_token *storage;
} clr_c_tokens;

/* The result needs clr_c_tokens_free after a failure too. */
CLARET_MUST_USE claret_status clr_c_tokens_read(clr_c_tokens *tokens, const char *text);
void clr_c_tokens_free(clr_c_tokens *tokens);

/* Whether the token is one of `words`, which are separated by spaces. */
bool clr_c_token_in(const clr_c_token *token, const char *words);
bool clr_c_token_is_name(const clr_c_token *token);
bool clr_c_token_is_number(const clr_c_token *token);
bool clr_c_tokens_equal(const clr_c_token *a, const clr_c_token *b);

/* 1 for an opening bracket of any kind, -1 for a closing one, or 0. */
int clr_c_token_nesting(const clr_c_token *token);
/* Whether it changes the operand before it. */
bool clr_c_token_assigns(const clr_c_token *token);

#endif
