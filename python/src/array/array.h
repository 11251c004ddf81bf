/* Devices, queues and arrays, both ways. What a converter returns lasts until the call ends. */
#ifndef PY_OBJECTS_H
#define PY_OBJECTS_H

#include "core/convert.h"

/* Equality and a hash for a type whose objects are a header and then one handle. */
typedef struct py_handle {
    PyObject_HEAD void *handle;
} py_handle;

PyObject *py_handle_compare(PyObject *a, PyObject *b, int op);
Py_hash_t py_handle_hash(PyObject *self);

/* ---- device.c and queue.c ---- */

PyObject *py_from_device(const claret_device *device);
/* From a Device, a Queue, an index or a spec; the default is the default queue's. */
const claret_device *py_device(py_call *call, PyObject *object);

/* Takes a reference of its own. */
PyObject *py_from_queue(claret_queue *queue);
/* From a Queue, or from what py_device takes, for that device's shared queue. It becomes the
 * call's queue. NULL or None gives py_call_queue. */
claret_queue *py_queue(py_call *call, PyObject *object);
/* Where the call works: as given to py_queue, or else on its first Array's queue, or else on the
 * default queue. */
claret_queue *py_call_queue(py_call *call);
/* These make it the call's queue. */
claret_queue *py_use_default_queue(py_call *call);
claret_queue *py_use_queue(py_call *call, claret_queue *queue);

/* ---- array.c ---- */

typedef struct py_array {
    PyObject_HEAD claret_array *handle; /* read it through py_array_handle */
    struct py_deferred *deferred;       /* instead of a handle; see trace.h */
    PyObject *heritage;                 /* a subclass's own; results are given it too */
    PyObject *weak_references;
} py_array;

static inline bool py_is_array(PyObject *object)
{
    return PyObject_TypeCheck(object, py.array);
}

/* A Scalar is an Array of no dimensions whose memory is its own, and read-only. */
static inline bool py_is_scalar(PyObject *object)
{
    return Py_IS_TYPE(object, py.scalar);
}

/* Of an Array, and nothing else. */
claret_array *py_array_handle(py_call *call, PyObject *object);
/* The same for memory that the caller will share or keep. Of a Scalar, that is a writable copy. */
claret_array *py_array_memory(py_call *call, PyObject *object);
/* The same, or else the tree of a value that a fused function has put off. */
claret_value py_array_value(py_call *call, PyObject *object);

typedef struct py_outline {
    claret_dtype dtype;
    claret_shape shape;
} py_outline;

/* What is known of an Array even before it has memory. */
py_outline py_array_outline(py_call *call, PyObject *object);
/* The queue of an Array, lent; NULL for one that is not bound. */
claret_queue *py_array_queue(PyObject *array);
/* These take over the reference. A result has the class of the first subclass among the operands;
 * a NULL type is Array. */
PyObject *py_result(py_call *call, claret_array *array);
PyObject *py_results(py_call *call, claret_array *const *arrays, size_t count); /* a tuple */
PyObject *py_from_array(PyTypeObject *type, claret_array *array);
/* As py_result, where the array may be NULL until it is bound. */
PyObject *py_result_as(py_call *call, claret_array *array, py_outline outline);
/* Gives an Array without memory this memory, whose reference it takes over. */
bool py_bind(py_array *self, claret_array *array);

/* A call into the library that gives an array through OUT, as a new Array or NULL. PY_MAKE is as
 * PY_READ, and PY_VIEW as PY_CHECK. */
#define OUT (&call->made)
#define PY_MAKE(call, expression) (PY_READ(call, expression) ? py_result(call, (call)->made) : NULL)
#define PY_VIEW(call, expression)                                                                  \
    (PY_CHECK(call, expression) ? py_result(call, (call)->made) : NULL)

/* Where an operator such as += puts its result: in the array, or nowhere for a Scalar. */
static inline PyObject *py_in_place(PyObject *object)
{
    return py_is_scalar(object) ? NULL : object;
}

/* Stores the object as astype would cast it. */
bool py_assign_object(py_call *call, claret_array *target, PyObject *object);
/* target[...] = object, which also refuses a scalar that does not fit. `is_one` refuses arrays. */
bool py_set_object(py_call *call, claret_array *target, PyObject *object, bool is_one);
/* What goes between brackets. */
claret_subscripts py_subscripts(py_call *call, PyObject *object);

/* Array's slots, from the files that implement them. */
extern const PyType_Slot py_operator_slots[], py_sequence_slots[], py_scalar_slots[],
    py_product_slots[];

/* ---- bundles.c ---- */

/* Whether a text's result is a writable view of an operand. If not, one number is a Scalar. */
bool py_views_any(const claret_array *array, claret_args operands);

/* ---- create.c ---- */

/* A new array on the call's queue, held by the call. Its axes lie in memory in the order that
 * these strides have. */
claret_array *py_empty_like_strides(py_call *call, claret_dtype dtype, claret_shape shape,
                                    const int64_t *strides);

/* ---- transfer.c ---- */

/* A new array on the call's queue, from whatever NumPy takes. A dtype of 0 is the data's own. */
claret_array *py_upload(py_call *call, PyObject *host, claret_dtype dtype);
/* target[...] = host */
bool py_write_from_host(py_call *call, claret_array *target, PyObject *host);
/* As asarray(source, dtype, device=device, copy=copy). */
PyObject *py_as_array(py_call *call, PyObject *source, claret_dtype dtype, PyObject *device,
                      PyObject *copy);
/* A new NumPy array. */
PyObject *py_download(py_call *call, const claret_array *array);
/* The object's buffer, with flags as for PyObject_GetBuffer. */
Py_buffer *py_buffer_view(py_call *call, PyObject *object, int flags);

#endif
