/* One call of solve, det or cholesky, and the three paths that it may take. Every array here is a
 * flat stack that is not empty, and a path fills in the outputs that it is given. */
#ifndef CLR_LINALG_SOLVERS_SOLVER_H
#define CLR_LINALG_SOLVERS_SOLVER_H

#include "linalg/stacks.h"
#include "patterns/tuning/tuning.h"

#define CLR_SINGULAR "is singular"
#define CLR_INDEFINITE "is not positive definite"

typedef struct clr_solver {
    clr_work work;
    clr_stack stack;
    clr_tuning tuning;
    claret_array *a;
} clr_solver;

/* Without `log_modulus`, `value` is the determinant. With it, `value` is the sign. */
typedef struct clr_determinants {
    claret_array *value, *log_modulus;
} clr_determinants;

/* Small matrices, many to a launch. A NULL `b` is the identity. */
bool clr_small_solver_fits(const clr_solver *solver, int64_t right_sides);
CLARET_MUST_USE claret_status clr_small_solve(clr_solver *solver, claret_array *x,
                                              const claret_array *b);
CLARET_MUST_USE claret_status clr_small_det(clr_solver *solver, const clr_determinants *results);
CLARET_MUST_USE claret_status clr_small_cholesky(clr_solver *solver, claret_array *lower);

/* The other paths find a determinant as a column of factors: the pivots of LU, each negated if rows
 * were exchanged for it. The solver's work holds that column, and this multiplies it out. */
CLARET_MUST_USE claret_status clr_multiply_pivots(clr_solver *solver,
                                                  const clr_determinants *results,
                                                  const claret_array *pivots);

CLARET_MUST_USE claret_status clr_blocked_solve(clr_solver *solver, claret_array *x,
                                                const claret_array *b);
CLARET_MUST_USE claret_status clr_blocked_pivots(claret_array **out, clr_solver *solver);
CLARET_MUST_USE claret_status clr_blocked_cholesky(clr_solver *solver, claret_array *lower);

CLARET_MUST_USE claret_status clr_lapack_solve(clr_solver *solver, claret_array *x,
                                               const claret_array *b);
CLARET_MUST_USE claret_status clr_lapack_pivots(claret_array **out, clr_solver *solver);
CLARET_MUST_USE claret_status clr_lapack_cholesky(clr_solver *solver, claret_array *lower);

#endif
