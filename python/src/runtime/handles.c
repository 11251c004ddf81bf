/* What the classes that wrap a reference-counted handle share: making and freeing objects,
 * equality, release() and from_handle(). */
#include "runtime/handles.h"

#include <structmember.h>

static py_class *classes;

void *py_unwrap(py_call *call, const py_class *cls, PyObject *object)
{
    if (call->failed) return NULL;
    if (!py_is(cls, object)) return py_reject(call, object, cls->wanted);
    void *handle = ((py_counted *)object)->handle;
    if (!handle) return py_fail(call, PyExc_ValueError, "this %s has been released", cls->name);
    /* A reference of the call's own, since another thread may release the object's meanwhile. */
    cls->retain(handle);
    return py_hold(call, cls->release, handle);
}

void *py_unwrap_on(py_call *call, const py_class *cls, PyObject *object, PyObject *queue)
{
    void *handle = py_unwrap(call, cls, object);
    if (!handle) return NULL;
    if (py_given(queue))
        py_queue(call, queue);
    else
        py_use_queue(call, ((py_counted *)object)->queue);
    return call->failed ? NULL : handle;
}

PyObject *py_adopt(py_call *call, const py_class *cls, PyObject *type, void *handle)
{
    py_counted *self = py_new_instance(type ? (PyTypeObject *)type : cls->type);
    if (!self) {
        cls->release(handle);
        return NULL;
    }
    self->handle = handle;
    self->cls = cls;
    self->call = cls->call;
    self->hash = (Py_hash_t)((uintptr_t)handle >> 4);
    self->queue = claret_queue_retain(call->queue);
    return (PyObject *)self;
}

PyObject *py_wrap(py_call *call, const py_class *cls, void *handle)
{
    if (call->failed) return NULL;
    if (!handle) Py_RETURN_NONE;
    cls->retain(handle);
    return py_adopt(call, cls, NULL, handle);
}

static void release_handle(py_counted *self)
{
    py_counted old = *self;
    self->handle = NULL;
    self->queue = NULL;
    if (old.handle) old.cls->release(old.handle);
    claret_queue_release(old.queue);
}

static void destroy(PyObject *object)
{
    py_counted *self = (py_counted *)object;
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    release_handle(self);
    Py_XDECREF(self->cache);
    py_free_instance(object);
}

static PyObject *compare_handles(PyObject *a, PyObject *b, int op)
{
    const py_counted *self = (py_counted *)a;
    if ((op != Py_EQ && op != Py_NE) || !py_is(self->cls, b)) Py_RETURN_NOTIMPLEMENTED;
    bool same = a == b || (self->handle && self->handle == ((py_counted *)b)->handle);
    return PyBool_FromLong(same == (op == Py_EQ));
}

static Py_hash_t hash(PyObject *self)
{
    return ((py_counted *)self)->hash;
}

PY_DEFINE(release, "self, /",
          "Gives up this object's reference now. Arrays and queued work keep their own.")
{
    release_handle((py_counted *)ARG(0));
    Py_RETURN_NONE;
}

bool py_add_release(const py_class *cls)
{
    return PY_METHODS(cls->type, &release_def);
}

void *py_raw_handle(py_call *call, PyObject *object)
{
    uintptr_t address = py_natural(call, object, 0);
    if (!address) py_fail(call, PyExc_ValueError, "an OpenCL handle cannot be null");
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

PY_DEFINE(from_handle, "cls, handle, /, queue=None",
          "An object of this class for the same thing as the object `handle`.\n\n"
          "For a context, buffer, image, sampler, event or program, that may also be OpenCL's\n"
          "handle as an integer; one that is no live handle can crash the driver. Commands run\n"
          "on `queue`.")
{
    const py_class *cls = classes;
    while (!PyType_IsSubtype((PyTypeObject *)ARG(0), cls->type))
        cls = cls->next;
    void *handle;
    if (!(cls->wrap || cls->wrap_on) || py_is(cls, ARG(1))) {
        handle = py_unwrap_on(call, cls, ARG(1), ARG(2));
    } else if (cls->wrap_on) {
        void *raw = py_raw_handle(call, ARG(1));
        claret_queue *queue = py_queue(call, ARG(2));
        if (!PY_RUN(call, cls->wrap_on(&handle, queue, raw))) return NULL;
        py_hold(call, cls->release, handle);
    } else {
        void *raw = py_raw_handle(call, ARG(1));
        if (!PY_RUN(call, cls->wrap(&handle, raw))) return NULL;
        if (py_hold(call, cls->release, handle) && cls->context)
            py_queue_in(call, cls->context(handle), ARG(2));
    }
    if (call->failed) return NULL;
    cls->retain(handle);
    return py_adopt(call, cls, ARG(0), handle);
}

bool py_add_class(py_class *cls, const PyType_Slot *slots)
{
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(py_counted, weak_references), READONLY, NULL},
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(py_counted, call), READONLY, NULL},
        {0},
    };
    enum { SHARED = 4 };
    PyType_Slot all[16] = {{Py_tp_dealloc, destroy},
                           {Py_tp_richcompare, compare_handles},
                           {Py_tp_hash, hash},
                           {Py_tp_members, members}};
    for (size_t i = 0; slots[i].slot; i++)
        all[SHARED + i] = slots[i];
    cls->type = py_add_type(&(PyType_Spec){
        cls->name, sizeof(py_counted), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | (cls->call ? PY_HAS_VECTORCALL : 0), all});
    if (!cls->type) return false;
    cls->next = classes;
    classes = cls;
    return py_add_class_method(cls->type, &from_handle_def);
}
