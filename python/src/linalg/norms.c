/* What the norms of claret.linalg call. */
#include "array/operands.h"

static claret_norm_options read_options(py_call *call)
{
    claret_norm_options options = {.size = sizeof options, .axes = py_axes(call, ARG(2))};
    options.keepdims = py_flag(call, ARG(3), false);
    call->gives_scalar = true;
    return options;
}

PY_DEFINE(_vector_norm, "x, ord, axis, keepdims, /", "")
{
    const claret_array *x = py_operand_array(call, ARG(0));
    double order = py_real(call, ARG(1), 2);
    claret_norm_options options = read_options(call);
    return PY_DEFER(call, claret_vector_norm(OUT, NULL, x, order, &options));
}

PY_DEFINE(_matrix_norm, "x, order, axis, keepdims, /", "")
{
    const claret_array *x = py_operand_array(call, ARG(0));
    claret_matrix_order order = (claret_matrix_order)py_natural(call, ARG(1), 0);
    claret_norm_options options = read_options(call);
    return PY_MAKE(call, claret_matrix_norm(OUT, NULL, x, order, &options));
}

PY_PART(norms)
{
    return PY_FUNCTIONS(&_vector_norm_def, &_matrix_norm_def);
}
