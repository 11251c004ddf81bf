/* NumPy's bincount, and the calls under its histograms. */
#include "array/operands.h"

PY_DEFINE(bincount, "x, /, weights=None, minlength=0",
          "Counts how often each integer from 0 occurs, or sums the weights of each.\n\n"
          "Weights are added in no fixed order on a GPU, so the last bits may vary between\n"
          "runs.")
{
    claret_value x = py_index_operand(call, ARG(0));
    claret_bincount_options options = {.size = sizeof options};
    options.weights = py_optional_operand(call, ARG(1));
    options.minlength = py_integer(call, ARG(2), 0);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_bincount(OUT, queue, x, &options));
}

static void read_range(py_call *call, PyObject *given, claret_value *low, claret_value *high)
{
    if (!py_given(given)) return;
    claret_values range = py_operands(call, py_items(call, given));
    if (range.count != 2) {
        py_fail(call, PyExc_ValueError, "a range is two numbers");
        return;
    }
    *low = range.items[0];
    *high = range.items[1];
}

#define HISTOGRAM "x, bins, range=None, density=None, weights=None, /"

static PyObject *bin_values(py_call *call, bool counts)
{
    claret_value x = py_operand(call, ARG(0));
    claret_histogram_options options = {.size = sizeof options};
    options.bins = py_optional_operand(call, ARG(1));
    read_range(call, ARG(2), &options.low, &options.high);
    options.density = py_flag(call, ARG(3), false);
    options.weights = py_optional_operand(call, ARG(4));
    claret_queue *queue = py_call_queue(call);
    claret_array *results[2];
    if (!PY_RUN(call, claret_histogram(counts ? results : NULL, results + 1, queue, x, &options)))
        return NULL;
    return counts ? py_results(call, results, 2) : py_result(call, results[1]);
}

PY_DEFINE(_histogram, HISTOGRAM, "The counts and the edges, for a number of bins or given edges.")
{
    return bin_values(call, true);
}

PY_DEFINE(_histogram_edges, HISTOGRAM, "Only the edges.")
{
    return bin_values(call, false);
}

PY_DEFINE(_histogramdd, "coordinates, bins, ranges, density, weights, /",
          "The counts, followed by the edges along each axis. The lists have an item for each.")
{
    claret_values coordinates = py_operands(call, py_items(call, ARG(0)));
    claret_histogramdd_options options = {.size = sizeof options};
    options.bins = py_operands(call, py_items(call, ARG(1)));
    py_list ranges = py_items(call, ARG(2));
    if (options.bins.count != coordinates.count || ranges.count != coordinates.count)
        return py_fail(call, PyExc_ValueError, "bins and range need an item for each of %zu axes",
                       coordinates.count);
    claret_value *ends = py_scratch(call, 2 * ranges.count, sizeof *ends);
    if (!ends) return NULL;
    for (size_t i = 0; i < ranges.count; i++)
        read_range(call, ranges.items[i], &ends[i], &ends[ranges.count + i]);
    options.lows = (claret_values){ranges.count, ends};
    options.highs = (claret_values){ranges.count, ends + ranges.count};
    options.density = py_flag(call, ARG(3), false);
    options.weights = py_optional_operand(call, ARG(4));
    claret_queue *queue = py_call_queue(call);
    claret_array **results = py_scratch(call, 1 + coordinates.count, sizeof *results);
    if (!PY_RUN(call, claret_histogramdd(results, results + 1, queue, coordinates, &options)))
        return NULL;
    return py_results(call, results, 1 + coordinates.count);
}

PY_PART(histogram)
{
    return PY_FUNCTIONS(&bincount_def, &_histogram_def, &_histogram_edges_def, &_histogramdd_def);
}
