/* The rules for assignments in the texts that tables and plans evaluate. */
#include "sim/statements.h"

#include "sim/stores.h"

static claret_status check_values(clr_script *script, const char *name, const claret_expr *value,
                                  claret_dtype dtype)
{
    if (!clr_may_not_fit(value->dtype, dtype)) return CLARET_OK;
    CLR_TRY(clr_script_operand(&(claret_value){0}, script, value));
    return clr_check_fit(name, script->queue, value, dtype);
}

claret_status clr_assign_as(claret_expr **value, clr_script *script, const char *name,
                            claret_dtype dtype, claret_shape shape, bool is_rehearsal)
{
    claret_expr *given = *value;
    claret_array *array;
    CLR_TRY(clr_script_keep_view(value, script, &array,
                                 clr_array_defer(&array, script->queue, dtype, shape, NULL)));
    array = (*value)->as.array;
    CLR_TRY(clr_check_store(name, array, given->dtype, clr_node_shape(given)));
    if (!is_rehearsal) CLR_TRY(check_values(script, name, given, dtype));
    /* Nothing reads a new array yet, so any token will do for the statement's end. */
    return clr_script_write(script, array, given, script->names->last_mention);
}

static bool has_a_name(const clr_script *script, const claret_expr *node)
{
    for (const clr_binding *binding = script->names; binding; binding = binding->hh.next)
        if (binding->node == node) return true;
    return false;
}

claret_status clr_assign_apart(claret_expr **value, clr_script *script, const char *name)
{
    claret_expr *node = *value;
    bool is_array = node->kind == CLR_NODE_ARRAY;
    if (clr_node_is_scalar(node)) return CLARET_OK; /* nothing can change a number */
    /* A temporary may be a view of a part, so that the part can be written through it. */
    if (!has_a_name(script, node) && (!is_array || *name == '_')) return CLARET_OK;
    int order[CLARET_MAX_DIMS];
    return clr_script_copy(value, script, node, clr_node_order(order, node));
}

claret_status clr_check_written(clr_script *script, const claret_expr *value, claret_dtype dtype,
                                bool is_update)
{
    /* As in any arithmetic, a float that `+=` makes too large is infinite. */
    if (is_update && clr_is_inexact(dtype)) return CLARET_OK;
    if (clr_is_complex(value->dtype) && clr_is_number(dtype) && !clr_is_complex(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "the target holds %s, and cannot take %s without a cast",
                        claret_dtype_name(dtype), claret_dtype_name(value->dtype));
    return check_values(script, "the target", value, dtype);
}

claret_status clr_list_variables(clr_tokens *tokens, const char *text)
{
    *tokens = (clr_tokens){0};
    const char *fault = NULL;
    claret_status status = clr_tokenize(tokens, text, &fault);
    if (status && fault) clr_error_point_at(text, fault);
    CLR_TRY(status);
    size_t count = 0;
    int nesting = 0;
    bool follows_dot = false;
    for (const clr_token *at = tokens->items; at->kind != CLR_TOKEN_END; at++) {
        nesting += clr_token_is(at, "(") - clr_token_is(at, ")");
        bool is_variable = at->kind == CLR_TOKEN_NAME && !follows_dot &&
                           !clr_token_is(at + 1, "(") && !(nesting && clr_token_is(at + 1, "="));
        follows_dot = clr_token_is(at, ".");
        if (is_variable) tokens->items[count++] = *at;
    }
    tokens->count = count;
    return CLARET_OK;
}
