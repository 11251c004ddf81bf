/* Pixels from the host and to it: creation, reads, writes and fills. */
#include "array/array.h"
#include "base/options.h"
#include "ops/transfer/host_layout.h"
#include "ops/transfer/image_region.h"

#include <math.h>

/* Whether the driver can take the host's layout as pitches. */
static bool find_pitches(clr_place *place, const clr_layout *layout, claret_image_kind kind,
                         const claret_device *device)
{
    if (clr_layout_is_dense(layout, NULL)) return true;
    if (layout->ndim == 1 ||
        (kind == CLARET_IMAGE_1D_ARRAY && device->command_quirks.ambiguous_layer_pitch))
        return false;
    int x = layout->ndim - 1;
    int64_t row = layout->strides[x - 1], slice = x > 1 ? layout->strides[0] : 0;
    if (layout->strides[x] != layout->item || row < layout->shape[x] * layout->item ||
        row % layout->item)
        return false;
    bool has_slices = x > 1 && layout->shape[0] > 1;
    if (has_slices && (slice / row < layout->shape[1] || slice % row)) return false;
    place->row_pitch = (size_t)row;
    place->slice_pitch = has_slices ? (size_t)slice : 0;
    return true;
}

static claret_status move_through_array(const clr_patch *patch, claret_queue *queue, void *host,
                                        const int64_t *strides, bool to_image,
                                        const claret_transfer_options *options)
{
    claret_dtype dtype;
    claret_array *dense;
    CLR_TRY(clr_check_unmapped_early((clr_access){&patch->image->memory->resource, to_image},
                                     "transfer pixels"));
    CLR_TRY(claret_image_format_dtype(&dtype, patch->image->format));
    CLR_TRY(clr_array_allocate(&dense, queue, dtype, clr_patch_shape(patch), NULL));
    clr_place place = {.buffer = dense->buffer};
    claret_transfer_options first = clr_options_before_last(options);
    first.no_wait = options->no_wait;
    claret_status status = to_image ? claret_array_write(dense, host, strides, &first)
                                    : clr_patch_transfer(patch, queue, &place, false, &first);
    if (!status)
        status = to_image ? clr_patch_transfer(patch, queue, &place, true, options)
                          : claret_array_read(dense, host, strides, options);
    claret_array_release(dense);
    return status;
}

static claret_status transfer_pixels(claret_image *image, claret_queue *queue,
                                     const claret_region *region, void *host,
                                     const int64_t *strides, bool to_image,
                                     const claret_transfer_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    if (!image || !queue)
        return clr_fail(CLARET_ERROR_VALUE, "the %s is NULL", image ? "queue" : "image");
    clr_patch patch;
    CLR_TRY(clr_patch_checked(&patch, image, region));
    if (!clr_patch_bytes(&patch)) return clr_transfer_nothing(queue, &given);
    clr_layout layout;
    CLR_TRY(clr_host_layout(&layout, host, clr_patch_shape(&patch), (int64_t)image->pixel_bytes,
                            strides));
    clr_place place = {.host = host};
    if (find_pitches(&place, &layout, image->kind, queue->device))
        return clr_patch_transfer(&patch, queue, &place, to_image, &given);
    return move_through_array(&patch, queue, host, strides, to_image, &given);
}

claret_status claret_image_write(claret_image *image, claret_queue *queue,
                                 const claret_region *region, const void *host,
                                 const int64_t *strides, const claret_transfer_options *options)
{
    return transfer_pixels(image, queue, region, (void *)host, strides, true, options);
}

claret_status claret_image_read(claret_image *image, claret_queue *queue,
                                const claret_region *region, void *host, const int64_t *strides,
                                const claret_transfer_options *options)
{
    return transfer_pixels(image, queue, region, host, strides, false, options);
}

claret_status claret_image_create(claret_image **out, claret_queue *queue,
                                  claret_image_format format, claret_shape shape,
                                  const claret_image_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    claret_image_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(clr_image_create(out, queue, format, shape, &given));
    if (!given.data) return CLARET_OK;
    claret_status status = claret_image_write(*out, queue, NULL, given.data, given.strides, NULL);
    if (status) {
        claret_image_release(*out);
        *out = NULL;
    }
    return status;
}

/* A channel that the format lacks is ignored. */
static claret_status convert_channel(cl_uint *out, double value, char letter,
                                     const clr_pixel *pixel)
{
    if (!pixel->is_integer) {
        float narrow = (float)value;
        memcpy(out, &narrow, sizeof narrow);
        return CLARET_OK;
    }
    *out = 0;
    if (!strchr(pixel->fields, letter)) return CLARET_OK;
    double range = ldexp(1, 8 * (int)claret_dtype_size(pixel->channel));
    double lowest = clr_is_signed(pixel->channel) ? -range / 2 : 0;
    if (!(value >= lowest && value < lowest + range && value == floor(value)))
        return clr_fail(CLARET_ERROR_OVERFLOW,
                        "channel %c of the color is not a whole number that fits %s", letter,
                        claret_dtype_name(pixel->channel));
    *out = (cl_uint)(int64_t)value;
    return CLARET_OK;
}

claret_status claret_image_fill(claret_image *image, claret_queue *queue,
                                const claret_region *region, const double color[4],
                                const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(image);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(color);
    clr_patch patch;
    clr_pixel pixel;
    CLR_TRY(clr_patch_checked(&patch, image, region));
    CLR_TRY(clr_pixel_of(&pixel, image->format));
    cl_uint4 converted;
    for (int i = 0; i < 4; i++)
        CLR_TRY(convert_channel(&converted.s[i], color[i], "rgba"[i], &pixel));
    if (!clr_patch_bytes(&patch)) return clr_transfer_nothing(queue, &given);
    return clr_patch_fill(&patch, queue, &converted, &given);
}
