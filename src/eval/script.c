/* Tracks what each name in a text stands for, and records the text's new arrays and its writes. */
#include "base/alloc.h"
#include "eval/terms.h"
#include "memory/deferred.h"

enum { MOST_WRITES = 4096 };

static claret_status take_over(clr_script *s, claret_expr *node)
{
    claret_status status =
        clr_reserve(&s->nodes, &s->node_capacity, s->node_count + 1, sizeof(claret_expr *));
    if (status)
        claret_expr_release(node);
    else
        s->nodes[s->node_count++] = node;
    return status;
}

claret_status clr_script_keep(clr_script *s, claret_expr **node, claret_status status)
{
    return status || !*node ? status : take_over(s, *node);
}

claret_status clr_script_keep_view(claret_expr **out, clr_script *s, claret_array **view,
                                   claret_status status)
{
    if (status) return status;
    status = clr_node_array(out, *view);
    claret_array_release(*view);
    return status ? status : take_over(s, *out);
}

claret_status clr_script_keep_result(claret_expr **out, clr_script *s, claret_array **result,
                                     claret_status status)
{
    CLR_TRY(clr_script_keep_view(out, s, result, status));
    (*out)->scalar = !(*out)->layout.ndim && clr_is_number((*out)->dtype);
    return CLARET_OK;
}

static claret_status copy_to_temporary(clr_script *s, claret_expr **node)
{
    bool is_scalar = clr_node_is_scalar(*node);
    claret_array *copy;
    CLR_TRY(
        clr_script_keep_view(node, s, &copy, clr_transaction_copy(&copy, &s->transaction, *node)));
    (*node)->scalar = is_scalar;
    return CLARET_OK;
}

/* A name that is bound and then written through may be a view of any argument. */
static bool may_be_written(const clr_parsed_text *text, const clr_variable *variable)
{
    for (size_t i = 0; i < text->variable_count; i++)
        if (text->variables[i].is_bound && text->variables[i].is_written) return true;
    return variable->is_written;
}

static claret_status bind_argument(clr_script *s, clr_binding *binding)
{
    claret_expr *node;
    CLR_TRY(clr_script_keep(s, &node, clr_node_from_value(&node, *binding->argument)));
    bool needs_stand_in = s->options.on_stand_ins && node->kind == CLR_NODE_ARRAY &&
                          node->as.array->writable && may_be_written(s->text, binding->variable);
    if (node->arity || needs_stand_in) CLR_TRY(copy_to_temporary(s, &node));
    binding->node = claret_expr_retain(node);
    return CLARET_OK;
}

claret_status clr_script_start(clr_script *s, claret_args args)
{
    size_t count = s->text->variable_count;
    if (!(s->bindings = clr_alloc_zeroed(count + 1, sizeof *s->bindings)))
        return CLARET_ERROR_MEMORY;
    if (args.count) CLR_REQUIRE(args.items);
    for (size_t i = 0; i < args.count; i++) {
        const claret_arg *arg = &args.items[i];
        CLR_REQUIRE(arg->name);
        if (!s->queue) s->queue = clr_value_queue(arg->value);
        const clr_variable *variable = clr_find_variable(s->text, arg->name);
        if (!variable) continue;
        clr_binding *binding = clr_script_binding(s, variable);
        binding->is_ambiguous = binding->argument != NULL;
        binding->argument = &arg->value;
    }
    if (!s->queue) return clr_fail(CLARET_ERROR_VALUE, "a text without arrays needs a queue");
    s->transaction.call.queue = s->queue;
    for (size_t i = 0; i < count; i++) {
        clr_binding *binding = &s->bindings[i];
        binding->variable = &s->text->variables[i];
        /* A tree is bound at once, so that it sees the arrays as they are before the text. */
        if (binding->argument && binding->argument->kind == CLARET_VALUE_EXPR)
            CLR_TRY(bind_argument(s, binding));
    }
    return CLARET_OK;
}

static void release_nodes(clr_script *s)
{
    /* Newest first, so that no release recurses. */
    while (s->node_count)
        claret_expr_release(s->nodes[--s->node_count]);
    clr_free_tuples(s);
}

static bool is_output(const clr_script *s, const clr_binding *binding)
{
    return s->options.has_outputs && *binding->variable->name != '_';
}

void clr_script_end_statement(clr_script *s)
{
    release_nodes(s);
    for (const clr_syntax *at = s->statement; at != s->statement->next; at++) {
        if (!at->variable || at->variable->last_mention != at) continue;
        clr_binding *binding = clr_script_binding(s, at->variable);
        if (binding->is_assigned && is_output(s, binding)) continue;
        claret_expr_release(binding->node);
        binding->node = NULL;
    }
}

claret_status clr_script_end(clr_script *s, claret_status status)
{
    release_nodes(s);
    free((void *)s->nodes);
    for (size_t i = 0; s->bindings && i < s->text->variable_count; i++)
        claret_expr_release(s->bindings[i].node);
    free(s->bindings);
    /* Work on stand-ins is going to be dropped, so there is nothing to submit. */
    if (s->options.on_stand_ins) s->transaction.call.is_due = false;
    return clr_transaction_end(&s->transaction, status);
}

claret_status clr_script_look_up(claret_expr **out, clr_script *s, clr_binding *binding)
{
    if (binding->is_ambiguous && !binding->is_assigned)
        return clr_fail(CLARET_ERROR_NAME, "more than one argument is named %s",
                        binding->variable->name);
    if (!binding->node && binding->argument) CLR_TRY(bind_argument(s, binding));
    *out = binding->node;
    if (*out && (*out)->kind == CLR_NODE_ARRAY)
        CLR_TRY(clr_array_check_queue((*out)->as.array, s->queue));
    return CLARET_OK;
}

void clr_script_mark_assigned(clr_script *s, clr_binding *binding)
{
    if (!binding->is_assigned && is_output(s, binding)) {
        *(s->last_output ? &s->last_output->next_output : &s->first_output) = binding;
        s->last_output = binding;
    }
    binding->is_assigned = true;
}

claret_status clr_script_bind(clr_script *s, clr_binding *binding, claret_expr *node)
{
    if (node->arity)
        CLR_TRY((is_output(s, binding) ? clr_script_settle : copy_to_temporary)(s, &node));
    /* The statement may still use the old value, as in a, b = b, a. */
    claret_expr *old = binding->node;
    binding->node = claret_expr_retain(node);
    binding->is_rebound = true;
    clr_script_mark_assigned(s, binding);
    return clr_script_keep(s, &old, CLARET_OK);
}

bool clr_script_is_argument(const clr_script *s, const claret_array *array)
{
    for (size_t i = 0; i < s->text->variable_count; i++) {
        const claret_value *given = s->bindings[i].argument;
        if (!given) continue;
        const claret_array *held = given->kind == CLARET_VALUE_ARRAY ? given->as.array : NULL;
        if (given->kind == CLARET_VALUE_EXPR && given->as.expr->kind == CLR_NODE_ARRAY)
            held = given->as.expr->as.array;
        if (held && held->buffer->root == array->buffer->root) return true;
    }
    return false;
}

claret_status clr_script_copy(claret_expr **out, clr_script *s, claret_expr *node, const int *order)
{
    claret_array *array;
    CLR_TRY(clr_script_keep_view(
        out, s, &array,
        clr_array_defer(&array, s->queue, node->dtype, clr_node_shape(node), order)));
    return clr_transaction_write(&s->transaction, (*out)->as.array, node, false);
}

claret_status clr_script_settle(clr_script *s, claret_expr **node)
{
    claret_expr *tree = *node;
    if (tree->kind == CLR_NODE_ARRAY) return CLARET_OK;
    int order[CLARET_MAX_DIMS];
    CLR_TRY(clr_script_copy(node, s, tree, clr_node_order(order, tree)));
    (*node)->scalar = clr_node_is_scalar(tree);
    return CLARET_OK;
}

claret_status clr_script_settle_to_view(clr_script *s, claret_expr **node)
{
    if (clr_node_is_scalar(*node)) return clr_script_copy(node, s, *node, NULL);
    return clr_script_settle(s, node);
}

claret_status clr_script_result(claret_array **out, clr_script *s, claret_expr *node)
{
    CLR_TRY(clr_script_settle(s, &node));
    /* A temporary has not asked the queue's allocator, nor been refused for its size. */
    const claret_buffer *root = node->as.array->buffer->root;
    int order[CLARET_MAX_DIMS];
    if (root->resource.lacks_memory && !clr_script_is_argument(s, node->as.array) &&
        !clr_can_defer_memory(s->queue, root->bytes))
        CLR_TRY(clr_script_copy(&node, s, node, clr_node_order(order, node)));
    *out = node->as.array;
    return CLARET_OK;
}

bool clr_script_may_undo(const clr_script *s, const claret_array *target)
{
    if (!clr_script_is_argument(s, target)) return false;
    if (s->statement->next || s->statement->kind == CLR_SYNTAX_UNPACK) return true;
    /* After the last statement, an output may yet fit no dtype or be refused by the caller. */
    for (const clr_binding *output = s->first_output; output; output = output->next_output)
        if (output->is_rebound && (s->options.assign || output->node->plain)) return true;
    return false;
}

claret_status clr_script_write(clr_script *s, const claret_array *target, claret_expr *value)
{
    /* Each is compared with those before it, to see whether its old version is held. */
    if (s->writes++ == MOST_WRITES)
        return clr_fail(CLARET_ERROR_LIMIT, "a text may write %d arrays", MOST_WRITES);
    return clr_transaction_write(&s->transaction, target, value, clr_script_may_undo(s, target));
}
