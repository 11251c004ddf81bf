/* Running totals, selections and sorts. */
#include "array/trace.h"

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

#define OLDER "x, /, axis=None, dtype=None, out=None"
#define STANDARD "x, /, *, axis=None, dtype=None, out=None, include_initial=False"

PY_DEFINE(cumsum, OLDER, "Running sums along an axis, or of all elements in C order.")
{
    return cumulate(call, claret_cumsum, false);
}

PY_DEFINE(cumprod, OLDER, "Running products along an axis, or of all elements in C order.")
{
    return cumulate(call, claret_cumprod, false);
}

PY_DEFINE(cumulative_sum, STANDARD, "Running sums along an axis.")
{
    return cumulate(call, claret_cumsum, true);
}

PY_DEFINE(cumulative_prod, STANDARD, "Running products along an axis.")
{
    return cumulate(call, claret_cumprod, true);
}

PY_DEFINE(flatnonzero, "x, /", "The places in C order of the elements that are not zero.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_flatnonzero(OUT, queue, x));
}

PY_DEFINE(nonzero, "x, /",
          "The indices of the elements that are not zero, as an array for each axis.")
{
    claret_value x = py_operand(call, ARG(0));
    if (!py_value_shape(x).ndim)
        return py_fail(call, PyExc_ValueError, "nonzero needs at least one dimension");
    claret_queue *queue = py_call_queue(call);
    PyObject *rows = py_hold_object(call, PY_MAKE(call, claret_nonzero(OUT, queue, x)));
    return rows ? PySequence_Tuple(rows) : NULL;
}

#define SORT "x, /, axis=-1, kind=None, *, descending=False, stable=True"

/* Every sort is stable, which is right for each kind. */
static claret_sort_options sort_options(py_call *call)
{
    claret_sort_options options = {.size = sizeof options, .flatten = ARG(1) == Py_None};
    options.axis = py_axis(call, ARG(1));
    py_choice(call, ARG(2), PY_WORDS("stable", "quicksort", "mergesort", "heapsort"));
    options.descending = py_flag(call, ARG(3), false);
    return options;
}

static PyObject *sorted(py_call *call, bool as_indices)
{
    claret_value x = py_operand(call, ARG(0));
    claret_sort_options options = sort_options(call);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, (as_indices ? claret_argsort : claret_sort)(OUT, queue, x, &options));
}

PY_DEFINE(sort, SORT, "A sorted copy. Equal elements keep their order, and NaN comes last.")
{
    return sorted(call, false);
}

PY_DEFINE(argsort, SORT, "The indices that sort the array.")
{
    return sorted(call, true);
}

PY_DEFINE(sort_method, SORT, "Sorts the array in place.")
{
    if (ARG(1) == Py_None) return py_reject(call, ARG(1), "an integer");
    return py_hold_object(call, py_deliver(call, sorted(call, false), ARG(0))) ? Py_NewRef(Py_None)
                                                                               : NULL;
}

PY_DEFINE(sort_by_key, "keys, /, *carried, axis=-1, descending=False, key_bits=None",
          "The sorted keys, followed by each other array in their order. Only the low key_bits of "
          "an integer key count.")
{
    claret_value keys = py_operand(call, ARG(0));
    size_t count = call->rest.count;
    claret_array **carried = py_scratch(call, count, sizeof *carried),
                 **results = py_scratch(call, count + 1, sizeof *results);
    for (size_t i = 0; carried && i < count; i++)
        carried[i] = py_operand_array(call, call->rest.items[i]);
    claret_sort_options options = {.size = sizeof options, .flatten = ARG(1) == Py_None};
    options.axis = py_axis(call, ARG(1));
    options.descending = py_flag(call, ARG(2), false);
    uint64_t bits = py_natural(call, ARG(3), 0);
    options.key_bits = (int)Py_MIN(bits, (uint64_t)INT_MAX);
    claret_queue *queue = py_call_queue(call);
    if (!PY_READ(call, claret_sort_by_key(results, results + 1, queue, keys,
                                          (claret_arrays){count, carried}, &options)))
        return NULL;
    return py_results(call, results, count + 1);
}

bool py_init_sorting(void)
{
    sort_method_def.name = "sort";
    return PY_FUNCTIONS(&cumsum_def, &cumprod_def, &cumulative_sum_def, &cumulative_prod_def,
                        &flatnonzero_def, &nonzero_def, &sort_def, &argsort_def,
                        &sort_by_key_def) &&
           PY_METHODS(py.array, &cumsum_def, &cumprod_def, &nonzero_def, &sort_method_def,
                      &argsort_def);
}
