/* The base of the Plan class, a list of steps that runs many times. claret/_plans.py has the
 * class that users see. */
#include "core/callbacks.h"
#include "kernel/arguments.h"
#include "sim/object_locks.h"
#include "sim/tables.h"

PY_CLASS(plan, .name = "claret._Plan", .wanted = "a Plan");

static claret_plan *own_plan(py_call *call)
{
    return py_unwrap_on(call, &py_plan_class, ARG(0), NULL);
}

PY_CONSTRUCTOR(Plan, "workspace")
{
    claret_workspace *workspace = py_unwrap_on(call, &py_workspace_class, ARG(1), NULL);
    claret_plan *plan;
    if (!PY_CHECK(call, claret_plan_create(&plan, workspace))) return NULL;
    return py_adopt(call, &py_plan_class, ARG(0), plan);
}

/* An exception stays set, and is raised by the call that runs the plan. */
static claret_status call_function(claret_workspace *workspace, void *function)
{
    (void)workspace;
    py_callback_scope scope;
    if (!py_enter_python(&scope)) return claret_error_set(CLARET_ERROR_CALLER, "Python is exiting");
    struct py_object_lock *lock = py_suspend_lock();
    PyObject *result = PyObject_CallNoArgs(function);
    Py_XDECREF(result);
    py_resume_lock(lock);
    py_leave_python(&scope);
    return result ? CLARET_OK : claret_error_set(CLARET_ERROR_CALLER, "it raised this exception");
}

static PyObject *add_callee(py_call *call, claret_plan *plan, claret_step_options *options)
{
    static py_definition no_options;
    PyObject *object = ARG(2), *given = ARG(5);
    bool is_kernel = !py_is(&py_pattern_class, object);
    void *handle = py_unwrap(call, is_kernel ? &py_kernel_class : &py_pattern_class, object);
    if (!handle) return NULL;
    if (py_given(given) && !PyDict_Check(given)) return py_reject(call, given, "a dict");
    options->args = py_arguments(
        call, (py_callee){handle, is_kernel ? py_kernel_parameter : py_pattern_parameter},
        &no_options, NULL, py_given(given) ? given : NULL);
    return PY_NONE_IF(PY_CHANGE(call, is_kernel ? claret_plan_add_kernel(plan, handle, options)
                                                : claret_plan_add_pattern(plan, handle, options)));
}

static PyObject *add_host(py_call *call, claret_plan *plan, claret_step_options *options)
{
    PyObject *function = Py_NewRef(ARG(2));
    options->free_user = py_decref_on_any_thread;
    if (PY_CHANGE(call, claret_plan_add_host(plan, call_function, function, options)))
        Py_RETURN_NONE;
    Py_DECREF(function);
    return NULL;
}

enum { CALL, HOST, EVAL, REDUCE, BIN, SORT, REMOVE };

static claret_status add_text_step(claret_plan *plan, int kind, const char *text,
                                   claret_step_options options)
{
    const char *result = options.result;
    if (kind == REDUCE) options.result = NULL;
    switch (kind) {
    case EVAL: return claret_plan_add_eval(plan, text, &options);
    case REDUCE: return claret_plan_add_reduce(plan, result, text, &options);
    case BIN: return claret_plan_add_bin(plan, &options);
    case SORT: return claret_plan_add_sort(plan, text, &options);
    default: return claret_plan_add_remove(plan, text, &options);
    }
}

PY_DEFINE(_add,
          "self, kind, what, /, *, name=None, table=None, args=None, bind=None, global_size=None, "
          "local_size=None, round_up=False, result=None, keep_order=False, descending=False, "
          "key_bits=0",
          "")
{
    claret_plan *plan = own_plan(call);
    int kind = py_choice(call, ARG(1),
                         PY_WORDS("call", "host", "eval", "reduce", "bin", "sort", "remove"));
    int key_bits = py_key_bits(call, ARG(13));
    claret_step_options options = {.size = sizeof options,
                                   .name = py_text(call, ARG(3), NULL),
                                   .table = py_text(call, ARG(4), NULL),
                                   .bind = py_strings(call, ARG(6)),
                                   .global = py_text(call, ARG(7), NULL),
                                   .local = py_shape(call, py_given(ARG(8)) ? ARG(8) : NULL),
                                   .round_up = py_flag(call, ARG(9), false),
                                   .result = py_text(call, ARG(10), NULL),
                                   .keep_order = py_flag(call, ARG(11), false),
                                   .descending = py_flag(call, ARG(12), false),
                                   .key_bits = key_bits};
    if (kind == CALL) return add_callee(call, plan, &options);
    options.args = py_named_operands(call, ARG(5));
    if (kind == HOST) return add_host(call, plan, &options);
    const char *text = py_text(call, ARG(2), NULL);
    return PY_NONE_IF(PY_CHANGE(call, add_text_step(plan, kind, text, options)));
}

PY_DEFINE(_add_group,
          "self, body, /, *, name=None, table=None, until=None, least=None, most=None, "
          "counter=None, must_converge=False",
          "")
{
    claret_plan *plan = own_plan(call), *body = py_unwrap(call, &py_plan_class, ARG(1));
    claret_group_options options = {.size = sizeof options,
                                    .name = py_text(call, ARG(2), NULL),
                                    .table = py_text(call, ARG(3), NULL),
                                    .until = py_text(call, ARG(4), NULL),
                                    .least = py_integer(call, ARG(5), 0),
                                    .most = py_integer(call, ARG(6), 0),
                                    .counter = py_text(call, ARG(7), NULL),
                                    .must_converge = py_flag(call, ARG(8), false)};
    if ((py_given(ARG(5)) && !options.least) || (py_given(ARG(6)) && !options.most))
        py_fail(call, PyExc_ValueError, "a group runs at least once");
    return PY_NONE_IF(PY_CHANGE(call, claret_plan_add_group(plan, body, &options)));
}

PY_DEFINE(check, "self, /", "Checks every step's names and types, and changes nothing.")
{
    claret_plan *plan = own_plan(call);
    return PY_NONE_IF(PY_CHANGE(call, claret_plan_check(plan)));
}

/* A host function's own exception goes on, with a note that names the step. */
static void note_step(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *note = py_from_text(claret_error_message());
    PyErr_NormalizeException(&type, &value, &traceback);
    Py_XDECREF(note ? PyObject_CallMethod(value, "add_note", "N", note) : NULL);
    PyErr_Restore(type, value, traceback);
}

PY_DEFINE(run, "self, /, times=1",
          "Runs all the steps `times` times, and returns once the last is queued.")
{
    claret_plan *plan = own_plan(call);
    int64_t times = py_integer(call, ARG(1), 1);
    claret_status status = CLARET_OK;
    if (PY_CHANGE(call, status = claret_plan_run(plan, times))) Py_RETURN_NONE;
    if (status == CLARET_ERROR_CALLER) note_step();
    return NULL;
}

PY_GETTER(step_count, plan,
          py_lock_objects(call, false) ? PyLong_FromSize_t(claret_plan_step_count(x)) : NULL)

PY_PART(plans)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(step_count, "The number of steps, in which a group counts as one."), {0}};
    return py_add_class(&py_plan_class,
                        PY_SLOTS({Py_tp_new, Plan_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_plan_class.type, &_add_def, &_add_group_def, &check_def, &run_def);
}
