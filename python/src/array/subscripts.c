/* Indexing: x[key] and x[key] = value, and len, iteration and `in` for an Array. */
#include "array/neighbours.h"
#include "array/operands.h"
#include "array/results.h"

enum { MOST_ITEMS = 2 * CLARET_MAX_DIMS + 1 };

typedef struct parsed_key {
    size_t count;
    bool is_basic, has_ellipsis;
    claret_index basic[MOST_ITEMS];
    PyObject *by[MOST_ITEMS]; /* an index array or a mask, instead */
} parsed_key;

static void read_slice(py_call *call, claret_index *out, PyObject *slice)
{
    Py_ssize_t start = 0, stop = 0, step = 1;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0) call->failed = true;
    /* The least number would mean an omitted bound. */
    *out = (claret_index){CLARET_INDEX_SLICE, Py_MAX(start, CLARET_NONE + 1),
                          Py_MAX(stop, CLARET_NONE + 1), step};
}

static void read_integer(py_call *call, claret_index *out, PyObject *integer)
{
    Py_ssize_t index = PyNumber_AsSsize_t(integer, PyExc_IndexError);
    if (index == -1) py_no_error(call);
    *out = (claret_index){.kind = CLARET_INDEX_AT, .start = index};
}

static bool selects_many(PyObject *item)
{
    claret_dtype scalar = py_number_dtype((PyObject *)Py_TYPE(item));
    return scalar == CLARET_BOOL || py_is_array(item) || PyList_Check(item) ||
           PyTuple_Check(item) || PyRange_Check(item) || PyObject_TypeCheck(item, py.ndarray);
}

/* As in NumPy, a scalar indexes as an integer does, whereas an array of no dimensions is an
 * index array. */
static bool is_integer_scalar(py_call *call, PyObject *item)
{
    claret_dtype dtype = py_is_scalar(item) ? py_array_outline(call, item).dtype : 0;
    return dtype > CLARET_BOOL && !py_is_inexact(dtype);
}

static void add_subscript(py_call *call, parsed_key *key, PyObject *item)
{
    claret_index *basic = &key->basic[key->count];
    key->by[key->count] = NULL;
    if (PySlice_Check(item)) {
        read_slice(call, basic, item);
    } else if (item == Py_None || item == Py_Ellipsis) {
        *basic =
            (claret_index){.kind = item == Py_None ? CLARET_INDEX_NEW_AXIS : CLARET_INDEX_ELLIPSIS};
        key->has_ellipsis |= item == Py_Ellipsis;
    } else if (!PyLong_CheckExact(item) && selects_many(item) && !is_integer_scalar(call, item)) {
        key->by[key->count] = item;
        key->is_basic = false;
    } else if (PyLong_CheckExact(item) || PyIndex_Check(item)) {
        read_integer(call, basic, item);
    } else {
        py_fail(
            call, PyExc_IndexError,
            "an index holds integers, slices, None, ... and arrays of integers or bools, not %R",
            Py_TYPE(item));
    }
    key->count++;
}

static void read_key(py_call *call, parsed_key *key, PyObject *object)
{
    key->count = 0;
    key->is_basic = true;
    key->has_ellipsis = false;
    if (call->failed) return;
    if (PySlice_Check(object) || PyLong_CheckExact(object) ||
        (!PyTuple_CheckExact(object) && !PyTuple_Check(object))) {
        add_subscript(call, key, object);
        return;
    }
    Py_ssize_t count = Py_SIZE(object);
    if (count > MOST_ITEMS) py_fail(call, PyExc_IndexError, "too many indices: %zd", count);
    for (Py_ssize_t i = 0; i < count && !call->failed; i++)
        add_subscript(call, key, PyTuple_GetItem(object, i));
}

static claret_subscripts subscripts_of(py_call *call, const parsed_key *key)
{
    claret_subscript *items = py_scratch(call, key->count, sizeof *items);
    for (size_t i = 0; items && i < key->count; i++)
        if (key->by[i])
            items[i].by = py_index_operand(call, key->by[i]);
        else
            items[i].basic = key->basic[i];
    return (claret_subscripts){key->count, items};
}

claret_subscripts py_subscripts(py_call *call, PyObject *object)
{
    parsed_key key;
    read_key(call, &key, object);
    return subscripts_of(call, &key);
}

static claret_array *field_of(py_call *call, const claret_array *array, PyObject *name)
{
    const char *text = py_text(call, name, NULL);
    claret_array *view = NULL;
    if (!call->failed && claret_view_field(&view, array, text))
        py_fail(call,
                claret_dtype_field_count(claret_array_dtype(array)) ? PyExc_ValueError
                                                                    : PyExc_IndexError,
                "%s", claret_error_message());
    return view;
}

/* A new reference to the view that the key names. NULL for a key that names none, or a failure. */
static claret_array *view_for(py_call *call, parsed_key *key)
{
    key->count = 0;
    if (PyUnicode_CheckExact(ARG(1))) {
        const claret_array *whole = py_array_handle(call, ARG(0));
        key->has_ellipsis = call->result_type != NULL; /* A subclass's field is always a view. */
        return field_of(call, whole, ARG(1));
    }
    read_key(call, key, ARG(1));
    if (!key->is_basic) return NULL;
    /* Making a view keeps the GIL, so nothing can rebind the object meanwhile. */
    const claret_array *array =
        Py_IS_TYPE(ARG(0), py_array_type) ? ((py_array *)ARG(0))->handle : NULL;
    if (!array) array = py_array_memory(call, ARG(0));
    claret_array *view;
    return array && PY_CHECK(call,
                             claret_view(&view, array, (claret_indices){key->count, key->basic}))
               ? view
               : NULL;
}

static bool is_element(const claret_array *view, const parsed_key *key)
{
    return view && !claret_array_ndim(view) && !key->has_ellipsis &&
           claret_array_dtype(view) <= CLARET_C128;
}

/* One number is a value, which later writes to the array do not change. */
static PyObject *element_of(py_call *call, claret_array *view)
{
    call->result_type = NULL;
    call->gives_scalar = true;
    py_hold_array(call, view);
    return PY_DEFER(call, claret_copy(OUT, view, NULL));
}

static PyObject *get_item(py_call *call)
{
    parsed_key key;
    claret_array *view = view_for(call, &key);
    if (is_element(view, &key)) return element_of(call, view);
    if (view || call->failed) return view ? py_view_result(call, view) : NULL;
    call->gives_scalar = !key.has_ellipsis;
    claret_value x = py_operand(call, ARG(0));
    claret_subscripts subscripts = subscripts_of(call, &key);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_gather(OUT, queue, x, subscripts));
}

static bool set_item(py_call *call, PyObject *object)
{
    if (!object) return py_fail(call, PyExc_ValueError, "cannot delete array elements");
    if (py_is_scalar(ARG(0))) return py_set_scalar_item(call, ARG(0), ARG(1), object);
    parsed_key key;
    claret_array *view = view_for(call, &key);
    if (view || call->failed)
        return py_set_object(call, py_hold_array(call, view), object, is_element(view, &key));
    claret_array *target = py_array_handle(call, ARG(0));
    claret_subscripts subscripts = subscripts_of(call, &key);
    claret_value value = py_operand_for(call, object, target);
    return PY_RUN(call, claret_scatter(target, subscripts, value));
}

static PyObject *slot_get(PyObject *self, PyObject *index)
{
    py_call call;
    py_begin_with(&call, self, index);
    return py_end(&call, get_item(&call));
}

static int slot_set(PyObject *self, PyObject *index, PyObject *value)
{
    py_call call;
    py_begin_with(&call, self, index);
    bool done = set_item(&call, value);
    py_end(&call, NULL);
    return done ? 0 : -1;
}

static Py_ssize_t slot_length(PyObject *self)
{
    py_call call;
    py_begin(&call);
    claret_shape shape = py_array_outline(&call, self).shape;
    Py_ssize_t length = shape.ndim ? shape.dims[0] : -1;
    if (length < 0) py_fail(&call, PyExc_TypeError, "an array of no dimensions has no length");
    py_end(&call, NULL);
    return length;
}

static PyObject *slot_item(PyObject *self, Py_ssize_t index)
{
    /* The caller has already counted a negative index from the end. */
    if (index < 0) return PyErr_Format(PyExc_IndexError, "the index is out of range");
    PyObject *place = PyLong_FromSsize_t(index), *item = place ? slot_get(self, place) : NULL;
    Py_XDECREF(place);
    return item;
}

static PyObject *slot_iterate(PyObject *self)
{
    return slot_length(self) < 0 ? NULL : PySeqIter_New(self);
}

static int slot_contains(PyObject *self, PyObject *value)
{
    if (!py_is_operand(value)) return 0;
    PyObject *equal = PyObject_RichCompare(self, value, Py_EQ);
    PyObject *any = equal ? PyObject_CallMethod(equal, "any", NULL) : NULL;
    int found = any ? PyObject_IsTrue(any) : -1;
    Py_XDECREF(any);
    Py_XDECREF(equal);
    return found;
}

const PyType_Slot py_sequence_slots[] = {
    {Py_mp_subscript, slot_get}, {Py_mp_ass_subscript, slot_set},
    {Py_mp_length, slot_length}, {Py_sq_length, slot_length},
    {Py_sq_item, slot_item},     {Py_sq_contains, slot_contains},
    {Py_tp_iter, slot_iterate},  {0},
};
