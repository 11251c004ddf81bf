/* Copies between NumPy's arrays and the device's, and between devices: asarray, get and
 * to_device. */
#include "array/transfer.h"

#include "array/results.h"

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "a buffer's shape serves as an array's");

static claret_shape view_shape(const Py_buffer *view)
{
    return (claret_shape){(size_t)view->ndim, (const int64_t *)view->shape};
}

/* Gives a NumPy array whose elements are laid out as the device's are. A `*dtype` of 0 is set to
 * the data's own. */
static PyObject *as_ndarray(py_call *call, PyObject *host, claret_dtype *dtype)
{
    if (call->failed) return NULL;
    if (Py_IS_TYPE(host, py.ndarray)) {
        PyObject *own = py_hold_object(call, PyObject_GetAttrString(host, "dtype"));
        claret_dtype number = own ? py_number_dtype(own) : 0;
        if (!*dtype) *dtype = number;
        if (number && number == *dtype) return host;
    }
    bool fp64 = py_default_float(py_call_queue(call)) == CLARET_F64;
    if (call->failed) return NULL;
    host = py_hold_object(call, py_call_python("claret._dtypes", "as_ndarray", "(Oiis)", host,
                                               (int)*dtype, fp64,
                                               call->definition ? call->definition->name : ""));
    if (!host) return NULL;
    *dtype = py_dtype(call, py_hold_object(call, PyObject_GetAttrString(host, "dtype")), 0);
    return host;
}

static bool write_from(py_call *call, claret_array *array, const Py_buffer *view)
{
    return PY_RUN(call, claret_array_write(array, view->buf, (const int64_t *)view->strides, NULL));
}

/* Whether its strides say how to lay it out. Those of a broadcast array do not. */
static bool has_other_order(const Py_buffer *view)
{
    for (int axis = 0; axis < view->ndim; axis++)
        if (!view->strides[axis] && view->shape[axis] > 1) return false;
    return !PyBuffer_IsContiguous(view, 'C');
}

claret_array *py_upload(py_call *call, PyObject *host, claret_dtype dtype)
{
    claret_queue *queue = py_call_queue(call);
    const Py_buffer *view = py_buffer_view(call, as_ndarray(call, host, &dtype), PyBUF_STRIDES);
    if (!view) return NULL;
    claret_array *array = NULL;
    if (has_other_order(view))
        array =
            py_empty_like_strides(call, dtype, view_shape(view), (const int64_t *)view->strides);
    else if (PY_RUN(call, claret_empty(&array, queue, dtype, view_shape(view), NULL)))
        array = py_hold_array(call, array);
    return write_from(call, array, view) ? claret_array_retain(array) : NULL;
}

bool py_write_from_host(py_call *call, claret_array *target, PyObject *host)
{
    claret_dtype dtype = claret_array_dtype(target);
    py_use_queue(call, claret_array_queue(target));
    host = as_ndarray(call, host, &dtype);
    const Py_buffer *view = py_buffer_view(call, host, PyBUF_STRIDES);
    if (!view) return false;
    if (py_is_same_shape(view_shape(view), claret_array_shape(target)))
        return write_from(call, target, view);
    const claret_array *value = py_hold_array(call, py_upload(call, host, dtype));
    return value && py_assign(call, target, claret_value_array(value));
}

static bool read_into(py_call *call, const claret_array *array, PyObject *host)
{
    const Py_buffer *view = py_buffer_view(call, host, PyBUF_STRIDES | PyBUF_WRITABLE);
    if (!view) return false;
    if (!py_is_same_shape(view_shape(view), claret_array_shape(array)))
        return py_fail(call, PyExc_ValueError, "out must have the array's shape");
    return PY_RUN(call, claret_array_read(array, view->buf, (const int64_t *)view->strides, NULL));
}

enum { LARGE_DOWNLOAD = 1 << 20 }; /* smaller ones do not let go of the GIL to make room */

PyObject *py_download(py_call *call, const claret_array *array)
{
    if (call->failed) return NULL;
    claret_shape shape = claret_array_shape(array);
    size_t bytes = claret_array_bytes(array);
    if (bytes >= LARGE_DOWNLOAD && !PY_RUN(call, claret_host_make_room(bytes))) return NULL;
    bool is_fortran = !claret_array_is_contiguous(array, CLARET_ORDER_C) &&
                      claret_array_is_contiguous(array, CLARET_ORDER_F);
    PyObject *host = py_hold_object(
        call,
        PyObject_CallMethod(py.numpy, "empty", "NNs", py_from_integers(shape.dims, shape.ndim),
                            py_from_dtype(claret_array_dtype(array)), is_fortran ? "F" : "C"));
    return read_into(call, array, host) ? Py_NewRef(host) : NULL;
}

PY_DEFINE(get, "self, /, out=None",
          "Waits for the elements, and copies them to the host.\n\n"
          "The result is a new NumPy array, or `out`, a NumPy array of this shape and dtype.")
{
    const claret_array *array = py_array_handle(call, ARG(0));
    if (!array || !py_given(ARG(1))) return py_download(call, array);
    if (!PyObject_TypeCheck(ARG(1), py.ndarray)) return py_reject(call, ARG(1), "a NumPy array");
    PyObject *wanted = py_hold_object(call, py_from_dtype(claret_array_dtype(array)));
    PyObject *given = wanted ? py_hold_object(call, PyObject_GetAttrString(ARG(1), "dtype")) : NULL;
    int same = given ? PyObject_RichCompareBool(given, wanted, Py_EQ) : -1;
    if (same < 0) return NULL;
    if (!same) return py_fail(call, PyExc_TypeError, "out must be %S, not %S", wanted, given);
    return read_into(call, array, ARG(1)) ? Py_NewRef(ARG(1)) : NULL;
}

/* Brings the array to the call's queue: as the same memory within a context, and as a copy
 * outside it. */
static claret_array *on_call_queue(py_call *call, const claret_array *array, bool may_copy)
{
    claret_queue *queue = py_call_queue(call), *own = claret_array_queue(array);
    claret_array *moved;
    if (!queue || queue == own) return (claret_array *)array;
    if (claret_queue_context(queue) == claret_queue_context(own))
        return PY_CHECK(call, claret_array_with_queue(&moved, array, queue))
                   ? py_hold_array(call, moved)
                   : NULL;
    if (!may_copy) return py_fail(call, PyExc_ValueError, "another device or context needs a copy");
    return PY_RUN(call, claret_copy_to(&moved, array, queue)) ? py_hold_array(call, moved) : NULL;
}

/* `copy` is True, False, or not given for "if needed". */
PyObject *py_as_array(py_call *call, PyObject *source, claret_dtype dtype, PyObject *device,
                      PyObject *copy)
{
    bool must_copy = py_flag(call, copy, false), may_copy = must_copy || !py_given(copy);
    if (!py_is_array(source)) {
        if (!may_copy)
            return py_fail(call, PyExc_ValueError,
                           "host data cannot reach a device without a copy");
        py_queue(call, device);
        claret_array *array = py_upload(call, source, dtype);
        return array ? py_result(call, array) : NULL;
    }
    if (py_is_scalar(source) && !may_copy)
        return py_fail(call, PyExc_ValueError, "a Scalar cannot become an array without a copy");
    must_copy |= py_is_scalar(source);
    if (!must_copy && !py_given(device) &&
        (!dtype || dtype == py_array_outline(call, source).dtype))
        return Py_NewRef(source);
    const claret_array *given = py_array_handle(call, source), *array = given;
    if (!given) return NULL;
    bool is_own_device = device && Py_IS_TYPE(device, py_device_type) &&
                         py_device(call, device) == claret_queue_device(claret_array_queue(given));
    if (py_given(device) && !is_own_device && py_queue(call, device))
        array = on_call_queue(call, given, may_copy);
    if (call->failed || !array) return NULL;
    if (!dtype) dtype = claret_array_dtype(array);
    if (dtype == claret_array_dtype(array) && !must_copy)
        return array == given ? Py_NewRef(source) : py_result(call, claret_array_retain(array));
    if (!may_copy) return py_fail(call, PyExc_ValueError, "another dtype needs a copy");
    claret_array *cast;
    return PY_RUN(call, claret_cast(&cast, array, dtype)) ? py_result(call, cast) : NULL;
}

PyObject *py_in_order(py_call *call, PyObject *array, PyObject *order, bool may_copy)
{
    if (!array || !py_given(order)) return array;
    const claret_array *x = py_array_handle(call, py_hold_object(call, array));
    char letter = py_order(call, order, 'K');
    if (call->failed) return NULL;
    claret_array_options options = {sizeof options,
                                    .order = letter == 'F' ? CLARET_ORDER_F : CLARET_ORDER_C};
    if (letter == 'K' || letter == 'A' || claret_array_is_contiguous(x, options.order))
        return Py_NewRef(array);
    if (!may_copy) return py_fail(call, PyExc_ValueError, "the order %R needs a copy", order);
    return PY_DEFER(call, claret_copy(OUT, x, &options));
}

PY_DEFINE(asarray, "a, dtype=None, order=None, *, device=None, copy=None, like=None",
          "An Array from a number, nested sequences, a NumPy array or any other buffer.\n\n"
          "Data on the host is copied to the device, so unlike in NumPy the result never shares\n"
          "its memory. An Array is given back as it is, unless `dtype`, `order`, `device` or\n"
          "`copy` asks for something else.")
{
    bool may_copy = py_flag(call, ARG(4), true);
    return py_in_order(call,
                       py_as_array(call, ARG(0), py_exact_dtype(call, ARG(1), 0), ARG(3), ARG(4)),
                       ARG(2), may_copy);
}

PY_DEFINE(to_device, "self, device, /, stream=None",
          "The array on another device or queue.\n\n"
          "Within one context that is the same memory, and otherwise a copy through the host.")
{
    call->gives_scalar = py_is_scalar(ARG(0));
    return py_as_array(call, ARG(0), 0, py_given(ARG(2)) ? ARG(2) : ARG(1), NULL);
}

PY_PART(transfer)
{
    return PY_FUNCTIONS(&asarray_def) && PY_METHODS(py_array_type, &get_def, &to_device_def);
}
