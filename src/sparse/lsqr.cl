/* The phases of LSQR (Paige and Saunders, 1982); see krylov.cl. The symbols are their paper's.
 *
 * The vectors u and v are stored with the norms beta and alpha, and divided by those where they are
 * read. That saves two passes in each iteration. */

#define SOLVER lsqr
/* These are as in lsqr.c. */
#define FIRST_RIGHT 2
#define FIRST_DIRECTION 3
#define LEFT 4
#define RIGHT 5
#define ROTATE 6

/* The places in the report's results. */
#define R1NORM 0
#define R2NORM 1
#define ANORM 2
#define ACOND 3
#define ARNORM 4
#define XNORM 5

typedef struct {
    Report report;
    Wide alpha, beta, b_norm;
    Wide rho_bar, phi_bar;
    Wide w_squared, d_squared, psi_squared; /* the last two are summed over the iterations */
    Wide z, z_squared, cosine, sine;        /* of the rotations that estimate the norm of x */
} State;

/* A vector becomes gain * another - keep * itself. The other two are for the step that x takes. */
typedef struct {
    Real gain, keep;
    Real step, inverse_rho;
} Factors;

INLINE Wide inverse_of(Wide norm)
{
    return norm > 0 ? 1 / norm : 1;
}

/* Brings the norm of x up to date, by a rotation on the right of the upper bidiagonal matrix. */
INLINE Wide estimate_x_norm(State *s, Wide rho, Wide theta, Wide phi)
{
    Wide gamma_bar = -s->cosine * rho, rest = phi - s->sine * rho * s->z;
    Wide z_bar = rest / gamma_bar, norm = sqrt(s->z_squared + z_bar * z_bar);
    Wide gamma = hypot(gamma_bar, theta);
    s->cosine = gamma_bar / gamma;
    s->sine = theta / gamma;
    s->z = rest / gamma;
    s->z_squared += s->z * s->z;
    return norm;
}

/* Gives a claret_lsqr_stop, or RUNNING. */
INLINE int judge(const State *s, const Problem *problem)
{
    const Wide *results = s->report.results, tiny = 0x1p-52f;
    Wide atol = problem->settings[1], btol = problem->settings[2], conlim = problem->settings[3];
    Wide residual = results[R2NORM] / s->b_norm;
    Wide gradient = results[ARNORM] / (results[ANORM] * results[R2NORM] + tiny);
    Wide conditioning = 1 / (results[ACOND] + tiny);
    Wide growth = results[ANORM] * results[XNORM] / s->b_norm;
    if (residual <= btol + atol * growth) return 1;
    if (gradient <= atol) return 2;
    if (conditioning <= (conlim > 0 ? 1 / conlim : 0)) return 3;
    if (1 + residual / (1 + growth) <= 1) return 4;
    if (1 + gradient <= 1) return 5;
    if (1 + conditioning <= 1) return 6;
    return s->report.iterations >= problem->most_iterations ? 7 : RUNNING;
}

/* One rotation removes the damping, and another the lower bidiagonal matrix's beta. */
INLINE void rotate_rows(State *s, Factors *factors, Wide damp)
{
    Wide *results = s->report.results;
    if (damp > 0) {
        Wide damped = hypot(s->rho_bar, damp), psi = damp / damped * s->phi_bar;
        s->psi_squared += psi * psi;
        s->phi_bar *= s->rho_bar / damped;
        s->rho_bar = damped;
    }
    Wide rho = hypot(s->rho_bar, s->beta), cosine = s->rho_bar / rho, sine = s->beta / rho;
    Wide theta = sine * s->alpha, phi = cosine * s->phi_bar;
    s->rho_bar = -cosine * s->alpha;
    s->phi_bar *= sine;
    s->d_squared += s->w_squared / (rho * rho);
    factors->gain = inverse_of(s->alpha);
    factors->keep = theta / rho;
    factors->step = phi / rho;
    factors->inverse_rho = 1 / rho;

    results[XNORM] = estimate_x_norm(s, rho, theta, phi);
    results[ACOND] = results[ANORM] * sqrt(s->d_squared);
    results[ARNORM] = s->alpha * fabs(sine * phi);
    Wide squared = s->phi_bar * s->phi_bar + s->psi_squared;
    Wide undamped = damp > 0 ? squared - damp * damp * s->z_squared : squared;
    results[R2NORM] = sqrt(squared);
    results[R1NORM] = copysign(sqrt(fabs(undamped)), undamped);
}

INLINE bool advance(State *s, Factors *factors, int phase, Sums sums, const Problem *problem)
{
    Wide *results = s->report.results, damp = problem->settings[0], norm = sqrt(sums.x);
    if (phase == FIRST_RIGHT) {
        s->beta = s->phi_bar = results[R1NORM] = results[R2NORM] = norm;
        s->b_norm = sqrt(sums.y);
        s->cosine = -1;
        factors->gain = inverse_of(s->beta);
    } else if (phase == FIRST_DIRECTION) {
        s->alpha = s->rho_bar = s->beta > 0 ? norm : 0;
        results[ARNORM] = s->alpha * s->beta;
        if (results[ARNORM] == 0) s->report.stop = 0;
        factors->gain = inverse_of(s->alpha);
    } else if (phase == LEFT) {
        s->w_squared = sums.x;
        factors->gain = inverse_of(s->alpha);
        factors->keep = s->alpha * inverse_of(s->beta);
    } else if (phase == RIGHT) {
        s->beta = norm;
        if (!(norm > 0)) return false;
        results[ANORM] = sqrt(results[ANORM] * results[ANORM] + s->alpha * s->alpha +
                              s->beta * s->beta + damp * damp);
        factors->gain = inverse_of(s->beta);
        factors->keep = s->beta * inverse_of(s->alpha);
    } else if (phase == ROTATE) {
        if (s->beta > 0) s->alpha = norm;
        rotate_rows(s, factors, damp);
        s->report.iterations++;
        s->report.stop = judge(s, problem);
    }
    return true;
}

INLINE Sums sweep(Factors f, int phase, const Problem *problem)
{
    global Scalar *x = problem->vectors[0], *u = problem->vectors[1], *v = problem->vectors[2];
    global Scalar *w = problem->vectors[3], *variances = problem->vectors[4];
    global const Scalar *b = problem->b, *product = problem->product;
    long m = problem->rows, n = problem->columns;
    Real first = 0, second = 0;
    if (phase == START) {
        EACH_PLACE (i, m)
            u[i] = problem->has_product ? minus(b[i], product[i]) : b[i];
        EACH_ELEMENT (i, m) {
            first += squared_modulus(u[i]);
            second += squared_modulus(b[i]);
        }
        if (!problem->has_product)
            EACH_PLACE (i, n)
                x[i] = ZERO;
    } else if (phase == FIRST_RIGHT || phase == FIRST_DIRECTION) {
        global const Scalar *source = phase == FIRST_RIGHT ? product : v;
        global Scalar *target = phase == FIRST_RIGHT ? v : w;
        EACH_ELEMENT (i, n) {
            Scalar own = times_real(source[i], f.gain);
            target[i] = own;
            first += squared_modulus(own);
        }
    } else if (phase == ROTATE) {
        if (variances)
            EACH_PLACE (i, n) {
                Scalar d = times_real(w[i], f.inverse_rho);
                variances[i] = plus(variances[i], times(d, d));
            }
        EACH_ELEMENT (i, n) {
            Scalar old = w[i], own = minus(times_real(v[i], f.gain), times_real(old, f.keep));
            x[i] = plus(x[i], times_real(old, f.step));
            w[i] = own;
            first += squared_modulus(own);
        }
    } else {
        global Scalar *target = phase == LEFT ? u : v;
        long length = phase == LEFT ? m : n;
        EACH_ELEMENT (i, length) {
            Scalar own = minus(times_real(product[i], f.gain), times_real(target[i], f.keep));
            target[i] = own;
            first += squared_modulus(own);
        }
    }
    return (Sums)(first, second);
}
