#include "module.h"

py_state py;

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

static bool start(void)
{
    py.numpy = PyImport_ImportModule("numpy");
    if (!py.numpy) return false;
    py.ndarray = (PyTypeObject *)import_from("numpy", "ndarray");
    py.numpy_scalar = py.ndarray ? (PyTypeObject *)import_from("numpy", "generic") : NULL;
    if (!py.numpy_scalar) return false;
    if (PyModule_AddStringConstant(py.module, "__version__", claret_version()) < 0) return false;
#define START_PART(name)                                                                           \
    if (!py_init_##name()) return false;
    PY_PARTS(START_PART)
    PY_RUNTIME_PARTS(START_PART)
    return true;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "claret._core", .m_size = -1};
    py.module = PyModule_Create(&definition);
    return py.module && start() ? Py_NewRef(py.module) : NULL;
}
