/* Running sums and products: cumsum, cumprod and their names in the array API standard. */
#include "array/operands.h"
#include "array/results.h"

typedef claret_status accumulator(claret_array **, claret_queue *, claret_value,
                                  const claret_cumulative_options *);

/* The standard's functions need an axis for more than one dimension, where NumPy's older ones
 * flatten. */
static PyObject *cumulate(py_call *call, accumulator *function, bool is_standard)
{
    claret_value x = py_operand(call, ARG(0));
    claret_cumulative_options options = {.size = sizeof options};
    options.axis = py_axis(call, ARG(1));
    options.dtype = py_total_dtype(call, x, ARG(2), ARG(3));
    options.include_initial = is_standard && py_flag(call, ARG(4), false);
    if (is_standard && !py_given(ARG(1)) && py_value_shape(x).ndim > 1)
        return py_fail(call, PyExc_ValueError, "an array of several dimensions needs an axis");
    claret_queue *queue = py_call_queue(call);
    return py_deliver(call, PY_MAKE(call, function(OUT, queue, x, &options)), ARG(3));
}

#define OLDER "a, axis=None, dtype=None, out=None"
#define STANDARD "x, /, *, axis=None, dtype=None, out=None, include_initial=False"

PY_DEFINE(cumsum, OLDER,
          "Running sums along an axis, or of all elements in C order.\n\n"
          "Floats are added in blocks, so the last bits may differ from NumPy's.")
{
    return cumulate(call, claret_cumsum, false);
}

PY_DEFINE(cumprod, OLDER,
          "Running products along an axis, or of all elements in C order.\n\n"
          "Floats are multiplied in blocks, so the last bits may differ from NumPy's.")
{
    return cumulate(call, claret_cumprod, false);
}

PY_DEFINE(cumulative_sum, STANDARD, "Running sums along an axis. `include_initial` puts a 0 first.")
{
    return cumulate(call, claret_cumsum, true);
}

PY_DEFINE(cumulative_prod, STANDARD,
          "Running products along an axis. `include_initial` puts a 1 first.")
{
    return cumulate(call, claret_cumprod, true);
}

PY_PART(cumulative)
{
    return PY_FUNCTIONS(&cumsum_def, &cumprod_def, &cumulative_sum_def, &cumulative_prod_def) &&
           PY_METHODS(py_array_type, &cumsum_def, &cumprod_def);
}
