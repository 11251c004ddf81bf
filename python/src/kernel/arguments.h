/* The arguments of users' kernels and patterns, and the options of their builds. */
#ifndef PY_ARGUMENTS_H
#define PY_ARGUMENTS_H

#include "runtime/events.h"

/* ---- arguments.c ---- */

typedef struct py_callee {
    const void *handle;
    const claret_parameter *(*parameter)(const void *handle, size_t index); /* NULL past the end */
} py_callee;

/* Makes `options` a definition whose parameters are the names, which end with NULL. */
bool py_define_options(py_definition *options, const char *name, const char *const *names);

/* From a tuple and a dictionary, either of which may be NULL. A keyword that names one of `options`
 * and no parameter, or that is an option and an underscore, goes to ARG instead. The first argument
 * with a queue gives the call its own. */
claret_args py_arguments(py_call *call, py_callee callee, const py_definition *options,
                         PyObject *args, PyObject *kwargs);
/* The same from a vectorcall, where the values of `names` follow the `count` by position. */
claret_args py_vector_arguments(py_call *call, py_callee callee, const py_definition *options,
                                PyObject *const *args, size_t count, PyObject *names);
/* One argument, for the parameter at that position. */
claret_value py_argument(py_call *call, py_callee callee, size_t position, PyObject *object);
/* A tuple of Parameter records. */
PyObject *py_from_parameters(py_callee callee, size_t count);

/* ---- programs.c ---- */

/* From a str, or an iterable of them in which None is NULL. */
claret_strings py_strings(py_call *call, PyObject *object);
/* From five arguments in a row: name, defines, include_folders, flags and structs. */
claret_program_options py_build_options(py_call *call, PyObject *const *arguments);
#define PY_BUILD_OPTIONS "name=None, defines=None, include_folders=(), flags=None, structs=()"

/* ---- kernels.c ---- */

/* The kernel of that name, as a new object. */
PyObject *py_new_kernel(py_call *call, PyObject *program, const char *name);

#endif
