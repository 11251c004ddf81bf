/* The Kernel class: making one from a Program, and launching it when it is called. */
#include "core/callbacks.h"
#include "kernel/arguments.h"
#include "program/programs.h"
#include "runtime/events.h"

static py_vectorcall launch_from_vector;
PY_CLASS(kernel, .name = "claret.Kernel", .wanted = "a Kernel", .call = launch_from_vector);

enum { GLOBAL_SIZE, LOCAL_SIZE, GLOBAL_OFFSET, ROUND_UP, QUEUE, AFTER, EVENT };
static py_definition launch_options, no_options;

const claret_parameter *py_kernel_parameter(const void *kernel, size_t index)
{
    return claret_kernel_parameter(kernel, index);
}

static claret_shape extents_of(py_call *call, PyObject *object)
{
    if (!py_given(object)) return CLARET_SHAPE_0D;
    claret_shape shape = py_shape(call, object);
    /* To the library, none means the default. The shape of a 0-d array means one work-item. */
    static const int64_t one = 1;
    return shape.ndim || object == ARG(GLOBAL_OFFSET) ? shape : (claret_shape){1, &one};
}

static PyObject *launch_with_options(py_call *call, const py_counted *self, claret_args all)
{
    claret_queue *queue = py_given(ARG(QUEUE)) ? py_queue(call, ARG(QUEUE))
                          : call->queue        ? call->queue
                                               : self->queue;
    py_command command;
    py_command_read(call, &command, ARG(AFTER), ARG(EVENT), NULL);
    claret_launch_options options = {.size = sizeof options,
                                     .after = command.options.after,
                                     .event = command.options.event,
                                     .global = extents_of(call, ARG(GLOBAL_SIZE)),
                                     .local = extents_of(call, ARG(LOCAL_SIZE)),
                                     .offset = extents_of(call, ARG(GLOBAL_OFFSET)),
                                     .round_up = py_flag(call, ARG(ROUND_UP), false)};
    (void)PY_RUN(call, claret_launch(self->handle, queue, all, &options));
    return py_end(call, py_command_result(call, &command));
}

static PyObject *launch_from_tuple(PyObject *object, PyObject *args, PyObject *kwargs)
{
    const py_counted *self = (py_counted *)object;
    py_callee callee = {self->handle, py_kernel_parameter};
    py_call call;
    py_begin(&call);
    return launch_with_options(&call, self,
                               py_arguments(&call, callee, &launch_options, args, kwargs));
}

static PyObject *launch_from_vector(PyObject *object, PyObject *const *args, size_t count,
                                    PyObject *names)
{
    const py_counted *self = (py_counted *)object;
    py_callee callee = {self->handle, py_kernel_parameter};
    count &= SIZE_MAX >> 1; /* the top bit is a flag */
    py_call call;
    py_begin(&call);
    return launch_with_options(
        &call, self, py_vector_arguments(&call, callee, &launch_options, args, count, names));
}

static bool set_defaults(claret_kernel *kernel, PyObject *args, PyObject *kwargs)
{
    py_call call;
    py_begin(&call);
    claret_args all =
        py_arguments(&call, (py_callee){kernel, py_kernel_parameter}, &no_options, args, kwargs);
    bool done = PY_RUN(&call, claret_kernel_set(kernel, all));
    py_end(&call, NULL);
    return done;
}

PY_DEFINE(set_defaults, "self, /, *args, **kwargs",
          "Keeps `args` and `kwargs`, alive, for the calls that do not give their own.")
{
    PyObject *partial = py_partial(call, ARG(0));
    claret_kernel *kernel = py_unwrap(call, &py_kernel_class, ARG(0));
    return PY_NONE_IF(
        kernel && set_defaults(kernel, PyTuple_GetItem(partial, 1), PyTuple_GetItem(partial, 2)));
}

PY_DEFINE(clear_defaults, "self, /, *names",
          "Forgets the defaults of the parameters with these `names`, or of all.")
{
    claret_kernel *kernel = py_unwrap(call, &py_kernel_class, ARG(0));
    if (!kernel) return NULL;
    size_t named = call->rest.count;
    size_t count = named ? named : claret_kernel_describe(kernel)->parameter_count;
    claret_arg *items = py_scratch(call, count, sizeof *items);
    for (size_t i = 0; items && i < named; i++)
        items[i].name = py_text(call, call->rest.items[i], "");
    return PY_NONE_IF(PY_RUN(call, claret_kernel_set(kernel, (claret_args){count, items})));
}

static PyObject *kernel_object(py_call *call, PyObject *type, PyObject *source, const char *name,
                               const claret_kernel_options *options)
{
    claret_program *program = py_unwrap_on(call, &py_program_class, source, NULL);
    claret_kernel *kernel;
    if (!PY_RUN(call, claret_kernel_create(&kernel, program, name, options))) return NULL;
    return py_adopt(call, &py_kernel_class, type, kernel);
}

static PyObject *kernel_by_name(py_call *call, PyObject *program, const char *name)
{
    return kernel_object(call, NULL, program, name, NULL);
}

PY_CONSTRUCTOR(
    Kernel,
    "program, name=None, *, parameters=None, names=(), defaults=None, trust_arguments=False")
{
    PyObject *program = ARG(1), *defaults = py_given(ARG(5)) ? ARG(5) : NULL;
    if (defaults && !PyDict_Check(defaults)) return py_reject(call, defaults, "a dict");
    if (PyUnicode_Check(program))
        program = py_hold_object(
            call, PyObject_CallFunctionObjArgs((PyObject *)py_program_class.type, program, NULL));
    claret_kernel_options options = {sizeof options, .parameters = py_text(call, ARG(3), NULL),
                                     .names = py_strings(call, ARG(4)),
                                     .trust_arguments = py_flag(call, ARG(6), false)};
    const char *name = py_text(call, ARG(2), NULL);
    PyObject *self = kernel_object(call, ARG(0), program, name, &options);
    if (self && defaults && !set_defaults(((py_counted *)self)->handle, NULL, defaults))
        Py_CLEAR(self);
    return self;
}

static PyObject *required_of(const claret_kernel_info *info)
{
    const size_t *size = info->required_group;
    return size[0] ? Py_BuildValue("(KKK)", size[0], size[1], size[2]) : Py_NewRef(Py_None);
}

#define INFO claret_kernel_describe(x)
PY_GETTER(name, kernel, py_from_text(INFO->name))
PY_GETTER(declaration, kernel, py_from_text(INFO->declaration))
PY_GETTER(parameters, kernel,
          py_from_parameters((py_callee){x, py_kernel_parameter}, INFO->parameter_count))
PY_GETTER(max_group_size, kernel, PyLong_FromSize_t(INFO->max_group_size))
PY_GETTER(group_size_multiple, kernel, PyLong_FromSize_t(INFO->group_size_multiple))
PY_GETTER(required_group, kernel, required_of(INFO))
PY_GETTER(local_memory, kernel, PyLong_FromUnsignedLongLong(INFO->local_memory))
PY_GETTER(queue, kernel, py_from_queue(call->queue))
PY_GETTER(handle, kernel, PyLong_FromVoidPtr(claret_kernel_cl(x)))

static PyObject *represent(PyObject *self)
{
    return PyUnicode_FromFormat("<claret.Kernel %s>",
                                claret_kernel_describe(((py_counted *)self)->handle)->declaration);
}

PY_PART(kernels)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(name, "The kernel's name in the source."),
        PY_PROPERTY(declaration, "Its name and parameters, as OpenCL C."),
        PY_PROPERTY(parameters, "A Parameter for each of its parameters, in order."),
        PY_PROPERTY(max_group_size, "The most work-items in a group."),
        PY_PROPERTY(group_size_multiple, "What a group's size is best a multiple of."),
        PY_PROPERTY(required_group, "The size that `reqd_work_group_size` demands, or None."),
        PY_PROPERTY(local_memory, "The bytes of local memory that it declares itself."),
        PY_PROPERTY(queue, "Where it runs when no argument has a queue."),
        PY_PROPERTY(handle, "OpenCL's `cl_kernel`, as an integer."),
        {0},
    };
    static const char doc[] =
        "Kernel(program, name=None, *, parameters=None, names=(), defaults=None, "
        "trust_arguments=False)\n"
        "--\n\n"
        "A kernel of your own OpenCL C, which is launched by calling it.\n\n"
        "    saxpy = claret.Kernel(source)\n"
        "    saxpy(2.0, x, y, global_size=len(x))\n\n"
        "`program` is a Program or a source, and `name` picks one of several kernels.\n"
        "`defaults` is a dict of arguments for the calls that give none, and `names`\n"
        "renames the parameters in order. `parameters` declares them, for a driver's\n"
        "binary. Where they are unknown, `trust_arguments` takes each to be what its\n"
        "argument is.\n\n"
        "A call takes arguments by position or by name, checks each, and does not wait.\n"
        "`global_size` has one to three extents, and by default is the size of the first\n"
        "array. `local_size` and `global_offset` are OpenCL's, and `round_up` extends the\n"
        "size to whole work-groups. The launch goes to `queue`, starts after the events\n"
        "in `after`, and gives its Event if `event` is true.";
    no_options.name = "set_defaults";
    py_new_kernel = kernel_by_name;
    return py_define_options(&launch_options, "kernel",
                             PY_WORDS("global_size", "local_size", "global_offset", "round_up",
                                      "queue", "after", "event")) &&
           py_add_class(&py_kernel_class,
                        PY_SLOTS({Py_tp_doc, (void *)doc}, {Py_tp_new, Kernel_new},
                                 {Py_tp_call, launch_from_tuple}, {Py_tp_repr, represent},
                                 {Py_tp_getset, properties})) &&
           PY_METHODS(py_kernel_class.type, &set_defaults_def, &clear_defaults_def);
}
