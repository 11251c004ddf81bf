/* The decompositions as LAPACK computes them, one matrix after another.
 *
 * `stack` describes `a`. Results have its working precision, are held by the work, and may be
 * column-major. An output for vectors may be NULL. */
#ifndef CLR_LINALG_SPECTRA_ON_HOST_H
#define CLR_LINALG_SPECTRA_ON_HOST_H

#include "linalg/spectra/common.h"

CLARET_MUST_USE claret_status clr_eigh_on_host(claret_array **values, claret_array **vectors,
                                               clr_work *work, const clr_stack *stack,
                                               const claret_array *a, bool upper);
/* Both results are real if `a` and all its eigenvalues are. */
CLARET_MUST_USE claret_status clr_eig_on_host(claret_array **values, claret_array **vectors,
                                              clr_work *work, const clr_stack *stack,
                                              const claret_array *a);
CLARET_MUST_USE claret_status clr_svd_on_host(claret_array **u, claret_array **s, claret_array **vh,
                                              clr_work *work, const clr_stack *stack,
                                              const claret_array *a, bool reduced);

/* `factors` and `tau` are as geqrf leaves them. `q` has `q_columns` columns. */
CLARET_MUST_USE claret_status clr_qr_on_host(claret_array **factors, claret_array **tau,
                                             claret_array **q, clr_work *work,
                                             const clr_stack *stack, const claret_array *a,
                                             int64_t q_columns);

/* `b` is a matrix with as many rows as the longer side of `a`, and `solved` is what gelsd leaves
 * of it. */
CLARET_MUST_USE claret_status clr_lstsq_on_host(claret_array **solved, claret_array **s, int *rank,
                                                clr_work *work, const clr_stack *stack,
                                                const claret_array *a, const claret_array *b,
                                                double rcond);

#endif
