/* A call of a function in a text, and the reading of its arguments. */
#ifndef CLR_EVAL_CALL_H
#define CLR_EVAL_CALL_H

#include "eval/terms.h"

#include <claret/random.h>

enum { CLR_MOST_PARAMETERS = 6 };

typedef struct clr_call {
    clr_script *script;
    const clr_token *name;
    bool is_method;
    clr_suffix_role role;
    clr_term args[CLR_MOST_PARAMETERS]; /* one that was not given is None */
    unsigned given;                     /* a bit for each */
    claret_op op;
    claret_reduction reduction;
    claret_dtype dtype;
    claret_generator *generator;
    claret_distribution distribution;
    size_t distribution_parameters; /* that come before the size */
    int axes[CLARET_MAX_DIMS];      /* what clr_argument_axes points to */
} clr_call;

typedef enum clr_call_style {
    CLR_ORDINARY,     /* the first argument is an array by the time of the build */
    CLR_SPREADS,      /* also, as a method it takes the items of its last parameter one by one */
    CLR_TAKES_TUPLE,  /* the first argument stays as it was written */
    CLR_TAKES_EXTENTS /* also, it takes the items of its one parameter one by one */
} clr_call_style;

typedef struct clr_function {
    const char *name;
    claret_status (*build)(clr_term *out, clr_call *c);
    size_t required, positional;
    const char *parameters[CLR_MOST_PARAMETERS];
    clr_call_style style;
} clr_function;

/* array_calls.c: those that give arrays, and not trees. The last has no name. */
extern const clr_function clr_array_functions[];
CLARET_MUST_USE claret_status clr_build_nonzero(clr_term *out, clr_call *c);

/* draws.c: false if the call does not name a distribution. */
bool clr_find_draw(clr_function *out, clr_call *c);

/* These read argument `k`, and leave `*out` as it is when that is None. */
CLARET_MUST_USE claret_status clr_argument_dtype(claret_dtype *out, clr_call *c, size_t k);
CLARET_MUST_USE claret_status clr_argument_integer(int64_t *out, clr_call *c, size_t k);
CLARET_MUST_USE claret_status clr_argument_real(double *out, clr_call *c, size_t k);
CLARET_MUST_USE claret_status clr_argument_flag(bool *out, clr_call *c, size_t k);
CLARET_MUST_USE claret_status clr_argument_axes(claret_axes *out, clr_call *c, size_t k);
/* One real number on the host, with its dtype unless it is plain. */
CLARET_MUST_USE claret_status clr_argument_number(claret_value *out, clr_call *c, size_t k);
/* An operand for a public call. */
CLARET_MUST_USE claret_status clr_argument_operand(claret_value *out, clr_call *c, size_t k);
/* A string's place among `choices`, which end with NULL. */
CLARET_MUST_USE claret_status clr_argument_choice(int *out, clr_call *c, size_t k,
                                                  const char *const *choices);

/* One integer or a tuple of them; None is an error. `storage` has room for CLARET_MAX_DIMS. */
CLARET_MUST_USE claret_status clr_argument_integers(claret_shape *out, int64_t *storage,
                                                    clr_call *c, size_t k);

#endif
