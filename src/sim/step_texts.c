/* A plan's steps that evaluate a text, such as "x += v * dt". Each of its variables has a link. */
#include "base/alloc.h"
#include "sim/plan.h"
#include "sim/statements.h"
#include "sim/stores.h"

#include <claret/eval.h>
#include <claret/ops.h>

claret_status clr_step_take_text(clr_step_draft *draft, const char *text)
{
    clr_plan_step *step = draft->step;
    if (!(step->text = clr_strndup(text, strlen(text)))) return CLARET_ERROR_MEMORY;
    clr_tokens names;
    claret_status status = clr_list_variables(&names, text);
    for (size_t i = 0; i < names.count && !status; i++) {
        const clr_token *name = &names.items[i];
        if (!clr_step_link(step, name->text, name->length))
            status = clr_link_argument(draft, name->text, name->length);
    }
    free(names.items);
    return status;
}

static claret_status find_scope(claret_args *out, clr_plan_step *step, const clr_pass *pass)
{
    CLR_TRY(clr_step_table(&(claret_table *){NULL}, step));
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

/* Where the outputs of one run of a text go. */
typedef struct delivery {
    clr_plan_step *step;
    clr_pass *pass;
    claret_args scope;
    claret_bundle *targets;   /* the arrays that are stored in; other outputs rename */
    claret_bundle *rehearsed; /* the outputs, in a check */
} delivery;

/* The array in which a value of this shape is stored, or NULL if the value takes the name. */
static const claret_array *target_for(const delivery *d, clr_link *link, claret_shape shape)
{
    const claret_array *array = clr_output_target(d->scope, link->name);
    if (!array || !link->slot || clr_link_is_settled(link) || !shape.ndim) return array;
    return clr_shape_equal(claret_array_shape(array), shape) ? array : NULL;
}

static claret_status assign_name(claret_expr **value, clr_script *script, const char *name,
                                 void *user)
{
    const delivery *d = user;
    clr_link *link = *name == '_' ? NULL : clr_step_link(d->step, name, strlen(name));
    const claret_array *target = link ? target_for(d, link, clr_node_shape(*value)) : NULL;
    if (!target) return clr_assign_apart(value, script, name);
    if (link->owner && link->owner->table)
        CLR_TRY(clr_particles_check_assignable(link->owner->table, link->key));
    return clr_assign_as(value, script, name, target->dtype, claret_array_shape(target),
                         d->pass->promised != NULL);
}

static claret_status keep_and_refuse(claret_bundle *outputs, void *user)
{
    ((delivery *)user)->rehearsed = claret_bundle_retain(outputs);
    return CLARET_ERROR_INTERRUPTED;
}

/* The outputs, with nothing computed. They are NULL after a failure that other data might mend. */
static claret_status rehearse(claret_bundle **out, clr_plan_step *step, clr_pass *pass,
                              clr_assignment_rule *rule)
{
    *out = NULL;
    delivery d = {.step = step, .pass = pass};
    CLR_TRY(find_scope(&d.scope, step, pass));
    claret_status status =
        clr_eval_approved(&(claret_bundle *){NULL}, pass->workspace->queue, step->text, d.scope,
                          (clr_eval_rules){rule, NULL, keep_and_refuse, &d});
    if ((*out = d.rehearsed)) return CLARET_OK;
    if (status != CLARET_ERROR_VALUE && status != CLARET_ERROR_INDEX) return status;
    pass->is_unsure = true;
    return CLARET_OK;
}

static claret_status check_key(clr_plan_step *step, clr_pass *pass)
{
    claret_bundle *outputs;
    CLR_TRY(rehearse(&outputs, step, pass, NULL));
    claret_bundle_release(outputs);
    return CLARET_OK;
}

static claret_status check_condition(clr_plan_step *step, clr_pass *pass)
{
    claret_bundle *outputs;
    CLR_TRY(rehearse(&outputs, step, pass, NULL));
    const claret_array *flags = outputs ? claret_bundle_find(outputs, "") : NULL;
    claret_status status = flags ? clr_check_condition(step->text, flags->dtype) : CLARET_OK;
    claret_bundle_release(outputs);
    return status;
}

claret_status clr_step_number(claret_value *out, clr_plan_step *step, clr_pass *pass)
{
    *out = (claret_value){0};
    claret_array *array = NULL;
    if (pass->promised) {
        claret_bundle *outputs;
        CLR_TRY(rehearse(&outputs, step, pass, NULL));
        if (outputs) array = claret_array_retain(claret_bundle_find(outputs, ""));
        claret_bundle_release(outputs);
        if (outputs && !array)
            return clr_fail(CLARET_ERROR_SYNTAX, "the text must end in a value, not an assignment");
    } else {
        claret_args scope;
        CLR_TRY(find_scope(&scope, step, pass));
        CLR_TRY(claret_eval(&array, pass->workspace->queue, step->text, scope));
    }
    claret_status status = array ? clr_plain_number_of(out, array, !pass->promised) : CLARET_OK;
    claret_array_release(array);
    return status;
}

static claret_status reduce(clr_plan_step *step, clr_pass *pass)
{
    claret_value number;
    CLR_TRY(clr_step_number(&number, step, pass));
    return number.kind ? clr_pass_set(pass, step->result, number) : CLARET_OK;
}

static claret_status choose_target(delivery *d, const char *name, const claret_array *value)
{
    clr_link *link = clr_step_link(d->step, name, strlen(name));
    if (!link) return CLARET_OK;
    const claret_value *old = clr_find_arg(d->scope, name);
    const claret_array *array = target_for(d, link, claret_array_shape(value));
    if (array) return claret_bundle_set(d->targets, name, array);
    if (!link->slot || clr_link_is_settled(link) || link->slot->table)
        return clr_fail(CLARET_ERROR_NAME, "%s is fixed here, and cannot be assigned", name);
    if (!old || !clr_is_number_value(old)) return CLARET_OK;
    claret_status status = clr_plain_number_of(&(claret_value){0}, value, false);
    if (status) clr_error_prefix("%s is a number: ", name);
    return status;
}

static claret_status choose_targets(claret_bundle *outputs, void *user)
{
    delivery *d = user;
    for (size_t i = 0; i < claret_bundle_count(outputs); i++)
        CLR_TRY(choose_target(d, claret_bundle_name(outputs, i), claret_bundle_array(outputs, i)));
    return clr_check_outputs(outputs, claret_bundle_args(d->targets));
}

/* A new name must not follow the array that it was a view of. */
static claret_status detach(claret_bundle *outputs, size_t index, const delivery *d)
{
    const claret_array *value = claret_bundle_array(outputs, index);
    bool is_shared = !value->writable;
    for (size_t i = 0; i < d->scope.count; i++) {
        const claret_value *other = &d->scope.items[i].value;
        is_shared |= other->kind == CLARET_VALUE_ARRAY && other->as.array->buffer == value->buffer;
    }
    for (size_t i = 0; i < index; i++)
        is_shared |= claret_bundle_array(outputs, i)->buffer == value->buffer;
    if (!is_shared) return CLARET_OK;
    claret_array *copy;
    CLR_TRY(claret_copy(&copy, value, NULL));
    claret_status status = claret_bundle_set(outputs, claret_bundle_name(outputs, index), copy);
    claret_array_release(copy);
    return status;
}

static claret_status rename_output(const delivery *d, const char *name, const claret_array *array)
{
    const claret_value *old = clr_find_arg(d->scope, name);
    claret_value value = claret_value_array(array);
    if (old && clr_is_number_value(old))
        CLR_TRY(clr_plain_number_of(&value, array, !d->pass->promised));
    return clr_pass_set(d->pass, clr_step_link(d->step, name, strlen(name))->slot, value);
}

static claret_status follow_rows(const delivery *d, const char *name)
{
    clr_link *link = clr_step_link(d->step, name, strlen(name));
    if (!link->rows || !link->slot || clr_link_is_settled(link)) return CLARET_OK;
    return clr_slot_follow(link->slot, link->rows);
}

static claret_status deliver(const delivery *d, claret_bundle *outputs)
{
    size_t count = claret_bundle_count(outputs);
    if (!d->pass->promised) {
        for (size_t i = 0; i < count; i++)
            if (!claret_bundle_find(d->targets, claret_bundle_name(outputs, i)))
                CLR_TRY(detach(outputs, i, d));
        CLR_TRY(
            clr_store_outputs(d->pass->workspace->queue, outputs, claret_bundle_args(d->targets)));
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = claret_bundle_name(outputs, i);
        if (!claret_bundle_find(d->targets, name))
            CLR_TRY(rename_output(d, name, claret_bundle_array(outputs, i)));
        if (!d->pass->promised) CLR_TRY(follow_rows(d, name));
    }
    return CLARET_OK;
}

static claret_status evaluate(claret_bundle **outputs, delivery *d)
{
    clr_pass *pass = d->pass;
    CLR_TRY(find_scope(&d->scope, d->step, pass));
    if (!pass->promised)
        return clr_eval_approved(
            outputs, pass->workspace->queue, d->step->text, d->scope,
            (clr_eval_rules){assign_name, clr_check_written, choose_targets, d});
    CLR_TRY(rehearse(outputs, d->step, pass, assign_name));
    return *outputs ? choose_targets(*outputs, d) : CLARET_OK;
}

static claret_status assign(clr_plan_step *step, clr_pass *pass)
{
    delivery d = {.step = step, .pass = pass};
    CLR_TRY(claret_bundle_create(&d.targets));
    claret_bundle *outputs = NULL;
    claret_status status = evaluate(&outputs, &d);
    /* The tables are held, since a name that is assigned may have been the last to hold one. */
    clr_step_trace_rows(step);
    for (size_t i = 0; i < step->arg_count; i++)
        claret_table_retain(step->links[i].rows);
    if (!status && outputs) status = deliver(&d, outputs);
    for (size_t i = 0; i < step->arg_count; i++)
        claret_table_release(step->links[i].rows);
    claret_bundle_release(outputs);
    claret_bundle_release(d.targets);
    return status;
}

static claret_status sort(clr_plan_step *step, clr_pass *pass)
{
    claret_args scope;
    CLR_TRY(find_scope(&scope, step, pass));
    return clr_particles_sort(step->table->table, step->text, scope,
                              CLARET_OPTIONS(claret_table_sort_options,
                                             .descending = step->descending,
                                             .key_bits = step->key_bits));
}

static claret_status remove_rows(clr_plan_step *step, clr_pass *pass)
{
    claret_args scope;
    CLR_TRY(find_scope(&scope, step, pass));
    return clr_particles_remove(NULL, step->table->table, step->text, scope);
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
