/* Objects that stand for one counted handle of the library. They compare and hash by that handle,
 * take weak references, and may be subclassed. */
#ifndef PY_HANDLES_H
#define PY_HANDLES_H

#include "array/array.h"

#include <claret/opencl.h>

/* Python's vectorcall, which 3.11 has but leaves out of the stable ABI's headers. */
typedef PyObject *py_vectorcall(PyObject *self, PyObject *const *args, size_t count,
                                PyObject *names);

typedef struct py_class {
    const char *name, *wanted; /* "claret.Buffer", "a Buffer" */
    void (*retain)(void *handle);
    py_release *release;
    /* Optional: from OpenCL's handle, and the context of a handle that is used on a queue. */
    claret_status (*wrap)(void **out, void *raw);
    claret_status (*wrap_on)(void **out, claret_queue *queue, void *raw); /* if it needs a queue */
    claret_context *(*context)(void *handle);
    py_vectorcall *call; /* optional: as its tp_call, without a tuple and a dictionary */
    PyTypeObject *type;
    struct py_class *next;
} py_class;

typedef struct py_counted {
    PyObject_HEAD void *handle; /* NULL once released early */
    const py_class *cls;
    Py_hash_t hash;
    claret_queue *queue; /* for commands that name none; may be NULL */
    PyObject *cache;     /* the kind's own; it must not lead back here */
    PyObject *weak_references;
    py_vectorcall *call;
} py_counted;

/* Defines py_NOUN_kind. The rest are more of its fields. */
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

extern py_class py_context_class, py_pool_class, py_buffer_class, py_event_class, py_program_class,
    py_kernel_class, py_image_class, py_sampler_class;

/* Adds the type, with the classmethod from_handle. PY_SLOTS lists those that are its own. */
bool py_add_class(py_class *cls, const PyType_Slot *slots);
#define PY_SLOTS(...) ((const PyType_Slot[]){__VA_ARGS__, {0}})
bool py_add_class_method(PyTypeObject *type, const py_definition *definition);

static inline bool py_is(const py_class *cls, PyObject *object)
{
    return PyObject_TypeCheck(object, cls->type);
}

/* The handle, until the call ends. */
void *py_unwrap(py_call *call, const py_class *cls, PyObject *object);
/* The same, and the call's queue becomes `queue`, or else the object's. */
void *py_unwrap_on(py_call *call, const py_class *cls, PyObject *object, PyObject *queue);
/* A new object of `type`, or of the kind's for NULL. py_adopt takes over the reference, and py_wrap
 * takes one of its own and gives None for NULL. Both give the object the call's queue, if any. */
PyObject *py_adopt(py_call *call, const py_class *cls, PyObject *type, void *handle);
PyObject *py_wrap(py_call *call, const py_class *cls, void *handle);
/* Adds release(), for a kind that holds much memory. */
bool py_add_release(const py_class *cls);

/* OpenCL's handle as an integer, and back. */
void *py_raw_handle(py_call *call, PyObject *object);
/* A driver's or a compiler's text, which need not be UTF-8. */
PyObject *py_from_text(const char *text);

/* Defines get_NAME. `value` is in terms of `x`, the handle, and of `call`. */
#define PY_GETTER(name, noun, value)                                                               \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        py_call own, *call = &own;                                                                 \
        py_begin_with(call, self, NULL);                                                           \
        claret_##noun *x = py_unwrap_on(call, &py_##noun##_class, self, NULL);                     \
        return py_end(call, x ? (value) : NULL);                                                   \
    }
#define PY_PROPERTY(name, doc)                                                                     \
    {                                                                                              \
#name, get_##name, NULL, (doc), NULL                                                       \
    }
#define PY_NONE_IF(done) ((done) ? Py_NewRef(Py_None) : NULL)

/* Adds a named tuple, such as ("Times", "started ended"), and keeps it for ever. */
PyObject *py_add_named_tuple(const char *name, const char *fields);
/* A tuple of what `item` makes for each index. */
PyObject *py_tuple_of(size_t count, PyObject *(*item)(const void *owner, size_t index),
                      const void *owner);

/* ---- contexts.c ---- */

/* From a Context, or from what py_queue takes. */
claret_context *py_context(py_call *call, PyObject *object);
/* Makes the given queue the call's, or else some queue of the context. */
claret_queue *py_queue_in(py_call *call, claret_context *context, PyObject *given);

/* ---- queue_memory.c ---- */

/* Sets the options' pool or allocator. Tell py_queue_opened once a queue has them. */
void py_queue_memory(py_call *call, claret_queue_options *options, PyObject *pool,
                     PyObject *allocator);
void py_queue_opened(const claret_queue_options *options);

/* ---- buffers.c ---- */

/* "rw", "r", "w" or "overwrite". */
claret_access py_access(py_call *call, PyObject *object);
PyObject *py_from_access(claret_access access);

#endif
