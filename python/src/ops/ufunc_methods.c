/* The methods of a ufunc: reduce, accumulate, reduceat, outer and at. */
#include "array/operands.h"
#include "array/results.h"
#include "ops/ufunc.h"

/* The one operation of the ufunc whose method this is. */
static claret_op own_operation(py_call *call)
{
    const py_ufunc *self = (py_ufunc *)ARG(0);
    if (self->signature)
        py_fail(call, PyExc_RuntimeError, "%s is for elementwise ufuncs, not %s",
                call->definition->name, self->definition.name);
    if (self->nout != 1)
        py_fail(call, PyExc_ValueError, "%s is for ufuncs of one result, not %s",
                call->definition->name, self->definition.name);
    return self->ops[0];
}

/* Without a dtype, the elements are combined in one that holds both them and `out`. */
static claret_dtype combining_dtype(py_call *call, claret_op op, claret_value x, PyObject *dtype,
                                    PyObject *out)
{
    bool is_logical = op >= CLARET_OP_EQUAL && op <= CLARET_OP_LOGICAL_NOT;
    if (py_given(dtype) || !py_given(out) || is_logical) return py_dtype(call, dtype, 0);
    claret_dtype wanted = py_array_outline(call, out).dtype, common = 0;
    return PY_CHECK(call, claret_dtype_promote(&common, py_value_dtype(x), wanted)) ? common : 0;
}

/* Takes over the result. As in NumPy, any cast to `out` is allowed. */
static PyObject *deliver(py_call *call, PyObject *result, PyObject *out)
{
    return py_deliver_as(call, result, out, CLARET_CASTING_UNSAFE);
}

PY_DEFINE(reduce,
          "self, array, /, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True",
          "Combines the elements along some axes, or with None along all.")
{
    claret_op op = own_operation(call);
    PyObject *out = py_one_out(call, ARG(4));
    claret_value x = py_operand(call, ARG(1));
    claret_reduce_options options = {.size = sizeof options};
    options.axes = ARG(2) ? py_axes(call, ARG(2)) : CLARET_AXES(0);
    bool is_first_or_last =
        options.axes.count == 1 && (*options.axes.items == 0 || *options.axes.items == -1);
    if (is_first_or_last && !py_value_shape(x).ndim) options.axes = CLARET_AXES_DEFAULT;
    options.dtype = combining_dtype(call, op, x, ARG(3), out);
    options.keepdims = py_flag(call, ARG(5), false);
    options.initial = py_initial(call, ARG(6));
    options.where = py_mask(call, ARG(7));
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return deliver(call, PY_MAKE(call, claret_op_reduce(OUT, queue, op, x, &options)), out);
}

/* The one axis of accumulate and reduceat. None stands for it in an array of one dimension. */
static claret_axes one_axis(py_call *call, PyObject *axis, claret_value x)
{
    static const int first = 0;
    size_t ndim = py_value_shape(x).ndim;
    claret_axes axes = py_given(axis) ? py_axes(call, axis) : (claret_axes){1, &first};
    if (!ndim)
        py_fail(call, PyExc_TypeError, "%s needs an array with an axis", call->definition->name);
    if (axes.count != 1 || (axis == Py_None && ndim > 1))
        py_fail(call, PyExc_ValueError, "%s takes one axis", call->definition->name);
    return axes;
}

PY_DEFINE(accumulate, "self, array, /, axis=0, dtype=None, out=None",
          "Every partial result of reduce along an axis.")
{
    claret_op op = own_operation(call);
    PyObject *out = py_one_out(call, ARG(4));
    claret_value x = py_operand(call, ARG(1));
    claret_cumulative_options options = {.size = sizeof options};
    options.axis = one_axis(call, ARG(2), x);
    options.dtype = combining_dtype(call, op, x, ARG(3), out);
    claret_queue *queue = py_call_queue(call);
    return deliver(call, PY_MAKE(call, claret_op_accumulate(OUT, queue, op, x, &options)), out);
}

PY_DEFINE(reduceat, "self, array, /, indices, axis=0, dtype=None, out=None",
          "Reduces the stretch from each index to the next, and from the last to the end.")
{
    claret_op op = own_operation(call);
    PyObject *out = py_one_out(call, ARG(5));
    claret_value x = py_operand(call, ARG(1)), starts = py_index_operand(call, ARG(2));
    claret_reduceat_options options = {.size = sizeof options};
    options.axis = one_axis(call, ARG(3), x);
    options.dtype = combining_dtype(call, op, x, ARG(4), out);
    claret_queue *queue = py_call_queue(call);
    return deliver(call, PY_MAKE(call, claret_op_reduceat(OUT, queue, op, x, starts, &options)),
                   out);
}

PY_DEFINE(outer, "self, A, B, /, **kwargs",
          "The ufunc of every pair of elements. The keywords are those of a call.")
{
    const py_ufunc *self = (py_ufunc *)ARG(0);
    if (self->signature) return py_fail(call, PyExc_TypeError, "outer is for elementwise ufuncs");
    if (self->nin != 2)
        return py_fail(call, PyExc_ValueError, "outer is for ufuncs of two operands");
    const claret_array *a = py_operand_array(call, ARG(1)), *b = py_operand_array(call, ARG(2));
    size_t count = b ? claret_array_ndim(b) : 0;
    int *last = py_scratch(call, count + 1, sizeof *last);
    for (size_t i = 0; last && i < count; i++)
        last[i] = -1 - (int)i;
    PyObject *left =
        py_hold_object(call, PY_VIEW(call, claret_expand_dims(OUT, a, (claret_axes){count, last})));
    PyObject *right = left ? py_hold_object(call, py_result(call, claret_array_retain(b))) : NULL;
    PyObject *args = right ? py_hold_object(call, PyTuple_Pack(2, left, right)) : NULL;
    PyObject *keywords = py_keywords(call);
    return call->failed ? NULL : PyObject_Call(ARG(0), args, keywords);
}

PY_DEFINE(at, "self, a, indices, b=None, /",
          "Applies the ufunc to a[indices] in place, once for each time that an index occurs.\n\n"
          "`add.at` adds floats in no fixed order, so the last bits may vary between runs.")
{
    if (((py_ufunc *)ARG(0))->signature)
        return py_fail(call, PyExc_TypeError, "at is for elementwise ufuncs");
    claret_op op = own_operation(call);
    claret_array *target = py_out_array(call, ARG(1));
    claret_subscripts subscripts = py_subscripts(call, ARG(2));
    claret_value value = py_optional_operand(call, ARG(3));
    return PY_NONE_IF(PY_RUN(call, claret_op_at(target, op, subscripts, value)));
}

PY_PART(ufunc_methods)
{
    return PY_METHODS(py_ufunc_type, &reduce_def, &accumulate_def, &reduceat_def, &outer_def,
                      &at_def);
}
