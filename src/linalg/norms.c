/* Norms of vectors and matrices, as reductions of trees or of singular values. */
#include "base/options.h"
#include "expr/table.h"
#include "linalg/steps.h"

#include <claret/norms.h>
#include <claret/ops.h>
#include <claret/spectra.h>
#include <math.h>

typedef struct norm {
    clr_work work;
    claret_norm_options options;
    const claret_array *x;
    claret_dtype dtype; /* of the result */
} norm;

static claret_status start(norm *n, claret_queue *queue, const claret_array *x,
                           const claret_norm_options *options, const char *call)
{
    CLR_TRY(clr_options_read(&n->options, sizeof n->options, options));
    CLR_TRY(clr_steps_start(&n->work, queue, CLARET_ARRAYS((claret_array *)x), call));
    bool has_double = n->work.queue->device->capabilities.info.fp64;
    n->x = x;
    n->dtype = clr_is_inexact(x->dtype) ? clr_real_dtype(x->dtype)
               : has_double             ? CLARET_F64
                                        : CLARET_F32;
    return CLARET_OK;
}

static claret_status finish(claret_array **out, norm *n, const claret_array *result)
{
    return clr_steps_finish(out, &n->work, clr_steps_cast(&n->work, result, n->dtype));
}

/* The squares of float16 overflow from 256 on, so it is widened. */
static claret_dtype working_dtype(const norm *n)
{
    return n->dtype == CLARET_F16 ? CLARET_F32 : n->dtype;
}

static claret_value elements(norm *n)
{
    claret_value x = claret_value_array(n->x);
    if (clr_is_complex(n->x->dtype) || n->x->dtype == working_dtype(n)) return x;
    return clr_work_cast(&n->work, x, working_dtype(n));
}

static claret_value magnitudes(norm *n)
{
    return CLR_OP1(&n->work, ABS, elements(n));
}

static claret_value squared_magnitudes(norm *n)
{
    return clr_work_apply(&n->work, (claret_op)CLR_OP_ABS_SQUARED, CLARET_VALUES(elements(n)));
}

static claret_array *reduce(norm *n, claret_reduction reduction, claret_value terms,
                            claret_axes axes, bool keepdims)
{
    /* The greatest of no magnitudes is 0, which their sum gives. */
    if (reduction == CLARET_MAX && !claret_array_size(n->x)) reduction = CLARET_SUM;
    return CLR_STEP(&n->work, claret_reduce, n->work.queue, reduction, terms,
                    CLARET_OPTIONS(claret_reduce_options, .axes = axes, .keepdims = keepdims));
}

static claret_array *reduce_all(norm *n, claret_reduction reduction, claret_value terms)
{
    return reduce(n, reduction, terms, n->options.axes, n->options.keepdims);
}

static claret_array *vector_norm(norm *n, double order)
{
    clr_work *work = &n->work;
    if (order == 2) return CLR_STEP1(work, SQRT, reduce_all(n, CLARET_SUM, squared_magnitudes(n)));
    if (order == 1) return reduce_all(n, CLARET_SUM, magnitudes(n));
    if (isinf(order)) return reduce_all(n, order > 0 ? CLARET_MAX : CLARET_MIN, magnitudes(n));
    if (order == 0) return reduce_all(n, CLARET_SUM, CLR_OP2(work, NOT_EQUAL, n->x, 0));
    claret_array *sum = reduce_all(n, CLARET_SUM, CLR_OP2(work, POWER, magnitudes(n), order));
    return CLR_STEP2(work, POWER, sum, 1 / order);
}

claret_status claret_vector_norm(claret_array **out, claret_queue *queue, const claret_array *x,
                                 double order, const claret_norm_options *options)
{
    CLR_OUTPUT(out);
    norm n;
    CLR_TRY(start(&n, queue, x, options, "vector_norm"));
    return finish(out, &n, vector_norm(&n, order));
}

static claret_array *reduce_sums(norm *n, claret_reduction reduction, int summed_axis)
{
    claret_array *sums = reduce(n, CLARET_SUM, magnitudes(n), CLARET_AXES(summed_axis), true);
    return reduce_all(n, reduction, claret_value_array(sums));
}

static claret_array *reduce_singular_values(norm *n, claret_reduction reduction)
{
    clr_work *work = &n->work;
    claret_array *stack = CLR_STEP(work, claret_moveaxis, n->x, n->options.axes, CLARET_AXES(-2, -1));
    claret_array *values = CLR_STEP(work, claret_svdvals, work->queue, stack);
    claret_array *result = reduce(n, reduction, claret_value_array(values), CLARET_AXES(-1), false);
    return n->options.keepdims ? CLR_STEP(work, claret_expand_dims, result, n->options.axes) : result;
}

static claret_array *matrix_norm(norm *n, claret_matrix_order order)
{
    int down = n->options.axes.items[0], across = n->options.axes.items[1];
    switch (order) {
    case CLARET_FROBENIUS: return vector_norm(n, 2);
    case CLARET_NUCLEAR: return reduce_singular_values(n, CLARET_SUM);
    case CLARET_MAX_COLUMN_SUM: return reduce_sums(n, CLARET_MAX, down);
    case CLARET_MIN_COLUMN_SUM: return reduce_sums(n, CLARET_MIN, down);
    case CLARET_MAX_ROW_SUM: return reduce_sums(n, CLARET_MAX, across);
    case CLARET_MIN_ROW_SUM: return reduce_sums(n, CLARET_MIN, across);
    case CLARET_MAX_SINGULAR_VALUE: return reduce_singular_values(n, CLARET_MAX);
    case CLARET_MIN_SINGULAR_VALUE: return reduce_singular_values(n, CLARET_MIN);
    }
    n->work.status = clr_fail(CLARET_ERROR_VALUE, "%d is not a claret_matrix_order", (int)order);
    return NULL;
}

claret_status claret_matrix_norm(claret_array **out, claret_queue *queue, const claret_array *x,
                                 claret_matrix_order order, const claret_norm_options *options)
{
    static const int last_two[] = {-2, -1};
    CLR_OUTPUT(out);
    norm n;
    CLR_TRY(start(&n, queue, x, options, "matrix_norm"));
    claret_axes *axes = &n.options.axes;
    if (!axes->items) *axes = (claret_axes){2, last_two};
    if (axes->count != 2)
        return clr_fail(CLARET_ERROR_VALUE, "matrix_norm needs two axes, not %zu", axes->count);
    CLR_TRY(clr_axes_mask(&(uint32_t){0}, *axes, claret_array_ndim(x)));
    return finish(out, &n, matrix_norm(&n, order));
}
