/* The base of Workspace, which holds a simulation's named arrays, numbers and tables.
 * claret/_simulation.py has the class that users see. */
#include "array/transfer.h"
#include "kernel/arguments.h"
#include "ops/random.h"
#include "program/programs.h"
#include "sim/object_locks.h"
#include "sim/tables.h"

PY_CLASS(workspace, .name = "claret._Workspace", .wanted = "a Workspace");

static claret_workspace *own_workspace(py_call *call)
{
    return py_unwrap_on(call, &py_workspace_class, ARG(0), NULL);
}

PY_CONSTRUCTOR(Workspace, "device=None, *, profile=False")
{
    claret_workspace_options options = {sizeof options, .profile = py_flag(call, ARG(2), false)};
    PyObject *where = ARG(1);
    if (where && py_is(&py_context_class, where))
        options.context = py_unwrap(call, &py_context_class, where);
    else
        options.queue = py_queue(call, where);
    /* A device's shared queue does not profile, so that takes one of the workspace's own. */
    if (options.queue && options.profile && !(where && PyObject_TypeCheck(where, py_queue_type))) {
        claret_queue_options own = {sizeof own, .device_handle = claret_queue_device(options.queue),
                                    .context = claret_queue_context(options.queue),
                                    .profile = true};
        if (!PY_RUN(call, claret_queue_open(&options.queue, &own))) return NULL;
        py_use_queue(call, options.queue);
        claret_queue_release(options.queue);
    }
    claret_workspace *workspace;
    if (!PY_RUN(call, claret_workspace_open(&workspace, &options))) return NULL;
    py_use_queue(call, claret_workspace_queue(workspace));
    return py_adopt(call, &py_workspace_class, ARG(0), workspace);
}

PY_DEFINE(array, "self, /, name, shape, dtype=None",
          "The array of this `name` if it has this `shape` and `dtype`, and otherwise new zeros.")
{
    claret_workspace *workspace = own_workspace(call);
    const char *name = py_text(call, ARG(1), NULL);
    claret_shape shape = py_shape(call, ARG(2));
    claret_dtype dtype = workspace ? py_dtype(call, ARG(3), py_default_float(call->queue)) : 0;
    return PY_CHANGE(call, claret_workspace_array(OUT, workspace, name, dtype, shape))
               ? py_result(call, call->made)
               : NULL;
}

static const claret_parameter *any_value(const void *name, size_t index)
{
    static _Thread_local claret_parameter parameter;
    parameter = (claret_parameter){.name = name, .type = "value", .kind = CLARET_PARAMETER_VALUE};
    return index ? NULL : &parameter;
}

PY_DEFINE(_set, "self, name, /, *value", "")
{
    static py_definition no_options;
    claret_workspace *workspace = own_workspace(call);
    const char *name = py_text(call, ARG(1), "");
    PyObject *object = call->rest.count ? call->rest.items[0] : NULL;
    if (object && py_is(&py_table_class, object)) {
        claret_table *table = py_unwrap(call, &py_table_class, object);
        return PY_NONE_IF(PY_CHANGE(call, claret_workspace_set_table(workspace, name, table)));
    }
    /* Steps may write to what a name stands for, so a Scalar becomes an array of its own. */
    if (object && py_is_scalar(object))
        object = py_hold_object(call, py_as_array(call, object, 0, NULL, NULL));
    claret_value value = {0};
    if (object && py_generator(call, object, &value)) object = NULL;
    PyObject *one = object && !call->failed ? py_hold_object(call, PyTuple_Pack(1, object)) : NULL;
    if (one) {
        claret_args args = py_arguments(call, (py_callee){name, any_value}, &no_options, one, NULL);
        if (!call->failed) value = args.items->value;
    }
    return PY_NONE_IF(PY_CHANGE(call, claret_workspace_set(workspace, name, value)));
}

PY_DEFINE(_get, "self, name, /", "")
{
    claret_workspace *workspace = own_workspace(call);
    const char *name = py_text(call, ARG(1), NULL);
    claret_value value;
    return py_lock_objects(call, false) &&
                   PY_CHECK(call, claret_workspace_get(&value, workspace, name))
               ? py_from_value(call, value)
               : NULL;
}

static PyObject *build_kernel(py_call *call, const char *source, bool is_path)
{
    claret_workspace *workspace = own_workspace(call);
    const char *name = py_text(call, ARG(2), NULL);
    claret_program_options options =
        py_build_options(call, (PyObject *[]){NULL, ARG(3), ARG(4), ARG(5), ARG(6)});
    options.real = py_dtype(call, ARG(7), 0);
    claret_kernel *kernel;
    if (!PY_CHANGE(call, (is_path ? claret_workspace_kernel_from_file
                                  : claret_workspace_kernel_from_text)(&kernel, workspace, source,
                                                                       name, &options)))
        return NULL;
    return py_adopt(call, &py_kernel_class, NULL, kernel);
}

#define KERNEL_OPTIONS                                                                             \
    "name=None, *, defines=None, include_folders=(), flags=None, structs=(), real=None"

PY_DEFINE(kernel, "self, /, source, " KERNEL_OPTIONS,
          "The Kernel `name` of the text `source`, built once for each set of options.\n\n"
          "`defines`, `include_folders`, `flags`, `structs` and `real` are as for a Program.")
{
    return build_kernel(call, py_text(call, ARG(1), NULL), false);
}

PY_DEFINE(kernel_from_file, "self, /, path, " KERNEL_OPTIONS,
          "The Kernel `name` of the file at `path`, built once for each set of options.\n\n"
          "`defines`, `include_folders`, `flags`, `structs` and `real` are as for a Program.")
{
    return build_kernel(call, py_path(call, ARG(1)), true);
}

PY_DEFINE(c_name, "self, dtype, /", "OpenCL's name for a `dtype`, such as 'float4'.")
{
    claret_dtype dtype = py_dtype(call, ARG(1), 0);
    return dtype ? py_from_text(claret_dtype_c_name(dtype)) : py_reject(call, ARG(1), "a dtype");
}

static PyObject *name_at(const void *workspace, size_t index)
{
    return py_from_text(claret_workspace_name(workspace, index));
}

static PyObject *names_of(const claret_workspace *workspace)
{
    size_t count = 0;
    while (claret_workspace_name(workspace, count))
        count++;
    return py_tuple_of(count, name_at, workspace);
}

PY_GETTER(names, workspace, py_lock_objects(call, false) ? names_of(x) : NULL)
PY_GETTER(queue, workspace, py_from_queue(claret_workspace_queue(x)))

PY_PART(workspaces)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(names, "The names of its arrays, numbers and tables."),
        PY_PROPERTY(queue, "The queue that its plans run on."),
        {0},
    };
    return py_add_class(&py_workspace_class,
                        PY_SLOTS({Py_tp_new, Workspace_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_workspace_class.type, &array_def, &_set_def, &_get_def, &kernel_def,
                      &kernel_from_file_def, &c_name_def);
}
