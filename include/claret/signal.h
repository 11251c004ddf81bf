/* Convolution of whole signals, as numpy.convolve, numpy.correlate and scipy.signal.fftconvolve.
 * The signals are zero beyond their ends. A NULL queue is the first array's. */
#ifndef CLARET_SIGNAL_H
#define CLARET_SIGNAL_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

/* Which shifts of one signal against the other give a result. */
typedef enum claret_overlap {
    CLARET_OVERLAP_FULL = 0, /* all at which they meet */
    CLARET_OVERLAP_SAME = 1, /* the middle ones */
    CLARET_OVERLAP_VALID = 2 /* those at which one lies wholly within the other */
} claret_overlap;

/* Direct sums over two vectors, in their promoted dtype, and so exact for integers. With
 * CLARET_OVERLAP_SAME the result is as long as the longer one. A correlation conjugates `v`. */
CLARET_CALL claret_convolve_vectors(claret_array **out, claret_queue *queue, const claret_array *a,
                                    const claret_array *v, claret_overlap overlap);
CLARET_CALL claret_correlate_vectors(claret_array **out, claret_queue *queue, const claret_array *a,
                                     const claret_array *v, claret_overlap overlap);

/* By Fourier transforms along `axes`, which are all by default, or by direct sums where those are
 * quicker. The two have as many dimensions, and broadcast along the other axes. With
 * CLARET_OVERLAP_SAME the result has the shape of `a`. */
CLARET_CALL claret_fftconvolve(claret_array **out, claret_queue *queue, const claret_array *a,
                               const claret_array *b, claret_overlap overlap, claret_axes axes);

CLARET_END_DECLS

#endif
