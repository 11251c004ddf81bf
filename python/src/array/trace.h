/* Running expressions: at once, or within a fused function as late as the program's meaning allows.
 *
 * There, an elementwise result is an Array that holds a tree and no memory, and writes are gathered
 * in a list. Such an array is settled, which gives it memory and a place in that list, when its
 * memory is asked for, when a write would change its value, or when it outlives the function. */
#ifndef PY_ARRAY_TRACE_H
#define PY_ARRAY_TRACE_H

#include "array/array.h"

typedef struct py_deferred {
    py_array *owner;
    claret_expr *expr;
    claret_queue *queue;
    struct py_trace *trace;
    struct py_deferred *previous, *next;
} py_deferred;

/* Whether this thread is within a fused function. */
bool py_is_tracing(void);
/* The tree's value, as a new Array, or in `out` by NumPy's rule for out=. */
PyObject *py_compute(py_call *call, const claret_expr *expr, PyObject *out);
/* Takes over a new Array, or NULL after a failure. Gives it, or else `out` with its elements. */
PyObject *py_deliver(py_call *call, PyObject *result, PyObject *out);
/* target[...] = value */
bool py_assign(py_call *call, claret_array *target, claret_value value);

/* For the files that reach an Array's insides. */
claret_expr *py_deferred_expr(py_call *call, const py_array *array);
bool py_settle(py_call *call, py_array *array);
void py_forget_deferred(py_array *array);
/* Before other work: runs the gathered writes; and first, if that work may write, settles all. */
bool py_catch_up(py_call *call, bool before_write);

#endif
