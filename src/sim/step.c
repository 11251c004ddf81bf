/* What all kinds of a plan's steps share: reading their options, adding them, and freeing them. */
#include "base/alloc.h"
#include "base/options.h"
#include "sim/plan.h"

static claret_status check_applies(const claret_step_options *options, unsigned takes)
{
    const struct {
        const char *name;
        bool is_given;
        unsigned needs;
    } fields[] = {
        {"args", options->args.count, CLR_TAKES_NAMES},
        {"bind", options->bind.count, CLR_TAKES_NAMES},
        {"global", options->global, CLR_TAKES_GLOBAL},
        {"local", options->local.ndim, CLR_TAKES_GROUPS},
        {"round_up", options->round_up, CLR_TAKES_GROUPS},
        {"result", options->result, CLR_TAKES_RESULT},
        {"keep_order", options->keep_order, CLR_TAKES_KEEP_ORDER},
        {"descending", options->descending, CLR_TAKES_SORTING},
        {"key_bits", options->key_bits, CLR_TAKES_SORTING},
        {"free_user", options->free_user, CLR_TAKES_USER},
    };
    for (size_t i = 0; i < CLR_COUNT(fields); i++)
        if (fields[i].is_given && !(takes & fields[i].needs))
            return clr_fail(CLARET_ERROR_VALUE, "the option %s does not apply to it",
                            fields[i].name);
    if (takes & CLR_NEEDS_TABLE && !options->table)
        return clr_fail(CLARET_ERROR_VALUE, "it needs a table");
    return CLARET_OK;
}

static claret_status check_names(const claret_step_options *options, const claret_queue *queue)
{
    if (options->args.count) CLR_REQUIRE(options->args.items);
    if (options->bind.count) CLR_REQUIRE(options->bind.items);
    for (size_t i = 0; i < options->args.count; i++) {
        const claret_arg *arg = &options->args.items[i];
        CLR_REQUIRE(arg->name);
        if (!arg->value.kind) return clr_fail(CLARET_ERROR_VALUE, "%.80s has no value", arg->name);
        CLR_TRY(clr_check_keepable(&arg->value, queue));
    }
    for (size_t i = 0; i < options->bind.count; i++) {
        CLR_REQUIRE(options->bind.items[i]);
        if (!strchr(options->bind.items[i], '='))
            return clr_fail(CLARET_ERROR_VALUE, "\"%.80s\" is not PARAMETER=NAME",
                            options->bind.items[i]);
    }
    return CLARET_OK;
}

static claret_status find_slot(clr_slot **out, const claret_plan *plan, const char *name,
                               const char *what)
{
    if (!name) return CLARET_OK;
    CLR_TRY(clr_check_name(name, what));
    return clr_slot_get(out, plan->workspace, name, strlen(name));
}

/* A text's first line, cut between characters. */
static size_t length_as_name(const char *text)
{
    enum { LONGEST = 60 };
    size_t length = CLR_MIN(strcspn(text, "\r\n"), LONGEST);
    while (length && (text[length] & 0xC0) == 0x80)
        length--;
    return length;
}

claret_status clr_step_start(clr_step_draft *draft, claret_plan *plan,
                             const clr_plan_step_kind *kind, const char *name,
                             const claret_step_options *options)
{
    *draft = (clr_step_draft){.plan = plan};
    CLR_REQUIRE(plan);
    if (plan->is_running) return clr_fail(CLARET_ERROR_VALUE, "a running plan cannot be changed");
    const claret_step_options *given = &draft->options;
    CLR_TRY(clr_options_read(&draft->options, sizeof *given, options));
    clr_plan_step *step = draft->step = clr_alloc(sizeof *step);
    if (!step) return CLARET_ERROR_MEMORY;
    name += strspn(name, " \t\r\n");
    *step = (clr_plan_step){.kind = kind,
                            .name = given->name ? clr_strndup(given->name, strlen(given->name))
                                                : clr_strndup(name, length_as_name(name)),
                            .round_up = given->round_up,
                            .keep_order = given->keep_order,
                            .descending = given->descending,
                            .key_bits = given->key_bits};
    if (!step->name) return CLARET_ERROR_MEMORY;
    CLR_TRY(check_applies(given, kind->takes));
    CLR_TRY(check_names(given, plan->workspace->queue));
    CLR_TRY(find_slot(&step->table, plan, given->table, "table"));
    return find_slot(&step->result, plan, given->result, "result");
}

claret_status clr_step_finish(clr_step_draft *draft, claret_status status)
{
    claret_plan *plan = draft->plan;
    clr_plan_step *step = draft->step;
    if (!status) status = clr_check_all_linked(draft);
    if (!status && !(step->args = clr_alloc_zeroed(step->arg_count + 1, sizeof(claret_arg))))
        status = CLARET_ERROR_MEMORY;
    if (!status)
        status =
            clr_reserve(&plan->steps, &plan->capacity, plan->count + 1, sizeof(clr_plan_step *));
    if (status) {
        if (step && step->name) clr_error_prefix("step %zu (%s): ", plan->count + 1, step->name);
        clr_step_free(step);
        return status;
    }
    step->free_user = draft->options.free_user;
    plan->steps[plan->count++] = step;
    plan->is_checked = false;
    return CLARET_OK;
}

void clr_step_free(clr_plan_step *step)
{
    if (!step) return;
    for (size_t i = 0; i < step->link_count; i++)
        clr_link_free(&step->links[i]);
    claret_kernel_release(step->kernel);
    claret_pattern_release(step->pattern);
    claret_plan_release(step->body);
    if (step->free_user) step->free_user(step->user);
    free(step->links);
    free(step->flows);
    free(step->args);
    free(step->name);
    clr_parsed_text_free(&step->text);
    free(step->faulty_text);
    free(step);
}

claret_status clr_step_table(claret_table **out, const clr_plan_step *step)
{
    *out = step->table ? step->table->table : NULL;
    if (*out || !step->table) return CLARET_OK;
    return clr_fail_no_table(step->table->name, strlen(step->table->name));
}
