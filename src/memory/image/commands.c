/* The driver's commands for reading, writing, copying and filling pixels. */
#include "memory/image/commands.h"

#include <string.h>

clr_patch clr_patch_of(claret_image *image, const claret_region *region)
{
    clr_patch patch = {.image = image, .box.extent = {1, 1, 1}};
    for (size_t axis = 0; axis < image->ndim; axis++) {
        patch.dims[axis] = region ? region->shape[axis] : image->shape[axis];
        patch.box.origin[image->ndim - 1 - axis] = region ? (size_t)region->origin[axis] : 0;
        patch.box.extent[image->ndim - 1 - axis] = (size_t)patch.dims[axis];
    }
    return patch;
}

bool clr_image_moves_as_bytes(const claret_image *image, const claret_queue *queue)
{
    return image->kind == CLARET_IMAGE_1D_BUFFER &&
           queue->device->command_quirks.fragile_buffer_images;
}

static bool moves_by_layers(const claret_image *image, const claret_queue *queue)
{
    return image->kind == CLARET_IMAGE_1D_ARRAY &&
           queue->device->command_quirks.copies_single_layers;
}

/* A held command outlives the image's handle, though not its memory. */
typedef struct pixels {
    cl_mem id;
    clr_box box;
} pixels;

static pixels pixels_of(const clr_patch *patch)
{
    return (pixels){clr_image_id(patch->image), patch->box};
}

typedef struct image_transfer {
    pixels image;
    clr_place other;
    bool to_image;
} image_transfer;

static cl_int enqueue_with_host(const void *details, cl_command_queue queue, cl_event *event)
{
    const image_transfer *t = details;
    const clr_box *box = &t->image.box;
    const clr_place *host = &t->other;
    if (t->to_image)
        return clr_cl.EnqueueWriteImage(queue, t->image.id, CL_FALSE, box->origin, box->extent,
                                        host->row_pitch, host->slice_pitch, host->host, 0, NULL,
                                        event);
    return clr_cl.EnqueueReadImage(queue, t->image.id, CL_FALSE, box->origin, box->extent,
                                   host->row_pitch, host->slice_pitch, host->host, 0, NULL, event);
}

static cl_int enqueue_with_buffer(const void *details, cl_command_queue queue, cl_event *event)
{
    const image_transfer *t = details;
    const clr_box *box = &t->image.box;
    cl_mem buffer = clr_place_id(&t->other);
    size_t offset = clr_place_start(&t->other);
    if (t->to_image)
        return clr_cl.EnqueueCopyBufferToImage(queue, buffer, t->image.id, offset, box->origin,
                                               box->extent, 0, NULL, event);
    return clr_cl.EnqueueCopyImageToBuffer(queue, t->image.id, buffer, box->origin, box->extent,
                                           offset, 0, NULL, event);
}

/* Where the pixels of an image over a buffer lie in that buffer. */
static clr_place place_of_pixels(const clr_patch *patch)
{
    return (clr_place){.buffer = patch->image->memory,
                       .offset = patch->box.origin[0] * patch->image->pixel_bytes};
}

static claret_status transfer_bytes(const clr_patch *patch, claret_queue *queue,
                                    const clr_place *other, bool to_image,
                                    const claret_transfer_options *options)
{
    clr_place own = place_of_pixels(patch);
    clr_transfer bytes = {
        to_image ? own : *other, to_image ? *other : own, {clr_patch_bytes(patch), 1, 1}};
    return clr_transfer_submit(queue, &bytes, options);
}

/* Moves the layers of a 1-D array to or from a buffer, by way of the rows of a 2-D image. */
static claret_status transfer_layers(const clr_patch *patch, claret_queue *queue,
                                     const clr_place *other, bool to_image,
                                     const claret_transfer_options *options)
{
    claret_image *image_2d;
    claret_transfer_options first = clr_options_before_last(options);
    CLR_TRY(clr_image_create(&image_2d, queue, patch->image->format, clr_patch_shape(patch),
                             &(claret_image_options){0}));
    clr_patch rows = clr_patch_of(image_2d, NULL);
    claret_status status = to_image ? clr_patch_transfer(&rows, queue, other, true, &first)
                                    : clr_patch_copy(&rows, queue, patch, &first);
    if (!status)
        status = to_image ? clr_patch_copy(patch, queue, &rows, options)
                          : clr_patch_transfer(&rows, queue, other, false, options);
    claret_image_release(image_2d);
    return status;
}

claret_status clr_patch_transfer(const clr_patch *patch, claret_queue *queue,
                                 const clr_place *other, bool to_image,
                                 const claret_transfer_options *options)
{
    if (clr_image_moves_as_bytes(patch->image, queue))
        return transfer_bytes(patch, queue, other, to_image, options);
    if (moves_by_layers(patch->image, queue) && other->buffer)
        return transfer_layers(patch, queue, other, to_image, options);
    clr_access accesses[] = {{&patch->image->memory->resource, to_image}, {NULL, !to_image}};
    if (other->buffer) accesses[1].resource = &other->buffer->resource;
    clr_command command = {.action = to_image ? "write an image" : "read an image",
                           .accesses = accesses,
                           .access_count = other->buffer ? 2 : 1,
                           .enqueue = other->buffer ? enqueue_with_buffer : enqueue_with_host,
                           .details = &(image_transfer){pixels_of(patch), *other, to_image},
                           .details_size = sizeof(image_transfer),
                           .after = options->after,
                           .event = options->event};
    return other->buffer ? clr_submit(queue, &command)
                         : clr_submit_with_host(queue, &command, options);
}

static cl_int enqueue_copy(const void *details, cl_command_queue queue, cl_event *event)
{
    const pixels *to = details, *from = to + 1;
    return clr_cl.EnqueueCopyImage(queue, from->id, to->id, from->box.origin, to->box.origin,
                                   to->box.extent, 0, NULL, event);
}

static claret_status copy_box(const clr_patch *target, claret_queue *queue, const clr_patch *source,
                              const claret_transfer_options *options)
{
    pixels both[] = {pixels_of(target), pixels_of(source)};
    clr_access accesses[] = {{&source->image->memory->resource, false},
                             {&target->image->memory->resource, true}};
    clr_command command = {.action = "copy an image",
                           .accesses = accesses,
                           .access_count = 2,
                           .enqueue = enqueue_copy,
                           .details = both,
                           .details_size = sizeof both,
                           .after = options->after,
                           .event = options->event};
    return clr_submit(queue, &command);
}

claret_status clr_patch_copy(const clr_patch *target, claret_queue *queue, const clr_patch *source,
                             const claret_transfer_options *options)
{
    clr_patch to = *target, from = *source;
    if (moves_by_layers(to.image, queue) || moves_by_layers(from.image, queue)) {
        claret_transfer_options early = clr_options_before_last(options);
        to.box.extent[1] = 1;
        for (size_t left = target->box.extent[1]; left > 1;
             left--, to.box.origin[1]++, from.box.origin[1]++)
            CLR_TRY(copy_box(&to, queue, &from, &early));
    }
    return copy_box(&to, queue, &from, options);
}

typedef struct image_fill {
    pixels image;
    cl_uint color[4];
} image_fill;

static cl_int enqueue_image_fill(const void *details, cl_command_queue queue, cl_event *event)
{
    const image_fill *f = details;
    cl_uint4 color; /* a driver may read it as an aligned vector */
    memcpy(&color, f->color, sizeof color);
    return clr_cl.EnqueueFillImage(queue, f->image.id, &color, f->image.box.origin,
                                   f->image.box.extent, 0, NULL, event);
}

/* The driver still converts the color, in an image of one pixel. */
static claret_status fill_bytes(const clr_patch *patch, claret_queue *queue, const cl_uint4 *color,
                                const claret_transfer_options *options)
{
    claret_image *one_pixel = NULL;
    claret_buffer *pattern;
    const claret_transfer_options plain = {0};
    clr_patch whole = {0};
    CLR_TRY(clr_queue_allocate(&pattern, queue, patch->image->pixel_bytes));
    claret_status status = clr_image_create(&one_pixel, queue, patch->image->format,
                                            CLARET_SHAPE(1), &(claret_image_options){0});
    if (!status) whole = clr_patch_of(one_pixel, NULL);
    if (!status) status = clr_patch_fill(&whole, queue, color, &plain);
    if (!status)
        status = clr_patch_transfer(&whole, queue, &(clr_place){.buffer = pattern}, false, &plain);
    if (!status)
        status = clr_fill_by_copies(queue, place_of_pixels(patch), clr_patch_bytes(patch), pattern,
                                    options);
    claret_image_release(one_pixel);
    claret_buffer_release(pattern);
    return status;
}

claret_status clr_patch_fill(const clr_patch *patch, claret_queue *queue, const cl_uint4 *color,
                             const claret_transfer_options *options)
{
    if (clr_image_moves_as_bytes(patch->image, queue))
        return fill_bytes(patch, queue, color, options);
    image_fill f = {.image = pixels_of(patch)};
    memcpy(f.color, color, sizeof f.color);
    clr_command command = {.action = "fill an image",
                           .accesses = &(clr_access){&patch->image->memory->resource, true},
                           .access_count = 1,
                           .enqueue = enqueue_image_fill,
                           .details = &f,
                           .details_size = sizeof f,
                           .after = options->after,
                           .event = options->event};
    return clr_submit(queue, &command);
}
