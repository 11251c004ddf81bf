/* Records a thin product as a sum over an expression, and any other as a product of the graph. */
#include "linalg/stack_product.h"

#include "base/alloc.h"
#include "graph/graph.h"
#include "graph/trees/trees.h"
#include "patterns/blas_product.h"

#include <claret/expr.h>
#include <claret/ops.h>

/* Products that would leave most of a tile empty, or are too little work for a launch of their own,
 * run as sums. */
enum { MOST_THIN_RESULTS = 16, MOST_THIN_SIDE = 16, MOST_THIN_TERMS = 8192 };

claret_status clr_product_copy(const claret_array **array, clr_product_call *p, claret_dtype dtype)
{
    claret_array **copy = &p->temporaries[p->count];
    CLR_TRY(clr_array_defer(copy, p->queue, dtype, claret_array_shape(*array), NULL));
    p->count++;
    CLR_TRY(claret_assign(*copy, claret_value_array(*array)));
    *array = *copy;
    return CLARET_OK;
}

claret_status clr_insert_unit_axis(clr_layout *layout, int axis)
{
    CLR_TRY(clr_layout_append(layout, 1, 0));
    for (int k = layout->ndim - 1; k > axis; k--) {
        layout->shape[k] = layout->shape[k - 1];
        layout->strides[k] = layout->strides[k - 1];
    }
    layout->shape[axis] = 1;
    layout->strides[axis] = 0;
    return CLARET_OK;
}

/* What clr_sum_products comes to when nothing is converted. It takes half the time without a tree.
 */
static claret_status record_products(claret_queue *queue, const claret_array *target,
                                     const claret_array *a, const claret_array *b, int axis)
{
    int64_t dims[CLARET_MAX_DIMS];
    claret_shape shape = {0, dims};
    CLR_TRY(clr_shape_broadcast(dims, &shape.ndim, claret_array_shape(a)));
    CLR_TRY(clr_shape_broadcast(dims, &shape.ndim, claret_array_shape(b)));
    CLR_TRY(clr_shape_check(shape, a->layout.item));
    CLR_TRY(clr_axis_resolve(&axis, axis, shape.ndim));
    int order[CLARET_MAX_DIMS];
    clr_result_order(order, (int)shape.ndim, (const clr_layout *[]){&a->layout, &b->layout}, 2);
    clr_layout layout;
    clr_layout_dense(&layout, shape, a->layout.item, order);

    clr_statement terms, sum;
    clr_statement_start(&terms, CLR_NODE_APPLY, CLARET_OP_MULTIPLY, 2);
    terms.target = (clr_input){CLR_INPUT_ARRAY, a->dtype, NULL, &layout, {0}};
    terms.inputs[0] = clr_array_input(a);
    terms.inputs[1] = clr_array_input(b);
    bool is_due = false;
    CLR_TRY(clr_graph_record(&is_due, queue, &terms));
    clr_statement_start(&sum, CLR_NODE_REDUCE, 0, 1);
    sum.reduction = (clr_reduction){.combiner = CLARET_SUM, .axes = UINT32_C(1) << axis};
    sum.is_of_a_tree = true;
    sum.target = clr_array_input(target);
    sum.inputs[0] = terms.target;
    claret_status status = clr_graph_record(&is_due, queue, &sum);
    claret_buffer_release(terms.target.buffer);
    claret_status late = is_due ? clr_graph_catch_up(queue) : CLARET_OK;
    return late ? late : status;
}

claret_status clr_sum_products(const clr_product_call *p, const claret_array *target,
                               const claret_array *a, const claret_array *b, int axis,
                               bool conjugate)
{
    enum { LEFT, CONJUGATE, TERMS, SUM, NODES };
    claret_expr *nodes[NODES] = {0};
    claret_dtype dtype = p->dtype == CLARET_F16 ? CLARET_F32 : p->dtype;
    bool is_bool = dtype == CLARET_BOOL;
    if (a->dtype == dtype && b->dtype == dtype && !is_bool && !(conjugate && clr_is_complex(dtype)))
        return record_products(p->queue, target, a, b, axis);
    claret_status status = claret_expr_cast(&nodes[LEFT], claret_value_array(a), dtype);
    if (!status && conjugate)
        status = claret_expr_apply(&nodes[CONJUGATE], CLARET_OP_CONJ,
                                   CLARET_VALUES(claret_value_expr(nodes[LEFT])));
    claret_value left = claret_value_expr(nodes[conjugate ? CONJUGATE : LEFT]);
    if (!status)
        status = claret_expr_apply(&nodes[TERMS], CLARET_OP_MULTIPLY,
                                   CLARET_VALUES(left, claret_value_array(b)));
    if (!status)
        status = claret_expr_reduce(&nodes[SUM], is_bool ? CLARET_ANY : CLARET_SUM,
                                    claret_value_expr(nodes[TERMS]),
                                    CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(axis),
                                                   .dtype = is_bool ? 0 : dtype));
    if (!status) status = claret_assign((claret_array *)target, claret_value_expr(nodes[SUM]));
    for (size_t i = 0; i < NODES; i++)
        claret_expr_release(nodes[i]);
    return status;
}

static claret_status multiply_thin(clr_product_call *p, const claret_array *c,
                                   const claret_array *a, const claret_array *b)
{
    claret_array left, right;
    clr_borrow_whole(&left, a);
    clr_borrow_whole(&right, b);
    CLR_TRY(clr_insert_unit_axis(&left.layout, left.layout.ndim));
    CLR_TRY(clr_insert_unit_axis(&right.layout, right.layout.ndim - 2));
    return clr_sum_products(p, c, &left, &right, -2, false);
}

/* Unsigned sums wrap to the bits of signed ones, and a sum of ones never comes back to zero. */
static claret_dtype term_dtype_of(claret_dtype dtype)
{
    if (dtype == CLARET_BOOL || dtype == CLARET_F16) return CLARET_F32;
    if (clr_is_inexact(dtype)) return dtype;
    return claret_dtype_size(dtype) > 4 ? CLARET_U64 : CLARET_U32;
}

static claret_status prepare_factor(const claret_array **array, clr_product_call *p,
                                    claret_dtype dtype)
{
    const clr_layout *own = &(*array)->layout;
    const int64_t *shape = own->shape + own->ndim - 2, *strides = own->strides + own->ndim - 2;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, p->queue, CLR_PATTERN_PRODUCT));
    if ((*array)->dtype == dtype &&
        (!clr_blas_multiplies(p->queue->device, &tuning, dtype) ||
         clr_blas_reads(shape[0], shape[1], strides[0], strides[1], own->item)))
        return CLARET_OK;
    return clr_product_copy(array, p, dtype);
}

/* The three layouts of a product, over the axes of its stack, its rows, its columns and its terms.
 * The result has no axis for the terms. */
typedef struct product_axes {
    clr_layout of[CLR_BLAS_OPERANDS];
} product_axes;

static claret_status add_axis(product_axes *axes, int64_t length, int64_t left, int64_t right,
                              int64_t result)
{
    if (length == 1) return CLARET_OK;
    CLR_TRY(clr_layout_append(&axes->of[CLR_LEFT], length, left));
    CLR_TRY(clr_layout_append(&axes->of[CLR_RIGHT], length, right));
    return result ? clr_layout_append(&axes->of[CLR_PRODUCT], length, result) : CLARET_OK;
}

static claret_status line_up(product_axes *axes, const clr_layout *c, const clr_layout *a,
                             const clr_layout *b)
{
    const clr_layout *given[] = {a, b, c};
    for (int which = 0; which < CLR_BLAS_OPERANDS; which++) {
        clr_layout_copy(&axes->of[which], given[which]);
        axes->of[which].ndim = 0;
    }
    for (int axis = 0; axis < c->ndim; axis++)
        CLR_TRY(add_axis(
            axes, c->shape[axis], axis == c->ndim - 1 ? 0 : clr_layout_stride_in(a, axis, c->ndim),
            axis == c->ndim - 2 ? 0 : clr_layout_stride_in(b, axis, c->ndim), c->strides[axis]));
    CLR_TRY(
        add_axis(axes, a->shape[a->ndim - 1], a->strides[a->ndim - 1], b->strides[b->ndim - 2], 0));
    return clr_shape_check(clr_layout_shape(&axes->of[CLR_LEFT]), 1);
}

/* Takes arrays of the dtype of the terms. */
static claret_status record_product(claret_queue *queue, const claret_array *c,
                                    const claret_array *a, const claret_array *b)
{
    product_axes axes;
    CLR_TRY(line_up(&axes, &c->layout, &a->layout, &b->layout));
    clr_statement statement;
    clr_statement_start(&statement, CLR_NODE_REDUCE, 0, 2);
    statement.reduction =
        (clr_reduction){.combiner = CLARET_SUM, .axes = UINT32_C(1) << axes.of[CLR_PRODUCT].ndim};
    statement.is_of_a_tree = true;
    statement.target = clr_array_input(c);
    statement.inputs[CLR_LEFT] = clr_array_input(a);
    statement.inputs[CLR_RIGHT] = clr_array_input(b);
    statement.target.layout = &axes.of[CLR_PRODUCT];
    statement.inputs[CLR_LEFT].layout = &axes.of[CLR_LEFT];
    statement.inputs[CLR_RIGHT].layout = &axes.of[CLR_RIGHT];
    return clr_graph_record_call(queue, &statement);
}

static claret_status multiply_in_tiles(clr_product_call *p, const claret_array *c,
                                       const claret_array *a, const claret_array *b)
{
    claret_dtype dtype = term_dtype_of(p->dtype);
    CLR_TRY(prepare_factor(&a, p, dtype));
    CLR_TRY(prepare_factor(&b, p, dtype));
    if (dtype == p->dtype) return record_product(p->queue, c, a, b);
    CLR_TRY(
        clr_array_defer(&p->temporaries[p->count], p->queue, dtype, claret_array_shape(c), NULL));
    const claret_array *sums = p->temporaries[p->count++];
    CLR_TRY(record_product(p->queue, sums, a, b));
    return claret_assign((claret_array *)c, claret_value_array(sums));
}

static void swap_last_axes(clr_layout *layout)
{
    int64_t *shape = layout->shape + layout->ndim - 2,
            *strides = layout->strides + layout->ndim - 2;
    const int64_t first[] = {shape[0], strides[0]};
    shape[0] = shape[1], strides[0] = strides[1];
    shape[1] = first[0], strides[1] = first[1];
}

static void drop_axis(clr_layout *layout, int axis)
{
    layout->ndim--;
    for (; axis < layout->ndim; axis++) {
        layout->shape[axis] = layout->shape[axis + 1];
        layout->strides[axis] = layout->strides[axis + 1];
    }
}

/* Against one matrix, a stack of vectors is a matrix too. These are borrowed arrays. */
static void gather_vectors(claret_array *c, claret_array **a, claret_array **b)
{
    clr_layout *result = &c->layout;
    int stack = result->ndim - 3;
    if (stack < 0 || result->shape[stack] == 1) return;
    if (result->shape[stack + 2] == 1 &&
        !clr_layout_stride_in(&(*a)->layout, stack, result->ndim)) {
        claret_array *right = *a;
        *a = *b, *b = right;
        swap_last_axes(&(*a)->layout);
        swap_last_axes(&(*b)->layout);
        swap_last_axes(result);
    }
    clr_layout *left = &(*a)->layout, *right = &(*b)->layout;
    if (result->shape[stack + 1] != 1 || !clr_layout_stride_in(left, stack, result->ndim) ||
        clr_layout_stride_in(right, stack, result->ndim))
        return;
    drop_axis(result, stack + 1);
    drop_axis(left, left->ndim - 2);
    if (right->ndim > 2) drop_axis(right, right->ndim - 3);
}

static bool is_thin(const clr_layout *c, const clr_layout *a, const clr_layout *b)
{
    int64_t rows = c->shape[c->ndim - 2], columns = c->shape[c->ndim - 1];
    int64_t depth = a->shape[a->ndim - 1], results = clr_shape_count(clr_layout_shape(c));
    if (rows == 1 || columns == 1 || depth <= 1 || results <= MOST_THIN_TERMS / depth) return true;
    if (b->ndim == 2) rows = results / columns;
    return rows * columns <= MOST_THIN_RESULTS ||
           CLR_MAX(depth, CLR_MIN(rows, columns)) <= MOST_THIN_SIDE;
}

claret_status clr_multiply_stacks(clr_product_call *p, const claret_array *c, const claret_array *a,
                                  const claret_array *b)
{
    if (!claret_array_size(c)) return CLARET_OK;
    claret_array result, first, second, *left = &first, *right = &second;
    clr_borrow_whole(&result, c);
    clr_borrow_whole(left, a);
    clr_borrow_whole(right, b);
    gather_vectors(&result, &left, &right);
    return is_thin(&result.layout, &left->layout, &right->layout)
               ? multiply_thin(p, &result, left, right)
               : multiply_in_tiles(p, &result, left, right);
}
