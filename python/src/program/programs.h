/* Programs, and the build options that programs, models, patterns and workspaces share. */
#ifndef PY_PROGRAM_PROGRAMS_H
#define PY_PROGRAM_PROGRAMS_H

#include "runtime/handles.h"

PY_SHARED py_class py_program_class;

#define PY_BUILD_OPTIONS "name=None, defines=None, include_folders=(), flags=None, structs=()"
/* Converts the five arguments of PY_BUILD_OPTIONS, which stand in a row. */
claret_program_options py_build_options(py_call *call, PyObject *const *arguments);

/* Makes the Kernel that `program.name` gives. The kernel layer sets this hook as the module starts.
 */
typedef PyObject *py_kernel_maker(py_call *call, PyObject *program, const char *name);
PY_SHARED py_kernel_maker *py_new_kernel;

#endif
