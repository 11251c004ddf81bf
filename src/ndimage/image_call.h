/* What the public calls on images share: reading their options, and giving their kernels a target
 * of a dtype that they can write, apart from what they read. */
#ifndef CLR_NDIMAGE_IMAGE_CALL_H
#define CLR_NDIMAGE_IMAGE_CALL_H

#include "linalg/steps.h"

#include <claret/ndimage.h>

typedef struct clr_image_call {
    clr_work work;
    const char *name;
    claret_ndimage_options options;
    claret_dtype dtype;   /* of a new result; a call may change it before it makes the target */
    claret_array *image;  /* on the work's queue, and never float16 */
    claret_array *output; /* what the caller gets */
    claret_array *target; /* what kernels write: the output, or an array to be copied there */
    int axis_count;
    /* These have an entry for each of the axes. No mode is the default. */
    int axes[CLARET_MAX_DIMS];
    claret_boundary modes[CLARET_MAX_DIMS];
    int64_t origins[CLARET_MAX_DIMS];
} clr_image_call;

/* After a failure there is nothing to finish. `mode` is the call's default. */
CLARET_MUST_USE claret_status clr_image_call_start(clr_image_call *call, const char *name,
                                                   claret_queue *queue, const claret_array *image,
                                                   const claret_ndimage_options *options,
                                                   claret_boundary mode);
/* Sets the output and the target, which is complex just if the result is. */
CLARET_MUST_USE claret_status clr_image_call_target(clr_image_call *call, claret_shape shape,
                                                    bool is_complex);
/* Replaces the target if it may overlap another input, as was done for the image. */
CLARET_MUST_USE claret_status clr_image_call_keep_apart(clr_image_call *call,
                                                        const claret_array *input);
/* Ends the call. Unless `status` is a failure, it gives the output. */
CLARET_MUST_USE claret_status clr_image_call_finish(claret_array **out, clr_image_call *call,
                                                    claret_status status);

/* These fail for a complex image, and for modes that differ. */
CLARET_MUST_USE claret_status clr_image_call_check_real(const clr_image_call *call);
CLARET_MUST_USE claret_status clr_image_call_check_one_mode(const clr_image_call *call);
bool clr_image_call_has_one_mode(const clr_image_call *call);

/* A step that views the real or the imaginary part. A real array is its own first part. */
claret_array *clr_steps_part(clr_work *work, const claret_array *array, int part);
/* A step that gives the array in C order and in this dtype. It copies only if it must. */
claret_array *clr_steps_dense(clr_work *work, const claret_array *array, claret_dtype dtype);

/* The kernels take float16 as float32. */
static inline claret_dtype clr_without_half(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? CLARET_F32 : dtype;
}

/* float64, or float32 on a device without it. */
static inline claret_dtype clr_widest_real(const clr_work *work)
{
    return work->queue->device->capabilities.info.fp64 ? CLARET_F64 : CLARET_F32;
}

#endif
