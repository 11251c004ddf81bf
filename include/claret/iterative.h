/* Iterative solvers, with SciPy's stopping rules. The device applies the rule at every iteration,
 * and the host asks only now and then; so an operator may be applied a few more times than the
 * result needed. These calls wait. A NULL queue is that of `b`. */
#ifndef CLARET_ITERATIVE_H
#define CLARET_ITERATIVE_H

#include <claret/sparse.h>

CLARET_BEGIN_DECLS

/* Gives a new reference to the product with the vector x, which it must not change. It runs on the
 * solver's thread, and its failure is the solver's. */
typedef claret_status claret_linear_map(claret_array **out, const claret_array *x, void *user);

/* A matrix, or what stands for one. Exactly one of `sparse`, `dense` and `matvec` is set. */
typedef struct claret_linear_operator {
    size_t size;
    const claret_sparse *sparse;
    const claret_array *dense;
    claret_linear_map *matvec;
    /* The rest go with `matvec`. */
    claret_linear_map *rmatvec; /* with the conjugate transpose; only claret_lsqr needs it */
    void *user;
    int64_t rows, columns;
    claret_dtype dtype; /* default: that of `b` */
} claret_linear_operator;

/* Sees the solver's own x after an iteration. A failure ends the solver. */
typedef claret_status claret_iterate_callback(const claret_array *x, void *user);

/* In both solvers' options a NULL number has its default, since zero is a useful value. */
typedef struct claret_cg_options {
    size_t size;
    const claret_array *x0; /* default: zeros */
    const double *rtol;     /* default: 1e-5 */
    double atol;
    const int64_t *maxiter;                       /* default: ten times the length of `b` */
    const claret_linear_operator *preconditioner; /* near to the inverse of `a` */
    claret_iterate_callback *callback;            /* makes every iteration wait */
    void *user;
} claret_cg_options;

typedef struct claret_cg_info {
    size_t size;
    int64_t iterations;
    bool converged;       /* in fewer than maxiter iterations */
    double residual_norm; /* as the iteration has updated it */
} claret_cg_info;

/* Conjugate gradients for a @ x = b, where `a` is Hermitian and positive definite. It stops at the
 * first x with norm(b - a @ x) < max(rtol * norm(b), atol). The caller sets the size of `info`,
 * which may be NULL. */
CLARET_CALL claret_cg(claret_array **x, claret_cg_info *info, claret_queue *queue,
                      const claret_linear_operator *a, const claret_array *b,
                      const claret_cg_options *options);

typedef struct claret_lsqr_options {
    size_t size;
    const claret_array *x0; /* default: zeros */
    double damp;
    const double *atol, *btol; /* default: 1e-6 */
    const double *conlim;      /* default: 1e8 */
    const int64_t *iter_lim;   /* default: twice the number of columns */
    claret_array **var;        /* receives an estimate of the diagonal of inv(a^H a + damp^2) */
} claret_lsqr_options;

typedef enum claret_lsqr_stop {
    CLARET_LSQR_AT_START = 0,      /* x0 is a solution, or no iteration was allowed */
    CLARET_LSQR_SOLVED = 1,        /* a @ x = b, within atol and btol */
    CLARET_LSQR_LEAST_SQUARES = 2, /* x gives the least squares, within atol */
    CLARET_LSQR_CONLIM = 3,        /* the condition number seems to be above conlim */
    /* The same three, where the limit is the precision of the arithmetic. */
    CLARET_LSQR_SOLVED_TO_PRECISION = 4,
    CLARET_LSQR_LEAST_SQUARES_TO_PRECISION = 5,
    CLARET_LSQR_ILL_CONDITIONED = 6,
    CLARET_LSQR_ITER_LIM = 7
} claret_lsqr_stop;

typedef struct claret_lsqr_info {
    size_t size;
    claret_lsqr_stop stop;
    int64_t iterations;
    double r1norm, r2norm; /* of the residual, without and with the damping */
    double anorm, acond;   /* the Frobenius norm and the condition number, both estimated */
    double arnorm;         /* of the gradient */
    double xnorm;          /* of x - x0 */
} claret_lsqr_info;

/* Minimises norm(a @ x - b)^2 + damp^2 * norm(x - x0)^2, by Paige and Saunders's method. `info` is
 * as for claret_cg. */
CLARET_CALL claret_lsqr(claret_array **x, claret_lsqr_info *info, claret_queue *queue,
                        const claret_linear_operator *a, const claret_array *b,
                        const claret_lsqr_options *options);

CLARET_END_DECLS

#endif
