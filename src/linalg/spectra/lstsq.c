/* Linear least squares: on the device for small matrices and for tall ones of few columns, and
 * otherwise by LAPACK's gelsd. */
#include "base/options.h"
#include "linalg/spectra/on_host.h"
#include "ops/readback.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <math.h>

enum { BLOCK_ROWS = CLR_SMALL_LARGEST };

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

/* The problem, with a column of `b` for each right-hand side, and what is found of it. */
typedef struct least_squares {
    const claret_array *a, *b;
    double rcond;
    claret_array *x, *s;
    claret_array *misfit; /* the squares in each column add up to its residual */
    int rank;
} least_squares;

static claret_status fit_on_host(least_squares *p, clr_work *work, const clr_stack *stack)
{
    int64_t m = stack->rows, n = stack->columns, sides = p->b->layout.shape[1];
    /* The solution takes the place of `b`, and gelsd needs at least one column of that. */
    claret_array *padded = CLR_STEP(work, claret_zeros, work->queue, stack->working,
                                    CLARET_SHAPE(clr_longer_side(stack), CLR_MAX(sides, 1)), NULL);
    clr_steps_assign(work, clr_steps_block(work, padded, 0, m, 0, sides), CLARET_VALUE(p->b));
    CLR_TRY(work->status);
    claret_array *solved;
    CLR_TRY(clr_lstsq_on_host(&solved, &p->s, &p->rank, work, stack, p->a, padded, p->rcond));
    p->x = clr_steps_block(work, solved, 0, n, 0, sides);
    if (m > n) p->misfit = clr_steps_block(work, solved, n, m, 0, sides);
    return work->status;
}

static claret_status suits_device(bool *out, const clr_work *work, const clr_stack *stack)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_MATRICES));
    /* No kernel below needs more room than a matrix, its vectors and four lines. */
    clr_small_job largest = {.dtype = stack->working,
                             .scalars = 2 * clr_small_square(BLOCK_ROWS) + 4 * BLOCK_ROWS};
    *out = !clr_is_empty_stack(stack) &&
           (clr_longer_side(stack) <= BLOCK_ROWS || stack->columns <= BLOCK_ROWS / 2) &&
           clr_small_fits(&largest, &tuning) && !clr_stack_suits_lapack(stack, &tuning, true);
    return CLARET_OK;
}

/* A stack of blocks of rows, of which the last is filled up with zeros. */
static claret_array *in_blocks(clr_work *work, const claret_array *matrix)
{
    if (work->status) return NULL;
    int64_t rows = matrix->layout.shape[0], count = clr_divide_up(rows, BLOCK_ROWS);
    if (rows % BLOCK_ROWS)
        matrix = CLR_STEP(work, claret_pad, work->queue, CLARET_VALUE(matrix),
                          CLARET_SHAPE(0, count * BLOCK_ROWS - rows, 0, 0), NULL);
    if (work->status) return NULL;
    return clr_steps_reshape(work, matrix,
                             CLARET_SHAPE(count, BLOCK_ROWS, matrix->layout.shape[1]));
}

/* One round of a tall and skinny QR. Each block of `a` gives way to its triangle R, and that of `b`
 * to Q^H b, which leaves at most about half the rows, and the same solution and singular values. */
static claret_status shorten(claret_array **a, claret_array **b, clr_work *work)
{
    int64_t columns = (*a)->layout.shape[1], sides = (*b)->layout.shape[1];
    claret_array *blocks = in_blocks(work, *a), *q, *r;
    CLR_TRY(work->status);
    CLR_TRY(claret_qr(&q, &r, work->queue, blocks, NULL));
    claret_status held = clr_work_hold(work, &q, CLARET_OK);
    CLR_TRY(clr_work_hold(work, &r, CLARET_OK));
    CLR_TRY(held);
    int64_t rows = r->layout.shape[0] * columns;
    claret_array *turned = clr_steps_matmul(work, clr_steps_adjoint(work, q), in_blocks(work, *b));
    *a = clr_steps_reshape(work, r, CLARET_SHAPE(rows, columns));
    *b = clr_steps_reshape(work, turned, CLARET_SHAPE(rows, sides));
    return work->status;
}

static claret_status fail_for_matrix(void)
{
    return clr_fail(CLARET_ERROR_LINALG,
                    "lstsq: the matrix has infs or NaNs, or its SVD did not converge");
}

/* Waits for the singular values, and counts as gelsd does. */
static claret_status find_rank(least_squares *p, const clr_stack *stack)
{
    clr_number values[BLOCK_ROWS];
    CLR_TRY(clr_read_numbers(values, p->s));
    if (!isfinite(values[0].real)) return fail_for_matrix();
    double epsilon = clr_real_dtype(stack->working) == CLARET_F64 ? DBL_EPSILON : FLT_EPSILON;
    double bound = values[0].real * (p->rcond > 0 && p->rcond < 1 ? p->rcond : epsilon / 2);
    while (p->rank < clr_shorter_side(stack) && values[p->rank].real > bound)
        p->rank++;
    return CLARET_OK;
}

static claret_status fit_on_device(least_squares *p, clr_work *work, const clr_stack *stack)
{
    claret_array *a = clr_steps_cast(work, p->a, stack->working);
    claret_array *b = clr_steps_cast(work, p->b, stack->working), *u, *vh;
    CLR_TRY(work->status);
    claret_array *short_a = a, *short_b = b;
    while (short_a->layout.shape[0] > BLOCK_ROWS)
        CLR_TRY(shorten(&short_a, &short_b, work));
    clr_stack small = *stack;
    small.rows = short_a->layout.shape[0];
    small.result = small.working;
    claret_status status =
        clr_svd(&u, &p->s, &vh, work, &small, short_a, &(claret_svd_options){.reduced = true});
    CLR_TRY(status == CLARET_ERROR_LINALG ? fail_for_matrix() : status);
    CLR_TRY(find_rank(p, stack));

    u = clr_steps_block(work, u, 0, small.rows, 0, p->rank);
    vh = clr_steps_block(work, vh, 0, p->rank, 0, small.columns);
    claret_array *kept =
        clr_steps_index(work, p->s, CLARET_INDICES(claret_slice(0, p->rank, 1), claret_new_axis()));
    claret_array *along = clr_steps_matmul(work, clr_steps_adjoint(work, u), short_b);
    claret_array *x =
        clr_steps_matmul(work, clr_steps_adjoint(work, vh), CLR_STEP2(work, DIVIDE, along, kept));
    claret_array *is_sound = clr_steps_reduce(work, CLARET_ALL, CLR_STEP1(work, ISFINITE, short_b),
                                              CLARET_AXES(0), false);
    p->x = CLR_STEP3(work, WHERE, is_sound, x, (double)NAN);
    claret_array *fitted = clr_steps_matmul(work, a, p->x);
    p->misfit = CLR_STEP2(work, SUBTRACT, b, fitted);
    return work->status;
}

static claret_status fit(claret_array **x, claret_array **residuals, int *rank, claret_array **s,
                         clr_work *work, clr_stack *stack, const claret_array *a,
                         const claret_array *b, claret_value given_rcond)
{
    CLR_TRY(check_shapes(a, b));
    CLR_TRY(clr_stack_join(stack, work, b, b->layout.ndim));
    int64_t m = stack->rows, n = stack->columns;
    int64_t sides = b->layout.ndim == 2 ? b->layout.shape[1] : 1;
    least_squares p = {.a = a, .b = clr_steps_reshape(work, b, CLARET_SHAPE(m, sides))};
    CLR_TRY(work->status);
    CLR_TRY(read_rcond(&p.rcond, given_rcond, stack));
    bool on_device;
    CLR_TRY(suits_device(&on_device, work, stack));
    CLR_TRY((on_device ? fit_on_device : fit_on_host)(&p, work, stack));
    *x = b->layout.ndim == 1 ? clr_steps_reshape(work, p.x, CLARET_SHAPE(n)) : p.x;
    *s = p.s;
    *rank = p.rank;
    clr_host_result(x, work, stack);
    clr_host_result(s, work, stack);
    if (!residuals) return work->status;
    if (p.rank == n && m > n) {
        claret_array *rest = CLR_STEP1(work, ABS, p.misfit);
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
