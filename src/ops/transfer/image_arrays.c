/* An image's pixels as a dtype, and copies between images and arrays. */
#include "ops/transfer/dense_copy.h"
#include "ops/transfer/image_region.h"

#include <stdio.h>

claret_status claret_image_format_dtype(claret_dtype *out, claret_image_format format)
{
    CLR_OUTPUT(out);
    clr_pixel pixel;
    CLR_TRY(clr_pixel_of(&pixel, format));
    if (pixel.count == 1) {
        *out = pixel.channel;
        return CLARET_OK;
    }
    char letters[4][2] = {{0}}, name[32];
    claret_field fields[4];
    for (size_t i = 0; i < pixel.count; i++) {
        letters[i][0] = pixel.fields[i];
        fields[i] = (claret_field){.name = letters[i], .dtype = pixel.channel};
    }
    snprintf(name, sizeof name, "%s_%s", pixel.fields, claret_dtype_name(pixel.channel));
    return claret_dtype_struct(out, name, fields, pixel.count);
}

static bool is_one_pixel(claret_dtype dtype, const clr_pixel *pixel)
{
    const clr_dtype_info *info = clr_dtype(dtype);
    if (info->size != pixel->bytes) return false;
    for (size_t i = 0; i < info->field_count; i++)
        if (info->fields[i].dtype != pixel->channel) return false;
    return info->field_count || dtype == pixel->channel;
}

static claret_status check_array(const clr_patch *patch, const claret_array *array)
{
    claret_image_format format = patch->image->format;
    clr_pixel pixel;
    CLR_TRY(clr_pixel_of(&pixel, format));
    claret_shape shape = claret_array_shape(array), wanted = clr_patch_shape(patch);
    if (array->dtype != pixel.channel && !is_one_pixel(array->dtype, &pixel))
        return clr_fail(CLARET_ERROR_TYPE, "an image of %s %s takes %s channels, not %s",
                        claret_channels_name(format.channels),
                        claret_channel_type_name(format.type), claret_dtype_name(pixel.channel),
                        claret_dtype_name(array->dtype));
    int64_t dims[4];
    memcpy(dims, patch->dims, sizeof patch->dims);
    if (array->dtype == pixel.channel && (pixel.count > 1 || shape.ndim > wanted.ndim)) {
        dims[wanted.ndim++] = (int64_t)pixel.count;
        wanted.dims = dims;
    }
    if (clr_shape_equal(shape, wanted)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "these pixels need a %s array of shape %s, not %s",
                    claret_dtype_name(array->dtype), clr_shape_format(wanted).text,
                    clr_shape_format(shape).text);
}

typedef struct image_side {
    clr_patch patch;
    bool to_image;
} image_side;

static claret_status copy_dense(const claret_array *dense, const void *details,
                                const claret_transfer_options *options)
{
    const image_side *side = details;
    clr_place place = {.buffer = dense->buffer, .offset = claret_array_offset(dense)};
    return clr_patch_transfer(&side->patch, dense->queue, &place, side->to_image, options);
}

static claret_status copy_array(claret_image *image, const claret_region *region,
                                const claret_array *array, bool to_image,
                                const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_copy_options_read(&given, options));
    if (!image || !array)
        return clr_fail(CLARET_ERROR_VALUE, "the %s is NULL", image ? "array" : "image");
    image_side side = {.to_image = to_image};
    CLR_TRY(clr_patch_checked(&side.patch, image, region));
    CLR_TRY(check_array(&side.patch, array));
    if (!to_image) CLR_TRY(clr_array_check_target(array, CLARET_SHAPE_0D));
    if (!clr_patch_bytes(&side.patch)) return clr_transfer_nothing(array->queue, &given);
    size_t start = array->buffer->origin + claret_array_offset(array);
    if (clr_layout_is_dense(&array->layout, NULL) && start % image->pixel_bytes == 0 &&
        array->buffer->root != image->memory->root)
        return copy_dense(array, &side, &given);
    return clr_transfer_by_dense_copy(array, NULL, !to_image, copy_dense, &side, &given);
}

claret_status claret_image_copy_from_array(claret_image *image, const claret_region *region,
                                           const claret_array *array,
                                           const claret_command_options *options)
{
    return copy_array(image, region, array, true, options);
}

claret_status claret_image_copy_to_array(claret_image *image, const claret_region *region,
                                         claret_array *array, const claret_command_options *options)
{
    return copy_array(image, region, array, false, options);
}

static claret_status copy_pixels_through_scratch(const clr_patch *target, claret_queue *queue,
                                                 const clr_patch *source,
                                                 const claret_transfer_options *options)
{
    clr_place scratch = {0};
    CLR_TRY(clr_queue_allocate(&scratch.buffer, queue, clr_patch_bytes(source)));
    claret_transfer_options first = clr_options_before_last(options);
    claret_status status = clr_patch_transfer(source, queue, &scratch, false, &first);
    if (!status) status = clr_patch_transfer(target, queue, &scratch, true, options);
    claret_buffer_release(scratch.buffer);
    return status;
}

static claret_status check_alike(const clr_patch *target, const clr_patch *source)
{
    claret_image_format to = target->image->format, from = source->image->format;
    if (to.channels != from.channels || to.type != from.type)
        return clr_fail(CLARET_ERROR_TYPE, "cannot copy an image of %s %s to one of %s %s",
                        claret_channels_name(from.channels), claret_channel_type_name(from.type),
                        claret_channels_name(to.channels), claret_channel_type_name(to.type));
    if (memcmp(target->box.extent, source->box.extent, sizeof target->box.extent) != 0)
        return clr_fail(CLARET_ERROR_VALUE, "cannot copy pixels of shape %s to a region of %s",
                        clr_shape_format(clr_patch_shape(source)).text,
                        clr_shape_format(clr_patch_shape(target)).text);
    return CLARET_OK;
}

claret_status claret_image_copy(claret_image *target, claret_queue *queue,
                                const claret_region *target_region, claret_image *source,
                                const claret_region *source_region,
                                const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(target);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(source);
    clr_patch to, from;
    CLR_TRY(clr_patch_checked(&to, target, target_region));
    CLR_TRY(clr_patch_checked(&from, source, source_region));
    CLR_TRY(check_alike(&to, &from));
    if (!clr_patch_bytes(&to)) return clr_transfer_nothing(queue, &given);
    /* Drivers refuse overlap, and need not copy between rows and layers. */
    if (target->memory->root == source->memory->root || target->kind != source->kind ||
        clr_image_moves_as_bytes(target, queue))
        return copy_pixels_through_scratch(&to, queue, &from, &given);
    return clr_patch_copy(&to, queue, &from, &given);
}
