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

#endif
