/* One pass of a window over a real image: the kernel under every filter. See window.cl. */
#ifndef CLR_NDIMAGE_FILTERS_WINDOW_H
#define CLR_NDIMAGE_FILTERS_WINDOW_H

#include "ndimage/image_call.h"

typedef enum clr_window_kind {
    CLR_WINDOW_SUM,
    CLR_WINDOW_LEAST,
    CLR_WINDOW_GREATEST,
    CLR_WINDOW_RANK
} clr_window_kind;

/* An element of the window that counts. */
typedef struct clr_tap {
    int64_t place; /* in C order */
    double weight; /* a sum's factor, or the height that is added before a comparison */
} clr_tap;

typedef struct clr_window_pass {
    clr_window_kind kind;
    claret_boundary mode;
    double cval;
    int ndim;
    /* For each axis of the window: the image's axis, the extent, and the places before the one that
     * lies on the result. */
    int axes[CLARET_MAX_DIMS];
    int64_t extents[CLARET_MAX_DIMS], before[CLARET_MAX_DIMS];
    /* They are combined in this order. NULL is every place of a window of one dimension, each with
     * the weight 1. */
    clr_tap *taps;
    int64_t count;

    bool has_heights;
    int64_t rank;
    /* The rest is for sums. With 1 or -1 here, each two taps after the first share the earlier's
     * weight, which multiplies their sum or their difference. */
    int pairing;
    bool takes_mean;
    const claret_array *weights; /* real, on the device: one for each tap, in place of its own */
    bool skips_tiny;             /* among those */
} clr_window_pass;

/* Starts a pass along `count` of the call's axes from `first`, with the call's mode, origins and
 * real cval, and no taps yet. A window that is turned back to front has its origins turned too. */
CLARET_MUST_USE claret_status clr_window_pass_start(clr_window_pass *pass, clr_window_kind kind,
                                                    const clr_image_call *call, int first,
                                                    int count, claret_shape shape, bool turned);
/* Gives the pass a tap for each element in the window's footprint. The caller frees them. */
CLARET_MUST_USE claret_status clr_window_pass_list(clr_window_pass *pass,
                                                   const claret_window *window, bool turned);
/* Makes weights on the device act back to front. The pass has a tap for every place. */
void clr_window_pass_turn_weights(clr_window_pass *pass);

/* The two arrays have one shape and do not overlap. Neither is complex or float16. */
CLARET_MUST_USE claret_status clr_window_run(clr_work *work, claret_array *target,
                                             const claret_array *source,
                                             const clr_window_pass *pass);

/* Filters along the call's axis number `k`. */
typedef claret_status clr_axis_filter(clr_image_call *call, claret_array *target,
                                      const claret_array *source, int k, const void *details);
/* Takes the image to the target through a filter for each k whose bit is set. What lies between
 * two of them has the target's dtype, as in SciPy. */
CLARET_MUST_USE claret_status clr_filter_each_axis(clr_image_call *call, uint32_t which,
                                                   clr_axis_filter *filter, const void *details);
/* The mean, the least or the greatest over a box, an axis at a time. */
CLARET_MUST_USE claret_status clr_filter_box(clr_image_call *call, clr_window_kind kind,
                                             claret_shape box, bool turned);
/* Correlates the image with the same weights along each of the axes, into the target. */
CLARET_MUST_USE claret_status clr_correlate_each_axis(clr_image_call *call, const double *weights,
                                                      int64_t count);

/* Declares and starts the call of a public filter, whose parameters have the usual names. */
#define CLR_START_FILTER(call, name)                                                               \
    CLR_OUTPUT(out);                                                                               \
    clr_image_call call;                                                                           \
    CLR_TRY(clr_image_call_start(&(call), name, queue, image, options, CLARET_BOUNDARY_REFLECT))

#endif
