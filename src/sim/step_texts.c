/* A plan's steps that evaluate a text, such as "x += v * dt". Each of its variables has a link. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "sim/plan.h"
#include "sim/statements.h"

claret_status clr_step_take_text(clr_step_draft *draft, const char *text)
{
    clr_plan_step *step = draft->step;
    claret_status status = clr_parse(&step->text, text);
    if (status == CLARET_ERROR_SYNTAX) {
        /* The check reports it, as it does the step's other mistakes. No name can be linked. */
        draft->options.args.count = draft->options.bind.count = 0;
        step->faulty_text = clr_strndup(text, strlen(text));
        return step->faulty_text ? CLARET_OK : CLARET_ERROR_MEMORY;
    }
    for (size_t i = 0; i < step->text.variable_count && !status; i++) {
        const char *name = step->text.variables[i].name;
        status = clr_link_argument(draft, name, strlen(name));
    }
    return status;
}

static claret_status find_scope(claret_args *out, clr_plan_step *step, const clr_pass *pass)
{
    CLR_TRY(clr_step_table(&(claret_table *){NULL}, step));
    if (step->faulty_text) CLR_TRY(clr_parse(&step->text, step->faulty_text));
    *out = (claret_args){0, step->args};
    for (size_t i = 0; i < step->arg_count; i++) {
        clr_link *link = &step->links[i];
        claret_value value;
        CLR_TRY(clr_link_foresee(&value, link, pass));
        if (value.kind) step->args[out->count++] = (claret_arg){link->name, value};
        if (!value.kind && !link->slot) return clr_fail_link(link);
    }
    return CLARET_OK;
}

/* Takes what it wants from a text that has been evaluated, before the script ends. */
typedef claret_status result_taker(clr_script *script, void *out);

/* A check evaluates on stand-ins, and passes over a failure that other data might mend. */
static claret_status evaluate(void *out, result_taker *take, clr_plan_step *step, clr_pass *pass,
                              clr_script_options options)
{
    claret_args scope;
    CLR_TRY(find_scope(&scope, step, pass));
    options.on_stand_ins = pass->promised != NULL;
    options.user = step;
    clr_script script;
    claret_status status =
        clr_script_run(&script, pass->workspace->queue, &step->text, scope, options);
    bool is_unsure =
        pass->promised && (status == CLARET_ERROR_VALUE || status == CLARET_ERROR_INDEX);
    pass->is_unsure |= is_unsure;
    if (!status && take) status = take(&script, out);
    return clr_script_end(&script, is_unsure ? CLARET_OK : status);
}

static claret_status check_key(clr_plan_step *step, clr_pass *pass)
{
    return evaluate(NULL, NULL, step, pass, (clr_script_options){0});
}

static claret_status check_flags(clr_script *script, void *out)
{
    (void)out;
    return clr_check_condition(script->text->source, script->value->dtype);
}

static claret_status check_condition(clr_plan_step *step, clr_pass *pass)
{
    return evaluate(NULL, check_flags, step, pass, (clr_script_options){0});
}

static claret_status take_array(claret_value *out, clr_script *script, claret_expr *node)
{
    claret_array *array;
    CLR_TRY(clr_script_result(&array, script, node));
    *out = claret_value_array(claret_array_retain(array));
    return CLARET_OK;
}

/* A number on the host is taken as it is. One on the device is given as its array, and is to be
 * read once the script has ended, so that the read does not store the script's temporaries. */
static claret_status take_number(claret_value *out, clr_script *script, claret_expr *node)
{
    if (node->kind != CLR_NODE_NUMBER) {
        CLR_TRY(take_array(out, script, node));
        return clr_plain_number_of(&(claret_value){0}, out->as.array, false);
    }
    CLR_TRY(clr_script_keep(script, &node, clr_convert(&node, node, node->dtype)));
    *out = clr_plain_value(node->as.number, node->dtype);
    return CLARET_OK;
}

static claret_status finish_number(claret_value *out, const claret_value *taken,
                                   const clr_pass *pass)
{
    *out = *taken;
    if (taken->kind != CLARET_VALUE_ARRAY) return CLARET_OK;
    return clr_plain_number_of(out, taken->as.array, !pass->promised);
}

static claret_status take_last_number(clr_script *script, void *out)
{
    if (script->is_bare) return take_number(out, script, script->value);
    return clr_fail(CLARET_ERROR_SYNTAX, "the text must end in a value, not an assignment");
}

claret_status clr_step_number(claret_value *out, clr_plan_step *step, clr_pass *pass)
{
    claret_value taken = *out = (claret_value){0};
    claret_status status = evaluate(&taken, take_last_number, step, pass, (clr_script_options){0});
    if (!status) status = finish_number(out, &taken, pass);
    clr_value_drop(&taken);
    return status;
}

static claret_status reduce(clr_plan_step *step, clr_pass *pass)
{
    claret_value number;
    CLR_TRY(clr_step_number(&number, step, pass));
    return number.kind ? clr_pass_set(pass, step->result, number) : CLARET_OK;
}

static clr_link *link_of(const clr_script *script, const clr_binding *binding)
{
    const clr_plan_step *step = script->options.user;
    return &step->links[binding - script->bindings];
}

/* The array in which a value is stored, or NULL if the value takes the name. */
static const claret_array *target_for(const clr_script *script, const clr_binding *binding,
                                      const claret_expr *value)
{
    clr_link *link = link_of(script, binding);
    const claret_array *array = clr_given_array(binding);
    if (!array || !link->slot || clr_link_is_settled(link) || !value->layout.ndim) return array;
    return clr_shape_equal(claret_array_shape(array), clr_node_shape(value)) ? array : NULL;
}

static claret_status assign_name(claret_expr **value, clr_script *script,
                                 const clr_binding *binding)
{
    const clr_link *link = link_of(script, binding);
    const claret_array *target = *link->name == '_' ? NULL : target_for(script, binding, *value);
    if (!target) return clr_assign_apart(value, script, link->name);
    if (link->owner && link->owner->table)
        CLR_TRY(clr_particles_check_assignable(link->owner->table, link->key));
    return clr_assign_as(value, script, link->name, target->dtype, claret_array_shape(target));
}

static claret_status take_output(clr_script *script, const clr_binding *output)
{
    clr_link *link = link_of(script, output);
    claret_expr *value = output->node;
    link->is_output = true;
    const claret_array *target = target_for(script, output, value);
    if (target) return clr_store_output(script, output, target);
    if (!link->slot || clr_link_is_settled(link) || link->slot->table)
        return clr_fail(CLARET_ERROR_NAME, "%s is fixed here, and cannot be assigned", link->name);
    if (output->argument && clr_is_number_value(output->argument)) {
        claret_status status = take_number(&link->result, script, value);
        if (status) clr_error_prefix("%s is a number: ", link->name);
        return status;
    }
    /* Names may share a scalar, but the workspace's arrays can be written. */
    if (clr_node_is_scalar(value)) CLR_TRY(clr_script_copy(&value, script, value, NULL));
    return take_array(&link->result, script, value);
}

static claret_status take_outputs(clr_script *script, void *out)
{
    (void)out;
    CLR_TRY(clr_check_all_assigned(script));
    for (const clr_binding *output = script->first_output; output; output = output->next_output)
        CLR_TRY(take_output(script, output));
    return CLARET_OK;
}

static claret_status name_output(clr_link *link, const clr_pass *pass)
{
    if (link->result.kind) {
        claret_value old, value = link->result;
        CLR_TRY(clr_link_foresee(&old, link, pass));
        if (clr_is_number_value(&old)) CLR_TRY(finish_number(&value, &link->result, pass));
        CLR_TRY(clr_pass_set(pass, link->slot, value));
    }
    if (pass->promised || !link->rows || !link->slot || clr_link_is_settled(link)) return CLARET_OK;
    return clr_slot_follow(link->slot, link->rows);
}

static claret_status assign(clr_plan_step *step, clr_pass *pass)
{
    clr_script_options options = {
        .has_outputs = true, .assign = assign_name, .write = clr_check_written};
    claret_status status = evaluate(NULL, take_outputs, step, pass, options);
    clr_link *links = step->links;
    /* The tables are held, since a name that is assigned may have been the last to hold one. */
    clr_step_trace_rows(step);
    for (size_t i = 0; i < step->arg_count; i++)
        claret_table_retain(links[i].rows);
    for (size_t i = 0; i < step->arg_count && !status; i++)
        if (links[i].is_output) status = name_output(&links[i], pass);
    for (size_t i = 0; i < step->arg_count; i++) {
        claret_table_release(links[i].rows);
        clr_value_drop(&links[i].result);
        links[i].result = (claret_value){0};
        links[i].is_output = false;
    }
    return status;
}

static claret_status sort(clr_plan_step *step, clr_pass *pass)
{
    claret_args scope;
    CLR_TRY(find_scope(&scope, step, pass));
    return clr_particles_sort(step->table->table, &step->text, scope,
                              CLARET_OPTIONS(claret_table_sort_options,
                                             .descending = step->descending,
                                             .key_bits = step->key_bits));
}

static claret_status remove_rows(clr_plan_step *step, clr_pass *pass)
{
    claret_args scope;
    CLR_TRY(find_scope(&scope, step, pass));
    return clr_particles_remove(NULL, step->table->table, &step->text, scope);
}

static claret_status add_text(claret_plan *plan, const clr_plan_step_kind *kind, const char *text,
                              const char *result, const claret_step_options *options)
{
    CLR_REQUIRE(text);
    clr_step_draft draft;
    claret_status status = clr_step_start(&draft, plan, kind, text, options);
    if (!status && result)
        status = clr_slot_get(&draft.step->result, plan->workspace, result, strlen(result));
    if (!status) status = clr_step_take_text(&draft, text);
    if (!status && kind->run == assign) status = clr_step_find_flows(draft.step);
    return clr_step_finish(&draft, status);
}

claret_status claret_plan_add_eval(claret_plan *plan, const char *text,
                                   const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_NAMES, assign, assign};
    return add_text(plan, &kind, text, NULL, options);
}

claret_status claret_plan_add_reduce(claret_plan *plan, const char *result, const char *text,
                                     const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_NAMES, reduce, reduce};
    CLR_TRY(clr_check_name(result, "result"));
    return add_text(plan, &kind, text, result, options);
}

claret_status claret_plan_add_sort(claret_plan *plan, const char *key,
                                   const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_NAMES | CLR_TAKES_SORTING | CLR_NEEDS_TABLE,
                                            check_key, sort};
    return add_text(plan, &kind, key, NULL, options);
}

claret_status claret_plan_add_remove(claret_plan *plan, const char *condition,
                                     const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_NAMES | CLR_NEEDS_TABLE, check_condition,
                                            remove_rows};
    return add_text(plan, &kind, condition, NULL, options);
}
