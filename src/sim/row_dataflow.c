/* Follows the data through a step's text, to find which results have one element for each row of a
 * table, and so must be reordered with it. Their length alone cannot tell, since a histogram may
 * happen to have as many bins as the table has rows. */
#include "base/alloc.h"
#include "eval/terms.h"
#include "sim/plan.h"

static bool is_call(const clr_syntax *node)
{
    return node->kind == CLR_SYNTAX_CALL || node->kind == CLR_SYNTAX_METHOD;
}

/* Whether a head or a suffix leaves nothing of the rows before it or in its arguments. A reduction
 * along an axis may keep them, and so does a size that sets the length of a range or a draw. */
static bool loses_rows(const clr_syntax *node, const clr_syntax *head, bool in_range)
{
    const clr_token *name = node->token;
    if (node->kind == CLR_SYNTAX_ATTRIBUTE)
        return !in_range && clr_token_is_among(name, CLR_WORDS("size", "shape"));
    if (!is_call(node)) return false;
    bool is_function = node == head || (node == head->suffix && clr_names_numpy(head));
    if (clr_token_is_among(name, CLR_WORDS("sum", "prod", "mean", "var", "std", "min", "max",
                                           "amin", "amax", "argmin", "argmax", "any", "all")))
        return clr_count_items(node->operands[0]) <= (is_function ? 1 : 0);
    return (!in_range && clr_token_is(name, "len")) ||
           clr_token_is_among(name, CLR_WORDS("histogram", "bincount", "unique", "sort", "argsort",
                                              "nonzero", "flatnonzero"));
}

/* Whether a name stands for all its rows here: x, x[...] or x[:, 0], but not x[2:] or x[j]. */
static bool keeps_all_rows(const clr_syntax *name)
{
    if (!name->suffix || name->suffix->kind != CLR_SYNTAX_SUBSCRIPT) return true;
    const clr_syntax *index = name->suffix->operands[0];
    if (index->kind != CLR_SYNTAX_SLICE) return index->kind == CLR_SYNTAX_ELLIPSIS;
    return !index->operands[0] && !index->operands[1] && !index->operands[2];
}

static claret_status add_flow(clr_plan_step *step, const clr_syntax *source,
                              const clr_syntax *target, bool in_range)
{
    CLR_TRY(
        clr_reserve(&step->flows, &step->flow_capacity, step->flow_count + 1, sizeof *step->flows));
    step->flows[step->flow_count++] =
        (clr_row_flow){(size_t)(source->variable - step->text.variables),
                       (size_t)(target->variable - step->text.variables), in_range};
    return CLARET_OK;
}

static claret_status add_flows(clr_plan_step *step, const clr_syntax *head,
                               const clr_syntax *target, bool in_range)
{
    const clr_syntax *rest = head;
    for (const clr_syntax *at = head; at; at = at->suffix)
        if (loses_rows(at, head, in_range)) rest = at->suffix;
    for (const clr_syntax *at = rest; at; at = at->suffix) {
        if (at->variable && keeps_all_rows(at)) CLR_TRY(add_flow(step, at, target, in_range));
        bool is_range =
            is_call(at) && (clr_token_is_among(at->token, CLR_WORDS("arange", "linspace")) ||
                            clr_is_draw(at->token, at == head));
        for (size_t i = 0; i < CLR_COUNT(at->operands); i++)
            for (const clr_syntax *item = at->operands[i]; item; item = item->next)
                CLR_TRY(add_flows(step, item, target, in_range || is_range));
    }
    return CLARET_OK;
}

/* In `a, b = b, a` each name is taken to get the rows of both. */
claret_status clr_step_find_flows(clr_plan_step *step)
{
    for (const clr_syntax *statement = step->text.nodes; statement; statement = statement->next)
        for (const clr_syntax *name = statement->operands[1]; name; name = name->next)
            if (keeps_all_rows(name)) CLR_TRY(add_flows(step, statement->operands[0], name, false));
    return CLARET_OK;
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
