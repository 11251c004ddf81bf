/* Follows the data through a step's text, to find which results have one element for each row of a
 * table, and so must be reordered with it. Their length alone cannot tell, since a histogram may
 * happen to have as many bins as the table has rows. */
#include "base/alloc.h"
#include "eval/parser.h"
#include "sim/plan.h"

static bool is_among(const clr_token *token, const char *const *words)
{
    while (*words && !clr_token_is(token, *words))
        words++;
    return *words != NULL;
}

#define IS_AMONG(token, ...) is_among(token, (const char *const[]){__VA_ARGS__, NULL})

/* Gives the token after the closing bracket, and tells whether the brackets hold several items. */
static const clr_token *after_brackets(const clr_token *at, bool *has_comma)
{
    *has_comma = false;
    for (int nesting = 0; !clr_ends_statement(at);) {
        nesting += IS_AMONG(at, "(", "[") - IS_AMONG(at, ")", "]");
        *has_comma |= nesting == 1 && clr_token_is(at, ",");
        at++;
        if (nesting <= 0) break;
    }
    return at;
}

/* Whether a call leaves nothing of its argument's rows. A reduction along an axis may keep them. */
static bool loses_rows(const clr_token *function, bool has_more_arguments)
{
    if (IS_AMONG(function, "sum", "prod", "mean", "var", "std", "min", "max", "amin", "amax",
                 "argmin", "argmax", "any", "all"))
        return !has_more_arguments;
    return IS_AMONG(function, "histogram", "bincount", "unique", "sort", "argsort", "nonzero",
                    "flatnonzero");
}

/* The end of the last call that loses the rows, in the chain of attributes, calls and indices that
 * starts here. Without one it gives `start`. */
static const clr_token *skip_summary(const clr_token *start, bool sizes_count)
{
    const clr_token *end = start, *at = start + (start->kind == CLR_TOKEN_NAME);
    for (bool has_comma; IS_AMONG(at, "(", "[", ".") && !clr_ends_statement(at + 1);) {
        if (clr_token_is(at, ".")) {
            if (!sizes_count && IS_AMONG(at + 1, "size", "shape")) end = at + 2;
            at += 2;
            continue;
        }
        const clr_token *next = after_brackets(at, &has_comma), *name = at - 1;
        bool is_method =
            name > start && !clr_token_is(start, "np") && !clr_token_is(start, "numpy");
        if (at > start && clr_token_is(at, "(") &&
            (loses_rows(name, is_method ? next > at + 2 : has_comma) ||
             (!sizes_count && clr_token_is(name, "len"))))
            end = next;
        at = next;
    }
    return end;
}

/* Whether a name stands for all its rows here: x, x[...] or x[:, 0], but not x[2:] or x[j]. */
static bool keeps_all_rows(const clr_token *name)
{
    if (!clr_token_is(name + 1, "[") || clr_token_is(name + 2, "...")) return true;
    return clr_token_is(name + 2, ":") && IS_AMONG(name + 3, ",", "]");
}

static claret_status add_flows(clr_plan_step *step, const clr_link *target, const clr_token *at)
{
    const clr_token *range_end = at; /* of the latest arange or linspace, where a size makes rows */
    while (!clr_ends_statement(at)) {
        bool in_range = at < range_end, is_member = clr_token_is(at - 1, ".");
        bool starts = (at->kind == CLR_TOKEN_NAME && !is_member) || clr_token_is(at, "(");
        const clr_token *next = starts ? skip_summary(at, in_range) : at;
        if (next != at) {
            at = next;
            continue;
        }
        if (!in_range && IS_AMONG(at, "arange", "linspace"))
            range_end = after_brackets(at + 1, &(bool){false});
        const clr_link *source = starts ? clr_step_link(step, at->text, at->length) : NULL;
        if (source && !clr_token_is(at + 1, "(") && keeps_all_rows(at)) {
            CLR_TRY(clr_reserve(&step->flows, &step->flow_capacity, step->flow_count + 1,
                                sizeof *step->flows));
            step->flows[step->flow_count++] = (clr_row_flow){
                (size_t)(source - step->links), (size_t)(target - step->links), in_range};
        }
        at++;
    }
    return CLARET_OK;
}

/* In `a, b = b, a` each name is taken to get the rows of both. */
static claret_status read_statement(clr_plan_step *step, const clr_token *start)
{
    const clr_token *sign = clr_find_assignment(start);
    for (const clr_token *at = start; sign && at < sign; at += 2) {
        const clr_link *target = clr_step_link(step, at->text, at->length);
        if (target && keeps_all_rows(at)) CLR_TRY(add_flows(step, target, sign + 1));
        if (!clr_token_is(at + 1, ",")) break;
    }
    return CLARET_OK;
}

claret_status clr_step_find_flows(clr_plan_step *step)
{
    clr_tokens tokens = {0};
    claret_status status = clr_tokenize(&tokens, step->text, &(const char *){NULL});
    for (size_t i = 0; i < tokens.count && !status; i++)
        if (!i || clr_ends_statement(&tokens.items[i - 1]))
            status = read_statement(step, &tokens.items[i]);
    free(tokens.items);
    return status;
}

void clr_step_trace_rows(clr_plan_step *step)
{
    for (size_t i = 0; i < step->arg_count; i++)
        step->links[i].rows = clr_link_rows(&step->links[i]);
    for (size_t i = 0; i < step->flow_count; i++) {
        const clr_row_flow *flow = &step->flows[i];
        clr_link *source = &step->links[flow->source];
        claret_table *rows = source->rows;
        if (!rows && flow->is_in_range && source->owner && strcmp(source->key, "n") == 0)
            rows = source->owner->table;
        if (rows) step->links[flow->target].rows = rows;
    }
}
