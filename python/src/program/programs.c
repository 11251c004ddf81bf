/* The Program class: building, linking and loading OpenCL C, whose kernels become attributes. */
#include "program/programs.h"

#include "memory/host_memory.h"

#define PROGRAM_OPTIONS                                                                            \
    "*, " PY_BUILD_OPTIONS                                                                         \
    ", real=None, compile_only=False, queue=None, untyped_pointers=False, unsaved=False"           \
    ", cache_folder=None"

static claret_status wrap_program(void **out, claret_queue *queue, void *raw)
{
    claret_program *program;
    claret_status status = claret_program_wrap(&program, queue, raw);
    *out = program;
    return status;
}

PY_CLASS(program, .name = "claret.Program", .wanted = "a Program", .wrap_on = wrap_program);

py_kernel_maker *py_new_kernel;

static claret_dtypes dtypes_of(py_call *call, PyObject *object)
{
    py_list list = py_items(call, object);
    claret_dtype *dtypes = py_scratch(call, list.count, sizeof *dtypes);
    for (size_t i = 0; dtypes && i < list.count; i++)
        dtypes[i] = py_dtype(call, list.items[i], 0);
    return (claret_dtypes){list.count, dtypes};
}

claret_program_options py_build_options(py_call *call, PyObject *const *arguments)
{
    PyObject *defines = arguments[1];
    if (!call->failed && defines && PyDict_Check(defines))
        defines =
            py_hold_object(call, py_call_python("claret._arguments", "defines", "(O)", defines));
    return (claret_program_options){.size = sizeof(claret_program_options),
                                    .name = py_text(call, arguments[0], NULL),
                                    .defines = py_strings(call, defines),
                                    .include_folders = py_paths(call, arguments[2]),
                                    .flags = py_text(call, arguments[3], NULL),
                                    .structs = dtypes_of(call, arguments[4])};
}

static PyObject *build_from_source(py_call *call, const char *given, bool is_path)
{
    claret_program_options options = py_build_options(call, &ARG(2));
    options.real = py_dtype(call, ARG(7), 0);
    options.compile_only = py_flag(call, ARG(8), false);
    options.untyped_pointers = py_flag(call, ARG(10), false);
    options.unsaved = py_flag(call, ARG(11), false);
    options.cache_folder = py_given(ARG(12)) ? py_path(call, ARG(12)) : NULL;
    claret_queue *queue = py_queue(call, ARG(9));
    claret_program *program;
    if (!PY_RUN(call, is_path ? claret_program_from_file(&program, queue, given, &options)
                              : claret_program_from_text(&program, queue, given, &options)))
        return NULL;
    return py_adopt(call, &py_program_class, ARG(0), program);
}

PY_CONSTRUCTOR(Program, "source, " PROGRAM_OPTIONS)
{
    return build_from_source(call, py_text(call, ARG(1), NULL), false);
}

PY_DEFINE(from_file, "cls, /, path, " PROGRAM_OPTIONS,
          "Builds the file of OpenCL C at `path`, with the options of the constructor.")
{
    return build_from_source(call, py_path(call, ARG(1)), true);
}

PY_DEFINE(from_binary, "cls, /, binary, *, flags=None, queue=None",
          "Loads a `binary` that the method of that name gave, or SPIR-V.\n\n"
          "These are code, so load only what you trust.")
{
    PyObject *keeper;
    const Py_buffer *view = py_host_view(call, &keeper, ARG(1), PyBUF_ANY_CONTIGUOUS);
    claret_program_options options = {sizeof options, .flags = py_text(call, ARG(2), NULL)};
    claret_queue *queue = py_queue(call, ARG(3));
    claret_program *program;
    if (!PY_RUN(call, claret_program_from_binary(&program, queue, view->buf, (size_t)view->len,
                                                 &options)))
        return NULL;
    return py_adopt(call, &py_program_class, ARG(0), program);
}

PY_DEFINE(link, "cls, /, objects, *, flags=None",
          "Links `objects`, which are programs that were built `compile_only`, into one.")
{
    py_list list = py_items(call, ARG(1));
    claret_program **objects = py_scratch(call, list.count, sizeof *objects), *program;
    for (size_t i = list.count; objects && i-- > 0;)
        objects[i] = py_unwrap_on(call, &py_program_class, list.items[i], NULL);
    claret_program_options options = {sizeof options, .flags = py_text(call, ARG(2), NULL)};
    claret_programs all = {list.count, objects};
    if (!PY_RUN(call, claret_program_link(&program, all, &options))) return NULL;
    return py_adopt(call, &py_program_class, ARG(0), program);
}

PY_DEFINE(binary, "self, /, format='claret'",
          "The built program as bytes, for `from_binary`.\n\n"
          "The `format` 'claret' has a checksum and the signatures, and 'driver' is the\n"
          "driver's own.")
{
    claret_program *program = py_unwrap(call, &py_program_class, ARG(0));
    claret_binary_format format = py_choice(call, ARG(1), PY_WORDS("claret", "driver"));
    void *data;
    size_t length;
    if (!PY_RUN(call, claret_program_binary(&data, &length, program, format))) return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(data, (Py_ssize_t)length);
    claret_free(data);
    return bytes;
}

static bool has_kernel(const claret_program *program, PyObject *name)
{
    const char *own;
    for (size_t i = 0; (own = claret_program_kernel_name(program, i)); i++)
        if (PyUnicode_CompareWithASCIIString(name, own) == 0) return true;
    return false;
}

static PyObject *keep_kernel(PyObject *object, PyObject *name)
{
    py_counted *self = (py_counted *)object;
    py_call call;
    py_begin(&call);
    PyObject *kernel =
        py_hold_object(&call, py_new_kernel(&call, object, py_text(&call, name, NULL)));
    if (kernel && !self->cache) self->cache = PyDict_New();
    /* Another thread may have been first. */
    return py_end(&call, kernel && self->cache
                             ? PyObject_CallMethod(self->cache, "setdefault", "OO", name, kernel)
                             : NULL);
}

/* program.name is a kernel, made once, unless the program has an attribute of that name. */
static PyObject *get_attribute(PyObject *object, PyObject *name)
{
    const py_counted *self = (py_counted *)object;
    PyObject *found = self->cache ? PyDict_GetItem(self->cache, name) : NULL;
    if (found) return Py_NewRef(found);
    found = PyObject_GenericGetAttr(object, name);
    if (found || !PyErr_ExceptionMatches(PyExc_AttributeError) || !has_kernel(self->handle, name))
        return found;
    PyErr_Clear();
    return keep_kernel(object, name);
}

static PyObject *kernel_name_at(const void *program, size_t index)
{
    return py_from_text(claret_program_kernel_name(program, index));
}

PY_GETTER(log, program, py_from_text(claret_program_log(x)))
PY_GETTER(source, program, py_from_text(claret_program_source(x)))
PY_GETTER(kernel_names, program, py_tuple_of(claret_program_kernel_count(x), kernel_name_at, x))
PY_GETTER(queue, program, py_from_queue(call->queue))
PY_GETTER(handle, program, PyLong_FromVoidPtr(claret_program_cl(x)))

PY_DEFINE(declare, "dtype, /",
          "The OpenCL C that declares a struct `dtype`, and those that it contains.")
{
    claret_dtype dtype = py_dtype(call, ARG(0), 0);
    char *text;
    if (!PY_CHECK(call, claret_dtype_declare(&text, dtype))) return NULL;
    return py_hold(call, claret_free, text) ? py_from_text(text) : NULL;
}

PY_PART(programs)
{
    claret_set_build_progress(true);
    static PyGetSetDef properties[] = {
        PY_PROPERTY(log, "The compiler's warnings, also when the program came from a cache."),
        PY_PROPERTY(source, "What the compiler was given, with defines and included files."),
        PY_PROPERTY(kernel_names, "The names of its kernels, sorted."),
        PY_PROPERTY(queue, "The queue that it was built for."),
        PY_PROPERTY(handle, "OpenCL's `cl_program`, as an integer."),
        {0},
    };
    static const char doc[] =
        "Program(source, " PROGRAM_OPTIONS ")\n"
        "--\n\n"
        "OpenCL C that has been built for a device. Its kernels are its attributes.\n\n"
        "`source` is built for `queue`, and goes by `name` in messages. `defines` is a\n"
        "dict of macros, `include_folders` are searched for headers, and `flags` go to\n"
        "the compiler. The dtypes in `structs` are declared before the source. `real`,\n"
        "such as 'float32', defines the type of that name and gives float literals its\n"
        "precision.\n\n"
        "`compile_only` makes an object for `link`. With `untyped_pointers`, a pointer to\n"
        "a typedef or a struct takes any dtype. Builds are cached on disk, in\n"
        "`cache_folder` if one is given, unless they are `unsaved`. A failure is a\n"
        "BuildError.";
    return py_add_class(&py_program_class,
                        PY_SLOTS({Py_tp_doc, (void *)doc}, {Py_tp_new, Program_new},
                                 {Py_tp_getattro, get_attribute}, {Py_tp_getset, properties})) &&
           py_add_class_method(py_program_class.type, &from_file_def) &&
           py_add_class_method(py_program_class.type, &from_binary_def) &&
           py_add_class_method(py_program_class.type, &link_def) &&
           PY_METHODS(py_program_class.type, &binary_def) && PY_FUNCTIONS(&declare_def);
}
