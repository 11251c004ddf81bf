/* What follows from counting small singular values as zero: pinv and matrix_rank. */
#include "base/options.h"
#include "linalg/spectra/common.h"

static claret_status read_options(claret_rank_options *given, const claret_rank_options *options)
{
    CLR_TRY(clr_options_read(given, sizeof *given, options));
    if (given->tol.kind && given->rtol.kind)
        return clr_fail(CLARET_ERROR_VALUE, "tol and rtol cannot both be given");
    return CLARET_OK;
}

static claret_array *with_last_axis(clr_work *work, const claret_array *array)
{
    return clr_steps_index(work, array, CLARET_INDICES(claret_ellipsis(), claret_new_axis()));
}

/* A number as it is, and an array with an axis to broadcast over each matrix's singular values. */
static claret_value bound_for_each(clr_work *work, claret_value bound)
{
    if (bound.kind != CLARET_VALUE_ARRAY && bound.kind != CLARET_VALUE_EXPR) return bound;
    claret_array *array = NULL;
    (void)CLR_STEP_DO(work, clr_work_array(&array, work, bound));
    return claret_value_array(with_last_axis(work, array));
}

/* The mask of the singular values that do not count as zero. */
static claret_array *are_significant(clr_work *work, const clr_stack *stack, const claret_array *s,
                                     const claret_rank_options *options)
{
    if (options->tol.kind) return CLR_STEP2(work, GREATER, s, bound_for_each(work, options->tol));
    claret_value rtol = options->rtol.kind
                            ? bound_for_each(work, options->rtol)
                            : claret_value_float(clr_default_rtol(stack, stack->result));
    claret_array *largest =
        clr_steps_index(work, s, CLARET_INDICES(claret_ellipsis(), claret_slice(0, 1, 1)));
    return CLR_STEP2(work, GREATER, s, CLR_STEP2(work, MULTIPLY, largest, rtol));
}

claret_status claret_pinv(claret_array **out, claret_queue *queue, const claret_array *a,
                          const claret_rank_options *options)
{
    CLR_OUTPUT(out);
    claret_rank_options given;
    CLR_TRY(read_options(&given, options));
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "pinv", queue, a, given.hermitian));
    claret_array *u = NULL, *s = NULL, *vh = NULL;
    work.status = clr_svd(&u, &s, &vh, &work, &stack, a,
                          &(claret_svd_options){.reduced = true, .hermitian = given.hermitian});
    claret_array *kept = are_significant(&work, &stack, s, &given);
    claret_array *inverses = CLR_STEP3(&work, WHERE, kept, CLR_STEP1(&work, RECIPROCAL, s), 0.0);
    claret_array *scaled =
        CLR_STEP2(&work, MULTIPLY, with_last_axis(&work, inverses), clr_steps_adjoint(&work, u));
    return clr_steps_finish(out, &work,
                            clr_steps_matmul(&work, clr_steps_adjoint(&work, vh), scaled));
}

static claret_status rank_of_vector(claret_array **out, claret_queue *queue, const claret_array *a)
{
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(CLARET_VALUE(a))));
    claret_array *any = clr_steps_reduce(&work, CLARET_ANY, a, CLARET_AXES_DEFAULT, false);
    return clr_steps_finish(out, &work, clr_steps_cast(&work, any, CLARET_I64));
}

claret_status claret_matrix_rank(claret_array **out, claret_queue *queue, const claret_array *a,
                                 const claret_rank_options *options)
{
    CLR_OUTPUT(out);
    claret_rank_options given;
    CLR_TRY(read_options(&given, options));
    if (a && a->layout.ndim < 2) return rank_of_vector(out, queue, a);
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "matrix_rank", queue, a, given.hermitian));
    claret_array *s = NULL;
    work.status = clr_svd(NULL, &s, NULL, &work, &stack, a,
                          &(claret_svd_options){.hermitian = given.hermitian});
    claret_array *kept = are_significant(&work, &stack, s, &given);
    return clr_steps_finish(out, &work,
                            clr_steps_reduce(&work, CLARET_SUM, kept, CLARET_AXES(-1), false));
}
