/* Selecting by a condition. Numbers go through the fused kernel; other elements are gathered by
 * their positions. */
#include "patterns/select.h"

#include "base/alloc.h"
#include "graph/limits.h"
#include "graph/trees/trees.h"
#include "ops/index/flat_indices.h"
#include "ops/permute.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <claret/select.h>

typedef struct select_request {
    claret_array **out;
    int64_t *count;
    bool keeps_rest;
    claret_dtype dtype; /* 0 for positions */
    claret_shape shape;
    const claret_array *mask; /* the condition, if it is just an array of bool */
} select_request;

static claret_status consume(claret_queue *queue, const clr_elements *elements, void *user)
{
    const select_request *asked = user;
    clr_select_job job = {*elements, asked->dtype, asked->keeps_rest, NULL};
    if (asked->shape.dims) job.elements.shape = asked->shape;
    int64_t size = clr_shape_count(job.elements.shape);
    if (!asked->mask || job.keeps_rest || !size || size != claret_array_size(asked->mask))
        return clr_select(asked->out, asked->count, queue, &job);
    /* Loops often use the same mask again. */
    int64_t count = clr_mask_count(asked->mask);
    if (count >= 0) job.known_count = &count;
    CLR_TRY(clr_select(asked->out, asked->count, queue, &job));
    clr_mask_set_count(asked->mask, claret_array_size(*asked->out));
    return CLARET_OK;
}

static claret_status gather(claret_array **out, claret_queue *queue, const claret_expr *values,
                            claret_shape shape, const claret_array *positions)
{
    claret_array *array = NULL, *spread = NULL, *flat = NULL;
    claret_status status = clr_node_to_array(&array, queue, values);
    if (!status) status = claret_broadcast_to(&spread, array, shape);
    if (!status) status = claret_reshape(&flat, spread, CLARET_SHAPE(clr_shape_count(shape)));
    if (!status) status = clr_permute(out, queue, flat, positions);
    claret_array_release(array);
    claret_array_release(spread);
    claret_array_release(flat);
    return status;
}

/* The nodes are the flags and the values. */
static claret_status select_composite(select_request asked, claret_queue *queue,
                                      const claret_expr *const *nodes)
{
    int64_t dims[CLARET_MAX_DIMS];
    asked.shape = (claret_shape){0, dims};
    for (int i = 0; i < 2; i++)
        CLR_TRY(clr_shape_broadcast(dims, &asked.shape.ndim, clr_node_shape(nodes[i])));
    CLR_TRY(clr_shape_check(asked.shape, 1));
    claret_array **out = asked.out, *positions;
    asked.out = &positions;
    asked.dtype = 0;
    CLR_TRY(clr_run_fused(queue, nodes, 1, consume, &asked));
    claret_status status = gather(out, queue, nodes[1], asked.shape, positions);
    claret_array_release(positions);
    return status;
}

/* Without values, selects positions. */
static claret_status select_where(select_request asked, claret_queue *queue,
                                  const claret_value *values, claret_value condition)
{
    claret_expr *nodes[2] = {0};
    const claret_expr *const *lent = (const claret_expr *const *)nodes;
    size_t count = values ? 2 : 1;
    claret_status status = claret_expr_cast(&nodes[0], condition, CLARET_BOOL);
    if (!status && nodes[0]->kind == CLR_NODE_ARRAY) asked.mask = nodes[0]->as.array;
    if (!status && values) status = clr_node_from_value(&nodes[1], *values);
    if (!status && values) {
        asked.dtype = nodes[1]->dtype;
        if (!queue) queue = nodes[1]->queue;
    }
    if (!status) status = clr_choose_queue(&queue, lent, count);
    if (!status)
        status = values && !clr_is_number(asked.dtype)
                     ? select_composite(asked, queue, lent)
                     : clr_run_fused(queue, lent, count, consume, &asked);
    clr_nodes_release(nodes, count);
    return status;
}

claret_status claret_select(claret_array **out, claret_queue *queue, claret_value values,
                            claret_value condition)
{
    CLR_OUTPUT(out);
    return select_where((select_request){.out = out}, queue, &values, condition);
}

claret_status claret_partition_by(claret_array **out, int64_t *count, claret_queue *queue,
                                  claret_value values, claret_value condition)
{
    CLR_OUTPUT(out);
    return select_where((select_request){.out = out, .count = count, .keeps_rest = true}, queue,
                        &values, condition);
}

claret_status claret_flatnonzero(claret_array **out, claret_queue *queue, claret_value condition)
{
    CLR_OUTPUT(out);
    return select_where((select_request){.out = out}, queue, NULL, condition);
}

static claret_status unravel(claret_array **out, const claret_array *positions, claret_shape shape)
{
    if (shape.ndim == 1)
        return claret_reshape_view(out, positions, CLARET_SHAPE(1, claret_array_size(positions)));
    clr_work work = {.queue = positions->queue};
    claret_value rows[CLARET_MAX_DIMS];
    clr_unravel(rows, &work, CLARET_VALUE(positions), shape, CLARET_ORDER_C);
    if (work.status) return clr_work_end(&work, work.status);
    return clr_work_end(&work,
                        claret_stack(out, work.queue, (claret_values){shape.ndim, rows}, NULL));
}

claret_status claret_nonzero(claret_array **out, claret_queue *queue, claret_value condition)
{
    CLR_OUTPUT(out);
    claret_expr *node;
    CLR_TRY(clr_node_from_value(&node, condition));
    claret_array *positions = NULL;
    claret_status status =
        node->layout.ndim ? claret_flatnonzero(&positions, queue, condition)
                          : clr_fail(CLARET_ERROR_VALUE, "nonzero needs at least one dimension");
    if (!status) status = unravel(out, positions, clr_node_shape(node));
    claret_array_release(positions);
    claret_expr_release(node);
    return status;
}
