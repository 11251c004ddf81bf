/* The Event class, with user events and callbacks, and a queue's markers and barriers. */
#include "runtime/events.h"

#include "core/callbacks.h"

PY_WRAPPER(event)
PY_CLASS(event, .name = "claret.Event", .wanted = "an Event", .wrap = wrap_event);

static PyObject *times_record;

static claret_event *event_of(py_call *call, PyObject *object)
{
    return py_unwrap(call, &py_event_class, object);
}

claret_events py_events(py_call *call, PyObject *object)
{
    if (!py_given(object)) return (claret_events){0};
    py_list list = py_is(&py_event_class, object) ? (py_list){1, &object} : py_items(call, object);
    claret_event **events = py_scratch(call, list.count, sizeof *events);
    for (size_t i = 0; events && i < list.count; i++)
        events[i] = event_of(call, list.items[i]);
    return (claret_events){list.count, events};
}

void py_command_read(py_call *call, py_command *command, PyObject *after, PyObject *event,
                     PyObject *wait)
{
    bool no_wait = !py_flag(call, wait, true);
    claret_event **place = py_flag(call, event, false) || no_wait ? &command->event : NULL;
    claret_events events = py_events(call, after);
    *command = (py_command){{sizeof command->options, events, place},
                            {sizeof command->transfer, events, place, no_wait},
                            NULL};
}

PyObject *py_command_result(py_call *call, py_command *command)
{
    if (!command->event) return PY_NONE_IF(!call->failed);
    /* py_end drops it after a failure. */
    return py_adopt(call, &py_event_class, NULL, command->event);
}

static void drop_at_end(claret_event *event, claret_status status, void *object)
{
    (void)event, (void)status;
    py_decref_on_any_thread(object);
}

PyObject *py_transfer_result(py_call *call, py_command *command, PyObject *host)
{
    /* Should this fail, the reference leaks, which is better than a transfer with freed memory. */
    if (!call->failed && command->transfer.no_wait) {
        Py_INCREF(host);
        (void)PY_RUN(call, claret_event_on_end(command->event, drop_at_end, host));
    }
    return py_command_result(call, command);
}

PY_CONSTRUCTOR(Event, "context=None")
{
    claret_context *context = py_context(call, ARG(1));
    claret_event *event;
    if (!PY_CHECK(call, claret_event_create(&event, context))) return NULL;
    return py_adopt(call, &py_event_class, ARG(0), event);
}

PY_DEFINE(complete, "self, /", "Ends a user event, so that the commands which wait for it run.")
{
    claret_event *event = event_of(call, ARG(0));
    return PY_NONE_IF(PY_RUN(call, claret_event_complete(event)));
}

PY_DEFINE(fail, "self, error, /",
          "Fails a user event with `error`, an exception or a message.\n\n"
          "The commands that wait for it are skipped.")
{
    claret_event *event = event_of(call, ARG(0));
    bool is_exception = PyExceptionInstance_Check(ARG(1));
    claret_status status = is_exception && event ? py_status_of(ARG(1)) : CLARET_ERROR_CALLER;
    PyObject *text =
        is_exception ? py_hold_object(call, py_from_text(claret_error_message())) : ARG(1);
    const char *message = py_text(call, text, NULL);
    return PY_NONE_IF(PY_RUN(call, claret_event_fail(event, status, message)));
}

PY_DEFINE(wait, "self, /", "Waits for the command and its callbacks, and raises its failure.")
{
    claret_event *event = event_of(call, ARG(0));
    return PY_NONE_IF(PY_RUN(call, claret_event_wait(event)));
}

/* Waits only if the device alone can end the event. A failed event is left alone, since a wait
 * would count as the report of its failure. */
static claret_status wait_quietly(claret_event *event)
{
    if (claret_event_is_held(event) || claret_event_poll(event) == CLARET_EVENT_FAILED)
        return CLARET_OK;
    py_defers_signals = true;
    claret_status status = claret_event_wait(event);
    py_defers_signals = false;
    return status;
}

PY_DEFINE(_settle, "self, /",
          "For __del__, where Ctrl-C would be lost: waits for the device, if only that is needed.")
{
    claret_event *event = event_of(call, ARG(0));
    return PY_NONE_IF(PY_RUN(call, wait_quietly(event)));
}

PY_DEFINE(wait_all, "events, /", "Waits for all the `events`, and raises the first failure.")
{
    claret_events events = py_events(call, ARG(0));
    return PY_NONE_IF(PY_RUN(call, claret_events_wait(events)));
}

/* `user` is a task and the class of the event. */
static void call_on_end(claret_event *event, claret_status status, void *user)
{
    (void)status;
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return;
    py_call call;
    py_begin(&call);
    PyObject *pair = py_hold_object(&call, user), *partial = PyTuple_GetItem(pair, 0);
    PyObject *own =
        py_adopt(&call, &py_event_class, PyTuple_GetItem(pair, 1), claret_event_retain(event));
    PyObject *first = py_hold_object(&call, Py_BuildValue("(N)", own));
    if (!py_hold_object(&call, py_call_partial(partial, first)))
        PyErr_WriteUnraisable(PyTuple_GetItem(partial, 0));
    py_end(&call, NULL);
    py_leave_python(&scope);
}

PY_DEFINE(on_end, "self, function, /, *args, **kwargs",
          "Calls `function(event, *args, **kwargs)` once, on another thread, after it ends.")
{
    claret_event *event = event_of(call, ARG(0));
    PyObject *partial = py_partial(call, ARG(1));
    /* Not the object itself: dropping a user event must still fail it. */
    PyObject *user = partial ? PyTuple_Pack(2, partial, Py_TYPE(ARG(0))) : NULL;
    if (!user) return NULL;
    if (PY_RUN(call, claret_event_on_end(event, call_on_end, user))) Py_RETURN_NONE;
    Py_DECREF(user);
    return NULL;
}

static claret_status ask_state(claret_event_state *out, claret_event *event)
{
    *out = claret_event_poll(event);
    return CLARET_OK;
}

static PyObject *state_of(py_call *call, claret_event *event, bool only_whether_done)
{
    static const char *const names[] = {"queued", "submitted", "running", "complete", "failed"};
    claret_event_state state;
    if (!PY_RUN(call, ask_state(&state, event))) return NULL;
    return only_whether_done ? PyBool_FromLong(state >= CLARET_EVENT_COMPLETE)
                             : PyUnicode_FromString(names[state - CLARET_EVENT_QUEUED]);
}

static PyObject *times_of(py_call *call, claret_event *event)
{
    claret_event_times times = {.size = sizeof times};
    if (!PY_RUN(call, claret_event_get_times(&times, event))) return NULL;
    return PyObject_CallFunction(times_record, "KKKK", times.queued, times.submitted, times.started,
                                 times.ended);
}

static PyObject *seconds_of(py_call *call, claret_event *event)
{
    claret_event_times times = {.size = sizeof times};
    if (!PY_RUN(call, claret_event_get_times(&times, event))) return NULL;
    return PyFloat_FromDouble((double)(times.ended - times.started) / 1e9);
}

static PyObject *raw_of(py_call *call, claret_event *event)
{
    cl_event raw;
    return PY_RUN(call, claret_event_cl(&raw, event)) ? PyLong_FromVoidPtr(raw) : NULL;
}

static claret_status ask_held(bool *out, claret_event *event)
{
    *out = claret_event_is_held(event);
    return CLARET_OK;
}

static PyObject *held_of(py_call *call, claret_event *event)
{
    bool is_held;
    return PY_RUN(call, ask_held(&is_held, event)) ? PyBool_FromLong(is_held) : NULL;
}

PY_GETTER(held, event, held_of(call, x))
PY_GETTER(state, event, state_of(call, x, false))
PY_GETTER(done, event, state_of(call, x, true))
PY_GETTER(times, event, times_of(call, x))
PY_GETTER(seconds, event, seconds_of(call, x))
PY_GETTER(handle, event, raw_of(call, x))

static PyObject *mark(py_call *call,
                      claret_status (*enqueue)(claret_queue *, const claret_command_options *))
{
    claret_queue *queue = py_queue(call, ARG(0));
    py_command command;
    py_command_read(call, &command, ARG(1), Py_True, NULL);
    (void)PY_RUN(call, enqueue(queue, &command.options));
    return py_command_result(call, &command);
}

PY_DEFINE(marker, "self, /, after=None",
          "An Event that ends after all earlier commands, and after the events in `after`.")
{
    return mark(call, claret_queue_marker);
}

PY_DEFINE(barrier, "self, /, after=None",
          "A marker that all later commands wait for; so they also wait for those in `after`.")
{
    return mark(call, claret_queue_barrier);
}

PY_PART(events)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(state, "One of 'queued', 'submitted', 'running', 'complete' and 'failed'."),
        PY_PROPERTY(done, "Whether it has completed or failed. Never waits."),
        PY_PROPERTY(held, "Whether it waits for a user event or a host function, or is one."),
        PY_PROPERTY(times, "The command's EventTimes. It waits, and needs a profiled queue."),
        PY_PROPERTY(seconds, "How long the command ran. Waits, and needs a profiled queue."),
        PY_PROPERTY(handle, "OpenCL's `cl_event`, as an integer."),
        {0},
    };
    times_record = PY_NAMED_TUPLE(
        "EventTimes", "The moments of a command's life, in nanoseconds on the device's clock.",
        {"queued", "When the command was put in the queue."},
        {"submitted", "When the driver gave it to the device."},
        {"started", "When it began to run."}, {"ended", "When it had run to its end."});
    return times_record &&
           py_add_class(
               &py_event_class,
               PY_SLOTS(
                   {Py_tp_doc,
                    "Event(context=None)\n"
                    "--\n\n"
                    "Follows one command through its queue.\n\n"
                    "A command gives its own when it is called with `event=True`. The constructor\n"
                    "makes a user event in a `context`, which `complete` or `fail` ends."},
                   {Py_tp_new, Event_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_event_class.type, &complete_def, &fail_def, &wait_def, &_settle_def,
                      &on_end_def) &&
           PY_METHODS(py_queue_type, &marker_def, &barrier_def) && PY_FUNCTIONS(&wait_all_def);
}
