/* Describes the kernels that solve, invert and factor stacks of small matrices. */
#include "linalg/small/small.h"
#include "linalg/solvers/solver.h"

extern const char clr_small_lu_cl[], clr_small_solve_cl[], clr_small_det_cl[], clr_determinant_cl[],
    clr_pivot_product_cl[], clr_cholesky_columns_cl[], clr_small_cholesky_cl[];

/* One team takes all of a matrix's right-hand sides, so many of them need many matrices to keep
 * the device busy. */
enum { MOST_SIDES_PER_MATRIX = 32, MOST_SIDES = 4096 };

/* The workspace has the matrix, and then room for some right-hand sides. */
static clr_small_job job_for(const clr_solver *s, int64_t right_sides)
{
    int capacity = clr_small_capacity(s->stack.rows), square = clr_small_square(capacity);
    return (clr_small_job){.dtype = s->stack.working,
                           .capacity = capacity,
                           .scalars = square + (right_sides > 1 ? square : capacity),
                           .reals = capacity,
                           .operands = {s->a},
                           .input_count = 1};
}

bool clr_small_solver_fits(const clr_solver *s, int64_t right_sides)
{
    if (s->stack.rows > CLR_SMALL_LARGEST || right_sides > MOST_SIDES ||
        clr_divide_up(right_sides, s->stack.count) > MOST_SIDES_PER_MATRIX)
        return false;
    clr_small_job job = job_for(s, right_sides);
    return clr_small_fits(&job, &s->tuning);
}

claret_status clr_small_solve(clr_solver *s, claret_array *x, const claret_array *b)
{
    static const char *const defines[2][2] = {
        {"#define HAS_B 0\n#define SIDES 1", "#define HAS_B 0\n#define SIDES CAPACITY"},
        {"#define HAS_B 1\n#define SIDES 1", "#define HAS_B 1\n#define SIDES CAPACITY"}};
    int64_t right_sides = x->layout.shape[CLR_STACK_COLUMNS];
    clr_small_job job = job_for(s, right_sides);
    job.name = b ? "solve" : "inv";
    job.sources[0] = clr_small_lu_cl;
    job.sources[1] = clr_small_solve_cl;
    job.defines = defines[b != NULL][right_sides > 1];
    if (b) job.operands[job.input_count++] = b;
    job.operands[job.input_count] = x;
    return clr_small_launch_checked(&s->work, &s->stack, &job, CLR_SINGULAR);
}

static claret_status launch_det(clr_solver *s, clr_small_job *job, const clr_determinants *results)
{
    job->defines = results->log_modulus ? "#define TAKES_LOG 1" : "#define TAKES_LOG 0";
    job->operands[1] = results->value;
    job->operands[2] = results->log_modulus;
    return clr_small_launch(s->work.queue, job);
}

claret_status clr_small_det(clr_solver *s, const clr_determinants *results)
{
    clr_small_job job = job_for(s, 0);
    job.name = s->stack.call;
    job.sources[0] = clr_small_lu_cl;
    job.sources[1] = clr_determinant_cl;
    job.sources[2] = clr_small_det_cl;
    return launch_det(s, &job, results);
}

claret_status clr_multiply_pivots(clr_solver *s, const clr_determinants *results,
                                  const claret_array *pivots)
{
    clr_small_job job = {.name = "product of pivots",
                         .sources = {clr_determinant_cl, clr_pivot_product_cl},
                         .dtype = s->stack.working,
                         .capacity = 1,
                         .operands = {pivots},
                         .input_count = 1};
    return launch_det(s, &job, results);
}

claret_status clr_small_cholesky(clr_solver *s, claret_array *lower)
{
    clr_small_job job = job_for(s, 0);
    job.name = "cholesky";
    job.sources[0] = clr_cholesky_columns_cl;
    job.sources[1] = clr_small_cholesky_cl;
    job.operands[1] = lower;
    return clr_small_launch_checked(&s->work, &s->stack, &job, CLR_INDEFINITE);
}
