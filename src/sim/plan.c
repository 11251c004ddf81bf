/* Creates and frees a plan, which is a list of steps, and checks or runs those in turn. */
#include "sim/plan.h"

#include "base/alloc.h"
#include "profile/recorder.h"
#include "runtime/deferral.h"
#include "runtime/queue.h"

claret_status claret_plan_create(claret_plan **out, claret_workspace *workspace)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(workspace);
    if (!(*out = clr_alloc_zeroed(1, sizeof **out))) return CLARET_ERROR_MEMORY;
    atomic_init(&(*out)->refs, 1);
    (*out)->workspace = claret_workspace_retain(workspace);
    return CLARET_OK;
}

claret_plan *claret_plan_retain(claret_plan *plan)
{
    if (plan) clr_refs_add(&plan->refs);
    return plan;
}

void claret_plan_release(claret_plan *plan)
{
    if (!plan || !clr_refs_drop(&plan->refs)) return;
    for (size_t i = 0; i < plan->count; i++)
        clr_step_free(plan->steps[i]);
    free((void *)plan->steps);
    claret_workspace_release(plan->workspace);
    free(plan);
}

claret_workspace *claret_plan_workspace(const claret_plan *plan)
{
    return plan ? plan->workspace : NULL;
}

size_t claret_plan_step_count(const claret_plan *plan)
{
    return plan ? plan->count : 0;
}

static claret_status check_step(clr_plan_step *step, clr_pass *pass)
{
    claret_status status = step->kind->check(step, pass);
    return pass->is_unsure && status == CLARET_ERROR_NAME ? CLARET_OK : status;
}

static claret_status run_step(clr_plan_step *step, clr_pass *pass)
{
    if (!pass->workspace->queue->recorder) return step->kind->run(step, pass);
    /* A step's work is timed under its own name, so it is not fused with another's. */
    CLR_TRY(clr_run_pending(pass->workspace->queue));
    const char *outer = clr_profile_label;
    clr_profile_label = step->name;
    claret_status status = step->kind->run(step, pass);
    claret_status late = clr_run_pending(pass->workspace->queue);
    clr_profile_label = outer;
    return late ? late : status;
}

/* A text finds a name undefined once it no longer has a value for each row. */
static void explain_names(const clr_plan_step *step)
{
    for (size_t i = 0; i < step->arg_count; i++) {
        const clr_slot *slot = step->links[i].slot;
        if (slot && clr_slot_lacks_rows(slot)) clr_error_append("\n" CLR_LACKS_ROWS, slot->name);
    }
}

claret_status clr_plan_walk(claret_plan *plan, clr_pass *pass)
{
    if (plan->is_running) return clr_fail(CLARET_ERROR_VALUE, "the plan is already running");
    plan->is_running = true;
    claret_status status = clr_wait_poll(&pass->wait);
    for (size_t i = 0; i < plan->count && !status; i++) {
        clr_plan_step *step = plan->steps[i];
        status = pass->promised ? check_step(step, pass) : run_step(step, pass);
        if (status == CLARET_ERROR_NAME && clr_step_has_text(step)) explain_names(step);
        if (status) clr_error_prefix("step %zu (%s): ", i + 1, step->name);
    }
    plan->is_running = false;
    return status;
}

claret_status claret_plan_check(claret_plan *plan)
{
    CLR_REQUIRE(plan);
    clr_pass pass = {.workspace = plan->workspace};
    CLR_TRY(claret_workspace_open(
        &pass.promised, CLARET_OPTIONS(claret_workspace_options, .queue = pass.workspace->queue)));
    clr_error_detail earlier;
    clr_error_save(&earlier);
    claret_status status = clr_plan_walk(plan, &pass);
    if (!status) clr_error_restore(&earlier);
    for (clr_slot *slot = plan->workspace->slots; slot; slot = slot->hh.next)
        slot->is_promised_cells = false;
    claret_workspace_release(pass.promised);
    plan->is_checked = !status;
    return status;
}

claret_status claret_plan_run(claret_plan *plan, int64_t times)
{
    CLR_REQUIRE(plan);
    if (times < 0)
        return clr_fail(CLARET_ERROR_VALUE, "a plan cannot run a negative number of times");
    if (!plan->is_checked) CLR_TRY(claret_plan_check(plan));
    clr_pass pass = {.workspace = plan->workspace};
    if (times > 1) pass.wait = clr_wait_begin();
    claret_plan_retain(plan); /* a host function may release the caller's reference */
    claret_status status = CLARET_OK;
    for (int64_t i = 0; i < times && !status; i++)
        status = clr_plan_walk(plan, &pass);
    claret_plan_release(plan);
    return status;
}
