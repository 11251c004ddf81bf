/* NumPy's functions for searching and sets: nonzero, searchsorted, unique and isin. */
#include "array/operands.h"

PY_DEFINE(flatnonzero, "a",
          "The places in C order of the elements that are not zero.\n\n"
          "It waits for their count.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_flatnonzero(OUT, queue, x));
}

PY_DEFINE(nonzero, "a",
          "The indices of the elements that are not zero, as an array for each axis.\n\n"
          "It waits for their count.")
{
    claret_value x = py_operand(call, ARG(0));
    if (!py_value_shape(x).ndim)
        return py_fail(call, PyExc_ValueError, "nonzero needs at least one dimension");
    claret_queue *queue = py_call_queue(call);
    PyObject *rows = py_hold_object(call, PY_MAKE(call, claret_nonzero(OUT, queue, x)));
    return rows ? PySequence_Tuple(rows) : NULL;
}

PY_DEFINE(searchsorted, "a, v, side='left', sorter=None",
          "The place at which each of `v` would go into the sorted vector, to keep it sorted.\n\n"
          "`side` says on which side of equal elements. `sorter` holds the indices that sort a\n"
          "vector which is not sorted itself.")
{
    claret_value sorted = py_operand(call, ARG(0)), values = py_operand(call, ARG(1));
    claret_search_options options = {.size = sizeof options};
    options.right = py_choice(call, ARG(2), PY_WORDS("left", "right"));
    options.sorter = py_given(ARG(3)) ? py_operand_array(call, ARG(3)) : NULL;
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return PY_MAKE(call, claret_searchsorted(OUT, queue, sorted, values, &options));
}

PY_DEFINE(unique,
          "ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
          "equal_nan=True, sorted=True",
          "The distinct values, or the distinct slices along `axis`, in rising order.\n\n"
          "As asked, it also gives their first places, the indices that rebuild the array, and\n"
          "the counts. It waits for their number. The order is rising even with `sorted=False`.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_array *results[4];
    size_t count = 1;
    claret_unique_options options = {.size = sizeof options};
    if (py_flag(call, ARG(1), false)) options.first = &results[count++];
    if (py_flag(call, ARG(2), false)) options.inverse = &results[count++];
    if (py_flag(call, ARG(3), false)) options.counts = &results[count++];
    options.axis = py_axis(call, ARG(4));
    options.distinct_nan = !py_flag(call, ARG(5), true);
    claret_queue *queue = py_call_queue(call);
    if (!PY_RUN(call, claret_unique(results, queue, x, &options))) return NULL;
    return count == 1 ? py_result(call, *results) : py_results(call, results, count);
}

/* The hints make no difference: the device chooses a table or hashing by itself. */
PY_DEFINE(isin, "element, test_elements, assume_unique=False, invert=False, *, kind=None",
          "Whether each element is among the test elements.\n\n"
          "`assume_unique` and `kind` are accepted, and change nothing.")
{
    claret_value elements = py_operand(call, ARG(0)), among = py_operand(call, ARG(1));
    bool invert = py_flag(call, ARG(3), false);
    if (py_choice(call, ARG(4), PY_WORDS("sort", "table")) &&
        (py_is_inexact(py_value_dtype(elements)) || py_is_inexact(py_value_dtype(among))))
        return py_fail(call, PyExc_ValueError, "the kind 'table' is only for integers and bools");
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_isin(OUT, queue, elements, among, invert));
}

PY_PART(search)
{
    return PY_FUNCTIONS(&flatnonzero_def, &nonzero_def, &searchsorted_def, &unique_def,
                        &isin_def) &&
           PY_METHODS(py_array_type, &nonzero_def, &searchsorted_def);
}
