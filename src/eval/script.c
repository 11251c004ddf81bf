/* Tracks what each name in a text stands for, and gathers the stores that the text will run. */
#include "eval/script.h"

#include "base/alloc.h"

enum { MOST_STORES = 4096 };

static clr_binding *find(const clr_script *script, const char *name, size_t length)
{
    clr_binding *binding;
    HASH_FIND(hh, script->names, name, length, binding);
    return binding;
}

clr_binding *clr_script_binding(const clr_script *script, const clr_token *name)
{
    return find(script, name->text, name->length);
}

static claret_status collect_names(clr_script *script, const clr_tokens *tokens)
{
    size_t count = 0;
    for (size_t i = 0; i < tokens->count; i++)
        count += tokens->items[i].kind == CLR_TOKEN_NAME;
    clr_binding *spare = script->storage = clr_alloc_zeroed(count, sizeof *spare);
    if (!spare) return CLARET_ERROR_MEMORY;
    for (const clr_token *token = tokens->items; token->kind != CLR_TOKEN_END; token++) {
        if (token->kind != CLR_TOKEN_NAME) continue;
        clr_binding *binding = clr_script_binding(script, token);
        if (!binding) {
            binding = spare++;
            HASH_ADD_KEYPTR(hh, script->names, token->text, token->length, binding);
            if (!binding->hh.tbl) return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
        }
        binding->last_mention = token;
    }
    return CLARET_OK;
}

static claret_status bind_argument(clr_script *script, clr_binding *binding)
{
    return clr_script_keep(script, &binding->node,
                           clr_node_from_value(&binding->node, *binding->argument));
}

claret_status clr_script_start(clr_script *script, const clr_tokens *tokens, claret_args args)
{
    CLR_TRY(collect_names(script, tokens));
    if (args.count) CLR_REQUIRE(args.items);
    for (size_t i = 0; i < args.count; i++) {
        const claret_arg *arg = &args.items[i];
        CLR_REQUIRE(arg->name);
        if (!script->queue) script->queue = clr_value_queue(arg->value);
        clr_binding *binding = find(script, arg->name, strlen(arg->name));
        if (!binding) continue;
        binding->ambiguous = binding->argument != NULL;
        binding->argument = &arg->value;
        /* A tree is bound at once, so that it sees the arrays as they are before the text. */
        if (arg->value.kind == CLARET_VALUE_EXPR) CLR_TRY(bind_argument(script, binding));
    }
    if (script->queue) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "a text without arrays needs a queue");
}

void clr_script_free(clr_script *script)
{
    HASH_CLEAR(hh, script->names);
    free(script->storage);
    for (size_t i = 0; i < script->store_count; i++)
        clr_store_free(&script->stores[i]);
    free(script->stores);
    for (size_t i = 0; i < script->backup_count; i++) {
        claret_array_release(script->backups[i].target);
        claret_array_release(script->backups[i].contents);
    }
    free(script->backups);
    /* Newest first, so that no release recurses. */
    while (script->node_count)
        claret_expr_release(script->nodes[--script->node_count]);
    free(script->nodes);
}

static claret_status take_over(clr_script *script, claret_expr *node)
{
    claret_status status = clr_reserve(&script->nodes, &script->node_capacity,
                                       script->node_count + 1, sizeof(claret_expr *));
    if (status)
        claret_expr_release(node);
    else
        script->nodes[script->node_count++] = node;
    return status;
}

claret_status clr_script_keep(clr_script *script, claret_expr **node, claret_status status)
{
    return status || !*node ? status : take_over(script, *node);
}

claret_status clr_script_keep_view(claret_expr **out, clr_script *script, claret_array **view,
                                   claret_status status)
{
    if (status) return status;
    status = clr_node_array(out, *view);
    claret_array_release(*view);
    return status ? status : take_over(script, *out);
}

claret_status clr_script_look_up(claret_expr **out, clr_script *script, const clr_token *name)
{
    clr_binding *binding = clr_script_binding(script, name);
    if (binding->ambiguous && !binding->assigned)
        return clr_fail(CLARET_ERROR_NAME, "more than one argument is named %.*s",
                        (int)name->length, name->text);
    if (!binding->node && binding->argument) CLR_TRY(bind_argument(script, binding));
    *out = binding->node;
    if (*out && (*out)->kind == CLR_NODE_ARRAY)
        CLR_TRY(clr_array_check_queue((*out)->as.array, script->queue));
    return CLARET_OK;
}

void clr_script_mark_assigned(clr_script *script, clr_binding *binding)
{
    if (binding->assigned) return;
    binding->assigned = true;
    *(script->last_assigned ? &script->last_assigned->next_assigned : &script->first_assigned) =
        binding;
    script->last_assigned = binding;
}

bool clr_script_is_output(const clr_script *script, const clr_binding *binding)
{
    return script->all_outputs && binding->assigned && *(const char *)binding->hh.key != '_';
}

static claret_status add_store(clr_script *script, const claret_array *target, claret_expr *value)
{
    if (script->store_count == MOST_STORES)
        return clr_fail(CLARET_ERROR_LIMIT, "a text may write %d arrays", MOST_STORES);
    CLR_TRY(clr_reserve(&script->stores, &script->store_capacity, script->store_count + 1,
                        sizeof(clr_store)));
    CLR_TRY(clr_store_prepare(&script->stores[script->store_count], target, value));
    script->store_count++;
    return CLARET_OK;
}

claret_status clr_script_copy(claret_expr **out, clr_script *script, claret_expr *node,
                              const int *order)
{
    claret_array *array;
    CLR_TRY(clr_script_keep_view(
        out, script, &array,
        clr_array_defer(&array, script->queue, node->dtype, clr_node_shape(node), order)));
    return add_store(script, (*out)->as.array, node);
}

/* Whether it is the real or imaginary part of a complex array that has a name. */
static bool is_part_of_named(const clr_script *script, const claret_expr *tree)
{
    if (tree->kind != CLR_NODE_APPLY ||
        (tree->op != CLARET_OP_REAL && tree->op != CLARET_OP_IMAG) ||
        !clr_is_complex(tree->operands[0]->dtype) || !tree->layout.ndim)
        return false;
    for (const clr_binding *binding = script->names; binding; binding = binding->hh.next)
        if (binding->node == tree->operands[0]) return true;
    return false;
}

static claret_status view_part(claret_expr **out, clr_script *script, const claret_expr *tree)
{
    claret_expr *whole = tree->operands[0];
    CLR_TRY(clr_script_settle(script, &whole));
    claret_array *view;
    return clr_script_keep_view(
        out, script, &view, claret_view_field(&view, whole->as.array, claret_op_name(tree->op)));
}

claret_status clr_script_settle(clr_script *script, claret_expr **node)
{
    claret_expr *tree = *node, *leaf;
    if (tree->kind == CLR_NODE_ARRAY) return CLARET_OK;
    if (is_part_of_named(script, tree)) return view_part(node, script, tree);
    int order[CLARET_MAX_DIMS];
    CLR_TRY(clr_script_copy(&leaf, script, tree, clr_node_order(order, tree)));
    leaf->scalar = clr_node_is_scalar(tree);
    for (clr_binding *binding = script->names; binding && tree->arity; binding = binding->hh.next)
        if (binding->node == tree) binding->node = leaf;
    *node = leaf;
    return CLARET_OK;
}

claret_status clr_script_settle_to_view(clr_script *script, claret_expr **node)
{
    if (clr_node_is_scalar(*node)) return clr_script_copy(node, script, *node, NULL);
    return clr_script_settle(script, node);
}

claret_status clr_script_bind(clr_script *script, clr_binding *binding, claret_expr *node)
{
    if (is_part_of_named(script, node)) CLR_TRY(view_part(&node, script, node));
    binding->node = node;
    clr_script_mark_assigned(script, binding);
    return CLARET_OK;
}

claret_status clr_script_settle_outputs(clr_script *script)
{
    for (clr_binding *binding = script->first_assigned; binding; binding = binding->next_assigned)
        if (clr_script_is_output(script, binding))
            CLR_TRY(clr_script_settle(script, &binding->node));
    return CLARET_OK;
}

claret_status clr_script_detach(clr_script *script, const claret_array *target,
                                const clr_token *end)
{
    for (clr_binding *binding = script->names; binding; binding = binding->hh.next) {
        bool is_needed = binding->last_mention > end || clr_script_is_output(script, binding);
        if (is_needed && binding->node && binding->node->arity &&
            clr_node_reads(binding->node, target))
            CLR_TRY(clr_script_settle(script, &binding->node));
    }
    return CLARET_OK;
}

claret_status clr_script_write(clr_script *script, const claret_array *target, claret_expr *value,
                               const clr_token *end)
{
    CLR_TRY(clr_script_detach(script, target, end));
    return add_store(script, target, value);
}
