/* Appends statements to a queue's tape, and follows which of its buffers are still referred to. */
#include "base/alloc.h"
#include "graph/limits.h"
#include "graph/pending.h"
#include "memory/deferred.h"
#include "memory/pool.h"

#include <claret/graph.h>
#include <utlist.h>

pthread_mutex_t clr_graph_lock = PTHREAD_MUTEX_INITIALIZER;
clr_graph *clr_pending_graphs;

void clr_graph_disown(clr_released *released, claret_buffer *root)
{
    if (root->pending_index >= 0 || root->runs) return;
    atomic_store_explicit(&root->resource.graph, NULL, memory_order_release);
    if (!clr_refs_drop(&root->resource.refs)) return;
    root->next = released->buffers;
    released->buffers = root;
}

void clr_graph_discard(clr_released *released, clr_graph *graph)
{
    for (size_t i = 0; i < graph->tape.buffer_count; i++) {
        claret_buffer *root = graph->tape.buffers[i].buffer;
        if (!root) continue;
        root->pending_index = -1;
        clr_graph_disown(released, root);
    }
    clr_tape_clear(&graph->tape);
    if (graph->runs) return;
    graph->queue->has_pending = false;
    DL_DELETE(clr_pending_graphs, graph);
    released->queue = graph->queue;
}

void clr_graph_unlock(clr_released *released)
{
    pthread_mutex_unlock(&clr_graph_lock);
    for (claret_buffer *root = released->buffers, *next; root; root = next) {
        next = root->next;
        root->resource.destroy(&root->resource);
    }
    if (released->queue) claret_queue_release(released->queue);
}

static void note_dropped(clr_released *released, clr_graph *graph, claret_buffer *root)
{
    clr_taped_buffer *taped = &graph->tape.buffers[root->pending_index];
    if (taped->is_dropped) return;
    taped->is_dropped = true;
    graph->live_results -= taped->is_written;
    if (!root->resource.lacks_memory) {
        if (root->era >= graph->era) graph->kept_bytes += root->bytes;
    } else if (!root->runs && !root->block.usage.failure) {
        taped->buffer = NULL;
        root->pending_index = -1;
        clr_graph_disown(released, root);
    }
    if (!graph->live_results) clr_graph_discard(released, graph);
}

static bool release_root(clr_resource *resource)
{
    size_t refs = atomic_load_explicit(&resource->refs, memory_order_relaxed);
    while (refs > 2)
        if (atomic_compare_exchange_weak(&resource->refs, &refs, refs - 1)) return false;
    claret_buffer *root = (claret_buffer *)resource;
    clr_released released = {0};
    pthread_mutex_lock(&clr_graph_lock);
    clr_graph *graph = resource->graph;
    refs = atomic_fetch_sub(&resource->refs, 1) - 1;
    if (graph && refs == 1 && root->pending_index >= 0) note_dropped(&released, graph, root);
    clr_graph_unlock(&released);
    return !refs;
}

static void destroy_graph(clr_graph *graph)
{
    pthread_mutex_destroy(&graph->run_lock);
    clr_tape_free(&graph->tape);
    clr_tape_free(&graph->spare);
    free(graph);
}

static claret_status create_graph(claret_queue *queue)
{
    static const clr_deferral_hooks hooks = {clr_graph_run_conflicting, clr_graph_run_queue,
                                             clr_graph_run_context, release_root, destroy_graph};
    clr_graph *graph = clr_alloc_zeroed(1, sizeof *graph);
    if (!graph) return CLARET_ERROR_MEMORY;
    graph->queue = queue;
    /* A caller's allocator may itself compute on the queue. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&graph->run_lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    clr_deferral = &hooks;
    queue->graph = graph;
    return CLARET_OK;
}

static void start_tape(clr_graph *graph)
{
    enum { MOST_KEPT = 256 << 20, PARTS = 16 };
    const claret_queue *queue = graph->queue;
    uint64_t limit = queue->pool ? queue->pool->limit : 0;
    graph->most_kept = CLR_MIN(
        MOST_KEPT, (limit ? limit : queue->device->capabilities.info.global_memory) / PARTS);
    graph->live_results = graph->kept_bytes = 0;
    graph->next_review = CLR_FIRST_REVIEW;
    graph->is_urgent = false;
    graph->loop_period = 0;
    graph->era = ++clr_era;
    if (graph->queue->has_pending) return;
    claret_queue_retain(graph->queue)->has_pending = true;
    DL_PREPEND(clr_pending_graphs, graph);
}

static void mention(clr_graph *graph, claret_buffer *root, bool write)
{
    clr_tape *tape = &graph->tape;
    if (!atomic_load_explicit(&root->resource.graph, memory_order_relaxed)) {
        clr_refs_add(&root->resource.refs);
        atomic_store_explicit(&root->resource.graph, graph, memory_order_release);
        root->pending_index = -1;
        root->runs = 0;
    }
    if (root->pending_index < 0) {
        root->pending_index = (int32_t)tape->buffer_count++;
        tape->buffers[root->pending_index] = (clr_taped_buffer){
            root, root->bytes, .has_memory = !root->resource.lacks_memory || root->runs};
        /* Whether a failure spreads depends on what this thread knows of it now. */
        graph->is_urgent |= clr_buffer_is_exposed(root) || root->block.usage.failure;
    }
    clr_taped_buffer *taped = &tape->buffers[root->pending_index];
    graph->live_results += write && !taped->is_written;
    taped->is_written |= write;
}

/* Submit would refuse these, but the error belongs to the statement's own line. */
static claret_status check_access(const clr_input *array, bool write)
{
    clr_resource *resource = &array->buffer->resource;
    if (resource->flags & (write ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return clr_fail(CLARET_ERROR_VALUE, "a kernel cannot %s",
                        write ? "write a CL_MEM_READ_ONLY buffer"
                              : "read a CL_MEM_WRITE_ONLY buffer");
    if (!resource->root->mapped && !resource->root->is_retired) return CLARET_OK;
    return clr_check_unmapped_early((clr_access){resource, write}, "launch a kernel");
}

static claret_status check_statement(const claret_queue *queue, const clr_statement *statement)
{
    CLR_TRY(clr_check_fork());
    CLR_TRY(check_access(&statement->target, true));
    bool has_doubles = clr_real_dtype(statement->target.dtype) == CLARET_F64;
    for (size_t i = 0; i < statement->arity; i++) {
        const clr_input *input = &statement->inputs[i];
        if (input->kind == CLR_INPUT_ARRAY) CLR_TRY(check_access(input, false));
        has_doubles |= clr_real_dtype(input->dtype) == CLARET_F64;
    }
    return has_doubles ? clr_check_float64(queue) : CLARET_OK;
}

static claret_buffer *find_foreign(const clr_graph *graph, const clr_statement *statement)
{
    for (size_t i = 0; i <= statement->arity; i++) {
        const clr_input *input = i ? &statement->inputs[i - 1] : &statement->target;
        if (input->kind != CLR_INPUT_ARRAY) continue;
        const clr_graph *owner = input->buffer->root->resource.graph;
        if (owner && owner != graph) return input->buffer->root;
    }
    return NULL;
}

static claret_status append(bool *is_due, claret_queue *queue, const clr_statement *statement)
{
    if (!queue->graph) CLR_TRY(create_graph(queue));
    clr_graph *graph = queue->graph;
    CLR_TRY(clr_tape_reserve(&graph->tape));
    if (!graph->tape.count) start_tape(graph);
    mention(graph, statement->target.buffer->root, true);
    for (size_t i = 0; i < statement->arity; i++)
        if (statement->inputs[i].kind == CLR_INPUT_ARRAY)
            mention(graph, statement->inputs[i].buffer->root, false);
    clr_tape_append(&graph->tape, statement);
    clr_follow_limits(statement);
    graph->is_urgent |= !claret_queue_defers(queue);
    *is_due |= graph->is_urgent || graph->tape.count >= graph->next_review ||
               graph->kept_bytes > graph->most_kept;
    return CLARET_OK;
}

claret_status clr_graph_record(bool *is_due, claret_queue *queue, const clr_statement *statement)
{
    if (!clr_shape_count(clr_layout_shape(statement->target.layout))) return CLARET_OK;
    CLR_TRY(check_statement(queue, statement));
    pthread_mutex_lock(&clr_graph_lock);
    /* Nothing fuses across queues. */
    for (claret_buffer *foreign; (foreign = find_foreign(queue->graph, statement));) {
        pthread_mutex_unlock(&clr_graph_lock);
        CLR_TRY(clr_graph_run_conflicting(&foreign->resource, true));
        pthread_mutex_lock(&clr_graph_lock);
    }
    claret_status status = append(is_due, queue, statement);
    pthread_mutex_unlock(&clr_graph_lock);
    return status;
}

claret_status clr_graph_record_call(claret_queue *queue, const clr_statement *statement)
{
    bool is_due = false;
    CLR_TRY(clr_graph_record(&is_due, queue, statement));
    return is_due ? clr_graph_catch_up(queue) : CLARET_OK;
}
