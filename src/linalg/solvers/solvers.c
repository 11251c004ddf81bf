/* The public calls: each checks its operands, makes its results, and chooses a path. */
#include "linalg/solvers/solver.h"

#include <claret/ranges.h>
#include <claret/solvers.h>

typedef enum solver_path { PATH_SMALL, PATH_BLOCKED, PATH_LAPACK } solver_path;

static solver_path choose_path(const clr_solver *s, int64_t right_sides)
{
    bool is_small = clr_small_solver_fits(s, right_sides);
    if (clr_stack_suits_lapack(&s->stack, &s->tuning, is_small)) return PATH_LAPACK;
    return is_small ? PATH_SMALL : PATH_BLOCKED;
}

static claret_status start(clr_solver *s, const char *call, claret_queue *queue,
                           const claret_array *a)
{
    CLR_TRY(clr_stack_start(&s->stack, &s->work, call, queue, a, true));
    return clr_tuning_for(&s->tuning, s->work.queue, CLR_PATTERN_MATRICES);
}

/* A NULL `b` is the identity. The result has `own` as its last axes. */
static claret_status solve(claret_array **out, clr_solver *s, const claret_array *a,
                           const claret_array *b, claret_shape own)
{
    claret_array *x, *right = NULL;
    CLR_TRY(clr_stack_result(out, &x, &s->work, &s->stack, s->stack.result, own));
    if (!claret_array_size(x)) return CLARET_OK;
    CLR_TRY(clr_stack_flatten(&s->a, &s->work, &s->stack, a, 2));
    solver_path path = choose_path(s, x->layout.shape[CLR_STACK_COLUMNS]);
    if (!b && path != PATH_SMALL) {
        CLR_HOLD(&s->work, claret_eye, &right, s->work.queue, s->stack.working, s->stack.rows,
                 s->stack.rows, 0);
        b = right;
    }
    if (b) CLR_TRY(clr_stack_flatten(&right, &s->work, &s->stack, b, (int)own.ndim));
    if (path == PATH_SMALL) return clr_small_solve(s, x, right);
    return path == PATH_LAPACK ? clr_lapack_solve(s, x, right) : clr_blocked_solve(s, x, right);
}

static claret_status check_and_solve(claret_array **out, clr_solver *s, const claret_array *a,
                                     const claret_array *b)
{
    int own_axes = b->layout.ndim == 1 ? 1 : 2, first = b->layout.ndim - own_axes;
    if (first < 0 || b->layout.shape[first] != s->stack.rows)
        return clr_fail(CLARET_ERROR_VALUE,
                        "solve of shapes %s and %s: b must be one vector as long as a column of a, "
                        "or matrices with as many rows as a",
                        clr_shape_format(claret_array_shape(a)).text,
                        clr_shape_format(claret_array_shape(b)).text);
    CLR_TRY(clr_stack_join(&s->stack, &s->work, b, own_axes));
    return solve(out, s, a, b, (claret_shape){(size_t)own_axes, b->layout.shape + first});
}

claret_status claret_solve(claret_array **out, claret_queue *queue, const claret_array *a,
                           const claret_array *b)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(b);
    clr_solver s;
    CLR_TRY(start(&s, "solve", queue, a));
    return clr_work_give(&s.work, out, check_and_solve(out, &s, a, b));
}

claret_status claret_inv(claret_array **out, claret_queue *queue, const claret_array *a)
{
    CLR_OUTPUT(out);
    clr_solver s;
    CLR_TRY(start(&s, "inv", queue, a));
    return clr_work_give(&s.work, out,
                         solve(out, &s, a, NULL, CLARET_SHAPE(s.stack.rows, s.stack.rows)));
}

static claret_status det(claret_array **value, claret_array **log_modulus, clr_solver *s,
                         const claret_array *a)
{
    clr_determinants flat = {0};
    CLR_TRY(clr_stack_result(value, &flat.value, &s->work, &s->stack, s->stack.result,
                             CLARET_SHAPE_0D));
    if (log_modulus)
        CLR_TRY(clr_stack_result(log_modulus, &flat.log_modulus, &s->work, &s->stack,
                                 clr_real_dtype(s->stack.result), CLARET_SHAPE_0D));
    if (!claret_array_size(a)) {
        CLR_TRY(clr_work_assign(&s->work, *value, CLARET_VALUE(1)));
        return log_modulus ? clr_work_assign(&s->work, *log_modulus, CLARET_VALUE(0)) : CLARET_OK;
    }
    CLR_TRY(clr_stack_flatten(&s->a, &s->work, &s->stack, a, 2));
    solver_path path = choose_path(s, 0);
    if (path == PATH_SMALL) return clr_small_det(s, &flat);
    claret_array *pivots;
    CLR_TRY(path == PATH_LAPACK ? clr_lapack_pivots(&pivots, s) : clr_blocked_pivots(&pivots, s));
    return clr_multiply_pivots(s, &flat, pivots);
}

claret_status claret_det(claret_array **out, claret_queue *queue, const claret_array *a)
{
    CLR_OUTPUT(out);
    clr_solver s;
    CLR_TRY(start(&s, "det", queue, a));
    return clr_work_give(&s.work, out, det(out, NULL, &s, a));
}

claret_status claret_slogdet(claret_array **sign, claret_array **log_modulus, claret_queue *queue,
                             const claret_array *a)
{
    if (log_modulus) *log_modulus = NULL;
    CLR_OUTPUT(sign);
    CLR_REQUIRE(log_modulus);
    clr_solver s;
    CLR_TRY(start(&s, "slogdet", queue, a));
    claret_status status = det(sign, log_modulus, &s, a);
    *log_modulus = status ? NULL : claret_array_retain(*log_modulus);
    return clr_work_give(&s.work, sign, status);
}

static claret_status cholesky(claret_array **out, clr_solver *s, const claret_array *a, bool upper)
{
    claret_array *lower;
    CLR_TRY(clr_stack_result(out, &lower, &s->work, &s->stack, s->stack.result,
                             CLARET_SHAPE(s->stack.rows, s->stack.rows)));
    if (!claret_array_size(a)) return CLARET_OK;
    CLR_TRY(clr_stack_flatten(&s->a, &s->work, &s->stack, a, 2));
    /* The upper factor is the transpose of the transpose's lower factor, with no conjugate. */
    if (upper) {
        CLR_TRY(clr_stack_transpose(&s->a, &s->work, s->a));
        CLR_TRY(clr_stack_transpose(&lower, &s->work, lower));
    }
    solver_path path = choose_path(s, 0);
    if (path == PATH_SMALL) return clr_small_cholesky(s, lower);
    return path == PATH_LAPACK ? clr_lapack_cholesky(s, lower) : clr_blocked_cholesky(s, lower);
}

claret_status claret_cholesky(claret_array **out, claret_queue *queue, const claret_array *a,
                              bool upper)
{
    CLR_OUTPUT(out);
    clr_solver s;
    CLR_TRY(start(&s, "cholesky", queue, a));
    return clr_work_give(&s.work, out, cholesky(out, &s, a, upper));
}
