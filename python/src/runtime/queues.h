/* Device and Queue objects, and the choice of the queue that a call works on. What a converter
 * returns lasts until the call ends. */
#ifndef PY_RUNTIME_QUEUES_H
#define PY_RUNTIME_QUEUES_H

#include "core/convert.h"

PY_SHARED PyTypeObject *py_device_type, *py_queue_type;

/* An object that holds one handle of the library and nothing else, as Device and Queue do. */
typedef struct py_handle {
    PyObject_HEAD void *handle;
} py_handle;

/* These slots compare and hash such objects by their handle. */
PyObject *py_handle_compare(PyObject *a, PyObject *b, int op);
Py_hash_t py_handle_hash(PyObject *self);

PyObject *py_from_device(const claret_device *device);
/* Converts a Device, a Queue, an index or a name. The default is the default queue's device. */
const claret_device *py_device(py_call *call, PyObject *object);

/* The new Queue takes a reference of its own. */
PyObject *py_from_queue(claret_queue *queue);
/* Converts a Queue, or whatever names a device, which stands for that device's shared queue. The
 * result becomes the call's queue. NULL or None gives py_call_queue. */
claret_queue *py_queue(py_call *call, PyObject *object);
/* Gives the queue that the call works on: the one given to py_queue, or else that of its first
 * Array, or else the default queue. */
claret_queue *py_call_queue(py_call *call);
/* Lends the queue that stands for a device, or gives NULL if none has been opened. */
claret_queue *py_find_queue(const claret_device *device);

/* These make a queue the call's, and give it back. */
claret_queue *py_use_default_queue(py_call *call);
claret_queue *py_use_queue(py_call *call, claret_queue *queue);

/* What queues need to know of arrays and pools. Those layers set these while the module starts. */
typedef struct py_queue_hook_table {
    /* Gives the queue of the first Array among the call's arguments, or NULL. */
    claret_queue *(*queue_of_arguments)(const py_call *call);
    /* Converts a new queue's arguments pool= and allocator=. An allocator's `user` is a Python
     * object, which the call holds. */
    void (*read_memory_options)(py_call *call, claret_queue_options *options, PyObject *pool,
                                PyObject *allocator);
} py_queue_hook_table;

PY_SHARED py_queue_hook_table py_queue_hooks;

/* Defines get_NAME for a property of Queue. `value` is in terms of `x`, the queue, and of `call`.
 */
#define PY_QUEUE_GETTER(name, value)                                                               \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        py_call own, *call = &own;                                                                 \
        py_begin(call);                                                                            \
        claret_queue *x = py_queue(call, self);                                                    \
        return py_end(call, x ? (value) : NULL);                                                   \
    }

#endif
