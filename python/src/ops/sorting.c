/* NumPy's sort, argsort, lexsort, partition and argpartition, and sort_by_key. */
#include "array/operands.h"
#include "array/results.h"

#define SORT "a, axis=-1, kind=None, order=None, *, descending=False, stable=True"

/* Every sort is stable, which is right for each kind. */
static claret_sort_options sort_options(py_call *call)
{
    claret_sort_options options = {.size = sizeof options, .flatten = ARG(1) == Py_None};
    options.axis = py_axis(call, ARG(1));
    py_choice(call, ARG(2), PY_WORDS("stable", "quicksort", "mergesort", "heapsort"));
    options.descending = py_flag(call, ARG(4), false);
    return options;
}

static PyObject *sorted(py_call *call, bool as_indices)
{
    claret_sort_options options = sort_options(call);
    if (py_given(ARG(3)) && !call->failed)
        return py_call_python("claret._routines.spellings", "sort_by_fields", "(ONOii)", ARG(0),
                              ARG(1) ? Py_NewRef(ARG(1)) : PyLong_FromLong(-1), ARG(3),
                              options.descending, as_indices);
    claret_value x = py_operand(call, ARG(0));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, (as_indices ? claret_argsort : claret_sort)(OUT, queue, x, &options));
}

PY_DEFINE(sort, SORT,
          "A copy that is sorted along an axis, with NaN last.\n\n"
          "The sort is always stable, whatever `kind` says. `descending` puts the greatest\n"
          "first, and `order` names the fields by which to sort structs.")
{
    return sorted(call, false);
}

PY_DEFINE(argsort, SORT,
          "The indices that sort the array along an axis.\n\n"
          "The sort is always stable, whatever `kind` says. `descending` puts the greatest\n"
          "first.")
{
    return sorted(call, true);
}

PY_DEFINE(sort_method, SORT, "Sorts the array in place along an axis, stably and with NaN last.")
{
    if (ARG(1) == Py_None) return py_reject(call, ARG(1), "an integer");
    return PY_NONE_IF(py_hold_object(call, py_deliver(call, sorted(call, false), ARG(0))));
}

PY_DEFINE(sort_by_key, "keys, /, *carried, axis=-1, descending=False, key_bits=None",
          "Sorts `keys` along `axis`, and puts each array of `carried` in the same order.\n\n"
          "It gives a tuple: the sorted keys, and then the other arrays. The sort is stable,\n"
          "and `descending` puts the greatest first. Only the low `key_bits` bits of an integer\n"
          "key count, which makes small keys faster to sort.")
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
    options.key_bits = py_key_bits(call, ARG(3));
    claret_queue *queue = py_call_queue(call);
    if (!PY_RUN(call, claret_sort_by_key(results, results + 1, queue, keys,
                                         (claret_arrays){count, carried}, &options)))
        return NULL;
    return py_results(call, results, count + 1);
}

PY_DEFINE(lexsort, "keys, axis=-1",
          "The indices that sort by the last key, and where that is equal by the one before.")
{
    claret_values keys = py_operands(call, py_items(call, ARG(0)));
    claret_axes axis = py_axis(call, ARG(1));
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return PY_MAKE(call, claret_lexsort(OUT, queue, keys, axis));
}

#define PARTITION "a, kth, axis=-1, kind='introselect', order=None"

static PyObject *partitioned(py_call *call, bool as_indices)
{
    claret_value x = py_operand(call, ARG(0));
    claret_shape ranks = py_shape(call, ARG(1));
    claret_partition_options options = {.size = sizeof options, .flatten = ARG(2) == Py_None};
    options.axis = py_axis(call, ARG(2));
    py_choice(call, ARG(3), PY_WORDS("introselect"));
    if (py_given(ARG(4)))
        py_fail(call, PyExc_ValueError, "order is for fields, and cannot be used");
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, (as_indices ? claret_argpartition : claret_partition)(
                             OUT, queue, x, ranks.dims, ranks.ndim, &options));
}

PY_DEFINE(partition, PARTITION,
          "A copy with element `kth` in its sorted place, the lesser before and the greater\n"
          "after.\n\n"
          "The order within each side is not promised, and is not NumPy's.")
{
    return partitioned(call, false);
}

PY_DEFINE(argpartition, PARTITION,
          "The indices that put element `kth` in its sorted place, as `partition` does.")
{
    return partitioned(call, true);
}

PY_DEFINE(partition_method, PARTITION,
          "Puts element `kth` in its sorted place, the lesser before it and the greater after.")
{
    if (ARG(2) == Py_None) return py_reject(call, ARG(2), "an integer");
    return PY_NONE_IF(py_hold_object(call, py_deliver(call, partitioned(call, false), ARG(0))));
}

PY_PART(sorting)
{
    sort_method_def.name = "sort";
    partition_method_def.name = "partition";
    return PY_FUNCTIONS(&sort_def, &argsort_def, &sort_by_key_def, &lexsort_def, &partition_def,
                        &argpartition_def) &&
           PY_METHODS(py_array_type, &sort_method_def, &argsort_def, &partition_method_def,
                      &argpartition_def);
}
