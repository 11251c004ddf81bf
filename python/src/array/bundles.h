/* Converts between the library's bundles of named arrays and Python's dicts. */
#ifndef PY_ARRAY_BUNDLES_H
#define PY_ARRAY_BUNDLES_H

#include "array/array.h"

/* Converts a dict of arrays. The call holds the bundle. */
claret_bundle *py_bundle(py_call *call, PyObject *dict);
/* Takes over the bundle, and gives a dict of Arrays. For the results of a text, `operands` are the
 * text's, and a single number that views none of them becomes a Scalar. Otherwise it is NULL. */
PyObject *py_from_bundle(py_call *call, claret_bundle *bundle, const claret_args *operands);

#endif
