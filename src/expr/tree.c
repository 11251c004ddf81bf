/* Makes and frees the nodes of expression trees, and finds which memory a tree reads. */
#include "expr/tree.h"

#include "base/alloc.h"

static claret_status new_node(claret_expr **out, clr_node_kind kind, claret_dtype dtype,
                              claret_expr *const *operands, size_t arity)
{
    *out = NULL;
    int depth = 0;
    for (size_t i = 0; i < arity; i++)
        depth = CLR_MAX(depth, operands[i]->depth + 1);
    if (depth > CLR_MOST_DEPTH)
        return clr_fail(CLARET_ERROR_LIMIT, "an expression may be %d operations deep",
                        CLR_MOST_DEPTH);
    claret_expr *node = clr_alloc(sizeof *node);
    if (!node) return CLARET_ERROR_MEMORY;
    memset(node, 0, offsetof(claret_expr, layout.shape));
    atomic_init(&node->refs, 1);
    node->kind = kind;
    node->dtype = dtype;
    node->depth = depth;
    node->arity = arity;
    for (size_t i = 0; i < arity; i++) {
        node->operands[i] = claret_expr_retain(operands[i]);
        node->has_exponents |= operands[i]->has_exponents;
        if (!node->queue) node->queue = operands[i]->queue;
    }
    *out = node;
    return CLARET_OK;
}

claret_status clr_node_array(claret_expr **out, const claret_array *array)
{
    CLR_TRY(new_node(out, CLR_NODE_ARRAY, array->dtype, NULL, 0));
    (*out)->as.array = claret_array_retain(array);
    (*out)->queue = array->queue;
    clr_layout_copy(&(*out)->layout, &array->layout);
    (*out)->scalar = !array->layout.ndim && !array->writable && clr_is_number(array->dtype);
    return CLARET_OK;
}

claret_status clr_node_number(claret_expr **out, claret_dtype dtype, bool plain, clr_number number)
{
    CLR_TRY(new_node(out, CLR_NODE_NUMBER, dtype, NULL, 0));
    (*out)->plain = plain;
    (*out)->as.number = number;
    return CLARET_OK;
}

claret_status clr_node_position(claret_expr **out, const clr_layout *counting)
{
    CLR_TRY(new_node(out, CLR_NODE_POSITION, CLARET_I64, NULL, 0));
    clr_layout_copy(&(*out)->layout, counting);
    return CLARET_OK;
}

claret_status clr_node_elementwise(claret_expr **out, clr_node_kind kind, int op,
                                   claret_dtype dtype, claret_expr *const *operands, size_t arity)
{
    *out = NULL;
    int64_t dims[CLARET_MAX_DIMS];
    size_t ndim = 0;
    const clr_layout *layouts[CLR_MOST_ARITY];
    for (size_t i = 0; i < arity; i++) {
        CLR_TRY(clr_shape_broadcast(dims, &ndim, clr_node_shape(operands[i])));
        layouts[i] = &operands[i]->layout;
    }
    CLR_TRY(clr_shape_check((claret_shape){ndim, dims}, 1));
    CLR_TRY(new_node(out, kind, dtype, operands, arity));
    if (kind == CLR_NODE_CAST) {
        /* It keeps its operand's strides, so a broadcast axis still has no say in a later order. */
        clr_layout_copy(&(*out)->layout, &operands[0]->layout);
        return CLARET_OK;
    }
    int order[CLARET_MAX_DIMS];
    clr_result_order(order, (int)ndim, layouts, arity);
    clr_layout_dense(&(*out)->layout, (claret_shape){ndim, dims}, 1, order);
    (*out)->op = op;
    (*out)->has_exponents |= clr_is_doubtful_power(*out);
    return CLARET_OK;
}

bool clr_is_doubtful_power(const claret_expr *node)
{
    if (node->op != CLARET_OP_POWER || node->arity != 2 || !clr_is_signed(node->dtype))
        return false;
    const claret_expr *exponents = node->operands[1];
    /* A cast to a wider type makes nothing negative. */
    if (exponents->kind == CLR_NODE_CAST &&
        claret_dtype_size(exponents->operands[0]->dtype) < claret_dtype_size(exponents->dtype))
        exponents = exponents->operands[0];
    return exponents->kind != CLR_NODE_NUMBER && clr_shape_count(clr_node_shape(node)) &&
           (clr_is_signed(exponents->dtype) || clr_is_inexact(exponents->dtype));
}

claret_status clr_node_reduce(claret_expr **out, claret_expr *operand, claret_dtype dtype,
                              clr_reduction reduction, bool keepdims)
{
    CLR_TRY(new_node(out, CLR_NODE_REDUCE, dtype, &operand, 1));
    (*out)->as.reduction = reduction;
    clr_reduced_layout(&(*out)->layout, &operand->layout, reduction, keepdims);
    return CLARET_OK;
}

typedef struct visited_node {
    const claret_expr *node;
    UT_hash_handle hh;
} visited_node;

/* Shared nodes are remembered, or a tree such as x = x*x, repeated, would take exponential time. */
static bool reads(const claret_expr *node, const claret_array *array, visited_node **visited)
{
    if (node->kind == CLR_NODE_ARRAY) return claret_array_may_overlap(node->as.array, array);
    if (node->depth > 1 && node->refs > 1) {
        visited_node *entry;
        HASH_FIND_PTR(*visited, &node, entry);
        if (entry) return false;
        entry = malloc(sizeof *entry); /* a failure here is a cautious answer, and no error */
        if (!entry) return true;
        entry->node = node;
        HASH_ADD_PTR(*visited, node, entry);
        if (!entry->hh.tbl) {
            free(entry);
            return true;
        }
    }
    for (size_t i = 0; i < node->arity; i++)
        if (reads(node->operands[i], array, visited)) return true;
    return false;
}

bool clr_node_reads(const claret_expr *node, const claret_array *array)
{
    visited_node *visited = NULL;
    bool found = reads(node, array, &visited);
    visited_node *entry = visited;
    HASH_CLEAR(hh, visited);
    for (visited_node *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    return found;
}

claret_expr *claret_expr_retain(const claret_expr *expr)
{
    claret_expr *counted = (claret_expr *)expr;
    if (counted) clr_refs_add(&counted->refs);
    return counted;
}

void claret_expr_release(claret_expr *expr)
{
    if (!expr || !clr_refs_drop_unlisted(&expr->refs)) return;
    if (expr->kind == CLR_NODE_ARRAY) claret_array_release(expr->as.array);
    clr_nodes_release(expr->operands, expr->arity);
    free(expr);
}

claret_dtype claret_expr_dtype(const claret_expr *expr)
{
    return expr->dtype;
}

claret_shape claret_expr_shape(const claret_expr *expr)
{
    return clr_node_shape(expr);
}

claret_queue *clr_value_queue(claret_value value)
{
    if (value.kind == CLARET_VALUE_ARRAY && value.as.array) return value.as.array->queue;
    return value.kind == CLARET_VALUE_EXPR && value.as.expr ? value.as.expr->queue : NULL;
}
