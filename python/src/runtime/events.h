/* Commands' wait lists and events, and Python code that the library calls back. */
#ifndef PY_COMMANDS_H
#define PY_COMMANDS_H

#include "runtime/handles.h"

/* ---- events.c ---- */

/* From an Event or an iterable of them. */
claret_events py_events(py_call *call, PyObject *object);

typedef struct py_command {
    claret_command_options options;
    claret_transfer_options transfer; /* the same, for a call with host memory */
    claret_event *event;
} py_command;

/* From the arguments `after`, `event` and `wait`, any of which may be NULL. */
void py_command_read(py_call *call, py_command *command, PyObject *after, PyObject *event,
                     PyObject *wait);
/* After the call into the library: the Event if one was made, None, or NULL after a failure. */
PyObject *py_command_result(py_call *call, py_command *command);
/* The same, and a transfer that did not wait keeps `host` alive until it ends. */
PyObject *py_transfer_result(py_call *call, py_command *command, PyObject *host);

/* ---- reentry.c ---- */

typedef struct py_callback_scope {
    PyGILState_STATE gil;
    PyObject *type, *value, *traceback; /* the exception that was being raised */
} py_callback_scope;

/* Takes the GIL on any thread. False once the interpreter is exiting; then touch nothing. */
bool py_enter_python(py_callback_scope *scope);
/* An exception that is still set stays so, for the call that this thread is in. */
void py_leave_python(py_callback_scope *scope);
/* Py_DECREF from any thread. */
void py_decref_on_any_thread(void *object);
/* While set, this thread's waits run no signal handlers, and a signal stays pending. */
extern _Thread_local bool py_defers_signals;
/* The status and the library's message for an exception. */
claret_status py_status_of(PyObject *exception);
/* The same for the exception that is set, which is cleared. */
claret_status py_take_error(void);

/* A callable with the call's *args and **kwargs, until the call ends. */
PyObject *py_partial(py_call *call, PyObject *function);
/* Calls it with `first`, a tuple, before its own arguments. */
PyObject *py_call_partial(PyObject *partial, PyObject *first);

/* ---- host_memory.c ---- */

/* A memoryview of plain data, which pins the object's memory; `flags` are PyObject_GetBuffer's. */
const Py_buffer *py_host_view(py_call *call, PyObject **keeper, PyObject *object, int flags);

typedef struct py_loan {
    claret_mapping_info info;
    claret_mapping *mapping; /* these two may be NULL, and are kept alive */
    claret_buffer *buffer;
    bool copy; /* lend a copy, which stays valid whatever becomes of the memory */
} py_loan;

/* Whether mapped memory of a buffer stays where it is after the mapping has ended. */
bool py_maps_in_place(const claret_queue *queue);
/* A NumPy array of the memory. `out` receives a new reference to its lender. */
PyObject *py_lend(PyObject **out, const py_loan *loan);
/* Writes a copy back, once. The lender's last reference does so too. */
void py_take_back(PyObject *object);

/* ---- mappings.c ---- */

/* Takes over the mapping. `buffer` is NULL for an image; `copy` is map()'s argument. */
PyObject *py_from_mapping(py_call *call, claret_mapping *mapping, claret_buffer *buffer,
                          py_command *command, PyObject *copy);

#endif
