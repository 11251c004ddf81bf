/* Gives each variate a row like those of the operator table, and writes their device code. */
#include "expr/variates/variate.h"

#include "base/alloc.h"

extern const char clr_variate_math_cl[], clr_variate_reals_cl[], clr_variate_counts_cl[];

#define OPERANDS_0 "LOAD_LANES($0)"
#define OPERANDS_1 OPERANDS_0 ", LOAD_LANES($1)"
#define OPERANDS_2 OPERANDS_1 ", LOAD_LANES($2)"
#define CODE(function, parameters, real)                                                           \
    "STORE_LANES(variate_" #function "_" #real "(" OPERANDS_##parameters "), $=)"
#define ROW(function, parameters, real)                                                            \
    {                                                                                              \
        .name = "random " #function, .arity = 1 + (parameters),                                    \
        .for_integer = CODE(function, parameters, real),                                           \
        .for_float = CODE(function, parameters, real)                                              \
    }
#define ROWS(function, parameters)                                                                 \
    {                                                                                              \
        ROW(function, parameters, float), ROW(function, parameters, double)                        \
    }

enum { INVERSION = 60, REJECTION = 250, MIXTURE = 500 };

static const struct {
    clr_operator by_precision[2];
    int cost;
} variates[] = {
    [CLR_VARIATE_BETA] = {ROWS(beta, 2), MIXTURE},
    [CLR_VARIATE_BINOMIAL] = {ROWS(binomial, 2), MIXTURE},
    [CLR_VARIATE_BOUNDED] = {ROWS(bounded, 1), INVERSION},
    [CLR_VARIATE_STANDARD_CAUCHY] = {ROWS(standard_cauchy, 0), INVERSION},
    [CLR_VARIATE_CHISQUARE] = {ROWS(chisquare, 1), REJECTION},
    [CLR_VARIATE_EXPONENTIAL] = {ROWS(exponential, 1), INVERSION},
    [CLR_VARIATE_F] = {ROWS(f, 2), MIXTURE},
    [CLR_VARIATE_GAMMA] = {ROWS(gamma, 2), REJECTION},
    [CLR_VARIATE_GEOMETRIC] = {ROWS(geometric, 1), INVERSION},
    [CLR_VARIATE_GUMBEL] = {ROWS(gumbel, 2), INVERSION},
    [CLR_VARIATE_HYPERGEOMETRIC] = {ROWS(hypergeometric, 2), MIXTURE},
    [CLR_VARIATE_LAPLACE] = {ROWS(laplace, 2), INVERSION},
    [CLR_VARIATE_LOG_GAMMA] = {ROWS(log_gamma, 1), REJECTION},
    [CLR_VARIATE_LOGISTIC] = {ROWS(logistic, 2), INVERSION},
    [CLR_VARIATE_LOGNORMAL] = {ROWS(lognormal, 2), INVERSION},
    [CLR_VARIATE_LOGSERIES] = {ROWS(logseries, 1), REJECTION},
    [CLR_VARIATE_NEGATIVE_BINOMIAL] = {ROWS(negative_binomial, 2), MIXTURE},
    [CLR_VARIATE_NONCENTRAL_CHISQUARE] = {ROWS(noncentral_chisquare, 2), MIXTURE},
    [CLR_VARIATE_PARETO] = {ROWS(pareto, 1), INVERSION},
    [CLR_VARIATE_POISSON] = {ROWS(poisson, 1), MIXTURE},
    [CLR_VARIATE_POWER] = {ROWS(power, 1), INVERSION},
    [CLR_VARIATE_RAYLEIGH] = {ROWS(rayleigh, 1), INVERSION},
    [CLR_VARIATE_STANDARD_T] = {ROWS(standard_t, 1), REJECTION},
    [CLR_VARIATE_TRIANGULAR] = {ROWS(triangular, 1), INVERSION},
    [CLR_VARIATE_VONMISES] = {ROWS(vonmises, 2), REJECTION},
    [CLR_VARIATE_WALD] = {ROWS(wald, 2), INVERSION},
    [CLR_VARIATE_WEIBULL] = {ROWS(weibull, 1), INVERSION},
    [CLR_VARIATE_ZIPF] = {ROWS(zipf, 1), REJECTION},
};

int clr_variate_op(clr_variate variate, claret_dtype real)
{
    return CLR_FIRST_VARIATE_OP + 2 * (int)variate + (real == CLARET_F64);
}

claret_dtype clr_variate_real(int op)
{
    return op % 2 ? CLARET_F64 : CLARET_F32;
}

const clr_operator *clr_variate_operator(int op)
{
    size_t variate = (size_t)(op - CLR_FIRST_VARIATE_OP) / 2;
    return variate < CLR_COUNT(variates) ? &variates[variate].by_precision[op % 2] : NULL;
}

int clr_variate_cost(int op)
{
    return variates[(op - CLR_FIRST_VARIATE_OP) / 2].cost;
}

void clr_write_variates(clr_text *source, claret_dtype real)
{
    /* The other precision defines these anew, or the rest of the program may use their names. */
    static const char *const macros[] = {
        "NAME",     "REAL_BITS", "Scalar",  "Real",      "Bits",         "Mask",         "AS_REAL",
        "AS_BITS",  "TO_REAL",   "K",       "DIGITS",    "LEAST_NORMAL", "GREATEST",     "Key",
        "Whole",    "ANY",       "PICK",    "AT_LEAST",  "AT_MOST",      "FMA",          "PER_LANE",
        "TO_WHOLE", "HALF_TURN", "LOG_TWO", "ALL_LANES", "SMALL_MEAN",   "WHILE_PENDING"};
    clr_text_printf(source, "#define NAME(name) variate_##name##_%s\n#define REAL_BITS %zu\n",
                    claret_dtype_c_name(real), 8 * claret_dtype_size(real));
    clr_text_add(source, clr_variate_math_cl);
    clr_text_add(source, clr_variate_reals_cl);
    clr_text_add(source, clr_variate_counts_cl);
    for (size_t i = 0; i < CLR_COUNT(macros); i++)
        clr_text_printf(source, "#undef %s\n", macros[i]);
}
