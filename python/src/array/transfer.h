/* Copies between NumPy's arrays on the host and arrays on a device. */
#ifndef PY_ARRAY_TRANSFER_H
#define PY_ARRAY_TRANSFER_H

#include "array/array.h"

/* Makes an array on the call's queue from whatever NumPy takes. A dtype of 0 is the data's own. */
claret_array *py_upload(py_call *call, PyObject *host, claret_dtype dtype);
/* Does target[...] = host. */
bool py_write_from_host(py_call *call, claret_array *target, PyObject *host);
/* Does asarray(source, dtype, device=device, copy=copy). */
PyObject *py_as_array(py_call *call, PyObject *source, claret_dtype dtype, PyObject *device,
                      PyObject *copy);
/* Copies the elements to a new NumPy array. */
PyObject *py_download(py_call *call, const claret_array *array);

/* Makes an empty array on the call's queue, which the call holds. Its axes lie in memory in the
 * order that these strides have. */
claret_array *py_empty_like_strides(py_call *call, claret_dtype dtype, claret_shape shape,
                                    const int64_t *strides);

/* Takes over an Array, or NULL after a failure. Gives it, or a copy if order= is 'C' or 'F' and it
 * is not contiguous in that order. */
PyObject *py_in_order(py_call *call, PyObject *array, PyObject *order, bool may_copy);

/* Gives each axis its place in memory's order, where the longest stride comes first. */
void py_rank_strides(int *places, const int64_t *strides, size_t ndim);

#endif
