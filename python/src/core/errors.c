/* Raises the library's statuses as the exceptions that NumPy raises, or as Claret's own where
 * NumPy has no such case. */
#include "core/convert.h"

static struct {
    PyObject *any, *no_device, *unsupported, *build, *driver, *axis;
} errors;

static PyObject *exception_for(claret_status status, const char *message)
{
    switch (status) {
    case CLARET_ERROR_VALUE:
    case CLARET_ERROR_LIMIT:
    case CLARET_ERROR_FORMAT: return PyExc_ValueError;
    case CLARET_ERROR_TYPE: return PyExc_TypeError;
    case CLARET_ERROR_INDEX: return strncmp(message, "axis ", 5) ? PyExc_IndexError : errors.axis;
    case CLARET_ERROR_OVERFLOW: return PyExc_OverflowError;
    case CLARET_ERROR_SYNTAX: return PyExc_SyntaxError;
    case CLARET_ERROR_NAME: return PyExc_NameError;
    case CLARET_ERROR_MEMORY: return PyExc_MemoryError;
    case CLARET_ERROR_NO_DEVICE: return errors.no_device;
    case CLARET_ERROR_UNSUPPORTED: return errors.unsupported;
    case CLARET_ERROR_BUILD: return errors.build;
    case CLARET_ERROR_IO: return PyExc_OSError;
    case CLARET_ERROR_DRIVER: return errors.driver;
    case CLARET_ERROR_LINALG: return py.linalg_error;
    default: return errors.any;
    }
}

static PyObject *details_for(claret_status status)
{
    if (status == CLARET_ERROR_BUILD)
        return Py_BuildValue("{sNsN}", "log", py_from_text(claret_error_log()), "source",
                             py_from_text(claret_error_source()));
    if (status == CLARET_ERROR_DRIVER)
        return Py_BuildValue("{si}", "code", claret_error_opencl_code());
    return PyDict_New();
}

PyObject *py_raise(claret_status status)
{
    if (PyErr_Occurred()) return NULL;
    const char *message = claret_error_message();
    PyObject *type = exception_for(status, message), *details = details_for(status);
    if (!details) return NULL;
    int number = status == CLARET_ERROR_IO ? claret_error_errno() : 0;
    /* Given a number, OSError becomes FileNotFoundError and the like. */
    PyObject *error = number ? PyObject_CallFunction(type, "iN", number, py_from_text(message))
                             : PyObject_CallFunction(type, "N", py_from_text(message));
    PyObject *name, *value;
    for (Py_ssize_t at = 0; error && PyDict_Next(details, &at, &name, &value);)
        if (PyObject_SetAttr(error, name, value) < 0) Py_CLEAR(error);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_DECREF(details);
    return NULL;
}

static bool add_error(PyObject **out, const char *name, PyObject *base, PyObject *second_base,
                      const char *doc)
{
    PyObject *bases = PyTuple_Pack(second_base ? 2 : 1, base, second_base);
    *out = bases ? PyErr_NewExceptionWithDoc(name, doc, bases, NULL) : NULL;
    Py_XDECREF(bases);
    return PyModule_AddObjectRef(py.module, strchr(name, '.') + 1, *out) == 0;
}

static bool import_error(PyObject **out, const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    *out = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return *out != NULL;
}

PY_DEFINE(_check_arithmetic, "is_wanted, /", "Starts or stops the checks that errstate needs.")
{
    py.checks_arithmetic = py_flag(call, ARG(0), false);
    Py_RETURN_NONE;
}

PY_PART(errors)
{
    return PY_FUNCTIONS(&_check_arithmetic_def) &&
           import_error(&errors.axis, "numpy.exceptions", "AxisError") &&
           import_error(&py.linalg_error, "numpy.linalg", "LinAlgError") &&
           add_error(&errors.any, "claret.Error", PyExc_RuntimeError, NULL,
                     "The base of Claret's own errors, for which NumPy has no class.") &&
           add_error(&errors.no_device, "claret.NoDeviceError", errors.any, NULL,
                     "The machine has no OpenCL driver, or no device that matches.") &&
           add_error(&errors.unsupported, "claret.UnsupportedError", errors.any,
                     PyExc_NotImplementedError,
                     "This device, or this build of Claret, cannot do it.") &&
           add_error(
               &errors.build, "claret.BuildError", errors.any, NULL,
               "OpenCL C did not compile.\n\n"
               "`log` holds the compiler's messages, and `source` the text that it was given.") &&
           add_error(&errors.driver, "claret.DriverError", errors.any, NULL,
                     "A call of the OpenCL driver failed; `code` is its status.");
}
