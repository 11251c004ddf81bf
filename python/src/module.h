/* The extension's state, which is the process's as the library's is, and its parts. */
#ifndef PY_MODULE_H
#define PY_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <claret/claret.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define PY_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct py_state {
    PyObject *module, *numpy;
    PyTypeObject *ndarray, *numpy_scalar;
    PyTypeObject *array, *scalar, *device, *queue;
} py_state;

extern py_state py;

/* Makes a type, adds it to the module, and keeps it for ever. NULL after a failure. */
PyTypeObject *py_add_type(PyType_Spec *spec);
/* A zeroed instance of a type or of a subclass. */
void *py_new_instance(PyTypeObject *type);
/* The last step of a tp_dealloc. */
void py_free_instance(PyObject *object);
/* module.name(*arguments), with a tuple's format as for Py_BuildValue: "(Oi)". */
PyObject *py_call_python(const char *module, const char *name, const char *format, ...);
/* Raises a TypeError such as "axis must be an integer, not str", and gives NULL. */
PyObject *py_wrong_type(const char *what, const char *wanted, PyObject *object);

/* Each part adds its types and functions to the module, in this order. False is a failure. */
/* clang-format off */
#define PY_PARTS(X) \
    X(errors) X(dtypes) X(device) X(queue) X(array) X(trace) X(elementwise) X(reductions) \
    X(create) X(views) X(scalars) X(bundles) X(dlpack) X(random) X(ranges) X(arrange) X(take) \
    X(sorting) X(search) X(histogram) X(products) X(transfer)

/* Then the parts that wrap the runtime, users' kernels and patterns. */
#define PY_RUNTIME_PARTS(X) \
    X(platforms) X(contexts) X(pools) X(queue_memory) X(reentry) X(events) X(host_functions) \
    X(host_memory) X(mappings) X(buffers) X(copies) X(arguments) X(kernels) X(programs) \
    X(images) X(samplers) X(profiles) X(patterns) X(driver) X(launcher) X(tables) X(workspaces) X(plans) \
    X(ranks)
/* clang-format on */

#define PY_DECLARE_PART(name) bool py_init_##name(void);
PY_PARTS(PY_DECLARE_PART)
PY_RUNTIME_PARTS(PY_DECLARE_PART)

#endif
