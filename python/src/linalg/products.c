/* Matrix products: matmul and the @ operator, tensordot and vecdot. */
#include "array/operands.h"
#include "array/results.h"

static PyObject *matrix_product(py_call *call, PyObject *out)
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    call->gives_scalar = true;
    return py_deliver(call, PY_DEFER(call, claret_matmul(OUT, NULL, a, b)), out);
}

PY_DEFINE(matmul, "x1, x2, /, out=None", "The matrix product over the last two axes: x1 @ x2.")
{
    return matrix_product(call, ARG(2));
}

static PyObject *matmul_operator(PyObject *a, PyObject *b, PyObject *out)
{
    if (!py_is_operand(a) || !py_is_operand(b)) Py_RETURN_NOTIMPLEMENTED;
    py_call call;
    py_begin_with(&call, a, b);
    return py_end(&call, matrix_product(&call, out));
}

static PyObject *slot_matmul(PyObject *a, PyObject *b)
{
    return matmul_operator(a, b, NULL);
}

static PyObject *slot_inplace_matmul(PyObject *a, PyObject *b)
{
    return matmul_operator(a, b, py_in_place(a));
}

const PyType_Slot py_product_slots[] = {{Py_nb_matrix_multiply, slot_matmul},
                                        {Py_nb_inplace_matrix_multiply, slot_inplace_matmul},
                                        {0}};

/* Converts tensordot's axes. A number n means the last n axes of the first operand, and the
 * first n of the second. */
static void read_pairs(py_call *call, PyObject *axes, claret_axes out[2])
{
    out[0] = out[1] = CLARET_AXES_DEFAULT;
    if (call->failed || !py_given(axes)) return;
    if (!PyIndex_Check(axes)) {
        py_list sides = py_items(call, axes);
        if (sides.count != 2)
            py_fail(call, PyExc_ValueError, "axes must be a number, or two lists");
        for (size_t i = 0; i < 2 && !call->failed; i++)
            out[i] = py_axes(call, sides.items[i]);
        return;
    }
    uint64_t count = py_natural(call, axes, 0);
    if (count > CLARET_MAX_DIMS) py_fail(call, PyExc_ValueError, "no array has %R axes", axes);
    int *items = py_scratch(call, 2 * count, sizeof *items);
    if (!items) return;
    for (size_t i = 0; i < 2 * count; i++)
        items[i] = (int)i - (int)count;
    out[0] = (claret_axes){count, items};
    out[1] = (claret_axes){count, items + count};
}

PY_DEFINE(tensordot, "x1, x2, /, axes=2", "Sums products over pairs of axes.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_axes axes[2];
    read_pairs(call, ARG(2), axes);
    return PY_MAKE(call, claret_tensordot(OUT, NULL, a, b, axes[0], axes[1]));
}

PY_DEFINE(vecdot, "x1, x2, /, out=None, *, axis=-1", "The sum of conj(x1) * x2 along an axis.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_axes axis = py_axis(call, ARG(3));
    call->gives_scalar = true;
    return py_deliver(
        call, PY_MAKE(call, claret_vecdot(OUT, NULL, a, b, axis.count ? *axis.items : -1)), ARG(2));
}

PY_DEFINE(_set_openblas, "path, /", "Names the OpenBLAS library to open.")
{
    const char *path = py_path(call, ARG(0));
    return PY_CHECK(call, claret_set_openblas(path)) ? Py_NewRef(Py_None) : NULL;
}

PY_PART(products)
{
    return PY_FUNCTIONS(&matmul_def, &tensordot_def, &vecdot_def, &_set_openblas_def);
}
