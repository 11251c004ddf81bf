/* The Image class, for OpenCL's images. Shapes and origins are in NumPy's order, with x last. */
#include "array/array.h"
#include "memory/buffers.h"
#include "memory/host_memory.h"

static claret_image_info image_info(const claret_image *image)
{
    claret_image_info info = {.size = sizeof info};
    return image && !claret_image_get_info(&info, image) ? info : (claret_image_info){0};
}

static claret_context *context_of(void *image)
{
    return image_info(image).context;
}

PY_WRAPPER(image)
PY_CLASS(image, .name = "claret.Image", .wanted = "an Image", .wrap = wrap_image,
         .context = context_of);

static const char *const kinds[] = {"1d", "2d", "3d", "1d_array", "2d_array", "1d_buffer", NULL};

static claret_image_kind image_kind_argument(py_call *call, PyObject *object,
                                             claret_image_kind fallback)
{
    return py_given(object) ? (claret_image_kind)(CLARET_IMAGE_1D + py_choice(call, object, kinds))
                            : fallback;
}

static PyObject *kind_name(claret_image_kind kind)
{
    return Py_BuildValue("s", kind ? kinds[kind - CLARET_IMAGE_1D] : NULL);
}

static claret_channels channels_of(py_call *call, PyObject *object)
{
    const char *names[CLARET_CHANNELS_ABGR - CLARET_CHANNELS_R + 2] = {0};
    claret_channels values[PY_COUNT(names)];
    size_t count = 0;
    for (claret_channels value = CLARET_CHANNELS_R; value <= CLARET_CHANNELS_ABGR; value++)
        if ((names[count] = claret_channels_name(value))) values[count++] = value;
    return values[py_choice(call, object, names)];
}

static claret_channel_type channel_type_of(py_call *call, PyObject *object)
{
    if (!py_given(object)) return CLARET_CHANNEL_F32;
    const char *names[CLARET_CHANNEL_F32 - CLARET_CHANNEL_SNORM8 + 2] = {0};
    for (size_t i = 0; i + 1 < PY_COUNT(names); i++)
        names[i] = claret_channel_type_name(CLARET_CHANNEL_SNORM8 + i);
    claret_dtype dtype = PyUnicode_Check(object) ? 0 : py_dtype(call, object, 0);
    if (dtype) object = py_hold_object(call, PyUnicode_FromString(claret_dtype_name(dtype)));
    return CLARET_CHANNEL_SNORM8 + py_choice(call, object, names);
}

#define PARAMETERS                                                                                 \
    "shape, channels='R', type='float32', *, kind=None, access='rw', buffer=None, queue=None"

PY_CONSTRUCTOR(Image, PARAMETERS)
{
    claret_shape shape = py_shape(call, ARG(1));
    claret_image_format format = {channels_of(call, ARG(2)), channel_type_of(call, ARG(3))};
    claret_image_options options = {sizeof options, .kind = image_kind_argument(call, ARG(4), 0),
                                    .access = py_access(call, ARG(5))};
    if (py_given(ARG(6))) options.buffer = py_unwrap_on(call, &py_buffer_class, ARG(6), NULL);
    claret_queue *queue = py_queue(call, ARG(7));
    claret_image *image;
    if (!PY_RUN(call, claret_image_create(&image, queue, format, shape, &options))) return NULL;
    return py_adopt(call, &py_image_class, ARG(0), image);
}

static void read_per_axis(py_call *call, int64_t *out, size_t ndim, PyObject *object)
{
    if (!py_given(object)) return;
    claret_shape given = py_shape(call, object);
    if (given.ndim != ndim)
        py_fail(call, PyExc_ValueError, "%R does not have the image's %zu axes", object, ndim);
    for (size_t i = 0; i < ndim && !call->failed; i++)
        out[i] = given.dims[i];
}

/* The default shape is all that follows the origin. */
static claret_region region_of(py_call *call, const claret_image *image, PyObject *origin,
                               PyObject *shape)
{
    claret_region region = {0};
    claret_shape whole = image_info(image).shape;
    read_per_axis(call, region.origin, whole.ndim, origin);
    for (size_t i = 0; i < whole.ndim; i++)
        region.shape[i] = whole.dims[i] - Py_MAX(0, Py_MIN(region.origin[i], whole.dims[i]));
    read_per_axis(call, region.shape, whole.ndim, shape);
    return region;
}

/* The region that an array's leading axes cover. */
static claret_region region_for(py_call *call, const claret_image *image, PyObject *origin,
                                claret_shape shape)
{
    claret_region region = region_of(call, image, origin, NULL);
    size_t ndim = image_info(image).shape.ndim;
    if (shape.ndim != ndim && shape.ndim != ndim + 1)
        py_fail(call, PyExc_ValueError, "an array of %zu axes does not suit an image of %zu",
                shape.ndim, ndim);
    for (size_t i = 0; i < ndim && !call->failed; i++)
        region.shape[i] = shape.dims[i];
    return region;
}

typedef struct pixel {
    claret_dtype whole, channel;
    int64_t channels;
} pixel;

static pixel pixel_of(py_call *call, const claret_image *image)
{
    claret_dtype whole;
    if (!PY_CHECK(call, claret_image_format_dtype(&whole, image_info(image).format)))
        return (pixel){0};
    const claret_field *first = claret_dtype_field(whole, 0);
    return first ? (pixel){whole, first->dtype, (int64_t)claret_dtype_field_count(whole)}
                 : (pixel){whole, whole, 1};
}

/* Checks that each of the host's elements is a pixel, or else that its last axis holds a pixel's
 * channels side by side. */
static void check_pixels(py_call *call, const claret_image *image, PyObject *host,
                         const Py_buffer *view)
{
    pixel wanted = pixel_of(call, image);
    if (call->failed) return;
    PyObject *dtype = py_hold_object(call, PyObject_GetAttrString(host, "dtype"));
    claret_dtype given = py_dtype(call, dtype, 0);
    const claret_field *first = claret_dtype_field(given, 0);
    size_t ndim = image_info(image).shape.ndim;
    bool has_axis = (size_t)view->ndim > ndim;
    if ((first ? first->dtype : py_number_dtype(dtype)) != wanted.channel)
        py_fail(call, PyExc_TypeError, "the image's channels are %s, not %S",
                claret_dtype_name(wanted.channel), dtype);
    else if ((size_t)(view->itemsize * (has_axis ? view->shape[ndim] : 1)) !=
             claret_dtype_size(wanted.whole))
        py_fail(call, PyExc_ValueError, "a pixel has %d channels", (int)wanted.channels);
    else if (has_axis && view->shape[ndim] > 1 && view->strides[ndim] != view->itemsize)
        py_fail(call, PyExc_ValueError, "a pixel's channels must lie side by side on the host");
}

static PyObject *transfer_host_pixels(py_call *call, claret_image *image, PyObject *host,
                                      PyObject *origin, py_command *command, bool to_host)
{
    if (!PyObject_TypeCheck(host, py.ndarray)) py_reject(call, host, "an Array or a NumPy array");
    PyObject *keeper;
    const Py_buffer *view = py_host_view(call, &keeper, host, to_host ? PyBUF_WRITABLE : 0);
    if (!view) return NULL;
    claret_shape shape = {(size_t)view->ndim, (const int64_t *)view->shape};
    claret_region region = region_for(call, image, origin, shape);
    check_pixels(call, image, host, view);
    const int64_t *steps = (const int64_t *)view->strides;
    claret_queue *queue = call->queue;
    const claret_transfer_options *options = &command->transfer;
    (void)PY_RUN(call, to_host
                           ? claret_image_read(image, queue, &region, view->buf, steps, options)
                           : claret_image_write(image, queue, &region, view->buf, steps, options));
    return py_transfer_result(call, command, keeper);
}

static PyObject *transfer_pixels(py_call *call, bool from_image)
{
    claret_image *image = py_unwrap_on(call, &py_image_class, ARG(0), ARG(3));
    py_command command;
    py_command_read(call, &command, ARG(4), ARG(5), ARG(6));
    if (!py_is_array(ARG(1)))
        return transfer_host_pixels(call, image, ARG(1), ARG(2), &command, from_image);
    claret_array *array = py_array_handle(call, ARG(1));
    if (py_given(ARG(3)) && PY_CHECK(call, claret_array_with_queue(&array, array, call->queue)))
        py_hold_array(call, array);
    if (call->failed) return NULL;
    claret_region region = region_for(call, image, ARG(2), claret_array_shape(array));
    (void)PY_RUN(call, from_image
                           ? claret_image_copy_to_array(image, &region, array, &command.options)
                           : claret_image_copy_from_array(image, &region, array, &command.options));
    return py_command_result(call, &command);
}

PY_DEFINE(write, "self, data, /, origin=None, *, queue=None, after=None, event=False, wait=True",
          "Copies pixels from `data`, an Array or a NumPy array.")
{
    return transfer_pixels(call, false);
}

PY_DEFINE(read, "self, out, /, origin=None, *, queue=None, after=None, event=False, wait=True",
          "Fills `out`, an Array or a NumPy array, with pixels.")
{
    return transfer_pixels(call, true);
}

PY_DEFINE(get, "self, /", "A new NumPy array of the pixels; several channels add a last axis.")
{
    claret_image *image = py_unwrap_on(call, &py_image_class, ARG(0), NULL);
    pixel own = pixel_of(call, image);
    if (call->failed) return NULL;
    claret_shape shape = image_info(image).shape;
    int64_t dims[4];
    uint64_t bytes = image_info(image).pixel_bytes;
    for (size_t i = 0; i < shape.ndim; i++)
        bytes *= (uint64_t)(dims[i] = shape.dims[i]);
    dims[shape.ndim] = own.channels;
    if (!PY_RUN(call, claret_host_make_room(bytes))) return NULL;
    PyObject *host = py_hold_object(
        call, PyObject_CallMethod(py.numpy, "empty", "NN",
                                  py_from_integers(dims, shape.ndim + (own.channels > 1)),
                                  py_from_dtype(own.channel)));
    const Py_buffer *view = host ? py_buffer_view(call, host, PyBUF_WRITABLE) : NULL;
    if (!view) return NULL;
    return PY_RUN(call, claret_image_read(image, call->queue, NULL, view->buf, NULL, NULL))
               ? Py_NewRef(host)
               : NULL;
}

PY_DEFINE(copy_from,
          "self, source, /, origin=None, source_origin=None, shape=None, *, queue=None, "
          "after=None, event=False",
          "Copies a region of this `shape` from `source_origin` in the Image `source`.\n\n"
          "The two must have one format. The regions may overlap.")
{
    claret_image *target = py_unwrap_on(call, &py_image_class, ARG(0), ARG(5));
    claret_image *source = py_unwrap(call, &py_image_class, ARG(1));
    claret_region from = region_of(call, source, ARG(3), ARG(4));
    claret_region to = region_of(call, target, ARG(2), NULL);
    /* The axes line up from the last, and those that the source lacks have one pixel. */
    for (size_t i = image_info(target).shape.ndim, j = image_info(source).shape.ndim; i-- > 0;)
        to.shape[i] = j ? from.shape[--j] : 1;
    py_command command;
    py_command_read(call, &command, ARG(6), ARG(7), NULL);
    (void)PY_RUN(call,
                 claret_image_copy(target, call->queue, &to, source, &from, &command.options));
    return py_command_result(call, &command);
}

PY_DEFINE(fill, "self, color, /, origin=None, shape=None, *, queue=None, after=None, event=False",
          "Sets the pixels of a region of this `shape`, or all, to `color`.\n\n"
          "That is one number, or red, green, blue and alpha as a kernel writes them.")
{
    claret_image *image = py_unwrap_on(call, &py_image_class, ARG(0), ARG(4));
    bool is_one = !PySequence_Check(ARG(1));
    py_list parts = is_one ? (py_list){1, &ARG(1)} : py_items(call, ARG(1));
    if (!is_one && parts.count != 4) py_fail(call, PyExc_ValueError, "a color has four numbers");
    double color[4] = {0};
    for (size_t i = 0; i < 4 && !call->failed; i++)
        color[i] = py_real(call, parts.items[is_one ? 0 : i], 0);
    claret_region region = region_of(call, image, ARG(2), ARG(3));
    py_command command;
    py_command_read(call, &command, ARG(5), ARG(6), NULL);
    (void)PY_RUN(call, claret_image_fill(image, call->queue, &region, color, &command.options));
    return py_command_result(call, &command);
}

PY_DEFINE(map,
          "self, /, access='rw', origin=None, shape=None, *, copy=None, queue=None, after=None, "
          "event=False",
          "Lends a region of this `shape`, or all, to the host: `with image.map('r') as host:`.\n\n"
          "`access` and `copy` are as for `Array.map`.")
{
    claret_image *image = py_unwrap_on(call, &py_image_class, ARG(0), ARG(5));
    claret_access access = py_access(call, ARG(1));
    claret_region region = region_of(call, image, ARG(2), ARG(3));
    py_command command;
    py_command_read(call, &command, ARG(6), ARG(7), NULL);
    claret_mapping *mapping;
    if (!PY_RUN(call,
                claret_image_map(&mapping, image, call->queue, &region, access, &command.options)))
        return NULL;
    return py_from_mapping(call, mapping, NULL, &command, ARG(4));
}

static PyObject *format_at(const void *formats, size_t index)
{
    claret_image_format format = ((const claret_image_format *)formats)[index];
    return Py_BuildValue("(ss)", claret_channels_name(format.channels),
                         claret_channel_type_name(format.type));
}

PY_DEFINE(image_formats, "kind='2d', access='rw', *, context=None",
          "The (channels, type) pairs that a `context` has for this `kind` and `access` of Image.")
{
    claret_image_kind kind = image_kind_argument(call, ARG(0), CLARET_IMAGE_2D);
    claret_access access = py_access(call, ARG(1));
    claret_context *context = py_context(call, ARG(2));
    claret_image_format *formats;
    size_t count;
    if (!PY_RUN(call, claret_image_formats(&formats, &count, context, kind, access))) return NULL;
    PyObject *all = py_tuple_of(count, format_at, formats);
    claret_free(formats);
    return all;
}

static PyObject *raw_of(py_call *call, claret_image *image)
{
    cl_mem raw;
    return PY_RUN(call, claret_image_cl(&raw, image, call->queue)) ? PyLong_FromVoidPtr(raw) : NULL;
}

static PyObject *pixel_dtype(py_call *call, const claret_image *image)
{
    claret_dtype dtype = pixel_of(call, image).whole;
    return dtype ? py_from_dtype(dtype) : NULL;
}

PY_GETTER(shape, image, py_from_integers(image_info(x).shape.dims, image_info(x).shape.ndim))
PY_GETTER(kind, image, kind_name(image_info(x).kind))
PY_GETTER(channels, image, Py_BuildValue("s", claret_channels_name(image_info(x).format.channels)))
PY_GETTER(type, image, Py_BuildValue("s", claret_channel_type_name(image_info(x).format.type)))
PY_GETTER(dtype, image, pixel_dtype(call, x))
PY_GETTER(access, image, py_from_access(image_info(x).access))
PY_GETTER(buffer, image, py_wrap(call, &py_buffer_class, image_info(x).buffer))
PY_GETTER(context, image, py_wrap(call, &py_context_class, context_of(x)))
PY_GETTER(queue, image, py_from_queue(call->queue))
PY_GETTER(handle, image, raw_of(call, x))

PY_PART(images)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(shape, "The size in pixels, with x last."),
        PY_PROPERTY(kind, "One of '1d', '2d', '3d', '1d_array', '2d_array' and '1d_buffer'."),
        PY_PROPERTY(channels, "The channels in their order, such as 'RGBA'."),
        PY_PROPERTY(type, "How a channel is stored, such as 'float32' or 'unorm8'."),
        PY_PROPERTY(dtype, "The dtype of a pixel as it is stored."),
        PY_PROPERTY(access, "What kernels may do with it: 'rw', 'r' or 'w'."),
        PY_PROPERTY(buffer, "The Buffer whose memory it shares, or None."),
        PY_PROPERTY(context, "The Context that owns the memory."),
        PY_PROPERTY(queue, "Where its commands run, unless they name another."),
        PY_PROPERTY(handle, "OpenCL's `cl_mem`, for your next commands on its queue."),
        {0},
    };
    return py_add_class(&py_image_class,
                        PY_SLOTS({Py_tp_doc,
                                  "Image(" PARAMETERS ")\n"
                                  "--\n\n"
                                  "An OpenCL image: pixels that kernels read through a Sampler.\n\n"
                                  "`shape` is in NumPy's order, with x last. `channels`, such as "
                                  "'R' or 'RGBA', and\n"
                                  "`type`, such as 'float32' or 'unorm8', are a pair from "
                                  "`image_formats`. `kind`\n"
                                  "is needed only for an array of images, such as '2d_array'. "
                                  "`access` says what\n"
                                  "kernels may do: 'rw', 'r' or 'w'. The image shares the memory "
                                  "of a `buffer`, if\n"
                                  "one is given.\n\n"
                                  "Its commands take `queue`, `after`, `event` and `wait` as a "
                                  "Buffer's do. They\n"
                                  "work on the region that starts at the pixel `origin`."},
                                 {Py_tp_new, Image_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_image_class.type, &write_def, &read_def, &get_def, &copy_from_def,
                      &fill_def, &map_def) &&
           py_add_release(&py_image_class) && PY_FUNCTIONS(&image_formats_def);
}
