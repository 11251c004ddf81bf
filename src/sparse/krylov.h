/* Runs a Krylov solver. A solver is a few *phases*, each a pass over its vectors that may
 * follow a product; krylov.cl is the device's side, where the numbers stay. */
#ifndef CLR_SPARSE_KRYLOV_H
#define CLR_SPARSE_KRYLOV_H

#include "sparse/csr.h"

#include <claret/iterative.h>

enum {
    CLR_KRYLOV_VECTORS = 5,
    CLR_KRYLOV_OPERATORS = 2,
    CLR_KRYLOV_SETTINGS = 4,
    CLR_KRYLOV_RESULTS = 6,
    CLR_MOST_PHASES = 6
};

/* A claret_linear_operator, or its conjugate transpose. */
typedef struct clr_linear_map {
    claret_linear_operator given; /* with its rows, columns and dtype filled in */
    bool is_adjoint;
    claret_array *dense; /* this and `csr` are made when the solver runs */
    clr_csr csr;
} clr_linear_map;

/* One phase. A `map` other than 0 is an operator, counted from 1, to apply to the vector `source`
 * first.
 */
typedef struct clr_krylov_phase {
    int name, map, source;
} clr_krylov_phase;

typedef struct clr_krylov_phases {
    size_t count;
    clr_krylov_phase items[CLR_MOST_PHASES];
} clr_krylov_phases;

/* Report, in krylov.cl. */
typedef struct clr_krylov_report {
    int64_t iterations, stop; /* that is negative while the solver runs */
    double results[CLR_KRYLOV_RESULTS];
} clr_krylov_report;

typedef struct clr_krylov {
    const char *name, *source;
    clr_work *work;
    claret_dtype dtype;
    clr_linear_map operators[CLR_KRYLOV_OPERATORS]; /* the second may be all zeros */
    const claret_array *b;
    claret_array *vectors[CLR_KRYLOV_VECTORS]; /* x comes first */
    clr_krylov_phases start, iteration; /* the last phase of each applies the stopping rule */
    int64_t most_iterations;
    double settings[CLR_KRYLOV_SETTINGS];
    claret_iterate_callback *callback;
    void *user;
} clr_krylov;

/* Checks and reads a caller's operator. */
CLARET_MUST_USE claret_status clr_linear_map_read(clr_linear_map *out, const clr_work *work,
                                                  const claret_linear_operator *given,
                                                  const claret_array *b);
/* For a solver that has its operators, sets the dtype, `b` and x. `x0` may be NULL. */
CLARET_MUST_USE claret_status clr_krylov_prepare(clr_krylov *solver, const claret_array *b,
                                                 const claret_array *x0);
/* A step that gives a vector with undefined contents. */
claret_array *clr_krylov_vector(const clr_krylov *solver, int64_t length);
CLARET_MUST_USE claret_status clr_krylov_run(clr_krylov_report *report, clr_krylov *solver);

#endif
