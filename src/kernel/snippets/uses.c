/* How the snippets use each array, judged from their tokens. Whatever is not plain counts as any
 * use at all. The compiler checks the rest: an array that seems unwritten is declared const, and
 * one that seems unused is not declared. */
#include "kernel/snippets/pattern.h"

#include "base/alloc.h"

/* Reading a name looks ahead to the end of its brackets, so deeper snippets are not judged. */
enum { DEEPEST = 64 };

typedef struct use_finder {
    claret_pattern *pattern;
    clr_uses *uses;
    int nesting;
    bool has_jumped, is_lost;
} use_finder;

static bool is_member(const clr_c_token *name)
{
    return clr_c_token_in(name - 1, ". ->");
}

size_t clr_array_at_i(const clr_parameters *parameters, const clr_c_token *token)
{
    if (is_member(token) || !clr_c_token_in(token + 1, "[") || !clr_c_token_in(token + 2, "i") ||
        !clr_c_token_in(token + 3, "]"))
        return parameters->count;
    return clr_find_array(parameters, token);
}

static const clr_c_token *skip_brackets(const clr_c_token *at)
{
    for (int nesting = clr_c_token_nesting(at++); nesting > 0 && at->length; at++)
        nesting += clr_c_token_nesting(at);
    return at;
}

/* Past subscripts, members and closing parentheses. */
static const clr_c_token *after_operand(const clr_c_token *name)
{
    for (const clr_c_token *at = name + 1;;) {
        if (clr_c_token_in(at, "["))
            at = skip_brackets(at);
        else if (clr_c_token_in(at, ") ."))
            at += clr_c_token_in(at, ".") ? 2 : 1;
        else
            return at;
    }
}

static const clr_c_token *before_operand(const clr_c_token *name)
{
    while (clr_c_token_in(--name, "(")) {}
    return name;
}

static bool is_changed(const clr_c_token *name)
{
    return clr_c_token_assigns(after_operand(name)) ||
           clr_c_token_in(before_operand(name), "++ --");
}

static bool is_address_taken(const use_finder *r, const clr_c_token *name)
{
    const clr_c_token *sign = before_operand(name), *left = sign - 1;
    if (!clr_c_token_in(sign, "&")) return false;
    bool is_variable = clr_c_token_is_name(left) && !clr_macros_have(&r->pattern->macros, left);
    return !clr_c_token_is_number(left) && !is_variable && !clr_c_token_in(left, "]");
}

/* Naming such a member gives its address. */
static bool has_array_member(claret_dtype dtype)
{
    for (size_t i = 0; i < claret_dtype_field_count(dtype); i++) {
        const claret_field *field = claret_dtype_field(dtype, i);
        if (field->count || has_array_member(field->dtype)) return true;
    }
    return false;
}

static uint8_t any_use(const claret_parameter *parameter)
{
    return CLR_USED_ELSEWHERE | CLR_READ | (parameter->writes ? CLR_WRITTEN : 0);
}

static uint8_t use_of(const use_finder *r, const clr_c_token *name, size_t index)
{
    const claret_pattern *pattern = r->pattern;
    const claret_parameter *parameter = &pattern->parameters.items[index];
    if (!clr_c_token_in(name + 1, "[") || is_address_taken(r, name)) return any_use(parameter);
    const clr_c_token *next = skip_brackets(name + 1);
    if (clr_c_token_in(next, ". )") && has_array_member(pattern->types[index].dtype))
        return any_use(parameter);
    bool at_i = clr_array_at_i(&pattern->parameters, name) == index;
    uint8_t place = at_i ? CLR_USED_AT_I : CLR_USED_ELSEWHERE;
    if (!parameter->writes || !is_changed(name)) return place | CLR_READ;
    if (!clr_c_token_in(next, "=")) return place | CLR_READ | CLR_WRITTEN;
    bool starts_statement = !name[-1].length || clr_c_token_in(name - 1, "; }");
    bool is_certain = at_i && starts_statement && !r->nesting && !r->has_jumped;
    return place | CLR_WRITTEN | (is_certain ? CLR_OVERWRITTEN : 0);
}

static void read_name(use_finder *r, const clr_c_token *name)
{
    const clr_parameters *parameters = &r->pattern->parameters;
    clr_macro_effect effect = clr_macros_effect(&r->pattern->macros, name, parameters);
    bool jumps = effect >= CLR_HIDES_A_JUMP || clr_c_token_in(name, "continue break return goto");
    r->has_jumped |= jumps;
    r->is_lost |= effect == CLR_HIDES_ANYTHING;
    r->uses->branches |= jumps || effect || clr_c_token_in(name, "if for while switch sizeof");
    if (is_member(name)) return;
    r->uses->needs_last |= clr_c_token_in(name, "last_item");
    size_t index = clr_find_array(parameters, name);
    if (index < parameters->count) r->uses->of[index] |= use_of(r, name, index);
    if (!clr_c_token_in(name, "i") || clr_array_at_i(parameters, name - 2) < parameters->count)
        return;
    r->uses->needs_i = true;
    /* Another variable of that name is of no use until it is given a value. */
    r->is_lost |= is_changed(name) || is_address_taken(r, name);
}

static void read_snippet(use_finder *r, const clr_c_tokens *tokens)
{
    int depth = 0;
    for (const clr_c_token *at = tokens->first; at < tokens->end && !r->is_lost; at++) {
        depth = CLR_MAX(depth, 0) + clr_c_token_nesting(at);
        r->is_lost = depth > DEEPEST;
        if (at->in_directive) {
            r->is_lost |= at->starts_line && !clr_c_token_in(at + 1, "pragma");
            continue;
        }
        r->is_lost |= clr_c_token_in(at, "<% %> <: %: ??") || at->start[at->length] == '\\';
        r->uses->branches |= clr_c_token_in(at, "? && ||");
        r->nesting += clr_c_token_nesting(at);
        if (clr_c_token_is_name(at)) read_name(r, at);
    }
}

void clr_assume_any_use(clr_uses *uses, const claret_pattern *pattern)
{
    *uses = (clr_uses){.branches = true, .needs_i = true};
    for (size_t i = 0; i < pattern->parameters.count; i++)
        if (clr_is_pointer(&pattern->parameters.items[i]))
            uses->of[i] = any_use(&pattern->parameters.items[i]);
    const char *output = pattern->parts[CLR_OUTPUT_PART];
    uses->needs_last = output && (strstr(output, "last_item") || pattern->preamble.uncacheable ||
                                  strstr(pattern->preamble.text.data, "last_item"));
}

static void read_phase(claret_pattern *pattern, clr_snippet_phase phase, const clr_c_tokens *tokens,
                       size_t count)
{
    /* Files that only the driver reads may define any macro. */
    use_finder r = {pattern, &pattern->uses[phase], .is_lost = pattern->preamble.uncacheable};
    for (size_t i = 0; i < count; i++)
        read_snippet(&r, &tokens[i]);
    if (r.is_lost) clr_assume_any_use(r.uses, pattern);
}

claret_status clr_pattern_find_uses(claret_pattern *pattern)
{
    clr_c_tokens tokens[CLR_PART_COUNT + 1] = {0};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < CLR_COUNT(tokens) && !status; i++) {
        const char *text = i < CLR_PART_COUNT ? pattern->parts[i] : pattern->preamble.text.data;
        status = clr_c_tokens_read(&tokens[i], text ? text : "");
        if (!status) status = clr_macros_collect(&pattern->macros, &tokens[i]);
    }
    if (!status) status = clr_refuse_work_item_calls(tokens, &tokens[CLR_PART_COUNT]);
    if (!status) read_phase(pattern, CLR_ELEMENT_PHASE, tokens, CLR_OUTPUT_PART);
    if (!status) read_phase(pattern, CLR_OUTPUT_PHASE, &tokens[CLR_OUTPUT_PART], 1);
    for (size_t i = 0; i < CLR_COUNT(tokens); i++)
        clr_c_tokens_free(&tokens[i]);
    return status;
}
