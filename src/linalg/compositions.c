/* Products that are a few other calls: of a chain of matrices, of a matrix with itself or
 * with a vector, and the cross product. */
#include "base/alloc.h"
#include "linalg/einsum/ordering.h"
#include "linalg/steps.h"

#include <claret/arrange.h>
#include <claret/einsum.h>
#include <claret/linalg.h>
#include <claret/ranges.h>
#include <claret/solvers.h>

static claret_status check_chain(claret_arrays operands)
{
    if (operands.count < 2)
        return clr_fail(CLARET_ERROR_VALUE, "multi_dot needs at least two operands");
    for (size_t i = 0; i < operands.count; i++) {
        const clr_layout *own = &operands.items[i]->layout;
        bool is_at_an_end = i == 0 || i + 1 == operands.count;
        if (own->ndim != 2 && !(own->ndim == 1 && is_at_an_end))
            return clr_fail(CLARET_ERROR_LINALG,
                            "multi_dot: operand %zu has shape %s, and is not %s", i,
                            clr_shape_format(clr_layout_shape(own)).text,
                            is_at_an_end ? "a matrix or a vector" : "a matrix");
        const clr_layout *before = i ? &operands.items[i - 1]->layout : NULL;
        if (before && before->shape[before->ndim - 1] != own->shape[0])
            return clr_fail(CLARET_ERROR_VALUE,
                            "multi_dot: operands %zu and %zu, of shapes %s and %s, do not align",
                            i - 1, i, clr_shape_format(clr_layout_shape(before)).text,
                            clr_shape_format(clr_layout_shape(own)).text);
    }
    return CLARET_OK;
}

/* Leaves the product in the first place. The work holds the matrices, which are dropped. */
static claret_status multiply_chain(claret_array **chain, size_t count, clr_work *work)
{
    CLR_TRY(work->status);
    int64_t lengths[CLR_LONGEST_CHAIN + 1];
    clr_pair pairs[CLR_LONGEST_CHAIN];
    lengths[0] = chain[0]->layout.ndim == 2 ? chain[0]->layout.shape[0] : 1;
    for (size_t i = 0; i < count; i++) {
        const clr_layout *own = &chain[i]->layout;
        lengths[i + 1] = i && own->ndim == 1 ? 1 : own->shape[own->ndim - 1];
    }
    CLR_TRY(clr_order_chain(pairs, lengths, count));
    for (const clr_pair *pair = pairs; pair < pairs + count - 1; pair++) {
        claret_array *product = clr_steps_matmul(work, chain[pair->left], chain[pair->right]);
        clr_steps_drop(work, chain[pair->left]);
        clr_steps_drop(work, chain[pair->right]);
        chain[pair->left] = product;
    }
    return work->status;
}

claret_status claret_multi_dot(claret_array **out, claret_queue *queue, claret_arrays operands)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, operands, "multi_dot"));
    CLR_TRY(check_chain(operands));
    /* A longer chain goes in parts, each of which starts with the product so far. */
    claret_array *chain[CLR_LONGEST_CHAIN] = {0};
    for (size_t i = 0, count = 0; i < operands.count && !work.status; i++) {
        chain[count++] = clr_steps_cast(&work, operands.items[i], operands.items[i]->dtype);
        if (count < CLR_LONGEST_CHAIN && i + 1 < operands.count) continue;
        clr_steps_note(&work, multiply_chain(chain, count, &work));
        count = 1;
    }
    return clr_steps_finish(out, &work, chain[0]);
}

static claret_array *stack_of_identities(clr_work *work, const claret_array *like)
{
    int64_t size = like->layout.shape[like->layout.ndim - 1];
    claret_array *eye = CLR_STEP(work, claret_eye, work->queue, like->dtype, size, size, 0);
    claret_array *stack = CLR_STEP(work, claret_broadcast_to, eye, claret_array_shape(like));
    return clr_steps_copy(work, stack, like->dtype);
}

/* Replaces `a`, which is dropped unless it is the base. */
static claret_array *multiply_by(clr_work *work, const claret_array *a, const claret_array *b,
                                 const claret_array *base)
{
    claret_array *product = clr_steps_matmul(work, a, b);
    if (a != base) clr_steps_drop(work, a);
    return product;
}

/* Squares for each bit of the exponent after its highest, and multiplies for each that is set. */
static const claret_array *power_by_squaring(clr_work *work, const claret_array *base,
                                             uint64_t exponent)
{
    const claret_array *power = base;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        power = multiply_by(work, power, power, base);
        if (exponent >> bit & 1) power = multiply_by(work, power, base, base);
    }
    return power;
}

claret_status claret_matrix_power(claret_array **out, claret_queue *queue, const claret_array *a,
                                  int64_t exponent)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)a), "matrix_power"));
    const clr_layout *layout = &a->layout;
    if (layout->ndim < 2 || layout->shape[layout->ndim - 2] != layout->shape[layout->ndim - 1])
        return clr_fail(CLARET_ERROR_LINALG, "matrix_power needs square matrices, not shape %s",
                        clr_shape_format(claret_array_shape(a)).text);
    if (exponent == 0) return clr_steps_finish(out, &work, stack_of_identities(&work, a));
    if (exponent == 1) return clr_steps_finish(out, &work, clr_steps_copy(&work, a, a->dtype));
    const claret_array *base = exponent < 0 ? CLR_STEP(&work, claret_inv, work.queue, a) : a;
    uint64_t magnitude = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent;
    return clr_steps_finish(out, &work, power_by_squaring(&work, base, magnitude));
}

static claret_status split_components(claret_array *out[3], clr_work *work, const claret_array *x,
                                      int axis)
{
    CLR_TRY(clr_axis_resolve(&axis, axis, claret_array_ndim(x)));
    if (x->layout.shape[axis] != 3)
        return clr_fail(CLARET_ERROR_VALUE, "cross needs 3 components along axis %d of shape %s",
                        axis, clr_shape_format(claret_array_shape(x)).text);
    claret_array *moved = CLR_STEP(work, claret_moveaxis, x, CLARET_AXES(axis), CLARET_AXES(0));
    for (int i = 0; i < 3; i++)
        out[i] = clr_steps_index(work, moved, CLARET_INDICES(claret_at(i)));
    return work->status;
}

claret_status claret_cross(claret_array **out, claret_queue *queue, const claret_array *a,
                           const claret_array *b, int axis)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)a, (claret_array *)b),
                            "cross"));
    claret_array *u[3] = {0}, *v[3] = {0};
    if (!CLR_STEP_DO(&work, split_components(u, &work, a, axis)) ||
        !CLR_STEP_DO(&work, split_components(v, &work, b, axis)))
        return clr_steps_finish(out, &work, NULL);
    claret_value parts[3];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        claret_value forward = CLR_OP2(&work, MULTIPLY, u[j], v[k]);
        claret_value backward = CLR_OP2(&work, MULTIPLY, u[k], v[j]);
        parts[i] = CLR_OP2(&work, SUBTRACT, forward, backward);
    }
    claret_array *result = CLR_STEP(&work, claret_stack, work.queue, (claret_values){3, parts},
                                    CLARET_OPTIONS(claret_join_options, .axis = CLARET_AXES(axis)));
    return clr_steps_finish(out, &work, result);
}

/* The vector becomes a matrix of one column on the right, or of one row on the left. */
static claret_status multiply_by_vector(claret_array **out, claret_queue *queue,
                                        const claret_array *matrix, const claret_array *vector,
                                        bool is_on_left)
{
    CLR_OUTPUT(out);
    const char *name = is_on_left ? "vecmat" : "matvec";
    const claret_array *first = is_on_left ? vector : matrix,
                       *second = is_on_left ? matrix : vector;
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue,
                            CLARET_ARRAYS((claret_array *)first, (claret_array *)second), name));
    if (matrix->layout.ndim < 2 || vector->layout.ndim < 1)
        return clr_fail(CLARET_ERROR_VALUE, "%s needs a matrix and a vector, not shapes %s and %s",
                        name, clr_shape_format(claret_array_shape(matrix)).text,
                        clr_shape_format(claret_array_shape(vector)).text);
    claret_array *column = CLR_STEP(&work, claret_expand_dims, vector, CLARET_AXES(-1));
    claret_array *product = is_on_left
                                ? clr_steps_matmul(&work, clr_steps_adjoint(&work, column), matrix)
                                : clr_steps_matmul(&work, matrix, column);
    return clr_steps_finish(
        out, &work, CLR_STEP(&work, claret_squeeze, product, CLARET_AXES(is_on_left ? -2 : -1)));
}

claret_status claret_matvec(claret_array **out, claret_queue *queue, const claret_array *a,
                            const claret_array *b)
{
    return multiply_by_vector(out, queue, a, b, false);
}

claret_status claret_vecmat(claret_array **out, claret_queue *queue, const claret_array *a,
                            const claret_array *b)
{
    return multiply_by_vector(out, queue, b, a, true);
}
