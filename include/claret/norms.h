/* Norms of vectors and of matrices, as NumPy's. The result is real. For bool and integers it is
 * float64, or float32 on a device without that. A NULL queue is that of `x`. */
#ifndef CLARET_NORMS_H
#define CLARET_NORMS_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

typedef struct claret_norm_options {
    size_t size;
    claret_axes axes; /* default: all for a vector; the last two, rows first, for a matrix */
    bool keepdims;    /* those axes stay, with length 1 */
} claret_norm_options;

/* sum(abs(x) ** order) ** (1 / order), as deferred work. An order of 0 counts the elements that are
 * not zero, and INFINITY and -INFINITY give the greatest and the least magnitude. */
CLARET_CALL claret_vector_norm(claret_array **out, claret_queue *queue, const claret_array *x,
                               double order, const claret_norm_options *options);

/* With NumPy's `ord` for each. Sums along rows and columns are of magnitudes. */
typedef enum claret_matrix_order {
    CLARET_FROBENIUS = 0,          /* "fro" */
    CLARET_NUCLEAR = 1,            /* "nuc": the sum of the singular values */
    CLARET_MAX_COLUMN_SUM = 2,     /* 1 */
    CLARET_MIN_COLUMN_SUM = 3,     /* -1 */
    CLARET_MAX_ROW_SUM = 4,        /* inf */
    CLARET_MIN_ROW_SUM = 5,        /* -inf */
    CLARET_MAX_SINGULAR_VALUE = 6, /* 2 */
    CLARET_MIN_SINGULAR_VALUE = 7  /* -2 */
} claret_matrix_order;

/* Those of singular values call claret_svdvals. The others are deferred work. */
CLARET_CALL claret_matrix_norm(claret_array **out, claret_queue *queue, const claret_array *x,
                               claret_matrix_order order, const claret_norm_options *options);

CLARET_END_DECLS

#endif
