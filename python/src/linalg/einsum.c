/* What claret.einsum and claret.linalg call for contractions, matrix powers and cross products. */
#include "array/operands.h"

static claret_arrays read_arrays(py_call *call, PyObject *object)
{
    py_list list = py_items(call, object);
    claret_array **items = (claret_array **)py_scratch(call, list.count + 1, sizeof(claret_array *));
    for (size_t i = 0; items && i < list.count; i++)
        items[i] = py_operand_array(call, list.items[i]);
    return (claret_arrays){list.count, items};
}

PY_DEFINE(_einsum, "subscripts, operands, dtype, /", "")
{
    const char *subscripts = py_text(call, ARG(0), NULL);
    claret_arrays operands = read_arrays(call, ARG(1));
    claret_einsum_options options = {sizeof options, py_dtype(call, ARG(2), 0)};
    call->gives_scalar = true;
    return PY_MAKE(call, claret_einsum(OUT, NULL, subscripts, operands, &options));
}

PY_DEFINE(_multi_dot, "operands, /", "")
{
    claret_arrays operands = read_arrays(call, ARG(0));
    call->gives_scalar = true;
    return PY_MAKE(call, claret_multi_dot(OUT, NULL, operands));
}

PY_DEFINE(_matrix_power, "a, n, /", "")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    int64_t exponent = py_integer(call, ARG(1), 0);
    return PY_MAKE(call, claret_matrix_power(OUT, NULL, a, exponent));
}

PY_DEFINE(_cross, "x1, x2, axis, /", "")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_axes axis = py_axis(call, ARG(2));
    return PY_DEFER(call, claret_cross(OUT, NULL, a, b, axis.count ? *axis.items : -1));
}

PY_PART(einsum)
{
    return PY_FUNCTIONS(&_einsum_def, &_multi_dot_def, &_matrix_power_def, &_cross_def);
}
