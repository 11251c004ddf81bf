/* The public ways to run a tree. */
#include "base/alloc.h"
#include "graph/trees/trees.h"

claret_status clr_store_prepare(clr_store *store, const claret_array *target, claret_expr *value)
{
    *store = (clr_store){0};
    CLR_TRY(clr_array_check_target(target, clr_node_shape(value)));
    CLR_TRY(clr_convert(&store->value, value, target->dtype));
    store->target = claret_array_retain(target);
    return CLARET_OK;
}

void clr_store_free(clr_store *store)
{
    claret_array_release(store->target);
    claret_expr_release(store->value);
}

const int *clr_node_order(int *order, const claret_expr *node)
{
    const clr_layout *layout = &node->layout;
    bool is_copy = node->kind == CLR_NODE_ARRAY || node->kind == CLR_NODE_CAST;
    return is_copy ? clr_copy_order(order, layout)
                   : clr_result_order(order, layout->ndim, &layout, 1);
}

claret_status clr_allocate_result(claret_array **out, claret_queue *queue, const claret_expr *node)
{
    int order[CLARET_MAX_DIMS];
    return clr_array_defer(out, queue, node->dtype, clr_node_shape(node),
                           clr_node_order(order, node));
}

claret_status clr_choose_queue(claret_queue **queue, const claret_expr *const *nodes, size_t count)
{
    for (size_t i = 0; i < count && !*queue; i++)
        *queue = nodes[i]->queue;
    if (*queue) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "an expression without arrays needs a queue");
}

claret_status clr_node_to_array(claret_array **out, claret_queue *queue, const claret_expr *node)
{
    if (node->kind != CLR_NODE_ARRAY) return claret_expr_run(out, queue, node);
    *out = NULL;
    CLR_TRY(clr_array_check_queue(node->as.array, queue));
    *out = claret_array_retain(node->as.array);
    return CLARET_OK;
}

claret_status claret_expr_run(claret_array **out, claret_queue *queue, const claret_expr *expr)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(expr);
    CLR_TRY(clr_choose_queue(&queue, &expr, 1));
    CLR_TRY(clr_allocate_result(out, queue, expr));
    return clr_array_keep_if_ok(out, clr_run(queue, &(clr_store){*out, (claret_expr *)expr}, 1));
}

static claret_status prepare(clr_store *store, const claret_store *given)
{
    CLR_REQUIRE(given->target);
    claret_expr *value;
    CLR_TRY(clr_node_from_value(&value, given->value));
    claret_status status = clr_store_prepare(store, given->target, value);
    claret_expr_release(value);
    return status;
}

claret_status claret_expr_store(claret_queue *queue, const claret_store *stores, size_t count)
{
    if (!count) return CLARET_OK;
    CLR_REQUIRE(stores);
    clr_store only = {0}, *prepared = count == 1 ? &only : clr_alloc_zeroed(count, sizeof only);
    if (!prepared) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = prepare(&prepared[i], &stores[i]);
    if (!status) status = clr_run(queue ? queue : stores->target->queue, prepared, count);
    for (size_t i = 0; i < count; i++)
        clr_store_free(&prepared[i]);
    if (count > 1) free(prepared);
    return status;
}

claret_status claret_expr_allocate(claret_array **out, claret_queue *queue, const claret_expr *expr)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(expr);
    CLR_TRY(clr_choose_queue(&queue, &expr, 1));
    return clr_allocate_result(out, queue, expr);
}

bool claret_expr_reads(const claret_expr *expr, const claret_array *array)
{
    return clr_node_reads(expr, array);
}

claret_status claret_expr_check_store(claret_store store)
{
    clr_store prepared = {0};
    claret_status status = prepare(&prepared, &store);
    clr_store_free(&prepared);
    return status;
}

claret_status claret_expr_check_into(const claret_expr *expr, claret_dtype dtype,
                                     claret_shape shape)
{
    CLR_REQUIRE(expr);
    CLR_TRY(clr_dtype_check(dtype));
    CLR_TRY(clr_shape_check(shape, 1));
    return clr_check_in_place(expr, expr->kind == CLR_NODE_APPLY ? expr->op : 0, dtype, shape);
}
