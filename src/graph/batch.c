/* Runs a batch, in smaller parts if it cannot be run whole. A single statement needs no more memory
 * than it would have without the graph, and a failure then reaches only what depends on it. */
#include "graph/batch.h"

#include "base/alloc.h"
#include "graph/pending.h"
#include "graph/schedule.h"
#include "memory/deferred.h"
#include "memory/pressure.h"

typedef struct runner {
    claret_queue *queue;
    clr_failure **first;
} runner;

static void mark_failed(const runner *r, const clr_tape *batch, clr_failure *failure)
{
    pthread_mutex_t *lock = &r->queue->context->submit_lock;
    pthread_mutex_lock(lock);
    for (size_t i = 0; i < batch->buffer_count; i++) {
        const clr_taped_buffer *taped = &batch->buffers[i];
        if (!taped->is_written || !taped->buffer) continue;
        clr_usage_set_failure(&taped->buffer->block.usage, failure);
        taped->buffer->resource.limits = 0;
    }
    clr_unreported_expect(&r->queue->timeline->unreported, failure);
    clr_unreported_add(&r->queue->timeline->unreported, failure);
    pthread_mutex_unlock(lock);
    clr_failure_keep_first(r->first, failure);
}

static void fail(const runner *r, const clr_tape *batch, claret_status status)
{
    clr_error_prefix(
        "cannot compute the %s%s: ",
        clr_statement_name(clr_statement_at(batch->words + batch->marks[batch->count - 1].word)),
        batch->count > 1 ? " and what is fused with it" : "");
    clr_failure *failure = clr_failure_capture_deferred(status);
    mark_failed(r, batch, failure);
    clr_failure_release(failure);
}

static bool overwrites_all(const clr_tape *batch)
{
    const int64_t *inputs[1 + CLR_MOST_ARITY];
    size_t count = clr_tape_inputs(inputs, batch, 0);
    clr_taped_input target = clr_input_at(inputs[0]);
    for (size_t i = 1; i < count; i++)
        if (clr_input_at(inputs[i]).kind == CLR_INPUT_ARRAY &&
            clr_input_at(inputs[i]).buffer == target.buffer)
            return false;
    size_t elements = (size_t)clr_shape_count((claret_shape){target.ndim, inputs[0] + 2});
    return elements * claret_dtype_size(target.dtype) == batch->buffers[target.buffer].bytes;
}

/* Whether a buffer is marked by a failure. `*lasting` receives that of one which has no value. */
static bool meets_failure(clr_failure **lasting, const runner *r, const clr_tape *batch)
{
    bool meets = false;
    pthread_mutex_lock(&r->queue->context->submit_lock);
    for (size_t i = 0; i < batch->buffer_count; i++) {
        const claret_buffer *root = batch->buffers[i].buffer;
        if (!root || !root->block.usage.failure) continue;
        meets = true;
        if (root->resource.lacks_memory && batch->count == 1 && (i || !overwrites_all(batch)))
            clr_failure_keep_first(lasting, root->block.usage.failure);
    }
    pthread_mutex_unlock(&r->queue->context->submit_lock);
    return meets;
}

static void run_part(const runner *r, const clr_tape *batch, bool singly);

typedef struct halves {
    clr_tape tapes[2];
    int32_t *places[2];
    claret_buffer **made; /* for each of the batch's buffers */
} halves;

static claret_status split(halves *h, const runner *r, const clr_tape *batch, bool *chosen)
{
    memset(chosen, true, batch->count / 2);
    for (int half = 0; half < 2; half++)
        CLR_TRY(clr_tape_select(&h->tapes[half], h->places[half], batch, chosen, !half));
    for (size_t i = 0; i < batch->buffer_count; i++) {
        if (h->places[0][i] < 0 || h->places[1][i] < 0) continue;
        clr_taped_buffer *early = &h->tapes[0].buffers[h->places[0][i]];
        early->is_dropped = false;
        if (early->buffer) continue;
        CLR_TRY(clr_buffer_create_deferred(&h->made[i], r->queue->context, early->bytes));
        early->buffer = h->tapes[1].buffers[h->places[1][i]].buffer = h->made[i];
    }
    return CLARET_OK;
}

static claret_status run_halves(const runner *r, const clr_tape *batch, bool singly)
{
    size_t buffers = batch->buffer_count;
    halves h = {.made = clr_alloc_zeroed(
                    1, buffers * (sizeof(claret_buffer *) + 2 * sizeof(int32_t)) + batch->count)};
    if (!h.made) return CLARET_ERROR_MEMORY;
    h.places[0] = (int32_t *)(h.made + buffers);
    h.places[1] = h.places[0] + buffers;
    claret_status status = split(&h, r, batch, (bool *)(h.places[1] + buffers));
    for (int half = 0; half < 2; half++) {
        const clr_tape *tape = &h.tapes[half];
        if (!status) run_part(r, tape, singly);
        for (size_t i = 0; !status && i < tape->buffer_count; i++)
            if (tape->buffers[i].is_dropped && tape->buffers[i].buffer)
                clr_buffer_drop_memory(tape->buffers[i].buffer);
        clr_tape_free(&h.tapes[half]);
    }
    for (size_t i = 0; i < buffers; i++)
        claret_buffer_release(h.made[i]);
    free(h.made);
    return status;
}

typedef struct attempt {
    const runner *runner;
    const clr_tape *batch;
    bool was_refused;    /* it is not worth new kernels */
    claret_status fatal; /* a failure after memory may have been written */
} attempt;

static claret_status attempt_whole(void *details)
{
    attempt *a = details;
    clr_schedule *schedule;
    CLR_TRY(clr_schedule_get(&schedule, a->runner->queue, a->batch));
    a->was_refused = !schedule;
    if (a->was_refused) return CLARET_OK;
    bool has_begun;
    claret_status status = clr_schedule_replay(&has_begun, schedule, a->runner->queue, a->batch);
    clr_cached_release(&schedule->cached);
    if (has_begun) a->fatal = status;
    return has_begun ? CLARET_OK : status;
}

static claret_status run_whole_or_halves(const runner *r, const clr_tape *batch, bool singly)
{
    attempt a = {r, batch, false, CLARET_OK};
    claret_status status = attempt_whole(&a);
    if (batch->count > 1 && (status || a.was_refused))
        return run_halves(r, batch, singly || a.was_refused);
    /* There is no caller to try again, so a shortage gets every chance here. */
    if (status == CLARET_ERROR_MEMORY) status = clr_retry_with_room(attempt_whole, &a);
    return status ? status : a.fatal;
}

static void run_part(const runner *r, const clr_tape *batch, bool singly)
{
    clr_failure *lasting = NULL;
    bool must_split = meets_failure(&lasting, r, batch) || singly ||
                      batch->count > CLR_LONGEST_TAPE + CLR_FIRST_REVIEW;
    if (lasting) {
        mark_failed(r, batch, lasting);
        clr_failure_release(lasting);
        return;
    }
    bool splits = must_split && batch->count > 1;
    claret_status status =
        splits ? run_halves(r, batch, singly) : run_whole_or_halves(r, batch, singly);
    if (status && splits) status = run_halves(r, batch, singly);
    if (status) fail(r, batch, status);
}

void clr_batch_run(clr_failure **first, claret_queue *queue, const clr_tape *batch)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    run_part(&(runner){queue, first}, batch, false);
    clr_error_restore(&earlier);
}
