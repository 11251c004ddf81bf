/* Random numbers from Random123's counter-based generators.
 *
 * A generator is a seed, a stream and a counter; each value of the counter gives a block of 128
 * bits. A fill takes blocks in order for the target's elements in C order, whatever its strides,
 * and moves the counter past them. It runs on the target's queue. The same state gives the same
 * numbers on every device. The lanes of a vector dtype count as elements.
 *
 * A kernel of the caller's gets the same generators from #include <claret/random.cl>. */
#ifndef CLARET_RANDOM_H
#define CLARET_RANDOM_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef enum claret_random_algorithm {
    CLARET_PHILOX = 0,  /* Philox4x32-10 */
    CLARET_THREEFRY = 1 /* Threefry4x32-20 */
} claret_random_algorithm;

typedef struct claret_random_state {
    uint64_t seed;
    uint64_t stream;  /* streams of one seed are independent */
    uint64_t counter; /* the next block; it wraps around */
} claret_random_state;

/* Starts at stream 0 and counter 0. A generator belongs to no device. */
CLARET_CALL claret_generator_create(claret_generator **out, claret_random_algorithm algorithm,
                                    uint64_t seed);
/* Lends the process's own Philox generator, which texts draw from unless they are given another. It
 * has a seed from the system until its state is set. */
CLARET_API claret_generator *claret_generator_default(void);
CLARET_API claret_generator *claret_generator_retain(claret_generator *generator);
CLARET_API void claret_generator_release(claret_generator *generator);

CLARET_API claret_random_algorithm claret_generator_algorithm(const claret_generator *generator);
CLARET_API claret_random_state claret_generator_state(claret_generator *generator);
CLARET_API void claret_generator_set_state(claret_generator *generator, claret_random_state state);
/* Takes a seed from the system: now, and again in each process that is forked from this one, until
 * the state is set. */
CLARET_CALL claret_generator_seed_from_system(claret_generator *generator);
/* Moves the counter past `blocks`, and gives the state from before: for a kernel of the caller's.
 */
CLARET_API claret_random_state claret_generator_advance(claret_generator *generator,
                                                        uint64_t blocks);

/* The blocks themselves, into any integer dtype. */
CLARET_CALL claret_random_bits(claret_array *target, claret_generator *generator);

/* Floats from `low` up to, but never, `high`. */
CLARET_CALL claret_random_uniform(claret_array *target, claret_generator *generator, double low,
                                  double high);

CLARET_CALL claret_random_normal(claret_array *target, claret_generator *generator, double mean,
                                 double deviation);

/* Equally likely integers or bools, from `low` up to `high`, which is among them only with
 * `endpoint`. The bounds are integer numbers. */
CLARET_CALL claret_random_integers(claret_array *target, claret_generator *generator,
                                   claret_value low, claret_value high, bool endpoint);

/* NumPy's distributions, with their parameters in order. */
typedef enum claret_distribution {
    CLARET_RANDOM_BETA = 1,                         /* a, b */
    CLARET_RANDOM_BINOMIAL = 2,                     /* n, p */
    CLARET_RANDOM_CHISQUARE = 3,                    /* df */
    CLARET_RANDOM_DIRICHLET = 4,                    /* alpha */
    CLARET_RANDOM_EXPONENTIAL = 5,                  /* scale = 1 */
    CLARET_RANDOM_F = 6,                            /* dfnum, dfden */
    CLARET_RANDOM_GAMMA = 7,                        /* shape, scale = 1 */
    CLARET_RANDOM_GEOMETRIC = 8,                    /* p */
    CLARET_RANDOM_GUMBEL = 9,                       /* loc = 0, scale = 1 */
    CLARET_RANDOM_HYPERGEOMETRIC = 10,              /* ngood, nbad, nsample */
    CLARET_RANDOM_INTEGERS = 11,                    /* low, high */
    CLARET_RANDOM_LAPLACE = 12,                     /* loc = 0, scale = 1 */
    CLARET_RANDOM_LOGISTIC = 13,                    /* loc = 0, scale = 1 */
    CLARET_RANDOM_LOGNORMAL = 14,                   /* mean = 0, sigma = 1 */
    CLARET_RANDOM_LOGSERIES = 15,                   /* p */
    CLARET_RANDOM_MULTINOMIAL = 16,                 /* n, pvals */
    CLARET_RANDOM_MULTIVARIATE_HYPERGEOMETRIC = 17, /* colors, nsample */
    CLARET_RANDOM_NEGATIVE_BINOMIAL = 18,           /* n, p */
    CLARET_RANDOM_NONCENTRAL_CHISQUARE = 19,        /* df, nonc */
    CLARET_RANDOM_NONCENTRAL_F = 20,                /* dfnum, dfden, nonc */
    CLARET_RANDOM_NORMAL = 21,                      /* loc = 0, scale = 1 */
    CLARET_RANDOM_PARETO = 22,                      /* a */
    CLARET_RANDOM_POISSON = 23,                     /* lam = 1 */
    CLARET_RANDOM_POWER = 24,                       /* a */
    CLARET_RANDOM_RAYLEIGH = 25,                    /* scale = 1 */
    CLARET_RANDOM_STANDARD_CAUCHY = 26,             /* none */
    CLARET_RANDOM_STANDARD_T = 27,                  /* df */
    CLARET_RANDOM_TRIANGULAR = 28,                  /* left, mode, right */
    CLARET_RANDOM_UNIFORM = 29,                     /* low = 0, high = 1 */
    CLARET_RANDOM_VONMISES = 30,                    /* mu, kappa */
    CLARET_RANDOM_WALD = 31,                        /* mean, scale */
    CLARET_RANDOM_WEIBULL = 32,                     /* a */
    CLARET_RANDOM_ZIPF = 33                         /* a */
} claret_distribution;

/* NumPy's name, such as "poisson"; NULL for any other number. */
CLARET_API const char *claret_distribution_name(claret_distribution distribution);

typedef struct claret_draw_options {
    size_t size;
    /* NumPy's size, to which the parameters broadcast; default: their common shape. The last axis
     * of alpha, pvals or colors is not broadcast, and is added to the result. */
    claret_shape shape;
    claret_dtype dtype; /* default: int64, or float64, or float32 on a device without that */
    bool endpoint;      /* for integers: high is among them */
    /* Leaves out the check of parameters that are arrays, and so its wait. An invalid one then
     * gives an element of no meaning. */
    bool unchecked;
} claret_draw_options;

/* A new array from a distribution. Its parameters are numbers, arrays or expressions, and one that
 * NumPy would refuse is a CLARET_ERROR_VALUE. The work is deferred and fused, as in ops.h.
 *     claret_random_draw(&counts, NULL, generator, CLARET_RANDOM_POISSON,
 *                        CLARET_VALUES(CLARET_VALUE(image)), NULL) */
CLARET_CALL claret_random_draw(claret_array **out, claret_queue *queue, claret_generator *generator,
                               claret_distribution distribution, claret_values parameters,
                               const claret_draw_options *options);

typedef struct claret_multivariate_normal_options {
    size_t size;
    claret_shape shape; /* of the result, before its last axis; default: one point */
    bool by_cholesky;   /* faster than the default, eigenvectors, but refuses a singular matrix */
    /* If not NULL, receives whether the matrix is symmetric and positive semidefinite, which waits.
     */
    bool *is_valid;
    double tolerance; /* of that test, relative to 1 plus the largest element; default: 1e-8 */
} claret_multivariate_normal_options;

CLARET_CALL claret_random_multivariate_normal(claret_array **out, claret_queue *queue,
                                              claret_generator *generator, const claret_array *mean,
                                              const claret_array *covariance,
                                              const claret_multivariate_normal_options *options);

/* int64 indices into a vector of probabilities, which must sum to 1. Waits for that check. */
CLARET_CALL claret_random_choice(claret_array **out, claret_queue *queue,
                                 claret_generator *generator, claret_value probabilities,
                                 claret_shape shape, bool replace);

/* A copy in which each line along one axis has its own random order. CLARET_AXES_DEFAULT mixes all
 * the elements. */
CLARET_CALL claret_random_permuted(claret_array **out, claret_queue *queue,
                                   claret_generator *generator, claret_value operand,
                                   claret_axes axis);

/* The int64 numbers below `count`, in a random order. */
CLARET_CALL claret_random_permutation(claret_array **out, claret_queue *queue,
                                      claret_generator *generator, int64_t count);
/* `count` different int64 numbers below `population`, in a random order. Time and memory are in
 * proportion to `count`. It may wait for the device. */
CLARET_CALL claret_random_sample(claret_array **out, claret_queue *queue,
                                 claret_generator *generator, int64_t population, int64_t count);

CLARET_END_DECLS

#endif
