/* The tracer under claret.fuse. Within a fused function it records elementwise results as
 * expression trees and gathers stores, so that they share kernels. trace.h has the rules. */
#include "array/trace.h"

#include "array/operands.h"

/* With these, a long loop stays within the library's limit on a tree's depth. */
enum { MOST_STORES = 64, MOST_OPERATIONS = 256 };

typedef struct py_trace {
    py_deferred ring; /* the arrays without memory, oldest first */
    size_t operations, store_count;
    claret_store stores[MOST_STORES]; /* each owns its target and its tree */
} py_trace;

static _Thread_local py_trace *current;

/* Unlike PY_RUN, this does not catch up first. */
#define RUN_NOW(call, expression)                                                                  \
    (((call)->thread = PyEval_SaveThread()), py_restore_gil((call), (expression)))

static claret_status run_by_queue(const claret_store *stores, size_t count)
{
    claret_status status = CLARET_OK;
    for (size_t start = 0, end = 0; start < count && !status; start = end) {
        claret_queue *queue = claret_array_queue(stores[start].target);
        while (end < count && claret_array_queue(stores[end].target) == queue)
            end++;
        status = claret_expr_store(queue, stores + start, end - start);
    }
    return status;
}

static bool flush_stores(py_call *call)
{
    size_t count = current->store_count;
    if (!count) return true;
    claret_store stores[MOST_STORES]; /* a signal handler may add to the list meanwhile */
    memcpy(stores, current->stores, count * sizeof *stores);
    current->store_count = 0;
    bool done = RUN_NOW(call, run_by_queue(stores, count));
    for (size_t i = 0; i < count; i++) {
        claret_array_release(stores[i].target);
        claret_expr_release((claret_expr *)stores[i].value.as.expr);
    }
    return done;
}

static bool gather_store(py_call *call, const claret_array *target, const claret_expr *expr)
{
    if (current->store_count == MOST_STORES && !flush_stores(call)) return false;
    current->stores[current->store_count++] =
        (claret_store){claret_array_retain(target), claret_value_expr(claret_expr_retain(expr))};
    return true;
}

void py_forget_deferred(py_array *array)
{
    py_deferred *deferred = array->deferred;
    if (!deferred) return;
    array->deferred = NULL;
    deferred->previous->next = deferred->next;
    deferred->next->previous = deferred->previous;
    claret_expr_release(deferred->expr);
    claret_queue_release(deferred->queue);
    PyMem_Free(deferred);
}

claret_expr *py_deferred_expr(py_call *call, const py_array *array)
{
    if (array->deferred->trace == current)
        return py_hold_expr(call, claret_expr_retain(array->deferred->expr));
    return py_fail(call, PyExc_RuntimeError,
                   "this array is still being computed by a fused function on another thread");
}

bool py_settle(py_call *call, py_array *array)
{
    const claret_expr *expr = py_deferred_expr(call, array);
    if (!expr || !py_hold_object(call, Py_NewRef((PyObject *)array))) return false;
    claret_queue *queue = array->deferred->queue;
    claret_array *memory;
    if (!RUN_NOW(call, claret_expr_allocate(&memory, queue, expr))) return false;
    if (!py_hold_array(call, memory) || !gather_store(call, memory, expr)) return false;
    py_forget_deferred(array);
    return array->handle || py_bind(array, claret_array_retain(memory)) || py_no_error(call);
}

/* A NULL target stands for any memory. */
static bool settle_readers(py_call *call, const claret_array *target)
{
    /* Settling releases the GIL, so the search starts afresh each time. */
    for (py_deferred *at = current->ring.next; at != &current->ring;) {
        if (target && !claret_expr_reads(at->expr, target))
            at = at->next;
        else if (py_settle(call, at->owner))
            at = current->ring.next;
        else
            return false;
    }
    return true;
}

bool py_catch_up(py_call *call, bool before_write)
{
    return !current || ((!before_write || settle_readers(call, NULL)) && flush_stores(call));
}

static bool count_operation(py_call *call)
{
    return ++current->operations % MOST_OPERATIONS || settle_readers(call, NULL);
}

static PyObject *defer(py_call *call, const claret_expr *expr, claret_queue *queue)
{
    py_outline outline = {claret_expr_dtype(expr), claret_expr_shape(expr)};
    py_array *array = (py_array *)py_hold_object(call, py_result_as(call, NULL, outline));
    py_deferred *deferred = array ? PyMem_Malloc(sizeof *deferred) : NULL;
    if (!deferred) return py_fail(call, PyExc_MemoryError, "the host is out of memory");
    *deferred = (py_deferred){array,   claret_expr_retain(expr), claret_queue_retain(queue),
                              current, current->ring.previous,   &current->ring};
    array->deferred = deferred->previous->next = current->ring.previous = deferred;
    return count_operation(call) ? Py_NewRef((PyObject *)array) : NULL;
}

/* As in the last step of `x[1:] += 1`. */
static bool is_self_assignment(const claret_array *a, const claret_array *b)
{
    return claret_array_buffer(a) == claret_array_buffer(b) &&
           claret_array_offset(a) == claret_array_offset(b) &&
           claret_array_dtype(a) == claret_array_dtype(b) &&
           py_is_same_shape(claret_array_shape(a), claret_array_shape(b)) &&
           memcmp(claret_array_strides(a), claret_array_strides(b),
                  claret_array_ndim(a) * sizeof(int64_t)) == 0;
}

bool py_assign(py_call *call, claret_array *target, claret_value value)
{
    if (!current) return PY_RUN(call, claret_assign(target, value));
    if (!PY_CHECK(call, claret_expr_check_store((claret_store){target, value}))) return false;
    if (value.kind == CLARET_VALUE_ARRAY && is_self_assignment(target, value.as.array)) return true;
    claret_expr *expr;
    return PY_CHECK(call, claret_expr_cast(&expr, value, claret_array_dtype(target))) &&
           py_hold_expr(call, expr) && settle_readers(call, target) &&
           gather_store(call, target, expr);
}

static bool compute_into(py_call *call, const claret_expr *expr, PyObject *out)
{
    if (py_is_scalar(out))
        return py_fail(call, PyExc_TypeError, "out must be an array, not a Scalar");
    py_outline target = py_array_outline(call, out);
    if (!PY_CHECK(call, claret_expr_check_into(expr, target.dtype, target.shape))) return false;
    py_deferred *deferred = ((py_array *)out)->deferred;
    if (!deferred || !py_is_same_shape(target.shape, claret_expr_shape(expr)))
        return py_assign(call, py_array_handle(call, out), claret_value_expr(expr));
    /* It has no memory and so no views: it need only stand for the new value. */
    claret_expr *cast;
    if (!PY_CHECK(call, claret_expr_cast(&cast, claret_value_expr(expr), target.dtype)))
        return false;
    claret_expr_release(deferred->expr);
    deferred->expr = cast;
    return count_operation(call);
}

bool py_is_tracing(void)
{
    return current != NULL;
}

PyObject *py_compute(py_call *call, const claret_expr *expr, PyObject *out)
{
    if (py_given(out)) return compute_into(call, expr, out) ? Py_NewRef(out) : NULL;
    claret_queue *queue = py_call_queue(call);
    if (current && queue) return defer(call, expr, queue);
    return PY_MAKE(call, claret_expr_run(OUT, queue, expr));
}

PyObject *py_deliver(py_call *call, PyObject *result, PyObject *out)
{
    if (!result || !py_given(out)) return result;
    claret_value value = py_array_value(call, py_hold_object(call, result));
    if (!py_is_same_shape(py_value_shape(value), py_array_outline(call, out).shape))
        return py_fail(call, PyExc_ValueError, "out must have the shape of the result");
    return py_compute(call, py_cast_tree(call, value, 0), out);
}

/* Also after an exception, so that earlier statements have their effect, as they would unfused. */
static void end_trace(py_call *call)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    py_catch_up(call, true);
    while (current->ring.next != &current->ring)
        py_forget_deferred(current->ring.next->owner);
    flush_stores(call);
    if (type) PyErr_Restore(type, value, traceback);
}

PY_DEFINE(_call_fused, "function, args, kwargs, /", "Calls the function, and fuses its work.")
{
    if (!PyTuple_Check(ARG(1)) || !PyDict_Check(ARG(2)))
        return py_reject(call, ARG(1), "a tuple before a dict");
    if (current) return PyObject_Call(ARG(0), ARG(1), ARG(2));
    py_trace trace;
    trace.ring.previous = trace.ring.next = &trace.ring;
    trace.operations = trace.store_count = 0;
    current = &trace;
    PyObject *result = PyObject_Call(ARG(0), ARG(1), ARG(2));
    end_trace(call);
    current = NULL;
    return result;
}

PY_PART(trace)
{
    py_hooks.before_work = py_catch_up;
    return PY_FUNCTIONS(&_call_fused_def);
}
