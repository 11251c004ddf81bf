/* What the calls of claret/spectra.h share. */
#ifndef CLR_LINALG_SPECTRA_COMMON_H
#define CLR_LINALG_SPECTRA_COMMON_H

#include "base/alloc.h"
#include "linalg/small/small.h"
#include "linalg/steps.h"

#include <claret/spectra.h>
#include <float.h>

/* Up to this size, NumPy's eigh answers a matrix that is not finite with NaN, and not an error. */
#define CLR_LARGEST_EIGH_OF_NAN 2

/* For clr_stack_fail. */
#define CLR_EIGH_PROBLEM "is not finite, or its eigenvalues did not converge"
#define CLR_SVD_PROBLEM "has a NaN, or its SVD did not converge"

extern const char clr_small_scaling_cl[], clr_small_jacobi_cl[], clr_small_householder_cl[];

static inline int64_t clr_shorter_side(const clr_stack *stack)
{
    return CLR_MIN(stack->rows, stack->columns);
}

static inline int64_t clr_longer_side(const clr_stack *stack)
{
    return CLR_MAX(stack->rows, stack->columns);
}

static inline bool clr_is_empty_stack(const clr_stack *stack)
{
    return !stack->count || !clr_shorter_side(stack);
}

/* The share of the largest singular value up to which others count as zero, by default. */
static inline double clr_default_rtol(const clr_stack *stack, claret_dtype dtype)
{
    double epsilon = clr_real_dtype(dtype) == CLARET_F64 ? DBL_EPSILON : FLT_EPSILON;
    return epsilon * (double)clr_longer_side(stack);
}

/* Whether the job's kernel should take this stack, and not LAPACK. */
CLARET_MUST_USE claret_status clr_prefers_kernel(bool *out, const clr_work *work,
                                                 const clr_stack *stack, const clr_small_job *job);
/* Replaces LAPACK's result, unless `result` is NULL, by a copy in C order and in the precision that
 * the caller gets. It is a step. */
void clr_host_result(claret_array **result, clr_work *work, const clr_stack *stack);

/* A call's outputs, of which any may be NULL. */
typedef struct clr_outputs {
    claret_array **items[3];
} clr_outputs;

void clr_outputs_clear(clr_outputs outputs);
/* Ends the work as clr_work_give does, for outputs that it has lent. */
CLARET_MUST_USE claret_status clr_outputs_give(clr_outputs outputs, clr_work *work,
                                               claret_status status);

/* These lend their results. Outputs for vectors may be NULL. */
CLARET_MUST_USE claret_status clr_eigh(claret_array **values, claret_array **vectors,
                                       clr_work *work, const clr_stack *stack,
                                       const claret_array *a, bool upper);
CLARET_MUST_USE claret_status clr_svd(claret_array **u, claret_array **s, claret_array **vh,
                                      clr_work *work, const clr_stack *stack, const claret_array *a,
                                      const claret_svd_options *options);

#endif
