/* The distributions' names, parameters and ways of being drawn. */
#ifndef CLR_OPS_RANDOM_DISTRIBUTIONS_H
#define CLR_OPS_RANDOM_DISTRIBUTIONS_H

#include "ops/random/sampling.h"

enum { CLR_MOST_DISTRIBUTION_PARAMETERS = 3 };

/* The values that a parameter may have. */
typedef enum clr_parameter_rule {
    CLR_NOT_NEGATIVE = 1,
    CLR_POSITIVE = 2,
    CLR_NOT_OVER_ONE = 4,
    CLR_UNDER_ONE = 8,
    CLR_OVER_ONE = 16,
    CLR_NOT_NAN = 32,
    CLR_INTEGER = 64,
    CLR_TRUNCATED = 128,     /* an array of floats is taken as integers too */
    CLR_HAS_CATEGORIES = 256 /* its last axis is not broadcast, and becomes the result's */
} clr_parameter_rule;

typedef struct clr_distribution_parameter {
    const char *name;
    unsigned rules;
    bool is_optional;
    double fallback;
} clr_distribution_parameter;

/* Is given parameters that have been broadcast, and whose rules are yet to be checked. */
typedef claret_value clr_sampler(clr_sampling *s, const claret_value *parameters);

typedef struct clr_distribution_row {
    const char *name;
    clr_distribution_parameter parameters[CLR_MOST_DISTRIBUTION_PARAMETERS];
    /* As for clr_sampling_variate. Its length gives the number of parameters. */
    const char *types;
    clr_variate variate;
    clr_sampler *sample; /* where there is more to it than that variate */
} clr_distribution_row;

/* NULL past the table. */
const clr_distribution_row *clr_distribution_at(claret_distribution distribution);

/* categories.c */
clr_sampler clr_sample_dirichlet, clr_sample_multinomial, clr_sample_colors;

#endif
