/* Fuses trees into the snippet of a pattern that runs at once, such as a scan or a histogram.
 * Whatever does not fit the snippet is recorded in the graph, and read from its array. */
#include "base/alloc.h"
#include "expr/lower.h"
#include "graph/trees/trees.h"

typedef struct known_nodes {
    clr_known *items;
    size_t count, capacity;
} known_nodes;

static claret_status check_device(const claret_queue *queue, const clr_lowered *kernel)
{
    for (size_t i = 0; i < kernel->count.inputs; i++)
        CLR_TRY(clr_array_check_queue(kernel->inputs[i], queue));
    for (size_t i = 0; i < kernel->count.steps; i++)
        if (clr_real_dtype(kernel->steps[i].dtype) == CLARET_F64) return clr_check_float64(queue);
    return CLARET_OK;
}

static claret_status compute_first(known_nodes *known, claret_queue *queue, const claret_expr *node)
{
    CLR_TRY(clr_reserve(&known->items, &known->capacity, known->count + 1, sizeof(clr_known)));
    clr_store store = {.value = (claret_expr *)node};
    CLR_TRY(clr_allocate_result(&store.target, queue, node));
    known->items[known->count++] = (clr_known){node, store.target};
    return clr_run_unchecked(queue, &store, 1);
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

    known_nodes known = {0};
    clr_lowered kernel;
    claret_status status = CLARET_OK;
    while (!status) {
        clr_lower_start(&kernel, known.items, known.count);
        if (reduction ? clr_lower_total(&kernel, reduction)
                      : clr_lower_values(&kernel, nodes, count))
            break;
        status = compute_first(&known, queue, kernel.blocker);
    }
    if (!status) status = check_device(queue, &kernel);
    if (!status) {
        clr_snippet snippet = clr_lowered_snippet(&kernel);
        clr_elements elements = {&snippet, kernel.inputs, kernel.count.inputs, false, {ndim, dims}};
        status = consume(queue, &elements, user);
    }
    for (size_t i = 0; i < known.count; i++)
        claret_array_release(known.items[i].array);
    free(known.items);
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
