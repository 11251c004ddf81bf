/* Condition numbers, in every matrix norm. */
#include "linalg/spectra/common.h"

#include <claret/ranges.h>
#include <claret/solvers.h>
#include <math.h>

/* Each of these two gives NaN or an infinity for a singular matrix. */

static claret_array *ratio_of_extremes(clr_work *work, const clr_stack *stack,
                                       const claret_array *a, bool is_inverted)
{
    claret_array *s = NULL;
    work->status = clr_svd(NULL, &s, NULL, work, stack, a, &(claret_svd_options){0});
    claret_array *most = clr_steps_index(work, s, CLARET_INDICES(claret_ellipsis(), claret_at(0)));
    claret_array *least =
        clr_steps_index(work, s, CLARET_INDICES(claret_ellipsis(), claret_at(-1)));
    return CLR_STEP2(work, DIVIDE, is_inverted ? least : most, is_inverted ? most : least);
}

/* The identity stands in for a singular matrix, for which claret_inv would refuse the whole stack.
 */
static claret_array *product_of_norms(clr_work *work, const clr_stack *stack, const claret_array *a,
                                      claret_matrix_order order)
{
    a = clr_steps_cast(work, a, stack->working);
    claret_array *sign = NULL, *logarithm = NULL;
    if (CLR_STEP_DO(work, claret_slogdet(&sign, &logarithm, work->queue, a)))
        work->status = clr_work_hold(work, &logarithm, CLARET_OK);
    claret_array_release(sign);
    claret_array *is_regular = CLR_STEP1(work, ISFINITE, logarithm);
    claret_array *mask = clr_steps_index(
        work, is_regular, CLARET_INDICES(claret_ellipsis(), claret_new_axis(), claret_new_axis()));
    claret_array *identity =
        CLR_STEP(work, claret_eye, work->queue, stack->working, stack->rows, stack->rows, 0);
    a = CLR_STEP3(work, WHERE, mask, a, identity);
    claret_array *inverse = CLR_STEP(work, claret_inv, work->queue, a);
    claret_array *norm = CLR_STEP(work, claret_matrix_norm, work->queue, a, order, NULL);
    claret_array *inverse_norm =
        CLR_STEP(work, claret_matrix_norm, work->queue, inverse, order, NULL);
    claret_array *product = CLR_STEP2(work, MULTIPLY, norm, inverse_norm);
    return clr_steps_cast(work, CLR_STEP3(work, WHERE, is_regular, product, NAN),
                          clr_real_dtype(stack->result));
}

claret_status claret_cond(claret_array **out, claret_queue *queue, const claret_array *a,
                          claret_matrix_order order)
{
    CLR_OUTPUT(out);
    bool is_spectral = order == CLARET_MAX_SINGULAR_VALUE || order == CLARET_MIN_SINGULAR_VALUE;
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "cond", queue, a, !is_spectral));
    if (!clr_shorter_side(&stack))
        return clr_work_end(
            &work, clr_fail(CLARET_ERROR_LINALG, "cond is not defined for an empty matrix"));
    claret_array *found =
        is_spectral ? ratio_of_extremes(&work, &stack, a, order == CLARET_MIN_SINGULAR_VALUE)
                    : product_of_norms(&work, &stack, a, order);
    /* As in NumPy, only a matrix with a NaN gives NaN, and the SVD has refused any such matrix. */
    claret_array *is_infinite = CLR_STEP1(&work, ISNAN, found);
    if (!is_spectral) {
        claret_array *has_nan = clr_steps_reduce(&work, CLARET_ANY, CLR_STEP1(&work, ISNAN, a),
                                                 CLARET_AXES(-2, -1), false);
        is_infinite = CLR_STEP3(&work, WHERE, has_nan, claret_value_bool(false), is_infinite);
    }
    return clr_steps_finish(out, &work, CLR_STEP3(&work, WHERE, is_infinite, INFINITY, found));
}
