/* Running Python code when the library calls back, which may be on any thread and at any time. */
#ifndef PY_CORE_CALLBACKS_H
#define PY_CORE_CALLBACKS_H

#include "core/call.h"

typedef struct py_callback_scope {
    PyGILState_STATE gil;
    py_call *recording;
    PyObject *type, *value, *traceback; /* the exception that was being raised */
} py_callback_scope;

/* Takes the GIL on any thread. Gives false once the interpreter is exiting, and then the caller
 * must not touch Python. */
bool py_enter_python(py_callback_scope *scope);
/* Releases the GIL again. An exception that is still set stays set, so that the call which this
 * thread is in raises it. */
void py_leave_python(py_callback_scope *scope);
void py_decref_on_any_thread(void *object);

/* While this is set, the thread's waits run no signal handlers, and a signal stays pending. */
extern _Thread_local bool py_defers_signals;
/* This is set while the thread runs a queue's host function, for which later commands wait. */
extern _Thread_local bool py_in_host_function;

/* Gives the status for an exception, and makes its text the library's error message. */
claret_status py_status_of(PyObject *exception);
/* Does the same for the exception that is set, and clears it. */
claret_status py_take_error(void);

/* Binds a callable to the call's *args and **kwargs, as functools.partial does. The result is the
 * tuple (function, args, kwargs), which the call holds. */
PyObject *py_partial(py_call *call, PyObject *function);
/* Calls such a tuple, with the items of the tuple `first` before its own arguments. */
PyObject *py_call_partial(PyObject *partial, PyObject *first);

#endif
