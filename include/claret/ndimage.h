/* Filters, morphology, interpolation and labels for images of any number of dimensions, as
 * scipy.ndimage's. An image is any array of numbers. A NULL queue is the image's.
 *
 * Host memory that is given to a call is the caller's again on return. No call waits for the device
 * unless it says so. */
#ifndef CLARET_NDIMAGE_H
#define CLARET_NDIMAGE_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

/* What lies beyond an edge, shown for two places before the elements 1 2 4. */
typedef enum claret_boundary {
    CLARET_BOUNDARY_DEFAULT = 0,       /* REFLECT in filters, CONSTANT in interpolation */
    CLARET_BOUNDARY_REFLECT = 1,       /* 2 1 */
    CLARET_BOUNDARY_MIRROR = 2,        /* 4 2 */
    CLARET_BOUNDARY_NEAREST = 3,       /* 1 1 */
    CLARET_BOUNDARY_GRID_WRAP = 4,     /* 2 4 */
    CLARET_BOUNDARY_GRID_CONSTANT = 5, /* cval cval */
    /* Filters take these as the two above. In interpolation the first and the last element overlap
     * in a period, and every point beyond them is cval. */
    CLARET_BOUNDARY_WRAP = 6,
    CLARET_BOUNDARY_CONSTANT = 7
} claret_boundary;

typedef struct claret_boundaries {
    size_t count;
    const claret_boundary *items;
} claret_boundaries;

#define CLARET_BOUNDARIES(...) CLARET_LIST(claret_boundaries, claret_boundary, __VA_ARGS__)

typedef struct claret_ndimage_options {
    size_t size;
    /* Takes the result, and `*out` is then another reference to it. It may overlap the image. */
    claret_array *output;
    claret_dtype dtype; /* of a new result; default: the image's */
    claret_axes axes;   /* to work along, each at most once; default: all */
    /* One for all, or one for each of the axes where the work is done an axis at a time. */
    claret_boundaries modes;
    double cval[2]; /* the real and the imaginary part */
    /* One for all, or one for each of the axes. A window's element `extent / 2 + origin` lies on
     * the element whose result it gives. */
    claret_shape origins;
    bool no_prefilter; /* for interpolation: the image holds a spline's coefficients already */
} claret_ndimage_options;

/* The neighbourhood that a filter looks at. Both lists are on the host, in C order. */
typedef struct claret_window {
    claret_shape shape;    /* one extent for each of the axes, in their order */
    const bool *footprint; /* which elements belong to it; default: all */
    const double *weights; /* of a correlation, or the heights of a minimum or a maximum */
    /* For a correlation, in place of all the above: weights on the device, which may be complex. If
     * the result has integers, the call waits for them. */
    const claret_array *array;
} claret_window;

/* ---- Linear filters. Results are cut towards zero where they are integers. ---- */

/* A correlation conjugates its weights. NaNs and those up to DBL_EPSILON are left out. */
CLARET_CALL claret_correlate(claret_array **out, claret_queue *queue, const claret_array *image,
                             const claret_window *window, const claret_ndimage_options *options);
CLARET_CALL claret_convolve(claret_array **out, claret_queue *queue, const claret_array *image,
                            const claret_window *window, const claret_ndimage_options *options);
/* Along each of the axes in turn, with a window of one dimension for each. */
CLARET_CALL claret_correlate_separable(claret_array **out, claret_queue *queue,
                                       const claret_array *image, const claret_window *lines,
                                       const claret_ndimage_options *options);
CLARET_CALL claret_convolve_separable(claret_array **out, claret_queue *queue,
                                      const claret_array *image, const claret_window *lines,
                                      const claret_ndimage_options *options);

/* Fills in the 2 * radius + 1 weights whose correlation with a line gives the derivative of this
 * order, after smoothing with a Gaussian. */
CLARET_CALL claret_gaussian_weights(double *weights, int64_t radius, double sigma, int order);
/* Smooths with a Gaussian that is cut off at four times sigma. */
CLARET_CALL claret_gaussian_filter(claret_array **out, claret_queue *queue,
                                   const claret_array *image, double sigma,
                                   const claret_ndimage_options *options);
/* The mean over a box. */
CLARET_CALL claret_uniform_filter(claret_array **out, claret_queue *queue,
                                  const claret_array *image, claret_shape box,
                                  const claret_ndimage_options *options);

/* A difference along `axis`, which is one of the axes, smoothed along the others. */
CLARET_CALL claret_sobel(claret_array **out, claret_queue *queue, const claret_array *image,
                         int axis, const claret_ndimage_options *options);
CLARET_CALL claret_prewitt(claret_array **out, claret_queue *queue, const claret_array *image,
                           int axis, const claret_ndimage_options *options);
/* The sum of the second differences. */
CLARET_CALL claret_laplace(claret_array **out, claret_queue *queue, const claret_array *image,
                           const claret_ndimage_options *options);

/* ---- Filters that compare, for real images ---- */

/* A NaN in the window gives NaN. Heights are subtracted for a minimum, which is a grey erosion, and
 * added for a maximum. */
CLARET_CALL claret_minimum_filter(claret_array **out, claret_queue *queue,
                                  const claret_array *image, const claret_window *window,
                                  const claret_ndimage_options *options);
CLARET_CALL claret_maximum_filter(claret_array **out, claret_queue *queue,
                                  const claret_array *image, const claret_window *window,
                                  const claret_ndimage_options *options);
/* The maximum over the window turned back to front. */
CLARET_CALL claret_grey_dilation(claret_array **out, claret_queue *queue, const claret_array *image,
                                 const claret_window *window,
                                 const claret_ndimage_options *options);

/* The element at `rank` among the window's, in rising order with NaN last. A negative rank counts
 * from the end. Of n elements, the median has the rank n / 2. */
CLARET_CALL claret_rank_filter(claret_array **out, claret_queue *queue, const claret_array *image,
                               const claret_window *window, int64_t rank,
                               const claret_ndimage_options *options);
CLARET_CALL claret_median_filter(claret_array **out, claret_queue *queue, const claret_array *image,
                                 const claret_window *window,
                                 const claret_ndimage_options *options);

/* These take an image as true where it is not zero, and as `cval[0]` beyond its edges. A new result
 * is bool. Only elements where `mask` is true can change, unless that is NULL. With fewer than one
 * iteration they repeat until nothing changes, and wait to see that, as they do with over 1000. */
CLARET_CALL claret_binary_erosion(claret_array **out, claret_queue *queue,
                                  const claret_array *image, const claret_window *window,
                                  int64_t iterations, const claret_array *mask,
                                  const claret_ndimage_options *options);
CLARET_CALL claret_binary_dilation(claret_array **out, claret_queue *queue,
                                   const claret_array *image, const claret_window *window,
                                   int64_t iterations, const claret_array *mask,
                                   const claret_ndimage_options *options);

/* ---- Interpolation, by splines of order 0 to 5. Integer results are rounded and clipped. ---- */

/* The coefficients of the spline through the image. A new result is float64 or complex128, on a
 * device that has those, and the default mode is MIRROR. */
CLARET_CALL claret_spline_filter(claret_array **out, claret_queue *queue, const claret_array *image,
                                 int order, const claret_ndimage_options *options);

/* The image at the points whose coordinates along its axis k are `coordinates[k]`. It works along
 * all axes. A point that is not finite gives cval. */
CLARET_CALL claret_map_coordinates(claret_array **out, claret_queue *queue,
                                   const claret_array *image, const claret_array *coordinates,
                                   int order, const claret_ndimage_options *options);

/* The result's element at the indices i is the image at `matrix @ (i + shift) + offset`. The matrix
 * has a row for each of the axes, and a column for each extent of `shape`. Where there are other
 * axes, they are kept as they are, and the matrix is square. */
typedef struct claret_affine_map {
    claret_shape shape;   /* of the result, along the axes */
    const double *matrix; /* in C order */
    const double *shift;  /* one for each column; default: zeros */
    const double *offset; /* one for each row; default: zeros */
} claret_affine_map;

CLARET_CALL claret_affine_transform(claret_array **out, claret_queue *queue,
                                    const claret_array *image, const claret_affine_map *map,
                                    int order, const claret_ndimage_options *options);

/* ---- Regions ---- */

/* Numbers the connected regions of elements that are not zero from 1, in the C order of their first
 * elements. `structure` says which neighbours are connected: it has 3 elements along each axis, and
 * is symmetric about its centre; NULL is those that share a face. The labels are int32, or int64
 * for a huge image. The call waits for `count`, unless that is NULL. */
CLARET_CALL claret_label(claret_array **out, int64_t *count, claret_queue *queue,
                         const claret_array *image, const bool *structure);

/* For each label from 1 to `count`, the start and the stop along each axis of the least box that
 * holds it, as int32 of shape (count, ndim, 2). A label that does not occur stops at 0. */
CLARET_CALL claret_label_boxes(claret_array **out, claret_queue *queue, const claret_array *labels,
                               int64_t count);

typedef enum claret_label_statistic {
    CLARET_LABEL_SUM = 0,
    CLARET_LABEL_MEAN = 1,
    CLARET_LABEL_VARIANCE = 2,
    CLARET_LABEL_CENTER_OF_MASS = 3, /* with a last axis for the coordinates */
    CLARET_LABEL_MINIMUM = 4,        /* these two have the image's dtype */
    CLARET_LABEL_MAXIMUM = 5
} claret_label_statistic;

/* For each element of `index`, a statistic of a real image over the elements with that label. The
 * image and the labels broadcast together. For a label that does not occur, a sum, a minimum and a
 * maximum are 0, and the others NaN. Sums are in float64 where the device has that, and are added
 * in no fixed order. */
CLARET_CALL claret_label_measure(claret_array **out, claret_queue *queue,
                                 claret_label_statistic statistic, const claret_array *image,
                                 const claret_array *labels, const claret_array *index);

CLARET_END_DECLS

#endif
