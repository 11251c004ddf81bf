/* The macros that a caller's text defines or removes, and what they can hide from a reader. */
#ifndef CLR_KERNEL_SNIPPETS_MACROS_H
#define CLR_KERNEL_SNIPPETS_MACROS_H

#include "kernel/parameters.h"
#include "program/tokens.h"

/* Each includes those before it. */
typedef enum clr_hiding {
    CLR_NOT_A_MACRO,
    CLR_HIDES_A_VALUE,
    CLR_HIDES_A_JUMP,
    CLR_HIDES_ANYTHING /* it may name a parameter, assign, or take an address */
} clr_hiding;

typedef struct clr_macro {
    clr_c_token name;
    const clr_c_token *formals, *body, *end; /* while the tokens last */
    clr_hiding hiding;                       /* once it has been asked for */
} clr_macro;

/* Start from {0}. They are sorted by name, and a name may come more than once. */
typedef struct clr_macros {
    clr_macro *items;
    size_t count, capacity;
} clr_macros;

CLARET_MUST_USE claret_status clr_macros_collect(clr_macros *macros, const clr_c_tokens *tokens);
bool clr_macros_have(const clr_macros *macros, const clr_c_token *name);
/* Over every definition of the name, and the macros that those use. */
clr_hiding clr_macros_hiding(clr_macros *macros, const clr_c_token *name,
                             const clr_parameters *parameters);

/* The number of the array parameter of that name, or else the count of parameters. */
size_t clr_find_array(const clr_parameters *parameters, const clr_c_token *name);

#endif
