/* Converts the arguments of a user's kernel or pattern to the library's values, and defines
 * LocalMemory. This only says what each argument is; the library checks it against its
 * parameter. */
#include "kernel/arguments.h"

#include "array/operands.h"
#include "memory/buffers.h"
#include "memory/host_memory.h"

typedef struct local_memory {
    PyObject_HEAD size_t bytes;
} local_memory;

static PyTypeObject *local_type;
static PyObject *parameter_record, *dtype_name;

PY_CONSTRUCTOR(LocalMemory, "count, dtype='uint8'")
{
    size_t count = py_natural(call, ARG(1), 0);
    size_t size = claret_dtype_size(py_dtype(call, ARG(2), CLARET_U8));
    if (call->failed) return NULL;
    if (count > SIZE_MAX / size)
        return py_fail(call, PyExc_OverflowError, "that is too many bytes");
    local_memory *self = py_new_instance((PyTypeObject *)ARG(0));
    if (self) self->bytes = count * size;
    return (PyObject *)self;
}

static PyObject *get_nbytes(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromSize_t(((local_memory *)self)->bytes);
}

static const claret_parameter *find_callee_parameter(py_callee callee, const char *name,
                                                     size_t position)
{
    if (!name) return callee.parameter(callee.handle, position);
    const claret_parameter *parameter;
    for (size_t i = 0; (parameter = callee.parameter(callee.handle, i)); i++)
        if (strcmp(parameter->name, name) == 0) break;
    return parameter;
}

/* Converts NumPy's common scalars without the call of item() that py_number makes. */
static bool quick_scalar(py_call *call, PyObject *object, claret_value *out)
{
    claret_dtype dtype = py_number_dtype((PyObject *)Py_TYPE(object));
    if (dtype >= CLARET_F16 && dtype <= CLARET_F64)
        *out = claret_value_float(PyFloat_AsDouble(object));
    else if (dtype >= CLARET_I8 && dtype <= CLARET_U32)
        *out = claret_value_int(PyLong_AsLongLong(object));
    else
        return false;
    out->dtype = dtype;
    return py_no_error(call);
}

static claret_value bytes_argument(py_call *call, PyObject *object, claret_dtype dtype)
{
    PyObject *keeper;
    const Py_buffer *view =
        call->failed ? NULL : py_host_view(call, &keeper, object, PyBUF_ANY_CONTIGUOUS);
    if (!view) return (claret_value){0};
    claret_value value = claret_value_bytes(view->buf, (size_t)view->len);
    value.dtype = dtype;
    return value;
}

/* The recently used struct dtypes that have the device's layout. They are matched by identity,
 * since equality ignores a struct's name. */
static struct {
    PyObject *dtype;
    claret_dtype code;
} recent_dtypes[16];

static claret_dtype recall_dtype(PyObject *dtype)
{
    for (size_t i = 0; i < PY_COUNT(recent_dtypes); i++)
        if (recent_dtypes[i].dtype == dtype) return recent_dtypes[i].code;
    return 0;
}

static void remember_dtype(PyObject *dtype, claret_dtype code)
{
    static size_t turn;
    size_t place = turn++ % PY_COUNT(recent_dtypes);
    PyObject *old = recent_dtypes[place].dtype;
    recent_dtypes[place].dtype = Py_NewRef(dtype);
    recent_dtypes[place].code = code;
    Py_XDECREF(old);
}

/* Converts a NumPy struct or vector, or an array that holds one. */
static claret_value record_of(py_call *call, PyObject *object, PyObject *dtype)
{
    claret_dtype code = recall_dtype(dtype);
    if (code) {
        const Py_buffer *view = py_buffer_view(call, object, PyBUF_SIMPLE);
        if (view && (size_t)view->len == claret_dtype_size(code))
            return claret_value_element(view->buf, code);
        return bytes_argument(call, object, code);
    }
    code = py_dtype(call, dtype, 0);
    PyObject *wanted = code ? py_hold_object(call, py_from_dtype(code)) : NULL;
    if (!wanted) return (claret_value){0};
    if (PyObject_RichCompareBool(dtype, wanted, Py_EQ) > 0) remember_dtype(dtype, code);
    if (!py_no_error(call)) return (claret_value){0};
    PyObject *laid_out = PyObject_CallMethod(py.numpy, "asarray", "OO", object, wanted);
    return bytes_argument(call, py_hold_object(call, laid_out), code);
}

static bool is_record_dtype(py_call *call, PyObject *dtype)
{
    if (!dtype || recall_dtype(dtype)) return dtype;
    return py_given(py_hold_object(call, PyObject_GetAttrString(dtype, "names")));
}

static claret_value vector_of(py_call *call, PyObject *object, const claret_parameter *parameter)
{
    PyObject *packed = py_call_python("claret._arguments", "pack_vector", "(Ois)", object,
                                      (int)parameter->dtype, parameter->name);
    return bytes_argument(call, py_hold_object(call, packed), parameter->dtype);
}

/* Converts an object that is neither a handle nor a number, for a parameter that is passed by
 * value. */
static claret_value host_value(py_call *call, PyObject *object, const claret_parameter *parameter)
{
    claret_value value = {0};
    bool is_array = PyObject_TypeCheck(object, py.ndarray);
    if (is_array || PyObject_TypeCheck(object, py.numpy_scalar)) {
        PyObject *dtype = py_hold_object(call, PyObject_GetAttr(object, dtype_name));
        if (is_record_dtype(call, dtype)) return record_of(call, object, dtype);
    }
    if (call->failed) return value;
    bool is_sequence = is_array || PyTuple_Check(object) || PyList_Check(object);
    if (is_sequence && claret_dtype_kind(parameter->dtype) == CLARET_KIND_VECTOR)
        return vector_of(call, object, parameter);
    if (is_array && parameter->dtype) {
        PyObject *item = py_hold_object(call, py_call_python("claret._arguments", "only_item",
                                                             "(Os)", object, parameter->name));
        if (item && py_number(call, item, &value)) return value;
    } else if (PyObject_CheckBuffer(object) && !PyObject_TypeCheck(object, py.numpy_scalar)) {
        return bytes_argument(call, object, 0);
    }
    py_fail(call, PyExc_TypeError, "parameter \"%s %s\" cannot take %R", parameter->type,
            parameter->name, (PyObject *)Py_TYPE(object));
    return value;
}

static void *memory_of(py_call *call, const py_class *cls, PyObject *object)
{
    return call->queue ? py_unwrap(call, cls, object) : py_unwrap_on(call, cls, object, NULL);
}

static bool is_plain_record(PyObject *object)
{
    static PyObject *record_type;
    if (!record_type) record_type = PyObject_GetAttrString(py.numpy, "void");
    return (PyObject *)Py_TYPE(object) == record_type;
}

static bool is_by_value(const claret_parameter *parameter)
{
    return parameter && parameter->kind == CLARET_PARAMETER_VALUE;
}

static claret_value argument_value(py_call *call, py_callee callee, const char *name,
                                   size_t position, PyObject *object)
{
    claret_value value = {0};
    if (PyFloat_CheckExact(object)) return claret_value_float(PyFloat_AsDouble(object));
    if (PyLong_CheckExact(object) && py_number(call, object, &value)) return value;
    if (py_is_scalar(object) && is_by_value(find_callee_parameter(callee, name, position))) {
        PyObject *host = py_hold_object(call, PyObject_CallMethod(object, "get", NULL));
        PyObject *nothing = host ? py_hold_object(call, PyTuple_New(0)) : NULL;
        if (!nothing || !(object = py_hold_object(call, PyObject_GetItem(host, nothing))))
            return value;
    }
    if (py_is_array(object)) {
        const claret_array *array = py_array_handle(call, object);
        /* The array keeps it alive. */
        if (array && !call->queue) call->queue = claret_array_queue(array);
        return claret_value_array(array);
    }
    if (object == Py_None) return claret_value_null();
    if (py_is(&py_buffer_class, object))
        return claret_value_buffer(memory_of(call, &py_buffer_class, object));
    if (quick_scalar(call, object, &value)) return value;
    if (PyObject_TypeCheck(object, local_type))
        return claret_value_local(((local_memory *)object)->bytes);
    if (py_is(&py_image_class, object))
        return claret_value_image(memory_of(call, &py_image_class, object));
    if (py_is(&py_sampler_class, object))
        return claret_value_sampler(py_unwrap(call, &py_sampler_class, object));
    if (!is_plain_record(object) && py_number(call, object, &value)) return value;
    const claret_parameter *parameter = find_callee_parameter(callee, name, position);
    /* The library says what is wrong, in its own words. */
    if (!parameter || call->failed) return claret_value_null();
    if (parameter->kind == CLARET_PARAMETER_VALUE || parameter->kind == CLARET_PARAMETER_UNKNOWN)
        return host_value(call, object, parameter);
    py_fail(call, PyExc_TypeError, "parameter \"%s\" takes %s, not %R", parameter->name,
            parameter->kind == CLARET_PARAMETER_LOCAL   ? "a LocalMemory"
            : parameter->kind == CLARET_PARAMETER_IMAGE ? "an Image"
            : parameter->kind == CLARET_PARAMETER_SAMPLER
                ? "a Sampler"
                : "an Array or a Buffer on the device, as from claret.asarray",
            (PyObject *)Py_TYPE(object));
    return value;
}

claret_value py_argument(py_call *call, py_callee callee, size_t position, PyObject *object)
{
    return argument_value(call, callee, NULL, position, object);
}

bool py_define_options(py_definition *options, const char *name, const char *const *names)
{
    options->name = name;
    for (; *names; names++)
        if (!(options->names[options->count++] = PyUnicode_InternFromString(*names))) return false;
    return true;
}

/* Gives the count of options when the name is not one. Names in code are interned, so most match
 * by identity. */
static size_t find_call_option(const py_definition *options, PyObject *key, const char *name,
                               py_callee callee)
{
    if (find_callee_parameter(callee, name, 0)) return options->count;
    for (size_t i = 0; i < options->count; i++)
        if (options->names[i] == key) return i;
    for (size_t i = 0; i < options->count; i++) {
        Py_ssize_t length;
        const char *option = PyUnicode_AsUTF8AndSize(options->names[i], &length);
        if (strncmp(name, option, (size_t)length) == 0 &&
            (!name[length] || strcmp(name + length, "_") == 0))
            return i;
    }
    return options->count;
}

/* Says whether it was an argument, and not an option. */
static bool add_keyword(py_call *call, claret_arg *item, py_callee callee, PyObject *key,
                        PyObject *object)
{
    const char *name = py_text(call, key, "");
    if (call->failed) return false;
    size_t option = find_call_option(call->definition, key, name, callee);
    if (option == call->count)
        *item = (claret_arg){name, argument_value(call, callee, name, 0, object)};
    else if (ARG(option))
        py_fail(call, PyExc_TypeError, "the option %R is given twice", key);
    else
        ARG(option) = object;
    return option == call->count;
}

static size_t add_keywords(py_call *call, claret_arg *items, size_t room, py_callee callee,
                           PyObject *kwargs)
{
    size_t count = 0;
    PyObject *key, *object;
    for (Py_ssize_t at = 0; room-- && !call->failed && PyDict_Next(kwargs, &at, &key, &object);) {
        /* Converting may run code that changes the dictionary, as may another thread. */
        py_hold_object(call, Py_NewRef(key));
        py_hold_object(call, Py_NewRef(object));
        count += add_keyword(call, items + count, callee, key, object);
    }
    return count;
}

static void expect_options(py_call *call, const py_definition *options)
{
    call->definition = options;
    call->count = options->count;
    memset(call->args, 0, sizeof call->args);
}

claret_args py_arguments(py_call *call, py_callee callee, const py_definition *options,
                         PyObject *args, PyObject *kwargs)
{
    expect_options(call, options);
    size_t count = args ? (size_t)PyTuple_Size(args) : 0;
    size_t named = kwargs ? (size_t)PyDict_Size(kwargs) : 0;
    claret_arg *items = py_scratch(call, count + named, sizeof *items);
    if (!items) return CLARET_NO_ARGS;
    for (size_t i = 0; i < count && !call->failed; i++)
        items[i].value =
            argument_value(call, callee, NULL, i, PyTuple_GetItem(args, (Py_ssize_t)i));
    return (claret_args){count + add_keywords(call, items + count, named, callee, kwargs), items};
}

claret_args py_vector_arguments(py_call *call, py_callee callee, const py_definition *options,
                                PyObject *const *args, size_t count, PyObject *names)
{
    expect_options(call, options);
    size_t named = names ? (size_t)PyTuple_Size(names) : 0, used = count;
    claret_arg *items = py_scratch(call, count + named, sizeof *items);
    if (!items) return CLARET_NO_ARGS;
    for (size_t i = 0; i < count && !call->failed; i++)
        items[i].value = argument_value(call, callee, NULL, i, args[i]);
    for (size_t i = 0; i < named && !call->failed; i++)
        used += add_keyword(call, items + used, callee, PyTuple_GetItem(names, (Py_ssize_t)i),
                            args[count + i]);
    return (claret_args){used, items};
}

static PyObject *parameter_tuple_at(const void *owner, size_t index)
{
    static const char *const kinds[] = {"value", "global",  "constant", "local",
                                        "image", "sampler", "unknown"};
    const claret_parameter *p = find_callee_parameter(*(const py_callee *)owner, NULL, index);
    return PyObject_CallFunction(parameter_record, "NNsNnN", py_from_text(p->name),
                                 py_from_text(p->type), kinds[p->kind - CLARET_PARAMETER_VALUE],
                                 p->dtype ? py_from_dtype(p->dtype) : Py_NewRef(Py_None),
                                 (Py_ssize_t)p->bytes, PyBool_FromLong(p->writes));
}

PyObject *py_from_parameters(py_callee callee, size_t count)
{
    return py_tuple_of(count, parameter_tuple_at, &callee);
}

PY_PART(arguments)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(nbytes, "The number of bytes that each work-group gets."), {0}};
    PyType_Slot slots[] = {
        {Py_tp_doc, "LocalMemory(count, dtype='uint8')\n"
                    "--\n\n"
                    "The argument for a kernel's local pointer.\n\n"
                    "Each work-group gets room for `count` elements of `dtype`."},
        {Py_tp_new, LocalMemory_new},
        {Py_tp_dealloc, py_free_instance},
        {Py_tp_getset, properties},
        {0},
    };
    return (dtype_name = PyUnicode_InternFromString("dtype")) &&
           (parameter_record = PY_NAMED_TUPLE(
                "Parameter", "One parameter of a Kernel or a Pattern.",
                {"name", "The name by which a call may give it."},
                {"type", "Its type as written, without qualifiers or the star."},
                {"kind", "One of 'value', 'global', 'constant', 'local', 'image', 'sampler' and "
                         "'unknown'."},
                {"dtype", "The dtype of the value or of what it points to, or None."},
                {"nbytes", "The size of that type, or 0 if it is not known."},
                {"writes", "Whether the kernel may write through it."})) &&
           (local_type = py_add_type(&(PyType_Spec){"claret.LocalMemory", sizeof(local_memory), 0,
                                                    Py_TPFLAGS_BASETYPE, slots}));
}
