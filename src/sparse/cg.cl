/* The phases of preconditioned conjugate gradients; see krylov.cl. */

#define SOLVER conjugate_gradients
/* These are as in cg.c. */
#define PRECONDITION 2
#define DIRECTION 3
#define CURVATURE 4
#define RESIDUAL 5
#define CONVERGED 0
#define B_IS_ZERO 1

typedef struct {
    Report report; /* its first result is the residual's norm */
    Wide tolerance;
    Scalar rho, alpha; /* the residual's product with its preconditioned self; the step's length */
    int is_preconditioned;
} State;

typedef struct {
    int owes_step, is_preconditioned;
    Scalar alpha, beta;
} Factors;

/* `sums` has the squared norms of the residual and, at the start, of b. */
INLINE void judge_residual(State *state, Sums sums, const Problem *problem)
{
    Wide rtol = problem->settings[0], atol = problem->settings[1];
    if (!state->report.iterations) {
        state->tolerance = fmax(atol, rtol * sqrt(sums.y));
        if (sums.y == 0) state->report.stop = B_IS_ZERO;
    }
    state->report.results[0] = state->report.stop == B_IS_ZERO ? 0 : sqrt(sums.x);
}

INLINE bool advance(State *state, Factors *factors, int phase, Sums sums, const Problem *problem)
{
    if (phase == PRECONDITION) {
        state->is_preconditioned = true;
        judge_residual(state, sums, problem);
    } else if (phase == DIRECTION) {
        if (!state->is_preconditioned) {
            judge_residual(state, sums, problem);
            sums.y = 0;
        }
        if (state->report.results[0] < state->tolerance && state->report.stop == RUNNING)
            state->report.stop = CONVERGED;
        Scalar rho = scalar((Real)sums.x, (Real)sums.y);
        factors->owes_step = state->report.iterations > 0;
        factors->is_preconditioned = state->is_preconditioned;
        factors->beta = state->report.stop == RUNNING ? over(rho, state->rho) : ZERO;
        state->rho = rho;
    } else if (phase == RESIDUAL) {
        state->alpha = over(state->rho, scalar((Real)sums.x, (Real)sums.y));
        state->report.iterations++;
    }
    factors->alpha = state->alpha;
    return true;
}

INLINE Sums sweep(Factors f, int phase, const Problem *problem)
{
    global Scalar *x = problem->vectors[0], *r = problem->vectors[1], *p = problem->vectors[2];
    global const Scalar *b = problem->b, *product = problem->product;
    long n = problem->rows;
    Real first = 0, second = 0;
    if (phase == START) {
        EACH_PLACE (i, n) {
            if (!problem->has_product) x[i] = ZERO;
            r[i] = problem->has_product ? minus(b[i], product[i]) : b[i];
        }
        EACH_ELEMENT (i, n) {
            first += squared_modulus(r[i]);
            second += squared_modulus(b[i]);
        }
    } else if (phase == DIRECTION) {
        /* The step along the old direction is taken here, where that is read anyway. */
        global const Scalar *z = f.is_preconditioned ? product : r;
        if (f.owes_step)
            EACH_ELEMENT (i, n) {
                Scalar old = p[i], own_x = x[i], own_z = z[i];
                x[i] = plus(own_x, times(f.alpha, old));
                p[i] = plus(own_z, times(f.beta, old));
            }
        else
            EACH_ELEMENT (i, n)
                p[i] = z[i];
    } else if (phase == RESIDUAL) {
        EACH_ELEMENT (i, n) {
            Scalar own = minus_product(r[i], f.alpha, product[i]);
            r[i] = own;
            first += squared_modulus(own);
        }
    } else {
        global const Scalar *left = phase == CURVATURE ? p : r;
        EACH_ELEMENT (i, n) {
            Scalar term = times(conjugate(left[i]), product[i]);
            first += real_part(term);
            second += imaginary_part(term);
        }
    }
    return (Sums)(first, second);
}
