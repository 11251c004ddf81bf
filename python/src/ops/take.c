/* The functions that read and write through index arrays: take, put, their _along_axis forms,
 * and scatter_add. */
#include "array/operands.h"
#include "array/results.h"

static claret_bounds bounds_mode(py_call *call, PyObject *mode)
{
    return py_choice(call, mode, PY_WORDS("raise", "wrap", "clip"));
}

PY_DEFINE(take, "a, indices, axis=None, out=None, mode='raise'",
          "Picks elements by their indices along an axis, or among all in C order.\n\n"
          "`mode` is 'raise', 'wrap' or 'clip', for indices out of range. Only 'raise' may\n"
          "wait, to check them.")
{
    claret_value x = py_operand(call, ARG(0)), indices = py_index_operand(call, ARG(1));
    claret_take_options options = {.size = sizeof options};
    options.axis = py_axis(call, ARG(2));
    options.bounds = bounds_mode(call, ARG(4));
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return py_deliver(call, PY_MAKE(call, claret_take(OUT, queue, x, indices, &options)), ARG(3));
}

static PyObject *put_values(py_call *call)
{
    claret_array *target = py_array_handle(call, ARG(0));
    claret_value indices = py_index_operand(call, ARG(1)),
                 values = py_operand_for(call, ARG(2), target);
    claret_put_options options = {sizeof options, .bounds = bounds_mode(call, ARG(3))};
    return PY_NONE_IF(PY_RUN(call, claret_put(target, indices, values, &options)));
}

PY_DEFINE(put, "a, ind, v, mode='raise'",
          "Sets the elements at the places `ind`, in C order, to the values `v`.\n\n"
          "Where a place occurs twice, the last value wins.")
{
    return put_values(call);
}

PY_DEFINE(put_method, "self, /, indices, values, mode='raise'",
          "Sets the elements at these places in C order. For a repeated place the last wins.")
{
    return put_values(call);
}

PY_DEFINE(take_along_axis, "arr, indices, axis=-1",
          "Picks elements along an axis, with indices for each line, as `argsort` gives.")
{
    claret_value x = py_operand(call, ARG(0)), indices = py_index_operand(call, ARG(1));
    claret_axes axis = ARG(2) ? py_axis(call, ARG(2)) : CLARET_AXES(-1);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_take_along_axis(OUT, queue, x, indices, axis));
}

PY_DEFINE(put_along_axis, "arr, indices, values, axis",
          "Sets elements along an axis, with indices for each line, as `argsort` gives.")
{
    claret_array *target = py_array_handle(call, ARG(0));
    claret_value indices = py_index_operand(call, ARG(1)),
                 values = py_operand_for(call, ARG(2), target);
    claret_axes axis = py_axis(call, ARG(3));
    return PY_NONE_IF(PY_RUN(call, claret_put_along_axis(target, indices, values, axis)));
}

PY_DEFINE(scatter_add, "x, key, values, /",
          "Adds `values` to `x[key]` in place, once for each time that an index occurs.\n\n"
          "It is NumPy's `add.at`. Floats are added in no fixed order, so the last bits may\n"
          "vary between runs.")
{
    claret_array *target = py_array_handle(call, ARG(0));
    claret_subscripts subscripts = py_subscripts(call, ARG(1));
    claret_value values = py_operand(call, ARG(2));
    return PY_NONE_IF(PY_RUN(call, claret_scatter_add(target, subscripts, values)));
}

PY_PART(take)
{
    put_method_def.name = "put";
    return PY_FUNCTIONS(&take_def, &put_def, &take_along_axis_def, &put_along_axis_def,
                        &scatter_add_def) &&
           PY_METHODS(py_array_type, &take_def, &put_method_def);
}
