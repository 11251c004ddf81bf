/* empty, zeros, ones and full, their _like forms, and the methods fill and copy. */
#include "array/operands.h"
#include "array/results.h"
#include "array/transfer.h"

#include <stdlib.h>

static claret_array_options order_option(py_call *call, PyObject *order)
{
    return (claret_array_options){sizeof(claret_array_options),
                                  .order = py_layout_order(call, order)};
}

/* `args` are shape, dtype, order and device. A fallback of 0 is the device's default float. */
static PyObject *empty_by_shape(py_call *call, PyObject *const args[4], claret_dtype fallback,
                                bool deferred)
{
    claret_queue *queue = py_given(args[3]) ? py_queue(call, args[3]) : py_use_default_queue(call);
    claret_shape shape = py_shape(call, args[0]);
    claret_dtype dtype =
        py_exact_dtype(call, args[1], fallback ? fallback : py_default_float(queue));
    claret_array_options options = order_option(call, args[2]);
    return PY_DEFER(call, (deferred ? claret_empty_deferred : claret_empty)(OUT, queue, dtype,
                                                                            shape, &options));
}

void py_rank_strides(int *places, const int64_t *strides, size_t ndim)
{
    for (size_t axis = 0; axis < ndim; axis++) {
        places[axis] = 0;
        for (size_t other = 0; other < ndim; other++)
            places[axis] += llabs(strides[other]) > llabs(strides[axis]) - (other < axis);
    }
}

claret_array *py_empty_like_strides(py_call *call, claret_dtype dtype, claret_shape shape,
                                    const int64_t *strides)
{
    int *places = py_scratch(call, shape.ndim, sizeof *places);
    int64_t *dims = py_scratch(call, shape.ndim, sizeof *dims);
    claret_queue *queue = py_call_queue(call);
    if (call->failed) return NULL;
    bool is_turned = false;
    py_rank_strides(places, strides, shape.ndim);
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        dims[places[axis]] = shape.dims[axis];
        is_turned |= places[axis] != (int)axis;
    }
    claret_array *array, *turned;
    if (!PY_RUN(call, claret_empty(&array, queue, dtype, (claret_shape){shape.ndim, dims}, NULL)))
        return NULL;
    if (!py_hold_array(call, array) || !is_turned) return call->failed ? NULL : array;
    return PY_CHECK(call, claret_transpose(&turned, array, (claret_axes){shape.ndim, places}))
               ? py_hold_array(call, turned)
               : NULL;
}

/* `args` are x, dtype, order, subok, shape and device. */
static PyObject *empty_by_model(py_call *call, PyObject *const args[6])
{
    claret_value x = py_operand(call, args[0]);
    claret_dtype dtype = py_exact_dtype(call, args[1], py_value_dtype(x));
    claret_queue *queue = py_queue(call, args[5]);
    char order = py_order_for(call, args[2], 'K', x);
    if (!py_flag(call, args[3], true)) call->result_type = NULL;
    const claret_expr *model = py_cast_tree(call, x, 0);
    if (!model) return NULL;
    bool can_cast =
        dtype == claret_expr_dtype(model) || Py_MAX(dtype, claret_expr_dtype(model)) <= CLARET_C128;
    if (order == 'K' && can_cast && !py_given(args[4])) {
        model = py_cast_tree(call, claret_value_expr(model), dtype);
        return PY_DEFER(call, claret_expr_allocate(OUT, queue, model));
    }
    claret_shape shape = py_given(args[4]) ? py_shape(call, args[4]) : claret_expr_shape(model);
    if (order == 'K' && shape.ndim > 1 && shape.ndim == claret_expr_shape(model).ndim) {
        const claret_array *like = py_operand_array(call, args[0]);
        like = like ? py_empty_like_strides(call, dtype, shape, claret_array_strides(like)) : NULL;
        return like ? py_result(call, claret_array_retain(like)) : NULL;
    }
    claret_array_options options = {sizeof options,
                                    .order = order == 'F' ? CLARET_ORDER_F : CLARET_ORDER_C};
    return PY_MAKE(call, claret_empty(OUT, queue, dtype, shape, &options));
}

/* These two take over the new array, which is NULL after a failure. */
static PyObject *zeroed(py_call *call, PyObject *array)
{
    claret_array *target = py_array_handle(call, py_hold_object(call, array));
    size_t bytes = target ? claret_dtype_size(claret_array_dtype(target)) : 0;
    const void *zero = py_scratch(call, 1, bytes);
    return PY_RECORD(call, claret_fill(target, zero, bytes)) ? Py_NewRef(array) : NULL;
}

static PyObject *filled(py_call *call, PyObject *array, PyObject *value)
{
    claret_array *target = py_array_handle(call, py_hold_object(call, array));
    return py_assign_object(call, target, value) ? Py_NewRef(array) : NULL;
}

#define BY_SHAPE "dtype=None, order='C', *, device=None, like=None"
#define BY_MODEL "dtype=None, order='K', subok=True, shape=None, *, device=None"

PY_DEFINE(empty, "shape, " BY_SHAPE,
          "A new array whose contents are undefined until they are written.\n\n"
          "The default dtype is float64, or float32 on a device without that.")
{
    return empty_by_shape(call, call->args, 0, false);
}

PY_DEFINE(_empty_deferred, "shape, " BY_SHAPE, "As empty, for an array that is about to be filled.")
{
    return empty_by_shape(call, call->args, 0, true);
}

PY_DEFINE(zeros, "shape, " BY_SHAPE,
          "A new array that is filled with zeros.\n\n"
          "The default dtype is float64, or float32 on a device without that.")
{
    return zeroed(call, empty_by_shape(call, call->args, 0, true));
}

PY_DEFINE(ones, "shape, " BY_SHAPE,
          "A new array that is filled with ones.\n\n"
          "The default dtype is float64, or float32 on a device without that.")
{
    return filled(call, empty_by_shape(call, call->args, 0, true), Py_True);
}

PY_DEFINE(full, "shape, fill_value, " BY_SHAPE,
          "A new array that is filled with a number, or with an array broadcast to `shape`.")
{
    claret_dtype dtype = 0;
    if (!py_given(ARG(4)) && py_is_array(ARG(1)))
        ARG(4) = py_hold_object(call, PyObject_GetAttrString(ARG(1), "queue"));
    if (!py_given(ARG(2)) && !PyFloat_Check(ARG(1)))
        dtype = py_value_dtype(py_operand(call, ARG(1)));
    return filled(call,
                  empty_by_shape(call, (PyObject *[]){ARG(0), ARG(2), ARG(3), ARG(4)}, dtype, true),
                  ARG(1));
}

PY_DEFINE(empty_like, "prototype, " BY_MODEL,
          "A new array with the shape, dtype and device of another, and undefined contents.")
{
    return empty_by_model(call, call->args);
}

PY_DEFINE(zeros_like, "a, " BY_MODEL,
          "A new array of zeros, with the shape, dtype and device of `a`.")
{
    return zeroed(call, empty_by_model(call, call->args));
}

PY_DEFINE(ones_like, "a, " BY_MODEL,
          "A new array of ones, with the shape, dtype and device of `a`.")
{
    return filled(call, empty_by_model(call, call->args), Py_True);
}

PY_DEFINE(full_like, "a, fill_value, " BY_MODEL,
          "A new array that is filled with a value, with the shape, dtype and device of `a`.")
{
    return filled(
        call, empty_by_model(call, (PyObject *[]){ARG(0), ARG(2), ARG(3), ARG(4), ARG(5), ARG(6)}),
        ARG(1));
}

PY_DEFINE(fill, "self, /, value", "Sets every element to `value`, in place.")
{
    return PY_NONE_IF(py_set_object(call, py_array_handle(call, ARG(0)), ARG(1), true));
}

PY_DEFINE(copy, "x, /, order='C'",
          "A copy in new memory: in C order, in Fortran's, or with 'K' in that of the array.")
{
    claret_value x = py_operand(call, ARG(0));
    char order = py_order_for(call, ARG(1), 'C', x);
    if (!call->failed && py_is_scalar(ARG(0))) return Py_NewRef(ARG(0));
    if (order == 'K') return py_compute(call, py_cast_tree(call, x, 0), NULL);
    const claret_array_options fortran = {sizeof fortran, .order = CLARET_ORDER_F};
    return PY_DEFER(call, claret_copy(OUT, x.as.array, order == 'F' ? &fortran : NULL));
}

PY_PART(create)
{
    return PY_FUNCTIONS(&empty_def, &_empty_deferred_def, &zeros_def, &ones_def, &full_def,
                        &empty_like_def, &zeros_like_def, &ones_like_def, &full_like_def) &&
           PY_METHODS(py_array_type, &fill_def, &copy_def);
}
