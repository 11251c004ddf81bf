/* Queue.call, which queues a Python callable as a command, and shows it Arrays as NumPy's. */
#include "array/array.h"
#include "core/callbacks.h"
#include "memory/host_memory.h"

typedef struct queued_callable {
    PyObject *partial;
    bool copy;
    size_t reads, count;
    claret_array *arrays[];
} queued_callable;

static PyObject *lend_array(py_call *call, PyObject **lender, const queued_callable *host,
                            size_t index, void *data)
{
    const claret_array *array = host->arrays[index];
    py_loan loan = {.info = {data, claret_array_dtype(array), claret_array_shape(array),
                             claret_array_strides(array), index >= host->reads},
                    .buffer = claret_array_buffer(array),
                    .copy = host->copy};
    PyObject *view = py_hold_object(call, py_lend(lender, &loan));
    return Py_XNewRef(view);
}

static claret_status run_callable(void *const *data, void *user)
{
    const queued_callable *host = user;
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return claret_error_set(CLARET_ERROR_CALLER, "Python is exiting");
    py_call call;
    py_begin(&call);
    PyObject *views = py_hold_object(&call, PyTuple_New((Py_ssize_t)host->count));
    PyObject **lenders = py_scratch(&call, host->count, sizeof *lenders);
    for (size_t i = 0; i < host->count && !call.failed; i++)
        PyTuple_SetItem(views, (Py_ssize_t)i, lend_array(&call, &lenders[i], host, i, data[i]));
    py_in_host_function = true;
    if (!call.failed) py_hold_object(&call, py_call_partial(host->partial, views));
    py_in_host_function = false;
    for (size_t i = 0; lenders && i < host->count && lenders[i]; i++) {
        py_take_back(lenders[i]);
        Py_DECREF(lenders[i]);
    }
    py_end(&call, NULL);
    claret_status status = call.failed ? py_take_error() : CLARET_OK;
    py_leave_python(&scope);
    return status;
}

static void free_callable(void *user)
{
    queued_callable *host = user;
    for (size_t i = 0; i < host->count; i++)
        claret_array_release(host->arrays[i]);
    py_decref_on_any_thread(host->partial);
    free(host);
}

static py_list array_list(py_call *call, PyObject *const *object)
{
    return *object && py_is_array(*object) ? (py_list){1, object} : py_items(call, *object);
}

static queued_callable *new_callable(py_call *call, PyObject *partial, py_list reads,
                                     py_list writes)
{
    if (call->failed) return NULL;
    size_t count = reads.count + writes.count;
    queued_callable *host = calloc(1, sizeof *host + count * sizeof *host->arrays);
    if (!host) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    *host =
        (queued_callable){Py_NewRef(partial), !py_maps_in_place(call->queue), reads.count, count};
    for (size_t i = 0; i < count; i++) {
        PyObject *item = i < reads.count ? reads.items[i] : writes.items[i - reads.count];
        host->arrays[i] = claret_array_retain(py_array_handle(call, item));
    }
    return host;
}

static const char *name_of(py_call *call, PyObject *function)
{
    if (call->failed) return NULL;
    PyObject *name = PyObject_GetAttrString(function, "__name__");
    if (!name) PyErr_Clear();
    return name && py_hold_object(call, name) && PyUnicode_Check(name) ? py_text(call, name, NULL)
                                                                       : NULL;
}

PY_DEFINE(call, "self, function, /, *args, reads=(), writes=(), after=None, **kwargs",
          "Queues a Python function, to run in its turn among the queue's commands.\n\n"
          "`function` is called on another thread, with the Arrays in `reads` and then those in\n"
          "`writes` as NumPy's arrays, followed by `args` and `kwargs`. It also waits for the\n"
          "events in `after`. The result is its Event.")
{
    claret_queue *queue = py_queue(call, ARG(0));
    py_command command;
    py_command_read(call, &command, ARG(4), Py_True, NULL);
    const char *name = name_of(call, ARG(1));
    py_list reads = array_list(call, &ARG(2)), writes = array_list(call, &ARG(3));
    queued_callable *host = new_callable(call, py_partial(call, ARG(1)), reads, writes);
    if (!host) return NULL;
    claret_host_options options = {.size = sizeof options,
                                   .after = command.options.after,
                                   .event = &command.event,
                                   .name = name,
                                   .reads = {reads.count, host->arrays},
                                   .writes = {writes.count, host->arrays + reads.count},
                                   .free_user = free_callable};
    if (!PY_RUN(call, claret_queue_call(queue, run_callable, host, &options))) free_callable(host);
    return py_command_result(call, &command);
}

PY_PART(host_functions)
{
    return PY_METHODS(py_queue_type, &call_def);
}
