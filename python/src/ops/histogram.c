/* NumPy's bincount and histogram. */
#include "array/operands.h"

PY_DEFINE(bincount, "x, /, weights=None, minlength=0",
          "How often each integer from 0 occurs, or the sum of its weights.")
{
    claret_value x = py_index_operand(call, ARG(0));
    claret_bincount_options options = {.size = sizeof options};
    options.weights = py_optional_operand(call, ARG(1));
    options.minlength = py_integer(call, ARG(2), 0);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_bincount(OUT, queue, x, &options));
}

PY_DEFINE(histogram, "x, /, bins=10, range=None, density=None, weights=None",
          "The counts and the edges, for a number of equal bins or for given edges.")
{
    claret_value x = py_operand(call, ARG(0));
    if (ARG(1) && PyUnicode_Check(ARG(1)))
        return py_reject(call, ARG(1), "a number or an array of edges");
    claret_histogram_options options = {.size = sizeof options};
    options.bins = py_optional_operand(call, ARG(1));
    if (py_given(ARG(2))) {
        claret_values range = py_operands(call, py_items(call, ARG(2)));
        if (range.count != 2) return py_fail(call, PyExc_ValueError, "a range is two numbers");
        options.low = range.items[0];
        options.high = range.items[1];
    }
    options.density = py_flag(call, ARG(3), false);
    options.weights = py_optional_operand(call, ARG(4));
    claret_queue *queue = py_call_queue(call);
    claret_array *results[2];
    return PY_RUN(call, claret_histogram(&results[0], &results[1], queue, x, &options))
               ? py_results(call, results, 2)
               : NULL;
}

PY_PART(histogram)
{
    return PY_FUNCTIONS(&bincount_def, &histogram_def);
}
