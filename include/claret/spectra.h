/* Eigenvalues, singular values and QR, and what is computed from them, with numpy.linalg's meaning.
 *
 * The last two axes of `a` are a matrix, and any before them make a stack. A NULL queue is that of
 * `a`. The work is done in double precision where the device has it. Results have the precision of
 * `a`, and integers count as float64. Each call may wait. */
#ifndef CLARET_SPECTRA_H
#define CLARET_SPECTRA_H

#include <claret/norms.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_eigh_options {
    size_t size;
    bool upper; /* read the upper triangle, and not the lower */
} claret_eigh_options;

/* The ascending eigenvalues of symmetric or Hermitian matrices, and their eigenvectors as columns.
 * An element that is not finite is CLARET_ERROR_LINALG, or gives NaN in a matrix up to 2 x 2. */
CLARET_CALL claret_eigh(claret_array **values, claret_array **vectors, claret_queue *queue,
                        const claret_array *a, const claret_eigh_options *options);
CLARET_CALL claret_eigvalsh(claret_array **out, claret_queue *queue, const claret_array *a,
                            const claret_eigh_options *options);

/* The eigenvalues of any square matrices, and their right eigenvectors as columns of length 1. Both
 * are real if `a` and all its eigenvalues are, and complex otherwise. An element that is not finite
 * is CLARET_ERROR_LINALG. */
CLARET_CALL claret_eig(claret_array **values, claret_array **vectors, claret_queue *queue,
                       const claret_array *a);
CLARET_CALL claret_eigvals(claret_array **out, claret_queue *queue, const claret_array *a);

typedef struct claret_svd_options {
    size_t size;
    bool reduced;   /* one column of `u` and one row of `vh` for each value; default: both square */
    bool hermitian; /* the matrices are, so only the lower triangle is read */
} claret_svd_options;

/* a = u @ diag(s) @ vh, with `s` descending. `u` and `vh` may both be NULL. A NaN in `a` is
 * CLARET_ERROR_LINALG, and an infinity makes its matrix's results NaN. */
CLARET_CALL claret_svd(claret_array **u, claret_array **s, claret_array **vh, claret_queue *queue,
                       const claret_array *a, const claret_svd_options *options);
CLARET_CALL claret_svdvals(claret_array **out, claret_queue *queue, const claret_array *a);

typedef struct claret_qr_options {
    size_t size;
    bool complete; /* `q` is square; default: it has no more columns than `a` */
} claret_qr_options;

/* a = q @ r, with orthonormal columns in `q`, and `r` upper triangular. `q` may be NULL. */
CLARET_CALL claret_qr(claret_array **q, claret_array **r, claret_queue *queue,
                      const claret_array *a, const claret_qr_options *options);
/* NumPy's mode "raw": the transpose of what LAPACK's geqrf leaves, and its factors tau. */
CLARET_CALL claret_qr_raw(claret_array **reflectors, claret_array **tau, claret_queue *queue,
                          const claret_array *a);

typedef struct claret_lstsq_options {
    size_t size;
    /* A real number. Singular values up to this share of the largest count as zero. Default: the
     * working precision's epsilon times the longer side of `a`. */
    claret_value rcond;
} claret_lstsq_options;

/* The shortest `x` that minimises the length of b - a @ x, for one matrix `a` and a vector or a
 * matrix `b`. `residuals` has that length's square for each column of `b`, but is empty unless `a`
 * is tall and of full rank. `s` has the singular values of `a`. Outputs but `x` may be NULL. */
CLARET_CALL claret_lstsq(claret_array **x, claret_array **residuals, int64_t *rank,
                         claret_array **s, claret_queue *queue, const claret_array *a,
                         const claret_array *b, const claret_lstsq_options *options);

/* Says which singular values count as zero. A bound is a number, or an array that broadcasts with
 * the stack. At most one may be given. */
typedef struct claret_rank_options {
    size_t size;
    claret_value tol; /* those up to this */
    /* Those up to this share of the largest. Default: the result's epsilon times the longer side,
     * as in the array API standard. */
    claret_value rtol;
    bool hermitian; /* as for claret_svd */
} claret_rank_options;

/* The Moore-Penrose pseudo-inverse. */
CLARET_CALL claret_pinv(claret_array **out, claret_queue *queue, const claret_array *a,
                        const claret_rank_options *options);
/* As int64. An array of fewer than two dimensions has rank 1 unless it is all zero. */
CLARET_CALL claret_matrix_rank(claret_array **out, claret_queue *queue, const claret_array *a,
                               const claret_rank_options *options);

/* The norm of each matrix times that of its inverse, which is infinite for a singular one. The two
 * orders of singular values also take matrices that are not square. */
CLARET_CALL claret_cond(claret_array **out, claret_queue *queue, const claret_array *a,
                        claret_matrix_order order);

/* How many stacks of matrices the calling thread has copied from a GPU to the host, for LAPACK. */
CLARET_API uint64_t claret_lapack_copy_count(void);

CLARET_END_DECLS

#endif
