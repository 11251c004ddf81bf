/* NumPy's median and nanmedian, the call under its quantiles, and interp. */
#include "array/operands.h"
#include "array/results.h"

#define MEDIAN "a, axis=None, out=None, overwrite_input=False, keepdims=False"

static PyObject *find_median(py_call *call, bool skip_nan)
{
    claret_value x = py_operand(call, ARG(0));
    claret_median_options options = {.size = sizeof options, .skip_nan = skip_nan};
    options.axes = py_axes(call, ARG(1));
    options.keepdims = py_flag(call, ARG(4), false);
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return py_deliver(call, PY_MAKE(call, claret_median(OUT, queue, x, &options)), ARG(2));
}

PY_DEFINE(median, MEDIAN,
          "The middle element over some axes or all, or the mean of the middle two.\n\n"
          "One NaN makes it NaN. The array is never changed, even with `overwrite_input`.")
{
    return find_median(call, false);
}

PY_DEFINE(nanmedian, MEDIAN,
          "The median of the elements that are not NaN, or NaN where there are none.")
{
    return find_median(call, true);
}

PY_DEFINE(_quantile, "x, fractions, axis, keepdims, skip_nan, method, fraction_dtype, /",
          "The quantiles at a list of fractions, along a new first axis.")
{
    claret_value x = py_operand(call, ARG(0));
    py_list given = py_items(call, ARG(1));
    double *fractions = py_scratch(call, given.count, sizeof *fractions);
    for (size_t i = 0; fractions && i < given.count; i++)
        fractions[i] = py_real(call, given.items[i], 0);
    claret_quantile_options options = {.size = sizeof options};
    options.axes = py_axes(call, ARG(2));
    options.keepdims = py_flag(call, ARG(3), false);
    options.skip_nan = py_flag(call, ARG(4), false);
    options.method = py_choice(call, ARG(5),
                               PY_WORDS("linear", "lower", "higher", "nearest", "inverted_cdf",
                                        "closest_observation", "midpoint", "averaged_inverted_cdf",
                                        "interpolated_inverted_cdf", "hazen", "weibull",
                                        "median_unbiased", "normal_unbiased"));
    options.fraction_dtype = py_dtype(call, ARG(6), 0);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_quantile(OUT, queue, x, fractions, given.count, &options));
}

PY_DEFINE(interp, "x, xp, fp, left=None, right=None, period=None",
          "Interpolates linearly at `x` between the points (`xp`, `fp`), where `xp` rises.\n\n"
          "`left` and `right` are the values beyond the ends. With a `period` the table\n"
          "repeats.")
{
    claret_value x = py_operand(call, ARG(0)), xp = py_operand(call, ARG(1)),
                 fp = py_operand(call, ARG(2));
    claret_interp_options options = {.size = sizeof options};
    options.left = py_optional_operand(call, ARG(3));
    options.right = py_optional_operand(call, ARG(4));
    options.period = py_optional_operand(call, ARG(5));
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return PY_MAKE(call, claret_interp(OUT, queue, x, xp, fp, &options));
}

PY_PART(statistics)
{
    return PY_FUNCTIONS(&median_def, &nanmedian_def, &_quantile_def, &interp_def);
}
