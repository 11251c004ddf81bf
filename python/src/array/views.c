/* Views of an array's memory with another shape, order of axes or dtype: reshape, transpose and
 * their like. */
#include "array/operands.h"
#include "array/transfer.h"

/* Gives the call's *args as one object, so that f(2, 3) means f((2, 3)). */
static PyObject *rest_as_one(py_call *call)
{
    if (call->rest.count == 1) return call->rest.items[0];
    return py_hold_object(call, py_from_objects(call->rest.items, call->rest.count));
}

static claret_array *held_transpose(py_call *call, const claret_array *array)
{
    claret_array *view;
    return PY_CHECK(call, claret_transpose(&view, array, CLARET_AXES_DEFAULT))
               ? py_hold_array(call, view)
               : NULL;
}

static claret_array *reshape_in_c_order(py_call *call, const claret_array *array,
                                        claret_shape shape, PyObject *copy)
{
    claret_array *result;
    bool must_copy = py_flag(call, copy, false);
    if (must_copy && PY_RUN(call, claret_copy(&result, array, NULL)))
        array = py_hold_array(call, result);
    if (call->failed) return NULL;
    claret_status status = claret_reshape_view(&result, array, shape);
    bool done = status && !py_given(copy) ? PY_RUN(call, claret_reshape(&result, array, shape))
                                          : py_check(call, status);
    return done ? py_hold_array(call, result) : NULL;
}

static PyObject *reshaped(py_call *call, claret_shape shape, PyObject *order, PyObject *copy)
{
    const claret_array *array = py_operand_array(call, ARG(0));
    char letter = py_order_for(call, order, 'C', claret_value_array(array));
    if (letter == 'K') py_fail(call, PyExc_ValueError, "reshape has no order 'K'");
    if (letter == 'F') {
        int64_t *reversed = py_scratch(call, shape.ndim, sizeof *reversed);
        for (size_t i = 0; reversed && i < shape.ndim; i++)
            reversed[i] = shape.dims[shape.ndim - 1 - i];
        array = reshape_in_c_order(call, held_transpose(call, array),
                                   (claret_shape){shape.ndim, reversed}, copy);
        array = held_transpose(call, array);
    } else {
        array = reshape_in_c_order(call, array, shape, copy);
    }
    return array ? py_view_result(call, claret_array_retain(array)) : NULL;
}

PY_DEFINE(reshape, "a, shape, order='C', *, copy=None",
          "The same elements in another shape, in which one length may be -1.\n\n"
          "The result is a view, or a copy where the strides allow no view. With `copy=False`\n"
          "that case is an error.")
{
    return reshaped(call, py_shape(call, ARG(1)), ARG(2), ARG(3));
}

PY_DEFINE(reshape_method, "self, /, *shape, order='C', copy=None",
          "The same elements in another shape: a view if the strides allow, or else a copy.")
{
    if (!call->rest.count) return py_fail(call, PyExc_TypeError, "reshape() needs a shape");
    return reshaped(call, py_shape(call, rest_as_one(call)), ARG(1), ARG(2));
}

/* A view whose axes go from the longest stride to the shortest. */
static claret_array *in_memory_order(py_call *call, const claret_array *array)
{
    int axes[CLARET_MAX_DIMS];
    size_t ndim = claret_array_ndim(array);
    py_rank_strides(axes, claret_array_strides(array), ndim);
    int order[CLARET_MAX_DIMS];
    for (size_t axis = 0; axis < ndim; axis++)
        order[axes[axis]] = (int)axis;
    claret_array *view;
    return PY_CHECK(call, claret_transpose(&view, array, (claret_axes){ndim, order}))
               ? py_hold_array(call, view)
               : NULL;
}

static PyObject *flattened(py_call *call, bool must_copy)
{
    const claret_array *array = py_operand_array(call, ARG(0));
    char order = py_order_for(call, ARG(1), 'C', claret_value_array(array));
    if (array && order != 'C')
        array = order == 'F' ? held_transpose(call, array) : in_memory_order(call, array);
    if (call->failed) return NULL;
    must_copy = must_copy || !claret_array_is_contiguous(array, CLARET_ORDER_C);
    array = reshape_in_c_order(call, array, CLARET_SHAPE(-1), must_copy ? Py_True : Py_False);
    return array ? py_view_result(call, claret_array_retain(array)) : NULL;
}

PY_DEFINE(ravel, "a, order='C'", "The elements in one contiguous dimension, as a view if possible.")
{
    return flattened(call, false);
}

PY_DEFINE(flatten, "self, /, order='C'", "A copy of the elements in one dimension.")
{
    return flattened(call, true);
}

static PyObject *transposed(py_call *call, PyObject *order)
{
    const claret_array *array = py_operand_array(call, ARG(0));
    claret_axes axes = py_axes(call, order);
    return PY_VIEW(call, claret_transpose(OUT, array, axes));
}

PY_DEFINE(permute_dims, "a, axes=None", "A view with the axes in this order, or reversed.")
{
    return transposed(call, ARG(1));
}

PY_DEFINE(transpose, "self, /, *axes", "A view with the axes in this order, or reversed.")
{
    return transposed(call, call->rest.count ? rest_as_one(call) : NULL);
}

PY_DEFINE(matrix_transpose, "x, /", "A view with the last two axes swapped.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    return PY_VIEW(call, claret_swapaxes(OUT, array, -2, -1));
}

static int axis_or(py_call *call, PyObject *object, int fallback)
{
    claret_axes axis = py_axis(call, object);
    return axis.count ? axis.items[0] : fallback;
}

PY_DEFINE(swapaxes, "a, axis1, axis2", "A view with two axes swapped.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    int first = axis_or(call, ARG(1), 0), second = axis_or(call, ARG(2), 0);
    return PY_VIEW(call, claret_swapaxes(OUT, array, first, second));
}

PY_DEFINE(moveaxis, "a, source, destination",
          "A view with the axes `source` moved to the places `destination`.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    claret_axes sources = py_axes(call, ARG(1)), destinations = py_axes(call, ARG(2));
    return PY_VIEW(call, claret_moveaxis(OUT, array, sources, destinations));
}

PY_DEFINE(squeeze, "a, axis=None",
          "A view without the given axes of length 1, or by default without all such axes.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    claret_axes axes = py_axes(call, ARG(1));
    return PY_VIEW(call, claret_squeeze(OUT, array, axes));
}

PY_DEFINE(expand_dims, "a, axis=0", "A view with a new axis of length 1 at each place in `axis`.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    claret_axes axes = py_axes(call, ARG(1));
    return PY_VIEW(call, claret_expand_dims(OUT, array, axes.items ? axes : CLARET_AXES(0)));
}

PY_DEFINE(diagonal, "a, offset=0, axis1=0, axis2=1",
          "A view of a diagonal of two axes, which becomes the last axis.\n\n"
          "A positive `offset` lies above the main diagonal. Unlike NumPy's, the view can be\n"
          "written to.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    int64_t offset = py_integer(call, ARG(1), 0);
    int rows = axis_or(call, ARG(2), 0), columns = axis_or(call, ARG(3), 1);
    return PY_VIEW(call, claret_diagonal(OUT, array, offset, rows, columns));
}

PY_DEFINE(broadcast_to, "array, shape, subok=True", "A read-only view, repeated to fill a shape.")
{
    const claret_array *array = py_operand_array(call, ARG(0));
    if (!py_flag(call, ARG(2), true)) call->result_type = NULL;
    claret_shape shape = py_shape(call, ARG(1));
    return PY_VIEW(call, claret_broadcast_to(OUT, array, shape));
}

static bool is_array_class(PyObject *object)
{
    return object && PyType_Check(object) && object != (PyObject *)py_scalar_type &&
           PyType_IsSubtype((PyTypeObject *)object, py_array_type);
}

PY_DEFINE(view, "self, /, dtype=None, type=None",
          "The same bytes, as this dtype, or as an instance of this subclass of Array.")
{
    const claret_array *array = py_array_handle(call, ARG(0));
    call->gives_scalar = py_is_scalar(ARG(0));
    if (is_array_class(ARG(1)) && !py_given(ARG(2))) {
        ARG(2) = ARG(1);
        ARG(1) = NULL;
    }
    if (py_given(ARG(2))) {
        if (!is_array_class(ARG(2)))
            return py_fail(call, PyExc_ValueError, "type must be a subclass of claret.Array");
        if (!call->result_type || ARG(2) == (PyObject *)py_array_type) call->heritage = NULL;
        call->result_type = (PyTypeObject *)ARG(2);
    }
    claret_dtype dtype = py_exact_dtype(call, ARG(1), 0);
    return PY_VIEW(call, claret_view_as(OUT, array, dtype ? dtype : claret_array_dtype(array)));
}

PY_DEFINE(may_share_memory, "a, b, /, max_work=0",
          "Whether two arrays may overlap in memory. Only False is certain.")
{
    if (!py_is_array(ARG(0)) && !py_is_array(ARG(1)))
        return PyObject_CallMethod(py.numpy, "may_share_memory", "OO", ARG(0), ARG(1));
    if (!py_is_array(ARG(0)) || !py_is_array(ARG(1))) Py_RETURN_FALSE;
    const claret_array *a = py_array_handle(call, ARG(0)), *b = py_array_handle(call, ARG(1));
    return call->failed ? NULL : PyBool_FromLong(claret_array_may_overlap(a, b));
}

#define BOTH &ravel_def, &swapaxes_def, &squeeze_def, &diagonal_def

PY_PART(views)
{
    static PyGetSetDef properties[] = {
        {"T", py_invoke_getter, NULL, "A view with the axes reversed.", &transpose_def},
        {"mT", py_invoke_getter, NULL, "A view with the last two axes swapped.",
         &matrix_transpose_def},
        {0},
    };
    reshape_method_def.name = "reshape";
    return PY_FUNCTIONS(BOTH, &reshape_def, &permute_dims_def, &matrix_transpose_def, &moveaxis_def,
                        &expand_dims_def, &broadcast_to_def, &may_share_memory_def) &&
           PY_METHODS(py_array_type, BOTH, &reshape_method_def, &flatten_def, &transpose_def,
                      &view_def) &&
           py_add_properties(py_array_type, properties);
}
