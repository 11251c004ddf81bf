/* The Context class, and the conversion of a context= argument. */
#include "runtime/handles.h"

PY_WRAPPER(context)
PY_CLASS(context, .name = "claret.Context", .wanted = "a Context", .wrap = wrap_context);

claret_context *py_context(py_call *call, PyObject *object)
{
    if (object && py_is(&py_context_class, object))
        return py_unwrap(call, &py_context_class, object);
    claret_queue *queue = py_queue(call, object);
    return queue ? claret_queue_context(queue) : NULL;
}

claret_queue *py_queue_in(py_call *call, claret_context *context, PyObject *given)
{
    if (call->failed) return NULL;
    if (py_given(given)) return py_queue(call, given);
    /* Opening the device's own queue would make a second context, which is slow on a GPU. */
    if (!call->queue) py_use_queue(call, py_find_queue(claret_context_device(context, 0)));
    if (call->queue && claret_queue_context(call->queue) == context) return call->queue;
    claret_queue_options options = {sizeof options, .context = context};
    claret_queue *opened;
    if (!PY_RUN(call, claret_queue_open(&opened, &options))) return NULL;
    claret_queue *queue = py_use_queue(call, opened);
    claret_queue_release(opened);
    return queue;
}

PY_CONSTRUCTOR(Context, "devices=None")
{
    bool is_many = ARG(1) && (PyList_Check(ARG(1)) || PyTuple_Check(ARG(1)));
    py_list list = is_many ? py_items(call, ARG(1)) : (py_list){1, &ARG(1)};
    const claret_device **devices = py_scratch(call, list.count, sizeof *devices);
    for (size_t i = 0; devices && i < list.count; i++)
        devices[i] = py_device(call, list.items[i]);
    claret_context *context;
    if (!PY_RUN(call, claret_context_create(&context, devices, list.count))) return NULL;
    call->queue = NULL; /* of another context */
    return py_adopt(call, &py_context_class, ARG(0), context);
}

static PyObject *device_at(const void *context, size_t index)
{
    return py_from_device(claret_context_device(context, index));
}

PY_GETTER(devices, context, py_tuple_of(claret_context_device_count(x), device_at, x))
PY_GETTER(handle, context, PyLong_FromVoidPtr(claret_context_cl(x)))

PY_PART(contexts)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(devices, "The devices that share its memory, as a tuple."),
        PY_PROPERTY(handle, "OpenCL's `cl_context`, as an integer."),
        {0},
    };
    return py_add_class(
        &py_context_class,
        PY_SLOTS({Py_tp_doc,
                  "Context(devices=None)\n"
                  "--\n\n"
                  "An OpenCL context, which owns memory and programs, over one or several\n"
                  "`devices`.\n\n"
                  "Each device has a shared context already. This makes one apart from that."},
                 {Py_tp_new, Context_new}, {Py_tp_getset, properties}));
}
