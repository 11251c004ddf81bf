/* Takes statements from a queue's tape and has them submitted: those that a command needs, those
 * that may not stay pending, or the first turns of a long loop. */
#include "base/alloc.h"
#include "graph/batch.h"
#include "graph/pending.h"
#include "memory/deferred.h"

#include <utlist.h>

/* Which statements to take. The default is all. */
typedef struct selection {
    const claret_buffer *connected_to;
    bool only_if_due;
} selection;

/* The graphs whose run lock this thread holds, innermost first. */
typedef struct run_frame {
    const clr_graph *graph;
    const struct run_frame *outer;
} run_frame;

static _Thread_local const run_frame *running;

static bool is_running(const clr_graph *graph)
{
    for (const run_frame *frame = running; frame; frame = frame->outer)
        if (frame->graph == graph) return true;
    return false;
}

/* The functions from here to the next comment run under clr_graph_lock. */

/* A few turns stay, so that however soon the loop ends, its rest is still known as that loop. */
static size_t cut_loop(clr_loop *loop, size_t count)
{
    enum { TURNS_LEFT = 3 };
    if (loop->start + (loop->turns + TURNS_LEFT) * loop->period > count)
        loop->turns -= CLR_MIN(TURNS_LEFT, loop->turns / 2 - 1);
    return loop->start + loop->turns * loop->period;
}

static size_t count_due(clr_loop *loop, clr_graph *graph)
{
    enum { TURNS_TO_WAIT = 10 };
    size_t count = graph->tape.count, period = 0;
    if (graph->is_urgent || graph->kept_bytes > graph->most_kept) return count;
    if (count < graph->next_review) return 0;
    *loop = clr_tape_find_loop(&graph->tape, graph->loop_period);
    if (loop->turns) return cut_loop(loop, count);
    size_t cut = clr_tape_find_rough_cut(&period, &graph->tape), enough = TURNS_TO_WAIT * period;
    /* With more turns, it may yet be found to be a loop. */
    if (cut >= count / 4 && (count >= enough || enough > CLR_LONGEST_TAPE)) return cut;
    if (count >= CLR_LONGEST_TAPE) return count;
    graph->next_review = CLR_MIN(2 * count, CLR_LONGEST_TAPE);
    return 0;
}

/* A dropped result that one part writes and the other reads needs a buffer after all. */
static claret_status revive(clr_graph *graph, size_t index)
{
    clr_taped_buffer *taped = &graph->tape.buffers[index];
    CLR_TRY(clr_buffer_create_deferred(&taped->buffer, graph->queue->context, taped->bytes));
    taped->buffer->resource.graph = graph;
    taped->buffer->pending_index = (int32_t)index;
    return CLARET_OK;
}

static claret_status fail_in_use(void)
{
    return clr_fail(CLARET_ERROR_VALUE, "an allocator or a handler of shortages cannot use the "
                                        "arrays of the work that it is finding memory for");
}

/* How a tape is parted. Each of its buffers has a new number in each part, or -1. */
typedef struct parting {
    int32_t *in_batch, *in_rest;
} parting;

/* Finds a buffer for all that passes from the batch to the rest. */
static claret_status prepare_parting(clr_graph *graph, parting parts)
{
    for (size_t i = 0; i < graph->tape.buffer_count; i++) {
        if (parts.in_batch[i] < 0) continue;
        const claret_buffer *root = graph->tape.buffers[i].buffer;
        if (root && root->runs) return fail_in_use();
    }
    for (size_t i = 0; i < graph->tape.buffer_count; i++)
        if (parts.in_rest[i] >= 0 && parts.in_batch[i] >= 0 && !graph->tape.buffers[i].buffer)
            CLR_TRY(revive(graph, i));
    return CLARET_OK;
}

/* `taken` is the batch's buffers, which may be the tape's own. */
static void hand_over(clr_taped_buffer *taken, clr_graph *graph, parting parts)
{
    const clr_tape *tape = &graph->tape;
    graph->live_results = graph->kept_bytes = 0;
    for (size_t i = 0; i < tape->buffer_count; i++) {
        claret_buffer *root = tape->buffers[i].buffer;
        if (root) root->pending_index = parts.in_rest[i];
        if (parts.in_rest[i] < 0) continue;
        clr_taped_buffer *left = &graph->spare.buffers[parts.in_rest[i]];
        graph->live_results += left->is_written && !left->is_dropped;
        if (parts.in_batch[i] < 0) continue;
        left->has_memory = true;
        left->buffer = taken[parts.in_batch[i]].buffer = root;
        taken[parts.in_batch[i]].is_dropped = false;
    }
}

/* The first statements need no copy: the tape itself becomes the batch. */
static claret_status take_prefix(clr_tape *batch, clr_graph *graph, size_t count, parting parts)
{
    clr_tape *tape = &graph->tape;
    CLR_TRY(clr_tape_copy(&graph->spare, parts.in_rest, tape, count, tape->count));
    for (size_t i = 0; i < tape->buffer_count; i++)
        parts.in_batch[i] = i < tape->marks[count].buffer ? (int32_t)i : -1;
    CLR_TRY(prepare_parting(graph, parts));
    hand_over(tape->buffers, graph, parts);
    clr_tape_truncate(tape, count);
    *batch = *tape;
    *tape = graph->spare;
    graph->spare = (clr_tape){0};
    return CLARET_OK;
}

static claret_status take_connected(clr_tape *batch, clr_graph *graph, const claret_buffer *root,
                                    bool *chosen, parting parts)
{
    clr_tape *tape = &graph->tape;
    clr_tape_choose_connected(chosen, parts.in_batch, tape, root->pending_index);
    if (!memchr(chosen, false, tape->count)) return take_prefix(batch, graph, tape->count, parts);
    CLR_TRY(clr_tape_select(batch, parts.in_batch, tape, chosen, true));
    CLR_TRY(clr_tape_select(&graph->spare, parts.in_rest, tape, chosen, false));
    CLR_TRY(prepare_parting(graph, parts));
    hand_over(batch->buffers, graph, parts);
    clr_tape old = *tape;
    *tape = graph->spare;
    graph->spare = old;
    return CLARET_OK;
}

/* Makes `batch` the chosen statements, and leaves the others on the tape. */
static claret_status detach_chosen(clr_tape *batch, clr_graph *graph, size_t prefix,
                                   const claret_buffer *connected_to)
{
    size_t buffers = graph->tape.buffer_count;
    int32_t *places = clr_alloc(2 * buffers * sizeof *places + graph->tape.count);
    if (!places) return CLARET_ERROR_MEMORY;
    parting parts = {places, places + buffers};
    bool *chosen = (bool *)(places + 2 * buffers);
    clr_tape_clear(&graph->spare);
    claret_status status = connected_to ? take_connected(batch, graph, connected_to, chosen, parts)
                                        : take_prefix(batch, graph, prefix, parts);
    free(places);
    return status;
}

static claret_status detach(clr_tape *batch, clr_loop *loop, clr_graph *graph, selection wanted)
{
    const claret_buffer *root = wanted.connected_to;
    size_t prefix = wanted.only_if_due ? count_due(loop, graph) : graph->tape.count;
    if (!prefix || (root && (root->resource.graph != graph || root->pending_index < 0)))
        return CLARET_OK;
    claret_status status = detach_chosen(batch, graph, prefix, root);
    if (status) {
        clr_tape_clear(batch);
        return status;
    }
    for (size_t i = 0; i < batch->buffer_count; i++) {
        claret_buffer *taken = batch->buffers[i].buffer;
        if (!taken) continue;
        taken->runs++;
        clr_graph_wean(taken);
    }
    graph->runs++;
    if (!loop->turns) loop->period = graph->loop_period;
    graph->loop_period = loop->turns ? loop->period : 0;
    graph->next_review =
        loop->turns ? CLR_MIN(CLR_MAX(CLR_LOOP_REVIEW, 16 * loop->period), CLR_LONGEST_TAPE)
                    : CLR_FIRST_REVIEW;
    graph->era = ++clr_era;
    return CLARET_OK;
}

/* The functions from here on take the lock themselves. */

static void end_run(clr_graph *graph, clr_tape *batch)
{
    clr_released released = {0};
    clr_lock(&clr_graph_lock);
    for (size_t i = 0; i < batch->buffer_count; i++) {
        claret_buffer *root = batch->buffers[i].buffer;
        if (!root) continue;
        root->runs--;
        clr_graph_disown(&released, root);
    }
    graph->runs--;
    if (!graph->spare.marks) {
        graph->spare = *batch;
        *batch = (clr_tape){0};
    }
    if (!graph->live_results) clr_graph_discard(&released, graph);
    clr_graph_unlock(&released);
}

/* The caller holds the run lock, and a reference to the queue. */
static claret_status run_locked(clr_failure **failure, clr_graph *graph, selection wanted)
{
    clr_tape batch = {0};
    clr_loop loop = {0};
    clr_lock(&clr_graph_lock);
    claret_status status = detach(&batch, &loop, graph, wanted);
    clr_unlock(&clr_graph_lock);
    if (batch.count) {
        const run_frame frame = {graph, running};
        running = &frame;
        clr_batch_run(failure, graph->queue, &batch, loop);
        running = frame.outer;
        end_run(graph, &batch);
    }
    clr_tape_free(&batch);
    return status;
}

/* `failure` may be NULL, which leaves the work's own failure to the next wait. */
static claret_status run(clr_failure **failure, clr_graph *graph, selection wanted)
{
    clr_announce_slow_call();
    clr_failure *ignored = NULL;
    pthread_mutex_lock(&graph->run_lock);
    claret_status status = run_locked(failure ? failure : &ignored, graph, wanted);
    pthread_mutex_unlock(&graph->run_lock);
    clr_failure_release(ignored);
    return status;
}

claret_status clr_graph_catch_up(claret_queue *queue)
{
    clr_lock(&clr_graph_lock);
    clr_graph *graph = queue->graph;
    bool is_urgent = graph->is_urgent;
    clr_unlock(&clr_graph_lock);
    clr_failure *failure = NULL;
    claret_status status = run(&failure, graph, (selection){.only_if_due = true});
    /* A loop that never waits has to hear of a shortage too, or it would go on for ever. */
    if (!status && failure) {
        pthread_mutex_lock(&queue->context->submit_lock);
        clr_unreported *unreported = &queue->timeline->unreported;
        /* One shortage fails many statements of a long tape, and is reported once, as by a wait. */
        if (!is_urgent) status = clr_unreported_take(unreported);
        clr_unreported_dismiss(unreported, failure);
        if (!status) status = clr_failure_raise(failure);
        pthread_mutex_unlock(&queue->context->submit_lock);
    }
    clr_failure_release(failure);
    return status;
}

/* A command that only reads need not wait for pending statements that only read. */
claret_status clr_graph_run_conflicting(clr_resource *resource, bool write)
{
    claret_buffer *root = (claret_buffer *)resource;
    clr_lock(&clr_graph_lock);
    clr_graph *graph = root->resource.graph;
    bool conflicts =
        graph && (write || root->runs || graph->tape.buffers[root->pending_index].is_written);
    bool is_own = conflicts && root->runs && is_running(graph);
    claret_queue *queue = conflicts ? claret_queue_retain(graph->queue) : NULL;
    clr_unlock(&clr_graph_lock);
    if (!conflicts) return CLARET_OK;
    claret_status status = is_own ? fail_in_use() : run(NULL, graph, (selection){root, false});
    claret_queue_release(queue);
    return status;
}

/* Gives the graph that comes first by address after `last`, with its queue retained. It is of that
 * context and that base, where they are given. */
static clr_graph *next_pending(const claret_context *context, const claret_queue *base,
                               uintptr_t last)
{
    clr_graph *found = NULL, *graph;
    clr_lock(&clr_graph_lock);
    DL_FOREACH (clr_pending_graphs, graph) {
        if ((uintptr_t)graph > last && (!found || (uintptr_t)graph < (uintptr_t)found) &&
            (!context || graph->queue->context == context) && (!base || graph->queue->base == base))
            found = graph;
    }
    if (found) claret_queue_retain(found->queue);
    clr_unlock(&clr_graph_lock);
    return found;
}

claret_status clr_graph_run_queue(claret_queue *queue)
{
    /* A run's own allocations submit commands, which must not start the rest. */
    for (const run_frame *frame = running; frame; frame = frame->outer)
        if (frame->graph->queue->base == queue->base) return CLARET_OK;
    claret_status status = CLARET_OK;
    uintptr_t last = 0;
    for (clr_graph *graph; !status && (graph = next_pending(NULL, queue->base, last));) {
        last = (uintptr_t)graph;
        status = run(NULL, graph, (selection){0});
        claret_queue_release(graph->queue);
    }
    return status;
}

void clr_graph_run_context(const claret_context *context)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    uintptr_t last = 0;
    for (clr_graph *graph; (graph = next_pending(context, NULL, last));) {
        last = (uintptr_t)graph;
        clr_announce_slow_call();
        if (!pthread_mutex_trylock(&graph->run_lock)) {
            clr_failure *failure = NULL;
            (void)!run_locked(&failure, graph, (selection){0});
            pthread_mutex_unlock(&graph->run_lock);
            clr_failure_release(failure);
        }
        claret_queue_release(graph->queue);
    }
    clr_error_restore(&earlier);
}
