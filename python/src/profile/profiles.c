/* The Profile class, which holds the timings of profiled queues. */
#include "runtime/handles.h"

PY_CLASS(profile, .name = "claret.Profile", .wanted = "a Profile");

static PyObject *row_record;

PY_CONSTRUCTOR(Profile, "*queues")
{
    size_t count = Py_MAX(call->rest.count, 1);
    claret_queue **queues = py_scratch(call, count, sizeof *queues);
    for (size_t i = 0; queues && i < count; i++)
        queues[i] = py_queue(call, call->rest.count ? call->rest.items[i] : NULL);
    claret_profile *profile;
    if (!PY_RUN(call, claret_profile_take(&profile, (claret_queues){count, queues}))) return NULL;
    call->queue = NULL; /* it has no more need of any */
    return py_adopt(call, &py_profile_class, ARG(0), profile);
}

PY_DEFINE(save_trace, "self, path, /",
          "Writes the commands to `path` in Chrome's JSON trace format, which Perfetto opens.")
{
    const claret_profile *profile = py_unwrap(call, &py_profile_class, ARG(0));
    const char *path = py_path(call, ARG(1));
    return PY_NONE_IF(PY_RUN(call, claret_profile_save_trace(path, profile)));
}

PY_DEFINE(reset_profile, "self, /", "Forgets the commands that were timed so far, without waiting.")
{
    claret_queue *queue = py_queue(call, ARG(0));
    return PY_NONE_IF(PY_RUN(call, claret_queue_reset_profile(queue)));
}

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static PyObject *row_tuple_at(const void *profile, size_t index)
{
    const claret_profile_row *row = claret_profile_row_at(profile, index);
    return PyObject_CallFunction(row_record, "NKdddd", py_from_text(row->name), row->calls,
                                 seconds(row->total), row->mean / 1e9, seconds(row->shortest),
                                 seconds(row->longest));
}

PY_GETTER(rows, profile, py_tuple_of(claret_profile_describe(x)->row_count, row_tuple_at, x))
PY_GETTER(calls, profile, PyLong_FromUnsignedLongLong(claret_profile_describe(x)->calls))
PY_GETTER(total, profile, PyFloat_FromDouble(seconds(claret_profile_describe(x)->total)))
PY_GETTER(traced, profile, PyLong_FromUnsignedLongLong(claret_profile_describe(x)->traced))
PY_GETTER(untimed, profile, PyLong_FromUnsignedLongLong(claret_profile_describe(x)->untimed))

static PyObject *as_table(PyObject *self)
{
    char *table;
    claret_status status = claret_profile_table(&table, ((py_counted *)self)->handle);
    if (status) return py_raise(status);
    PyObject *text = py_from_text(table);
    claret_free(table);
    return text;
}

PY_PART(profiles)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(rows, "A ProfileRow for each name, with the largest total first."),
        PY_PROPERTY(calls, "The number of commands in all rows."),
        PY_PROPERTY(total, "The seconds that the commands of all rows took."),
        PY_PROPERTY(traced, "The calls in the trace, which keeps only the latest."),
        PY_PROPERTY(untimed, "The number of commands for which the driver gave no times."),
        {0},
    };
    row_record =
        PY_NAMED_TUPLE("ProfileRow", "The times of all the commands of one name in a Profile.",
                       {"name", "The name of the kernel or the transfer."},
                       {"calls", "The number of times that it ran."},
                       {"total", "The seconds of all its runs together."},
                       {"mean", "The seconds of one run, on average."},
                       {"shortest", "The seconds of its fastest run."},
                       {"longest", "The seconds of its slowest run."});
    return row_record &&
           py_add_class(
               &py_profile_class,
               PY_SLOTS(
                   {Py_tp_doc,
                    "Profile(*queues)\n"
                    "--\n\n"
                    "The times of all the commands that some `queues` have run, summed by name.\n\n"
                    "The queues must have been made with `profile=True`. The constructor waits "
                    "for\n"
                    "them, and `print` shows the result as a table."},
                   {Py_tp_new, Profile_new}, {Py_tp_str, as_table}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_profile_class.type, &save_trace_def) &&
           PY_METHODS(py_queue_type, &reset_profile_def);
}
