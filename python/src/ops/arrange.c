/* NumPy's functions that join, repeat and move elements: concatenate, tile, roll, tril, diff and
 * their like. */
#include "array/operands.h"
#include "array/results.h"

typedef claret_status joiner(claret_array **, claret_queue *, claret_values,
                             const claret_join_options *);

/* The parts, each checked against the rule and cast to `dtype`, or else to their promotion. */
static claret_values cast_parts(py_call *call, claret_values parts, claret_dtype dtype,
                                PyObject *rule)
{
    claret_casting casting = py_casting(call, rule, CLARET_CASTING_SAME_KIND);
    if (casting == CLARET_CASTING_SAME_KIND || !parts.count) return parts;
    claret_dtype common = dtype ? dtype : py_value_dtype(*parts.items);
    for (size_t i = 0; !dtype && i < parts.count; i++)
        if (!PY_CHECK(call, claret_dtype_promote(&common, common, py_value_dtype(parts.items[i]))))
            return parts;
    claret_value *cast = py_scratch(call, parts.count, sizeof *cast);
    for (size_t i = 0; cast && i < parts.count; i++)
        if (PY_CHECK(call,
                     claret_dtype_check_cast(py_value_dtype(parts.items[i]), common, casting)))
            cast[i] = claret_value_expr(py_cast_tree(call, parts.items[i], common));
    return (claret_values){parts.count, cast};
}

static PyObject *join_arrays(py_call *call, joiner *function)
{
    claret_values parts = py_operands(call, py_items(call, ARG(0)));
    claret_join_options options = {.size = sizeof options, .flatten = ARG(1) == Py_None};
    options.axis = py_axis(call, ARG(1));
    if (py_given(ARG(2)) && py_given(ARG(3)))
        return py_fail(call, PyExc_TypeError, "out has a dtype already; give only one of the two");
    options.dtype =
        py_dtype(call, ARG(3), py_given(ARG(2)) ? py_array_outline(call, ARG(2)).dtype : 0);
    parts = cast_parts(call, parts, options.dtype, ARG(4));
    claret_queue *queue = py_call_queue(call);
    return py_deliver(call, PY_MAKE(call, function(OUT, queue, parts, &options)), ARG(2));
}

PY_DEFINE(concatenate, "arrays, axis=0, out=None, *, dtype=None, casting='same_kind'",
          "Joins arrays along an axis, or with None their elements in C order.")
{
    return join_arrays(call, claret_concatenate);
}

PY_DEFINE(stack, "arrays, axis=0, out=None, *, dtype=None, casting='same_kind'",
          "Joins arrays of one shape along a new axis.")
{
    if (ARG(1) == Py_None) return py_reject(call, ARG(1), "an integer");
    return join_arrays(call, claret_stack);
}

PY_DEFINE(repeat, "a, repeats, axis=None",
          "Repeats each element along an axis, or each of all elements in C order.\n\n"
          "`repeats` is one count, or one for each place. Counts on the device cost a wait.")
{
    claret_value x = py_operand(call, ARG(0)), counts = py_index_operand(call, ARG(1));
    claret_axes axis = py_axis(call, ARG(2));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_repeat(OUT, queue, x, counts, axis));
}

PY_DEFINE(tile, "A, reps", "Repeats the whole array, `reps` times along each axis.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_shape counts = py_shape(call, ARG(1));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_tile(OUT, queue, x, counts));
}

PY_DEFINE(roll, "a, shift, axis=None",
          "Shifts elements along axes; those that leave come in at the other end.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_shape shifts = py_shape(call, ARG(1));
    claret_axes axes = py_axes(call, ARG(2));
    claret_queue *queue = py_call_queue(call);
    return PY_DEFER(call, claret_roll(OUT, queue, x, shifts, axes));
}

PY_DEFINE(flip, "m, axis=None", "A view with these axes, or all, reversed.")
{
    const claret_array *x = py_operand_array(call, ARG(0));
    claret_axes axes = py_axes(call, ARG(1));
    return PY_VIEW(call, claret_flip(OUT, x, axes));
}

PY_DEFINE(_pad, "x, widths, mode, /, odd=False, values=None, stat_lengths=None",
          "Adds borders. claret.pad makes these flat lists from NumPy's arguments.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_shape widths = py_shape(call, ARG(1));
    claret_pad_options options = {.size = sizeof options};
    options.mode = py_choice(call, ARG(2),
                             PY_WORDS("constant", "empty", "edge", "wrap", "reflect", "symmetric",
                                      "linear_ramp", "maximum", "minimum", "mean", "median"));
    options.odd = py_flag(call, ARG(3), false);
    if (py_given(ARG(4))) options.values = py_operands(call, py_items(call, ARG(4)));
    if (py_given(ARG(5))) options.stat_lengths = py_shape(call, ARG(5));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_pad(OUT, queue, x, widths, &options));
}

static PyObject *triangular_copy(py_call *call, bool is_lower)
{
    claret_value x = py_operand(call, ARG(0));
    int64_t k = py_integer(call, ARG(1), 0);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, (is_lower ? claret_tril : claret_triu)(OUT, queue, x, k));
}

PY_DEFINE(tril, "m, k=0",
          "A copy of the lower triangle of the last two axes, with zeros above diagonal `k`.")
{
    return triangular_copy(call, true);
}

PY_DEFINE(triu, "m, k=0",
          "A copy of the upper triangle of the last two axes, with zeros below diagonal `k`.")
{
    return triangular_copy(call, false);
}

PY_DEFINE(diff, "a, n=1, axis=-1, prepend=None, append=None",
          "The differences of neighbours along an axis, taken `n` times over.\n\n"
          "`prepend` and `append` are joined to the array first.")
{
    claret_value x = py_operand(call, ARG(0));
    int64_t times = py_integer(call, ARG(1), 1);
    claret_diff_options options = {.size = sizeof options};
    options.axis = py_axis(call, ARG(2));
    options.prepend = py_optional_operand(call, ARG(3));
    options.append = py_optional_operand(call, ARG(4));
    if (!times && !call->failed && py_is_array(ARG(0))) return Py_NewRef(ARG(0));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_diff(OUT, queue, x, times, &options));
}

PY_PART(arrange)
{
    return PY_FUNCTIONS(&concatenate_def, &stack_def, &repeat_def, &tile_def, &roll_def, &flip_def,
                        &_pad_def, &tril_def, &triu_def, &diff_def) &&
           PY_METHODS(py_array_type, &repeat_def);
}
