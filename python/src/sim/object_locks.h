/* Locks on tables, workspaces and plans. The library allows one thread at a time in these, and
 * calls release the GIL. So a call first locks what it uses, and other threads wait their turn.
 * The list of locks is itself guarded by the GIL. */
#ifndef PY_SIM_OBJECT_LOCKS_H
#define PY_SIM_OBJECT_LOCKS_H

#include "core/call.h"

/* Locks until the call ends. A method with just one table locks that table, and any other call
 * locks every object in its queue's context. Code that runs within a locked call, such as a signal
 * handler, may look at the objects but not change them. */
bool py_lock_objects(py_call *call, bool changes);
/* These are PY_RUN under the lock. */
#define PY_CHANGE(call, expression) (py_lock_objects(call, true) && PY_RUN(call, expression))
#define PY_LOOK(call, expression) (py_lock_objects(call, false) && PY_RUN(call, expression))

/* These go around a plan's host step, which may use and change any object. */
struct py_object_lock *py_suspend_lock(void);
void py_resume_lock(struct py_object_lock *lock);

#endif
