/* Lets the library call back into Python safely: from its own threads, during waits, when memory
 * is short, and while the interpreter exits. */
#include "core/callbacks.h"

#include "core/convert.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { PATIENCE_AT_EXIT_MS = 2000 };

static atomic_int running_callbacks;
static atomic_bool closed;
static _Thread_local bool is_closer;
_Thread_local bool py_defers_signals, py_in_host_function;

/* The thread that is exiting may still run other exit handlers, which may use an allocator. */
bool py_enter_python(py_callback_scope *scope)
{
    running_callbacks++;
    if (closed && !(is_closer && Py_IsInitialized())) {
        running_callbacks--;
        return false;
    }
    scope->gil = PyGILState_Ensure();
    scope->recording = py_recording; /* Calls from within the callback must not release its GIL. */
    py_recording = NULL;
    PyErr_Fetch(&scope->type, &scope->value, &scope->traceback);
    return true;
}

void py_leave_python(py_callback_scope *scope)
{
    if (scope->type) PyErr_Restore(scope->type, scope->value, scope->traceback);
    py_recording = scope->recording;
    PyGILState_Release(scope->gil);
    running_callbacks--;
}

void py_decref_on_any_thread(void *object)
{
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return;
    Py_DECREF(object);
    py_leave_python(&scope);
}

static bool has_signal_raised(void *Py_UNUSED(user))
{
    py_callback_scope scope;
    if (py_defers_signals || !py_enter_python(&scope)) return false;
    py_hooks.during_wait();
    bool raised = PyErr_CheckSignals() < 0;
    py_leave_python(&scope);
    return raised;
}

/* The collector does not know how much memory an array stands for. */
static void collect_garbage(void *Py_UNUSED(user))
{
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return;
    bool was_enabled = PyGC_Enable(); /* or it would do nothing */
    PyGC_Collect();
    if (!was_enabled) PyGC_Disable();
    py_leave_python(&scope);
}

PY_DEFINE(_close_to_callbacks, "", "Lets no more callbacks start, and gives the others some time.")
{
    (void)call;
    claret_prepare_exit();
    closed = is_closer = true;
    PyThreadState *thread = PyEval_SaveThread();
    for (int waited = 0; running_callbacks > 0 && waited < PATIENCE_AT_EXIT_MS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static void forget_other_threads(void)
{
    running_callbacks = 0;
}

static claret_status status_for(PyObject *exception)
{
    const struct {
        PyObject *type;
        claret_status status;
    } known[] = {
        {py.linalg_error, CLARET_ERROR_LINALG}, /* before ValueError, of which it is a kind */
        {PyExc_IndexError, CLARET_ERROR_INDEX},   {PyExc_ValueError, CLARET_ERROR_VALUE},
        {PyExc_TypeError, CLARET_ERROR_TYPE},     {PyExc_OverflowError, CLARET_ERROR_OVERFLOW},
        {PyExc_MemoryError, CLARET_ERROR_MEMORY}, {PyExc_OSError, CLARET_ERROR_IO},
    };
    for (size_t i = 0; i < PY_COUNT(known); i++)
        if (PyErr_GivenExceptionMatches(exception, known[i].type)) return known[i].status;
    return CLARET_ERROR_CALLER;
}

claret_status py_status_of(PyObject *exception)
{
    PyObject *text = py_call_python("claret._arguments", "describe_error", "(O)", exception);
    if (!text) PyErr_Clear();
    claret_status status =
        claret_error_set(status_for(exception), text ? PyBytes_AsString(text) : "an exception");
    Py_XDECREF(text);
    return status;
}

claret_status py_take_error(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback) PyException_SetTraceback(value, traceback);
    claret_status status = py_status_of(value);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return status;
}

PyObject *py_partial(py_call *call, PyObject *function)
{
    if (!PyCallable_Check(function)) py_reject(call, function, "callable");
    PyObject *named = py_keywords(call);
    if (!named) return NULL;
    PyObject *rest = py_from_objects(call->rest.items, call->rest.count);
    return py_hold_object(call, Py_BuildValue("(ONO)", function, rest, named));
}

PyObject *py_call_partial(PyObject *partial, PyObject *first)
{
    PyObject *all = first ? PySequence_Concat(first, PyTuple_GetItem(partial, 1)) : NULL;
    PyObject *result =
        all ? PyObject_Call(PyTuple_GetItem(partial, 0), all, PyTuple_GetItem(partial, 2)) : NULL;
    Py_XDECREF(all);
    return result;
}

PY_PART(callbacks)
{
    if (!PY_FUNCTIONS(&_close_to_callbacks_def)) return false;
    PyObject *registered = py_call_python("atexit", "register", "(N)",
                                          PyObject_GetAttrString(py.module, "_close_to_callbacks"));
    Py_XDECREF(registered);
    pthread_atfork(NULL, NULL, forget_other_threads);
    claret_set_shortage_handler(collect_garbage, NULL);
    claret_set_slow_call_handler(py_release_gil_of_recording);
    claret_set_interrupt_check(has_signal_raised, NULL);
    return registered;
}
