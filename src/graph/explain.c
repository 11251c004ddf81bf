/* Describes the launches that a queue's pending work would become, and why they are apart. */
#include "base/alloc.h"
#include "graph/loops/turn.h"
#include "graph/pending.h"
#include "graph/schedule.h"

#include <claret/graph.h>
#include <inttypes.h>

static const char *const reasons[] = {
    [CLR_IS_REFERRED_TO] = "the program still refers to it",
    [CLR_IS_A_TOTAL] = "it is a total, and what uses it has other loops or needs all of it",
    [CLR_IS_REUSED] = "computing it again for each use would cost more",
    [CLR_FILLS_A_KERNEL] = "with what uses it, it would be too much for one kernel",
    [CLR_IS_PATCHED] = "its array is written in parts",
    [CLR_IS_RESHAPED] = "it is read with another shape or dtype",
    [CLR_IS_GATHERED] = "it is read through an array of indices",
    [CLR_GOES_TO_BLAS] = "OpenBLAS multiplies it",
    [CLR_IS_OVERWRITTEN] = "what it is made from is overwritten before it is used",
};

static void explain_stores(clr_text *text, const clr_planner *p, const clr_stage *stage)
{
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *store = &stage->references[i];
        if (!store->is_used || !clr_is_store(store)) continue;
        const clr_version *version = &p->versions[store->version];
        clr_text_printf(text, "     stores the %s: %s\n",
                        version->kind == CLR_PATCHED ? "assignment"
                                                     : clr_statement_name(version->operation),
                        version->total.is_partial ? "these are partial totals of a long reduction"
                                                  : reasons[version->reason]);
    }
}

static void explain_launches(clr_text *text, const clr_draft *draft)
{
    const clr_planner *p = &draft->planner;
    size_t count = draft->schedule->launch_count;
    for (size_t i = 0; i < count; i++) {
        size_t first = draft->kernels[i].stage;
        size_t end = i + 1 < count ? draft->kernels[i + 1].stage : p->stage_count;
        const clr_domain *domain = &p->stages[first < end ? first : draft->kernels->stage].domain;
        const clr_scheduled_launch *launch = &draft->schedule->launches[i];
        clr_text_printf(
            text, "%3zu. %s, over %s, moving %" PRIu64 " bytes%s\n", i + 1,
            draft->kernels[i].name.data,
            clr_shape_format((claret_shape){(size_t)domain->ndim, domain->extents}).text,
            launch->bytes + launch->bytes_per_turn, launch->bytes_per_turn ? " a turn" : "");
        for (size_t stage = first; stage < end; stage++)
            explain_stores(text, p, &p->stages[stage]);
    }
}

/* Statements, with the traits of their buffers. */
typedef struct pending_work {
    const claret_queue *queue;
    clr_tape tape;
    clr_buffer_traits *traits;
} pending_work;

static claret_status explain_unrolled(clr_text *text, const pending_work *work)
{
    clr_draft draft;
    claret_status status = clr_draft_create(&draft, work->queue, &work->tape, work->traits, NULL);
    if (!status) {
        size_t count = draft.schedule->launch_count;
        clr_text_printf(text, "%zu operation%s in %zu launch%s\n", work->tape.count,
                        work->tape.count == 1 ? "" : "s", count, count == 1 ? "" : "es");
        explain_launches(text, &draft);
    }
    clr_draft_free(&draft);
    return status;
}

static void explain_form(clr_text *text, clr_loop loop, const clr_draft *draft)
{
    const clr_loop_plan *plan = &draft->schedule->loop;
    static const char *const forms[] = {
        [CLR_TURN_BY_TURN] = "one turn at a time",
        [CLR_IN_ONE_GROUP] = "all in one work-group",
        [CLR_IN_A_MEETING] = "all in one launch",
        [CLR_WALKED] = "with each element taken through all of them",
        [CLR_IN_HALO_TILES] = "in tiles",
        [CLR_IN_BANDS] = "in bands of rows",
    };
    clr_text_printf(text, "a loop of %zu turns of %zu operation%s, %s", loop.turns, loop.period,
                    loop.period == 1 ? "" : "s", forms[plan->form]);
    if (plan->form >= CLR_IN_HALO_TILES && plan->most_turns > 1)
        clr_text_printf(text, ", %" PRId64 " turns at a time", plan->most_turns);
    for (size_t i = 0; i < draft->planner.stage_count; i++)
        if (draft->planner.stages[i].tile_turns)
            clr_text_printf(text, ", through tiles of %d turns",
                            draft->planner.stages[i].tile_turns);
    clr_text_add(text, "\n");
}

static claret_status explain_loop(clr_text *text, const pending_work *work, clr_loop loop)
{
    clr_turn turn;
    clr_draft draft = {0};
    claret_status status = clr_turn_create(&turn, &work->tape, work->traits, loop);
    if (!status && turn.is_sound)
        status = clr_draft_create(&draft, work->queue, &turn.tape, turn.traits, turn.varies);
    if (!status && draft.schedule && draft.schedule->loop.form) {
        explain_form(text, loop, &draft);
        explain_launches(text, &draft);
    } else if (!status) {
        status = explain_unrolled(text, work);
    }
    clr_draft_free(&draft);
    clr_turn_free(&turn);
    return status;
}

/* What the statements would be as a batch of their own, after the earlier ones have run. */
static claret_status take_part(pending_work *part, int32_t *places, const pending_work *whole,
                               size_t first, size_t end)
{
    const clr_tape *tape = &whole->tape;
    CLR_TRY(clr_tape_copy(&part->tape, places, tape, first, end));
    if (!(part->traits = clr_alloc(part->tape.buffer_count * sizeof *part->traits)))
        return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < tape->buffer_count; i++)
        if (places[i] >= 0) part->traits[places[i]] = whole->traits[i];
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    for (size_t index = 0; index < tape->count; index++) {
        for (size_t i = clr_tape_inputs(inputs, tape, index); i-- > 0;) {
            clr_taped_input input = clr_input_at(inputs[i]);
            if (input.kind != CLR_INPUT_ARRAY || places[input.buffer] < 0) continue;
            clr_taped_buffer *taped = &part->tape.buffers[places[input.buffer]];
            clr_buffer_traits *traits = &part->traits[places[input.buffer]];
            if (index < first) traits->has_memory = taped->has_memory = true;
            if (index >= end) traits->is_spare = taped->is_dropped = false;
            traits->is_result = taped->is_written && (traits->is_result || index >= end);
        }
    }
    return CLARET_OK;
}

/* Parts the work as batch.c would. */
static claret_status explain_work(clr_text *text, const pending_work *work, size_t period)
{
    clr_loop loop = clr_tape_find_loop(&work->tape, period);
    if (!loop.turns) return explain_unrolled(text, work);
    const size_t cuts[] = {0, loop.start, loop.start + loop.turns * loop.period, work->tape.count};
    int32_t *places = clr_alloc(work->tape.buffer_count * sizeof *places);
    claret_status status = places ? CLARET_OK : CLARET_ERROR_MEMORY;
    loop.start = 0;
    for (size_t i = 0; i + 1 < CLR_COUNT(cuts) && !status; i++) {
        if (cuts[i] == cuts[i + 1]) continue;
        pending_work part = {.queue = work->queue};
        status = take_part(&part, places, work, cuts[i], cuts[i + 1]);
        if (!status)
            status = i == 1 ? explain_loop(text, &part, loop) : explain_work(text, &part, 0);
        clr_tape_free(&part.tape);
        free(part.traits);
    }
    free(places);
    return status;
}

/* The copy's buffers may be freed once the lock is, so only their traits are of use. */
static claret_status copy_tape(pending_work *work)
{
    const clr_tape *tape = &work->queue->graph->tape;
    int32_t *places = clr_alloc(tape->buffer_count * sizeof *places);
    if (!places) return CLARET_ERROR_MEMORY;
    claret_status status = clr_tape_copy(&work->tape, places, tape, 0, tape->count);
    free(places);
    return status ? status : clr_read_traits(&work->traits, work->queue, &work->tape);
}

claret_status claret_queue_explain(char **out, claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    pending_work work = {.queue = queue};
    clr_lock(&clr_graph_lock);
    bool has_work = queue->graph && queue->graph->tape.count;
    size_t period = has_work ? queue->graph->loop_period : 0;
    claret_status status = has_work ? copy_tape(&work) : CLARET_OK;
    clr_unlock(&clr_graph_lock);

    clr_text text = {0};
    if (!status && has_work) status = explain_work(&text, &work, period);
    if (!has_work) clr_text_add(&text, "nothing is pending\n");
    if (!status) status = clr_text_status(&text);
    if (status)
        clr_text_free(&text);
    else
        *out = text.data;
    free(work.traits);
    clr_tape_free(&work.tape);
    return status;
}
