/* Converts an Array to Python's numbers and lists, and to a NumPy array. Each conversion waits
 * for the elements. */
#include "array/neighbours.h"
#include "array/transfer.h"

/* For the commonest kinds of one number, Python's own converts just as NumPy's array would. */
static PyObject *download_one(py_call *call, const claret_array *array)
{
    claret_dtype dtype = call->failed || claret_array_ndim(array) ? 0 : claret_array_dtype(array);
    union {
        uint8_t truth;
        int64_t integer;
        float narrow;
        double wide;
    } number;
    if (dtype != CLARET_BOOL && dtype != CLARET_I64 && dtype != CLARET_F32 && dtype != CLARET_F64)
        return py_download(call, array);
    if (!PY_RUN(call, claret_array_read(array, &number, NULL, NULL))) return NULL;
    if (dtype == CLARET_BOOL) return PyBool_FromLong(number.truth);
    if (dtype == CLARET_I64) return PyLong_FromLongLong(number.integer);
    return PyFloat_FromDouble(dtype == CLARET_F32 ? number.narrow : number.wide);
}

/* NumPy converts, so that its rules hold; the size is checked first, to spare a long download. */
static PyObject *convert_one(PyObject *self, PyObject *(*convert)(PyObject *), PyObject *exception)
{
    py_call call;
    py_begin(&call);
    const claret_array *array = py_array_handle(&call, self);
    if (array && claret_array_size(array) != 1)
        py_fail(&call, exception, "an array of %lld elements is not one value%s",
                (long long)claret_array_size(array),
                exception == PyExc_ValueError ? "; use any() or all() for its truth" : "");
    /* Unlike Python's bools, NumPy's are not indices. */
    PyObject *host = py_hold_object(&call, convert == PyNumber_Index ? py_download(&call, array)
                                                                     : download_one(&call, array));
    return py_end(&call, host ? convert(host) : NULL);
}

static PyObject *truth_of(PyObject *host)
{
    int truth = PyObject_IsTrue(host);
    return truth < 0 ? NULL : PyBool_FromLong(truth);
}

static PyObject *python_complex(PyObject *host)
{
    return PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, host, NULL);
}

static PyObject *item_of(PyObject *host)
{
    return Py_IS_TYPE(host, py.ndarray) ? PyObject_CallMethod(host, "item", NULL) : Py_NewRef(host);
}

static int slot_bool(PyObject *self)
{
    PyObject *truth = convert_one(self, truth_of, PyExc_ValueError);
    Py_XDECREF(truth);
    return truth ? truth == Py_True : -1;
}

static PyObject *slot_int(PyObject *self)
{
    return convert_one(self, PyNumber_Long, PyExc_TypeError);
}

static PyObject *slot_float(PyObject *self)
{
    return convert_one(self, PyNumber_Float, PyExc_TypeError);
}

static PyObject *slot_index(PyObject *self)
{
    return convert_one(self, PyNumber_Index, PyExc_TypeError);
}

const PyType_Slot py_scalar_slots[] = {
    {Py_nb_bool, slot_bool},
    {Py_nb_int, slot_int},
    {Py_nb_float, slot_float},
    {Py_nb_index, slot_index},
    {0},
};

PY_DEFINE(__complex__, "self, /", "")
{
    return convert_one(ARG(0), python_complex, PyExc_TypeError);
}

PY_DEFINE(item, "self, /, *args",
          "Waits for one element, and gives it as a Python number.\n\n"
          "That is the only element, or the one at a place in C order, or the one at an index.")
{
    if (!call->rest.count) return convert_one(ARG(0), item_of, PyExc_ValueError);
    PyObject *index = py_hold_object(call, py_from_objects(call->rest.items, call->rest.count));
    return index ? py_call_python("claret._flat", "item_at", "(OO)", ARG(0), index) : NULL;
}

static PyObject *host_copy(py_call *call)
{
    return py_hold_object(call, py_download(call, py_array_handle(call, ARG(0))));
}

PY_DEFINE(tolist, "self, /",
          "Waits for the elements, and gives them as nested lists of Python numbers.")
{
    PyObject *host = host_copy(call);
    return host ? PyObject_CallMethod(host, "tolist", NULL) : NULL;
}

PY_DEFINE(tobytes, "self, /, order='C'",
          "Waits for the elements, and gives their bytes in C order or in Fortran's.")
{
    PyObject *host = host_copy(call);
    return host ? PyObject_CallMethod(host, "tobytes", "O", ARG(1) ? ARG(1) : Py_None) : NULL;
}

/* Where NumPy would have given the array itself, a write to the copy must fail, not vanish.
 * pandas copies what it is given, so there a write is not expected to reach the array. */
PY_DEFINE(__array__, "self, /, dtype=None, copy=None",
          "A copy for NumPy, which is read-only unless a copy was asked for.")
{
    if (!py_flag(call, ARG(2), true))
        py_fail(call, PyExc_ValueError, "a device's array cannot reach NumPy without a copy");
    PyObject *host = host_copy(call);
    if (host && !py_given(ARG(2)) && !py_is_scalar(ARG(0)) && !py_caller_is_in("pandas"))
        py_hold_object(call, PyObject_CallMethod(host, "setflags", "O", Py_False));
    if (call->failed || !py_given(ARG(1))) return Py_XNewRef(host);
    return PyObject_CallMethod(py.numpy, "asarray", "OO", host, ARG(1));
}

PY_PART(scalars)
{
    return PY_METHODS(py_array_type, &__complex___def, &item_def, &tolist_def, &tobytes_def,
                      &__array___def);
}
