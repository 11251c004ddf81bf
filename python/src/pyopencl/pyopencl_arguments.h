/* Kernel arguments as PyOpenCL takes them, for claret.compat. */
#ifndef PY_LOOSE_H
#define PY_LOOSE_H

#include "kernel/arguments.h"

/* The value for a parameter. `*object` becomes one that means the same, and cannot change. */
claret_value py_pyopencl_argument(py_call *call, const claret_kernel *kernel, size_t index,
                                  PyObject **object);

#endif
