/* Converts the arguments of a call of a user's kernel or pattern. */
#ifndef PY_KERNEL_ARGUMENTS_H
#define PY_KERNEL_ARGUMENTS_H

#include "runtime/handles.h"

PY_SHARED py_class py_kernel_class, py_pattern_class;

/* Whatever is being called: a handle, and a function that gives its parameters, and NULL past the
 * last. */
typedef struct py_callee {
    const void *handle;
    const claret_parameter *(*parameter)(const void *handle, size_t index);
} py_callee;

const claret_parameter *py_kernel_parameter(const void *kernel, size_t index);
const claret_parameter *py_pattern_parameter(const void *pattern, size_t index);

/* Makes `options` a definition whose parameters are the names, which end with NULL. */
bool py_define_options(py_definition *options, const char *name, const char *const *names);

/* Converts a tuple and a dictionary, either of which may be NULL. A keyword that names one of
 * `options` and no parameter, or that is an option and an underscore, goes to ARG instead. The
 * first argument that has a queue makes it the call's. */
claret_args py_arguments(py_call *call, py_callee callee, const py_definition *options,
                         PyObject *args, PyObject *kwargs);
/* Does the same for a vectorcall, where the values of `names` follow the `count` by position. */
claret_args py_vector_arguments(py_call *call, py_callee callee, const py_definition *options,
                                PyObject *const *args, size_t count, PyObject *names);
/* Converts one argument, for the parameter at that position. */
claret_value py_argument(py_call *call, py_callee callee, size_t position, PyObject *object);
/* Makes a tuple with a Parameter for each of the callee's. */
PyObject *py_from_parameters(py_callee callee, size_t count);

#endif
