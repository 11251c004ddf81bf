/* Evaluates a text's statements: those that bind names, those that write in place, and a value. */
#include "eval/terms.h"

#include <inttypes.h>

static claret_status bind(clr_script *s, const clr_syntax *name, const clr_term *value)
{
    CLR_TRY(clr_require_node(s, value));
    clr_binding *binding = clr_script_binding(s, name->variable);
    claret_expr *node = value->node;
    if (s->options.assign) CLR_TRY(s->options.assign(&node, s, binding));
    return clr_script_bind(s, binding, node);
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

/* Any assignment that first reads its target. Its value is the statement's, unless one is given. */
static claret_status evaluate_write(clr_script *s, const clr_syntax *name, const clr_term *given)
{
    const clr_syntax *statement = s->statement;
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
    if (given)
        value = *given;
    else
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

/* Makes an array the tuple of its slices along the first axis. */
static claret_status split_rows(clr_term *term, clr_script *s, size_t count)
{
    claret_expr *array = term->node;
    if (term->kind != CLR_TERM_NODE || !array->layout.ndim)
        return clr_fail(CLARET_ERROR_TYPE, "several names need a tuple, or an array with an axis");
    if (array->layout.shape[0] != (int64_t)count)
        return clr_fail(CLARET_ERROR_VALUE, "there are %zu names for %" PRId64 " values", count,
                        array->layout.shape[0]);
    CLR_TRY(clr_script_settle(s, &array));
    clr_term_set_tuple(term);
    for (int64_t row = 0; row < (int64_t)count; row++) {
        clr_term item = {.kind = CLR_TERM_NODE, .start = term->start};
        claret_array *view;
        CLR_TRY(clr_script_keep_view(
            &item.node, s, &view,
            claret_view(&view, array->as.array, CLARET_INDICES(claret_at(row)))));
        CLR_TRY(clr_take_element(&item, s, CLR_IS_READ));
        CLR_TRY(clr_tuple_append(term, s, &item));
    }
    return CLARET_OK;
}

/* A tree reads its arrays when it is recorded, so each is recorded before the first write. */
static claret_status settle_items(clr_script *s, clr_term *tuple)
{
    for (clr_term *item = tuple->items; item < tuple->items + tuple->count; item++) {
        if (item->kind == CLR_TERM_TUPLE) CLR_TRY(clr_require_array(s, item));
        if (item->kind == CLR_TERM_NODE && item->node->arity)
            CLR_TRY(clr_script_settle(s, &item->node));
    }
    return CLARET_OK;
}

static claret_status unpack(clr_script *s, const clr_syntax *targets, clr_term *tuple)
{
    size_t count = clr_count_items(targets);
    if (tuple->kind != CLR_TERM_TUPLE) CLR_TRY(split_rows(tuple, s, count));
    if (tuple->count != count)
        return clr_fail(CLARET_ERROR_VALUE, "there are %zu names for %zu values", count,
                        tuple->count);
    bool writes = false;
    for (const clr_syntax *target = targets; target; target = target->next)
        writes |= target->suffix != NULL;
    if (writes) CLR_TRY(settle_items(s, tuple));
    for (const clr_term *item = tuple->items; targets; item++, targets = targets->next)
        CLR_TRY(targets->suffix ? evaluate_write(s, targets, item) : bind(s, targets, item));
    return CLARET_OK;
}

static claret_status evaluate_statement(clr_script *s)
{
    const clr_syntax *statement = s->statement, *names = statement->operands[1];
    s->is_bare = statement->kind == CLR_SYNTAX_BARE;
    if (statement->kind == CLR_SYNTAX_WRITE) return evaluate_write(s, names, NULL);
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
