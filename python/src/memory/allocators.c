/* Gives a new queue the memory that it asks for: a Pool, or an allocator written in Python. */
#include "core/callbacks.h"
#include "memory/buffers.h"

/* An allocator's `user` is the callable, and a dictionary from each lent buffer's address to a list
 * of the objects that stood for it. */
static bool note_lent_buffer(PyObject *lent, claret_buffer *buffer, PyObject *object)
{
    PyObject *key = PyLong_FromVoidPtr(buffer);
    PyObject *list = key ? PyObject_CallMethod(lent, "setdefault", "O[]", key) : NULL;
    bool added = list && PyList_Append(list, object) == 0;
    Py_XDECREF(list);
    Py_XDECREF(key);
    return added;
}

static PyObject *pop_lent_buffer(py_call *call, PyObject *lent, claret_buffer *buffer)
{
    PyObject *key = py_hold_object(call, PyLong_FromVoidPtr(buffer));
    PyObject *list = key ? py_hold_object(call, PyObject_GetItem(lent, key)) : NULL;
    PyObject *object = list ? py_hold_object(call, PyObject_CallMethod(list, "pop", NULL)) : NULL;
    return object && (PyList_Size(list) || PyDict_DelItem(lent, key) == 0) ? object : NULL;
}

/* An exception stays set, and so is the one that the call which needed the memory raises. */
static claret_status call_allocator(claret_buffer **out, claret_queue *queue, size_t bytes,
                                    void *user)
{
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return claret_error_set(CLARET_ERROR_CALLER, "Python is exiting");
    py_call call;
    py_begin(&call);
    PyObject *given = py_hold_object(
        &call, PyObject_CallFunction(PyTuple_GetItem(user, 0), "KN", bytes, py_from_queue(queue)));
    if (given && !py_is(&py_buffer_class, given))
        py_hold_object(&call, py_wrong_type("an allocator's result", "a Buffer", given));
    claret_buffer *buffer = py_unwrap(&call, &py_buffer_class, given);
    bool lent = buffer && note_lent_buffer(PyTuple_GetItem(user, 1), buffer, given);
    *out = lent ? claret_buffer_retain(buffer) : NULL;
    py_end(&call, NULL);
    py_leave_python(&scope);
    return lent ? CLARET_OK : claret_error_set(CLARET_ERROR_CALLER, "the allocator failed");
}

static void call_release(claret_buffer *buffer, void *user)
{
    py_callback_scope scope;
    if (py_enter_python(&scope)) {
        py_call call;
        py_begin(&call);
        PyObject *allocator = PyTuple_GetItem(user, 0);
        PyObject *object = pop_lent_buffer(&call, PyTuple_GetItem(user, 1), buffer);
        if (object && PyObject_HasAttrString(allocator, "release"))
            py_hold_object(&call, PyObject_CallMethod(allocator, "release", "(O)", object));
        if (PyErr_Occurred()) PyErr_WriteUnraisable(allocator);
        py_end(&call, NULL);
        py_leave_python(&scope);
    }
    claret_buffer_release(buffer);
}

static void convert_pool_or_allocator(py_call *call, claret_queue_options *options, PyObject *pool,
                                      PyObject *allocator)
{
    if (py_given(pool)) options->pool = py_unwrap(call, &py_pool_class, pool);
    if (!py_given(allocator)) return;
    if (!PyCallable_Check(allocator)) py_reject(call, allocator, "callable");
    claret_allocator *functions = py_scratch(call, 1, sizeof *functions);
    if (!functions) return;
    *functions =
        (claret_allocator){sizeof *functions, call_allocator, call_release, py_decref_on_any_thread,
                           py_hold_object(call, Py_BuildValue("(O{})", allocator))};
    options->allocator = functions;
}

PY_PART(allocators)
{
    py_queue_hooks.read_memory_options = convert_pool_or_allocator;
    return true;
}
