/* Converts Arrays, numbers and host data to the values that the library's operations take. */
#include "array/operands.h"

#include "array/results.h"
#include "array/transfer.h"

static claret_value from_int(py_call *call, PyObject *object)
{
    int overflow;
    int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow) return claret_value_int(value);
    uint64_t natural = PyLong_AsUnsignedLongLong(object);
    if (PyErr_Occurred()) {
        PyErr_Clear();
        py_fail(call, PyExc_OverflowError, "a Python integer is too large for any integer dtype");
    }
    return claret_value_uint(natural);
}

static bool from_builtin(py_call *call, PyObject *object, claret_value *out)
{
    if (PyFloat_Check(object))
        *out = claret_value_float(PyFloat_AsDouble(object));
    else if (PyBool_Check(object))
        *out = claret_value_bool(object == Py_True);
    else if (PyLong_Check(object))
        *out = from_int(call, object);
    else if (PyComplex_Check(object))
        *out = claret_value_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    else
        return false;
    return true;
}

/* NumPy's item() is slow, since it makes an array first. */
static PyObject *builtin_of(PyObject *scalar, claret_dtype dtype)
{
    claret_kind kind = claret_dtype_kind(dtype);
    if (kind == CLARET_KIND_FLOAT) return PyNumber_Float(scalar);
    if (kind == CLARET_KIND_SIGNED || kind == CLARET_KIND_UNSIGNED) return PyNumber_Index(scalar);
    return PyObject_CallMethod(scalar, "item", NULL);
}

bool py_number(py_call *call, PyObject *object, claret_value *out)
{
    if (call->failed) return false;
    if (PyFloat_CheckExact(object) || !PyObject_TypeCheck(object, py.numpy_scalar))
        return from_builtin(call, object, out);
    claret_dtype dtype = py_number_dtype((PyObject *)Py_TYPE(object));
    PyObject *item = py_hold_object(call, builtin_of(object, dtype));
    if (!item || !from_builtin(call, item, out)) return false;
    out->dtype = dtype ? dtype : py_dtype(call, (PyObject *)Py_TYPE(object), 0);
    return true;
}

/* A function of plain numbers gives NumPy's float64, which must serve on a device without it too.
 * There it counts as a plain number. */
static claret_value fit_to_device(const py_call *call, claret_value number)
{
    if (number.dtype != CLARET_F64 && number.dtype != CLARET_C128) return number;
    const claret_queue *queue = call->queue ? call->queue : py_queue_hooks.queue_of_arguments(call);
    if (py_default_float(queue) != CLARET_F64) number.dtype = 0;
    return number;
}

claret_value py_operand(py_call *call, PyObject *object)
{
    claret_value value = {0};
    if (!py_given(object)) py_reject(call, Py_None, "an array or a number");
    if (call->failed || !object) return value;
    if (py_is_array(object)) return py_array_value(call, object);
    if (py_number(call, object, &value)) return fit_to_device(call, value);
    return claret_value_array(py_hold_array(call, py_upload(call, object, 0)));
}

claret_value py_operand_among(py_call *call, PyObject *object, bool floats)
{
    if (call->failed || !floats || !PyLong_CheckExact(object)) return py_operand(call, object);
    claret_value exact = from_int(call, object);
    if (!call->failed) return exact;
    PyErr_Clear();
    call->failed = false;
    return claret_value_float(py_real(call, object, 0));
}

claret_value py_operand_for(py_call *call, PyObject *object, const claret_array *target)
{
    if (call->failed) return (claret_value){0};
    claret_dtype dtype = claret_array_dtype(target);
    bool is_number = PyFloat_Check(object) || PyLong_Check(object) || PyComplex_Check(object) ||
                     py_number_dtype((PyObject *)Py_TYPE(object));
    if (py_is_array(object) || object == Py_None || (is_number && dtype <= CLARET_C128))
        return py_operand_among(call, object, py_is_inexact(dtype) || dtype == CLARET_BOOL);
    py_use_queue(call, claret_array_queue(target));
    return claret_value_array(py_hold_array(call, py_upload(call, object, dtype)));
}

bool py_assign_object(py_call *call, claret_array *target, PyObject *object)
{
    if (!call->failed && Py_IS_TYPE(object, py.ndarray))
        return py_write_from_host(call, target, object);
    claret_value value = py_operand_for(call, object, target);
    return !call->failed && py_assign(call, target, value);
}

/* NumPy stores a scalar in signed integers by way of Python's int, and checks that. */
static bool needs_range_check(py_call *call, claret_dtype dtype, PyObject *object)
{
    claret_dtype own = 0, common = dtype;
    if (py_is_scalar(object)) own = py_array_outline(call, object).dtype;
    if (PyObject_TypeCheck(object, py.numpy_scalar))
        own = py_number_dtype((PyObject *)Py_TYPE(object));
    return own && claret_dtype_kind(dtype) == CLARET_KIND_SIGNED &&
           PY_CHECK(call, claret_dtype_promote(&common, own, dtype)) && common != dtype;
}

bool py_set_object(py_call *call, claret_array *target, PyObject *object, bool is_one)
{
    if (call->failed) return false;
    claret_dtype dtype = claret_array_dtype(target);
    bool needs_checks = dtype > CLARET_C128 || py_is_scalar(object) ||
                        (is_one && Py_IS_TYPE(object, py_array_type));
    claret_value plain;
    if (!needs_checks && py_plain_operand(call, object, &plain))
        return py_assign(call, target, plain);
    bool has_axes = py_is_array(object) ? py_array_outline(call, object).shape.ndim
                                        : PyList_Check(object) || PyTuple_Check(object);
    if (is_one && has_axes && dtype <= CLARET_C128)
        return py_fail(call, PyExc_ValueError, "an element cannot be set to a sequence");
    if (needs_range_check(call, dtype, object))
        object = py_hold_object(call, PyObject_CallMethod(object, "item", NULL));
    return !call->failed && py_assign_object(call, target, object);
}

claret_value py_index_operand(py_call *call, PyObject *object)
{
    bool is_sequence = PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object);
    claret_value value = py_operand(call, object);
    if (call->failed || !is_sequence || claret_array_size(value.as.array)) return value;
    return claret_value_array(py_hold_array(call, py_upload(call, object, CLARET_I64)));
}

claret_dtype py_value_dtype(claret_value value)
{
    if (value.dtype) return value.dtype;
    switch (value.kind) {
    case CLARET_VALUE_ARRAY: return value.as.array ? claret_array_dtype(value.as.array) : 0;
    case CLARET_VALUE_EXPR: return value.as.expr ? claret_expr_dtype(value.as.expr) : 0;
    case CLARET_VALUE_BOOL: return CLARET_BOOL;
    case CLARET_VALUE_INT: return CLARET_I64;
    case CLARET_VALUE_UINT: return CLARET_U64;
    case CLARET_VALUE_FLOAT: return CLARET_F64;
    case CLARET_VALUE_COMPLEX: return CLARET_C128;
    default: return 0;
    }
}

claret_shape py_value_shape(claret_value value)
{
    if (value.kind == CLARET_VALUE_ARRAY && value.as.array)
        return claret_array_shape(value.as.array);
    if (value.kind == CLARET_VALUE_EXPR && value.as.expr) return claret_expr_shape(value.as.expr);
    return CLARET_SHAPE_0D;
}

claret_value py_optional_operand(py_call *call, PyObject *object)
{
    return py_given(object) ? py_operand(call, object) : (claret_value){0};
}

claret_values py_operands(py_call *call, py_list objects)
{
    for (size_t i = 0; i < objects.count && !call->queue; i++)
        if (py_is_array(objects.items[i])) py_use_queue(call, py_array_queue(objects.items[i]));
    claret_value *values = py_scratch(call, objects.count, sizeof *values);
    for (size_t i = 0; values && i < objects.count; i++)
        values[i] = py_operand(call, objects.items[i]);
    return (claret_values){values ? objects.count : 0, values};
}

claret_array *py_operand_array(py_call *call, PyObject *object)
{
    if (!py_given(object)) return py_reject(call, Py_None, "an array");
    call->gives_scalar |= py_is_scalar(object);
    if (py_is_array(object)) return py_array_memory(call, object);
    return py_hold_array(call, py_upload(call, object, 0));
}

char py_order_for(py_call *call, PyObject *order, char fallback, claret_value x)
{
    char letter = py_order(call, order, fallback);
    if (letter != 'A') return letter;
    const claret_array *array = x.kind == CLARET_VALUE_ARRAY ? x.as.array : NULL;
    return array && claret_array_is_contiguous(array, CLARET_ORDER_F) &&
                   !claret_array_is_contiguous(array, CLARET_ORDER_C)
               ? 'F'
               : 'C';
}

claret_dtype py_total_dtype(py_call *call, claret_value x, PyObject *dtype, PyObject *out)
{
    if (py_given(dtype) || !py_given(out)) return py_dtype(call, dtype, 0);
    claret_dtype own = py_value_dtype(x), wanted = py_array_outline(call, out).dtype, common = 0;
    if (!py_is_inexact(wanted)) return 0;
    return PY_CHECK(call, claret_dtype_promote(&common, own, wanted)) ? common : 0;
}

bool py_is_operand(PyObject *object)
{
    return py_is_array(object) || PyFloat_Check(object) || PyLong_Check(object) ||
           PyComplex_Check(object) || PyList_Check(object) || PyTuple_Check(object) ||
           PyRange_Check(object) || PyObject_TypeCheck(object, py.numpy_scalar) ||
           PyObject_TypeCheck(object, py.ndarray);
}

claret_expr *py_cast_tree(py_call *call, claret_value value, claret_dtype dtype)
{
    claret_expr *expr;
    if (!PY_CHECK(call, claret_expr_cast(&expr, value, dtype ? dtype : py_value_dtype(value))))
        return NULL;
    return py_hold_expr(call, expr);
}

bool py_views_any(const claret_array *array, claret_args operands)
{
    for (size_t i = 0; i < operands.count && claret_array_is_writable(array); i++) {
        claret_value operand = operands.items[i].value;
        if (operand.kind == CLARET_VALUE_ARRAY && claret_array_may_overlap(operand.as.array, array))
            return true;
    }
    return false;
}

bool py_are_numbers(PyObject *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PyObject *x = objects[i];
        if (py_is_plain_type(Py_TYPE(x))) return false;
        if (!PyFloat_Check(x) && !PyLong_Check(x) && !PyComplex_Check(x) &&
            !py_number_dtype((PyObject *)Py_TYPE(x)))
            return false;
    }
    return true;
}

PyObject *py_ask_numpy(py_call *call)
{
    PyObject *function =
        py_hold_object(call, PyObject_GetAttrString(py.numpy, call->definition->name));
    PyObject *first = py_hold_object(call, py_from_objects(call->args, 1));
    PyObject *keywords = py_given_keywords(call, 1);
    return keywords ? PyObject_Call(function, first, keywords) : NULL;
}

/* A list is taken for its truth, and an array must be of bools. */
claret_value py_mask(py_call *call, PyObject *where)
{
    if (!where || where == Py_True) return (claret_value){0};
    claret_value mask = py_operand(call, where);
    bool is_typed = py_is_array(where) || PyObject_TypeCheck(where, py.ndarray);
    if (is_typed && py_value_dtype(mask) != CLARET_BOOL)
        py_fail(call, PyExc_TypeError, "where= must be an array of bools");
    return mask;
}

claret_value py_initial(py_call *call, PyObject *initial)
{
    return py_given(initial) ? py_operand_among(call, initial, true) : (claret_value){0};
}
