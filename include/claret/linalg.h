/* Matrix products, with NumPy's meaning, for any views. Operands are promoted to one dtype.
 * They are deferred, and fused with the arithmetic around them. */
#ifndef CLARET_LINALG_H
#define CLARET_LINALG_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

/* In each call, a NULL queue is that of `a`. */

/* a @ b: over the last two axes, with the others broadcast. An operand of one dimension is a row on
 * the left and a column on the right, and that axis is not in the result. */
CLARET_CALL claret_matmul(claret_array **out, claret_queue *queue, const claret_array *a,
                          const claret_array *b);

/* Sums products over these pairs of axes. The result has the other axes of `a`, then those of `b`.
 * CLARET_AXES_DEFAULT for both pairs the last two of `a` with the first two of `b`. */
CLARET_CALL claret_tensordot(claret_array **out, claret_queue *queue, const claret_array *a,
                             const claret_array *b, claret_axes a_axes, claret_axes b_axes);

/* The sum of conj(a) * b along `axis` of each, with the other axes broadcast. */
CLARET_CALL claret_vecdot(claret_array **out, claret_queue *queue, const claret_array *a,
                          const claret_array *b, int axis);

/* Each matrix in the last two axes of `a` times each vector in the last axis of `b`. */
CLARET_CALL claret_matvec(claret_array **out, claret_queue *queue, const claret_array *a,
                          const claret_array *b);
/* The conjugate of each vector in the last axis of `a` times each matrix of `b`. */
CLARET_CALL claret_vecmat(claret_array **out, claret_queue *queue, const claret_array *a,
                          const claret_array *b);

/* Names the OpenBLAS to open, which must have LAPACKE too, in place of pip's or the system's. It
 * has no effect once that is open, or if CLARET_OPENBLAS is set. */
CLARET_CALL claret_set_openblas(const char *path);

CLARET_END_DECLS

#endif
