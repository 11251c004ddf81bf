/* Linear systems, inverses, determinants and Cholesky factors, with NumPy's meaning.
 *
 * `a` is a square matrix, or a stack of them in its last two axes; any other shape is a
 * CLARET_ERROR_LINALG. Integers give float64, and float16 is refused. The work is done in double
 * precision if the device has it. In each call, a NULL queue is that of `a`. */
#ifndef CLARET_SOLVERS_H
#define CLARET_SOLVERS_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

/* The x for which a @ x = b. `b` is one vector if it has one dimension, and otherwise a stack of
 * matrices that is broadcast with `a`. This waits, and a pivot of exactly zero is a
 * CLARET_ERROR_LINALG that names the first such matrix. */
CLARET_CALL claret_solve(claret_array **out, claret_queue *queue, const claret_array *a,
                         const claret_array *b);
/* As claret_solve, with the identity for `b`. */
CLARET_CALL claret_inv(claret_array **out, claret_queue *queue, const claret_array *a);

/* The determinant. It overflows or underflows only if its own value does. */
CLARET_CALL claret_det(claret_array **out, claret_queue *queue, const claret_array *a);
/* The determinant as sign * exp(log_modulus). A singular matrix gives 0 and minus infinity. */
CLARET_CALL claret_slogdet(claret_array **sign, claret_array **log_modulus, claret_queue *queue,
                           const claret_array *a);

/* The lower triangular L for which a = L @ conj(L).T, or with `upper` the conjugate transpose of
 * that. Only the same triangle of `a` is used. This waits, and a matrix that is not positive
 * definite is a CLARET_ERROR_LINALG. */
CLARET_CALL claret_cholesky(claret_array **out, claret_queue *queue, const claret_array *a,
                            bool upper);

CLARET_END_DECLS

#endif
