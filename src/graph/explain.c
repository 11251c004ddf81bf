/* Describes the launches that a queue's pending work would become, and why they are apart. */
#include "base/alloc.h"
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

static void explain_draft(clr_text *text, const clr_draft *draft)
{
    const clr_planner *p = &draft->planner;
    size_t count = draft->schedule->launch_count;
    clr_text_printf(text, "%zu operation%s in %zu launch%s\n", p->batch->count,
                    p->batch->count == 1 ? "" : "s", count, count == 1 ? "" : "es");
    for (size_t i = 0; i < count; i++) {
        size_t first = draft->kernels[i].stage;
        size_t end = i + 1 < count ? draft->kernels[i + 1].stage : p->stage_count;
        const clr_domain *domain = &p->stages[first].domain;
        clr_text_printf(
            text, "%3zu. %s, over %s, moving %" PRIu64 " bytes\n", i + 1,
            draft->kernels[i].name.data,
            clr_shape_format((claret_shape){(size_t)domain->ndim, domain->extents}).text,
            draft->schedule->launches[i].bytes);
        for (size_t stage = first; stage < end; stage++)
            explain_stores(text, p, &p->stages[stage]);
    }
}

/* The copy's buffers may be freed once the lock is, so only their traits are of use. */
static claret_status copy_tape(clr_tape *copy, clr_buffer_traits **traits,
                               const claret_queue *queue)
{
    const clr_tape *tape = &queue->graph->tape;
    int32_t *places = clr_alloc_zeroed(1, tape->buffer_count * sizeof *places + tape->count);
    if (!places) return CLARET_ERROR_MEMORY;
    claret_status status =
        clr_tape_select(copy, places, tape, (bool *)(places + tape->buffer_count), false);
    free(places);
    return status ? status : clr_read_traits(traits, queue, copy);
}

claret_status claret_queue_explain(char **out, claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    clr_tape copy = {0};
    clr_buffer_traits *traits = NULL;
    clr_lock(&clr_graph_lock);
    claret_status status =
        queue->graph && queue->graph->tape.count ? copy_tape(&copy, &traits, queue) : CLARET_OK;
    clr_unlock(&clr_graph_lock);

    clr_text text = {0};
    if (!status && copy.count) {
        clr_draft draft;
        status = clr_draft_create(&draft, queue, &copy, traits, NULL);
        if (!status) explain_draft(&text, &draft);
        clr_draft_free(&draft);
    }
    if (!copy.count) clr_text_add(&text, "nothing is pending\n");
    if (!status) status = clr_text_status(&text);
    if (status)
        clr_text_free(&text);
    else
        *out = text.data;
    free(traits);
    clr_tape_free(&copy);
    return status;
}
