/* The arguments after=, event= and wait= that commands share, and the Events that they return. */
#ifndef PY_RUNTIME_EVENTS_H
#define PY_RUNTIME_EVENTS_H

#include "runtime/handles.h"

PY_SHARED py_class py_event_class;

/* Converts an Event, or an iterable of them. */
claret_events py_events(py_call *call, PyObject *object);

typedef struct py_command {
    claret_command_options options;
    claret_transfer_options transfer; /* the same, for a call with host memory */
    claret_event *event;
} py_command;

/* Fills in the options from the arguments `after`, `event` and `wait`, any of which may be NULL. */
void py_command_read(py_call *call, py_command *command, PyObject *after, PyObject *event,
                     PyObject *wait);
/* Gives what the command returns to Python: its Event if one was made, or else None. */
PyObject *py_command_result(py_call *call, py_command *command);
/* Does the same for a transfer. One that did not wait keeps `host` alive until it ends. */
PyObject *py_transfer_result(py_call *call, py_command *command, PyObject *host);

#endif
