/* The Buffer class, which is plain bytes of device memory, and Arrays over a buffer. */
#include "memory/buffers.h"

#include "array/array.h"
#include "core/callbacks.h"
#include "memory/host_memory.h"

static claret_context *context_of(void *buffer)
{
    return claret_buffer_context(buffer);
}

PY_WRAPPER(buffer)
PY_CLASS(buffer, .name = "claret.Buffer", .wanted = "a Buffer", .wrap = wrap_buffer,
         .context = context_of);

static const char *const accesses[] = {"rw", "r", "w", "overwrite", NULL};
static const char *const kinds[] = {"device", "pinned", "host", "shared", "shared_fine", NULL};

claret_access py_access(py_call *call, PyObject *object)
{
    return (claret_access)py_choice(call, object, accesses);
}

PyObject *py_from_access(claret_access access)
{
    return PyUnicode_FromString(accesses[access]);
}

/* A buffer of the kind "host" is the data's own memory, so it pins that until it is freed. */
static bool keep_host(py_call *call, claret_buffer *buffer, PyObject *keeper)
{
    if (PY_CHECK(call, claret_buffer_on_free(buffer, py_decref_on_any_thread, keeper)))
        return Py_XNewRef(keeper);
    claret_buffer_release(buffer);
    return false;
}

PY_CONSTRUCTOR(Buffer, "nbytes=None, *, data=None, kind='device', access='rw', queue=None")
{
    claret_buffer_options options = {sizeof options, py_choice(call, ARG(3), kinds),
                                     py_access(call, ARG(4)), NULL, NULL};
    bool is_host = options.kind == CLARET_MEMORY_HOST;
    if (!py_given(ARG(2)) && (is_host || !py_given(ARG(1))))
        py_fail(call, PyExc_TypeError, "Buffer() needs %sdata", is_host ? "" : "nbytes or ");
    int flags = PyBUF_ANY_CONTIGUOUS | (is_host ? PyBUF_WRITABLE : 0);
    PyObject *keeper = NULL;
    const Py_buffer *data = py_given(ARG(2)) ? py_host_view(call, &keeper, ARG(2), flags) : NULL;
    size_t bytes = py_natural(call, ARG(1), data ? (size_t)data->len : 0);
    if (data && bytes > (size_t)data->len)
        py_fail(call, PyExc_ValueError, "the data has %zd bytes, not %zu", data->len, bytes);
    if (data && is_host) options.host = data->buf;
    if (data && !is_host) options.data = data->buf;
    claret_queue *queue = py_queue(call, ARG(5));
    claret_buffer *buffer;
    if (!PY_RUN(call, claret_buffer_create(&buffer, queue, bytes, &options))) return NULL;
    if (is_host && !keep_host(call, buffer, keeper)) return NULL;
    return py_adopt(call, &py_buffer_class, ARG(0), buffer);
}

static size_t bytes_from(py_call *call, const claret_buffer *buffer, size_t offset, PyObject *given)
{
    size_t size = buffer ? claret_buffer_bytes(buffer) : 0;
    return py_natural(call, given, size - Py_MIN(offset, size));
}

PY_DEFINE(sub, "self, /, offset=0, nbytes=None",
          "A Buffer for `nbytes` bytes of this one from any `offset`, by default to its end.")
{
    claret_buffer *base = py_unwrap_on(call, &py_buffer_class, ARG(0), NULL), *part;
    size_t offset = py_natural(call, ARG(1), 0), bytes = bytes_from(call, base, offset, ARG(2));
    if (!PY_CHECK(call, claret_buffer_sub(&part, base, offset, bytes))) return NULL;
    return py_adopt(call, &py_buffer_class, (PyObject *)Py_TYPE(ARG(0)), part);
}

PY_DEFINE(as_array, "self, /, dtype, shape=None, *, offset=0, strides=None, queue=None",
          "An Array of `dtype` over the buffer's memory, from `offset` bytes in.\n\n"
          "The default `shape` is all that follows, and `strides` are in bytes.")
{
    claret_buffer *buffer = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(5));
    claret_dtype dtype = py_dtype(call, ARG(1), CLARET_U8);
    size_t offset = py_natural(call, ARG(3), 0), left = bytes_from(call, buffer, offset, NULL);
    if (call->failed) return NULL;
    int64_t length = (int64_t)(left / claret_dtype_size(dtype));
    if (!py_given(ARG(2)) && left % claret_dtype_size(dtype))
        py_fail(call, PyExc_ValueError, "%zu bytes are not a whole number of elements", left);
    claret_shape shape = py_given(ARG(2)) ? py_shape(call, ARG(2)) : (claret_shape){1, &length};
    claret_shape strides = py_shape(call, py_given(ARG(4)) ? ARG(4) : NULL);
    if (py_given(ARG(4)) && strides.ndim != shape.ndim)
        py_fail(call, PyExc_ValueError, "there must be one stride for each axis");
    claret_array *array;
    if (!PY_CHECK(call, claret_array_from_buffer(&array, call->queue, buffer, offset, dtype, shape,
                                                 strides.dims)))
        return NULL;
    return py_from_array(NULL, array);
}

PY_DEFINE(map,
          "self, /, access='rw', offset=0, nbytes=None, *, copy=None, queue=None, after=None, "
          "event=False",
          "Lends `nbytes` bytes from `offset` to the host: `with buffer.map('r') as host:`.\n\n"
          "`access` and `copy` are as for `Array.map`.")
{
    claret_buffer *buffer = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(5));
    claret_access access = py_access(call, ARG(1));
    size_t offset = py_natural(call, ARG(2), 0), bytes = bytes_from(call, buffer, offset, ARG(3));
    py_command command;
    py_command_read(call, &command, ARG(6), ARG(7), NULL);
    claret_mapping *mapping;
    if (!PY_RUN(call, claret_buffer_map(&mapping, buffer, call->queue, offset, bytes, access,
                                        &command.options)))
        return NULL;
    return py_from_mapping(call, mapping, buffer, &command, ARG(4));
}

PY_DEFINE(fill, "self, pattern, /, offset=0, nbytes=None, *, queue=None, after=None, event=False",
          "Repeats the bytes of `pattern`, such as a NumPy scalar, over `nbytes` from `offset`.")
{
    claret_buffer *buffer = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(4));
    PyObject *keeper;
    const Py_buffer *pattern = py_host_view(call, &keeper, ARG(1), PyBUF_ANY_CONTIGUOUS);
    size_t offset = py_natural(call, ARG(2), 0), bytes = bytes_from(call, buffer, offset, ARG(3));
    py_command command;
    py_command_read(call, &command, ARG(5), ARG(6), NULL);
    (void)PY_RUN(call, claret_buffer_fill(buffer, call->queue, offset, bytes, pattern->buf,
                                          (size_t)pattern->len, &command.options));
    return py_command_result(call, &command);
}

PY_DEFINE(copy_from,
          "self, source, /, offset=0, source_offset=0, nbytes=None, *, queue=None, after=None, "
          "event=False",
          "Copies `nbytes` bytes from `source_offset` in the Buffer `source` to `offset` here.\n\n"
          "By default it copies to the source's end. The two ranges may overlap.")
{
    claret_buffer *target = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(5));
    claret_buffer *source = py_unwrap(call, &py_buffer_class, ARG(1));
    size_t to = py_natural(call, ARG(2), 0), from = py_natural(call, ARG(3), 0);
    size_t bytes = bytes_from(call, source, from, ARG(4));
    py_command command;
    py_command_read(call, &command, ARG(6), ARG(7), NULL);
    (void)PY_RUN(
        call, claret_buffer_copy(target, call->queue, to, source, from, bytes, &command.options));
    return py_command_result(call, &command);
}

static void run_on_free(void *partial)
{
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return;
    PyObject *none = PyTuple_New(0), *result = py_call_partial(partial, none);
    if (!result) PyErr_WriteUnraisable(PyTuple_GetItem(partial, 0));
    Py_XDECREF(result);
    Py_XDECREF(none);
    Py_DECREF(partial);
    py_leave_python(&scope);
}

PY_DEFINE(on_free, "self, function, /, *args, **kwargs",
          "Calls `function(*args, **kwargs)` once, on another thread, when the memory has gone.")
{
    claret_buffer *buffer = py_unwrap(call, &py_buffer_class, ARG(0));
    PyObject *partial = py_partial(call, ARG(1));
    if (!PY_CHECK(call, claret_buffer_on_free(buffer, run_on_free, partial))) return NULL;
    Py_INCREF(partial);
    Py_RETURN_NONE;
}

static claret_buffer_info buffer_info(py_call *call, const claret_buffer *buffer)
{
    claret_buffer_info info = {.size = sizeof info};
    (void)PY_CHECK(call, claret_buffer_get_info(&info, buffer));
    return info;
}

static PyObject *host_of(py_call *call, claret_buffer *buffer)
{
    claret_buffer_info info = buffer_info(call, buffer);
    if (info.kind != CLARET_MEMORY_HOST && info.kind != CLARET_MEMORY_SHARED_FINE) Py_RETURN_NONE;
    int64_t bytes = (int64_t)claret_buffer_bytes(buffer), stride = 1;
    py_loan loan = {{info.host, CLARET_U8, {1, &bytes}, &stride, true}, .buffer = buffer};
    PyObject *lender, *array = py_lend(&lender, &loan);
    Py_XDECREF(lender);
    return array;
}

static PyObject *raw_of(py_call *call, claret_buffer *buffer)
{
    cl_mem raw;
    if (!PY_RUN(call, claret_buffer_cl(&raw, buffer, call->queue))) return NULL;
    return PyLong_FromVoidPtr(raw);
}

PY_GETTER(nbytes, buffer, PyLong_FromSize_t(claret_buffer_bytes(x)))
PY_GETTER(context, buffer, py_wrap(call, &py_context_class, claret_buffer_context(x)))
PY_GETTER(queue, buffer, py_from_queue(call->queue))
PY_GETTER(kind, buffer, PyUnicode_FromString(kinds[buffer_info(call, x).kind]))
PY_GETTER(access, buffer, py_from_access(buffer_info(call, x).access))
PY_GETTER(base, buffer, py_wrap(call, &py_buffer_class, buffer_info(call, x).base))
PY_GETTER(offset, buffer, PyLong_FromSize_t(buffer_info(call, x).offset))
PY_GETTER(address, buffer, PyLong_FromVoidPtr(buffer_info(call, x).host))
PY_GETTER(map_count, buffer, PyLong_FromSize_t(buffer_info(call, x).mappings))
PY_GETTER(host, buffer, host_of(call, x))
PY_GETTER(handle, buffer, raw_of(call, x))

static PyObject *get_buffer(PyObject *self, void *Py_UNUSED(closure))
{
    py_call call;
    py_begin(&call);
    const claret_array *array = py_array_handle(&call, self);
    if (!array) return py_end(&call, NULL);
    py_use_queue(&call, claret_array_queue(array));
    return py_end(&call, py_wrap(&call, &py_buffer_class, claret_array_buffer(array)));
}

PY_PART(buffers)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(nbytes, "The size of the buffer in bytes."),
        PY_PROPERTY(context, "The Context that owns the memory."),
        PY_PROPERTY(queue, "Where its commands run, unless they name another."),
        PY_PROPERTY(kind, "One of 'device', 'pinned', 'host', 'shared' and 'shared_fine'."),
        PY_PROPERTY(access, "What kernels may do with it: 'rw', 'r' or 'w'."),
        PY_PROPERTY(base, "The buffer that it is a part of, or None."),
        PY_PROPERTY(offset, "Where it starts in its base."),
        PY_PROPERTY(address, "The address of host or shared memory, and otherwise 0."),
        PY_PROPERTY(map_count, "The number of mappings that cover any of its bytes."),
        PY_PROPERTY(host, "NumPy's view of memory of the kind 'host' or 'shared_fine', or None."),
        PY_PROPERTY(handle, "OpenCL's `cl_mem`, for your next commands on its queue; 0 if empty."),
        {0},
    };
    static PyGetSetDef of_array[] = {PY_PROPERTY(buffer, "The Buffer that it is a view of."), {0}};
    return py_add_class(
               &py_buffer_class,
               PY_SLOTS(
                   {Py_tp_doc,
                    "Buffer(nbytes=None, *, data=None, kind='device', access='rw', queue=None)\n"
                    "--\n\n"
                    "Bytes of a device's memory, from outside any pool.\n\n"
                    "It has `nbytes` bytes, or is as large as `data`, whose bytes it starts with.\n"
                    "`kind` is 'device', 'pinned' for fast transfers, 'host' for the memory of "
                    "`data`\n"
                    "itself, or 'shared' or 'shared_fine' for shared virtual memory. `access` "
                    "says\n"
                    "what kernels may do: 'rw', 'r' or 'w'.\n\n"
                    "Each method that is a command runs on `queue`, or else on the buffer's own. "
                    "It\n"
                    "starts after the events in `after`, and gives its Event if `event` is true. "
                    "A\n"
                    "transfer with the host waits, but with `wait=False` gives its Event at "
                    "once.\n\n"
                    "A box has an `extent` of (bytes, rows, slices). `origin` and `pitches` place "
                    "it\n"
                    "in this buffer, and `other_origin` and `other_pitches` on the other side."},
                   {Py_tp_new, Buffer_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_buffer_class.type, &sub_def, &as_array_def, &map_def, &fill_def,
                      &copy_from_def, &on_free_def) &&
           py_add_release(&py_buffer_class) && py_add_properties(py_array_type, of_array);
}
