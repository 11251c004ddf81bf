/* What every file of the extension shares: its global state, the hooks by which a layer calls a
 * later one, and small helpers over Python's C API. */
#ifndef PY_CORE_EXTENSION_H
#define PY_CORE_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <claret/claret.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define PY_COUNT(array) (sizeof(array) / sizeof *(array))

/* Declares a variable that other files of the extension use. Since it is hidden, they reach it
 * without a look-up in the global offset table. */
#define PY_SHARED extern __attribute__((visibility("hidden")))

/* Starts the function that adds a file's types and functions to the module, and gives false after a
 * failure. module.c lists the parts. */
#define PY_PART(name)                                                                              \
    bool py_init_##name(void);                                                                     \
    bool py_init_##name(void)

/* Like the library's state, this belongs to the process and not to one interpreter. */
typedef struct py_state {
    PyObject *module, *numpy, *linalg_error;
    PyTypeObject *ndarray, *numpy_scalar;
    bool checks_arithmetic; /* errstate asks for errors, so Python sees each call first */
} py_state;

PY_SHARED py_state py;

bool py_import_numpy(void);

/* Later layers set these while the module starts, so none is NULL by the time of a call. */
typedef struct py_hook_table {
    /* Runs with the GIL, every so often, on a thread that is waiting for the device. */
    void (*during_wait)(void);
} py_hook_table;

PY_SHARED py_hook_table py_hooks;

/* Makes a type, adds it to the module, and keeps it for ever. Gives NULL after a failure. */
PyTypeObject *py_add_type(PyType_Spec *spec);
/* Does the same for a named tuple. Each field is its name and its docstring, as in
 * PY_NAMED_TUPLE("Times", "When it ran.", {"started", "Its start."}, {"ended", "Its end."}). */
#define PY_NAMED_TUPLE(name, doc, ...)                                                             \
    py_add_named_tuple((name), (doc), (const PyStructSequence_Field[]){__VA_ARGS__, {0}})
PyObject *py_add_named_tuple(const char *name, const char *doc,
                             const PyStructSequence_Field *fields);
/* Allocates a zeroed instance of a type or of a subclass. */
void *py_new_instance(PyTypeObject *type);
/* Frees an instance, as the last step of a tp_dealloc. */
void py_free_instance(PyObject *object);

/* Lists a type's slots in place, with the zeroed one that ends them. */
#define PY_SLOTS(...) ((const PyType_Slot[]){__VA_ARGS__, {0}})
/* The PyGetSetDef of a read-only property, whose getter is get_NAME. */
/* clang-format off */
#define PY_PROPERTY(name, doc) {#name, get_##name, NULL, (doc), NULL}
/* clang-format on */
/* The result of a function that returns None, or NULL if it failed. */
#define PY_NONE_IF(done) ((done) ? Py_NewRef(Py_None) : NULL)

/* Calls module.name(*arguments). The format is a tuple's, as for Py_BuildValue: "(Oi)". */
PyObject *py_call_python(const char *module, const char *name, const char *format, ...);
/* Raises a TypeError such as "axis must be an integer, not str", and gives NULL. */
PyObject *py_wrong_type(const char *what, const char *wanted, PyObject *object);

/* Sets an attribute to a string. A NULL owner fails, as from an error that is already raised. */
bool py_set_text(PyObject *owner, const char *name, const char *text);
/* Decodes text that need not be UTF-8, such as a path or a compiler's log. */
PyObject *py_from_text(const char *text);
/* Makes a tuple of what `item` gives for each index. */
PyObject *py_tuple_of(size_t count, PyObject *(*item)(const void *owner, size_t index),
                      const void *owner);
/* Makes a tuple of these objects. */
PyObject *py_from_objects(PyObject *const *objects, size_t count);

#endif
