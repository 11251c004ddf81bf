/* NumPy's reductions: sum, mean, min, argmax, var, any and their like. */
#include "array/operands.h"
#include "array/results.h"

/* The arguments that the reductions share, wherever each has them. */
typedef struct reduction_arguments {
    PyObject *axis, *dtype, *out, *keepdims;
    double ddof;
} reduction_arguments;

static PyObject *reduce_operand(py_call *call, claret_reduction reduction, claret_value x,
                                reduction_arguments given)
{
    claret_reduce_options options = {.size = sizeof options, .ddof = given.ddof};
    options.axes = py_axes(call, given.axis);
    bool averages = reduction >= CLARET_MEAN;
    bool follows_out = reduction <= CLARET_PROD || (averages && py_is_inexact(py_value_dtype(x)));
    options.dtype = py_total_dtype(call, x, given.dtype, follows_out ? given.out : NULL);
    call->gives_scalar = true;
    options.keepdims = py_flag(call, given.keepdims, false);
    if (!py_given(given.out)) {
        claret_queue *queue = x.kind == CLARET_VALUE_ARRAY ? call->queue : py_call_queue(call);
        return PY_DEFER(call, claret_reduce(OUT, queue, reduction, x, &options));
    }
    claret_expr *expr;
    if (!PY_CHECK(call, claret_expr_reduce(&expr, reduction, x, &options)) ||
        !py_hold_expr(call, expr))
        return NULL;
    if (!py_is_same_shape(py_array_outline(call, given.out).shape, claret_expr_shape(expr)))
        return py_fail(call, PyExc_ValueError, "out must have the shape of the result");
    bool is_place = reduction == CLARET_ARGMIN || reduction == CLARET_ARGMAX;
    if (is_place && py_is_inexact(py_array_outline(call, given.out).dtype))
        return py_fail(call, PyExc_TypeError, "out must hold integers, for positions");
    return py_compute(call, expr, given.out);
}

#define WITH_DTYPE(name, reduction, doc)                                                           \
    PY_DEFINE(name, "x, /, axis=None, dtype=None, out=None, keepdims=False", doc)                  \
    {                                                                                              \
        return reduce_operand(call, reduction, py_operand(call, ARG(0)),                           \
                              (reduction_arguments){ARG(1), ARG(2), ARG(3), ARG(4), 0});           \
    }
#define PLAIN(name, reduction, doc)                                                                \
    PY_DEFINE(name, "x, /, axis=None, out=None, keepdims=False", doc)                              \
    {                                                                                              \
        return reduce_operand(call, reduction, py_operand(call, ARG(0)),                           \
                              (reduction_arguments){ARG(1), NULL, ARG(2), ARG(3), 0});             \
    }

WITH_DTYPE(sum, CLARET_SUM, "The sum over some axes, or all.")
WITH_DTYPE(prod, CLARET_PROD, "The product over some axes, or all.")
WITH_DTYPE(mean, CLARET_MEAN, "The mean over some axes, or all.")
PLAIN(min, CLARET_MIN, "The least element over some axes, or all. NaN wins.")
PLAIN(max, CLARET_MAX, "The greatest element over some axes, or all. NaN wins.")
PLAIN(argmin, CLARET_ARGMIN, "The position of the first least element.")
PLAIN(argmax, CLARET_ARGMAX, "The position of the first greatest element.")
PLAIN(any, CLARET_ANY, "Whether any element is not zero.")
PLAIN(all, CLARET_ALL, "Whether no element is zero.")

#define SPREAD "x, /, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, correction=0.0"

static PyObject *variance_or_deviation(py_call *call, claret_reduction reduction)
{
    double ddof = py_real(call, ARG(4), 0), correction = py_real(call, ARG(6), ddof);
    if (ddof != 0 && ARG(6))
        py_fail(call, PyExc_ValueError, "ddof and correction are the same; give one");
    return reduce_operand(call, reduction, py_operand(call, ARG(0)),
                          (reduction_arguments){ARG(1), ARG(2), ARG(3), ARG(5), correction});
}

PY_DEFINE(var, SPREAD, "The variance, with the count less ddof as its divisor.")
{
    return variance_or_deviation(call, CLARET_VAR);
}

PY_DEFINE(std, SPREAD, "The square root of the variance.")
{
    return variance_or_deviation(call, CLARET_STD);
}

PY_DEFINE(count_nonzero, "x, /, axis=None, *, keepdims=False", "How many elements are not zero.")
{
    const claret_expr *truth = py_cast_tree(call, py_operand(call, ARG(0)), CLARET_BOOL);
    return reduce_operand(call, CLARET_SUM, claret_value_expr(truth),
                          (reduction_arguments){.axis = ARG(1), .keepdims = ARG(2)});
}

#define METHODS                                                                                    \
    &sum_def, &prod_def, &mean_def, &min_def, &max_def, &argmin_def, &argmax_def, &any_def,        \
        &all_def, &var_def, &std_def

PY_PART(reductions)
{
    return PY_FUNCTIONS(METHODS, &count_nonzero_def) && PY_METHODS(py_array_type, METHODS);
}
