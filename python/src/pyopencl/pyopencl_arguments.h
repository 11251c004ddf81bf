/* Converts a kernel's arguments by PyOpenCL's rules, which take more than Claret's own do. */
#ifndef PY_PYOPENCL_PYOPENCL_ARGUMENTS_H
#define PY_PYOPENCL_PYOPENCL_ARGUMENTS_H

#include "kernel/arguments.h"

/* Gives the value for one parameter. `*object` is replaced by an object that means the same and
 * cannot change, so that the caller may keep it for a later launch. */
claret_value py_pyopencl_argument(py_call *call, const claret_kernel *kernel, size_t index,
                                  PyObject **object);

#endif
