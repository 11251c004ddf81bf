/* claret.platforms() and find_device(), and the parts of Device that reach OpenCL's own handle
 * and queries. */
#include "runtime/handles.h"

static PyObject *platform_record;

static const claret_device *device_of(PyObject *self)
{
    return ((py_handle *)self)->handle;
}

static PyObject *device_in(const void *platform, size_t index)
{
    const claret_device *device;
    for (size_t i = 0;; i++) {
        claret_status status = claret_device_get(&device, i);
        if (status) return py_raise(status);
        const claret_device_info *info = claret_device_describe(device);
        if (info->platform == platform && info->index_in_platform == index)
            return py_from_device(device);
    }
}

static PyObject *platform_at(const void *Py_UNUSED(owner), size_t index)
{
    const claret_platform_info *info;
    claret_status status = claret_platform_get(&info, index);
    if (status) return py_raise(status);
    return PyObject_CallFunction(platform_record, "nNNNNN", (Py_ssize_t)index,
                                 py_from_text(info->name), py_from_text(info->vendor),
                                 py_from_text(info->version), py_from_text(info->extensions),
                                 py_tuple_of(info->device_count, device_in, info));
}

PY_DEFINE(platforms, "",
          "A list of every Platform, with its devices; empty on a machine without OpenCL.")
{
    size_t count;
    if (!PY_RUN(call, claret_platform_count(&count))) return NULL;
    PyObject *all = py_hold_object(call, py_tuple_of(count, platform_at, NULL));
    return all ? PySequence_List(all) : NULL;
}

PY_DEFINE(find_device, "spec=None, *, precision='float32'",
          "The best Device that matches `spec`, such as 'gpu', and that computes in `precision`.")
{
    const char *spec = py_text(call, ARG(0), NULL);
    claret_dtype precision = py_dtype(call, ARG(1), CLARET_F32);
    const claret_device *device;
    if (!PY_RUN(call, claret_device_find_for(&device, spec, precision))) return NULL;
    return py_from_device(device);
}

PY_DEFINE(from_handle, "cls, handle, /",
          "The Device for `handle`, which is OpenCL's `cl_device_id` or another Device.")
{
    cl_device_id raw = PyObject_TypeCheck(ARG(1), py_device_type)
                           ? claret_device_cl(device_of(ARG(1)))
                           : py_raw_handle(call, ARG(1));
    const claret_device *device;
    if (!PY_RUN(call, claret_device_wrap(&device, raw))) return NULL;
    py_handle *self = py_new_instance((PyTypeObject *)ARG(0));
    if (self) self->handle = (void *)device;
    return (PyObject *)self;
}

PY_DEFINE(query, "self, key, /",
          "The driver's answer, as bytes, for the number `key` of any `CL_DEVICE_` query.")
{
    uint64_t key = py_natural(call, ARG(1), 0);
    if (key > UINT32_MAX) py_fail(call, PyExc_ValueError, "a key has 32 bits");
    const claret_device *device = device_of(ARG(0));
    void *answer;
    size_t length;
    if (!PY_RUN(call, claret_device_query(&answer, &length, device, (cl_uint)key))) return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(answer, (Py_ssize_t)length);
    claret_free(answer);
    return bytes;
}

#define GETTER(name, value)                                                                        \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        const claret_device *x = device_of(self);                                                  \
        return (value);                                                                            \
    }

GETTER(platform_index, PyLong_FromSize_t(claret_device_describe(x)->platform->index))
GETTER(index_in_platform, PyLong_FromSize_t(claret_device_describe(x)->index_in_platform))
GETTER(fine_shared_memory, PyBool_FromLong(claret_device_describe(x)->fine_shared_memory))
GETTER(handle, PyLong_FromVoidPtr(claret_device_cl(x)))

PY_PART(platforms)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(platform_index, "Its platform's place in platforms()."),
        PY_PROPERTY(index_in_platform, "Its place among its platform's devices."),
        PY_PROPERTY(fine_shared_memory, "Whether the host may use shared memory without mapping."),
        PY_PROPERTY(handle, "OpenCL's `cl_device_id`, as an integer."),
        {0},
    };
    platform_record = PY_NAMED_TUPLE(
        "Platform", "One installed OpenCL driver, as `platforms` lists it.",
        {"index", "Its place in that list."}, {"name", "The name that the driver gives itself."},
        {"vendor", "The maker of the driver."},
        {"version", "The version of OpenCL that it has, as text."},
        {"extensions", "The names of its extensions, with spaces between."},
        {"devices", "A tuple with a Device for each of its devices."});
    return platform_record && py_add_properties(py_device_type, properties) &&
           py_add_class_method(py_device_type, &from_handle_def) &&
           PY_METHODS(py_device_type, &query_def) && PY_FUNCTIONS(&platforms_def, &find_device_def);
}
