/* Gives an operation's value to its caller: as a new Array, or in the one given as `out`. */
#ifndef PY_ARRAY_RESULTS_H
#define PY_ARRAY_RESULTS_H

#include "array/array.h"

/* The tree's value, as a new Array, or in `out` by NumPy's rule for out=. */
PyObject *py_compute(py_call *call, const claret_expr *expr, PyObject *out);
/* Takes over a new Array, or NULL after a failure. Gives it, or else `out` with its elements. */
PyObject *py_deliver(py_call *call, PyObject *result, PyObject *out);
/* Does the same by another rule for the cast than same_kind. */
PyObject *py_deliver_as(py_call *call, PyObject *result, PyObject *out, claret_casting casting);
/* Gives the array in an `out` that may be a tuple of one, or NULL for none. */
PyObject *py_one_out(py_call *call, PyObject *out);
/* target[...] = value */
bool py_assign(py_call *call, claret_array *target, claret_value value);
/* Gives the array inside an operation's `out`. */
claret_array *py_out_array(py_call *call, PyObject *out);

#endif
