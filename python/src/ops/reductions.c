/* NumPy's reductions: sum, mean, min, argmax, var, any and their like. */
#include "array/operands.h"
#include "array/results.h"
#include "ops/elementwise.h"

/* The arguments that the reductions share, wherever each has them. */
typedef struct reduction_arguments {
    PyObject *axis, *dtype, *out, *keepdims, *initial, *where, *mean;
    double ddof;
} reduction_arguments;

static PyObject *reduce_operand(py_call *call, claret_reduction reduction, claret_value x,
                                reduction_arguments given)
{
    given.out = py_one_out(call, given.out);
    claret_reduce_options options = {.size = sizeof options, .ddof = given.ddof};
    options.axes = py_axes(call, given.axis);
    bool averages = reduction >= CLARET_MEAN;
    bool follows_out = reduction <= CLARET_PROD || (averages && py_is_inexact(py_value_dtype(x)));
    options.dtype = py_total_dtype(call, x, given.dtype, follows_out ? given.out : NULL);
    call->gives_scalar = true;
    options.keepdims = py_flag(call, given.keepdims, false);
    if (given.initial) options.initial = py_initial(call, given.initial);
    if (given.where) options.where = py_mask(call, given.where);
    if (given.mean) options.mean = py_optional_operand(call, given.mean);
    if (!given.out) {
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

/* Whether it is a plain number, or a list or a tuple of them, as in prod(x.shape). */
static bool holds_only_numbers(PyObject *object)
{
    bool is_tuple = PyTuple_CheckExact(object);
    if (!is_tuple && !PyList_CheckExact(object)) return py_are_numbers(&object, 1);
    for (Py_ssize_t i = 0; i < Py_SIZE(object); i++) {
        PyObject *item = is_tuple ? PyTuple_GetItem(object, i) : PyList_GetItem(object, i);
        if (!py_are_numbers(&item, 1)) return false;
    }
    return true;
}

static PyObject *reduce_first(py_call *call, claret_reduction reduction, reduction_arguments given)
{
    bool is_plain = !py_is_plain_type(Py_TYPE(ARG(0))) && !py_given(given.out) && !given.keepdims &&
                    !given.where && !given.mean && !given.initial && holds_only_numbers(ARG(0));
    if (is_plain) return py_ask_numpy(call);
    return reduce_operand(call, reduction, py_operand(call, ARG(0)), given);
}

/* The last arguments fill in reduction_arguments. */
#define REDUCTION(name, reduction, parameters, doc, ...)                                           \
    PY_DEFINE(name, "a, axis=None, " parameters, doc)                                              \
    {                                                                                              \
        return reduce_first(call, reduction, (reduction_arguments){.axis = ARG(1), __VA_ARGS__});  \
    }
#define TOTAL(name, reduction, doc)                                                                \
    REDUCTION(name, reduction, "dtype=None, out=None, keepdims=False, initial=None, where=True",   \
              doc, ARG(2), ARG(3), ARG(4), ARG(5), ARG(6))
#define EXTREME(name, reduction, doc)                                                              \
    REDUCTION(name, reduction, "out=None, keepdims=False, initial=None, where=True", doc, NULL,    \
              ARG(2), ARG(3), ARG(4), ARG(5))
#define POSITION(name, reduction, doc)                                                             \
    REDUCTION(name, reduction, "out=None, keepdims=False", doc, NULL, ARG(2), ARG(3))
#define TEST(name, reduction, doc)                                                                 \
    REDUCTION(name, reduction, "out=None, keepdims=False, *, where=True", doc, NULL, ARG(2),       \
              ARG(3), .where = ARG(4))

TOTAL(sum, CLARET_SUM,
      "The sum of the elements over some axes, or over all.\n\n"
      "Floats are added in another order than NumPy's, so the last bits may differ. On one\n"
      "device they are the same in every run.")
TOTAL(prod, CLARET_PROD, "The product of the elements over some axes, or over all.")
EXTREME(min, CLARET_MIN, "The least element over some axes, or over all. One NaN makes it NaN.")
EXTREME(max, CLARET_MAX, "The greatest element over some axes, or over all. One NaN makes it NaN.")
POSITION(argmin, CLARET_ARGMIN,
         "The position of the first least element along an axis, or among all in C order.\n\n"
         "Unlike in NumPy, `axis` may also be several axes.")
POSITION(argmax, CLARET_ARGMAX,
         "The position of the first greatest element along an axis, or among all in C order.\n\n"
         "Unlike in NumPy, `axis` may also be several axes.")
TEST(any, CLARET_ANY,
     "Whether any element is true, which is to say not zero, over some axes or all.")
TEST(all, CLARET_ALL,
     "Whether every element is true, which is to say not zero, over some axes or all.")
REDUCTION(mean, CLARET_MEAN, "dtype=None, out=None, keepdims=False, *, where=True",
          "The arithmetic mean over some axes, or over all. Integers give float64.", ARG(2), ARG(3),
          ARG(4), .where = ARG(5))

#define SPREAD                                                                                     \
    "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, "       \
    "correction=0.0"

static PyObject *variance_or_deviation(py_call *call, claret_reduction reduction)
{
    double ddof = py_real(call, ARG(4), 0), correction = py_real(call, ARG(8), ddof);
    if (ddof != 0 && ARG(8))
        return py_fail(call, PyExc_ValueError, "ddof and correction are the same; give one");
    return reduce_first(
        call, reduction,
        (reduction_arguments){ARG(1), ARG(2), ARG(3), ARG(5), NULL, ARG(6), ARG(7), correction});
}

PY_DEFINE(var, SPREAD,
          "The variance over some axes, or over all, with the count less `ddof` as its divisor.\n\n"
          "`correction` is another name of `ddof`. A `mean` that is already known saves a pass.")
{
    return variance_or_deviation(call, CLARET_VAR);
}

PY_DEFINE(std, SPREAD,
          "The standard deviation over some axes, or over all: the square root of `var`.")
{
    return variance_or_deviation(call, CLARET_STD);
}

PY_DEFINE(count_nonzero, "a, axis=None, *, keepdims=False",
          "Counts the elements that are not zero, over some axes or all.")
{
    const claret_expr *truth = py_cast_tree(call, py_operand(call, ARG(0)), CLARET_BOOL);
    return reduce_operand(call, CLARET_SUM, claret_value_expr(truth),
                          (reduction_arguments){.axis = ARG(1), .keepdims = ARG(2)});
}

PY_DEFINE(ptp, "a, axis=None, out=None, keepdims=False",
          "The greatest element less the least, over some axes or all.")
{
    claret_value x = py_operand(call, ARG(0));
    reduction_arguments given = {.axis = ARG(1), .keepdims = ARG(3)};
    PyObject *ends[] = {py_hold_object(call, reduce_operand(call, CLARET_MAX, x, given)), NULL};
    ends[1] = py_hold_object(call, reduce_operand(call, CLARET_MIN, x, given));
    return call->failed ? NULL : py_operate(call, CLARET_OP_SUBTRACT, ends, ARG(2));
}

#define METHODS                                                                                    \
    &sum_def, &prod_def, &mean_def, &min_def, &max_def, &argmin_def, &argmax_def, &any_def,        \
        &all_def, &var_def, &std_def

PY_PART(reductions)
{
    return PY_FUNCTIONS(METHODS, &count_nonzero_def, &ptp_def) &&
           PY_METHODS(py_array_type, METHODS);
}
