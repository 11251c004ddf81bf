/* Stores become kernels: neighbours share one, a reduction absorbs the elementwise work under it,
 * and whatever must come first is computed into an array. */
#include "expr/run.h"

#include "base/alloc.h"
#include "expr/lower.h"
#include "patterns/map.h"

#define NOINLINE __attribute__((noinline))

typedef struct runner {
    claret_queue *queue;
    clr_known *known;
    size_t known_count, known_capacity;
} runner;

/* What one attempt did: ran some stores, or found a node that has to be computed first. */
typedef struct progress {
    size_t stores;
    const claret_expr *blocker;
} progress;

static claret_status check_device(const claret_queue *queue, const clr_lowered *kernel)
{
    for (size_t i = 0; i < kernel->count.inputs; i++)
        CLR_TRY(clr_array_check_queue(kernel->inputs[i], queue));
    const claret_device_info *info = &queue->device->capabilities.info;
    for (size_t i = 0; i < kernel->count.steps && !info->fp64; i++)
        if (clr_real_dtype(kernel->steps[i].dtype) == CLARET_F64)
            return clr_fail(CLARET_ERROR_UNSUPPORTED,
                            "this expression needs float64, which %s lacks; cast its operands with "
                            "float32(), or choose another device",
                            info->name);
    return CLARET_OK;
}

/* These two have large frames, and stay out of the recursion. */
static NOINLINE claret_status try_reduce(progress *done, const runner *r, const clr_store *store)
{
    const claret_expr *node = store->value;
    clr_lowered kernel;
    clr_lower_start(&kernel, r->known, r->known_count);
    if (!clr_lower_total(&kernel, node)) {
        done->blocker = kernel.blocker;
        return CLARET_OK;
    }
    CLR_TRY(check_device(r->queue, &kernel));
    clr_snippet snippet = clr_lowered_snippet(&kernel);
    clr_reducer reducer = clr_reducer_of(node);
    clr_reduce_job job = {.snippet = &snippet,
                          .reducer = &reducer,
                          .inputs = kernel.inputs,
                          .input_count = kernel.count.inputs,
                          .with_position = clr_reduction_needs_position(node),
                          .shape = clr_node_shape(node->operands[0]),
                          .axes = node->as.reduction.axes,
                          .output = store->target};
    done->stores = 1;
    return clr_reduce(r->queue, &job);
}

static NOINLINE claret_status try_map(progress *done, const runner *r, const clr_store *stores,
                                      size_t count)
{
    clr_lowered kernel;
    clr_lower_start(&kernel, r->known, r->known_count);
    for (; done->stores < count; done->stores++) {
        const clr_store *store = &stores[done->stores];
        if (!clr_is_number(store->target->dtype) ||
            !clr_lower_store(&kernel, store->target, store->value))
            break;
    }
    if (!done->stores) {
        done->blocker = kernel.blocker;
        return CLARET_OK;
    }
    CLR_TRY(check_device(r->queue, &kernel));
    clr_snippet snippet = clr_lowered_snippet(&kernel);
    size_t inputs = kernel.count.inputs;
    for (size_t i = 0; i < kernel.count.outputs; i++)
        kernel.inputs[inputs + i] = kernel.outputs[i];
    return clr_map(r->queue, &snippet, kernel.inputs, inputs, inputs + kernel.count.outputs);
}

static const claret_array *array_of(const runner *r, const claret_expr *node)
{
    if (node->kind == CLR_NODE_ARRAY) return node->as.array;
    if (node->kind == CLR_NODE_CAST && node->dtype == node->operands[0]->dtype)
        return array_of(r, node->operands[0]);
    for (size_t i = 0; i < r->known_count; i++)
        if (r->known[i].node == node) return r->known[i].array;
    return NULL;
}

/* Whether the target, once stored, is the value and stays so. */
static bool holds_its_value(const clr_store *store)
{
    return clr_shape_equal(claret_array_shape(store->target), clr_node_shape(store->value)) &&
           !clr_node_reads(store->value, store->target);
}

static claret_status attempt(progress *done, const runner *r, const clr_store *stores, size_t count)
{
    const claret_array *source = array_of(r, stores->value);
    if (source) {
        CLR_TRY(clr_array_check_queue(source, r->queue));
        done->stores = 1;
        return clr_copy(r->queue, stores->target, source);
    }
    if (stores->value->kind == CLR_NODE_REDUCE && holds_its_value(stores))
        return try_reduce(done, r, stores);
    return try_map(done, r, stores, count);
}

/* Keeps the list of known values true after a store. */
static claret_status note_store(runner *r, const clr_store *store)
{
    for (size_t i = r->known_count; i-- > 0;) {
        clr_known *known = &r->known[i];
        if (!claret_array_may_overlap(known->array, store->target) &&
            !clr_node_reads(known->node, store->target))
            continue;
        claret_array_release(known->array);
        *known = r->known[--r->known_count];
    }
    if (!store->value->arity || !holds_its_value(store)) return CLARET_OK;
    CLR_TRY(clr_reserve(&r->known, &r->known_capacity, r->known_count + 1, sizeof(clr_known)));
    r->known[r->known_count++] = (clr_known){store->value, claret_array_retain(store->target)};
    return CLARET_OK;
}

static claret_status run_stores(runner *r, const clr_store *stores, size_t count, bool remember);

static claret_status compute_first(runner *r, const claret_expr *node)
{
    clr_store store = {.value = (claret_expr *)node};
    CLR_TRY(clr_allocate_result(&store.target, r->queue, node));
    claret_status status = run_stores(r, &store, 1, false);
    if (!status)
        status = clr_reserve(&r->known, &r->known_capacity, r->known_count + 1, sizeof(clr_known));
    if (!status) r->known[r->known_count++] = (clr_known){node, store.target};
    return clr_array_keep_if_ok(&store.target, status);
}

static claret_status run_stores(runner *r, const clr_store *stores, size_t count, bool remember)
{
    while (count) {
        progress done = {0};
        CLR_TRY(attempt(&done, r, stores, count));
        if (done.blocker) CLR_TRY(compute_first(r, done.blocker));
        count -= done.stores;
        for (; done.stores; done.stores--, stores++)
            if (remember && count) CLR_TRY(note_store(r, stores));
    }
    return CLARET_OK;
}

static void forget_all(runner *r)
{
    for (size_t i = 0; i < r->known_count; i++)
        claret_array_release(r->known[i].array);
    free(r->known);
}

claret_status clr_run_unchecked(claret_queue *queue, const clr_store *stores, size_t count)
{
    runner r = {.queue = queue};
    claret_status status = run_stores(&r, stores, count, true);
    forget_all(&r);
    return status;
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

/* Lowers the nodes' values; or with a `reduction`, whose operand is the one node, its totals. */
static claret_status run_fused(claret_queue *queue, const claret_expr *const *nodes, size_t count,
                               const claret_expr *reduction, clr_consumer *consume, void *user)
{
    int64_t dims[CLARET_MAX_DIMS];
    size_t ndim = 0;
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_shape_broadcast(dims, &ndim, clr_node_shape(nodes[i])));
    CLR_TRY(clr_shape_check((claret_shape){ndim, dims}, 1));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_check_exponents(queue, nodes[i]));

    runner r = {.queue = queue};
    clr_lowered kernel;
    claret_status status = CLARET_OK;
    while (!status) {
        clr_lower_start(&kernel, r.known, r.known_count);
        if (reduction ? clr_lower_total(&kernel, reduction)
                      : clr_lower_values(&kernel, nodes, count))
            break;
        status = compute_first(&r, kernel.blocker);
    }
    if (!status) status = check_device(queue, &kernel);
    if (!status) {
        clr_snippet snippet = clr_lowered_snippet(&kernel);
        clr_elements elements = {&snippet, kernel.inputs, kernel.count.inputs, false, {ndim, dims}};
        status = consume(queue, &elements, user);
    }
    forget_all(&r);
    return status;
}

claret_status clr_run_fused(claret_queue *queue, const claret_expr *const *nodes, size_t count,
                            clr_consumer *consume, void *user)
{
    return run_fused(queue, nodes, count, NULL, consume, user);
}

claret_status clr_run_totals(claret_queue *queue, const claret_expr *reduction,
                             clr_consumer *consume, void *user)
{
    const claret_expr *operand = reduction->operands[0];
    return run_fused(queue, &operand, 1, reduction, consume, user);
}
