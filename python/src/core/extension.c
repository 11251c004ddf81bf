/* The extension's global state, and small helpers over Python's C API for making types, tuples
 * and strings. */
#include "core/extension.h"

py_state py;
py_hook_table py_hooks;

PyTypeObject *py_add_type(PyType_Spec *spec)
{
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(py.module, type) < 0) Py_CLEAR(type);
    return type;
}

void *py_new_instance(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

void py_free_instance(PyObject *object)
{
    PyTypeObject *type = Py_TYPE(object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static PyObject *import_from(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

PyObject *py_call_python(const char *module, const char *name, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    PyObject *arguments = Py_VaBuildValue(format, list);
    va_end(list);
    PyObject *function = arguments ? import_from(module, name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(arguments);
    return result;
}

PyObject *py_wrong_type(const char *what, const char *wanted, PyObject *object)
{
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name) PyErr_Format(PyExc_TypeError, "%s must be %s, not %U", what, wanted, name);
    Py_XDECREF(name);
    return NULL;
}

PyObject *py_from_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

bool py_set_text(PyObject *owner, const char *name, const char *text)
{
    PyObject *value = owner ? PyUnicode_FromString(text) : NULL;
    bool done = value && PyObject_SetAttrString(owner, name, value) == 0;
    Py_XDECREF(value);
    return done;
}

static PyObject *name_of_field(const void *fields, size_t index)
{
    return PyUnicode_FromString(((const PyStructSequence_Field *)fields)[index].name);
}

PyObject *py_add_named_tuple(const char *name, const char *doc,
                             const PyStructSequence_Field *fields)
{
    size_t count = 0;
    while (fields[count].name)
        count++;
    PyObject *type = py_call_python("collections", "namedtuple", "(sN)", name,
                                    py_tuple_of(count, name_of_field, fields));
    bool done = py_set_text(type, "__module__", "claret") && py_set_text(type, "__doc__", doc);
    for (size_t i = 0; done && i < count; i++) {
        PyObject *field = PyObject_GetAttrString(type, fields[i].name);
        done = py_set_text(field, "__doc__", fields[i].doc);
        Py_XDECREF(field);
    }
    if (!done || PyModule_AddObjectRef(py.module, name, type) < 0) Py_CLEAR(type);
    return type;
}

PyObject *py_tuple_of(size_t count, PyObject *(*item)(const void *owner, size_t index),
                      const void *owner)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *made = item(owner, i);
        if (!made || PyTuple_SetItem(tuple, (Py_ssize_t)i, made) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *new_reference(const void *objects, size_t index)
{
    return Py_NewRef(((PyObject *const *)objects)[index]);
}

PyObject *py_from_objects(PyObject *const *objects, size_t count)
{
    return py_tuple_of(count, new_reference, objects);
}

bool py_import_numpy(void)
{
    py.numpy = PyImport_ImportModule("numpy");
    if (!py.numpy) return false;
    py.ndarray = (PyTypeObject *)import_from("numpy", "ndarray");
    py.numpy_scalar = py.ndarray ? (PyTypeObject *)import_from("numpy", "generic") : NULL;
    return py.numpy_scalar != NULL;
}
