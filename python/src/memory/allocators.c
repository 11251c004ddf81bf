/* Where a queue's memory comes from: its context, its pool, or an allocator in Python. */
#include "runtime/events.h"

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

static void return_to_allocator(claret_buffer *buffer, void *user)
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

void py_queue_memory(py_call *call, claret_queue_options *options, PyObject *pool,
                     PyObject *allocator)
{
    if (py_given(pool)) options->pool = py_unwrap(call, &py_pool_class, pool);
    if (!py_given(allocator)) return;
    if (!PyCallable_Check(allocator)) py_reject(call, allocator, "callable");
    claret_allocator *functions = py_scratch(call, 1, sizeof *functions);
    if (!functions) return;
    *functions = (claret_allocator){sizeof *functions, call_allocator, return_to_allocator,
                                    py_decref_on_any_thread,
                                    py_hold_object(call, Py_BuildValue("(O{})", allocator))};
    options->allocator = functions;
}

void py_queue_opened(const claret_queue_options *options)
{
    if (options->allocator) Py_INCREF((PyObject *)options->allocator->user);
}

PY_DEFINE(from_handle, "cls, handle, /, *, pool=None, allocator=None",
          "A queue for a cl_command_queue, as an integer, or for another Queue's.")
{
    claret_queue_options options = {.size = sizeof options};
    py_queue_memory(call, &options, ARG(2), ARG(3));
    claret_queue *queue;
    bool is_queue = PyObject_TypeCheck(ARG(1), py.queue);
    if (is_queue && !options.pool && !options.allocator) {
        queue = claret_queue_retain(py_queue(call, ARG(1)));
    } else {
        cl_command_queue raw =
            is_queue ? claret_queue_cl(((py_handle *)ARG(1))->handle) : py_raw_handle(call, ARG(1));
        if (!PY_RUN(call, claret_queue_wrap(&queue, raw, &options))) return NULL;
        py_queue_opened(&options);
    }
    py_handle *self = queue ? py_new_instance((PyTypeObject *)ARG(0)) : NULL;
    if (self)
        self->handle = queue;
    else
        claret_queue_release(queue);
    return (PyObject *)self;
}

#define GETTER(name, value)                                                                        \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        py_call own, *call = &own;                                                                 \
        py_begin(call);                                                                            \
        claret_queue *x = py_queue(call, self);                                                    \
        return py_end(call, x ? (value) : NULL);                                                   \
    }

GETTER(context, py_wrap(call, &py_context_class, claret_queue_context(x)))
GETTER(pool, py_wrap(call, &py_pool_class, claret_queue_pool(x)))
GETTER(handle, PyLong_FromVoidPtr(claret_queue_cl(x)))
GETTER(profiled, PyBool_FromLong(claret_queue_is_profiled(x)))
GETTER(out_of_order, PyBool_FromLong(claret_queue_is_out_of_order(x)))

bool py_init_queue_memory(void)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(context, "Its context."),
        PY_PROPERTY(pool, "The pool under its arrays; None with an allocator."),
        PY_PROPERTY(handle, "The cl_command_queue."),
        PY_PROPERTY(profiled, "Whether it times its commands."),
        PY_PROPERTY(out_of_order, "Whether commands that share no memory may overlap."),
        {0},
    };
    return py_add_properties(py.queue, properties) &&
           py_add_class_method(py.queue, &from_handle_def);
}
