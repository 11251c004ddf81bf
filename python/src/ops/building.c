/* The library's calls under the building and indexing routines that are written in Python: strided
 * views, flat indices and packed bits. */
#include "array/operands.h"

PY_DEFINE(_as_strided, "x, shape, strides, writeable, /",
          "A view with these strides, or with None those of C order.")
{
    const claret_array *x = py_operand_array(call, ARG(0));
    claret_shape shape = py_shape(call, ARG(1));
    claret_shape strides = py_given(ARG(2)) ? py_shape(call, ARG(2)) : CLARET_SHAPE_0D;
    if (py_given(ARG(2)) && strides.ndim != shape.ndim)
        return py_fail(call, PyExc_ValueError, "there are %zu strides for %zu dimensions",
                       strides.ndim, shape.ndim);
    bool writable = py_flag(call, ARG(3), true);
    return PY_VIEW(call, claret_as_strided(OUT, x, shape, strides.dims, writable));
}

PY_DEFINE(_sliding_window_view, "x, window_shape, axis, writeable, /",
          "A view of the window at each of its places.")
{
    const claret_array *x = py_operand_array(call, ARG(0));
    claret_shape window = py_shape(call, ARG(1));
    claret_axes axes = py_axes(call, ARG(2));
    bool writable = py_flag(call, ARG(3), false);
    return PY_VIEW(call, claret_sliding_window_view(OUT, x, window, axes, writable));
}

PY_DEFINE(_ravel_multi_index, "multi_index, dims, modes, order, /",
          "Places in a flattened array. There is a mode for each axis.")
{
    claret_values indices = py_operands(call, py_items(call, ARG(0)));
    claret_shape shape = py_shape(call, ARG(1));
    py_list modes = py_items(call, ARG(2));
    if (modes.count != shape.ndim)
        return py_fail(call, PyExc_ValueError, "there are %zu modes for %zu dimensions",
                       modes.count, shape.ndim);
    claret_bounds *bounds = py_scratch(call, modes.count, sizeof *bounds);
    for (size_t i = 0; bounds && i < modes.count; i++)
        bounds[i] = py_choice(call, modes.items[i], PY_WORDS("raise", "wrap", "clip"));
    claret_ravel_options options = {.size = sizeof options, .bounds = bounds};
    options.order = py_choice(call, ARG(3), PY_WORDS("C", "F"));
    claret_queue *queue = py_call_queue(call);
    call->gives_scalar = true;
    return PY_MAKE(call, claret_ravel_multi_index(OUT, queue, indices, shape, &options));
}

PY_DEFINE(_unravel_index, "indices, shape, order, /",
          "For places in a flattened array, the indices along each axis.")
{
    claret_value places = py_operand(call, ARG(0));
    claret_shape shape = py_shape(call, ARG(1));
    claret_order order = py_choice(call, ARG(2), PY_WORDS("C", "F"));
    claret_queue *queue = py_call_queue(call);
    claret_array *indices[CLARET_MAX_DIMS];
    call->gives_scalar = true;
    if (!PY_RUN(call, claret_unravel_index(indices, queue, places, shape, order))) return NULL;
    return py_results(call, indices, shape.ndim);
}

static PyObject *moved_bits(py_call *call, bool packs)
{
    claret_value x = py_operand(call, ARG(0));
    claret_bits_options options = {.size = sizeof options};
    options.axis = py_axis(call, ARG(1));
    options.little = py_choice(call, ARG(2), PY_WORDS("big", "little"));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, (packs ? claret_packbits : claret_unpackbits)(OUT, queue, x, &options));
}

PY_DEFINE(packbits, "a, /, axis=None, bitorder='big'",
          "Packs truth values eight to a uint8, along an axis or through all elements.")
{
    return moved_bits(call, true);
}

PY_DEFINE(_unpackbits, "a, axis, bitorder, /", "All eight bits of each uint8.")
{
    return moved_bits(call, false);
}

PY_PART(building)
{
    return PY_FUNCTIONS(&_as_strided_def, &_sliding_window_view_def, &_ravel_multi_index_def,
                        &_unravel_index_def, &packbits_def, &_unpackbits_def);
}
