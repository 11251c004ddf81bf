/* Records trees in the graph, a statement for each node. An inner node's value is a buffer that is
 * dropped at once, so it gets memory only if the schedule has to store it. */
#include "base/alloc.h"
#include "expr/lower.h"
#include "graph/graph.h"
#include "graph/trees/trees.h"
#include "memory/deferred.h"
#include "patterns/map.h"
#include "runtime/deferral.h"

/* A node's value, as later statements read it. */
typedef struct recorded {
    const claret_expr *node;
    claret_buffer *buffer;
    struct recorded *next;
    UT_hash_handle hh;
    clr_layout layout;
} recorded;

typedef struct tree_recorder {
    clr_tree_call *call;
    recorded *all;
    recorded *shared; /* by node, or a tree that doubles at each level would take for ever */
} tree_recorder;

bool clr_is_recordable(const claret_queue *queue, claret_dtype dtype)
{
    return clr_is_number(dtype) &&
           (queue->device->capabilities.info.fp64 || clr_real_dtype(dtype) != CLARET_F64);
}

/* Takes over a reference to the buffer. */
static claret_status remember(recorded **out, tree_recorder *r, const claret_expr *node,
                              claret_buffer *buffer)
{
    recorded *entry = *out = clr_alloc(sizeof *entry);
    if (!entry) {
        claret_buffer_release(buffer);
        return CLARET_ERROR_MEMORY;
    }
    entry->node = node;
    entry->buffer = buffer;
    entry->next = r->all;
    r->all = entry;
    if (node->refs == 1) return CLARET_OK;
    HASH_ADD_PTR(r->shared, node, entry);
    return entry->hh.tbl ? CLARET_OK : clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
}

/* The entry has no buffer until its statement is recorded. */
static claret_status add_value(recorded **out, tree_recorder *r, const claret_expr *node)
{
    int64_t item = (int64_t)claret_dtype_size(node->dtype);
    claret_shape shape = clr_node_shape(node);
    CLR_TRY(clr_shape_check(shape, item));
    CLR_TRY(remember(out, r, node, NULL));
    int order[CLARET_MAX_DIMS];
    clr_layout_dense(&(*out)->layout, shape, item, clr_node_order(order, node));
    return CLARET_OK;
}

static recorded *find_shared(const tree_recorder *r, const claret_expr *node)
{
    recorded *entry;
    HASH_FIND_PTR(r->shared, &node, entry);
    return entry;
}

static claret_status record_node(tree_recorder *r, clr_input *target, const claret_expr *node);

static claret_status input_of(clr_input *out, tree_recorder *r, const claret_expr *node)
{
    if (node->kind == CLR_NODE_ARRAY) {
        *out = clr_array_input(node->as.array);
        return clr_array_check_queue(node->as.array, r->call->queue);
    }
    if (!node->arity) {
        *out = node->kind == CLR_NODE_NUMBER
                   ? clr_number_input(node->dtype, &node->as.number)
                   : (clr_input){CLR_INPUT_POSITION, node->dtype, NULL, &node->layout, {0}};
        return CLARET_OK;
    }
    recorded *entry = find_shared(r, node);
    bool is_new = !entry;
    if (is_new) CLR_TRY(add_value(&entry, r, node));
    *out = (clr_input){CLR_INPUT_ARRAY, node->dtype, entry->buffer, &entry->layout, {0}};
    if (!is_new) return CLARET_OK;
    CLR_TRY(record_node(r, out, node));
    entry->buffer = out->buffer;
    return CLARET_OK;
}

static claret_status record_node(tree_recorder *r, clr_input *target, const claret_expr *node)
{
    clr_statement statement;
    clr_statement_start(&statement, node->kind, node->op, node->arity);
    statement.target = *target;
    statement.is_of_a_tree = node->kind != CLR_NODE_CAST && r->call->operations++;
    if (node->kind == CLR_NODE_REDUCE) statement.reduction = node->as.reduction;
    for (size_t i = 0; i < node->arity; i++)
        CLR_TRY(input_of(&statement.inputs[i], r, node->operands[i]));
    CLR_TRY(clr_graph_record(&r->call->is_due, r->call->queue, &statement));
    target->buffer = statement.target.buffer;
    return CLARET_OK;
}

static bool is_laid_out_as(const claret_array *array, const claret_expr *node)
{
    int order[CLARET_MAX_DIMS];
    return clr_shape_equal(claret_array_shape(array), clr_node_shape(node)) &&
           clr_layout_is_dense(&array->layout, clr_node_order(order, node));
}

static claret_status record_copy(tree_recorder *r, const claret_array *target,
                                 const claret_expr *node)
{
    if (node->kind == CLR_NODE_ARRAY && clr_array_coincides(target, node->as.array))
        return CLARET_OK;
    clr_statement copy = {CLR_NODE_CAST, .arity = 1, .target = clr_array_input(target)};
    CLR_TRY(input_of(&copy.inputs[0], r, node));
    if (node->kind != CLR_NODE_ARRAY || clr_is_recordable(r->call->queue, target->dtype))
        return clr_graph_record(&r->call->is_due, r->call->queue, &copy);
    clr_announce_slow_call();
    return clr_copy(r->call->queue, target, node->as.array);
}

static claret_status record_store(tree_recorder *r, const clr_store *store, bool is_last)
{
    const claret_array *target = store->target;
    const claret_expr *node = store->value;
    const clr_resource *root = target->buffer->resource.root;
    bool is_unread = root->lacks_memory && !root->graph;
    bool is_direct = node->arity && !find_shared(r, node) &&
                     (node->kind != CLR_NODE_REDUCE ||
                      clr_shape_equal(claret_array_shape(target), clr_node_shape(node)));
    if (is_direct) {
        clr_input place = clr_array_input(target);
        CLR_TRY(record_node(r, &place, node));
    } else {
        CLR_TRY(record_copy(r, target, node));
    }
    /* A node that reads the target has a new value from now on. */
    if (!is_unread) HASH_CLEAR(hh, r->shared);
    if (is_last || !is_unread || !is_direct || !is_laid_out_as(target, node)) return CLARET_OK;
    recorded *entry;
    CLR_TRY(remember(&entry, r, node, claret_buffer_retain(target->buffer)));
    clr_layout_copy(&entry->layout, &target->layout);
    return CLARET_OK;
}

static claret_status record_stores(clr_tree_call *call, const clr_store *stores, size_t count)
{
    tree_recorder r = {.call = call};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = record_store(&r, &stores[i], i + 1 == count);
    HASH_CLEAR(hh, r.shared);
    for (recorded *entry = r.all, *next; entry; entry = next) {
        next = entry->next;
        claret_buffer_release(entry->buffer);
        free(entry);
    }
    return status;
}

claret_status clr_record_store(clr_tree_call *call, const clr_store *store)
{
    CLR_TRY(clr_array_check_queue(store->target, call->queue));
    return record_stores(call, store, 1);
}

claret_status clr_run_unchecked(claret_queue *queue, const clr_store *stores, size_t count)
{
    clr_tree_call call = {.queue = queue};
    claret_status status = record_stores(&call, stores, count);
    claret_status late = call.is_due ? clr_graph_catch_up(queue) : CLARET_OK;
    return late ? late : status;
}

claret_status clr_run(claret_queue *queue, const clr_store *stores, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_array_check_queue(stores[i].target, queue));
    /* A store's exponents may be what an earlier one writes. */
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (!stores[i].value->has_exponents) continue;
        CLR_TRY(clr_run_unchecked(queue, stores + first, i - first));
        CLR_TRY(clr_check_exponents(queue, stores[i].value));
        first = i;
    }
    return clr_run_unchecked(queue, stores + first, count - first);
}

claret_status clr_record_copy(claret_queue *queue, const claret_array *target,
                              const claret_array *source)
{
    if (!clr_is_recordable(queue, target->dtype)) {
        clr_announce_slow_call();
        return clr_copy(queue, target, source);
    }
    if (clr_array_coincides(target, source)) return CLARET_OK;
    clr_statement copy;
    clr_statement_start(&copy, CLR_NODE_CAST, 0, 1);
    copy.target = clr_array_input(target);
    copy.inputs[0] = clr_array_input(source);
    return clr_graph_record_call(queue, &copy);
}

claret_status clr_record_cast(claret_array **out, const claret_array *source, claret_dtype dtype,
                              const int *order)
{
    claret_queue *queue = source->queue;
    claret_shape shape = clr_layout_shape(&source->layout);
    if (dtype == source->dtype && !clr_is_recordable(queue, dtype)) {
        CLR_TRY(clr_array_defer(out, queue, dtype, shape, order));
        return clr_array_keep_if_ok(out, clr_record_copy(queue, *out, source));
    }
    clr_statement cast;
    clr_statement_start(&cast, CLR_NODE_CAST, 0, 1);
    cast.target.dtype = dtype;
    cast.inputs[0] = clr_array_input(source);
    return clr_graph_record_result(out, queue, &cast, shape, order);
}

claret_status clr_reorder(claret_array **out, const claret_array *source, const int *order)
{
    if (clr_layout_is_dense(&source->layout, order)) {
        *out = claret_array_retain(source);
        return CLARET_OK;
    }
    *out = NULL;
    return clr_record_cast(out, source, source->dtype, order);
}
