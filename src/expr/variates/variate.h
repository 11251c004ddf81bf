/* Random variates as elementwise operations. Each is a function of a key, which is a draw of 64
 * random bits, and of its parameters. So it fuses as any operation does, and however many attempts
 * one element needs, no other element's numbers move. */
#ifndef CLR_EXPR_VARIATES_VARIATE_H
#define CLR_EXPR_VARIATES_VARIATE_H

#include "base/text.h"
#include "expr/table.h"

typedef enum clr_variate {
    CLR_VARIATE_BETA = 1,
    CLR_VARIATE_BINOMIAL,
    CLR_VARIATE_BOUNDED, /* a uint64 from 0 through its parameter */
    CLR_VARIATE_STANDARD_CAUCHY,
    CLR_VARIATE_CHISQUARE,
    CLR_VARIATE_EXPONENTIAL,
    CLR_VARIATE_F,
    CLR_VARIATE_GAMMA,
    CLR_VARIATE_GEOMETRIC,
    CLR_VARIATE_GUMBEL,
    CLR_VARIATE_HYPERGEOMETRIC, /* of ngood << 32 | nbad, and nsample */
    CLR_VARIATE_LAPLACE,
    CLR_VARIATE_LOG_GAMMA, /* the logarithm of a standard gamma variate */
    CLR_VARIATE_LOGISTIC,
    CLR_VARIATE_LOGNORMAL,
    CLR_VARIATE_LOGSERIES,
    CLR_VARIATE_NEGATIVE_BINOMIAL,
    CLR_VARIATE_NONCENTRAL_CHISQUARE,
    CLR_VARIATE_PARETO,
    CLR_VARIATE_POISSON,
    CLR_VARIATE_POWER,
    CLR_VARIATE_RAYLEIGH,
    CLR_VARIATE_STANDARD_T,
    CLR_VARIATE_TRIANGULAR, /* from 0 to 1, given the mode */
    CLR_VARIATE_VONMISES,
    CLR_VARIATE_WALD,
    CLR_VARIATE_WEIBULL,
    CLR_VARIATE_ZIPF
} clr_variate;

/* Their operations are numbered after the operator table's. Only the graph computes them. */
enum { CLR_FIRST_VARIATE_OP = 4096 };

static inline bool clr_is_variate(int op)
{
    return op >= CLR_FIRST_VARIATE_OP;
}

/* `real` is float32 or float64: the precision of its work, and of any real parameter or result. */
int clr_variate_op(clr_variate variate, claret_dtype real);
claret_dtype clr_variate_real(int op);
const clr_operator *clr_variate_operator(int op);
/* About how many additions one element takes. */
int clr_variate_cost(int op);

/* Appends the device code of every variate in one precision. */
void clr_write_variates(clr_text *source, claret_dtype real);

#endif
