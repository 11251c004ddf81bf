/* Running part of a text before the rest of it is checked, and undoing that. */
#include "base/alloc.h"
#include "eval/script.h"
#include "ops/readback.h"
#include "patterns/map.h"

static bool belongs_to_caller(const clr_script *script, const claret_array *array)
{
    for (const clr_binding *binding = script->names; binding; binding = binding->hh.next) {
        const claret_value *given = binding->argument;
        if (!given) continue;
        if (given->kind == CLARET_VALUE_ARRAY && given->as.array &&
            claret_array_may_overlap(given->as.array, array))
            return true;
        if (given->kind == CLARET_VALUE_EXPR && clr_node_reads(given->as.expr, array)) return true;
    }
    return false;
}

claret_status clr_script_back_up(clr_script *script, const claret_array *target)
{
    if (!belongs_to_caller(script, target)) return CLARET_OK;
    for (size_t i = 0; i < script->backup_count; i++) {
        const claret_array *saved = script->backups[i].target;
        if (clr_array_coincides(target, saved) && saved->layout.item == target->layout.item)
            return CLARET_OK;
    }
    CLR_TRY(clr_reserve(&script->backups, &script->backup_capacity, script->backup_count + 1,
                        sizeof(clr_backup)));
    claret_array *contents;
    CLR_TRY(clr_snapshot(&contents, script->queue, target));
    script->backups[script->backup_count++] = (clr_backup){claret_array_retain(target), contents};
    return CLARET_OK;
}

static claret_status run_remaining(clr_script *script)
{
    size_t first = script->stores_run;
    if (first == script->store_count) return CLARET_OK;
    script->stores_run = script->store_count;
    return clr_run(script->queue, script->stores + first, script->store_count - first);
}

claret_status clr_script_catch_up(clr_script *script)
{
    for (size_t i = script->stores_run; i < script->store_count; i++)
        CLR_TRY(clr_script_back_up(script, script->stores[i].target));
    return run_remaining(script);
}

static claret_status catch_up_for(clr_script *script, const claret_expr *node)
{
    for (size_t i = script->stores_run; i < script->store_count; i++)
        if (clr_node_reads(node, script->stores[i].target)) return clr_script_catch_up(script);
    return CLARET_OK;
}

claret_status clr_script_operand(claret_value *out, clr_script *script, const claret_expr *node)
{
    *out =
        node->kind == CLR_NODE_ARRAY ? claret_value_array(node->as.array) : claret_value_expr(node);
    return catch_up_for(script, node);
}

claret_status clr_script_number(clr_number *out, clr_script *script, const claret_expr *node)
{
    CLR_TRY(catch_up_for(script, node));
    return clr_read_number(out, script->queue, node);
}

claret_status clr_script_keep_result(claret_expr **out, clr_script *script, claret_array **result,
                                     claret_status status)
{
    CLR_TRY(clr_script_keep_view(out, script, result, status));
    (*out)->scalar = !(*out)->layout.ndim && clr_is_number((*out)->dtype);
    return CLARET_OK;
}

/* Whether a store that is left can still fail for its data, after another has run. */
static bool may_fail_midway(const clr_script *script)
{
    for (size_t i = script->stores_run + 1; i < script->store_count; i++)
        if (script->stores[i].value->has_exponents) return true;
    return false;
}

claret_status clr_script_conclude(clr_script *script, claret_status status)
{
    if (!status)
        status = may_fail_midway(script) ? clr_script_catch_up(script) : run_remaining(script);
    if (!status || !script->backup_count) return status;
    clr_error_detail cause;
    clr_error_save(&cause);
    bool restored = true;
    /* Newest first: where two overlap, the older one has the original contents. */
    for (size_t i = script->backup_count; i-- > 0;)
        restored &=
            !clr_copy(script->queue, script->backups[i].target, script->backups[i].contents);
    clr_error_restore(&cause);
    if (!restored) clr_error_append("\nthe text's earlier writes could not be undone");
    return status;
}
