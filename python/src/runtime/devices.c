/* The Device class and claret.devices(), and the conversion of a device= argument. */
#include "runtime/queues.h"

PyTypeObject *py_device_type;

static void *handle_of(PyObject *object)
{
    return ((py_handle *)object)->handle;
}

PyObject *py_handle_compare(PyObject *a, PyObject *b, int op)
{
    if ((op != Py_EQ && op != Py_NE) || !PyObject_TypeCheck(b, Py_TYPE(a)))
        Py_RETURN_NOTIMPLEMENTED;
    return PyBool_FromLong((handle_of(a) == handle_of(b)) == (op == Py_EQ));
}

Py_hash_t py_handle_hash(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)handle_of(self) >> 4);
}

PyObject *py_from_device(const claret_device *device)
{
    py_handle *self = py_new_instance(py_device_type);
    if (self) self->handle = (void *)device;
    return (PyObject *)self;
}

const claret_device *py_device(py_call *call, PyObject *object)
{
    if (call->failed) return NULL;
    if (!py_given(object) || PyObject_TypeCheck(object, py_queue_type)) {
        claret_queue *queue = py_queue(call, object);
        return queue ? claret_queue_device(queue) : NULL;
    }
    if (PyObject_TypeCheck(object, py_device_type)) return handle_of(object);
    if (PyLong_CheckExact(object)) object = py_hold_object(call, PyObject_Str(object));
    if (object && !PyUnicode_Check(object)) py_reject(call, object, "a Device, a Queue or a str");
    const char *spec = py_text(call, object, NULL);
    const claret_device *device;
    return PY_RUN(call, claret_device_find(&device, spec)) ? device : NULL;
}

PY_CONSTRUCTOR(Device, "spec=None")
{
    const claret_device *device = py_device(call, ARG(1));
    py_handle *self = device ? py_new_instance((PyTypeObject *)ARG(0)) : NULL;
    if (self) self->handle = (void *)device;
    return (PyObject *)self;
}

PY_DEFINE(devices, "",
          "A list of every Device of every platform; empty on a machine without OpenCL.")
{
    size_t count;
    PyObject *list =
        PY_RUN(call, claret_device_count(&count)) ? py_hold_object(call, PyList_New(0)) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        const claret_device *device;
        if (!PY_CHECK(call, claret_device_get(&device, i))) return NULL;
        PyObject *item = py_hold_object(call, py_from_device(device));
        if (!item || PyList_Append(list, item) < 0) return NULL;
    }
    return Py_XNewRef(list);
}

static const claret_device_info *device_info(PyObject *self)
{
    return claret_device_describe(handle_of(self));
}

/* The closure of these getters is the field's offset. */
#define GETTER(name, type, convert)                                                                \
    static PyObject *name(PyObject *self, void *offset)                                            \
    {                                                                                              \
        return convert(*(type const *)((const char *)device_info(self) + (size_t)offset));         \
    }

static PyObject *from_driver_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *from_platform(const claret_platform_info *platform)
{
    return from_driver_text(platform->name);
}

static PyObject *from_type(claret_device_type type)
{
    return PyUnicode_FromString(claret_device_type_name(type));
}

GETTER(get_text, const char *, from_driver_text)
GETTER(get_flag, bool, PyBool_FromLong)
GETTER(get_u32, uint32_t, PyLong_FromUnsignedLong)
GETTER(get_u64, uint64_t, PyLong_FromUnsignedLongLong)
GETTER(get_size, size_t, PyLong_FromSize_t)
GETTER(get_platform, const claret_platform_info *, from_platform)
GETTER(get_type, claret_device_type, from_type)

/* NOLINTBEGIN(performance-no-int-to-ptr) */
/* clang-format off */
#define FIELD(name, getter, doc) \
    {#name, getter, NULL, doc, (void *)offsetof(claret_device_info, name)}
static PyGetSetDef fields[] = {
    FIELD(index, get_size, "Its place among the devices of all platforms."),
    FIELD(platform, get_platform, "The name of its platform, which is its driver."),
    FIELD(type, get_type, "One of 'gpu', 'accelerator', 'cpu' and 'other'."),
    FIELD(name, get_text, "The name that the driver gives it."),
    FIELD(vendor, get_text, "The name of its maker."),
    FIELD(version, get_text, "The version of OpenCL that it has, as text."),
    FIELD(driver_version, get_text, "The version of its driver, as text."),
    FIELD(c_version, get_text, "The version of OpenCL C that it compiles, as text."),
    FIELD(extensions, get_text, "The names of its extensions, with spaces between."),
    FIELD(compute_units, get_u32, "The number of its cores or multiprocessors."),
    FIELD(clock_mhz, get_u32, "Its highest clock rate, in MHz."),
    FIELD(global_memory, get_u64, "The size of its memory, in bytes."),
    FIELD(max_allocation, get_u64, "The most bytes in one buffer."),
    FIELD(local_memory, get_u64, "The bytes of local memory for one work-group."),
    FIELD(max_group_size, get_size, "The most work-items in one work-group."),
    FIELD(usable, get_flag, "Whether it is available, little-endian, and has a compiler."),
    FIELD(host_memory, get_flag, "Whether its memory is the host's."),
    FIELD(fp16, get_flag, "Whether it computes in float16. Such arrays work either way."),
    FIELD(fp64, get_flag, "Whether it computes in float64."),
    FIELD(exact_divide, get_flag, "Whether float32 division and square root round correctly."),
    FIELD(images, get_flag, "Whether it has images and samplers."),
    FIELD(int64_atomics, get_flag, "Whether it has atomic operations on 64 bits."),
    FIELD(out_of_order, get_flag, "Whether its queues can run commands out of order."),
    FIELD(shared_virtual_memory, get_flag, "Whether it can share addresses with the host."),
    {0}};
/* clang-format on */
/* NOLINTEND(performance-no-int-to-ptr) */

static PyObject *represent(PyObject *self)
{
    const claret_device_info *info = device_info(self);
    return PyUnicode_FromFormat("<claret.Device %zu: %s (%s)>", info->index, info->name,
                                claret_device_type_name(info->type));
}

PY_PART(devices)
{
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "Device(spec=None)\n"
         "--\n\n"
         "An OpenCL device: a GPU, a CPU or an accelerator.\n\n"
         "The constructor gives the best that matches `spec`: an index, a type such as\n"
         "'gpu', or part of a name. Without one it gives the device of the default queue."},
        {Py_tp_new, Device_new},
        {Py_tp_dealloc, py_free_instance},
        {Py_tp_repr, represent},
        {Py_tp_richcompare, py_handle_compare},
        {Py_tp_hash, py_handle_hash},
        {Py_tp_getset, fields},
        {0},
    };
    py_device_type = py_add_type(
        &(PyType_Spec){"claret.Device", sizeof(py_handle), 0, Py_TPFLAGS_BASETYPE, slots});
    return py_device_type && PY_FUNCTIONS(&devices_def);
}
