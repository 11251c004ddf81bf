/* cg and lsqr, for claret.scipy.sparse.linalg, with the callbacks that run a user's Python. */
#include "array/operands.h"
#include "core/callbacks.h"
#include "sparse/matrices.h"

/* Calls function(x), and gives its result as an array unless `out` is NULL. An exception stays set,
 * so that the solver's call raises it. */
static claret_status call_with_vector(claret_array **out, PyObject *function, const claret_array *x)
{
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return claret_error_set(CLARET_ERROR_CALLER, "Python is exiting");
    py_call own, *call = &own;
    py_begin(call);
    py_use_queue(call, claret_array_queue(x));
    PyObject *vector = py_hold_object(call, py_from_array(NULL, claret_array_retain(x)));
    PyObject *result =
        vector ? py_hold_object(call, PyObject_CallFunctionObjArgs(function, vector, NULL)) : NULL;
    const claret_array *product = out && result ? py_operand_array(call, result) : NULL;
    if (product) *out = claret_array_retain(product);
    py_end(call, NULL);
    py_leave_python(&scope);
    return call->failed ? claret_error_set(CLARET_ERROR_CALLER, "a callback failed") : CLARET_OK;
}

static claret_status call_matvec(claret_array **out, const claret_array *x, void *functions)
{
    return call_with_vector(out, ((PyObject **)functions)[0], x);
}

static claret_status call_rmatvec(claret_array **out, const claret_array *x, void *functions)
{
    return call_with_vector(out, ((PyObject **)functions)[1], x);
}

static claret_status show_iterate(const claret_array *x, void *function)
{
    return call_with_vector(NULL, function, x);
}

/* Converts a matrix's handle, an Array, or the tuple (matvec, rmatvec, rows, columns, dtype). */
static const claret_linear_operator *read_operator(py_call *call, PyObject *object)
{
    claret_linear_operator *a = py_given(object) ? py_scratch(call, 1, sizeof *a) : NULL;
    if (!a) return NULL;
    a->size = sizeof *a;
    if (py_is(&py_sparse_class, object)) {
        a->sparse = py_unwrap(call, &py_sparse_class, object);
    } else if (py_is_array(object)) {
        a->dense = py_array_handle(call, object);
    } else {
        py_list fields = py_items(call, object);
        if (fields.count != 5) return py_reject(call, object, "an operator");
        a->matvec = call_matvec;
        a->rmatvec = call_rmatvec;
        a->user = (void *)fields.items;
        a->rows = py_integer(call, fields.items[2], 0);
        a->columns = py_integer(call, fields.items[3], 0);
        a->dtype = py_dtype(call, fields.items[4], 0);
    }
    return a;
}

static const claret_array *optional_array(py_call *call, PyObject *object)
{
    return py_given(object) ? py_operand_array(call, object) : NULL;
}

PY_DEFINE(_cg, "a, b, x0, rtol, atol, maxiter, m, callback, /", "Gives x and SciPy's info.")
{
    const claret_array *b = py_operand_array(call, ARG(1));
    const claret_linear_operator *a = read_operator(call, ARG(0));
    double rtol = py_real(call, ARG(3), 0);
    int64_t maxiter = py_integer(call, ARG(5), 0);
    claret_cg_options options = {.size = sizeof options,
                                 .rtol = &rtol,
                                 .maxiter = py_given(ARG(5)) ? &maxiter : NULL,
                                 .callback = py_given(ARG(7)) ? show_iterate : NULL,
                                 .user = ARG(7)};
    options.x0 = optional_array(call, ARG(2));
    options.atol = py_real(call, ARG(4), 0);
    options.preconditioner = read_operator(call, ARG(6));
    claret_cg_info info = {.size = sizeof info};
    PyObject *x = PY_MAKE(call, claret_cg(OUT, &info, NULL, a, b, &options));
    return x ? Py_BuildValue("(NL)", x, (long long)(info.converged ? 0 : info.iterations)) : NULL;
}

PY_DEFINE(_lsqr, "a, b, x0, damp, atol, btol, conlim, iter_lim, calc_var, /",
          "Gives SciPy's ten results, with None for a var that is not asked for.")
{
    const claret_array *b = py_operand_array(call, ARG(1));
    const claret_linear_operator *a = read_operator(call, ARG(0));
    double limits[3];
    for (size_t i = 0; i < PY_COUNT(limits); i++)
        limits[i] = py_real(call, ARG(4 + i), 0);
    int64_t iter_lim = py_integer(call, ARG(7), 0);
    claret_array *var = NULL;
    claret_lsqr_options options = {.size = sizeof options,
                                   .atol = &limits[0],
                                   .btol = &limits[1],
                                   .conlim = &limits[2],
                                   .iter_lim = py_given(ARG(7)) ? &iter_lim : NULL};
    options.x0 = optional_array(call, ARG(2));
    options.damp = py_real(call, ARG(3), 0);
    options.var = py_flag(call, ARG(8), false) ? &var : NULL;
    claret_lsqr_info info = {.size = sizeof info};
    claret_array *x;
    if (!PY_RUN(call, claret_lsqr(&x, &info, NULL, a, b, &options))) return NULL;
    return Py_BuildValue("(NiLddddddN)", py_from_array(NULL, x), (int)info.stop,
                         (long long)info.iterations, info.r1norm, info.r2norm, info.anorm,
                         info.acond, info.arnorm, info.xnorm,
                         var ? py_from_array(NULL, var) : Py_NewRef(Py_None));
}

PY_PART(iterative)
{
    return PY_FUNCTIONS(&_cg_def, &_lsqr_def);
}
