/* Conjugate gradients: its options, and the order of the phases in cg.cl. */
#include "base/options.h"
#include "sparse/krylov.h"

#include <claret/ops.h>

extern const char clr_cg_cl[];

/* These are as in cg.cl. */
enum { START = 1, PRECONDITION, DIRECTION, CURVATURE, RESIDUAL };
enum { X, R, P };
enum { B_IS_ZERO = 1 };
enum { BY_A = 1, BY_M };

static void choose_direction(clr_krylov_phases *phases, bool is_preconditioned)
{
    if (is_preconditioned)
        phases->items[phases->count++] = (clr_krylov_phase){PRECONDITION, BY_M, R};
    phases->items[phases->count++] = (clr_krylov_phase){.name = DIRECTION};
}

static claret_status read_operators(clr_krylov *solver, const claret_linear_operator *a,
                                    const claret_linear_operator *m, const claret_array *b)
{
    CLR_TRY(clr_linear_map_read(&solver->operators[0], solver->work, a, b));
    a = &solver->operators[0].given;
    if (a->rows != a->columns)
        return clr_fail(CLARET_ERROR_VALUE, "cg needs a square matrix, not shape (%lld, %lld)",
                        (long long)a->rows, (long long)a->columns);
    if (!m) return CLARET_OK;
    CLR_TRY(clr_linear_map_read(&solver->operators[1], solver->work, m, b));
    m = &solver->operators[1].given;
    if (m->rows == a->rows && m->columns == a->rows) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "a preconditioner of shape (%lld, %lld) does not fit a matrix of %lld rows",
                    (long long)m->rows, (long long)m->columns, (long long)a->rows);
}

static claret_status solve(claret_array **x, claret_cg_info *info, clr_work *work,
                           const claret_linear_operator *a, const claret_array *b,
                           const claret_cg_options *options)
{
    if (options->atol < 0)
        return clr_fail(CLARET_ERROR_VALUE, "atol cannot be negative, as %g is", options->atol);
    int64_t n = claret_array_size(b);
    clr_krylov solver = {.name = "conjugate_gradients",
                         .source = clr_cg_cl,
                         .work = work,
                         .start = {1, {{START, options->x0 ? BY_A : 0, X}}},
                         .iteration = {2, {{CURVATURE, BY_A, P}, {.name = RESIDUAL}}},
                         .most_iterations = options->maxiter ? *options->maxiter : 10 * n,
                         .settings = {options->rtol ? *options->rtol : 1e-5, options->atol},
                         .callback = options->callback,
                         .user = options->user};
    choose_direction(&solver.start, options->preconditioner);
    choose_direction(&solver.iteration, options->preconditioner);
    CLR_TRY(read_operators(&solver, a, options->preconditioner, b));
    CLR_TRY(clr_krylov_prepare(&solver, b, options->x0));
    solver.vectors[R] = clr_krylov_vector(&solver, n);
    solver.vectors[P] = clr_krylov_vector(&solver, n);
    clr_krylov_report report;
    CLR_TRY(clr_krylov_run(&report, &solver));
    *x = solver.vectors[X];
    if (report.stop == B_IS_ZERO) CLR_TRY(claret_assign(*x, CLARET_VALUE(0)));
    claret_cg_info ours = {.iterations = report.iterations,
                           .converged = report.iterations < solver.most_iterations ||
                                        report.stop == B_IS_ZERO,
                           .residual_norm = report.results[0]};
    return info ? clr_results_write(info, &ours, sizeof ours) : CLARET_OK;
}

claret_status claret_cg(claret_array **x, claret_cg_info *info, claret_queue *queue,
                        const claret_linear_operator *a, const claret_array *b,
                        const claret_cg_options *options)
{
    CLR_OUTPUT(x);
    CLR_REQUIRE(a);
    claret_cg_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)b), "cg"));
    return clr_work_give(&work, x, solve(x, info, &work, a, b, &given));
}
