/* Appends statements to a queue's tape, and follows which of its buffers are still referred to. */
#include "base/alloc.h"
#include "graph/limits.h"
#include "graph/pending.h"
#include "memory/deferred.h"
#include "memory/pool.h"

#include <claret/graph.h>
#include <utlist.h>

/* AddressSanitizer sees a use after the last release only if the buffer is freed. */
enum { MOST_UNUSED = CLR_CHECKS_ADDRESSES ? 0 : 32 };

clr_brief_lock clr_graph_lock;
clr_graph *clr_pending_graphs;

void clr_graph_disown(clr_released *released, claret_buffer *root)
{
    if (root->pending_index >= 0 || root->runs) return;
    clr_graph_wean(root);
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
    graph->is_pending = false;
    graph->queue->base->pending_graphs--;
    DL_DELETE(clr_pending_graphs, graph);
    released->queue = graph->queue;
}

void clr_graph_unlock(clr_released *released)
{
    clr_unlock(&clr_graph_lock);
    for (claret_buffer *root = released->buffers, *next; root; root = next) {
        next = root->next;
        root->resource.destroy(&root->resource);
    }
    if (released->queue) claret_queue_release(released->queue);
}

/* Forgets a result that only the tape refers to, and that was never computed. */
static void forget(clr_released *released, clr_graph *graph, claret_buffer *root)
{
    graph->tape.buffers[root->pending_index].buffer = NULL;
    root->pending_index = -1;
    if (root->is_newborn && !root->destructors && !root->derived &&
        graph->unused_count != MOST_UNUSED) {
        LL_PREPEND(graph->unused, root);
        graph->unused_count++;
    } else {
        clr_graph_disown(released, root);
    }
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
        forget(released, graph, root);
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
    clr_lock(&clr_graph_lock);
    clr_graph *graph = resource->graph;
    /* No registry knows a newborn buffer, so its last holder needs no atomic step. */
    if (graph && root->is_newborn && resource->refs == 2)
        atomic_store_explicit(&resource->refs, refs = 1, memory_order_relaxed);
    else
        refs = atomic_fetch_sub(&resource->refs, 1) - 1;
    if (graph && refs == 1 && root->pending_index >= 0) note_dropped(&released, graph, root);
    clr_graph_unlock(&released);
    return !refs;
}

static void destroy_graph(clr_graph *graph)
{
    pthread_mutex_destroy(&graph->run_lock);
    claret_buffer_release(graph->counters);
    clr_tape_free(&graph->tape);
    clr_tape_free(&graph->spare);
    for (claret_buffer *root = graph->unused, *next; root; root = next) {
        next = root->next;
        clr_buffer_destroy(root);
    }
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
    if (graph->is_pending) return;
    graph->is_pending = true;
    claret_queue_retain(graph->queue)->base->pending_graphs++;
    DL_PREPEND(clr_pending_graphs, graph);
}

static void add_buffer(clr_tape *tape, claret_buffer *root, bool has_memory)
{
    root->pending_index = (int32_t)tape->buffer_count++;
    tape->buffers[root->pending_index] =
        (clr_taped_buffer){root, root->bytes, .has_memory = has_memory};
}

static void mention(clr_graph *graph, claret_buffer *root)
{
    if (!atomic_load_explicit(&root->resource.graph, memory_order_relaxed)) {
        clr_refs_add(&root->resource.refs);
        atomic_store_explicit(&root->resource.graph, graph, memory_order_release);
        root->runs = 0;
    } else if (root->pending_index >= 0) {
        return;
    }
    add_buffer(&graph->tape, root, !root->resource.lacks_memory || root->runs);
    /* Whether a failure spreads depends on what this thread knows of it now. */
    graph->is_urgent |= clr_buffer_is_exposed(root) || root->block.usage.failure;
}

static claret_status add_unused(clr_graph *graph)
{
    claret_buffer *root = graph->unused = clr_buffer_create_root(graph->queue->context, 0);
    if (!root) return CLARET_ERROR_MEMORY;
    atomic_init(&root->resource.lacks_memory, true);
    atomic_init(&root->resource.graph, graph);
    root->home = graph->queue;
    root->is_newborn = true;
    graph->unused_count = 1;
    return CLARET_OK;
}

/* The caller and the graph each get a reference to the new buffer. */
static claret_buffer *give_birth(clr_graph *graph, size_t bytes)
{
    claret_buffer *root = graph->unused;
    graph->unused = root->next;
    graph->unused_count--;
    clr_buffer_renew(root, bytes, 2);
    add_buffer(&graph->tape, root, false);
    return root;
}

/* Submit would refuse these, but the error belongs to the statement's own line. */
static inline claret_status check_access(claret_buffer *buffer, bool write)
{
    clr_resource *resource = &buffer->resource;
    if (resource->flags & (write ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return clr_fail(CLARET_ERROR_VALUE, "a kernel cannot %s",
                        write ? "write a CL_MEM_READ_ONLY buffer"
                              : "read a CL_MEM_WRITE_ONLY buffer");
    if (!resource->root->mapped && !resource->root->is_retired) return CLARET_OK;
    return clr_check_unmapped_early((clr_access){resource, write}, "launch a kernel");
}

static claret_status check_float64(const claret_queue *queue, const clr_statement *statement)
{
    bool has_doubles = clr_real_dtype(statement->target.dtype) == CLARET_F64;
    for (size_t i = 0; i < statement->arity; i++)
        has_doubles |= clr_real_dtype(statement->inputs[i].dtype) == CLARET_F64;
    return has_doubles ? clr_check_float64(queue) : CLARET_OK;
}

static claret_status check_statement(const claret_queue *queue, const clr_statement *statement)
{
    if (clr_forked) return clr_check_fork();
    if (statement->target.buffer) CLR_TRY(check_access(statement->target.buffer, true));
    for (size_t i = 0; i < statement->arity; i++)
        if (statement->inputs[i].buffer) CLR_TRY(check_access(statement->inputs[i].buffer, false));
    return queue->device->capabilities.info.fp64 ? CLARET_OK : check_float64(queue, statement);
}

static bool is_foreign(const clr_graph *graph, const claret_buffer *buffer)
{
    const clr_graph *owner = buffer ? buffer->root->resource.graph : NULL;
    return owner && owner != graph;
}

static claret_buffer *find_foreign(const clr_graph *graph, const clr_statement *statement)
{
    if (is_foreign(graph, statement->target.buffer)) return statement->target.buffer->root;
    for (size_t i = 0; i < statement->arity; i++)
        if (is_foreign(graph, statement->inputs[i].buffer))
            return statement->inputs[i].buffer->root;
    return NULL;
}

/* A target with no buffer gets a new one, of `bytes`. */
static claret_status append(bool *is_due, claret_queue *queue, clr_statement *statement,
                            size_t bytes)
{
    if (!queue->graph) CLR_TRY(create_graph(queue));
    clr_graph *graph = queue->graph;
    clr_tape *tape = &graph->tape;
    clr_input *target = &statement->target;
    CLR_TRY(clr_tape_reserve(tape));
    if (!target->buffer && !graph->unused) CLR_TRY(add_unused(graph));
    if (!tape->count) start_tape(graph);
    if (target->buffer)
        mention(graph, target->buffer->root);
    else
        target->buffer = give_birth(graph, bytes);
    clr_taped_buffer *written = &tape->buffers[target->buffer->root->pending_index];
    graph->live_results += !written->is_written;
    written->is_written = true;
    for (size_t i = 0; i < statement->arity; i++)
        if (statement->inputs[i].buffer) mention(graph, statement->inputs[i].buffer->root);
    clr_tape_append(tape, statement);
    clr_follow_limits(statement);
    atomic_store_explicit(&target->buffer->root->resource.stamp, 0, memory_order_relaxed);
    graph->is_urgent |= !clr_queue_defers(queue);
    *is_due |= graph->is_urgent || tape->count >= graph->next_review ||
               graph->kept_bytes > graph->most_kept;
    return CLARET_OK;
}

static claret_status record(bool *is_due, claret_queue *queue, clr_statement *statement,
                            size_t bytes)
{
    CLR_TRY(check_statement(queue, statement));
    clr_lock(&clr_graph_lock);
    /* Nothing fuses across queues. */
    for (claret_buffer *foreign; (foreign = find_foreign(queue->graph, statement));) {
        clr_unlock(&clr_graph_lock);
        CLR_TRY(clr_graph_run_conflicting(&foreign->resource, true));
        clr_lock(&clr_graph_lock);
    }
    claret_status status = append(is_due, queue, statement, bytes);
    clr_unlock(&clr_graph_lock);
    return status;
}

static size_t target_bytes(const clr_statement *statement)
{
    const clr_layout *layout = statement->target.layout;
    return (size_t)(clr_shape_count(clr_layout_shape(layout)) * layout->item);
}

claret_status clr_graph_record(bool *is_due, claret_queue *queue, clr_statement *statement)
{
    size_t bytes = target_bytes(statement);
    if (bytes) return record(is_due, queue, statement, bytes);
    if (statement->target.buffer) return CLARET_OK;
    return clr_buffer_create_deferred(&statement->target.buffer, queue->context, 0);
}

claret_status clr_graph_record_call(claret_queue *queue, clr_statement *statement)
{
    bool is_due = false;
    CLR_TRY(clr_graph_record(&is_due, queue, statement));
    return is_due ? clr_graph_catch_up(queue) : CLARET_OK;
}

static claret_status record_into(claret_array *result, clr_statement *statement)
{
    claret_queue *queue = result->queue;
    statement->target = clr_array_input(result);
    size_t bytes = target_bytes(statement);
    if (!clr_can_defer_memory(queue, bytes)) {
        clr_announce_slow_call();
        CLR_TRY(clr_queue_allocate(&statement->target.buffer, queue, bytes));
        clr_array_set_buffer(result, statement->target.buffer);
        return clr_graph_record_call(queue, statement);
    }
    bool is_due = false;
    CLR_TRY(record(&is_due, queue, statement, bytes));
    clr_array_set_buffer(result, statement->target.buffer);
    return is_due ? clr_graph_catch_up(queue) : CLARET_OK;
}

claret_status clr_graph_record_result(claret_array **out, claret_queue *queue,
                                      clr_statement *statement, claret_shape shape,
                                      const int *order)
{
    claret_dtype dtype = statement->target.dtype;
    int64_t item = (int64_t)claret_dtype_size(dtype);
    CLR_TRY(clr_shape_check(shape, item));
    *out = clr_array_create_bare(queue, dtype);
    if (!*out) return CLARET_ERROR_MEMORY;
    clr_layout_dense(&(*out)->layout, shape, item, order);
    return clr_array_keep_if_ok(out, record_into(*out, statement));
}
