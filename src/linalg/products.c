/* NumPy's rules for the shapes of matmul, tensordot and vecdot. */
#include "graph/graph.h"
#include "graph/trees/trees.h"
#include "linalg/operands.h"
#include "linalg/stack_product.h"

#include <claret/linalg.h>

static claret_status start(clr_product_call *p, const char *call, claret_queue *queue,
                           const claret_array *a, const claret_array *b)
{
    if (!a || !b) return clr_fail(CLARET_ERROR_VALUE, "%s: an operand is NULL", call);
    *p = (clr_product_call){.call = call, .queue = queue ? queue : a->queue};
    CLR_TRY(clr_check_operand(a, p->queue, call));
    CLR_TRY(clr_check_operand(b, p->queue, call));
    p->dtype = clr_promote(a->dtype, b->dtype);
    return clr_check_precision(p->queue, p->dtype, call);
}

static claret_status finish(claret_array **out, clr_product_call *p, claret_status status)
{
    while (p->count)
        claret_array_release(p->temporaries[--p->count]);
    return clr_array_keep_if_ok(out, status);
}

/* `view` and `reshape` replace `*array` by one that lasts until the end of the call. */

static claret_status view(const claret_array **array, clr_product_call *p, const clr_layout *layout)
{
    CLR_TRY(clr_array_view(&p->temporaries[p->count], *array, (*array)->dtype, layout));
    *array = p->temporaries[p->count++];
    return CLARET_OK;
}

static claret_status reshape(const claret_array **array, clr_product_call *p, claret_shape shape)
{
    clr_layout layout;
    bool needs_copy;
    CLR_TRY(clr_layout_reshape(&layout, &needs_copy, &(*array)->layout, shape));
    if (needs_copy) CLR_TRY(clr_product_copy(array, p, (*array)->dtype));
    return view(array, p, &layout);
}

static claret_status fail_shapes(const clr_product_call *p, const claret_array *a,
                                 const claret_array *b, const char *reason)
{
    return clr_fail(CLARET_ERROR_VALUE, "%s of shapes %s and %s: %s", p->call,
                    clr_shape_format(claret_array_shape(a)).text,
                    clr_shape_format(claret_array_shape(b)).text, reason);
}

/* Broadcasts all but the last `own` axes of each. */
static bool broadcast_outer(int64_t *dims, size_t *ndim, const clr_layout *a, const clr_layout *b,
                            int own)
{
    *ndim = 0;
    return !clr_shape_broadcast(dims, ndim, (claret_shape){(size_t)(a->ndim - own), a->shape}) &&
           !clr_shape_broadcast(dims, ndim, (claret_shape){(size_t)(b->ndim - own), b->shape});
}

/* As in NumPy, the `outer` axes of a result follow the operands' through memory, and the others
 * come after them. Each operand has `own` further axes. */
static const int *choose_order(int *order, size_t outer, size_t ndim, const clr_layout *a,
                               const clr_layout *b, int own)
{
    clr_layout left, right;
    clr_layout_copy(&left, a);
    clr_layout_copy(&right, b);
    left.ndim -= own;
    right.ndim -= own;
    clr_order_axes(order, ndim, CLARET_ORDER_C);
    return clr_result_order(order, (int)outer, (const clr_layout *[]){&left, &right}, 2);
}

static claret_status matmul(claret_array **out, clr_product_call *p, const claret_array *a,
                            const claret_array *b)
{
    if (!a->layout.ndim || !b->layout.ndim) return fail_shapes(p, a, b, "each needs an axis");
    claret_array matrices[3];
    clr_borrow_whole(&matrices[0], a);
    clr_borrow_whole(&matrices[1], b);
    clr_layout *left = &matrices[0].layout, *right = &matrices[1].layout;
    if (left->ndim == 1) CLR_TRY(clr_insert_unit_axis(left, 0));
    if (right->ndim == 1) CLR_TRY(clr_insert_unit_axis(right, 1));
    if (left->shape[left->ndim - 1] != right->shape[right->ndim - 2])
        return fail_shapes(p, a, b,
                           "the rows of the first must be as long as the columns of the second");
    int64_t dims[CLARET_MAX_DIMS];
    size_t batch_axes, ndim;
    if (!broadcast_outer(dims, &batch_axes, left, right, 2))
        return fail_shapes(p, a, b, "the axes before the last two cannot be broadcast");
    int64_t rows = left->shape[left->ndim - 2], columns = right->shape[right->ndim - 1];
    ndim = batch_axes;
    if (a->layout.ndim > 1) dims[ndim++] = rows;
    if (b->layout.ndim > 1) dims[ndim++] = columns;
    CLR_TRY(clr_array_defer(&p->temporaries[p->count], p->queue, p->dtype,
                            (claret_shape){ndim, dims}, NULL));
    const claret_array *result = p->temporaries[p->count++];

    dims[batch_axes] = rows;
    dims[batch_axes + 1] = columns;
    clr_borrow_array(&matrices[2], result, p->dtype);
    clr_layout_dense(&matrices[2].layout, (claret_shape){batch_axes + 2, dims}, result->layout.item,
                     NULL);
    CLR_TRY(clr_multiply_stacks(p, &matrices[2], &matrices[0], &matrices[1]));
    int order[CLARET_MAX_DIMS];
    return clr_reorder(out, result, choose_order(order, batch_axes, ndim, left, right, 2));
}

claret_status claret_matmul(claret_array **out, claret_queue *queue, const claret_array *a,
                            const claret_array *b)
{
    CLR_OUTPUT(out);
    clr_product_call p;
    CLR_TRY(start(&p, "matmul", queue, a, b));
    return finish(out, &p, matmul(out, &p, a, b));
}

/* Puts the summed axes after the others, or before them. */
static claret_status gather_axes(clr_layout *out, const claret_array *array, claret_axes summed,
                                 bool first)
{
    uint32_t mask;
    size_t ndim = (size_t)array->layout.ndim;
    CLR_TRY(clr_axes_mask(&mask, summed, ndim));
    int order[CLARET_MAX_DIMS + 1];
    memcpy(order + (first ? 0 : ndim - summed.count), summed.items, summed.count * sizeof(int));
    for (size_t axis = 0, place = first ? summed.count : 0; axis < ndim; axis++)
        if (!(mask >> axis & 1)) order[place++] = (int)axis;
    return clr_layout_transpose(out, &array->layout, (claret_axes){ndim, order});
}

static claret_status tensordot(claret_array **out, clr_product_call *p, const claret_array *a,
                               const claret_array *b, claret_axes a_axes, claret_axes b_axes)
{
    if (!a_axes.items || !b_axes.items || a_axes.count != b_axes.count)
        return fail_shapes(p, a, b, "each needs as many axes to sum over as the other");
    clr_layout left, right;
    CLR_TRY(gather_axes(&left, a, a_axes, false));
    CLR_TRY(gather_axes(&right, b, b_axes, true));
    claret_shape of_a = {(size_t)left.ndim - a_axes.count, left.shape};
    claret_shape summed = {b_axes.count, right.shape};
    claret_shape of_b = {(size_t)right.ndim - summed.ndim, right.shape + summed.ndim};
    if (!clr_shape_equal(summed, (claret_shape){summed.ndim, left.shape + of_a.ndim}))
        return fail_shapes(p, a, b, "the axes to sum over differ in length");
    int64_t dims[2 * CLARET_MAX_DIMS];
    memcpy(dims, of_a.dims, of_a.ndim * sizeof *dims);
    memcpy(dims + of_a.ndim, of_b.dims, of_b.ndim * sizeof *dims);
    CLR_TRY(clr_array_defer(out, p->queue, p->dtype, (claret_shape){of_a.ndim + of_b.ndim, dims},
                            NULL));

    int64_t rows = clr_shape_count(of_a), depth = clr_shape_count(summed);
    int64_t columns = clr_shape_count(of_b);
    const claret_array *c = *out;
    CLR_TRY(view(&a, p, &left));
    CLR_TRY(view(&b, p, &right));
    CLR_TRY(reshape(&a, p, CLARET_SHAPE(rows, depth)));
    CLR_TRY(reshape(&b, p, CLARET_SHAPE(depth, columns)));
    CLR_TRY(reshape(&c, p, CLARET_SHAPE(rows, columns)));
    return clr_multiply_stacks(p, c, a, b);
}

claret_status claret_tensordot(claret_array **out, claret_queue *queue, const claret_array *a,
                               const claret_array *b, claret_axes a_axes, claret_axes b_axes)
{
    CLR_OUTPUT(out);
    clr_product_call p;
    CLR_TRY(start(&p, "tensordot", queue, a, b));
    bool is_default = !a_axes.items && !b_axes.items;
    return finish(out, &p,
                  tensordot(out, &p, a, b, is_default ? CLARET_AXES(-2, -1) : a_axes,
                            is_default ? CLARET_AXES(0, 1) : b_axes));
}

static claret_status vecdot(claret_array **out, clr_product_call *p, const claret_array *a,
                            const claret_array *b, int axis)
{
    clr_layout left, right;
    CLR_TRY(gather_axes(&left, a, CLARET_AXES(axis), false));
    CLR_TRY(gather_axes(&right, b, CLARET_AXES(axis), false));
    if (left.shape[left.ndim - 1] != right.shape[right.ndim - 1])
        return fail_shapes(p, a, b, "the axes to sum over differ in length");
    int64_t dims[CLARET_MAX_DIMS];
    size_t ndim;
    if (!broadcast_outer(dims, &ndim, &left, &right, 1))
        return fail_shapes(p, a, b, "the other axes cannot be broadcast");
    int order[CLARET_MAX_DIMS];
    CLR_TRY(clr_array_defer(out, p->queue, p->dtype, (claret_shape){ndim, dims},
                            choose_order(order, ndim, ndim, &left, &right, 1)));
    CLR_TRY(view(&a, p, &left));
    CLR_TRY(view(&b, p, &right));
    return clr_sum_products(p, *out, a, b, -1, clr_is_complex(a->dtype));
}

claret_status claret_vecdot(claret_array **out, claret_queue *queue, const claret_array *a,
                            const claret_array *b, int axis)
{
    CLR_OUTPUT(out);
    clr_product_call p;
    CLR_TRY(start(&p, "vecdot", queue, a, b));
    return finish(out, &p, vecdot(out, &p, a, b, axis));
}
