/* Collects the #defines of a user's snippets, and judges what each can do where it is used. */
#include "kernel/snippets/macros.h"

#include "base/alloc.h"

#include <string.h>

enum { MOST_DEPTH = 64 };

static clr_macro read_macro(const clr_c_token *name)
{
    clr_macro macro = {.name = *name, .formals = name + 1, .body = name + 1, .end = name + 1};
    while (!macro.end->starts_line)
        macro.end++;
    if (name->start[name->length] == '(')
        while (macro.body < macro.end && !clr_c_token_in(macro.body++, ")")) {}
    return macro;
}

static int compare_names(const clr_c_token *a, const clr_c_token *b)
{
    if (a->length != b->length) return a->length < b->length ? -1 : 1;
    return memcmp(a->start, b->start, a->length);
}

static int compare_macros(const void *a, const void *b)
{
    return compare_names(&((const clr_macro *)a)->name, &((const clr_macro *)b)->name);
}

claret_status clr_macros_collect(clr_macros *macros, const clr_c_tokens *tokens)
{
    for (const clr_c_token *at = tokens->first; at < tokens->end; at++) {
        if (!at->starts_line || !at->in_directive || !clr_c_token_in(at + 1, "define undef") ||
            at[2].starts_line || !clr_c_token_is_name(at + 2))
            continue;
        CLR_TRY(
            clr_reserve(&macros->items, &macros->capacity, macros->count + 1, sizeof(clr_macro)));
        macros->items[macros->count++] = read_macro(at + 2);
    }
    if (macros->count) qsort(macros->items, macros->count, sizeof(clr_macro), compare_macros);
    return CLARET_OK;
}

/* The index of the name's first definition, if it has one. */
static size_t place_of(const clr_macros *macros, const clr_c_token *name)
{
    size_t low = 0;
    for (size_t high = macros->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_names(&macros->items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool defines(const clr_macros *macros, size_t index, const clr_c_token *name)
{
    return index < macros->count && clr_c_tokens_equal(&macros->items[index].name, name);
}

bool clr_macros_have(const clr_macros *macros, const clr_c_token *name)
{
    return defines(macros, place_of(macros, name), name);
}

size_t clr_find_array(const clr_parameters *parameters, const clr_c_token *name)
{
    size_t index = 0;
    while (index < parameters->count && (!clr_is_pointer(&parameters->items[index]) ||
                                         !clr_c_token_in(name, parameters->items[index].name)))
        index++;
    return index;
}

static bool is_formal(const clr_macro *macro, const clr_c_token *name)
{
    for (const clr_c_token *formal = macro->formals; formal < macro->body; formal++)
        if (clr_c_tokens_equal(formal, name)) return true;
    return false;
}

static clr_macro_effect effect_of_name(clr_macros *macros, const clr_c_token *name,
                                       const clr_parameters *parameters, int depth);

static clr_macro_effect effect_in_body(clr_macros *macros, const clr_c_token *token,
                                       const clr_parameters *parameters, int depth)
{
    if (clr_c_token_in(token, "i last_item & ## ; { } [ ] <% %> <: %: ??") ||
        clr_c_token_assigns(token) || clr_find_array(parameters, token) < parameters->count)
        return CLR_HIDES_ANYTHING;
    if (clr_c_token_in(token, "continue break return goto")) return CLR_HIDES_A_JUMP;
    return effect_of_name(macros, token, parameters, depth + 1);
}

static void judge(clr_macro *macro, clr_macros *macros, const clr_parameters *parameters, int depth)
{
    macro->effect = CLR_HIDES_ANYTHING; /* as seen from within itself */
    clr_macro_effect worst = CLR_HIDES_A_VALUE;
    int nesting = 0;
    for (const clr_c_token *at = macro->body; at < macro->end && nesting >= 0; at++) {
        nesting += clr_c_token_nesting(at);
        bool is_member = clr_c_token_in(at - 1, ". ->") && !clr_macros_have(macros, at);
        if (clr_c_token_is_name(at) && (is_member || is_formal(macro, at))) continue;
        clr_macro_effect effect = effect_in_body(macros, at, parameters, depth);
        worst = CLR_MAX(worst, effect);
    }
    if (!nesting) macro->effect = worst;
}

static clr_macro_effect effect_of_name(clr_macros *macros, const clr_c_token *name,
                                       const clr_parameters *parameters, int depth)
{
    if (depth > MOST_DEPTH) return CLR_HIDES_ANYTHING;
    clr_macro_effect worst = CLR_NOT_A_MACRO;
    for (size_t i = place_of(macros, name); defines(macros, i, name); i++) {
        clr_macro *macro = &macros->items[i];
        if (!macro->effect) judge(macro, macros, parameters, depth);
        worst = CLR_MAX(worst, macro->effect);
    }
    return worst;
}

clr_macro_effect clr_macros_effect(clr_macros *macros, const clr_c_token *name,
                                   const clr_parameters *parameters)
{
    return effect_of_name(macros, name, parameters, 0);
}
