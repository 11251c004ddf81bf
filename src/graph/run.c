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

static claret_status check_not_in_use(const clr_tape *batch)
{
    for (size_t i = 0; i < batch->buffer_count; i++)
        if (batch->buffers[i].buffer && batch->buffers[i].buffer->runs) return fail_in_use();
    return CLARET_OK;
}

/* Makes `batch` the chosen statements, and leaves the others on the tape. */
static claret_status part_tape(clr_tape *batch, clr_graph *graph, const bool *chosen,
                               int32_t *in_batch, int32_t *in_rest)
{
    clr_tape *tape = &graph->tape, *rest = &graph->spare;
    clr_tape_clear(rest);
    CLR_TRY(clr_tape_select(batch, in_batch, tape, chosen, true));
    CLR_TRY(clr_tape_select(rest, in_rest, tape, chosen, false));
    CLR_TRY(check_not_in_use(batch));
    for (size_t i = 0; i < tape->buffer_count; i++) {
        if (in_batch[i] < 0 || in_rest[i] < 0) continue;
        if (!tape->buffers[i].buffer) CLR_TRY(revive(graph, i));
        batch->buffers[in_batch[i]].is_dropped = false;
        batch->buffers[in_batch[i]].buffer = rest->buffers[in_rest[i]].buffer =
            tape->buffers[i].buffer;
    }
    graph->live_results = graph->kept_bytes = 0;
    for (size_t i = 0; i < tape->buffer_count; i++) {
        if (tape->buffers[i].buffer) tape->buffers[i].buffer->pending_index = in_rest[i];
        if (in_rest[i] < 0) continue;
        clr_taped_buffer *left = &rest->buffers[in_rest[i]];
        left->has_memory |= in_batch[i] >= 0;
        graph->live_results += left->is_written && !left->is_dropped;
    }
    clr_tape old = *tape;
    *tape = *rest;
    *rest = old;
    return CLARET_OK;
}

static claret_status detach_chosen(clr_tape *batch, clr_graph *graph, size_t prefix,
                                   const claret_buffer *connected_to)
{
    const clr_tape *tape = &graph->tape;
    size_t buffers = tape->buffer_count;
    int32_t *places = clr_alloc(2 * buffers * sizeof *places + tape->count);
    if (!places) return CLARET_ERROR_MEMORY;
    bool *chosen = (bool *)(places + 2 * buffers);
    if (connected_to) {
        clr_tape_choose_connected(chosen, places, tape, connected_to->pending_index);
    } else {
        memset(chosen, true, prefix);
        memset(chosen + prefix, false, tape->count - prefix);
    }
    claret_status status = part_tape(batch, graph, chosen, places, places + buffers);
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
    for (size_t i = 0; i < batch->buffer_count; i++)
        if (batch->buffers[i].buffer) batch->buffers[i].buffer->runs++;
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

static void end_run(clr_graph *graph, const clr_tape *batch)
{
    clr_released released = {0};
    pthread_mutex_lock(&clr_graph_lock);
    for (size_t i = 0; i < batch->buffer_count; i++) {
        claret_buffer *root = batch->buffers[i].buffer;
        if (!root) continue;
        root->runs--;
        clr_graph_disown(&released, root);
    }
    graph->runs--;
    if (!graph->live_results) clr_graph_discard(&released, graph);
    clr_graph_unlock(&released);
}

/* The caller holds the run lock, and a reference to the queue. */
static claret_status run_locked(clr_failure **failure, clr_graph *graph, selection wanted)
{
    clr_tape batch = {0};
    clr_loop loop = {0};
    pthread_mutex_lock(&clr_graph_lock);
    claret_status status = detach(&batch, &loop, graph, wanted);
    pthread_mutex_unlock(&clr_graph_lock);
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

static clr_graph *graph_of(const claret_queue *queue)
{
    pthread_mutex_lock(&clr_graph_lock);
    clr_graph *graph = queue->graph;
    pthread_mutex_unlock(&clr_graph_lock);
    return graph;
}

claret_status clr_graph_run_queue(claret_queue *queue)
{
    clr_graph *graph = graph_of(queue);
    /* A run's own allocations submit commands, which must not start the rest. */
    return is_running(graph) ? CLARET_OK : run(NULL, graph, (selection){0});
}

claret_status clr_graph_catch_up(claret_queue *queue)
{
    pthread_mutex_lock(&clr_graph_lock);
    clr_graph *graph = queue->graph;
    bool is_urgent = graph->is_urgent;
    pthread_mutex_unlock(&clr_graph_lock);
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
    pthread_mutex_lock(&clr_graph_lock);
    clr_graph *graph = root->resource.graph;
    bool conflicts =
        graph && (write || root->runs || graph->tape.buffers[root->pending_index].is_written);
    bool is_own = conflicts && root->runs && is_running(graph);
    claret_queue *queue = conflicts ? claret_queue_retain(graph->queue) : NULL;
    pthread_mutex_unlock(&clr_graph_lock);
    if (!conflicts) return CLARET_OK;
    claret_status status = is_own ? fail_in_use() : run(NULL, graph, (selection){root, false});
    claret_queue_release(queue);
    return status;
}

/* Gives the graph that comes first by address after `last`, with its queue retained. */
static clr_graph *next_pending(const claret_context *context, uintptr_t last)
{
    clr_graph *found = NULL, *graph;
    pthread_mutex_lock(&clr_graph_lock);
    DL_FOREACH (clr_pending_graphs, graph) {
        if ((uintptr_t)graph > last && (!found || (uintptr_t)graph < (uintptr_t)found) &&
            (!context || graph->queue->context == context))
            found = graph;
    }
    if (found) claret_queue_retain(found->queue);
    pthread_mutex_unlock(&clr_graph_lock);
    return found;
}

void clr_graph_run_context(const claret_context *context)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    uintptr_t last = 0;
    for (clr_graph *graph; (graph = next_pending(context, last));) {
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
