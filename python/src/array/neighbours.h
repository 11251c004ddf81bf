/* What an Array shows to libraries that ask for NumPy's classes by name. */
#ifndef PY_ARRAY_NEIGHBOURS_H
#define PY_ARRAY_NEIGHBOURS_H

#include "array/array.h"

/* Whether the running Python code is in that package or module. */
bool py_caller_is_in(const char *package);

/* The attribute __class__, which isinstance tries after the real type. */
PyObject *py_get_apparent_class(PyObject *self, void *closure);
int py_set_class(PyObject *self, PyObject *type, void *closure);

/* scalar[key] = value, which only the users of the array API standard may do. */
bool py_set_scalar_item(py_call *call, PyObject *scalar, PyObject *key, PyObject *value);

#endif
