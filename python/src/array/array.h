/* The Array object: getting at the library's array inside one, and wrapping a result in a new
 * one. What a converter returns lasts until the call ends. */
#ifndef PY_ARRAY_ARRAY_H
#define PY_ARRAY_ARRAY_H

#include "runtime/queues.h"

PY_SHARED PyTypeObject *py_array_type, *py_scalar_type;

typedef struct py_array {
    PyObject_HEAD claret_array *handle; /* read it through py_array_handle */
    PyObject *heritage;                 /* a subclass's own state, which its results inherit */
    PyObject *base;                     /* the Array that owns the memory of a view, or NULL */
    PyObject *weak_references;
} py_array;

/* Adds Array and Scalar. Array also gets the slots of each list, up to a NULL. */
bool py_add_array_types(const PyType_Slot *const *more_slots);

static inline bool py_is_array(PyObject *object)
{
    return PyObject_TypeCheck(object, py_array_type);
}

/* A Scalar is an Array of no dimensions whose memory is its own, and read-only. */
static inline bool py_is_scalar(PyObject *object)
{
    return Py_IS_TYPE(object, py_scalar_type);
}

/* Gives the `out` of an operator such as +=: the array itself, or NULL for a Scalar. */
static inline PyObject *py_in_place(PyObject *object)
{
    return py_is_scalar(object) ? NULL : object;
}

/* Whether it is Array or Scalar, and no subclass. */
static inline bool py_is_plain_type(const PyTypeObject *type)
{
    return type == py_array_type || type == py_scalar_type;
}

/* Lends the array inside an Array or a Scalar to a call that runs no Python code while it uses
 * that. For any other object it gives NULL, and does not fail the call. */
static inline claret_array *py_borrow(py_call *call, PyObject *object)
{
    claret_array *array = py_is_plain_type(Py_TYPE(object)) ? ((py_array *)object)->handle : NULL;
    if (array) call->borrowed[call->borrowed_count++] = array;
    return array;
}

/* This is py_hold for the library's expression trees. */
claret_expr *py_hold_expr(py_call *call, claret_expr *expr);

/* Gives the array inside an Array. Any other object fails the call. */
claret_array *py_array_handle(py_call *call, PyObject *object);
/* Does the same for a caller that will share or keep the memory. A Scalar gives a writable copy. */
claret_array *py_array_memory(py_call *call, PyObject *object);
claret_value py_array_value(py_call *call, PyObject *object);

typedef struct py_outline {
    claret_dtype dtype;
    claret_shape shape;
} py_outline;

py_outline py_array_outline(py_call *call, PyObject *object);
/* Lends the queue of an Array, or gives NULL for one that was never initialized. */
claret_queue *py_array_queue(PyObject *array);

/* These wrap arrays in new objects, and take over the references. A result has the class of the
 * first subclass among the call's operands. py_results gives a tuple. */
PyObject *py_result(py_call *call, claret_array *array);
PyObject *py_results(py_call *call, claret_array *const *arrays, size_t count);
/* This result may be a view of the call's first argument, and then gets its base. */
PyObject *py_view_result(py_call *call, claret_array *array);
/* Here the caller chooses the class, and NULL means Array. */
PyObject *py_from_array(PyTypeObject *type, claret_array *array);

/* These run a call of the library that writes an array to OUT, and give a new Array, or NULL.
 * They treat the GIL as PY_RUN, PY_RECORD and PY_CHECK do. */
#define OUT (&call->made)
#define PY_MAKE(call, expression) (PY_RUN(call, expression) ? py_result(call, (call)->made) : NULL)
#define PY_DEFER(call, expression)                                                                 \
    (PY_RECORD(call, expression) ? py_result(call, (call)->made) : NULL)
#define PY_VIEW(call, expression)                                                                  \
    (PY_CHECK(call, expression) ? py_view_result(call, (call)->made) : NULL)

#endif
