/* The rules for assignments in the texts that tables and plans evaluate. */
#include "sim/statements.h"

#include "sim/cast_checks.h"

/* The values of stand-ins mean nothing. */
static claret_status check_values(clr_script *script, const char *name, const claret_expr *value,
                                  claret_dtype dtype)
{
    return script->options.on_stand_ins ? CLARET_OK
                                        : clr_check_fit(name, script->queue, value, dtype);
}

claret_status clr_assign_as(claret_expr **value, clr_script *script, const char *name,
                            claret_dtype dtype, claret_shape shape)
{
    claret_expr *given = *value;
    claret_array *array;
    CLR_TRY(clr_script_keep_view(value, script, &array,
                                 clr_array_temporary(&array, script->queue, dtype, shape, NULL)));
    array = (*value)->as.array;
    CLR_TRY(clr_check_store(name, array, given->dtype, clr_node_shape(given)));
    CLR_TRY(check_values(script, name, given, dtype));
    return clr_transaction_write(&script->transaction, array, given, false);
}

/* Whether a name holds the array itself, or with `in_part` any of its buffer. */
static bool is_named(const clr_script *script, const claret_expr *node, bool in_part)
{
    for (size_t i = 0; i < script->text->variable_count; i++) {
        const claret_expr *held = script->bindings[i].node;
        if (held == node || (in_part && held && held->kind == CLR_NODE_ARRAY &&
                             held->as.array->buffer->root == node->as.array->buffer->root))
            return true;
    }
    return false;
}

static bool has_memory_to_itself(const clr_script *script, const claret_expr *node)
{
    const claret_array *array = node->as.array;
    return array->writable && clr_layout_is_dense(&array->layout, NULL) &&
           claret_array_bytes(array) == array->buffer->root->bytes &&
           !clr_script_is_argument(script, array) && !is_named(script, node, true);
}

claret_status clr_assign_apart(claret_expr **value, clr_script *script, const char *name)
{
    claret_expr *node = *value;
    /* A tree gets an array of its own, and nothing can change a number. */
    if (node->kind != CLR_NODE_ARRAY || clr_node_is_scalar(node)) return CLARET_OK;
    /* A temporary may be a view of a part, so that the part can be written through it. */
    if (*name == '_' ? !is_named(script, node, false) : has_memory_to_itself(script, node))
        return CLARET_OK;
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

claret_status clr_check_all_assigned(const clr_script *script)
{
    if (!script->is_bare) return CLARET_OK;
    return clr_fail(CLARET_ERROR_SYNTAX, "the last value is not used; assign it to a name");
}

claret_status clr_store_output(clr_script *script, const clr_binding *output,
                               const claret_array *target)
{
    claret_expr *value = output->node;
    if (!output->is_rebound) return CLARET_OK;
    CLR_TRY(clr_check_store(output->variable->name, target, value->dtype, clr_node_shape(value)));
    if (script->options.on_stand_ins) return CLARET_OK;
    /* A new column has no old version. */
    return clr_transaction_write(&script->transaction, target, value, output->argument != NULL);
}
