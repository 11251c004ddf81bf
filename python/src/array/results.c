/* Records an operation's value in a new Array, or in the one that was given as `out`. */
#include "array/results.h"

#include "array/operands.h"

bool py_assign(py_call *call, claret_array *target, claret_value value)
{
    return PY_RECORD(call, claret_assign(target, value));
}

claret_array *py_out_array(py_call *call, PyObject *out)
{
    if (!py_is_scalar(out)) return py_array_handle(call, out);
    return py_fail(call, PyExc_TypeError, "out must be an array, not a Scalar");
}

PyObject *py_compute(py_call *call, const claret_expr *expr, PyObject *out)
{
    if (!py_given(out)) {
        claret_queue *queue = py_call_queue(call);
        return PY_DEFER(call, claret_expr_run(OUT, queue, expr));
    }
    claret_array *target = py_out_array(call, out);
    return PY_CHECK(call, claret_expr_check_into(expr, claret_array_dtype(target),
                                                 claret_array_shape(target))) &&
                   py_assign(call, target, claret_value_expr(expr))
               ? Py_NewRef(out)
               : NULL;
}

PyObject *py_one_out(py_call *call, PyObject *out)
{
    if (out && PyTuple_Check(out))
        out = PyTuple_Size(out) == 1
                  ? PyTuple_GetItem(out, 0)
                  : py_fail(call, PyExc_ValueError, "out must have one entry for each result");
    /* NumPy's out=... asks for an array of no dimensions, and a Scalar can serve as one. */
    return py_given(out) && out != Py_Ellipsis ? out : NULL;
}

PyObject *py_deliver(py_call *call, PyObject *result, PyObject *out)
{
    return py_deliver_as(call, result, out, CLARET_CASTING_SAME_KIND);
}

PyObject *py_deliver_as(py_call *call, PyObject *result, PyObject *out, claret_casting casting)
{
    if (!result || !py_given(out)) return result;
    claret_value value = py_array_value(call, py_hold_object(call, result));
    if (!py_is_same_shape(py_value_shape(value), py_array_outline(call, out).shape))
        return py_fail(call, PyExc_ValueError, "out must have the shape of the result");
    claret_dtype dtype = py_array_outline(call, out).dtype;
    if (!PY_CHECK(call, claret_dtype_check_cast(py_value_dtype(value), dtype, casting)))
        return NULL;
    return py_assign(call, py_out_array(call, out), value) ? Py_NewRef(out) : NULL;
}
