/* A plan's steps that bin a table, that call a function of the host, and that repeat other steps.
 */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/options.h"
#include "profile/recorder.h"
#include "runtime/queue.h"
#include "sim/plan.h"

#include <inttypes.h>

static claret_status bin(clr_plan_step *step, clr_pass *pass)
{
    claret_table *table;
    CLR_TRY(clr_step_table(&table, step));
    if (!pass->promised)
        return claret_table_bin(table, CLARET_OPTIONS(claret_bin_options, step->keep_order));
    step->table->is_promised_cells = true;
    return clr_check_binning(table);
}

claret_status claret_plan_add_bin(claret_plan *plan, const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_KEEP_ORDER | CLR_NEEDS_TABLE, bin, bin};
    clr_step_draft draft;
    return clr_step_finish(&draft, clr_step_start(&draft, plan, &kind, "bin", options));
}

static claret_status check_host(clr_plan_step *step, clr_pass *pass)
{
    (void)pass;
    return clr_step_table(&(claret_table *){NULL}, step);
}

static claret_status run_host(clr_plan_step *step, clr_pass *pass)
{
    claret_queue *queue = pass->workspace->queue;
    CLR_TRY(claret_queue_flush(queue)); /* so that the device works meanwhile */
    clr_error_detail earlier;
    clr_error_save(&earlier);
    clr_error_record("the host function failed, and gave no reason");
    double began = clr_seconds();
    claret_status status = step->function(pass->workspace, step->user);
    if (queue->recorder) clr_recorder_add_host(queue->recorder, step->name, began, clr_seconds());
    if (!status) clr_error_restore(&earlier);
    return status;
}

claret_status claret_plan_add_host(claret_plan *plan, claret_step_function *function, void *user,
                                   const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_USER, check_host, run_host};
    CLR_REQUIRE(function);
    clr_step_draft draft;
    claret_status status = clr_step_start(&draft, plan, &kind, "host function", options);
    if (!status) {
        draft.step->function = function;
        draft.step->user = user;
    }
    return clr_step_finish(&draft, status);
}

static claret_status count_iterations(const clr_plan_step *step, const clr_pass *pass, int64_t done)
{
    return step->result ? clr_pass_set(pass, step->result, claret_value_int(done)) : CLARET_OK;
}

static claret_status test_convergence(bool *converged, clr_plan_step *step, clr_pass *pass)
{
    claret_value answer;
    claret_status status = clr_step_number(&answer, step, pass);
    if (!status && answer.kind && answer.kind != CLARET_VALUE_BOOL)
        status = clr_fail(CLARET_ERROR_TYPE, "it is a number, not true or false");
    if (status) clr_error_prefix("until: ");
    *converged = !status && answer.as.integer;
    return status;
}

static claret_status fail_depth(void)
{
    return clr_fail(CLARET_ERROR_LIMIT, "groups may nest %d deep", CLR_DEEPEST_GROUP);
}

static claret_status iterate(bool *converged, clr_plan_step *step, clr_pass *pass,
                             int64_t iteration)
{
    if (pass->depth == CLR_DEEPEST_GROUP) return fail_depth();
    pass->depth++;
    claret_status status = clr_plan_walk(step->body, pass);
    pass->depth--;
    if (status && !pass->promised) clr_error_prefix("iteration %" PRId64 ", ", iteration);
    CLR_TRY(status);
    CLR_TRY(count_iterations(step, pass, iteration));
    return clr_step_has_text(step) && iteration >= step->least
               ? test_convergence(converged, step, pass)
               : CLARET_OK;
}

static claret_status check_group(clr_plan_step *step, clr_pass *pass)
{
    CLR_TRY(count_iterations(step, pass, 1));
    return iterate(&(bool){false}, step, pass, step->least);
}

static claret_status run_group(clr_plan_step *step, clr_pass *pass)
{
    if (!pass->wait.check) pass->wait = clr_wait_begin();
    CLR_TRY(count_iterations(step, pass, 0));
    bool converged = false;
    for (int64_t done = 0; done < step->most && !converged; done++)
        CLR_TRY(iterate(&converged, step, pass, done + 1));
    if (converged || !step->must_converge) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT,
                    "\"%.200s\" is still false after %" PRId64
                    " iterations; to allow more, set `most`",
                    step->text.source, step->most);
}

static claret_status check_nesting(const claret_plan *plan, const claret_plan *body, int depth)
{
    if (body == plan) return clr_fail(CLARET_ERROR_VALUE, "a plan cannot contain itself");
    if (depth > CLR_DEEPEST_GROUP) return fail_depth();
    for (size_t i = 0; i < body->count; i++)
        if (body->steps[i]->body) CLR_TRY(check_nesting(plan, body->steps[i]->body, depth + 1));
    return CLARET_OK;
}

static claret_status take_group(clr_step_draft *draft, claret_plan *body,
                                const claret_group_options *options)
{
    enum { USUAL_MOST = 1000 };
    clr_plan_step *step = draft->step;
    if (body->workspace != draft->plan->workspace)
        return clr_fail(CLARET_ERROR_VALUE, "its steps are on another workspace");
    CLR_TRY(check_nesting(draft->plan, body, 1));
    step->body = claret_plan_retain(body);
    step->least = options->least ? options->least : 1;
    step->most =
        options->most ? options->most : CLR_MAX(step->least, options->until ? USUAL_MOST : 0);
    /* Only a limit that the caller chose may end a group in silence. */
    step->must_converge = options->must_converge || (options->until && !options->most);
    if (step->least < 1 || step->most < step->least)
        return clr_fail(CLARET_ERROR_VALUE,
                        "it cannot have at least %" PRId64 " iterations and at most %" PRId64,
                        step->least, step->most);
    if (options->until) return clr_step_take_text(draft, options->until);
    return step->must_converge ? clr_fail(CLARET_ERROR_VALUE, "must_converge needs `until`")
                               : CLARET_OK;
}

claret_status claret_plan_add_group(claret_plan *plan, claret_plan *body,
                                    const claret_group_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_RESULT, check_group, run_group};
    CLR_REQUIRE(body);
    claret_group_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_step_draft draft;
    claret_status status =
        clr_step_start(&draft, plan, &kind, "group",
                       CLARET_OPTIONS(claret_step_options, .name = given.name, .table = given.table,
                                      .result = given.counter));
    return clr_step_finish(&draft, status ? status : take_group(&draft, body, &given));
}
