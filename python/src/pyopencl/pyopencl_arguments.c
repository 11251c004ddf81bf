/* Converts a kernel's arguments as PyOpenCL does, which hands the driver each argument's bytes.
 * The one difference is that a number of another type than its parameter's is converted. */
#include "pyopencl/pyopencl_arguments.h"

#include "array/array.h"
#include "memory/buffers.h"

static bool is_integer(claret_dtype dtype)
{
    return dtype >= CLARET_I8 && dtype <= CLARET_U64;
}

static bool is_real(claret_dtype dtype)
{
    return dtype >= CLARET_BOOL && dtype <= CLARET_F64;
}

/* Between signed and unsigned integers of one size the bits stay, as in C. */
static claret_value wrapped(claret_value number, claret_dtype dtype)
{
    if (number.dtype == dtype || !is_integer(number.dtype) || !is_integer(dtype) ||
        claret_dtype_size(number.dtype) != claret_dtype_size(dtype))
        return number;
    uint64_t sign = (uint64_t)1 << (8 * claret_dtype_size(dtype) - 1);
    uint64_t bits = number.as.natural & (sign | (sign - 1));
    if (claret_dtype_kind(dtype) == CLARET_KIND_UNSIGNED) return claret_value_uint(bits);
    return claret_value_int((int64_t)((bits ^ sign) - sign));
}

static claret_value from_bytes(PyObject *bytes)
{
    if (!bytes) return (claret_value){0};
    return claret_value_bytes(PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
}

static PyObject *copy_of(py_call *call, PyObject *object)
{
    if (PyBytes_CheckExact(object)) return object;
    const Py_buffer *view = py_buffer_view(call, object, PyBUF_ANY_CONTIGUOUS);
    return view ? py_hold_object(call, PyBytes_FromStringAndSize(view->buf, view->len)) : NULL;
}

/* Gives the number in a NumPy array that holds one real number, and otherwise NULL. */
static PyObject *only_number(py_call *call, PyObject *array)
{
    PyObject *dtype = py_hold_object(call, PyObject_GetAttrString(array, "dtype"));
    claret_dtype code = dtype ? py_number_dtype(dtype) : 0;
    const Py_buffer *view = is_real(code) ? py_buffer_view(call, array, PyBUF_STRIDES) : NULL;
    if (!view || view->len != view->itemsize) return NULL;
    PyObject *index = py_hold_object(call, PyTuple_New(view->ndim));
    for (int i = 0; index && i < view->ndim; i++)
        PyTuple_SetItem(index, i, PyLong_FromLong(0));
    return index ? py_hold_object(call, PyObject_GetItem(array, index)) : NULL;
}

/* Packs a complex number as two floats or doubles, which is how kernels take one. */
static PyObject *complex_bytes(py_call *call, PyObject *number, size_t bytes)
{
    double wide[2] = {PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
    float narrow[2] = {(float)wide[0], (float)wide[1]};
    return py_hold_object(call, bytes == sizeof narrow
                                    ? PyBytes_FromStringAndSize((char *)narrow, sizeof narrow)
                                    : PyBytes_FromStringAndSize((char *)wide, sizeof wide));
}

/* Gives the handle of a pipe or of a device queue. The object is told of the launch's queue, so
 * that it can outlast the launch. */
static claret_value raw_handle(py_call *call, PyObject *object, const claret_parameter *parameter)
{
    if (!PyObject_HasAttrString(object, "_handle_for")) {
        py_fail(call, PyExc_TypeError, "parameter \"%s %s\" cannot take %R", parameter->type,
                parameter->name, (PyObject *)Py_TYPE(object));
        return (claret_value){0};
    }
    PyObject *queue = call->queue ? py_from_queue(call->queue) : Py_NewRef(Py_None);
    return from_bytes(py_hold_object(
        call, PyObject_CallMethod(object, "_handle_for", "(sN)", parameter->type, queue)));
}

static claret_value by_value(py_call *call, py_callee callee, size_t index, PyObject **object)
{
    const claret_parameter *parameter = claret_kernel_parameter(callee.handle, index);
    if (is_real(parameter->dtype)) {
        PyObject *number =
            PyObject_TypeCheck(*object, py.ndarray) ? only_number(call, *object) : NULL;
        if (number) *object = number;
        if (!PyObject_CheckBuffer(*object) || py_number_dtype((PyObject *)Py_TYPE(*object)) != 0)
            return wrapped(py_argument(call, callee, index, *object), parameter->dtype);
    } else if (!strcmp(parameter->type, "pipe") || !strcmp(parameter->type, "queue_t")) {
        return raw_handle(call, *object, parameter);
    } else if (PyComplex_Check(*object)) {
        return from_bytes(*object = complex_bytes(call, *object, parameter->bytes));
    }
    if (py_is_array(*object) || !PyObject_CheckBuffer(*object))
        return py_argument(call, callee, index, *object);
    return from_bytes(*object = copy_of(call, *object));
}

claret_value py_pyopencl_argument(py_call *call, const claret_kernel *kernel, size_t index,
                                  PyObject **object)
{
    py_callee callee = {kernel, py_kernel_parameter};
    claret_parameter_kind kind = claret_kernel_parameter(kernel, index)->kind;
    if (kind == CLARET_PARAMETER_VALUE) return by_value(call, callee, index, object);
    bool is_unknown = kind == CLARET_PARAMETER_UNKNOWN;
    /* Shared virtual memory stands for the buffer that holds it. */
    if ((kind < CLARET_PARAMETER_LOCAL || is_unknown) && !py_is(&py_buffer_class, *object) &&
        !py_is_array(*object) && *object != Py_None &&
        PyObject_HasAttrString(*object, "_shared_buffer"))
        *object = py_hold_object(call, PyObject_CallMethod(*object, "_shared_buffer", NULL));
    if (is_unknown && *object && !py_is_array(*object) && PyObject_CheckBuffer(*object))
        return from_bytes(*object = copy_of(call, *object));
    return *object ? py_argument(call, callee, index, *object) : (claret_value){0};
}
