/* LSQR: its options, and the order of the phases in lsqr.cl. */
#include "base/alloc.h"
#include "base/options.h"
#include "sparse/krylov.h"

#include <claret/ops.h>

extern const char clr_lsqr_cl[];

/* These are as in lsqr.cl. */
enum { START = 1, FIRST_RIGHT, FIRST_DIRECTION, LEFT, RIGHT, ROTATE };
enum { X, U, V, W, VARIANCES };
enum { R1NORM, R2NORM, ANORM, ACOND, ARNORM, XNORM };
enum { BY_A = 1, BY_ADJOINT };

static claret_status give_info(claret_lsqr_info *info, const clr_krylov_report *report)
{
    claret_lsqr_info ours = {.stop = report->stop < 0 ? CLARET_LSQR_AT_START
                                                      : (claret_lsqr_stop)report->stop,
                             .iterations = report->iterations,
                             .r1norm = report->results[R1NORM],
                             .r2norm = report->results[R2NORM],
                             .anorm = report->results[ANORM],
                             .acond = report->results[ACOND],
                             .arnorm = report->results[ARNORM],
                             .xnorm = report->results[XNORM]};
    return info ? clr_results_write(info, &ours, sizeof ours) : CLARET_OK;
}

static claret_status solve(claret_array **x, claret_lsqr_info *info, clr_work *work,
                           const claret_linear_operator *given, const claret_array *b,
                           const claret_lsqr_options *options)
{
    clr_krylov solver = {
        .name = "lsqr",
        .source = clr_lsqr_cl,
        .work = work,
        .start = {3,
                  {{START, options->x0 ? BY_A : 0, X},
                   {FIRST_RIGHT, BY_ADJOINT, U},
                   {.name = FIRST_DIRECTION}}},
        .iteration = {3, {{LEFT, BY_A, V}, {RIGHT, BY_ADJOINT, U}, {.name = ROTATE}}},
        .settings = {options->damp, options->atol ? *options->atol : 1e-6,
                     options->btol ? *options->btol : 1e-6,
                     options->conlim ? *options->conlim : 1e8}};
    CLR_TRY(clr_linear_map_read(&solver.operators[0], work, given, b));
    const claret_linear_operator *a = &solver.operators[0].given;
    if (a->matvec && !a->rmatvec)
        return clr_fail(CLARET_ERROR_VALUE, "lsqr needs an operator with rmatvec");
    solver.operators[1] = (clr_linear_map){.given = *a, .is_adjoint = true};
    solver.most_iterations =
        options->iter_lim ? *options->iter_lim : 2 * CLR_MIN(a->columns, INT64_MAX / 2);
    CLR_TRY(clr_krylov_prepare(&solver, b, options->x0));
    solver.vectors[U] = clr_krylov_vector(&solver, a->rows);
    solver.vectors[V] = clr_krylov_vector(&solver, a->columns);
    solver.vectors[W] = clr_krylov_vector(&solver, a->columns);
    if (options->var)
        solver.vectors[VARIANCES] =
            CLR_STEP(work, claret_zeros, work->queue, solver.dtype, CLARET_SHAPE(a->columns), NULL);
    clr_krylov_report report;
    CLR_TRY(clr_krylov_run(&report, &solver));
    CLR_TRY(give_info(info, &report));
    *x = solver.vectors[X];
    if (options->var) *options->var = claret_array_retain(solver.vectors[VARIANCES]);
    return CLARET_OK;
}

claret_status claret_lsqr(claret_array **x, claret_lsqr_info *info, claret_queue *queue,
                          const claret_linear_operator *a, const claret_array *b,
                          const claret_lsqr_options *options)
{
    CLR_OUTPUT(x);
    claret_lsqr_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (given.var) *given.var = NULL;
    CLR_REQUIRE(a);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)b), "lsqr"));
    return clr_work_give(&work, x, solve(x, info, &work, a, b, &given));
}
