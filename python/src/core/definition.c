/* Binds a call's arguments to the parameters of a definition, as Python would. */
#include "core/call.h"

static bool read_parameter(py_definition *d, const char *text, size_t length, bool *keyword_only)
{
    if (*text == '/') {
        d->positional_only = d->count;
    } else if (*text == '*' && text[1] == '*') {
        d->takes_named = true;
    } else if (*text == '*') {
        d->takes_rest = length > 1;
        *keyword_only = true;
    } else {
        size_t name_length = strcspn(text, "=,");
        PyObject *name = PyUnicode_FromStringAndSize(text, (Py_ssize_t)name_length);
        if (!name) return false;
        PyUnicode_InternInPlace(&name);
        if (name_length == length) d->required |= 1U << d->count;
        d->names[d->count++] = name;
        if (!*keyword_only) d->positional = d->count;
    }
    return true;
}

static bool read_signature(py_definition *d)
{
    bool keyword_only = false;
    d->count = 0;
    for (const char *text = d->parameters; *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ",");
        if (d->count == PY_MOST_PARAMETERS)
            return PyErr_Format(PyExc_SystemError, "%s has too many parameters", d->name);
        if (!read_parameter(d, text, length, &keyword_only)) return false;
        text += length;
    }
    d->ready = true;
    return true;
}

/* Gives the count of parameters when none has this name. Names in code are interned, so most
 * match by identity. */
static size_t keyword_position(const py_definition *d, PyObject *name)
{
    for (size_t i = d->positional_only; i < d->count; i++)
        if (d->names[i] == name) return i;
    for (size_t i = d->positional_only; i < d->count; i++)
        if (PyUnicode_Compare(d->names[i], name) == 0) return i;
    return d->count;
}

static void bind_keywords(py_call *call, PyObject *const *values, PyObject *names)
{
    const py_definition *d = call->definition;
    size_t count = (size_t)PyTuple_Size(names);
    const bool takes_named = d->takes_named;
    if (takes_named) {
        call->named.names = py_scratch(call, count, sizeof(PyObject *));
        call->named.items = py_scratch(call, count, sizeof(PyObject *));
    }
    for (size_t i = 0; i < count && !call->failed; i++) {
        PyObject *name = PyTuple_GetItem(names, (Py_ssize_t)i);
        size_t index = keyword_position(d, name);
        if (index < d->count && call->args[index]) {
            py_fail(call, PyExc_TypeError, "%s() got multiple values for argument %R", d->name,
                    name);
        } else if (index < d->count) {
            call->args[index] = values[i];
        } else if (takes_named) {
            call->named.names[call->named.count] = name;
            call->named.items[call->named.count++] = values[i];
        } else {
            py_fail(call, PyExc_TypeError, "%s() got an unexpected keyword argument %R", d->name,
                    name);
        }
    }
}

static void bind_to_parameters(py_call *call, PyObject *self, PyObject *const *args, size_t count,
                               PyObject *names)
{
    const py_definition *d = call->definition;
    size_t first = self != py.module, room = d->positional - first;
    call->count = d->count;
    for (size_t i = 0; i < d->count; i++)
        call->args[i] = i < first                                ? self
                        : i - first < count && i < d->positional ? args[i - first]
                                                                 : NULL;
    if (count > room && d->takes_rest) {
        call->rest.count = count - room;
        call->rest.items = args + room;
    } else if (count > room) {
        py_fail(call, PyExc_TypeError, "%s() takes at most %zu positional arguments (%zu given)",
                d->name, room, count);
    }
    if (names) bind_keywords(call, args + count, names);
    for (size_t i = 0; d->required >> i; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): all were set above. */
        if (d->required >> i & 1 && !call->args[i])
            py_fail(call, PyExc_TypeError, "%s() missing required argument %R", d->name,
                    d->names[i]);
}

/* A tuple of a call's arguments, of which those with names come last. */
static PyObject *all_values(PyObject *const *args, size_t count, PyObject *names)
{
    return py_from_objects(args, count + (names ? (size_t)PyTuple_Size(names) : 0));
}

/* False if errstate makes an error of what the call would compute. */
static bool passes_check(const char *name, PyObject *self, PyObject *const *args, size_t count,
                         PyObject *names)
{
    PyObject *none =
        py_call_python("claret._routines.host_only", "check_definition", names ? "(OsNO)" : "(OsN)",
                       self, name, all_values(args, count, names), names);
    Py_XDECREF(none);
    return none != NULL;
}

/* After a TypeError, gives NumPy's result if the call is one that only the host can make. */
static PyObject *retry_on_host(const char *name, PyObject *self, PyObject *const *args,
                               size_t count, PyObject *names)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    PyObject *result = py_call_python("claret._routines.host_only", "retry_definition",
                                      names ? "(OOsNO)" : "(OOsN)", error, self, name,
                                      all_values(args, count, names), names);
    if (result == Py_NotImplemented) {
        Py_DECREF(result);
        PyErr_Restore(type, error, traceback);
        return NULL;
    }
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    return result;
}

PyObject *py_invoke(py_definition *definition, PyObject *self, PyObject *const *args,
                    Py_ssize_t count, PyObject *names)
{
    if (!definition->ready && !read_signature(definition)) return NULL;
    if (py.checks_arithmetic && self && *definition->name != '_' &&
        !passes_check(definition->name, self, args, (size_t)count, names))
        return NULL;
    py_call call;
    py_begin(&call);
    call.definition = definition;
    bind_to_parameters(&call, self, args, (size_t)count, names);
    PyObject *result = py_end(&call, call.failed ? NULL : definition->body(&call));
    if (result || !self || !PyErr_ExceptionMatches(PyExc_TypeError)) return result;
    return retry_on_host(definition->name, self, args, (size_t)count, names);
}

PyObject *py_invoke_getter(PyObject *self, void *definition)
{
    return py_invoke(definition, self, NULL, 0, NULL);
}

PyObject *py_invoke_tuple(py_definition *definition, PyObject *self, PyObject *args,
                          PyObject *kwargs)
{
    Py_ssize_t count = PyTuple_Size(args), named = kwargs ? PyDict_Size(kwargs) : 0;
    if (named && !PyArg_ValidateKeywordArguments(kwargs)) return NULL;
    py_call outer;
    py_begin(&outer);
    PyObject **flat = py_scratch(&outer, (size_t)(count + named), sizeof *flat);
    PyObject *names = flat && named ? py_hold_object(&outer, PyTuple_New(named)) : NULL;
    if (outer.failed || !flat) return py_end(&outer, NULL);
    for (Py_ssize_t i = 0; i < count; i++)
        flat[i] = PyTuple_GetItem(args, i);
    PyObject *name;
    for (Py_ssize_t i = 0, at = 0; i < named && PyDict_Next(kwargs, &at, &name, &flat[count + i]);
         i++)
        PyTuple_SetItem(names, i, Py_NewRef(name));
    return py_end(&outer, py_invoke(definition, self, flat, count, names));
}

/* The result lasts for ever, as the module does. The signature in its docstring has the form
 * that the inspect module reads. */
static PyMethodDef *new_method_def(const py_definition *d, bool is_method)
{
    size_t length = strlen(d->name) + strlen(d->parameters) + strlen(d->doc) + 16;
    PyMethodDef *method = PyMem_Malloc(sizeof *method + length);
    if (!method) return (PyMethodDef *)PyErr_NoMemory();
    char *doc = (char *)(method + 1);
    snprintf(doc, length, "%s(%s%s)\n--\n\n%s", d->name, is_method ? "$" : "", d->parameters,
             d->doc);
    *method = (PyMethodDef){d->name, (PyCFunction)(void (*)(void))d->entry,
                            METH_FASTCALL | METH_KEYWORDS, doc};
    return method;
}

static bool set_and_release(PyObject *owner, const char *name, PyObject *value)
{
    bool done = value && PyObject_SetAttrString(owner, name, value) == 0;
    Py_XDECREF(value);
    return done;
}

bool py_add(PyTypeObject *type, py_definition *const *definitions)
{
    for (; *definitions; definitions++) {
        PyMethodDef *method = new_method_def(*definitions, type);
        if (!method) return false;
        PyObject *package = type ? NULL : PyUnicode_InternFromString("claret._core");
        PyObject *made = type      ? PyDescr_NewMethod(type, method)
                         : package ? PyCFunction_NewEx(method, py.module, package)
                                   : NULL;
        Py_XDECREF(package);
        if (!set_and_release(type ? (PyObject *)type : py.module, method->ml_name, made))
            return false;
    }
    return true;
}

bool py_add_class_method(PyTypeObject *type, const py_definition *definition)
{
    PyMethodDef *method = new_method_def(definition, true);
    if (!method) return false;
    method->ml_flags |= METH_CLASS;
    return set_and_release((PyObject *)type, method->ml_name, PyDescr_NewClassMethod(type, method));
}

PY_DEFINE(__class_getitem__, "cls, item, /", "An alias of the class, for annotations.")
{
    return Py_GenericAlias(ARG(0), ARG(1));
}

bool py_make_generic(PyTypeObject *type)
{
    return py_add_class_method(type, &__class_getitem___def);
}

bool py_add_properties(PyTypeObject *type, PyGetSetDef *properties)
{
    for (; properties->name; properties++)
        if (!set_and_release((PyObject *)type, properties->name,
                             PyDescr_NewGetSet(type, properties)))
            return false;
    return true;
}
