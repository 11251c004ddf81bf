/* One call from Python: its arguments, what it holds until it returns, and whether it has failed.
 *
 * A failure sticks. After one, converters return harmless values and PY_RUN runs nothing, so a
 * function converts all its arguments and checks once:
 *
 *     PY_DEFINE(tril, "x, /, k=0", "Zeros above a diagonal.")
 *     {
 *         claret_value x = py_operand(call, ARG(0));
 *         int64_t k = py_integer(call, ARG(1), 0);
 *         claret_queue *queue = py_call_queue(call);
 *         return PY_MAKE(call, claret_tril(OUT, queue, x, k));
 *     }
 *
 * A converter of a handle gives NULL after a failure, so check `call->failed` before looking into
 * one outside PY_RUN. */
#ifndef PY_CORE_CALL_H
#define PY_CORE_CALL_H

#include "core/extension.h"

enum { PY_MOST_PARAMETERS = 20 };

typedef void py_release(void *thing);

typedef struct py_held {
    py_release *release;
    void *thing;
} py_held;

typedef struct py_call {
    bool failed;               /* an exception is set */
    claret_queue *queue;       /* see py_call_queue */
    PyTypeObject *result_type; /* a subclass of Array among the operands, or NULL */
    PyObject *heritage;        /* the state that results inherit from that operand */
    bool gives_scalar;         /* a result of no dimensions is a Scalar, as it is in NumPy */

    const struct py_definition *definition; /* NULL in a slot */
    size_t count;
    PyObject *args[PY_MOST_PARAMETERS]; /* by parameter, borrowed; NULL where not given */
    struct {
        size_t count;
        PyObject *const *items;
    } rest; /* *args */
    struct {
        size_t count;
        PyObject **names, **items;
    } named; /* **kwargs */

    /* While no Python code can run, nothing can rebind an Array, so its handle needs no reference.
     * These get one only if the call releases the GIL. */
    size_t borrowed_count;
    claret_array *borrowed[4];

    claret_array *made; /* see PY_MAKE */
    PyThreadState *thread;
    struct py_call **recording; /* this thread's py_recording, which takes a call to find */
    size_t held_count, held_room, scratch_used;
    py_held *held, first_held[12];
    _Alignas(16) char scratch[512];
} py_call;

#define ARG(index) (call->args[index])

/* Slots and getters begin and end a call themselves; PY_DEFINE does it for its body. py_end
 * returns `result`, or NULL after a failure. */
static inline void py_begin(py_call *call)
{
    call->failed = call->gives_scalar = false;
    call->queue = NULL;
    call->result_type = NULL;
    call->definition = NULL;
    call->count = call->rest.count = call->named.count = 0;
    call->held = call->first_held;
    call->held_room = PY_COUNT(call->first_held);
    call->held_count = call->scratch_used = call->borrowed_count = 0;
}

/* Begins a call whose arguments are two operands, of which the second may be NULL. */
static inline void py_begin_with(py_call *call, PyObject *first, PyObject *second)
{
    py_begin(call);
    call->count = 2;
    call->args[0] = first;
    call->args[1] = second;
}

void py_release_held(py_call *call);

static inline PyObject *py_end(py_call *call, PyObject *result)
{
    if (call->held_count) py_release_held(call);
    if (call->failed) Py_CLEAR(result);
    return result;
}

/* Releases `thing` when the call ends, and returns it. NULL fails the call, as from an error that
 * is already raised. After a failure the result is NULL. */
void *py_hold(py_call *call, py_release *release, void *thing);
PyObject *py_hold_object(py_call *call, PyObject *object);
claret_array *py_hold_array(py_call *call, claret_array *array);
/* Gives zeroed memory that lasts until the call ends, or NULL after a failure. */
void *py_scratch(py_call *call, size_t count, size_t size);

/* Fails the call, unless it already has, with a message as for PyErr_Format. Gives NULL. */
void *py_fail(py_call *call, PyObject *exception, const char *format, ...);
/* Fails the call with a TypeError that names the parameter which `object` was given for. */
void *py_reject(py_call *call, PyObject *object, const char *wanted);
/* Fails the call if an exception is set. True when all is well. */
bool py_no_error(py_call *call);

/* Raises the exception for a status and this thread's error detail, and gives NULL. An exception
 * that is set already, as by a signal handler during a wait, stays. */
PyObject *py_raise(claret_status status);

/* Both are true on success, and raise otherwise. PY_RUN is for whatever may queue work, allocate,
 * compile or wait. It releases the GIL, so the expression must not touch Python. PY_CHECK keeps the
 * GIL, for calls that only compute. */
#define PY_RUN(call, expression) (py_release_gil(call) && py_restore_gil((call), (expression)))
#define PY_CHECK(call, expression) (!(call)->failed && py_check((call), (expression)))
/* This is PY_RUN for a call that usually just records its work. It keeps the GIL until the library
 * says that it is about to do more. */
#define PY_RECORD(call, expression)                                                                \
    (py_start_recording(call) && py_stop_recording((call), (expression)))

/* The macros above are made of these. */
bool py_release_gil(py_call *call);
bool py_restore_gil(py_call *call, claret_status status);

static inline bool py_check(py_call *call, claret_status status)
{
    if (!status) return true;
    call->failed = true;
    py_raise(status);
    return false;
}

/* The call that is recording on this thread and still has the GIL, or NULL. */
PY_SHARED _Thread_local py_call *py_recording;
claret_slow_call_handler py_release_gil_of_recording;

static inline bool py_start_recording(py_call *call)
{
    if (!call->failed) *(call->recording = &py_recording) = call;
    return !call->failed;
}

static inline bool py_stop_recording(py_call *call, claret_status status)
{
    if (!*call->recording) return py_restore_gil(call, status);
    *call->recording = NULL;
    return py_check(call, status);
}

/* ---- Functions and methods ---- */

typedef struct py_definition {
    const char *name, *parameters, *doc;
    PyObject *(*body)(py_call *call);
    PyObject *(*entry)(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);
    /* Read from `parameters` on first use. */
    bool ready, takes_rest, takes_named;
    uint32_t required;
    size_t count, positional_only, positional;
    PyObject *names[PY_MOST_PARAMETERS];
} py_definition;

/* Defines NAME_def, followed by its body. `parameters` is a Python signature, which help() shows:
 * "x, /, axis=None, *rest, keepdims=False, **named". Defaults there are only shown, and contain no
 * comma; the starred two are not counted in ARG. As a method, or a constructor, the first
 * parameter is the instance, or the class. One definition may be both function and method. */
#define PY_DEFINE(NAME, PARAMETERS, DOC)                                                           \
    static PyObject *NAME##_body(py_call *call);                                                   \
    static py_definition NAME##_def;                                                               \
    static PyObject *NAME##_entry(PyObject *self, PyObject *const *args, Py_ssize_t count,         \
                                  PyObject *names)                                                 \
    {                                                                                              \
        return py_invoke(&NAME##_def, self, args, count, names);                                   \
    }                                                                                              \
    static py_definition NAME##_def = {.name = #NAME,                                              \
                                       .parameters = (PARAMETERS),                                 \
                                       .doc = (DOC),                                               \
                                       .body = NAME##_body,                                        \
                                       .entry = NAME##_entry};                                     \
    static PyObject *NAME##_body(py_call *call)

PyObject *py_invoke(py_definition *definition, PyObject *self, PyObject *const *args,
                    Py_ssize_t count, PyObject *names);
/* The getter of a property whose closure is the definition of a method without arguments. */
PyObject *py_invoke_getter(PyObject *self, void *definition);
/* Invokes a definition with a tuple and a dictionary, as tp_new, tp_init and tp_call are given. */
PyObject *py_invoke_tuple(py_definition *definition, PyObject *self, PyObject *args,
                          PyObject *kwargs);

/* Defines the tp_new NAME_new. Name it as the class, for its error messages. */
#define PY_CONSTRUCTOR(NAME, PARAMETERS)                                                           \
    static py_definition NAME##_def;                                                               \
    static PyObject *NAME##_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)              \
    {                                                                                              \
        return py_invoke_tuple(&NAME##_def, (PyObject *)type, args, kwargs);                       \
    }                                                                                              \
    PY_DEFINE(NAME, "cls, /, " PARAMETERS, "")

/* PY_FUNCTIONS(&a_def, &b_def) adds to the module; PY_METHODS to a type, from any file. */
#define PY_FUNCTIONS(...) py_add(NULL, (py_definition *[]){__VA_ARGS__, NULL})
#define PY_METHODS(type, ...) py_add((type), (py_definition *[]){__VA_ARGS__, NULL})
bool py_add(PyTypeObject *type, py_definition *const *definitions);
/* Adds a classmethod, whose first parameter is the class. */
bool py_add_class_method(PyTypeObject *type, const py_definition *definition);
/* Lets annotations subscript the type, as in Array[...]. */
bool py_make_generic(PyTypeObject *type);
/* Adds properties to a type, from any file. The list is static, and ends with a zeroed entry. */
bool py_add_properties(PyTypeObject *type, PyGetSetDef *properties);

#endif
