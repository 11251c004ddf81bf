/* Keeps the list of locks that threads hold on tables, workspaces and plans, and makes a thread
 * wait for another's. */
#include "sim/object_locks.h"

#include "core/callbacks.h"
#include "sim/tables.h"

#include <pthread.h>
#include <time.h>

/* A lock lives on the heap, since a daemon thread loses its stack at exit without unlocking. */
typedef struct py_object_lock {
    const claret_context *context;
    const claret_table *table; /* NULL for all */
    unsigned long thread;
    bool is_suspended;
    uint64_t long_waits; /* how often its thread was seen waiting for the device */
    struct py_object_lock *next;
} object_lock;

static object_lock *locks; /* the latest first */

static const object_lock *rival_of(const object_lock *wanted, bool on_own_thread)
{
    for (const object_lock *lock = locks; lock; lock = lock->next)
        if (lock->context == wanted->context && !lock->is_suspended &&
            (lock->thread == wanted->thread) == on_own_thread &&
            (!lock->table || !wanted->table || lock->table == wanted->table))
            return lock;
    return NULL;
}

static void let_others_run(void)
{
    PyThreadState *thread = PyEval_SaveThread();
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    PyEval_RestoreThread(thread);
}

static void remove_lock(void *lock)
{
    object_lock **link = &locks;
    while (*link != lock)
        link = &(*link)->next;
    *link = (*link)->next;
    free(lock);
}

static const claret_table *only_table(py_call *call)
{
    if (!call->count || !py_is(&py_table_class, ARG(0))) return NULL;
    for (size_t i = 1; i < call->count; i++)
        if (ARG(i) && py_is(&py_table_class, ARG(i))) return NULL;
    return ((py_counted *)ARG(0))->handle;
}

/* A queue's host function gives up when the holder is waiting for the device, since that wait may
 * be for the function itself. */
static bool wait_for_lock(py_call *call, const object_lock *wanted)
{
    const object_lock *rival = rival_of(wanted, false);
    for (uint64_t seen = rival ? rival->long_waits : 0; rival; rival = rival_of(wanted, false)) {
        if (!Py_IsInitialized())
            return py_fail(call, PyExc_RuntimeError,
                           "another thread was using this when Python began to exit");
        if (py_in_host_function && rival->long_waits > seen)
            return py_fail(call, PyExc_RuntimeError,
                           "a queue's host function cannot wait for a table, workspace or plan "
                           "that another thread is using while it waits for the device");
        let_others_run();
        if (PyErr_CheckSignals() < 0) return py_no_error(call);
    }
    return true;
}

bool py_lock_objects(py_call *call, bool changes)
{
    if (call->failed) return false;
    object_lock wanted = {claret_queue_context(call->queue), only_table(call),
                          PyThread_get_thread_ident(), .next = NULL};
    if (!wait_for_lock(call, &wanted)) return false;
    if (changes && rival_of(&wanted, true))
        return py_fail(call, PyExc_RuntimeError,
                       "tables, workspaces and plans cannot change within a call on one of them");
    object_lock *lock = malloc(sizeof *lock);
    if (!lock) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    wanted.next = locks;
    *(locks = lock) = wanted;
    return py_hold(call, remove_lock, lock);
}

object_lock *py_suspend_lock(void)
{
    object_lock *lock = locks;
    while (lock->thread != PyThread_get_thread_ident())
        lock = lock->next;
    lock->is_suspended = true;
    return lock;
}

void py_resume_lock(object_lock *lock)
{
    while (rival_of(lock, false))
        let_others_run();
    lock->is_suspended = false;
}

static void note_long_wait(void)
{
    for (object_lock *lock = locks; lock; lock = lock->next)
        lock->long_waits += lock->thread == PyThread_get_thread_ident();
}

/* A forked child has none of its parent's other threads. */
static void forget_locks_of_others(void)
{
    for (object_lock **link = &locks; *link;)
        if ((*link)->thread == PyThread_get_thread_ident())
            link = &(*link)->next;
        else
            *link = (*link)->next;
}

PY_PART(object_locks)
{
    py_hooks.during_wait = note_long_wait;
    pthread_atfork(NULL, NULL, forget_locks_of_others);
    return true;
}
