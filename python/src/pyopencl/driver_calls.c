/* Calls of the OpenCL driver on raw handles that only the PyOpenCL layer needs: the clGet...Info
 * queries, sub-devices, pipes and device queues. */
#include "core/callbacks.h"
#include "memory/buffers.h"
#include "memory/host_memory.h"

#define FIND(call, name) ((__typeof__(name) *)find_driver_function((call), #name))

static claret_opencl_function *find_driver_function(py_call *call, const char *name)
{
    claret_opencl_function *function;
    return PY_RUN(call, claret_opencl_find(&function, name)) ? function : NULL;
}

/* Raises a DriverError, whose message is the routine's name. */
static bool check_driver_code(py_call *call, cl_int code, const char *routine)
{
    if (!code || call->failed) return !call->failed;
    PyObject *error =
        py_hold_object(call, py_call_python("claret._core", "DriverError", "(s)", routine));
    PyObject *number = py_hold_object(call, PyLong_FromLong(code));
    if (number && PyObject_SetAttrString(error, "code", number) == 0)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    call->failed = true;
    return false;
}

static cl_uint uint_argument(py_call *call, PyObject *object)
{
    uint64_t key = py_natural(call, object, 0);
    if (key > UINT32_MAX) py_fail(call, PyExc_ValueError, "%R does not fit 32 bits", object);
    return (cl_uint)key;
}

typedef struct info_query {
    claret_opencl_function *function;
    enum { PLAIN, OF_DEVICE, OF_ARGUMENT } form;
    void *handle, *device;
    cl_uint index, key;
} info_query;

typedef cl_int plain_info_function(void *, cl_uint, size_t, void *, size_t *);
typedef cl_int device_info_function(void *, void *, cl_uint, size_t, void *, size_t *);
typedef cl_int argument_info_function(void *, cl_uint, cl_uint, size_t, void *, size_t *);

static cl_int get_info(const info_query *q, size_t room, void *answer, size_t *size)
{
    if (q->form == PLAIN)
        return ((plain_info_function *)q->function)(q->handle, q->key, room, answer, size);
    if (q->form == OF_DEVICE)
        return ((device_info_function *)q->function)(q->handle, q->device, q->key, room, answer,
                                                     size);
    return ((argument_info_function *)q->function)(q->handle, q->index, q->key, room, answer, size);
}

PY_DEFINE(_driver_info, "routine, handle, key, /, device=None, index=None",
          "The bytes that one of the clGet...Info functions answers.")
{
    const char *routine = py_text(call, ARG(0), "");
    info_query q = {.function = find_driver_function(call, routine),
                    .form = py_given(ARG(3))   ? OF_DEVICE
                            : py_given(ARG(4)) ? OF_ARGUMENT
                                               : PLAIN,
                    .handle = py_raw_handle(call, ARG(1)),
                    .device = py_given(ARG(3)) ? py_raw_handle(call, ARG(3)) : NULL,
                    .index = uint_argument(call, ARG(4)),
                    .key = uint_argument(call, ARG(2))};
    size_t size = 0;
    if (!q.function || call->failed ||
        !check_driver_code(call, get_info(&q, 0, NULL, &size), routine))
        return NULL;
    char *answer = py_scratch(call, size + 1, 1);
    if (!answer || (size && !check_driver_code(call, get_info(&q, size, answer, NULL), routine)))
        return NULL;
    return PyBytes_FromStringAndSize(answer, (Py_ssize_t)size);
}

PY_DEFINE(_sub_group_info, "kernel, device, key, sizes, count, /", "So many sizes, as bytes.")
{
    __auto_type function = FIND(call, clGetKernelSubGroupInfo);
    cl_kernel kernel = py_raw_handle(call, ARG(0));
    cl_device_id device = py_raw_handle(call, ARG(1));
    cl_uint key = uint_argument(call, ARG(2));
    claret_shape given = py_shape(call, ARG(3));
    size_t answer[3], bytes = py_natural(call, ARG(4), 1) * sizeof *answer;
    if (call->failed) return NULL;
    bytes = Py_MIN(bytes, sizeof answer);
    cl_int code = function(kernel, device, key, given.ndim * sizeof *given.dims,
                           given.ndim ? given.dims : NULL, bytes, answer, NULL);
    if (!check_driver_code(call, code, "clGetKernelSubGroupInfo")) return NULL;
    return PyBytes_FromStringAndSize((char *)answer, (Py_ssize_t)bytes);
}

static PyObject *handle_at(const void *handles, size_t index)
{
    return PyLong_FromVoidPtr(((void *const *)handles)[index]);
}

PY_DEFINE(_platform_handles, "", "Every cl_platform_id.")
{
    __auto_type function = FIND(call, clGetPlatformIDs);
    cl_uint count = 0;
    if (!function || !check_driver_code(call, function(0, NULL, &count), "clGetPlatformIDs"))
        return NULL;
    cl_platform_id *handles = py_scratch(call, count + 1, sizeof(cl_platform_id));
    if (!handles ||
        (count && !check_driver_code(call, function(count, handles, NULL), "clGetPlatformIDs")))
        return NULL;
    return py_tuple_of(count, handle_at, handles);
}

PY_DEFINE(_sub_device_handles, "device, properties, /", "Each has a reference, for the caller.")
{
    static const char routine[] = "clCreateSubDevices";
    __auto_type function = FIND(call, clCreateSubDevices);
    cl_device_id device = py_raw_handle(call, ARG(0));
    claret_shape given = py_shape(call, ARG(1));
    /* A list of counts has an end of its own, before that of all the properties. */
    cl_device_partition_property *list = py_scratch(call, given.ndim + 3, sizeof *list);
    if (!list) return NULL;
    for (size_t i = 0; i < given.ndim; i++)
        list[i] = given.dims[i];
    cl_uint count = 0;
    if (!check_driver_code(call, function(device, list, 0, NULL, &count), routine)) return NULL;
    cl_device_id *handles = py_scratch(call, count + 1, sizeof(cl_device_id));
    if (!handles || !check_driver_code(call, function(device, list, count, handles, NULL), routine))
        return NULL;
    return py_tuple_of(count, handle_at, handles);
}

PY_DEFINE(_device_timers, "device, /", "The device's clock and the host's, in nanoseconds.")
{
    __auto_type function = FIND(call, clGetDeviceAndHostTimer);
    cl_device_id device = py_raw_handle(call, ARG(0));
    cl_ulong own, host;
    if (call->failed ||
        !check_driver_code(call, function(device, &own, &host), "clGetDeviceAndHostTimer"))
        return NULL;
    return Py_BuildValue("(KK)", own, host);
}

PY_DEFINE(_driver_call, "routine, handle, /", "Calls a function of one handle, such as a release.")
{
    const char *routine = py_text(call, ARG(0), "");
    cl_int (*function)(void *) = (cl_int(*)(void *))find_driver_function(call, routine);
    void *handle = py_raw_handle(call, ARG(1));
    cl_int code = CL_SUCCESS;
    (void)PY_RUN(call, (code = function(handle), CLARET_OK));
    return PY_NONE_IF(check_driver_code(call, code, routine));
}

PY_DEFINE(_migrate, "queue, memory, flags, /", "Queues the move of a cl_mem to or from the device.")
{
    __auto_type function = FIND(call, clEnqueueMigrateMemObjects);
    cl_command_queue queue = py_raw_handle(call, ARG(0));
    cl_mem memory = py_raw_handle(call, ARG(1));
    cl_mem_migration_flags flags = py_natural(call, ARG(2), 0);
    cl_int code = CL_SUCCESS;
    (void)PY_RUN(call, (code = function(queue, 1, &memory, flags, 0, NULL, NULL), CLARET_OK));
    return PY_NONE_IF(check_driver_code(call, code, "clEnqueueMigrateMemObjects"));
}

static PyObject *created(py_call *call, void *handle, cl_int code, const char *routine)
{
    return check_driver_code(call, code, routine) ? PyLong_FromVoidPtr(handle) : NULL;
}

PY_DEFINE(_pipe, "context, flags, packet_size, max_packets, /",
          "A cl_mem, for the caller to release.")
{
    __auto_type create = FIND(call, clCreatePipe);
    cl_context context = py_raw_handle(call, ARG(0));
    cl_mem_flags flags = py_natural(call, ARG(1), 0);
    cl_uint size = uint_argument(call, ARG(2)), count = uint_argument(call, ARG(3));
    if (call->failed) return NULL;
    cl_int code;
    cl_mem pipe = create(context, flags, size, count, NULL, &code);
    return created(call, pipe, code, "clCreatePipe");
}

PY_DEFINE(_queue_with, "context, device, properties, /",
          "A cl_command_queue, for the caller to release.")
{
    __auto_type create = FIND(call, clCreateCommandQueueWithProperties);
    cl_context context = py_raw_handle(call, ARG(0));
    cl_device_id device = py_raw_handle(call, ARG(1));
    py_list given = py_items(call, ARG(2));
    cl_queue_properties *list = py_scratch(call, given.count + 2, sizeof *list);
    for (size_t i = 0; list && i < given.count; i++)
        list[i] = py_natural(call, given.items[i], 0);
    if (call->failed) return NULL;
    cl_int code;
    cl_command_queue queue = create(context, device, list, &code);
    return created(call, queue, code, "clCreateCommandQueueWithProperties");
}

PY_DEFINE(_set_default_device_queue, "context, device, queue, /",
          "For kernels that enqueue others.")
{
    __auto_type function = FIND(call, clSetDefaultDeviceCommandQueue);
    cl_context context = py_raw_handle(call, ARG(0));
    cl_device_id device = py_raw_handle(call, ARG(1));
    cl_command_queue queue = py_raw_handle(call, ARG(2));
    if (call->failed) return NULL;
    return PY_NONE_IF(check_driver_code(call, function(context, device, queue),
                                        "clSetDefaultDeviceCommandQueue"));
}

PY_DEFINE(_image_over, "context, flags, description, host, /",
          "An Image in the host's own memory, which the caller has checked is large enough.")
{
    __auto_type create = FIND(call, clCreateImage);
    __auto_type release = FIND(call, clReleaseMemObject);
    claret_context *context = py_context(call, ARG(0));
    cl_mem_flags flags = py_natural(call, ARG(1), 0);
    cl_image_format format;
    cl_image_desc d = {0};
    PyObject *keeper;
    const Py_buffer *view = py_host_view(call, &keeper, ARG(3), PyBUF_ANY_CONTIGUOUS);
    if (!view || !PyArg_Parse(ARG(2), "(IIInnnnnn)", &format.image_channel_order,
                              &format.image_channel_data_type, &d.image_type, &d.image_width,
                              &d.image_height, &d.image_depth, &d.image_array_size,
                              &d.image_row_pitch, &d.image_slice_pitch))
        return NULL;
    cl_int code;
    cl_mem raw = create(claret_context_cl(context), flags, &format, &d, view->buf, &code);
    if (!check_driver_code(call, code, "clCreateImage")) return NULL;
    claret_image *image;
    bool wrapped = PY_RUN(call, claret_image_wrap(&image, raw));
    release(raw);
    if (!wrapped) return NULL;
    if (PY_CHECK(call, claret_image_on_free(image, py_decref_on_any_thread, keeper)))
        Py_INCREF(keeper);
    py_queue_in(call, context, NULL);
    return py_adopt(call, &py_image_class, NULL, image);
}

PY_PART(driver_calls)
{
    return PY_FUNCTIONS(&_driver_info_def, &_sub_group_info_def, &_platform_handles_def,
                        &_sub_device_handles_def, &_device_timers_def, &_driver_call_def,
                        &_migrate_def, &_image_over_def, &_pipe_def, &_queue_with_def,
                        &_set_default_device_queue_def);
}
