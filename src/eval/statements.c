/* Evaluates a text's statements: those that bind names, those that write in place, and a value. */
#include "eval/terms.h"

static claret_status bind(clr_script *s, const clr_syntax *name, const clr_term *value)
{
    CLR_TRY(clr_require_node(s, value));
    clr_binding *binding = clr_script_binding(s, name->variable);
    claret_expr *node = value->node;
    if (s->options.assign) CLR_TRY(s->options.assign(&node, s, binding));
    return clr_script_bind(s, binding, node);
}

static claret_status unpack(clr_script *s, const clr_syntax *names, const clr_term *tuple)
{
    if (tuple->kind != CLR_TERM_TUPLE)
        return clr_fail(CLARET_ERROR_TYPE, "several names need a tuple, as from histogram");
    size_t count = clr_count_items(names);
    if (tuple->count != count)
        return clr_fail(CLARET_ERROR_VALUE, "there are %zu names for %zu values", count,
                        tuple->count);
    for (size_t i = 0; i < count; i++, names = names->next)
        CLR_TRY(bind(s, names, &tuple->items[i]));
    return CLARET_OK;
}

static claret_status write_in_place(clr_script *s, claret_expr *target, claret_expr *value)
{
    claret_op op = s->statement->op;
    if (op) CLR_TRY(clr_update(&value, s, target, op));
    CLR_TRY(clr_approve_write(s, target, op, value));
    return clr_script_write(s, target->as.array, value);
}

static claret_status check_target(clr_script *s, const clr_syntax *name, bool is_view)
{
    const claret_expr *whole = clr_script_binding(s, name->variable)->node;
    if (whole && clr_node_is_scalar(whole))
        return clr_fail_at(s, name->token, CLARET_ERROR_TYPE,
                           "a single number cannot be written to; assign to its name");
    if (!is_view)
        return clr_fail_at(s, name->token, CLARET_ERROR_TYPE,
                           "this is not a view that can be assigned");
    if (whole) return CLARET_OK;
    return clr_fail_at(s, name->token, CLARET_ERROR_NAME, "this name is not an array");
}

/* Any statement that first reads its target. */
static claret_status evaluate_write(clr_script *s)
{
    const clr_syntax *statement = s->statement, *name = statement->operands[1];
    clr_binding *binding = clr_script_binding(s, name->variable);
    clr_subscripted selected;
    selected.has_arrays = false;
    s->scattered = &selected;
    /* With index arrays or masks, this is the array that they index. */
    claret_expr *target;
    claret_status status = clr_evaluate_node(&target, s, name);
    s->scattered = NULL;
    CLR_TRY(status);
    if (name->suffix)
        CLR_TRY(check_target(s, name, target->kind == CLR_NODE_ARRAY || selected.has_arrays));
    clr_term value;
    CLR_TRY(clr_evaluate(&value, s, statement->operands[0]));
    CLR_TRY(clr_require_array(s, &value));
    /* As in Python, a single number is replaced, and an array is changed. */
    if (!name->suffix && clr_node_is_scalar(target)) {
        CLR_TRY(clr_operate(&target, s, statement->token, statement->op,
                            (claret_expr *[]){target, value.node}, 2));
        return clr_script_bind(s, binding, target);
    }
    CLR_TRY(clr_script_settle(s, &target));
    clr_script_mark_assigned(s, binding);
    selected.base = target;
    return selected.has_arrays ? clr_write_selected(s, &selected, statement->op, value.node)
                               : write_in_place(s, target, value.node);
}

static claret_status evaluate_statement(clr_script *s)
{
    const clr_syntax *statement = s->statement, *names = statement->operands[1];
    s->is_bare = statement->kind == CLR_SYNTAX_BARE;
    if (statement->kind == CLR_SYNTAX_WRITE) return evaluate_write(s);
    clr_term term;
    CLR_TRY(clr_evaluate(&term, s, statement->operands[0]));
    if (statement->kind == CLR_SYNTAX_BIND) return bind(s, names, &term);
    if (statement->kind == CLR_SYNTAX_UNPACK) return unpack(s, names, &term);
    if (term.kind == CLR_TERM_TUPLE && term.first_suffices) term = term.items[0];
    CLR_TRY(clr_require_node(s, &term));
    s->value = term.node;
    if (!s->is_bare || !statement->next) return CLARET_OK;
    return clr_fail(CLARET_ERROR_SYNTAX,
                    "this value is not used; only the last statement may be bare");
}

claret_status clr_script_run(clr_script *s, claret_queue *queue, const clr_parsed_text *text,
                             claret_args args, clr_script_options options)
{
    *s = (clr_script){.text = text, .options = options, .queue = queue, .statement = text->nodes};
    CLR_TRY(clr_script_start(s, args));
    for (;; s->statement = s->statement->next) {
        claret_status status = clr_blame(s, s->statement->token, evaluate_statement(s));
        if (status) clr_error_point_at(text->source, s->fault);
        CLR_TRY(status);
        if (!s->statement->next) break;
        clr_script_end_statement(s);
    }
    const clr_syntax *assigned = s->statement->operands[s->statement->kind != CLR_SYNTAX_BARE];
    if (!s->is_bare) s->value = clr_script_binding(s, assigned->variable)->node;
    return CLARET_OK;
}
