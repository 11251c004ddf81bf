/* The classes of device memory, for the files that take or give their objects. */
#ifndef PY_MEMORY_BUFFERS_H
#define PY_MEMORY_BUFFERS_H

#include "runtime/handles.h"

PY_SHARED py_class py_buffer_class, py_pool_class, py_image_class, py_sampler_class;

/* Converts "rw", "r", "w" or "overwrite". */
claret_access py_access(py_call *call, PyObject *object);
PyObject *py_from_access(claret_access access);

#endif
