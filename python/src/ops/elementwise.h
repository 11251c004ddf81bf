/* The elementwise operation that NumPy's functions and Python's operators share. */
#ifndef PY_OPS_ELEMENTWISE_H
#define PY_OPS_ELEMENTWISE_H

#include "array/array.h"

/* Applies `op` to as many objects as it takes, and stores the result in `out` if that is given. */
PyObject *py_operate(py_call *call, claret_op op, PyObject *const *objects, PyObject *out);
/* Does the same if py_plain_operand takes each object, and one is an array. Otherwise it gives
 * false, having done nothing. Here `out` is never None. */
bool py_operate_plainly(PyObject **result, py_call *call, claret_op op, PyObject *const *objects,
                        size_t count, PyObject *out);

/* Each is NULL where it was not given. */
typedef struct py_ufunc_keywords {
    PyObject *where, *casting, *order, *dtype, *subok;
} py_ufunc_keywords;

/* Applies one or two operations to the same objects, with a ufunc's keywords. Two give a tuple.
 * `outs` has an Array or NULL for each. */
PyObject *py_operate_as(py_call *call, const claret_op *ops, size_t count, PyObject *const *objects,
                        PyObject *const *outs, const py_ufunc_keywords *keywords);

/* For an operator while py.checks_arithmetic is set: false if errstate makes an error of what the
 * ufunc of this name would compute. `b` and `out` may be NULL. */
bool py_passes_check(const char *ufunc, PyObject *a, PyObject *b, PyObject *out);

#endif
