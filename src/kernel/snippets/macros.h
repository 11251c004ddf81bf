/* The macros that a user's snippets define or remove. A macro can hide an assignment or a jump from
 * the code that reads the snippets' tokens, so each is judged for its worst effect. */
#ifndef CLR_KERNEL_SNIPPETS_MACROS_H
#define CLR_KERNEL_SNIPPETS_MACROS_H

#include "kernel/parameters.h"
#include "program/tokens.h"

/* The worst that a macro may do. Each includes those before it. */
typedef enum clr_macro_effect {
    CLR_NOT_A_MACRO,
    CLR_HIDES_A_VALUE,
    CLR_HIDES_A_JUMP,
    CLR_HIDES_ANYTHING /* it may name a parameter, assign, or take an address */
} clr_macro_effect;

typedef struct clr_macro {
    clr_c_token name;
    const clr_c_token *formals, *body, *end; /* while the tokens last */
    clr_macro_effect effect;                 /* once it has been asked for */
} clr_macro;

/* Start from {0}. They are sorted by name, and a name may come more than once. */
typedef struct clr_macros {
    clr_macro *items;
    size_t count, capacity;
} clr_macros;

CLARET_MUST_USE claret_status clr_macros_collect(clr_macros *macros, const clr_c_tokens *tokens);
bool clr_macros_have(const clr_macros *macros, const clr_c_token *name);
/* The worst effect of any definition of the name, and of the macros that those use. */
clr_macro_effect clr_macros_effect(clr_macros *macros, const clr_c_token *name,
                                   const clr_parameters *parameters);

/* The number of the array parameter of that name, or else the count of parameters. */
size_t clr_find_array(const clr_parameters *parameters, const clr_c_token *name);

#endif
