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
    clr_error_prefix("cannot compute the %s%s: ",
                     clr_statement_name(clr_tape_statement(batch, batch->count - 1)),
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

typedef struct manner {
    bool singly;      /* a statement at a time */
    bool is_unrolled; /* with no search for loops */
    clr_loop loop;    /* as for clr_batch_run */
} manner;

static void run_part(const runner *r, const clr_tape *batch, manner how);

/* `made` receives a buffer for each dropped result that the late part reads from the early one. */
static claret_status split(clr_tape parts[2], claret_buffer **made, const runner *r,
                           const clr_tape *batch, size_t cut)
{
    int32_t *in_early = (int32_t *)(made + batch->buffer_count),
            *in_late = in_early + batch->buffer_count;
    CLR_TRY(clr_tape_copy(&parts[0], in_early, batch, 0, cut));
    CLR_TRY(clr_tape_copy(&parts[1], in_late, batch, cut, batch->count));
    for (size_t i = 0; i < batch->buffer_count; i++) {
        if (in_early[i] < 0 || in_late[i] < 0) continue;
        clr_taped_buffer *early = &parts[0].buffers[in_early[i]],
                         *late = &parts[1].buffers[in_late[i]];
        early->is_dropped = false;
        late->has_memory = true;
        if (early->buffer) continue;
        CLR_TRY(clr_buffer_create_deferred(&made[i], r->queue->context, early->bytes));
        early->buffer = late->buffer = made[i];
    }
    return CLARET_OK;
}

/* After a failure, nothing has been run. */
static claret_status run_two_parts(const runner *r, const clr_tape *batch, size_t cut,
                                   const manner manners[2])
{
    clr_tape parts[2] = {0};
    claret_buffer **made =
        clr_alloc_zeroed(batch->buffer_count, sizeof(claret_buffer *) + 2 * sizeof(int32_t));
    if (!made) return CLARET_ERROR_MEMORY;
    claret_status status = split(parts, made, r, batch, cut);
    for (int part = 0; part < 2; part++) {
        const clr_tape *tape = &parts[part];
        if (!status) run_part(r, tape, manners[part]);
        for (size_t i = 0; !status && i < tape->buffer_count; i++)
            if (tape->buffers[i].is_dropped && tape->buffers[i].buffer)
                clr_buffer_drop_memory(tape->buffers[i].buffer);
        clr_tape_free(&parts[part]);
    }
    for (size_t i = 0; i < batch->buffer_count; i++)
        if (made[i]) claret_buffer_release(made[i]);
    free(made);
    return status;
}

static claret_status run_halves(const runner *r, const clr_tape *batch, manner how)
{
    how.loop = (clr_loop){0};
    return run_two_parts(r, batch, batch->count / 2, (manner[]){how, how});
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
    claret_queue *queue = a->runner->queue;
    clr_schedule *schedule;
    clr_buffer_traits *traits;
    CLR_TRY(clr_read_traits(&traits, queue, a->batch));
    claret_status status = clr_schedule_get(&schedule, queue, a->batch, traits, NULL);
    free(traits);
    a->was_refused = !status && !schedule;
    if (!schedule) return status;
    bool has_begun;
    status = clr_schedule_replay(&has_begun, schedule, queue, a->batch);
    clr_cached_release(&schedule->cached);
    if (has_begun) a->fatal = status;
    return has_begun ? CLARET_OK : status;
}

static claret_status run_whole_or_halves(const runner *r, const clr_tape *batch)
{
    attempt a = {r, batch, false, CLARET_OK};
    claret_status status = attempt_whole(&a);
    if (batch->count > 1 && (status || a.was_refused))
        return run_halves(r, batch, (manner){a.was_refused, true, {0}});
    /* There is no caller to try again, so a shortage gets every chance here. */
    if (status == CLARET_ERROR_MEMORY) status = clr_retry_with_room(attempt_whole, &a);
    return status ? status : a.fatal;
}

/* Parts the loop from what is around it. Gives false if nothing has been run. */
static bool run_with_loop(const runner *r, const clr_tape *batch, clr_loop loop)
{
    if (!loop.turns) loop = clr_tape_find_loop(batch, loop.period);
    if (!loop.turns) return false;
    manner rolled = {.loop = {0, loop.period, loop.turns}}, other = {0};
    size_t length = loop.turns * loop.period;
    if (loop.start) return !run_two_parts(r, batch, loop.start, (manner[]){other, rolled});
    if (length < batch->count) return !run_two_parts(r, batch, length, (manner[]){rolled, other});
    bool has_begun;
    claret_status status = clr_loop_run(&has_begun, r->queue, batch, loop);
    if (status && has_begun) fail(r, batch, status);
    return has_begun;
}

static void run_part(const runner *r, const clr_tape *batch, manner how)
{
    clr_failure *lasting = NULL;
    bool has_failed = meets_failure(&lasting, r, batch);
    if (lasting) {
        mark_failed(r, batch, lasting);
        clr_failure_release(lasting);
        return;
    }
    how.is_unrolled |= has_failed;
    if (!how.is_unrolled && run_with_loop(r, batch, how.loop)) return;
    bool splits = batch->count > 1 &&
                  (has_failed || how.singly || batch->count > CLR_LONGEST_TAPE + CLR_FIRST_REVIEW);
    claret_status status = splits ? run_halves(r, batch, how) : run_whole_or_halves(r, batch);
    if (status && splits) status = run_halves(r, batch, how);
    if (status) fail(r, batch, status);
}

void clr_batch_run(clr_failure **first, claret_queue *queue, const clr_tape *batch, clr_loop loop)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    run_part(&(runner){queue, first}, batch, (manner){.loop = loop});
    clr_error_restore(&earlier);
}
