/* Records writes in the graph, and holds the old versions that would undo them. */
#include "eval/transaction.h"

#include "base/alloc.h"
#include "graph/graph.h"
#include "memory/deferred.h"
#include "memory/transfer/commands.h"

claret_status clr_array_temporary(claret_array **out, claret_queue *queue, claret_dtype dtype,
                                  claret_shape shape, const int *order)
{
    *out = NULL;
    int64_t item = (int64_t)claret_dtype_size(dtype);
    CLR_TRY(clr_shape_check(shape, item));
    size_t bytes = (size_t)(clr_shape_count(shape) * item);
    if (!bytes) return clr_array_defer(out, queue, dtype, shape, order);
    clr_layout layout;
    clr_layout_dense(&layout, shape, item, order);
    claret_buffer *buffer;
    CLR_TRY(clr_buffer_create_deferred(&buffer, queue->context, bytes));
    claret_status status =
        claret_array_from_buffer(out, queue, buffer, 0, dtype, shape, layout.strides);
    claret_buffer_release(buffer);
    return status;
}

claret_status clr_transaction_copy(claret_array **out, clr_transaction *t, claret_expr *node)
{
    int order[CLARET_MAX_DIMS];
    CLR_TRY(clr_array_temporary(out, t->call.queue, node->dtype, clr_node_shape(node),
                                clr_node_order(order, node)));
    return clr_array_keep_if_ok(out, clr_transaction_write(t, *out, node, false));
}

static claret_status copy_elements(claret_array **old, clr_transaction *t,
                                   const claret_array *target)
{
    claret_expr *node;
    CLR_TRY(clr_node_array(&node, target));
    claret_status status = clr_transaction_copy(old, t, node);
    claret_expr_release(node);
    return status;
}

/* No kernel may read a write-only buffer, so the driver copies all of it. */
static claret_status copy_buffer(claret_array **old, claret_queue *queue,
                                 const claret_array *target)
{
    claret_buffer *buffer = target->buffer, *copy;
    CLR_TRY(clr_queue_allocate(&copy, queue, buffer->bytes));
    claret_status status = clr_buffer_copy(copy, queue, 0, buffer, 0, buffer->bytes);
    if (!status)
        status =
            claret_array_from_buffer(old, queue, copy, claret_array_offset(target), target->dtype,
                                     claret_array_shape(target), target->layout.strides);
    claret_buffer_release(copy);
    return status;
}

claret_status clr_transaction_hold(clr_transaction *t, const claret_array *target)
{
    for (size_t i = 0; i < t->count; i++) {
        const claret_array *held = t->undoing[i].target;
        if (clr_array_coincides(target, held) && held->layout.item == target->layout.item)
            return CLARET_OK;
    }
    CLR_TRY(clr_reserve(&t->undoing, &t->capacity, t->count + 1, sizeof *t->undoing));
    claret_array *old;
    CLR_TRY(target->buffer->resource.flags & CL_MEM_WRITE_ONLY
                ? copy_buffer(&old, t->call.queue, target)
                : copy_elements(&old, t, target));
    claret_status status = clr_node_array(&t->undoing[t->count].value, old);
    claret_array_release(old);
    if (!status) t->undoing[t->count++].target = claret_array_retain(target);
    return status;
}

void clr_transaction_keep_first(clr_transaction *t, size_t count)
{
    while (t->count > count)
        clr_store_free(&t->undoing[--t->count]);
}

claret_status clr_transaction_write(clr_transaction *t, const claret_array *target,
                                    claret_expr *value, bool is_undoable)
{
    size_t count = t->count;
    clr_store store;
    CLR_TRY(clr_store_prepare(&store, target, value));
    /* This may run the graph, which would compute the old version if that came first. */
    claret_status status = clr_check_exponents(t->call.queue, store.value);
    if (!status && is_undoable) status = clr_transaction_hold(t, target);
    if (!status) status = clr_record_store(&t->call, &store);
    if (status) clr_transaction_keep_first(t, count);
    clr_store_free(&store);
    return status;
}

claret_status clr_transaction_end(clr_transaction *t, claret_status status)
{
    clr_error_detail cause;
    bool restored = true;
    if (status) clr_error_save(&cause);
    /* Newest first: where two overlap, the older one has the original contents. */
    for (size_t i = t->count; status && i-- > 0;)
        restored &= !clr_record_store(&t->call, &t->undoing[i]);
    bool had_writes = t->count;
    clr_transaction_keep_first(t, 0);
    free(t->undoing);
    claret_status late = t->call.is_due ? clr_graph_catch_up(t->call.queue) : CLARET_OK;
    if (!status) return late;
    clr_error_restore(&cause);
    if (!restored || (late && had_writes))
        clr_error_append("\nthe earlier writes could not be undone");
    return status;
}

/* Gives a copy of the value, if an earlier store would overwrite it. */
static claret_status read_first(claret_expr **out, clr_transaction *t, const clr_store *stores,
                                size_t index)
{
    claret_expr *value = stores[index].value;
    for (size_t i = 0; i < index; i++) {
        if (!clr_node_reads(value, stores[i].target)) continue;
        claret_array *copy;
        CLR_TRY(clr_transaction_copy(&copy, t, value));
        claret_status status = clr_node_array(out, copy);
        claret_array_release(copy);
        return status;
    }
    *out = claret_expr_retain(value);
    return CLARET_OK;
}

claret_status clr_store_together(claret_queue *queue, const clr_store *stores, size_t count)
{
    claret_expr **values = clr_alloc_zeroed(count + 1, sizeof(claret_expr *));
    if (!values) return CLARET_ERROR_MEMORY;
    clr_transaction t = {.call.queue = queue};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = read_first(&values[i], &t, stores, i);
    for (size_t i = 0; i < count && !status; i++)
        status = clr_transaction_write(&t, stores[i].target, values[i], i + 1 < count);
    clr_nodes_release(values, count);
    free((void *)values);
    return clr_transaction_end(&t, status);
}
