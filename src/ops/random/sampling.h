/* What the calls that draw from a distribution share: the shape and precision of the draw, the
 * checks of its parameters, and the recording of variates.
 *
 * As with the trees of a clr_work, a failure sticks, and later steps give no value. */
#ifndef CLR_OPS_RANDOM_SAMPLING_H
#define CLR_OPS_RANDOM_SAMPLING_H

#include "expr/variates/variate.h"
#include "ops/work.h"

#include <claret/random.h>

enum { CLR_MOST_RULES = 8 };

typedef struct clr_sampling_rule {
    claret_status status;
    const char *subject, *complaint;
} clr_sampling_rule;

typedef struct clr_sampling {
    clr_work work;
    const char *name; /* of the distribution, for errors */
    claret_generator *generator;
    claret_draw_options options;
    claret_dtype real; /* float32 or float64 */
    bool has_singles;  /* a parameter came with less precision than float64 */
    claret_shape shape;
    int64_t dims[CLARET_MAX_DIMS];
    /* Rules about arrays are checked together. `fault` is the number of one that is broken. */
    claret_value fault;
    clr_sampling_rule rules[CLR_MOST_RULES];
    int rule_count;
} clr_sampling;

/* The shape starts as that of the options. After a failure there is nothing to finish. */
CLARET_MUST_USE claret_status clr_sampling_start(clr_sampling *s, const char *name,
                                                 claret_queue *queue, claret_generator *generator,
                                                 claret_values parameters,
                                                 const claret_draw_options *options);
/* Gives the result as a new array in C order, in the options' dtype if they have one. */
CLARET_MUST_USE claret_status clr_sampling_finish(claret_array **out, clr_sampling *s,
                                                  claret_value result);

/* Keeps a call's status. After a failure the call is not made. */
#define clr_sampling_note(s, call) ((void)((s)->work.status || ((s)->work.status = (call))))
/* The same for a function whose first parameter is the output, which the work then holds. */
#define clr_sampling_hold(s, function, out, ...)                                                   \
    clr_sampling_note(s, clr_work_hold(&(s)->work, out, function(out, __VA_ARGS__)))

/* Whether it is a real number on the host. */
static inline bool clr_is_plain_value(claret_value value)
{
    return value.kind >= CLARET_VALUE_BOOL && value.kind <= CLARET_VALUE_FLOAT;
}

/* Takes a parameter, which must be real, or an integer. A number stays one, and becomes plain. */
claret_value clr_sampling_parameter(clr_sampling *s, claret_value given, const char *name,
                                    bool is_integer);
/* Broadcasts the draw's shape with a parameter's, which must fit a shape that was asked for. */
void clr_sampling_broadcast(clr_sampling *s, claret_shape shape);
/* Adds a last axis to the draw's shape. */
void clr_sampling_extend(clr_sampling *s, int64_t extent);

static inline claret_shape clr_sampling_shape_of(claret_value value)
{
    if (value.kind == CLARET_VALUE_ARRAY) return claret_array_shape(value.as.array);
    return value.kind == CLARET_VALUE_EXPR ? clr_node_shape(value.as.expr) : CLARET_SHAPE_0D;
}

/* As CLR_OP2, but numbers give a number. Only for arithmetic, roots and comparisons. */
claret_value clr_sampling_apply(clr_sampling *s, claret_op op, claret_value x, claret_value y);
#define CLR_COMBINE(s, op, x, y)                                                                   \
    clr_sampling_apply(s, CLARET_OP_##op, CLARET_VALUE(x), CLARET_VALUE(y))

/* Where the condition is true, the draw fails with "subject complaint". A number is looked at now,
 * and the rest by clr_sampling_check, which waits for them once. */
void clr_sampling_refuse_as(clr_sampling *s, claret_status status, claret_value condition,
                            const char *subject, const char *complaint);
#define clr_sampling_refuse(s, ...) clr_sampling_refuse_as(s, CLARET_ERROR_VALUE, __VA_ARGS__)
void clr_sampling_check(clr_sampling *s);

/* A deferred array of the draw's shape, which is yet to be filled. */
claret_array *clr_sampling_temporary(clr_sampling *s, claret_dtype dtype);
/* Checks the rules first. `types` has a letter for the result and for each parameter: r for real,
 * and i or u for an integer of 64 bits. */
claret_value clr_sampling_variate(clr_sampling *s, clr_variate variate, const char *types,
                                  const claret_value *parameters);
/* The good ones among `sample`, for counts that are below CLR_MOST_IN_URN. */
claret_value clr_sampling_hypergeometric(clr_sampling *s, claret_value good, claret_value bad,
                                         claret_value sample);
enum { CLR_MOST_IN_URN = 1000000000 };

#endif
