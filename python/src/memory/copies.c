/* The methods read and write of Array and Buffer, and copies of rectangular regions. Each takes
 * a wait list, and need not block. */
#include "array/array.h"
#include "memory/buffers.h"
#include "memory/host_memory.h"

#define OPTIONS "after=None, event=False, wait=True"
#define BOX "*, origin=None, pitches=None, other_origin=None, other_pitches=None, queue=None, "

static void check_like(py_call *call, const claret_array *array, PyObject *host)
{
    if (!PyObject_TypeCheck(host, py.ndarray)) py_reject(call, host, "a NumPy array");
    if (call->failed) return;
    PyObject *wanted = py_hold_object(call, py_from_dtype(claret_array_dtype(array)));
    PyObject *given = wanted ? py_hold_object(call, PyObject_GetAttrString(host, "dtype")) : NULL;
    if (given && PyObject_RichCompareBool(given, wanted, Py_EQ) == 0)
        py_fail(call, PyExc_TypeError, "the host's array must be %S, not %S", wanted, given);
    py_no_error(call);
}

static PyObject *transfer_array_elements(py_call *call, bool to_host)
{
    claret_array *array = py_array_handle(call, ARG(0));
    check_like(call, array, ARG(1));
    PyObject *keeper;
    const Py_buffer *view = py_host_view(call, &keeper, ARG(1), to_host ? PyBUF_WRITABLE : 0);
    if (!view) return NULL;
    claret_shape shape = claret_array_shape(array);
    if ((size_t)view->ndim != shape.ndim ||
        (shape.ndim && memcmp(view->shape, shape.dims, shape.ndim * sizeof *shape.dims) != 0))
        py_fail(call, PyExc_ValueError, "the host's array must have the device array's shape");
    const int64_t *strides = (const int64_t *)view->strides;
    py_command command;
    py_command_read(call, &command, ARG(2), ARG(3), ARG(4));
    const claret_transfer_options *options = &command.transfer;
    (void)PY_RUN(call, to_host ? claret_array_read(array, view->buf, strides, options)
                               : claret_array_write(array, view->buf, strides, options));
    return py_transfer_result(call, &command, keeper);
}

static PyObject *transfer_buffer_bytes(py_call *call, bool to_host)
{
    claret_buffer *buffer = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(3));
    PyObject *keeper;
    const Py_buffer *view =
        py_host_view(call, &keeper, ARG(1), PyBUF_ANY_CONTIGUOUS | (to_host ? PyBUF_WRITABLE : 0));
    if (!view) return NULL;
    size_t at = py_natural(call, ARG(2), 0), bytes = (size_t)view->len;
    py_command command;
    py_command_read(call, &command, ARG(4), ARG(5), ARG(6));
    const claret_transfer_options *options = &command.transfer;
    (void)PY_RUN(call,
                 to_host ? claret_buffer_read(buffer, call->queue, at, view->buf, bytes, options)
                         : claret_buffer_write(buffer, call->queue, at, view->buf, bytes, options));
    return py_transfer_result(call, &command, keeper);
}

PY_DEFINE(read, "self, out, /, *, " OPTIONS,
          "Copies the elements to `out`, a NumPy array of the same dtype and shape.")
{
    return transfer_array_elements(call, true);
}

PY_DEFINE(write, "self, data, /, *, " OPTIONS,
          "Copies the elements of `data`, a NumPy array of the same dtype and shape, to this one.")
{
    return transfer_array_elements(call, false);
}

PY_DEFINE(read_bytes, "self, out, /, offset=0, *, queue=None, " OPTIONS,
          "Fills `out`, which is contiguous host memory, with the bytes from `offset` on.")
{
    return transfer_buffer_bytes(call, true);
}

PY_DEFINE(write_bytes, "self, data, /, offset=0, *, queue=None, " OPTIONS,
          "Copies the bytes of `data`, which is contiguous host memory, to `offset`.")
{
    return transfer_buffer_bytes(call, false);
}

static void read_rect_sizes(py_call *call, size_t *out, size_t most, PyObject *object)
{
    py_list list = py_items(call, object);
    if (list.count > most)
        py_fail(call, PyExc_ValueError, "%R has more than %zu numbers", object, most);
    for (size_t i = 0; i < list.count && !call->failed; i++)
        out[i] = py_natural(call, list.items[i], 0);
}

static claret_rect_place rect_place(py_call *call, PyObject *origin, PyObject *pitches)
{
    size_t steps[2] = {0};
    read_rect_sizes(call, steps, 2, pitches);
    claret_rect_place place = {.row_pitch = steps[0], .slice_pitch = steps[1]};
    read_rect_sizes(call, place.origin, 3, origin);
    return place;
}

static claret_rect rect_of(py_call *call, bool is_source)
{
    claret_rect_place own = rect_place(call, ARG(3), ARG(4)),
                      other = rect_place(call, ARG(5), ARG(6));
    claret_rect rect = {{1, 1, 1}, is_source ? other : own, is_source ? own : other};
    read_rect_sizes(call, rect.extent, 3, ARG(2));
    return rect;
}

/* The library cannot know where host memory ends. Doubles are exact for any size that fits. */
static void check_within(py_call *call, const size_t *extent, const claret_rect_place *place,
                         const Py_buffer *view)
{
    if (!extent[0] || !extent[1] || !extent[2]) return;
    double row = (double)(place->row_pitch ? place->row_pitch : extent[0]);
    double slice = place->slice_pitch ? (double)place->slice_pitch : row * (double)extent[1];
    double steps[3] = {1, row, slice}, end = 1;
    for (size_t i = 0; i < 3; i++)
        end += ((double)place->origin[i] + (double)extent[i] - 1) * steps[i];
    if (end > (double)view->len)
        py_fail(call, PyExc_ValueError, "the box passes the end of the host's %zd bytes",
                view->len);
}

static PyObject *transfer_rect(py_call *call, bool to_host)
{
    claret_buffer *buffer = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(7));
    PyObject *keeper;
    const Py_buffer *view =
        py_host_view(call, &keeper, ARG(1), PyBUF_ANY_CONTIGUOUS | (to_host ? PyBUF_WRITABLE : 0));
    if (!view) return NULL;
    claret_rect rect = rect_of(call, to_host);
    check_within(call, rect.extent, to_host ? &rect.target : &rect.source, view);
    py_command command;
    py_command_read(call, &command, ARG(8), ARG(9), ARG(10));
    const claret_transfer_options *options = &command.transfer;
    (void)PY_RUN(
        call, to_host ? claret_buffer_read_rect(buffer, call->queue, view->buf, &rect, options)
                      : claret_buffer_write_rect(buffer, call->queue, view->buf, &rect, options));
    return py_transfer_result(call, &command, keeper);
}

PY_DEFINE(read_rect, "self, out, /, extent, " BOX OPTIONS,
          "Copies a box of the buffer to `out`, which is host memory.")
{
    return transfer_rect(call, true);
}

PY_DEFINE(write_rect, "self, data, /, extent, " BOX OPTIONS,
          "Copies a box of `data`, which is host memory, into the buffer.")
{
    return transfer_rect(call, false);
}

PY_DEFINE(copy_rect_from, "self, source, /, extent, " BOX "after=None, event=False",
          "Copies a box of the Buffer `source` into this one.")
{
    claret_buffer *target = py_unwrap_on(call, &py_buffer_class, ARG(0), ARG(7));
    claret_buffer *source = py_unwrap(call, &py_buffer_class, ARG(1));
    claret_rect rect = rect_of(call, false);
    py_command command;
    py_command_read(call, &command, ARG(8), ARG(9), NULL);
    (void)PY_RUN(call,
                 claret_buffer_copy_rect(target, call->queue, source, &rect, &command.options));
    return py_command_result(call, &command);
}

PY_PART(copies)
{
    read_bytes_def.name = "read";
    write_bytes_def.name = "write";
    return PY_METHODS(py_array_type, &read_def, &write_def) &&
           PY_METHODS(py_buffer_class.type, &read_bytes_def, &write_bytes_def, &read_rect_def,
                      &write_rect_def, &copy_rect_from_def);
}
