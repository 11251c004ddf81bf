/* The Pool class, which holds released device memory for reuse. */
#include "memory/buffers.h"

PY_CLASS(pool, .name = "claret.Pool", .wanted = "a Pool");

static PyObject *stats_record;

PY_CONSTRUCTOR(Pool, "context=None, *, limit=0")
{
    claret_context *context = py_context(call, ARG(1));
    claret_pool_options options = {sizeof options, py_natural(call, ARG(2), 0)};
    py_queue_in(call, context, NULL);
    claret_pool *pool;
    if (!PY_RUN(call, claret_pool_create(&pool, context, &options))) return NULL;
    return py_adopt(call, &py_pool_class, ARG(0), pool);
}

PY_DEFINE(allocate, "self, nbytes, /, queue=None",
          "A Buffer of `nbytes` bytes for use on `queue`, which returns here when it is dropped.")
{
    claret_pool *pool = py_unwrap_on(call, &py_pool_class, ARG(0), ARG(2));
    size_t bytes = py_natural(call, ARG(1), 0);
    claret_buffer *buffer;
    if (!PY_RUN(call, claret_pool_allocate(&buffer, pool, call->queue, bytes))) return NULL;
    return py_adopt(call, &py_buffer_class, NULL, buffer);
}

static PyObject *act_on_pool(py_call *call, void (*action)(claret_pool *pool))
{
    claret_pool *pool = py_unwrap(call, &py_pool_class, ARG(0));
    return PY_NONE_IF(PY_RUN(call, (action(pool), CLARET_OK)));
}

PY_DEFINE(free_held, "self, /", "Returns the blocks that are kept for reuse to the driver.")
{
    return act_on_pool(call, claret_pool_free_held);
}

PY_DEFINE(stop_holding, "self, /", "Frees the held blocks, and holds none from now on.")
{
    return act_on_pool(call, claret_pool_stop_holding);
}

PY_DEFINE(reset_peak, "self, /", "Starts `peak_active_bytes` of its statistics again.")
{
    return act_on_pool(call, claret_pool_reset_peak);
}

PY_DEFINE(set_limit, "self, nbytes, /",
          "Allows at most `nbytes` bytes, in use and kept together; 0 means no limit.")
{
    claret_pool *pool = py_unwrap(call, &py_pool_class, ARG(0));
    uint64_t bytes = py_natural(call, ARG(1), 0);
    return PY_NONE_IF(PY_RUN(call, (claret_pool_set_limit(pool, bytes), CLARET_OK)));
}

PY_DEFINE(bin_number, "cls, nbytes, /", "The size class of a request for `nbytes` bytes.")
{
    return PyLong_FromUnsignedLong(claret_pool_bin_number(py_natural(call, ARG(1), 0)));
}

PY_DEFINE(alloc_size, "cls, bin_number, /", "The bytes in a block of the size class `bin_number`.")
{
    uint64_t bin = py_natural(call, ARG(1), 0);
    if (bin > claret_pool_bin_number(INT64_MAX))
        return py_fail(call, PyExc_ValueError, "there is no size class %R", ARG(1));
    return PyLong_FromUnsignedLongLong(claret_pool_alloc_size((uint32_t)bin));
}

static PyObject *stats_of(py_call *call, claret_pool *pool)
{
    claret_pool_stats s = {.size = sizeof s};
    if (!PY_RUN(call, claret_pool_get_stats(&s, pool))) return NULL;
    return PyObject_CallFunction(stats_record, "KKKKKKKK", s.active_blocks, s.active_bytes,
                                 s.held_blocks, s.held_bytes, s.peak_active_bytes, s.reuses,
                                 s.driver_allocations, s.limit);
}

PY_GETTER(stats, pool, stats_of(call, x))

PY_GETTER(pool, context,
          py_queue_in(call, x, NULL) ? py_wrap(call, &py_pool_class, claret_context_pool(x)) : NULL)
PY_QUEUE_GETTER(queue_pool, py_wrap(call, &py_pool_class, claret_queue_pool(x)))

static bool add_pool_properties(void)
{
    static PyGetSetDef of_context[] = {
        PY_PROPERTY(pool, "The pool under its arrays, unless their queue names another."), {0}};
    static PyGetSetDef of_queue[] = {
        {"pool", get_queue_pool, NULL, "The pool under its arrays; None with an allocator.", NULL},
        {0}};
    return py_add_properties(py_context_class.type, of_context) &&
           py_add_properties(py_queue_type, of_queue);
}

PY_PART(pools)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(stats, "A PoolStats with its counts at this moment."), {0}};
    stats_record =
        PY_NAMED_TUPLE("PoolStats", "The counts of a Pool at one moment.",
                       {"active_blocks", "The number of blocks in use."},
                       {"active_bytes", "The bytes of the blocks in use."},
                       {"held_blocks", "The number of blocks that are kept for reuse."},
                       {"held_bytes", "The bytes of the blocks that are kept for reuse."},
                       {"peak_active_bytes", "The most bytes in use at once, since `reset_peak`."},
                       {"reuses", "How many requests were met with a kept block."},
                       {"driver_allocations", "How many requests went to the driver."},
                       {"limit", "The most bytes in use and kept together, or 0."});
    return stats_record && add_pool_properties() &&
           py_add_class(&py_pool_class,
                        PY_SLOTS({Py_tp_doc, "Pool(context=None, *, limit=0)\n"
                                             "--\n\n"
                                             "Keeps released device memory for reuse, which is "
                                             "faster than asking the driver.\n\n"
                                             "Arrays come from their context's own pool, unless "
                                             "their Queue was given another.\n"
                                             "This one is for a `context`, and holds at most "
                                             "`limit` bytes, in use and kept\n"
                                             "together; 0 means no limit."},
                                 {Py_tp_new, Pool_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_pool_class.type, &allocate_def, &free_held_def, &stop_holding_def,
                      &reset_peak_def, &set_limit_def) &&
           py_add_class_method(py_pool_class.type, &bin_number_def) &&
           py_add_class_method(py_pool_class.type, &alloc_size_def);
}
