/* NumPy's arange, linspace and eye. */
#include "array/operands.h"

/* Converts a number, which may also be given as an array of one element. */
static claret_value range_number(py_call *call, PyObject *object, int64_t fallback)
{
    claret_value value = claret_value_int(fallback);
    if (call->failed || !py_given(object)) return value;
    PyObject *number = object;
    if (py_is_array(object) || PyObject_TypeCheck(object, py.ndarray))
        number = py_hold_object(call, PyObject_CallMethod(object, "item", NULL));
    if (number && !py_number(call, number, &value)) py_reject(call, object, "a number");
    return value;
}

PY_DEFINE(arange, "start=None, stop=None, step=1, dtype=None, *, device=None, like=None",
          "Numbers `step` apart, from `start` up to, but not including, `stop`.\n\n"
          "One argument is the stop, and the start is then 0.")
{
    if (!py_given(ARG(0)) && !py_given(ARG(1)))
        return py_fail(call, PyExc_TypeError, "arange() needs a stop");
    claret_queue *queue = py_queue(call, ARG(4));
    claret_value start = range_number(call, py_given(ARG(1)) ? ARG(0) : NULL, 0);
    claret_value stop = range_number(call, py_given(ARG(1)) ? ARG(1) : ARG(0), 0),
                 step = range_number(call, ARG(2), 1);
    bool is_real = start.kind == CLARET_VALUE_FLOAT || stop.kind == CLARET_VALUE_FLOAT ||
                   step.kind == CLARET_VALUE_FLOAT;
    claret_dtype dtype = py_exact_dtype(call, ARG(3), is_real ? py_default_float(queue) : 0);
    return PY_MAKE(call, claret_arange(OUT, queue, start, stop, step, dtype));
}

PY_DEFINE(linspace,
          "start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0, *, device=None",
          "Gives `num` evenly spaced numbers from `start` to `stop`.\n\n"
          "Without `endpoint` they end one step before `stop`. `retstep` also gives the step.")
{
    claret_queue *queue = py_queue(call, ARG(7));
    claret_value start = py_operand_among(call, ARG(0), true),
                 stop = py_operand_among(call, ARG(1), true);
    int64_t count = py_integer(call, ARG(2), 50);
    claret_linspace_options options = {.size = sizeof options};
    options.exclude_stop = !py_flag(call, ARG(3), true);
    bool is_plain = start.kind > CLARET_VALUE_EXPR && stop.kind > CLARET_VALUE_EXPR &&
                    !start.dtype && !stop.dtype;
    bool is_real = start.kind != CLARET_VALUE_COMPLEX && stop.kind != CLARET_VALUE_COMPLEX;
    options.dtype = py_exact_dtype(call, ARG(5), is_plain && is_real ? py_default_float(queue) : 0);
    options.axis = py_axis(call, ARG(6));
    bool gives_step = py_flag(call, ARG(4), false);
    PyObject *samples = PY_MAKE(call, claret_linspace(OUT, queue, start, stop, count, &options));
    if (!samples || !gives_step) return samples;
    return py_call_python("claret._routines.spellings", "with_spacing", "(NOOL)", samples, ARG(0),
                          ARG(1), (long long)count - !options.exclude_stop);
}

PY_DEFINE(eye, "N, M=None, k=0, dtype=None, order='C', *, device=None, like=None",
          "A matrix of `N` rows and `M` columns, with ones on diagonal `k` and zeros elsewhere.")
{
    claret_queue *queue = py_queue(call, ARG(5));
    int64_t rows = py_integer(call, ARG(0), 0), columns = py_integer(call, ARG(1), rows),
            k = py_integer(call, ARG(2), 0);
    claret_dtype dtype = py_exact_dtype(call, ARG(3), py_default_float(queue));
    if (py_layout_order(call, ARG(4)) == CLARET_ORDER_C)
        return PY_MAKE(call, claret_eye(OUT, queue, dtype, rows, columns, k));
    claret_array *turned;
    if (!PY_RUN(call, claret_eye(&turned, queue, dtype, columns, rows, -Py_MAX(k, -INT64_MAX))) ||
        !py_hold_array(call, turned))
        return NULL;
    return PY_VIEW(call, claret_transpose(OUT, turned, CLARET_AXES_DEFAULT));
}

PY_PART(ranges)
{
    return PY_FUNCTIONS(&arange_def, &linspace_def, &eye_def);
}
