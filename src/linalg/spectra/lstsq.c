/* Linear least squares, by LAPACK's gelsd. */
#include "base/options.h"
#include "linalg/spectra/on_host.h"

#include <claret/ops.h>
#include <math.h>

static claret_status read_rcond(double *out, claret_value rcond, const clr_stack *stack)
{
    switch (rcond.kind) {
    case CLARET_VALUE_NONE: *out = clr_default_rtol(stack, stack->working); break;
    case CLARET_VALUE_INT: *out = (double)rcond.as.integer; break;
    case CLARET_VALUE_UINT: *out = (double)rcond.as.natural; break;
    case CLARET_VALUE_FLOAT: *out = rcond.as.parts[0]; break;
    default: return clr_fail(CLARET_ERROR_TYPE, "lstsq: rcond must be a real number");
    }
    return isnan(*out) ? clr_fail(CLARET_ERROR_VALUE, "lstsq: rcond is NaN") : CLARET_OK;
}

static claret_status check_shapes(const claret_array *a, const claret_array *b)
{
    if (a->layout.ndim == 2 && (b->layout.ndim == 1 || b->layout.ndim == 2) &&
        a->layout.shape[0] == b->layout.shape[0])
        return CLARET_OK;
    return clr_fail(
        CLARET_ERROR_LINALG,
        "lstsq needs one matrix, and a vector or a matrix with as many rows, not shapes "
        "%s and %s",
        clr_shape_format(claret_array_shape(a)).text, clr_shape_format(claret_array_shape(b)).text);
}

static claret_status fit(claret_array **x, claret_array **residuals, int *rank, claret_array **s,
                         clr_work *work, clr_stack *stack, const claret_array *a,
                         const claret_array *b, claret_value given_rcond)
{
    CLR_TRY(check_shapes(a, b));
    CLR_TRY(clr_stack_join(stack, work, b, b->layout.ndim));
    double rcond;
    CLR_TRY(read_rcond(&rcond, given_rcond, stack));
    int64_t m = stack->rows, n = stack->columns;
    int64_t sides = b->layout.ndim == 2 ? b->layout.shape[1] : 1;
    /* The solution takes the place of `b`, and gelsd needs at least one column of that. */
    claret_array *padded = CLR_STEP(work, claret_zeros, work->queue, stack->working,
                                    CLARET_SHAPE(clr_longer_side(stack), CLR_MAX(sides, 1)), NULL);
    claret_array *columns = clr_steps_reshape(work, b, CLARET_SHAPE(m, sides));
    clr_steps_assign(work, clr_steps_block(work, padded, 0, m, 0, sides), CLARET_VALUE(columns));
    CLR_TRY(work->status);
    claret_array *solved;
    CLR_TRY(clr_lstsq_on_host(&solved, s, rank, work, stack, a, padded, rcond));
    *x = clr_steps_block(work, solved, 0, n, 0, sides);
    if (b->layout.ndim == 1) *x = clr_steps_reshape(work, *x, CLARET_SHAPE(n));
    clr_host_result(x, work, stack);
    clr_host_result(s, work, stack);
    if (!residuals) return work->status;
    if (*rank == n && m > n) {
        claret_array *rest = CLR_STEP1(work, ABS, clr_steps_block(work, solved, n, m, 0, sides));
        *residuals = clr_steps_reduce(work, CLARET_SUM, CLR_STEP1(work, SQUARE, rest),
                                      CLARET_AXES(0), false);
        clr_host_result(residuals, work, stack);
    } else {
        *residuals = CLR_STEP(work, claret_empty, work->queue, clr_real_dtype(stack->result),
                              CLARET_SHAPE(0), NULL);
    }
    return work->status;
}

claret_status claret_lstsq(claret_array **x, claret_array **residuals, int64_t *rank,
                           claret_array **s, claret_queue *queue, const claret_array *a,
                           const claret_array *b, const claret_lstsq_options *options)
{
    clr_outputs outputs = {{x, residuals, s}};
    clr_outputs_clear(outputs);
    if (rank) *rank = 0;
    CLR_REQUIRE(x);
    CLR_REQUIRE(b);
    claret_lstsq_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "lstsq", queue, a, false));
    claret_array *unwanted;
    int found = 0;
    claret_status status =
        fit(x, residuals, &found, s ? s : &unwanted, &work, &stack, a, b, given.rcond);
    if (rank && !status) *rank = found;
    return clr_outputs_give(outputs, &work, status);
}
