/* The base classes of the PyOpenCL layer's Kernel and Program. They are in C so that a launch
 * runs no Python. */
#include "pyopencl/pyopencl_arguments.h"
#include "runtime/events.h"

#include <structmember.h>

typedef struct launcher {
    PyObject_HEAD PyObject *kernel; /* a claret.Kernel, which many of these may share */
    PyObject *program;
    PyObject *prepare;   /* optional: gives the arguments for those of a call */
    PyObject *arguments; /* a list, with Ellipsis where none is set; NULL until one is */
    bool is_attribute;   /* It was got as program.name. */
} launcher;

typedef struct kernel_source {
    PyObject_HEAD PyObject *kernels; /* claret.Kernels by name; may be NULL */
    PyObject *set_arguments; /* by name, the list that set_arg last gave a program.name; or NULL */
} kernel_source;

static PyObject *kernel_class, *event_class, *translate;

PY_DEFINE(_set_compat_classes, "kernel, event, translate, /", "What launchers make and raise.")
{
    kernel_class = Py_NewRef(ARG(0));
    event_class = Py_NewRef(ARG(1));
    translate = Py_NewRef(ARG(2));
    Py_RETURN_NONE;
}

/* Gives NULL, with the exception as PyOpenCL has it. */
static PyObject *raise_translated(const char *routine)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *error = PyObject_CallFunction(translate, "Os", value, routine);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return NULL;
}

/* Gives the kernel that was built for the queue's device, or for NULL the first device's. */
static claret_kernel *kernel_for(py_call *call, launcher *self, PyObject *queue)
{
    if (!self->kernel) return py_fail(call, PyExc_ValueError, "the kernel is not initialized");
    claret_kernel *kernel = py_unwrap(call, &py_kernel_class, self->kernel);
    if (!kernel || !queue ||
        claret_queue_device(((py_counted *)self->kernel)->queue) ==
            claret_queue_device(call->queue))
        return kernel;
    PyObject *other = PyObject_CallMethod((PyObject *)self, "_kernel_for", "(O)", queue);
    return py_unwrap(call, &py_kernel_class, py_hold_object(call, other));
}

static PyObject *arguments_of(py_call *call, launcher *self, size_t count)
{
    if (!self->arguments) {
        PyObject *list = PyList_New((Py_ssize_t)count);
        for (size_t i = 0; list && i < count; i++)
            PyList_SetItem(list, (Py_ssize_t)i, Py_NewRef(Py_Ellipsis));
        self->arguments = list;
    }
    return py_hold_object(call, Py_XNewRef(self->arguments));
}

/* Programs set the arguments of one program.name and launch another. Gives the dictionary through
 * which they pass, or NULL for a kernel that keeps to its own. */
static PyObject *passed_on(const launcher *self)
{
    return self->is_attribute && self->program ? ((kernel_source *)self->program)->set_arguments
                                               : NULL;
}

static void pass_on(py_call *call, const launcher *self, const claret_kernel *kernel)
{
    if (!call->failed && passed_on(self) &&
        PyDict_SetItemString(passed_on(self), claret_kernel_describe(kernel)->name,
                             self->arguments) < 0)
        call->failed = true;
}

/* A launcher without arguments takes a copy of those that were passed on. One that launches its own
 * withdraws them, so that the program does not keep their memory. */
static void take_over(launcher *self, const claret_kernel *kernel, bool is_launch)
{
    if (!kernel || !passed_on(self) || !PyDict_Size(passed_on(self))) return;
    const char *name = claret_kernel_describe(kernel)->name;
    PyObject *list = PyDict_GetItemString(passed_on(self), name);
    if (list && !self->arguments)
        self->arguments = PySequence_List(list);
    else if (list && list == self->arguments && is_launch)
        PyDict_DelItemString(passed_on(self), name);
}

/* A call must not keep memory from going back to its pool, so it remembers that weakly. */
static claret_value set_one(py_call *call, const claret_kernel *kernel, PyObject *list,
                            size_t index, PyObject *object, bool weakly)
{
    claret_value value = py_pyopencl_argument(call, kernel, index, &object);
    if (call->failed) return value;
    bool is_memory = value.kind == CLARET_VALUE_BUFFER || value.kind == CLARET_VALUE_ARRAY ||
                     value.kind == CLARET_VALUE_IMAGE;
    PyObject *kept = weakly && is_memory ? PyWeakref_NewRef(object, NULL) : Py_NewRef(object);
    if (!kept || PyList_SetItem(list, (Py_ssize_t)index, kept) < 0) call->failed = true;
    return value;
}

/* Sets every argument from the call's *args. */
static claret_args set_all(py_call *call, launcher *self, const claret_kernel *kernel, bool weakly)
{
    py_list given = {call->rest.count, call->rest.items};
    if (!call->failed && py_given(self->prepare)) {
        PyObject *all = py_hold_object(call, py_from_objects(given.items, given.count));
        PyObject *made = all ? PyObject_CallFunctionObjArgs(self->prepare, all, NULL) : NULL;
        given = py_items(call, py_hold_object(call, made));
    }
    if (call->failed) return CLARET_NO_ARGS;
    const claret_kernel_info *info = claret_kernel_describe(kernel);
    if (given.count != info->parameter_count)
        py_fail(call, PyExc_TypeError, "%s takes %zu arguments, not %zu", info->declaration,
                info->parameter_count, given.count);
    PyObject *list = arguments_of(call, self, info->parameter_count);
    claret_arg *items = py_scratch(call, given.count, sizeof *items);
    for (size_t i = 0; i < given.count && !call->failed; i++)
        items[i].value = set_one(call, kernel, list, i, given.items[i], weakly);
    return (claret_args){given.count, items};
}

static claret_args recall_all(py_call *call, launcher *self, const claret_kernel *kernel)
{
    size_t count = kernel ? claret_kernel_describe(kernel)->parameter_count : 0;
    PyObject *list = kernel ? arguments_of(call, self, count) : NULL;
    claret_arg *items = py_scratch(call, count, sizeof *items);
    for (size_t i = 0; i < count && !call->failed; i++) {
        PyObject *object = py_hold_object(call, PySequence_GetItem(list, (Py_ssize_t)i));
        bool is_weak = object && PyWeakref_CheckRefExact(object);
        if (is_weak) object = py_hold_object(call, PyObject_CallNoArgs(object));
        if (object == (is_weak ? Py_None : Py_Ellipsis))
            py_fail(call, PyExc_TypeError, "the argument for \"%s\" %s",
                    claret_kernel_parameter(kernel, i)->name,
                    is_weak ? "has been freed since the last call" : "is not set");
        if (!call->failed) items[i].value = py_pyopencl_argument(call, kernel, i, &object);
    }
    return (claret_args){count, items};
}

/* With g_times_l the global size counts groups, so it is multiplied by the local size. An axis
 * that either lacks has an extent of one. */
static void multiply_sizes(py_call *call, claret_launch_options *options)
{
    claret_shape groups = options->global, items = options->local;
    size_t ndim = Py_MAX(groups.ndim, items.ndim);
    int64_t *dims = py_scratch(call, 2 * ndim, sizeof *dims);
    if (!dims || !items.ndim) return;
    for (size_t i = 0; i < ndim; i++) {
        dims[ndim + i] = i < items.ndim ? items.dims[i] : 1;
        if (__builtin_mul_overflow(i < groups.ndim ? groups.dims[i] : 1, dims[ndim + i], &dims[i]))
            py_fail(call, PyExc_ValueError, "the global size is too large");
    }
    options->global = (claret_shape){ndim, dims};
    options->local = (claret_shape){ndim, dims + ndim};
}

enum { SELF, QUEUE, GLOBAL_SIZE, LOCAL_SIZE, GLOBAL_OFFSET, WAIT_FOR, G_TIMES_L };

static PyObject *enqueue_nd_range(py_call *call, bool has_arguments)
{
    launcher *self = (launcher *)ARG(SELF);
    if (!PyObject_TypeCheck(ARG(QUEUE), py_queue_type))
        return py_reject(call, ARG(QUEUE), "a CommandQueue");
    claret_queue *queue = py_queue(call, ARG(QUEUE));
    claret_kernel *kernel = kernel_for(call, self, ARG(QUEUE));
    if (self->arguments || !has_arguments) take_over(self, kernel, true);
    claret_args args =
        has_arguments ? set_all(call, self, kernel, true) : recall_all(call, self, kernel);
    claret_event *event = NULL;
    claret_launch_options options = {
        .size = sizeof options,
        .after = py_events(call, ARG(WAIT_FOR)),
        .event = &event,
        .global = py_shape(call, ARG(GLOBAL_SIZE)),
        .local = py_shape(call, py_given(ARG(LOCAL_SIZE)) ? ARG(LOCAL_SIZE) : NULL),
        .offset = py_shape(call, py_given(ARG(GLOBAL_OFFSET)) ? ARG(GLOBAL_OFFSET) : NULL)};
    if (!options.global.ndim) py_fail(call, PyExc_ValueError, "the global size has no dimensions");
    if (py_flag(call, ARG(G_TIMES_L), false)) multiply_sizes(call, &options);
    if (!PY_RUN(call, claret_launch(kernel, queue, args, &options)))
        return raise_translated("clEnqueueNDRangeKernel");
    return py_adopt(call, &py_event_class, event_class, event);
}

PY_DEFINE(kernel,
          "self, /, queue, global_size, local_size, *args, global_offset=None, wait_for=None, "
          "g_times_l=False, allow_empty_ndrange=False",
          "")
{
    return enqueue_nd_range(call, true);
}

static PyObject *call_launcher(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return py_invoke_tuple(&kernel_def, self, args, kwargs);
}

PY_DEFINE(_enqueue, "self, queue, global_size, local_size, global_offset, wait_for, g_times_l, /",
          "Launches with the arguments that are set.")
{
    return enqueue_nd_range(call, false);
}

PY_DEFINE(set_args, "self, /, *args", "Sets every argument, for enqueue_nd_range_kernel.")
{
    launcher *self = (launcher *)ARG(SELF);
    const claret_kernel *kernel = kernel_for(call, self, NULL);
    set_all(call, self, kernel, false);
    pass_on(call, self, kernel);
    return call->failed ? raise_translated("clSetKernelArg") : Py_NewRef(Py_None);
}

PY_DEFINE(set_arg, "self, /, arg_index, arg", "Sets one argument, for enqueue_nd_range_kernel.")
{
    launcher *self = (launcher *)ARG(SELF);
    const claret_kernel *kernel = kernel_for(call, self, NULL);
    size_t index = py_natural(call, ARG(1), 0);
    if (call->failed) return raise_translated("clSetKernelArg");
    const claret_kernel_info *info = claret_kernel_describe(kernel);
    if (index >= info->parameter_count)
        py_fail(call, PyExc_IndexError, "%s has no argument %zu", info->declaration, index);
    if (!call->failed) take_over(self, kernel, false);
    PyObject *list = arguments_of(call, self, info->parameter_count);
    if (list) set_one(call, kernel, list, index, ARG(2), false);
    pass_on(call, self, kernel);
    return call->failed ? raise_translated("clSetKernelArg") : Py_NewRef(Py_None);
}

static int traverse(PyObject *object, visitproc visit, void *arg)
{
    const launcher *self = (launcher *)object;
    Py_VISIT(Py_TYPE(object));
    Py_VISIT(self->program);
    Py_VISIT(self->prepare);
    Py_VISIT(self->arguments);
    return 0;
}

static int clear(PyObject *object)
{
    launcher *self = (launcher *)object;
    Py_CLEAR(self->kernel);
    Py_CLEAR(self->program);
    Py_CLEAR(self->prepare);
    Py_CLEAR(self->arguments);
    return 0;
}

static void destroy_launcher(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    clear(self);
    py_free_instance(self);
}

static PyObject *new_launcher(PyObject *program, PyObject *kernel)
{
    launcher *self = kernel ? py_new_instance((PyTypeObject *)kernel_class) : NULL;
    if (self) {
        self->kernel = kernel;
        self->program = Py_NewRef(program);
        self->is_attribute = true;
    } else {
        Py_XDECREF(kernel);
    }
    return (PyObject *)self;
}

/* Each program.name has arguments of its own, as in PyOpenCL, but they share the driver's kernel.
 */
static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    PyObject *kernels = ((kernel_source *)self)->kernels;
    PyObject *found = kernels ? PyDict_GetItem(kernels, name) : NULL;
    if (found) return new_launcher(self, Py_NewRef(found));
    found = PyObject_GenericGetAttr(self, name);
    if (found || !PyErr_ExceptionMatches(PyExc_AttributeError)) return found;
    PyErr_Clear();
    PyObject *type = (PyObject *)Py_TYPE(self);
    return new_launcher(self, PyObject_CallMethod(type, "_keep_kernel", "OO", self, name));
}

static void destroy_source(PyObject *self)
{
    Py_XDECREF(((kernel_source *)self)->kernels);
    Py_XDECREF(((kernel_source *)self)->set_arguments);
    py_free_instance(self);
}

static bool add_kernel_source(void)
{
    static PyMemberDef members[] = {
        {"_kernels", T_OBJECT, offsetof(kernel_source, kernels), 0, NULL},
        {"_set_arguments", T_OBJECT, offsetof(kernel_source, set_arguments), 0, NULL},
        {0}};
    PyType_Slot slots[] = {{Py_tp_new, PyType_GenericNew},
                           {Py_tp_dealloc, destroy_source},
                           {Py_tp_getattro, get_attribute},
                           {Py_tp_members, members},
                           {0}};
    return py_add_type(&(PyType_Spec){"claret._KernelSource", sizeof(kernel_source), 0,
                                      Py_TPFLAGS_BASETYPE, slots});
}

PY_PART(launcher)
{
    static PyMemberDef members[] = {
        {"_kernel", T_OBJECT, offsetof(launcher, kernel), 0, NULL},
        {"_program", T_OBJECT, offsetof(launcher, program), 0, NULL},
        {"_prepare", T_OBJECT, offsetof(launcher, prepare), 0, NULL},
        {"_arguments", T_OBJECT_EX, offsetof(launcher, arguments), 0, NULL},
        {0},
    };
    PyType_Slot slots[] = {{Py_tp_new, PyType_GenericNew},
                           {Py_tp_dealloc, destroy_launcher},
                           {Py_tp_traverse, traverse},
                           {Py_tp_clear, clear},
                           {Py_tp_call, call_launcher},
                           {Py_tp_members, members},
                           {0}};
    PyTypeObject *type = py_add_type(&(PyType_Spec){
        "claret._Launcher", sizeof(launcher), 0, Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots});
    return type && PY_METHODS(type, &_enqueue_def, &set_args_def, &set_arg_def) &&
           PY_FUNCTIONS(&_set_compat_classes_def) && add_kernel_source();
}
