/* Reads a kernel's source to see how it uses get_global_id, which tells whether a default global
 * size is safe. Only the plain forms are recognised, and only in the kernel's own body. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "program/tokens.h"

enum { MOST_ID_VARIABLES = 8 };

typedef struct body {
    const clr_parameters *parameters;
    const clr_c_token *first, *end;
    const clr_c_token *ids[MOST_ID_VARIABLES]; /* the variables that are set to get_global_id(0) */
    size_t id_count;
} body;

static size_t parameter_named(const body *b, const clr_c_token *name)
{
    size_t index = clr_c_token_in(name - 1, ". ->") ? b->parameters->count : 0;
    while (index < b->parameters->count && !clr_c_token_in(name, b->parameters->items[index].name))
        index++;
    return index;
}

static bool is_id_call(const clr_c_token *at, const char *axes)
{
    return clr_c_token_in(at, "get_global_id") && clr_c_token_in(at + 1, "(") &&
           clr_c_token_in(at + 2, axes) && clr_c_token_in(at + 3, ")");
}

/* The token after the work-item's id, if that starts here, and otherwise NULL. */
static const clr_c_token *after_id(const body *b, const clr_c_token *at)
{
    if (is_id_call(at, "0")) return at + 4;
    for (size_t i = 0; i < b->id_count; i++)
        if (clr_c_tokens_equal(at, b->ids[i])) return at + 1;
    return NULL;
}

static void find_id_variables(body *b)
{
    for (const clr_c_token *at = b->first; at < b->end && b->id_count < MOST_ID_VARIABLES; at++) {
        if (!is_id_call(at, "0") || !clr_c_token_in(at + 4, "; ,")) continue;
        const clr_c_token *sign =
            clr_c_token_in(at - 1, ")") ? at - 4 : at - 1; /* before any cast */
        if (clr_c_token_in(sign, "=") && clr_c_token_is_name(sign - 1))
            b->ids[b->id_count++] = sign - 1;
    }
}

static bool names_a_pointer(const body *b, const clr_c_token *first, const clr_c_token *end)
{
    for (const clr_c_token *at = first; at < end; at++) {
        size_t index = parameter_named(b, at);
        if (index < b->parameters->count &&
            b->parameters->items[index].kind != CLARET_PARAMETER_VALUE)
            return true;
    }
    return false;
}

static const clr_c_token *after_statement(const body *b, const clr_c_token *at)
{
    for (int nesting = 0; at < b->end;) {
        nesting += clr_c_token_nesting(at);
        if (clr_c_token_in(at++, "; }") && nesting <= 0) break;
    }
    return at;
}

/* The parameter n of `if (id >= n) return;` before any use of memory, or of `if (id < n)` around
 * all such uses. Without one it gives the count of parameters. */
static size_t find_bound(const body *b)
{
    const clr_c_token *test = b->first;
    while (test < b->end && !test->in_directive &&
           !clr_c_token_in(test, "if for while do switch {"))
        test++;
    const clr_c_token *sign = clr_c_token_in(test, "if") ? after_id(b, test + 2) : NULL;
    if (!sign || !clr_c_token_in(sign + 2, ")") || names_a_pointer(b, b->first, test))
        return b->parameters->count;
    const clr_c_token *then = sign + 3;
    bool leaves =
        clr_c_token_in(sign, ">=") && clr_c_token_in(then + clr_c_token_in(then, "{"), "return");
    bool encloses =
        clr_c_token_in(sign, "<") && !names_a_pointer(b, after_statement(b, then), b->end);
    return leaves || encloses ? parameter_named(b, sign + 1) : b->parameters->count;
}

static void read_body(clr_item_uses *uses, body *b, bool is_first)
{
    find_id_variables(b);
    for (const clr_c_token *at = b->first; at < b->end; at++) {
        uses->has_more_axes |= is_id_call(at, "1 2");
        const clr_c_token *next = clr_c_token_in(at + 1, "[") ? after_id(b, at + 2) : NULL;
        size_t index = next && clr_c_token_in(next, "]") ? parameter_named(b, at) : SIZE_MAX;
        if (index < b->parameters->count) uses->is_indexed_by_id[index] = true;
    }
    size_t bound = find_bound(b);
    uses->bound = is_first || bound == uses->bound ? bound : b->parameters->count;
}

/* Conditional compilation may give a kernel several definitions. */
static void read_definitions(clr_item_uses *uses, const claret_kernel *kernel,
                             const clr_c_tokens *tokens)
{
    body b = {.parameters = &kernel->parameters};
    bool is_named = false, is_first = true;
    int nesting = 0;
    for (const clr_c_token *at = tokens->first; at < tokens->end; at++) {
        if (at->in_directive) continue;
        if (!nesting && clr_c_token_in(at, kernel->info.name))
            is_named = clr_c_token_in(at + 1, "(");
        if (!nesting && clr_c_token_in(at, "{"))
            b = (body){.parameters = &kernel->parameters, .first = at + 1};
        nesting += clr_c_token_nesting(at);
        if (nesting || !clr_c_token_in(at, "; }")) continue;
        b.end = at;
        if (is_named && b.first && clr_c_token_in(at, "}")) {
            read_body(uses, &b, is_first);
            is_first = false;
        }
        is_named = false;
    }
}

claret_status clr_kernel_item_uses(const clr_item_uses **out, claret_kernel *kernel)
{
    if ((*out = atomic_load_explicit(&kernel->item_uses, memory_order_acquire))) return CLARET_OK;
    clr_item_uses *uses = clr_alloc_zeroed(1, sizeof *uses), *other = NULL;
    if (!uses) return CLARET_ERROR_MEMORY;
    uses->bound = kernel->parameters.count;
    clr_c_tokens tokens;
    claret_status status = clr_c_tokens_read(&tokens, claret_program_source(kernel->program));
    if (!status) read_definitions(uses, kernel, &tokens);
    clr_c_tokens_free(&tokens);
    /* Another thread may have been quicker. */
    if (status || !atomic_compare_exchange_strong(&kernel->item_uses, &other, uses)) free(uses);
    *out = kernel->item_uses;
    return status;
}
