/* The life of one call from Python: holding resources until it ends, recording its first
 * failure, and releasing the GIL around the library. */
#include "core/call.h"

void py_release_held(py_call *call)
{
    while (call->held_count) {
        const py_held *last = &call->held[--call->held_count];
        last->release(last->thing);
    }
    if (call->held != call->first_held) PyMem_Free(call->held);
}

static bool grow_held(py_call *call)
{
    py_held *larger = PyMem_Calloc(2 * call->held_room, sizeof *larger);
    if (!larger) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    memcpy(larger, call->held, call->held_count * sizeof *larger);
    if (call->held != call->first_held) PyMem_Free(call->held);
    call->held = larger;
    call->held_room *= 2;
    return true;
}

void *py_hold(py_call *call, py_release *release, void *thing)
{
    if (!thing) {
        call->failed = true;
        return NULL;
    }
    if (call->failed || (call->held_count == call->held_room && !grow_held(call))) {
        release(thing);
        return NULL;
    }
    call->held[call->held_count++] = (py_held){release, thing};
    return thing;
}

static void release_object(void *object)
{
    Py_DECREF(object);
}

PyObject *py_hold_object(py_call *call, PyObject *object)
{
    return py_hold(call, release_object, object);
}

static void release_array(void *array)
{
    claret_array_release(array);
}

claret_array *py_hold_array(py_call *call, claret_array *array)
{
    return py_hold(call, release_array, array);
}

void *py_scratch(py_call *call, size_t count, size_t size)
{
    if (call->failed) return NULL;
    size_t left = sizeof call->scratch - call->scratch_used;
    if (count < left && count * size < left) {
        void *memory = memset(call->scratch + call->scratch_used, 0, count * size);
        call->scratch_used += (count * size + 15) / 16 * 16;
        return memory;
    }
    void *memory = PyMem_Calloc(count, size);
    return py_hold(call, PyMem_Free, memory ? memory : PyErr_NoMemory());
}

void *py_fail(py_call *call, PyObject *exception, const char *format, ...)
{
    if (call->failed) return NULL;
    call->failed = true;
    va_list list;
    va_start(list, format);
    PyErr_FormatV(exception, format, list);
    va_end(list);
    return NULL;
}

void *py_reject(py_call *call, PyObject *object, const char *wanted)
{
    if (call->failed) return NULL;
    call->failed = true;
    char what[128] = "an operand";
    if (call->definition) snprintf(what, sizeof what, "%s(): each item", call->definition->name);
    for (size_t i = call->definition ? call->count : 0; i-- > 0;)
        if (call->args[i] == object)
            snprintf(what, sizeof what, "%s(): %s", call->definition->name,
                     PyUnicode_AsUTF8AndSize(call->definition->names[i], NULL));
    return py_wrong_type(what, wanted, object);
}

bool py_no_error(py_call *call)
{
    if (PyErr_Occurred()) call->failed = true;
    return !call->failed;
}

bool py_release_gil(py_call *call)
{
    if (!call->failed) call->thread = PyEval_SaveThread();
    return !call->failed;
}

bool py_restore_gil(py_call *call, claret_status status)
{
    PyEval_RestoreThread(call->thread);
    return py_check(call, status);
}

_Thread_local py_call *py_recording;

void py_release_gil_of_recording(void)
{
    py_call *call = py_recording;
    py_recording = NULL;
    if (!call) return;
    while (call->borrowed_count)
        py_hold_array(call, claret_array_retain(call->borrowed[--call->borrowed_count]));
    call->thread = PyEval_SaveThread();
}
