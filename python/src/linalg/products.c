/* Matrix products: matmul and the @ operator, tensordot, vecdot, matvec and vecmat. */
#include "array/operands.h"
#include "array/results.h"
#include "array/transfer.h"
#include "ops/elementwise.h"
#include "ops/ufunc.h"

static PyObject *matrix_product(py_call *call, PyObject *out)
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    call->gives_scalar = true;
    return py_deliver(call, PY_DEFER(call, claret_matmul(OUT, NULL, a, b)), out);
}

/* The products that are ufuncs start with these parameters. */
#define PRODUCT "self, x1, x2, /, out=None, *, " PY_UFUNC_KEYWORDS
enum { FIRST = 1, SECOND, TARGET, CASTING, ORDER, DTYPE, SUBOK, AXIS, KEEPDIMS };

static const claret_array *factor(py_call *call, PyObject *object)
{
    const claret_array *array = py_operand_array(call, object);
    if (!py_given(ARG(DTYPE))) return array;
    claret_dtype dtype = py_dtype(call, ARG(DTYPE), 0);
    claret_casting casting = py_casting(call, ARG(CASTING), CLARET_CASTING_SAME_KIND);
    claret_array *cast;
    return PY_CHECK(call, claret_dtype_check_cast(claret_array_dtype(array), dtype, casting)) &&
                   PY_RECORD(call, claret_cast(&cast, array, dtype))
               ? py_hold_array(call, cast)
               : NULL;
}

/* Takes over the product, which is in OUT if `is_made`. */
static PyObject *deliver_product(py_call *call, bool is_made)
{
    if (!is_made) return NULL;
    if (!py_flag(call, ARG(SUBOK), true)) call->result_type = NULL;
    PyObject *out = py_one_out(call, ARG(TARGET));
    claret_casting casting = py_casting(call, ARG(CASTING), CLARET_CASTING_SAME_KIND);
    call->gives_scalar = true;
    return py_deliver_as(call, py_in_order(call, py_result(call, call->made), ARG(ORDER), true),
                         out, casting);
}

#define DEFINE_PRODUCT(name, doc)                                                                  \
    PY_DEFINE(name, PRODUCT, doc)                                                                  \
    {                                                                                              \
        const claret_array *a = factor(call, ARG(FIRST)), *b = factor(call, ARG(SECOND));          \
        return deliver_product(call, PY_RECORD(call, claret_##name(OUT, NULL, a, b)));             \
    }
DEFINE_PRODUCT(matmul,
               "The matrix product `x1 @ x2` over the last two axes. The other axes broadcast.")
DEFINE_PRODUCT(matvec, "Each matrix of x1 times each vector of x2.")
DEFINE_PRODUCT(vecmat, "The conjugate of each vector of x1 times each matrix of x2.")

static PyObject *matmul_operator(PyObject *a, PyObject *b, PyObject *out)
{
    if (!py_is_operand(a) || !py_is_operand(b)) Py_RETURN_NOTIMPLEMENTED;
    if (py.checks_arithmetic && !py_passes_check("matmul", a, b, out)) return NULL;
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

PY_DEFINE(tensordot, "a, b, axes=2",
          "Sums products over pairs of axes of `a` and `b`.\n\n"
          "`axes` is a number, for so many last axes of `a` and first of `b`, or a list for\n"
          "each.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_axes axes[2];
    read_pairs(call, ARG(2), axes);
    return PY_MAKE(call, claret_tensordot(OUT, NULL, a, b, axes[0], axes[1]));
}

PY_DEFINE(vecdot, PRODUCT ", axis=-1, keepdims=False",
          "The dot product of vectors: the sum of `conj(x1) * x2` along an axis.")
{
    const claret_array *a = factor(call, ARG(FIRST)), *b = factor(call, ARG(SECOND));
    claret_axes given = py_axis(call, ARG(AXIS));
    int axis = given.count ? *given.items : -1;
    bool keepdims = py_flag(call, ARG(KEEPDIMS), false);
    bool is_made = PY_RUN(call, claret_vecdot(OUT, NULL, a, b, axis));
    if (!is_made || !keepdims) return deliver_product(call, is_made);
    const claret_array *sums = py_hold_array(call, call->made);
    return deliver_product(call, PY_CHECK(call, claret_expand_dims(OUT, sums, CLARET_AXES(axis))));
}

PY_PART(products)
{
    return py_add_product_ufunc(&matmul_def, "(n?,k),(k,m?)->(n?,m?)") &&
           py_add_product_ufunc(&matvec_def, "(m,n),(n)->(m)") &&
           py_add_product_ufunc(&vecmat_def, "(n),(n,m)->(m)") &&
           py_add_product_ufunc(&vecdot_def, "(n),(n)->()") && PY_FUNCTIONS(&tensordot_def);
}
