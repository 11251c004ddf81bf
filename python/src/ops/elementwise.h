#ifndef PY_ELEMENTWISE_H
#define PY_ELEMENTWISE_H

#include "array/trace.h"

/* An operation on as many objects as it takes, into `out` if that is given. */
PyObject *py_operate(py_call *call, claret_op op, PyObject *const *objects, PyObject *out);
/* The tree of a cast; a dtype of 0 is the value's own. */
claret_expr *py_cast_tree(py_call *call, claret_value value, claret_dtype dtype);

#endif
