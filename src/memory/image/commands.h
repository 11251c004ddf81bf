/* Commands on boxes of an image's pixels. */
#ifndef CLR_MEMORY_IMAGE_COMMANDS_H
#define CLR_MEMORY_IMAGE_COMMANDS_H

#include "memory/image/image.h"
#include "memory/transfer/commands.h"
#include "runtime/mapped.h"

/* A region that has been checked, in our order of axes and in the driver's. */
typedef struct clr_patch {
    claret_image *image;
    int64_t dims[3];
    clr_box box; /* x first */
} clr_patch;

/* NULL is for the whole image. Any other region lies within it. */
clr_patch clr_patch_of(claret_image *image, const claret_region *region);

static inline claret_shape clr_patch_shape(const clr_patch *patch)
{
    return (claret_shape){patch->image->ndim, patch->dims};
}

static inline size_t clr_patch_bytes(const clr_patch *patch)
{
    const size_t *extent = patch->box.extent;
    return extent[0] * extent[1] * extent[2] * patch->image->pixel_bytes;
}

/* Whether the image is over a buffer whose bytes must take its place in the queue's commands. */
bool clr_image_moves_as_bytes(const claret_image *image, const claret_queue *queue);

/* The rest take patches that are not empty. */

/* To or from host memory with pitches, or dense bytes of a buffer. */
CLARET_MUST_USE claret_status clr_patch_transfer(const clr_patch *patch, claret_queue *queue,
                                                 const clr_place *other, bool to_image,
                                                 const claret_transfer_options *options);
/* Between boxes of one extent that do not overlap. */
CLARET_MUST_USE claret_status clr_patch_copy(const clr_patch *target, claret_queue *queue,
                                             const clr_patch *source,
                                             const claret_transfer_options *options);
/* `color` is four floats or integers, as the format asks. */
CLARET_MUST_USE claret_status clr_patch_fill(const clr_patch *patch, claret_queue *queue,
                                             const cl_uint4 *color,
                                             const claret_transfer_options *options);

#endif
