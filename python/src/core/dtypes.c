/* Converts between NumPy's dtypes and the library's. Number types are looked up here, and
 * claret/_dtypes.py translates structs and vectors. */
#include "core/convert.h"

static PyObject *numbers[CLARET_C128 + 1]; /* NumPy's dtypes */
static PyObject *codes;                    /* the usual ways to name those -> claret_dtype */

claret_dtype py_number_dtype(PyObject *dtype)
{
    if (PyObject_Hash(dtype) == -1) { /* such as a list of fields */
        PyErr_Clear();
        return 0;
    }
    PyObject *code = PyDict_GetItem(codes, dtype);
    return code ? (claret_dtype)PyLong_AsLong(code) : 0;
}

static claret_dtype translate(py_call *call, PyObject *object, claret_dtype fallback,
                              const char *translator)
{
    if (call->failed || !py_given(object)) return fallback;
    claret_dtype number = py_number_dtype(object);
    if (number) return number;
    PyObject *code =
        py_hold_object(call, py_call_python("claret._dtypes", translator, "(O)", object));
    return code ? (claret_dtype)PyLong_AsLong(code) : fallback;
}

claret_dtype py_dtype(py_call *call, PyObject *object, claret_dtype fallback)
{
    return translate(call, object, fallback, "code_of");
}

claret_dtype py_exact_dtype(py_call *call, PyObject *object, claret_dtype fallback)
{
    return translate(call, object, fallback, "exact_code_of");
}

PyObject *py_from_dtype(claret_dtype dtype)
{
    if (dtype >= CLARET_BOOL && dtype <= CLARET_C128) return Py_NewRef(numbers[dtype]);
    return py_call_python("claret._dtypes", "dtype_of", "(i)", (int)dtype);
}

claret_dtype py_default_float(const claret_queue *queue)
{
    return !queue || claret_device_describe(claret_queue_device(queue))->fp64 ? CLARET_F64
                                                                              : CLARET_F32;
}

PY_DEFINE(_dtype_find, "name, /", "The code of the dtype with this name, or None.")
{
    const char *name = py_text(call, ARG(0), "");
    claret_dtype dtype;
    if (call->failed || claret_dtype_find(&dtype, name)) return Py_NewRef(Py_None);
    return PyLong_FromLong(dtype);
}

PY_DEFINE(_dtype_vector, "lane, lanes, /", "The code of a vector dtype.")
{
    claret_dtype lane = py_dtype(call, ARG(0), 0), dtype;
    size_t lanes = py_natural(call, ARG(1), 0);
    return PY_CHECK(call, claret_dtype_vector(&dtype, lane, lanes)) ? PyLong_FromLong(dtype) : NULL;
}

PY_DEFINE(_dtype_struct, "name, fields, /", "The code of a struct of (name, dtype, count) fields.")
{
    const char *name = py_text(call, ARG(0), NULL);
    py_list given = py_items(call, ARG(1));
    claret_field *fields = py_scratch(call, given.count, sizeof *fields);
    for (size_t i = 0; fields && i < given.count; i++) {
        py_list parts = py_items(call, given.items[i]);
        if (parts.count != 3) return py_reject(call, given.items[i], "a tuple of three");
        fields[i].name = py_text(call, parts.items[0], NULL);
        fields[i].dtype = py_dtype(call, parts.items[1], 0);
        fields[i].count = py_natural(call, parts.items[2], 0);
    }
    claret_dtype dtype;
    if (!PY_CHECK(call, claret_dtype_struct(&dtype, name, fields, given.count))) return NULL;
    return PyLong_FromLong(dtype);
}

PY_DEFINE(_dtype_describe, "code, /", "(name, size, fields as (name, code, count, offset)).")
{
    claret_dtype dtype = (claret_dtype)py_integer(call, ARG(0), 0);
    if (!claret_dtype_size(dtype)) return py_fail(call, PyExc_ValueError, "no dtype has this code");
    size_t count = claret_dtype_field_count(dtype);
    PyObject *fields = py_hold_object(call, PyList_New((Py_ssize_t)count));
    for (size_t i = 0; fields && i < count; i++) {
        const claret_field *field = claret_dtype_field(dtype, i);
        PyObject *item = Py_BuildValue("(sinn)", field->name, (int)field->dtype,
                                       (Py_ssize_t)field->count, (Py_ssize_t)field->offset);
        if (!item || PyList_SetItem(fields, (Py_ssize_t)i, item) < 0) return NULL;
    }
    return Py_BuildValue("(snO)", claret_dtype_name(dtype), (Py_ssize_t)claret_dtype_size(dtype),
                         fields);
}

static bool add_number(claret_dtype dtype)
{
    const char *name = claret_dtype_name(dtype);
    numbers[dtype] = PyObject_CallMethod(py.numpy, "dtype", "s", name);
    if (!numbers[dtype]) return false;
    PyObject *spellings = Py_BuildValue("{siOiNi}", name, dtype, numbers[dtype], dtype,
                                        PyObject_GetAttrString(numbers[dtype], "type"), dtype);
    bool added = spellings && PyDict_Update(codes, spellings) == 0;
    Py_XDECREF(spellings);
    return added;
}

PY_PART(dtypes)
{
    codes = Py_BuildValue("{OiOiOiOi}", &PyBool_Type, CLARET_BOOL, &PyLong_Type, CLARET_I64,
                          &PyFloat_Type, CLARET_F64, &PyComplex_Type, CLARET_C128);
    for (claret_dtype dtype = CLARET_BOOL; dtype <= CLARET_C128; dtype++)
        if (!codes || !add_number(dtype)) return false;
    return PY_FUNCTIONS(&_dtype_find_def, &_dtype_vector_def, &_dtype_struct_def,
                        &_dtype_describe_def);
}
