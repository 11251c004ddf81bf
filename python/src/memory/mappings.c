/* The Mapping class, which map() returns: device memory that the host may use until it is
 * unmapped. */
#include "array/array.h"
#include "memory/buffers.h"
#include "memory/host_memory.h"

typedef struct py_mapping {
    PyObject_HEAD claret_mapping *handle;
    PyObject *lender, *array; /* NULL once unmapped, as is the handle */
    PyObject *event;
    bool is_own_copy; /* The caller asked for a copy, and may go on using it. */
} py_mapping;

static PyTypeObject *mapping_type;

PyObject *py_from_mapping(py_call *call, claret_mapping *mapping, claret_buffer *buffer,
                          py_command *command, PyObject *copy)
{
    PyObject *event = py_hold_object(call, py_command_result(call, command));
    py_loan loan = {*claret_mapping_describe(mapping), mapping, buffer,
                    py_flag(call, copy, !buffer || !py_maps_in_place(call->queue))};
    py_mapping *self = call->failed || !event ? NULL : py_new_instance(mapping_type);
    if (!self) {
        claret_mapping_release(mapping);
        return NULL;
    }
    self->handle = mapping;
    self->is_own_copy = copy == Py_True;
    self->event = Py_NewRef(event);
    self->array = py_lend(&self->lender, &loan);
    if (!self->array) Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *get_array(PyObject *object, void *Py_UNUSED(closure))
{
    const py_mapping *self = (py_mapping *)object;
    if (!self->array) PyErr_SetString(PyExc_ValueError, "the memory has been unmapped");
    return Py_XNewRef(self->array);
}

static PyObject *get_event(PyObject *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(((py_mapping *)self)->event);
}

static int export_array(PyObject *self, Py_buffer *view, int flags)
{
    PyObject *array = get_array(self, NULL);
    view->obj = NULL;
    int result = array ? PyObject_GetBuffer(array, view, flags) : -1;
    Py_XDECREF(array);
    return result;
}

static PyObject *give_back(py_call *call, PyObject *after, PyObject *event)
{
    py_mapping *self = (py_mapping *)ARG(0);
    py_command command;
    py_command_read(call, &command, after, event, NULL);
    if (call->failed) return NULL;
    if (!self->handle) return py_fail(call, PyExc_ValueError, "the memory has been unmapped");
    py_mapping old = *self;
    self->handle = NULL;
    self->lender = self->array = NULL;
    py_take_back(old.lender);
    Py_DECREF(old.lender);
    /* From now on a write would be lost, so it must fail. */
    if (!old.is_own_copy)
        py_hold_object(call, PyObject_CallMethod(old.array, "setflags", "O", Py_False));
    Py_DECREF(old.array);
    /* Not PY_RUN: work that a fused function has put off may need this memory back first. */
    PyThreadState *thread = PyEval_SaveThread();
    claret_status status = claret_mapping_unmap(old.handle, &command.options);
    PyEval_RestoreThread(thread);
    py_check(call, status);
    claret_mapping_release(old.handle);
    return py_command_result(call, &command);
}

PY_DEFINE(unmap, "self, /, *, after=None, event=False",
          "Gives the memory back without waiting. Later commands see what was written.\n\n"
          "It starts after the events in `after`, and gives its Event if `event` is true.")
{
    return give_back(call, ARG(1), ARG(2));
}

PY_DEFINE(__enter__, "self, /", "The memory as a NumPy array.")
{
    return get_array(ARG(0), NULL);
}

PY_DEFINE(__exit__, "self, /, *exception", "")
{
    return ((py_mapping *)ARG(0))->handle ? give_back(call, NULL, NULL) : Py_NewRef(Py_None);
}

/* The lender has a reference too, so an array that outlives this object stays mapped. */
static void destroy(PyObject *object)
{
    py_mapping *self = (py_mapping *)object;
    Py_XDECREF(self->array);
    Py_XDECREF(self->lender);
    Py_XDECREF(self->event);
    claret_mapping_release(self->handle);
    py_free_instance(object);
}

PY_DEFINE(map, "self, /, access=None, *, copy=None, after=None, event=False",
          "Lends the elements to the host as a NumPy array: `with x.map('r') as host:`.\n\n"
          "`access` is 'rw', 'r', 'w' or 'overwrite'. The host gets the memory itself on a CPU\n"
          "device, and otherwise a copy that is written back. `copy=True` always copies, and\n"
          "`copy=False` gives the driver's pointer, which must not be used afterwards.")
{
    const claret_array *array = py_array_handle(call, ARG(0));
    claret_access access = py_access(call, ARG(1));
    py_command command;
    py_command_read(call, &command, ARG(3), ARG(4), NULL);
    if (!py_call_queue(call)) return NULL;
    if (!py_given(ARG(1)) && !claret_array_is_writable(array)) access = CLARET_ACCESS_READ;
    claret_mapping *mapping;
    if (!PY_RUN(call, claret_array_map(&mapping, array, access, &command.options))) return NULL;
    return py_from_mapping(call, mapping, claret_array_buffer(array), &command, ARG(2));
}

PY_PART(mappings)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(array, "The memory as a NumPy array."),
        PY_PROPERTY(event, "The Event of the command that mapped it, if one was asked for."),
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "Device memory that the host may use until `unmap`, or the end of a `with` block.\n\n"
         "The method `map` of an Array, a Buffer or an Image makes one."},
        {Py_tp_dealloc, destroy},
        {Py_tp_getset, properties},
        {Py_bf_getbuffer, export_array},
        {0},
    };
    mapping_type = py_add_type(&(PyType_Spec){"claret.Mapping", sizeof(py_mapping), 0,
                                              Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return mapping_type && PY_METHODS(mapping_type, &unmap_def, &__enter___def, &__exit___def) &&
           PY_METHODS(py_array_type, &map_def);
}
