/* Objects that stand for one counted handle of the library. They compare and hash by that handle,
 * take weak references, and may be subclassed. */
#ifndef PY_RUNTIME_HANDLES_H
#define PY_RUNTIME_HANDLES_H

#include "runtime/queues.h"

#include <claret/opencl.h>

/* Python's vectorcall, which 3.11 has but leaves out of the stable ABI's headers. */
typedef PyObject *py_vectorcall(PyObject *self, PyObject *const *args, size_t count,
                                PyObject *names);
enum { PY_HAS_VECTORCALL = 1 << 11 }; /* the flag of a type that is called so */

/* Describes one such class. */
typedef struct py_class {
    const char *name, *wanted; /* "claret.Buffer", "a Buffer" */
    void (*retain)(void *handle);
    py_release *release;
    /* These are optional. They wrap a raw OpenCL handle, and give the context of a handle whose
     * commands need a queue. */
    claret_status (*wrap)(void **out, void *raw);
    claret_status (*wrap_on)(void **out, claret_queue *queue, void *raw); /* if it needs a queue */
    claret_context *(*context)(void *handle);
    py_vectorcall *call; /* optional: as its tp_call, without a tuple and a dictionary */
    PyTypeObject *type;
    struct py_class *next;
} py_class;

/* An object of such a class. */
typedef struct py_counted {
    PyObject_HEAD void *handle; /* NULL once released early */
    const py_class *cls;
    Py_hash_t hash;
    claret_queue *queue; /* for commands that name none; may be NULL */
    PyObject *cache;     /* for the class's use; it must not refer back to this object */
    PyObject *weak_references;
    py_vectorcall *call;
} py_counted;

/* Defines py_NOUN_class for the handle claret_NOUN. The other arguments set more of its fields. */
#define PY_CLASS(noun, ...)                                                                        \
    static void retain_##noun(void *handle)                                                        \
    {                                                                                              \
        claret_##noun##_retain(handle);                                                            \
    }                                                                                              \
    static void release_##noun(void *handle)                                                       \
    {                                                                                              \
        claret_##noun##_release(handle);                                                           \
    }                                                                                              \
    py_class py_##noun##_class = {.retain = retain_##noun, .release = release_##noun, __VA_ARGS__}

/* Defines wrap_NOUN, for the field `wrap`. */
#define PY_WRAPPER(noun)                                                                           \
    static claret_status wrap_##noun(void **out, void *raw)                                        \
    {                                                                                              \
        claret_##noun *handle;                                                                     \
        claret_status status = claret_##noun##_wrap(&handle, raw);                                 \
        *out = handle;                                                                             \
        return status;                                                                             \
    }

/* Adds the type, with the classmethod from_handle. PY_SLOTS lists those that are its own. */
bool py_add_class(py_class *cls, const PyType_Slot *slots);

static inline bool py_is(const py_class *cls, PyObject *object)
{
    return PyObject_TypeCheck(object, cls->type);
}

/* Gives the object's handle, which stays valid until the call ends. */
void *py_unwrap(py_call *call, const py_class *cls, PyObject *object);
/* Does the same, and makes `queue` the call's queue, or else the object's own. */
void *py_unwrap_on(py_call *call, const py_class *cls, PyObject *object, PyObject *queue);
/* These make an object of `type`, or for NULL of the class itself, and give it the call's queue,
 * if any. py_adopt takes over the reference. py_wrap takes one of its own, and gives None for
 * NULL. */
PyObject *py_adopt(py_call *call, const py_class *cls, PyObject *type, void *handle);
PyObject *py_wrap(py_call *call, const py_class *cls, void *handle);
/* Adds the method release(), for a class whose objects hold much memory. */
bool py_add_release(const py_class *cls);

/* Converts an integer to the raw OpenCL handle that it stands for. */
void *py_raw_handle(py_call *call, PyObject *object);

/* Defines get_NAME. `value` is in terms of `x`, the handle, and of `call`. */
#define PY_GETTER(name, noun, value)                                                               \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        py_call own, *call = &own;                                                                 \
        py_begin_with(call, self, NULL);                                                           \
        claret_##noun *x = py_unwrap_on(call, &py_##noun##_class, self, NULL);                     \
        return py_end(call, x ? (value) : NULL);                                                   \
    }

/* ---- contexts.c ---- */

PY_SHARED py_class py_context_class;

/* Converts a Context, or whatever py_queue takes. */
claret_context *py_context(py_call *call, PyObject *object);
/* Makes the given queue the call's, or else some queue of the context. */
claret_queue *py_queue_in(py_call *call, claret_context *context, PyObject *given);

#endif
