/* Lets a Scalar pass for NumPy's scalar or for the array API's array of no dimensions, and an Array
 * for an ndarray in the few places that offer no other way in. */
#include "array/neighbours.h"

#include <string.h>

bool py_caller_is_in(const char *package)
{
    PyObject *globals = PyEval_GetGlobals();
    PyObject *name = globals ? PyDict_GetItemString(globals, "__name__") : NULL;
    const char *text = name && PyUnicode_Check(name) ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    if (!text) {
        PyErr_Clear();
        return false;
    }
    size_t length = strlen(package);
    return !strncmp(text, package, length) && (!text[length] || text[length] == '.');
}

/* These test for an ndarray, and then only convert with asarray: numpy.testing's assert_equal,
 * and pandas' tests for a mask. Other code might hand the object to C as if it were one. */
static bool caller_only_converts(void)
{
    return py_caller_is_in("numpy.testing") || py_caller_is_in("pandas.core.common") ||
           py_caller_is_in("pandas.core.dtypes.common");
}

PyObject *py_get_apparent_class(PyObject *self, void *Py_UNUSED(closure))
{
    if (!py_is_scalar(self))
        return Py_NewRef((PyObject *)(caller_only_converts() ? py.ndarray : Py_TYPE(self)));
    /* The package's own code tells the host's numbers from the device's by their classes. */
    if (py_caller_is_in("claret")) return Py_NewRef((PyObject *)py_scalar_type);
    PyObject *dtype = py_from_dtype(claret_array_dtype(((py_array *)self)->handle));
    PyObject *type = dtype ? PyObject_GetAttrString(dtype, "type") : NULL;
    Py_XDECREF(dtype);
    return type;
}

/* The getter above hides object's own descriptor, which knows what may be assigned. */
int py_set_class(PyObject *self, PyObject *type, void *Py_UNUSED(closure))
{
    py_call call;
    py_begin(&call);
    if (!type) py_fail(&call, PyExc_TypeError, "cannot delete __class__");
    PyObject *members =
        call.failed ? NULL
                    : py_hold_object(&call, PyObject_GetAttrString((PyObject *)&PyBaseObject_Type,
                                                                   "__dict__"));
    PyObject *descriptor =
        members ? py_hold_object(&call, PyMapping_GetItemString(members, "__class__")) : NULL;
    PyObject *none = py_end(
        &call, descriptor ? PyObject_CallMethod(descriptor, "__set__", "OO", self, type) : NULL);
    Py_XDECREF(none);
    return none ? 0 : -1;
}

/* The standard has no scalars, so its users write to the results of reductions. The object then
 * stands for a changed copy, and pending work keeps the old value. */
bool py_set_scalar_item(py_call *call, PyObject *scalar, PyObject *key, PyObject *value)
{
    if (!py_caller_is_in("scipy") && !py_caller_is_in("sklearn") &&
        !py_caller_is_in("array_api_extra"))
        return py_fail(call, PyExc_TypeError, "a Scalar cannot be changed");
    claret_array *copy = py_array_memory(call, scalar), *changed;
    PyObject *array =
        copy ? py_hold_object(call, py_from_array(NULL, claret_array_retain(copy))) : NULL;
    if (!array || PyObject_SetItem(array, key, value) < 0 ||
        !PY_CHECK(call, claret_broadcast_to(&changed, copy, CLARET_SHAPE_0D)))
        return false;
    claret_array_release(((py_array *)scalar)->handle);
    ((py_array *)scalar)->handle = changed;
    return true;
}
