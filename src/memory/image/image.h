/* Images and samplers. An image's cl_mem lives in a buffer, which gives it the budget, the ordering
 * and the callbacks of any memory. That buffer is never handed out. */
#ifndef CLR_MEMORY_IMAGE_IMAGE_H
#define CLR_MEMORY_IMAGE_IMAGE_H

#include "memory/buffer.h"

#include <claret/image.h>
#include <claret/sampler.h>

struct claret_image {
    clr_refs refs;
    claret_buffer *memory; /* a root, or a range of the buffer that the image shares */
    claret_image_kind kind;
    claret_image_format format;
    size_t pixel_bytes, ndim;
    int64_t shape[3];
};

struct claret_sampler {
    clr_refs refs;
    cl_sampler id;
    claret_sampler_info info;
};

static inline cl_mem clr_image_id(const claret_image *image)
{
    return image->memory->parent ? image->memory->sub_buffer : image->memory->block.id;
}

/* Creates an image with undefined pixels. Writing the options' data is left to the caller. */
CLARET_MUST_USE claret_status clr_image_create(claret_image **out, claret_queue *queue,
                                               claret_image_format format, claret_shape shape,
                                               const claret_image_options *options);

/* Whether a kernel's parameter of this type, such as "image2d_t", can take the image. */
CLARET_MUST_USE claret_status clr_image_check_parameter(const claret_image *image, const char *type,
                                                        bool writes);

/* The rest is in formats.c. */

typedef struct clr_image_kind {
    const char *type; /* in OpenCL C */
    size_t ndim;
    cl_mem_object_type id;
    cl_device_info limits[3]; /* the queries for the largest extent on each axis */
} clr_image_kind;

/* NULL for what is not a kind. */
const clr_image_kind *clr_image_kind_of(claret_image_kind kind);

typedef struct clr_pixel {
    const char *fields; /* a letter for each channel, in the order stored; one when packed */
    size_t count;       /* of those */
    claret_dtype channel;
    size_t bytes;
    bool is_integer; /* to a kernel */
} clr_pixel;

CLARET_MUST_USE claret_status clr_pixel_of(clr_pixel *out, claret_image_format format);

CLARET_MUST_USE claret_status clr_check_images(const claret_context *context);
/* The failure lists the formats that there are. */
CLARET_MUST_USE claret_status clr_check_format(claret_context *context, claret_image_format format,
                                               claret_image_kind kind, claret_access access);

#endif
