/* Converts Python's numbers, strings, paths, sequences, shapes and axes to C values. */
#include "core/convert.h"

static bool should_convert(const py_call *call, const PyObject *object)
{
    return !call->failed && py_given(object);
}

bool py_flag(py_call *call, PyObject *object, bool fallback)
{
    if (!should_convert(call, object)) return fallback;
    int truth = PyObject_IsTrue(object);
    call->failed = truth < 0;
    return truth > 0;
}

static int64_t required_integer(py_call *call, PyObject *object)
{
    if (!PyLong_CheckExact(object) && !PyIndex_Check(object)) py_reject(call, object, "an integer");
    if (call->failed) return 0;
    int64_t value = PyLong_AsLongLong(object);
    return value != -1 || py_no_error(call) ? value : 0;
}

int64_t py_integer(py_call *call, PyObject *object, int64_t fallback)
{
    return should_convert(call, object) ? required_integer(call, object) : fallback;
}

uint64_t py_natural(py_call *call, PyObject *object, uint64_t fallback)
{
    if (!should_convert(call, object)) return fallback;
    PyObject *whole = PyIndex_Check(object) ? py_hold_object(call, PyNumber_Index(object))
                                            : py_reject(call, object, "an integer");
    if (!whole) return 0;
    uint64_t value = PyLong_AsUnsignedLongLong(whole);
    if (!PyErr_Occurred()) return value;
    PyErr_Clear();
    py_fail(call, PyExc_ValueError, "expected an integer from 0 to 2**64 - 1, not %R", object);
    return 0;
}

double py_real(py_call *call, PyObject *object, double fallback)
{
    if (!should_convert(call, object)) return fallback;
    double value = PyFloat_AsDouble(object);
    return py_no_error(call) ? value : fallback;
}

const char *py_text(py_call *call, PyObject *object, const char *fallback)
{
    if (!should_convert(call, object)) return fallback;
    if (!PyUnicode_Check(object)) return py_reject(call, object, "a str");
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    if (!text)
        call->failed = true;
    else if (strlen(text) != (size_t)length)
        py_fail(call, PyExc_ValueError, "embedded null character");
    return text;
}

const char *py_path(py_call *call, PyObject *object)
{
    PyObject *bytes = NULL;
    if (call->failed || !py_hold_object(call, PyUnicode_FSConverter(object, &bytes) ? bytes : NULL))
        return NULL;
    return PyBytes_AsString(bytes);
}

int py_choice(py_call *call, PyObject *object, const char *const *words)
{
    if (!should_convert(call, object)) return 0;
    const char *word = py_text(call, object, NULL);
    char known[256] = "";
    for (int i = 0; words[i] && !call->failed; i++) {
        if (strcmp(word, words[i]) == 0) return i;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s'%s'", i ? ", " : "", words[i]);
    }
    py_fail(call, PyExc_ValueError, "%R is not one of %s", object, known);
    return 0;
}

py_list py_items(py_call *call, PyObject *object)
{
    /* The items are copied to a tuple, because converting one may run code that changes a list. */
    PyObject *tuple =
        should_convert(call, object) ? py_hold_object(call, PySequence_Tuple(object)) : NULL;
    size_t count = tuple ? (size_t)PyTuple_Size(tuple) : 0;
    PyObject **items = py_scratch(call, count, sizeof *items);
    if (!items) return (py_list){0};
    for (size_t i = 0; i < count; i++)
        items[i] = PyTuple_GetItem(tuple, (Py_ssize_t)i);
    return (py_list){count, items};
}

/* Arrays of any size claim to be indices, so those with a length count as sequences. */
static bool is_one_integer(PyObject *object)
{
    if (PyLong_CheckExact(object)) return true;
    if (PyObject_Size(object) >= 0) return false;
    PyErr_Clear();
    return true;
}

claret_shape py_shape(py_call *call, PyObject *object)
{
    if (call->failed || !object) return CLARET_SHAPE_0D;
    py_list list = is_one_integer(object) ? (py_list){1, &object} : py_items(call, object);
    int64_t *dims = py_scratch(call, list.count, sizeof *dims);
    if (!dims) return CLARET_SHAPE_0D;
    for (size_t i = 0; i < list.count; i++) {
        /* A bool here is a flag in the wrong place, as in sum(x, True). */
        if (PyBool_Check(list.items[i])) py_reject(call, list.items[i], "an integer");
        dims[i] = required_integer(call, list.items[i]);
    }
    return (claret_shape){list.count, dims};
}

claret_axes py_axes(py_call *call, PyObject *object)
{
    if (!should_convert(call, object)) return CLARET_AXES_DEFAULT;
    claret_shape given = py_shape(call, object);
    int *items = py_scratch(call, given.ndim, sizeof *items);
    if (!items) return CLARET_AXES_DEFAULT;
    for (size_t i = 0; i < given.ndim; i++)
        items[i] = (int)Py_MAX(INT_MIN, Py_MIN(given.dims[i], INT_MAX));
    return (claret_axes){given.ndim, items};
}

claret_axes py_axis(py_call *call, PyObject *object)
{
    if (should_convert(call, object) && !is_one_integer(object))
        py_reject(call, object, "an integer");
    return py_axes(call, object);
}

bool py_is_same_shape(claret_shape a, claret_shape b)
{
    return a.ndim == b.ndim && (!a.ndim || memcmp(a.dims, b.dims, a.ndim * sizeof *a.dims) == 0);
}

PyObject *py_from_integers(const int64_t *items, size_t count)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(items[i]);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static void release_buffer_view(void *view)
{
    PyBuffer_Release(view);
}

Py_buffer *py_buffer_view(py_call *call, PyObject *object, int flags)
{
    Py_buffer *view = py_scratch(call, 1, sizeof *view);
    if (!view) return NULL;
    return py_hold(call, release_buffer_view,
                   PyObject_GetBuffer(object, view, flags) ? NULL : view);
}

static claret_strings texts_of(py_call *call, PyObject *object, bool are_paths)
{
    if (call->failed || !py_given(object)) return (claret_strings){0};
    bool is_one = PyUnicode_Check(object) || PyBytes_Check(object) ||
                  PyObject_HasAttrString(object, "__fspath__");
    py_list list = is_one ? (py_list){1, &object} : py_items(call, object);
    const char **texts = py_scratch(call, list.count, sizeof *texts);
    for (size_t i = 0; texts && i < list.count; i++)
        texts[i] = are_paths ? py_path(call, list.items[i]) : py_text(call, list.items[i], NULL);
    return (claret_strings){list.count, texts};
}

claret_strings py_strings(py_call *call, PyObject *object)
{
    return texts_of(call, object, false);
}

claret_strings py_paths(py_call *call, PyObject *object)
{
    return texts_of(call, object, true);
}

int py_key_bits(py_call *call, PyObject *object)
{
    uint64_t bits = py_natural(call, object, 0);
    return bits < INT_MAX ? (int)bits : INT_MAX;
}

PyObject *py_keywords(py_call *call)
{
    PyObject *dict = call->failed ? NULL : py_hold_object(call, PyDict_New());
    for (size_t i = 0; dict && i < call->named.count; i++)
        if (PyDict_SetItem(dict, call->named.names[i], call->named.items[i]) < 0)
            return py_hold_object(call, NULL);
    return dict;
}

PyObject *py_given_keywords(py_call *call, size_t first)
{
    PyObject *keywords = call->failed ? NULL : py_hold_object(call, PyDict_New());
    for (size_t i = first; keywords && i < call->count; i++)
        if (ARG(i) && PyDict_SetItem(keywords, call->definition->names[i], ARG(i)) < 0)
            return py_hold_object(call, NULL);
    return keywords;
}

char py_order(py_call *call, PyObject *object, char fallback)
{
    const char *text = py_text(call, object, NULL);
    if (!text) return fallback;
    char letter = (char)(*text & ~('a' - 'A'));
    if (*text && !text[1] && letter && strchr("CFAK", letter)) return letter;
    py_fail(call, PyExc_ValueError, "order must be 'C', 'F', 'A' or 'K', not %R", object);
    return fallback;
}

claret_order py_layout_order(py_call *call, PyObject *object)
{
    char letter = py_order(call, object, 'C');
    if (letter != 'C' && letter != 'F')
        py_fail(call, PyExc_ValueError, "order must be 'C' or 'F', not %R", object);
    return letter == 'F' ? CLARET_ORDER_F : CLARET_ORDER_C;
}

claret_casting py_casting(py_call *call, PyObject *object, claret_casting fallback)
{
    if (!py_given(object)) return fallback;
    /* Every dtype here has the host's byte order, so 'equiv' is 'no'. */
    int rule = py_choice(call, object, PY_WORDS("same_kind", "no", "safe", "unsafe", "equiv"));
    return rule > CLARET_CASTING_UNSAFE ? CLARET_CASTING_NO : (claret_casting)rule;
}
