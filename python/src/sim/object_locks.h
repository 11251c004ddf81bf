/* Tables, workspaces and plans are for one thread at a time, and calls release the GIL. So a call
 * first claims what it uses, and other threads wait their turn. Claims are guarded by the GIL. */
#ifndef PY_CLAIMS_H
#define PY_CLAIMS_H

#include "kernel/arguments.h"

extern py_class py_table_class, py_workspace_class, py_pattern_class;

/* Until the call ends: its table if it is a method with just that one, and otherwise all in the
 * context of its queue. Code that runs within a claimed call, such as a signal handler, may look
 * but not change anything. */
bool py_lock_objects(py_call *call, bool changes);
#define PY_CHANGE(call, expression) (py_lock_objects(call, true) && PY_RUN(call, expression))
#define PY_LOOK(call, expression) (py_lock_objects(call, false) && PY_RUN(call, expression))

/* Around a plan's host function, between whose steps anything may change. */
struct py_object_lock *py_suspend_lock(void);
void py_resume_lock(struct py_object_lock *lock);

/* A queue's host function gives up on a claim whose holder is waiting for the device, since that
 * wait may be for the function. */
extern _Thread_local bool py_in_host_function;
void py_note_long_wait(void);
/* In a forked child. */
void py_forget_claims_of_others(void);

/* ---- tables.c ---- */

/* From a dict, or None. Host data is copied to the call's queue. */
claret_args py_named_operands(py_call *call, PyObject *dict);
/* An Array, a number or bytes. */
PyObject *py_from_value(py_call *call, claret_value value);

#endif
