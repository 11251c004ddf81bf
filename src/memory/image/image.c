/* An image's life: made here, or wrapped from a caller's handle. */
#include "memory/image/image.h"

#include "base/alloc.h"
#include "base/options.h"
#include "runtime/deferral.h"
#include "runtime/mapped.h"

#include <inttypes.h>
#include <string.h>

/* Takes over the reference to the model's memory, also on failure. */
static claret_status adopt_image(claret_image **out, const claret_image *model)
{
    claret_image *image = clr_alloc(sizeof *image);
    if (!image) {
        claret_buffer_release(model->memory);
        return CLARET_ERROR_MEMORY;
    }
    memcpy(image, model, sizeof *image);
    atomic_init(&image->refs, 1);
    *out = image;
    return CLARET_OK;
}

static claret_status choose_kind(claret_image *model, claret_shape shape,
                                 const claret_image_options *options)
{
    if (shape.ndim < 1 || shape.ndim > 3 || !shape.dims)
        return clr_fail(CLARET_ERROR_VALUE,
                        "an image has 1 to 3 axes, not %zu; its channels are not an axis",
                        shape.ndim);
    model->kind = options->buffer ? CLARET_IMAGE_1D_BUFFER : (claret_image_kind)shape.ndim;
    if (options->kind) model->kind = options->kind;
    const clr_image_kind *kind = clr_image_kind_of(model->kind);
    if (!kind) return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of image", (int)model->kind);
    if (kind->ndim != shape.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "the shape of an %s has %zu axes, not %zu", kind->type,
                        kind->ndim, shape.ndim);
    if (!options->buffer == (model->kind == CLARET_IMAGE_1D_BUFFER))
        return clr_fail(CLARET_ERROR_VALUE, "an image1d_buffer_t needs a buffer, and no other "
                                            "kind of image takes one");
    model->ndim = shape.ndim;
    memcpy(model->shape, shape.dims, shape.ndim * sizeof *shape.dims);
    return CLARET_OK;
}

static claret_status measure_image(size_t *bytes, const claret_image *model,
                                   const claret_device *device)
{
    const clr_image_kind *kind = clr_image_kind_of(model->kind);
    *bytes = model->pixel_bytes;
    for (size_t axis = 0; axis < model->ndim; axis++) {
        int64_t extent = model->shape[axis];
        size_t most = 0;
        CLR_TRY(clr_check(
            clr_cl.GetDeviceInfo(device->id, kind->limits[axis], sizeof most, &most, NULL),
            "query a device"));
        if (extent < 1 || (size_t)extent > most)
            return clr_fail(extent < 1 ? CLARET_ERROR_VALUE : CLARET_ERROR_LIMIT,
                            "axis %zu of an %s on %s has 1 to %zu pixels, not %" PRId64, axis,
                            kind->type, device->capabilities.info.name, most, extent);
        if (__builtin_mul_overflow(*bytes, (size_t)extent, bytes)) *bytes = SIZE_MAX;
    }
    return CLARET_OK;
}

/* The fields of a description that the image's axes go to. */
static void find_extents(size_t *extents[3], cl_image_desc *description, claret_image_kind kind)
{
    size_t last = clr_image_kind_of(kind)->ndim - 1;
    extents[0] = &description->image_depth;
    if (last) extents[last - 1] = &description->image_height;
    extents[last] = &description->image_width;
    if (kind == CLARET_IMAGE_1D_ARRAY || kind == CLARET_IMAGE_2D_ARRAY)
        extents[0] = &description->image_array_size;
}

static claret_status share_buffer(claret_buffer **out, claret_buffer *buffer, claret_queue *queue,
                                  const clr_request *request)
{
    if (buffer->resource.context != queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "the buffer is from another context than the queue");
    CLR_TRY(clr_buffer_check_range(buffer, 0, request->bytes));
    if (buffer->origin)
        return clr_fail(CLARET_ERROR_VALUE, "an image cannot start within a buffer, at offset %zu",
                        buffer->origin);
    cl_image_desc description = *request->image;
    CLR_TRY(clr_settle(&buffer->resource, queue, true));
    CLR_TRY(clr_buffer_handle(&description.buffer, buffer->root));
    cl_mem_flags flags = request->access == CL_MEM_READ_WRITE ? 0 : request->access; /* inherit */
    cl_int code;
    cl_mem id =
        clr_cl.CreateImage(queue->context->id, flags, request->format, &description, NULL, &code);
    CLR_TRY(clr_check(code, "create an image over a buffer"));
    claret_status status = clr_buffer_wrap_range(out, buffer, 0, request->bytes, id);
    clr_cl.ReleaseMemObject(id);
    return status;
}

claret_status clr_image_create(claret_image **out, claret_queue *queue, claret_image_format format,
                               claret_shape shape, const claret_image_options *options)
{
    claret_image model = {.format = format};
    clr_pixel pixel;
    CLR_TRY(choose_kind(&model, shape, options));
    CLR_TRY(clr_check_format(queue->context, format, model.kind, options->access));
    CLR_TRY(clr_pixel_of(&pixel, format));
    model.pixel_bytes = pixel.bytes;

    cl_image_desc description = {.image_type = clr_image_kind_of(model.kind)->id};
    clr_request request = {.image = &description,
                           .format = &(cl_image_format){format.channels, format.type}};
    CLR_TRY(clr_access_flag(&request.access, options->access));
    CLR_TRY(measure_image(&request.bytes, &model, queue->device));
    size_t *extents[3];
    find_extents(extents, &description, model.kind);
    for (size_t axis = 0; axis < model.ndim; axis++)
        *extents[axis] = (size_t)model.shape[axis];
    CLR_TRY(options->buffer ? share_buffer(&model.memory, options->buffer, queue, &request)
                            : clr_buffer_allocate(&model.memory, queue, &request));
    return adopt_image(out, &model);
}

static claret_status ask_kind(claret_image *model, cl_mem id)
{
    cl_mem_object_type type;
    CLR_TRY(clr_check(clr_cl.GetMemObjectInfo(id, CL_MEM_TYPE, sizeof type, &type, NULL),
                      "query the image"));
    for (model->kind = CLARET_IMAGE_1D; clr_image_kind_of(model->kind); model->kind++)
        if (clr_image_kind_of(model->kind)->id == type) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "the cl_mem is a buffer or a pipe, not an image");
}

static claret_status ask_pixels(claret_image *model, cl_mem id)
{
    cl_image_format format;
    cl_image_desc description = {0};
    const struct {
        cl_image_info key;
        size_t size;
        void *value;
    } queries[] = {{CL_IMAGE_FORMAT, sizeof format, &format},
                   {CL_IMAGE_WIDTH, sizeof(size_t), &description.image_width},
                   {CL_IMAGE_HEIGHT, sizeof(size_t), &description.image_height},
                   {CL_IMAGE_DEPTH, sizeof(size_t), &description.image_depth},
                   {CL_IMAGE_ARRAY_SIZE, sizeof(size_t), &description.image_array_size}};
    for (size_t i = 0; i < CLR_COUNT(queries); i++)
        CLR_TRY(clr_check(
            clr_cl.GetImageInfo(id, queries[i].key, queries[i].size, queries[i].value, NULL),
            "query the image"));
    model->format = (claret_image_format){(claret_channels)format.image_channel_order,
                                          (claret_channel_type)format.image_channel_data_type};
    clr_pixel pixel;
    CLR_TRY(clr_pixel_of(&pixel, model->format));
    model->pixel_bytes = pixel.bytes;
    model->ndim = clr_image_kind_of(model->kind)->ndim;
    size_t *extents[3];
    find_extents(extents, &description, model->kind);
    for (size_t axis = 0; axis < model->ndim; axis++)
        model->shape[axis] = (int64_t)*extents[axis];
    return CLARET_OK;
}

static claret_status wrap_memory(claret_buffer **out, cl_mem id)
{
    cl_mem shared_id;
    CLR_TRY(clr_check(
        clr_cl.GetMemObjectInfo(id, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &shared_id, NULL),
        "query the image"));
    if (!shared_id) return clr_buffer_wrap_root(out, id);
    claret_buffer *shared;
    CLR_TRY(claret_buffer_wrap(&shared, shared_id));
    claret_status status = clr_buffer_wrap_range(out, shared, 0, shared->bytes, id);
    claret_buffer_release(shared);
    return status;
}

claret_status claret_image_wrap(claret_image **out, cl_mem image)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(image);
    CLR_TRY(clr_opencl_load());
    claret_image model = {0};
    CLR_TRY(ask_kind(&model, image));
    CLR_TRY(ask_pixels(&model, image));
    CLR_TRY(wrap_memory(&model.memory, image));
    return adopt_image(out, &model);
}

claret_status claret_image_cl(cl_mem *out, claret_image *image, claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(image);
    return claret_buffer_cl(out, image->memory, queue);
}

claret_image *claret_image_retain(claret_image *image)
{
    if (image) clr_refs_add(&image->refs);
    return image;
}

void claret_image_release(claret_image *image)
{
    if (!image || !clr_refs_drop(&image->refs)) return;
    claret_buffer_release(image->memory);
    free(image);
}

claret_status claret_image_get_info(claret_image_info *info, const claret_image *image)
{
    CLR_REQUIRE(info);
    CLR_REQUIRE(image);
    CLR_TRY(clr_check_fork());
    claret_image_info ours = {.context = image->memory->resource.context,
                              .kind = image->kind,
                              .format = image->format,
                              .access = clr_access_of(image->memory->resource.flags),
                              .shape = {image->ndim, image->shape},
                              .pixel_bytes = image->pixel_bytes,
                              .buffer = image->memory->parent,
                              .references = image->refs,
                              .mappings = clr_buffer_mapping_count(image->memory)};
    return clr_results_write(info, &ours, sizeof ours);
}

claret_status claret_image_on_free(claret_image *image, claret_free_callback *callback, void *user)
{
    CLR_REQUIRE(image);
    return claret_buffer_on_free(image->memory, callback, user);
}

claret_status clr_image_check_parameter(const claret_image *image, const char *type, bool writes)
{
    /* A typedef hides the kind, and is taken on trust. */
    for (claret_image_kind kind = CLARET_IMAGE_1D; clr_image_kind_of(kind); kind++)
        if (kind != image->kind && strstr(type, clr_image_kind_of(kind)->type))
            return clr_fail(CLARET_ERROR_TYPE, "the image is an %s",
                            clr_image_kind_of(image->kind)->type);
    if (image->memory->resource.flags & (writes ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return clr_fail(CLARET_ERROR_VALUE, "kernels may only %s this image",
                        writes ? "read" : "write");
    return CLARET_OK;
}
