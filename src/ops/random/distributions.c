/* Draws from NumPy's distributions, whose parameters are numbers or arrays. */
#include "ops/random/distributions.h"

#include "base/alloc.h"

#include <math.h>

/* Ten deviations below the greatest int64. */
static const double MOST_RATE = 9.223372006484771e18;

static bool are_numbers(const claret_value *pair)
{
    return clr_is_plain_value(pair[0]) && clr_is_plain_value(pair[1]);
}

static claret_array *float_target(clr_sampling *s)
{
    return clr_sampling_temporary(s, s->options.dtype ? s->options.dtype : s->real);
}

static claret_value scale_and_shift(clr_sampling *s, claret_value x, claret_value scale,
                                    claret_value shift)
{
    return CLR_OP2(&s->work, ADD, shift, CLR_OP2(&s->work, MULTIPLY, scale, x));
}

static claret_value sample_normal(clr_sampling *s, const claret_value *p)
{
    bool is_fill = are_numbers(p) && !isnan(p[1].as.parts[0]);
    clr_sampling_check(s);
    claret_array *x = is_fill ? float_target(s) : clr_sampling_temporary(s, s->real);
    clr_sampling_note(s, claret_random_normal(x, s->generator, is_fill ? p[0].as.parts[0] : 0,
                                              is_fill ? p[1].as.parts[0] : 1));
    return is_fill ? CLARET_VALUE(x) : scale_and_shift(s, CLARET_VALUE(x), p[1], p[0]);
}

static claret_value sample_uniform(clr_sampling *s, const claret_value *p)
{
    claret_value width = CLR_COMBINE(s, SUBTRACT, p[1], p[0]);
    claret_value nought = CLR_COMBINE(s, SUBTRACT, width, width);
    clr_sampling_refuse_as(s, CLARET_ERROR_OVERFLOW, CLR_COMBINE(s, NOT_EQUAL, nought, 0),
                           "high - low", "must be finite");
    clr_sampling_refuse(s, CLR_COMBINE(s, LESS, width, 0), "high", "must not be less than low");
    clr_sampling_check(s);
    bool is_fill = are_numbers(p) && width.as.parts[0] > 0;
    claret_array *x = is_fill ? float_target(s) : clr_sampling_temporary(s, s->real);
    clr_sampling_note(s, claret_random_uniform(x, s->generator, is_fill ? p[0].as.parts[0] : 0,
                                               is_fill ? p[1].as.parts[0] : 1));
    return is_fill ? CLARET_VALUE(x) : scale_and_shift(s, CLARET_VALUE(x), width, p[0]);
}

static void refuse_bounds(clr_sampling *s, const claret_value *p, claret_dtype dtype)
{
    bool is_signed = clr_integer_fits(-1, dtype) && dtype != CLARET_BOOL,
         closed = s->options.endpoint;
    size_t bits = dtype == CLARET_BOOL ? 1 : 8 * claret_dtype_size(dtype) - is_signed;
    uint64_t greatest = UINT64_MAX >> (64 - bits);
    clr_sampling_refuse(s, CLR_COMBINE(s, LESS, p[0], is_signed ? -(int64_t)greatest - 1 : 0),
                        "low", "is out of bounds for the dtype");
    if (bits < 64)
        clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[1], greatest + !closed), "high",
                            "is out of bounds for the dtype");
    clr_sampling_refuse(
        s, clr_sampling_apply(s, closed ? CLARET_OP_GREATER : CLARET_OP_GREATER_EQUAL, p[0], p[1]),
        "low", closed ? "must be at most high" : "must be less than high");
    clr_sampling_check(s);
}

/* Sums and differences of these wrap around, and so serve every integer dtype. */
static claret_value as_word(clr_sampling *s, claret_value bound)
{
    return clr_work_cast(&s->work,
                         clr_is_plain_value(bound) ? claret_value_uint(bound.as.natural) : bound,
                         CLARET_U64);
}

static claret_value sample_integers(clr_sampling *s, const claret_value *p)
{
    clr_work *w = &s->work;
    claret_dtype dtype = s->options.dtype = s->options.dtype ? s->options.dtype : CLARET_I64;
    if (are_numbers(p) || !clr_shape_count(s->shape)) {
        claret_array *x = clr_sampling_temporary(s, dtype);
        /* As in NumPy, no bounds are wrong for no elements. */
        if (clr_shape_count(s->shape))
            clr_sampling_note(
                s, claret_random_integers(x, s->generator, p[0], p[1], s->options.endpoint));
        return CLARET_VALUE(x);
    }
    refuse_bounds(s, p, dtype);
    claret_value low = as_word(s, p[0]), span = CLR_OP2(w, SUBTRACT, as_word(s, p[1]), low);
    span = CLR_OP2(w, SUBTRACT, span, s->options.endpoint ? 0 : 1);
    return CLR_OP2(w, ADD, low, clr_sampling_variate(s, CLR_VARIATE_BOUNDED, "uu", &span));
}

static claret_value sample_poisson(clr_sampling *s, const claret_value *p)
{
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[0], MOST_RATE), "lam", "is too large");
    return clr_sampling_variate(s, CLR_VARIATE_POISSON, "ir", p);
}

static claret_value sample_binomial(clr_sampling *s, const claret_value *p)
{
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[0], INT64_MAX), "n", "is too large");
    return clr_sampling_variate(s, CLR_VARIATE_BINOMIAL, "iir", p);
}

static claret_value sample_negative_binomial(clr_sampling *s, const claret_value *p)
{
    claret_value root = clr_sampling_apply(s, CLARET_OP_SQRT, p[0], (claret_value){0});
    claret_value most = CLR_COMBINE(s, ADD, p[0], CLR_COMBINE(s, MULTIPLY, root, 10));
    claret_value odds = CLR_COMBINE(s, DIVIDE, CLR_COMBINE(s, SUBTRACT, 1, p[1]), p[1]);
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, CLR_COMBINE(s, MULTIPLY, most, odds), MOST_RATE),
                        "n", "is too large, or p too small");
    return clr_sampling_variate(s, CLR_VARIATE_NEGATIVE_BINOMIAL, "irr", p);
}

static claret_value sample_hypergeometric(clr_sampling *s, const claret_value *p)
{
    for (int i = 0; i < 2; i++)
        clr_sampling_refuse(s, CLR_COMBINE(s, GREATER_EQUAL, p[i], (int)CLR_MOST_IN_URN),
                            i ? "nbad" : "ngood", "must be less than 1000000000");
    claret_value room = are_numbers(p)
                            ? claret_value_int((int64_t)(p[0].as.natural + p[1].as.natural))
                            : CLR_OP2(&s->work, ADD, p[0], p[1]);
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[2], room), "nsample",
                        "must be at most ngood + nbad");
    return clr_sampling_hypergeometric(s, p[0], p[1], p[2]);
}

static claret_value sample_noncentral_f(clr_sampling *s, const claret_value *p)
{
    clr_work *w = &s->work;
    claret_value above = clr_sampling_variate(s, CLR_VARIATE_NONCENTRAL_CHISQUARE, "rrr",
                                              (claret_value[]){p[0], p[2]});
    claret_value below = clr_sampling_variate(s, CLR_VARIATE_CHISQUARE, "rr", &p[1]);
    return CLR_OP2(w, DIVIDE, CLR_OP2(w, MULTIPLY, above, p[1]), CLR_OP2(w, MULTIPLY, below, p[0]));
}

static claret_value sample_triangular(clr_sampling *s, const claret_value *p)
{
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[0], p[1]), "left", "must be at most mode");
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[1], p[2]), "mode", "must be at most right");
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER_EQUAL, p[0], p[2]), "left",
                        "must be less than right");
    claret_value width = CLR_COMBINE(s, SUBTRACT, p[2], p[0]);
    claret_value mode = CLR_COMBINE(s, DIVIDE, CLR_COMBINE(s, SUBTRACT, p[1], p[0]), width);
    return scale_and_shift(s, clr_sampling_variate(s, CLR_VARIATE_TRIANGULAR, "rr", &mode), width,
                           p[0]);
}

enum {
    COUNT = CLR_INTEGER | CLR_NOT_NEGATIVE,
    CHANCE = CLR_NOT_NEGATIVE | CLR_NOT_OVER_ONE | CLR_NOT_NAN,
    SOME_CHANCE = CLR_POSITIVE | CLR_NOT_OVER_ONE | CLR_NOT_NAN
};
/* clang-format off */
#define NEEDED(name, rules) {name, rules, false, 0}
#define LOC {"loc", 0, true, 0}
#define SCALE {"scale", CLR_NOT_NEGATIVE, true, 1}
#define POSITIVE(name) NEEDED(name, CLR_POSITIVE)
#define NOT_NEGATIVE(name) NEEDED(name, CLR_NOT_NEGATIVE)
#define ROW(ID, name, types, ...) [CLARET_RANDOM_##ID] = {name, {__VA_ARGS__}, types, CLR_VARIATE_##ID, NULL}
#define OWN_ROW(ID, name, types, sampler, ...) [CLARET_RANDOM_##ID] = {name, {__VA_ARGS__}, types, 0, sampler}

static const clr_distribution_row distributions[] = {
    ROW(BETA, "beta", "rrr", POSITIVE("a"), POSITIVE("b")),
    OWN_ROW(BINOMIAL, "binomial", "iir", sample_binomial, NEEDED("n", COUNT), NEEDED("p", CHANCE)),
    ROW(CHISQUARE, "chisquare", "rr", POSITIVE("df")),
    OWN_ROW(DIRICHLET, "dirichlet", "rr", clr_sample_dirichlet,
            NEEDED("alpha", CLR_NOT_NEGATIVE | CLR_HAS_CATEGORIES)),
    ROW(EXPONENTIAL, "exponential", "rr", SCALE),
    ROW(F, "f", "rrr", POSITIVE("dfnum"), POSITIVE("dfden")),
    ROW(GAMMA, "gamma", "rrr", NOT_NEGATIVE("shape"), SCALE),
    ROW(GEOMETRIC, "geometric", "ir", NEEDED("p", SOME_CHANCE)),
    ROW(GUMBEL, "gumbel", "rrr", LOC, SCALE),
    OWN_ROW(HYPERGEOMETRIC, "hypergeometric", "iiii", sample_hypergeometric,
            NEEDED("ngood", COUNT), NEEDED("nbad", COUNT), NEEDED("nsample", COUNT)),
    OWN_ROW(INTEGERS, "integers", "iii", sample_integers,
            NEEDED("low", CLR_INTEGER | CLR_TRUNCATED), NEEDED("high", CLR_INTEGER | CLR_TRUNCATED)),
    ROW(LAPLACE, "laplace", "rrr", LOC, SCALE),
    ROW(LOGISTIC, "logistic", "rrr", LOC, SCALE),
    ROW(LOGNORMAL, "lognormal", "rrr", {"mean", 0, true, 0}, {"sigma", CLR_NOT_NEGATIVE, true, 1}),
    ROW(LOGSERIES, "logseries", "ir", NEEDED("p", CLR_NOT_NEGATIVE | CLR_UNDER_ONE | CLR_NOT_NAN)),
    OWN_ROW(MULTINOMIAL, "multinomial", "iir", clr_sample_multinomial,
            NEEDED("n", COUNT), NEEDED("pvals", CHANCE | CLR_HAS_CATEGORIES)),
    OWN_ROW(MULTIVARIATE_HYPERGEOMETRIC, "multivariate_hypergeometric", "iii", clr_sample_colors,
            NEEDED("colors", COUNT | CLR_HAS_CATEGORIES), NEEDED("nsample", COUNT)),
    OWN_ROW(NEGATIVE_BINOMIAL, "negative_binomial", "irr", sample_negative_binomial,
            NEEDED("n", CLR_POSITIVE | CLR_NOT_NAN), NEEDED("p", SOME_CHANCE)),
    ROW(NONCENTRAL_CHISQUARE, "noncentral_chisquare", "rrr", POSITIVE("df"), NOT_NEGATIVE("nonc")),
    OWN_ROW(NONCENTRAL_F, "noncentral_f", "rrrr", sample_noncentral_f,
            POSITIVE("dfnum"), POSITIVE("dfden"), NOT_NEGATIVE("nonc")),
    OWN_ROW(NORMAL, "normal", "rrr", sample_normal, LOC, SCALE),
    ROW(PARETO, "pareto", "rr", POSITIVE("a")),
    OWN_ROW(POISSON, "poisson", "ir", sample_poisson,
            {"lam", CLR_NOT_NEGATIVE | CLR_NOT_NAN, true, 1}),
    ROW(POWER, "power", "rr", POSITIVE("a")),
    ROW(RAYLEIGH, "rayleigh", "rr", SCALE),
    ROW(STANDARD_CAUCHY, "standard_cauchy", "r", {0}),
    ROW(STANDARD_T, "standard_t", "rr", POSITIVE("df")),
    OWN_ROW(TRIANGULAR, "triangular", "rrrr", sample_triangular,
            NEEDED("left", 0), NEEDED("mode", 0), NEEDED("right", 0)),
    OWN_ROW(UNIFORM, "uniform", "rrr", sample_uniform, {"low", 0, true, 0}, {"high", 0, true, 1}),
    ROW(VONMISES, "vonmises", "rrr", NEEDED("mu", 0), NOT_NEGATIVE("kappa")),
    ROW(WALD, "wald", "rrr", POSITIVE("mean"), POSITIVE("scale")),
    ROW(WEIBULL, "weibull", "rr", NOT_NEGATIVE("a")),
    ROW(ZIPF, "zipf", "ir", NEEDED("a", CLR_OVER_ONE | CLR_NOT_NAN)),
};
/* clang-format on */

const clr_distribution_row *clr_distribution_at(claret_distribution distribution)
{
    return distribution > 0 && distribution < CLR_COUNT(distributions)
               ? &distributions[distribution]
               : NULL;
}

const char *claret_distribution_name(claret_distribution distribution)
{
    const clr_distribution_row *row = clr_distribution_at(distribution);
    return row ? row->name : NULL;
}

static void apply_rules(clr_sampling *s, claret_value x, const clr_distribution_parameter *about)
{
    static const struct {
        clr_parameter_rule rule;
        claret_op is_broken;
        int limit;
        const char *complaint;
    } limits[] = {{CLR_NOT_NEGATIVE, CLARET_OP_LESS, 0, "must not be negative"},
                  {CLR_POSITIVE, CLARET_OP_LESS_EQUAL, 0, "must be more than 0"},
                  {CLR_NOT_OVER_ONE, CLARET_OP_GREATER, 1, "must be at most 1"},
                  {CLR_UNDER_ONE, CLARET_OP_GREATER_EQUAL, 1, "must be less than 1"},
                  {CLR_OVER_ONE, CLARET_OP_LESS_EQUAL, 1, "must be more than 1"}};
    for (size_t i = 0; i < CLR_COUNT(limits); i++)
        if (about->rules & limits[i].rule)
            clr_sampling_refuse(
                s, clr_sampling_apply(s, limits[i].is_broken, x, CLARET_VALUE(limits[i].limit)),
                about->name, limits[i].complaint);
    if (about->rules & CLR_NOT_NAN)
        clr_sampling_refuse(s, CLR_COMBINE(s, NOT_EQUAL, x, x), about->name, "must not be NaN");
}

static claret_value take_parameter(clr_sampling *s, claret_value given,
                                   const clr_distribution_parameter *about)
{
    if (!given.kind && about->is_optional) given = claret_value_float(about->fallback);
    if (!given.kind)
        clr_sampling_note(s, clr_fail(CLARET_ERROR_TYPE, "%s needs %s", s->name, about->name));
    claret_expr *node = NULL;
    if (about->rules & CLR_TRUNCATED && !clr_is_plain_value(given))
        clr_sampling_note(s, clr_work_node(&node, &s->work, given));
    if (!s->work.status && node && clr_is_float(node->dtype))
        given = clr_work_cast(&s->work, given, CLARET_I64);
    claret_value x = clr_sampling_parameter(s, given, about->name, about->rules & CLR_INTEGER);
    claret_shape shape = clr_sampling_shape_of(x);
    if (about->rules & CLR_HAS_CATEGORIES) {
        clr_sampling_refuse(s, claret_value_bool(!shape.ndim), about->name, "must have an axis");
        shape.ndim--;
    }
    clr_sampling_broadcast(s, shape);
    apply_rules(s, x, about);
    return x;
}

static claret_status check_request(const clr_sampling *s, const clr_distribution_row *row,
                                   size_t count)
{
    claret_dtype dtype = s->options.dtype;
    bool is_real = *row->types == 'r';
    if (count >= strlen(row->types))
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take %zu parameters", row->name, count);
    if (!dtype || (is_real ? clr_is_float(dtype) : clr_is_integer(dtype) || dtype == CLARET_BOOL))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "%s needs %s dtype, not %s", row->name,
                    is_real ? "a float" : "an integer", claret_dtype_name(dtype));
}

claret_status claret_random_draw(claret_array **out, claret_queue *queue,
                                 claret_generator *generator, claret_distribution distribution,
                                 claret_values parameters, const claret_draw_options *options)
{
    CLR_OUTPUT(out);
    const clr_distribution_row *row = clr_distribution_at(distribution);
    if (!row) return clr_fail(CLARET_ERROR_VALUE, "%d is not a distribution", (int)distribution);
    clr_sampling sampling, *s = &sampling;
    CLR_TRY(clr_sampling_start(s, row->name, queue, generator, parameters, options));
    clr_sampling_note(s, check_request(s, row, parameters.count));
    claret_value taken[CLR_MOST_DISTRIBUTION_PARAMETERS], result = {0};
    for (size_t i = 0; row->types[i + 1]; i++)
        taken[i] = take_parameter(s, i < parameters.count ? parameters.items[i] : (claret_value){0},
                                  &row->parameters[i]);
    if (!s->work.status)
        result = row->sample ? row->sample(s, taken)
                             : clr_sampling_variate(s, row->variate, row->types, taken);
    return clr_sampling_finish(out, s, result);
}
