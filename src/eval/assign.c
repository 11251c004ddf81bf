/* Statements that assign: to a name, to several, or in place. */
#include "base/alloc.h"
#include "eval/parser.h"

/* The operation of a symbol such as +=, or 0. */
static claret_op update_op(const clr_token *token)
{
    if (token->kind != CLR_TOKEN_SYMBOL || token->length < 2 ||
        token->text[token->length - 1] != '=')
        return 0;
    return clr_operator_for(&(clr_token){token->kind, token->text, token->length - 1});
}

const clr_token *clr_find_assignment(const clr_token *start)
{
    int brackets = 0;
    for (const clr_token *token = start; !clr_ends_statement(token); token++) {
        brackets += clr_token_is(token, "(") + clr_token_is(token, "[") - clr_token_is(token, ")") -
                    clr_token_is(token, "]");
        if (!brackets && (clr_token_is(token, "=") || update_op(token))) return token;
    }
    return NULL;
}

static claret_status check_name(clr_parser *p, const clr_token *name)
{
    if (name->kind == CLR_TOKEN_NAME && !clr_is_keyword(name) && !clr_token_is(name + 1, "("))
        return CLARET_OK;
    return clr_fail_at(p, name, CLARET_ERROR_SYNTAX,
                       "only a name or a view of one can be assigned");
}

static claret_status bind(clr_parser *p, const clr_token *name, const clr_term *value)
{
    CLR_TRY(clr_require_node(p, value));
    clr_binding *binding = clr_script_binding(&p->script, name);
    claret_expr *node = value->node;
    if (p->rules.assign) {
        char *text = clr_strndup(name->text, name->length);
        claret_status status =
            text ? p->rules.assign(&node, &p->script, text, p->rules.user) : CLARET_ERROR_MEMORY;
        free(text);
        CLR_TRY(status);
    }
    return clr_script_bind(&p->script, binding, node);
}

/* A tuple, whose brackets may be left out. */
static claret_status parse_values(clr_term *out, clr_parser *p)
{
    CLR_TRY(clr_parse_expression(out, p));
    if (clr_token_is(p->next, ",")) {
        clr_term item = *out;
        clr_term_set_tuple(out);
        CLR_TRY(clr_tuple_append(out, p, &item));
        while (clr_accept(p, ",") && !clr_ends_statement(p->next)) {
            CLR_TRY(clr_parse_expression(&item, p));
            CLR_TRY(clr_tuple_append(out, p, &item));
        }
    }
    return clr_ends_statement(p->next) ? CLARET_OK : clr_fail_unexpected(p, "an operator");
}

/* first, second = tuple */
static claret_status parse_unpacking(clr_parser *p, const clr_token *sign)
{
    const clr_token *names = p->next;
    size_t count = 0;
    for (; p->next != sign; count++) {
        CLR_TRY(check_name(p, p->next++));
        if (p->next != sign) CLR_TRY(clr_expect(p, ","));
    }
    CLR_TRY(clr_expect(p, "="));
    clr_term tuple;
    CLR_TRY(parse_values(&tuple, p));
    if (tuple.kind != CLR_TERM_TUPLE)
        return clr_fail(CLARET_ERROR_TYPE, "several names need a tuple, as from histogram");
    if (tuple.count != count)
        return clr_fail(CLARET_ERROR_VALUE, "there are %zu names for %zu values", count,
                        tuple.count);
    for (size_t i = 0; i < count; i++)
        CLR_TRY(bind(p, names + 2 * i, &tuple.items[i]));
    return CLARET_OK;
}

/* With index arrays or masks, it gives the array that they index, and fills `selected`. */
static claret_status parse_target(claret_expr **out, clr_subscripted *selected, clr_parser *p,
                                  const clr_token *sign)
{
    clr_term term;
    p->target_end = sign;
    p->scattered = selected;
    claret_status status = clr_parse_primary(&term, p);
    p->target_end = NULL;
    p->scattered = NULL;
    CLR_TRY(status);
    if (p->next != sign) return clr_fail_unexpected(p, "=");
    CLR_TRY(clr_require_node(p, &term));
    *out = term.node;
    return CLARET_OK;
}

static claret_status write_in_place(clr_parser *p, claret_expr *target, claret_expr *value,
                                    const clr_token *sign)
{
    claret_op op = update_op(sign);
    if (op) {
        CLR_TRY(clr_operate(&value, p, sign, op, (claret_expr *[]){target, value}, 2));
        CLR_TRY(clr_check_in_place(value, op, target->dtype, clr_node_shape(target)));
    }
    CLR_TRY(clr_approve_write(p, target, op, value));
    return clr_script_write(&p->script, target->as.array, value, p->next);
}

/* Any statement that first reads its target. */
static claret_status parse_write(clr_parser *p, const clr_token *sign)
{
    const clr_token *name = p->next;
    clr_subscripted selected = {0};
    claret_expr *target;
    CLR_TRY(parse_target(&target, &selected, p, sign));
    clr_binding *binding = clr_script_binding(&p->script, name);
    if (sign != name + 1 && binding->node && clr_node_is_scalar(binding->node))
        return clr_fail_at(p, name, CLARET_ERROR_TYPE,
                           "a single number cannot be written to; assign to its name");
    if (sign != name + 1 && target->kind != CLR_NODE_ARRAY && !selected.has_arrays)
        return clr_fail_at(p, name, CLARET_ERROR_TYPE, "this is not a view that can be assigned");
    /* As in Python, a single number is replaced, and an array is changed. */
    bool in_place = sign != name + 1 || !clr_node_is_scalar(target);
    if (in_place) CLR_TRY(clr_script_settle(&p->script, &target));
    if (in_place && !binding->node)
        return clr_fail_at(p, name, CLARET_ERROR_NAME, "this name is not an array");
    p->next = sign + 1;
    clr_term value;
    CLR_TRY(clr_parse_to_end(&value, p));
    CLR_TRY(clr_require_array(p, &value));
    selected.base = target;
    if (selected.has_arrays)
        CLR_TRY(clr_write_selected(p, &selected, update_op(sign), value.node));
    else if (in_place)
        CLR_TRY(write_in_place(p, target, value.node, sign));
    else
        CLR_TRY(clr_operate(&binding->node, p, sign, update_op(sign),
                            (claret_expr *[]){target, value.node}, 2));
    clr_script_mark_assigned(&p->script, binding);
    return CLARET_OK;
}

claret_status clr_parse_assignment(claret_expr **out, clr_parser *p, const clr_token *sign)
{
    const clr_token *name = p->next;
    CLR_TRY(check_name(p, name));
    if (clr_token_is(name + 1, ",")) {
        CLR_TRY(parse_unpacking(p, sign));
    } else if (sign != name + 1 || update_op(sign)) {
        CLR_TRY(parse_write(p, sign));
    } else {
        clr_term value;
        p->next = sign + 1;
        CLR_TRY(clr_parse_to_end(&value, p));
        CLR_TRY(bind(p, name, &value));
    }
    *out = clr_script_binding(&p->script, name)->node;
    return CLARET_OK;
}
