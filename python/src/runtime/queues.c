/* The Queue class, and the choice of a default queue for a call that names none. */
#include "runtime/queues.h"

#include "runtime/handles.h"

PyTypeObject *py_queue_type;
py_queue_hook_table py_queue_hooks;

typedef struct queue_link {
    claret_queue *queue;
    struct queue_link *next;
} queue_link;

static queue_link *shared;                /* one for each device that has been named */
static _Thread_local queue_link *entered; /* by `with`, innermost first */
static claret_queue *process_default;

static claret_queue *handle_of(PyObject *object)
{
    return ((py_handle *)object)->handle;
}

static PyObject *queue_object(PyTypeObject *type, claret_queue *queue)
{
    py_handle *self = py_new_instance(type);
    if (self) self->handle = claret_queue_retain(queue);
    return (PyObject *)self;
}

PyObject *py_from_queue(claret_queue *queue)
{
    return queue_object(py_queue_type, queue);
}

static void release_queue(void *queue)
{
    claret_queue_release(queue);
}

static claret_queue *open_queue(py_call *call, const claret_queue_options *options)
{
    claret_queue *queue;
    return PY_RUN(call, claret_queue_open(&queue, options)) ? py_hold(call, release_queue, queue)
                                                            : NULL;
}

static bool push(py_call *call, queue_link **list, claret_queue *queue)
{
    queue_link *link = PyMem_Malloc(sizeof *link);
    if (!link) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    *link = (queue_link){claret_queue_retain(queue), *list};
    *list = link;
    return true;
}

static claret_queue *find_shared(const claret_device *device)
{
    for (queue_link *link = shared; link; link = link->next)
        if (claret_queue_device(link->queue) == device) return link->queue;
    return NULL;
}

static claret_queue *shared_queue(py_call *call, const claret_device *device)
{
    if (!find_shared(device)) {
        claret_queue *queue =
            open_queue(call, CLARET_OPTIONS(claret_queue_options, .device_handle = device));
        /* Another thread may have been first. */
        if (queue && !find_shared(device)) push(call, &shared, queue);
    }
    return find_shared(device);
}

/* The default queue stands for its device, so that device=x.device keeps arrays together. */
claret_queue *py_find_queue(const claret_device *device)
{
    claret_queue *current = entered ? entered->queue : process_default;
    return current && claret_queue_device(current) == device ? current : find_shared(device);
}

static claret_queue *queue_for(py_call *call, const claret_device *device)
{
    if (call->failed) return NULL;
    claret_queue *found = py_find_queue(device);
    return found ? found : shared_queue(call, device);
}

static claret_queue *default_queue(py_call *call)
{
    if (entered) return entered->queue;
    const claret_device *device;
    if (!process_default && PY_RUN(call, claret_device_find(&device, NULL))) {
        claret_queue *queue = shared_queue(call, device);
        if (!process_default) process_default = claret_queue_retain(queue);
    }
    return process_default;
}

claret_queue *py_use_queue(py_call *call, claret_queue *queue)
{
    if (!queue) return NULL;
    return call->queue = py_hold(call, release_queue, claret_queue_retain(queue));
}

claret_queue *py_use_default_queue(py_call *call)
{
    return py_use_queue(call, default_queue(call));
}

claret_queue *py_call_queue(py_call *call)
{
    if (call->failed) return NULL;
    if (call->queue) return call->queue;
    claret_queue *queue = py_queue_hooks.queue_of_arguments(call);
    return py_use_queue(call, queue ? queue : default_queue(call));
}

claret_queue *py_queue(py_call *call, PyObject *object)
{
    if (call->failed || !py_given(object)) return py_call_queue(call);
    if (PyObject_TypeCheck(object, py_queue_type)) return py_use_queue(call, handle_of(object));
    return py_use_queue(call, queue_for(call, py_device(call, object)));
}

/* The queue now owns a reference to its allocator, and drops it when it closes. */
static void keep_allocator(const claret_queue_options *options)
{
    if (options->allocator) Py_INCREF((PyObject *)options->allocator->user);
}

static void *raw_handle_of(py_call *call, const claret_queue *queue)
{
    void *raw = NULL;
    /* This submits the pending work, which may have to be compiled. */
    (void)PY_RUN(call, (raw = claret_queue_cl(queue), CLARET_OK));
    return raw;
}

#define PARAMETERS                                                                                 \
    "device=None, *, profile=False, out_of_order=False, context=None, pool=None, allocator=None"

PY_CONSTRUCTOR(Queue, PARAMETERS)
{
    claret_queue_options options = {.size = sizeof options};
    if (py_given(ARG(4))) options.context = py_context(call, ARG(4));
    py_queue_hooks.read_memory_options(call, &options, ARG(5), ARG(6));
    if (py_given(ARG(1)) || (!options.context && !options.pool))
        options.device_handle = py_device(call, ARG(1));
    options.profile = py_flag(call, ARG(2), false);
    options.out_of_order = py_flag(call, ARG(3), false);
    claret_queue *queue = open_queue(call, &options);
    if (queue) keep_allocator(&options);
    return queue ? queue_object((PyTypeObject *)ARG(0), queue) : NULL;
}

PY_DEFINE(from_handle, "cls, handle, /, *, pool=None, allocator=None",
          "A Queue for `handle`, which is OpenCL's `cl_command_queue` or another Queue.")
{
    claret_queue_options options = {.size = sizeof options};
    py_queue_hooks.read_memory_options(call, &options, ARG(2), ARG(3));
    claret_queue *queue;
    bool is_queue = PyObject_TypeCheck(ARG(1), py_queue_type);
    if (is_queue && !options.pool && !options.allocator) {
        queue = claret_queue_retain(py_queue(call, ARG(1)));
    } else {
        options.base = is_queue ? handle_of(ARG(1)) : NULL;
        cl_command_queue raw = is_queue ? NULL : py_raw_handle(call, ARG(1));
        if (!PY_RUN(call, is_queue ? claret_queue_open(&queue, &options)
                                   : claret_queue_wrap(&queue, raw, &options)))
            return NULL;
        keep_allocator(&options);
    }
    py_handle *self = queue ? py_new_instance((PyTypeObject *)ARG(0)) : NULL;
    if (self)
        self->handle = queue;
    else
        claret_queue_release(queue);
    return (PyObject *)self;
}

static void destroy(PyObject *self)
{
    claret_queue_release(handle_of(self));
    py_free_instance(self);
}

PY_DEFINE(flush, "self, /", "Starts the queued work without waiting for it.")
{
    return PY_NONE_IF(PY_RUN(call, claret_queue_flush(handle_of(ARG(0)))));
}

PY_DEFINE(finish, "self, /", "Waits for the queued work, and raises its failure.")
{
    return PY_NONE_IF(PY_RUN(call, claret_queue_finish(handle_of(ARG(0)))));
}

PY_DEFINE(__enter__, "self, /", "Makes this the thread's default queue within the block.")
{
    return push(call, &entered, handle_of(ARG(0))) ? Py_NewRef(ARG(0)) : NULL;
}

PY_DEFINE(__exit__, "self, /, *exception", "")
{
    /* Generators and tasks that share a thread may leave their blocks in any order. */
    queue_link **place = &entered;
    while (*place && (*place)->queue != handle_of(ARG(0)))
        place = &(*place)->next;
    queue_link *link = *place;
    if (!link) return py_fail(call, PyExc_RuntimeError, "this thread has not entered the queue");
    *place = link->next;
    claret_queue_release(link->queue);
    PyMem_Free(link);
    Py_RETURN_NONE;
}

PY_DEFINE(get_queue, "device=None", "The default Queue, or the one that stands for `device`.")
{
    claret_queue *queue = py_queue(call, ARG(0));
    return queue ? py_from_queue(queue) : NULL;
}

PY_DEFINE(set_default_queue, "device, /",
          "Makes `device` the place of every thread's new arrays, outside `with queue:`.\n\n"
          "None restores the first choice: the device that `CLARET_DEVICE` names, or the best.")
{
    claret_queue *queue = py_given(ARG(0)) ? py_queue(call, ARG(0)) : NULL, *old = process_default;
    if (call->failed) return NULL;
    process_default = claret_queue_retain(queue);
    claret_queue_release(old);
    Py_RETURN_NONE;
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return py_from_device(claret_queue_device(handle_of(self)));
}

static claret_queue_stats read_stats(py_call *call, const claret_queue *queue)
{
    claret_queue_stats stats = {.size = sizeof stats};
    (void)PY_RUN(call, claret_queue_get_stats(&stats, queue));
    return stats;
}

static int set_defers(PyObject *self, PyObject *value, void *Py_UNUSED(closure))
{
    py_call call;
    py_begin(&call);
    if (!value) py_fail(&call, PyExc_AttributeError, "cannot delete defers");
    bool defers = py_flag(&call, value, false);
    bool done = PY_RUN(&call, claret_queue_set_defers(handle_of(self), defers));
    py_end(&call, NULL);
    return done ? 0 : -1;
}

PY_DEFINE(explain, "self, /",
          "Describes the kernels that the pending work would become, and why it is cut there.")
{
    char *text;
    if (!PY_RUN(call, claret_queue_explain(&text, handle_of(ARG(0))))) return NULL;
    return py_hold(call, claret_free, text) ? PyUnicode_FromString(text) : NULL;
}

PY_QUEUE_GETTER(kernel_count, PyLong_FromUnsignedLongLong(read_stats(call, x).kernels))
PY_QUEUE_GETTER(command_count, PyLong_FromUnsignedLongLong(read_stats(call, x).commands))
PY_QUEUE_GETTER(byte_count, PyLong_FromUnsignedLongLong(read_stats(call, x).bytes))
PY_QUEUE_GETTER(defers, PyBool_FromLong(claret_queue_defers(x)))
PY_QUEUE_GETTER(context, py_wrap(call, &py_context_class, claret_queue_context(x)))
PY_QUEUE_GETTER(handle, PyLong_FromVoidPtr(raw_handle_of(call, x)))
PY_QUEUE_GETTER(_handle_to_query, PyLong_FromVoidPtr(claret_queue_cl_to_query(x)))
PY_QUEUE_GETTER(profiled, PyBool_FromLong(claret_queue_is_profiled(x)))
PY_QUEUE_GETTER(out_of_order, PyBool_FromLong(claret_queue_is_out_of_order(x)))

static PyObject *represent(PyObject *self)
{
    return PyUnicode_FromFormat("<claret.Queue %p on %s>", handle_of(self),
                                claret_device_describe(claret_queue_device(handle_of(self)))->name);
}

PY_PART(queues)
{
    static PyGetSetDef properties[] = {
        {"device", get_device, NULL, "The Device on which its work runs.", NULL},
        PY_PROPERTY(kernel_count, "The number of kernels that it has launched so far."),
        PY_PROPERTY(command_count, "The number of kernels, transfers and fills so far."),
        PY_PROPERTY(byte_count,
                    "Bytes that the library's kernels and copies have read and written."),
        {"defers", get_defers, set_defers, "Whether it puts work off, to fuse it.", NULL},
        PY_PROPERTY(context, "The Context that owns its memory and programs."),
        PY_PROPERTY(handle,
                    "OpenCL's `cl_command_queue`. Asking for it ends the deferring of work."),
        PY_PROPERTY(_handle_to_query, "The cl_command_queue, on which nothing may be enqueued."),
        PY_PROPERTY(profiled, "Whether it times its commands."),
        PY_PROPERTY(out_of_order, "Whether commands that share no memory may overlap."),
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "Queue(" PARAMETERS ")\n"
         "--\n\n"
         "Runs work on one device. Operations on arrays stay in order, across queues too.\n\n"
         "    with claret.Queue(\"cpu\"):  # this thread's new arrays go here\n"
         "        x = claret.ones(1000)\n\n"
         "`device` is a Device, an index, or a spec such as 'gpu'. With `profile` the\n"
         "queue times its commands, for a Profile. With `out_of_order`, commands that\n"
         "share no memory may overlap. It is in the device's shared context, or in\n"
         "`context`. Its arrays come from that context's pool, from `pool`, or from\n"
         "`allocator(nbytes, queue)`, which returns a Buffer."},
        {Py_tp_new, Queue_new},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, represent},
        {Py_tp_richcompare, py_handle_compare},
        {Py_tp_hash, py_handle_hash},
        {Py_tp_getset, properties},
        {0},
    };
    py_queue_type = py_add_type(&(PyType_Spec){"claret.Queue", sizeof(py_handle), 0,
                                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
    return py_queue_type && py_add_class_method(py_queue_type, &from_handle_def) &&
           PY_METHODS(py_queue_type, &explain_def, &flush_def, &finish_def, &__enter___def,
                      &__exit___def) &&
           PY_FUNCTIONS(&get_queue_def, &set_default_queue_def);
}
