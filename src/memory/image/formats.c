/* The kinds and formats of images, and which of them a context has. */
#include "base/alloc.h"
#include "memory/image/image.h"

#include <string.h>

_Static_assert(CLARET_CHANNELS_LUMINANCE == CL_LUMINANCE && CLARET_CHANNELS_DEPTH == CL_DEPTH &&
                   CLARET_CHANNELS_ABGR == CL_ABGR && CLARET_CHANNEL_F32 == CL_FLOAT,
               "formats go to the driver as they are");

#define WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH
#define HEIGHT CL_DEVICE_IMAGE2D_MAX_HEIGHT
#define LAYERS CL_DEVICE_IMAGE_MAX_ARRAY_SIZE

static const clr_image_kind kinds[] = {
    {"image1d_t", 1, CL_MEM_OBJECT_IMAGE1D, {WIDTH}},
    {"image2d_t", 2, CL_MEM_OBJECT_IMAGE2D, {HEIGHT, WIDTH}},
    {"image3d_t",
     3,
     CL_MEM_OBJECT_IMAGE3D,
     {CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH}},
    {"image1d_array_t", 2, CL_MEM_OBJECT_IMAGE1D_ARRAY, {LAYERS, WIDTH}},
    {"image2d_array_t", 3, CL_MEM_OBJECT_IMAGE2D_ARRAY, {LAYERS, HEIGHT, WIDTH}},
    {"image1d_buffer_t", 1, CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}},
};

static const struct order {
    claret_channels channels;
    const char *name, *fields;
} orders[] = {
    {CLARET_CHANNELS_R, "R", "r"},
    {CLARET_CHANNELS_A, "A", "a"},
    {CLARET_CHANNELS_RG, "RG", "rg"},
    {CLARET_CHANNELS_RA, "RA", "ra"},
    {CLARET_CHANNELS_RGB, "RGB", "r"},
    {CLARET_CHANNELS_RGBA, "RGBA", "rgba"},
    {CLARET_CHANNELS_BGRA, "BGRA", "bgra"},
    {CLARET_CHANNELS_ARGB, "ARGB", "argb"},
    {CLARET_CHANNELS_ABGR, "ABGR", "abgr"},
    {CLARET_CHANNELS_SRGBA, "sRGBA", "rgba"},
    {CLARET_CHANNELS_SBGRA, "sBGRA", "bgra"},
    {CLARET_CHANNELS_INTENSITY, "INTENSITY", "r"},
    {CLARET_CHANNELS_LUMINANCE, "LUMINANCE", "r"},
    {CLARET_CHANNELS_DEPTH, "DEPTH", "r"},
};

/* In the order of claret_channel_type. */
static const struct type {
    const char *name;
    claret_dtype dtype;
    size_t bytes;
} types[] = {
    {"snorm8", CLARET_I8, 1},       {"snorm16", CLARET_I16, 2},  {"unorm8", CLARET_U8, 1},
    {"unorm16", CLARET_U16, 2},     {"unorm565", CLARET_U16, 2}, {"unorm555", CLARET_U16, 2},
    {"unorm101010", CLARET_U32, 4}, {"int8", CLARET_I8, 1},      {"int16", CLARET_I16, 2},
    {"int32", CLARET_I32, 4},       {"uint8", CLARET_U8, 1},     {"uint16", CLARET_U16, 2},
    {"uint32", CLARET_U32, 4},      {"float16", CLARET_F16, 2},  {"float32", CLARET_F32, 4},
};

const clr_image_kind *clr_image_kind_of(claret_image_kind kind)
{
    unsigned index = (unsigned)kind - CLARET_IMAGE_1D;
    return index < CLR_COUNT(kinds) ? &kinds[index] : NULL;
}

static const struct order *order_of(claret_channels channels)
{
    for (size_t i = 0; i < CLR_COUNT(orders); i++)
        if (orders[i].channels == channels) return &orders[i];
    return NULL;
}

static const struct type *find_channel_type(claret_channel_type type)
{
    unsigned index = (unsigned)type - CLARET_CHANNEL_SNORM8;
    return index < CLR_COUNT(types) ? &types[index] : NULL;
}

const char *claret_channels_name(claret_channels channels)
{
    const struct order *order = order_of(channels);
    return order ? order->name : NULL;
}

const char *claret_channel_type_name(claret_channel_type type)
{
    const struct type *known = find_channel_type(type);
    return known ? known->name : NULL;
}

static bool is_format(claret_image_format format)
{
    bool packed = format.type >= CLARET_CHANNEL_UNORM565 && format.type < CLARET_CHANNEL_I8;
    return order_of(format.channels) && find_channel_type(format.type) &&
           packed == (format.channels == CLARET_CHANNELS_RGB);
}

static void record_format(claret_image_format format, const char *verdict)
{
    const char *channels = claret_channels_name(format.channels);
    const char *type = claret_channel_type_name(format.type);
    if (channels && type)
        clr_error_record("%s %s %s", channels, type, verdict);
    else
        clr_error_record("(0x%X, 0x%X) %s", format.channels, format.type, verdict);
}

claret_status clr_pixel_of(clr_pixel *out, claret_image_format format)
{
    if (!is_format(format)) {
        record_format(format, "is not an image format that Claret knows");
        return CLARET_ERROR_VALUE;
    }
    const char *fields = order_of(format.channels)->fields;
    const struct type *type = find_channel_type(format.type);
    *out = (clr_pixel){fields, strlen(fields), type->dtype, strlen(fields) * type->bytes,
                       format.type >= CLARET_CHANNEL_I8 && format.type <= CLARET_CHANNEL_U32};
    return CLARET_OK;
}

claret_status clr_check_images(const claret_context *context)
{
    CLR_TRY(clr_check_fork());
    for (size_t i = 0; i < context->device_count; i++)
        if (context->devices[i]->capabilities.info.images) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s has no images",
                    context->devices[0]->capabilities.info.name);
}

static int compare_formats(const void *first, const void *second)
{
    const claret_image_format *a = first, *b = second;
    return a->channels != b->channels ? (int)a->channels - (int)b->channels
                                      : (int)a->type - (int)b->type;
}

/* Leaves out the formats of vendors' extensions. */
static size_t keep_known(claret_image_format *out, const cl_image_format *formats, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        out[kept] = (claret_image_format){(claret_channels)formats[i].image_channel_order,
                                          (claret_channel_type)formats[i].image_channel_data_type};
        kept += is_format(out[kept]);
    }
    qsort(out, kept, sizeof *out, compare_formats);
    return kept;
}

claret_status claret_image_formats(claret_image_format **out, size_t *count,
                                   claret_context *context, claret_image_kind kind,
                                   claret_access access)
{
    static const char action[] = "list the image formats";
    CLR_OUTPUT(out);
    CLR_OUTPUT(count);
    CLR_REQUIRE(context);
    const clr_image_kind *known = clr_image_kind_of(kind);
    if (!known) return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of image", (int)kind);
    cl_mem_flags flags;
    CLR_TRY(clr_access_flag(&flags, access));
    CLR_TRY(clr_check_images(context));
    cl_uint listed = 0;
    CLR_TRY(clr_check(
        clr_cl.GetSupportedImageFormats(context->id, flags, known->id, 0, NULL, &listed), action));
    if (!listed) return CLARET_OK;
    cl_image_format *theirs = clr_alloc_zeroed(listed, sizeof *theirs);
    if (!theirs) return CLARET_ERROR_MEMORY;
    claret_status status = clr_check(
        clr_cl.GetSupportedImageFormats(context->id, flags, known->id, listed, theirs, NULL),
        action);
    if (!status) *out = clr_alloc_zeroed(listed, sizeof **out);
    if (*out) *count = keep_known(*out, theirs, listed);
    free(theirs);
    return status || *out ? status : CLARET_ERROR_MEMORY;
}

static void append_formats(const claret_image_format *formats, size_t count)
{
    if (!count) clr_error_append("none");
    for (size_t i = 0; i < count; i++) {
        if (!i || formats[i].channels != formats[i - 1].channels)
            clr_error_append("%s%s", i ? "; " : "", claret_channels_name(formats[i].channels));
        clr_error_append(" %s", claret_channel_type_name(formats[i].type));
    }
}

claret_status clr_check_format(claret_context *context, claret_image_format format,
                               claret_image_kind kind, claret_access access)
{
    claret_image_format *formats;
    size_t count;
    CLR_TRY(claret_image_formats(&formats, &count, context, kind, access));
    bool found = count && is_format(format) &&
                 bsearch(&format, formats, count, sizeof format, compare_formats);
    if (!found) {
        record_format(format, "is not among the formats of");
        clr_error_append(" an %s on %s, which are: ", clr_image_kind_of(kind)->type,
                         context->devices[0]->capabilities.info.name);
        append_formats(formats, count);
    }
    free(formats);
    return found ? CLARET_OK : CLARET_ERROR_UNSUPPORTED;
}
