/* Exchanges arrays with other libraries through DLPack's capsules. A consumer renames the
 * capsule that it takes, and then owns the tensor. */
#include "array/array.h"

#define VERSIONED "dltensor_versioned"
#define UNVERSIONED "dltensor"

enum { ON_HOST = 1, ON_OPENCL = 4 };

static void destroy_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, VERSIONED))
        claret_dlpack_release(PyCapsule_GetPointer(capsule, VERSIONED));
    if (PyCapsule_IsValid(capsule, UNVERSIONED))
        claret_dlpack_release_unversioned(PyCapsule_GetPointer(capsule, UNVERSIONED));
}

static claret_copy_rule copy_rule(py_call *call, PyObject *copy)
{
    if (!py_given(copy)) return CLARET_COPY_IF_NEEDED;
    return py_flag(call, copy, false) ? CLARET_COPY_ALWAYS : CLARET_COPY_NEVER;
}

/* Raises BufferError, which the protocol asks for when an array cannot be exchanged. */
static PyObject *raise_buffer_error(py_call *call, claret_status status)
{
    if (status != CLARET_ERROR_VALUE && status != CLARET_ERROR_TYPE &&
        status != CLARET_ERROR_UNSUPPORTED)
        return NULL;
    call->failed = true;
    return PyErr_Format(PyExc_BufferError, "%s", claret_error_message());
}

static int64_t index_of_device(const claret_array *array)
{
    return (int64_t)claret_device_describe(claret_queue_device(claret_array_queue(array)))->index;
}

static bool wants_host(py_call *call, PyObject *device, const claret_array *array)
{
    if (call->failed || !py_given(device)) return false;
    claret_shape asked = py_shape(call, device);
    if (py_is_same_shape(asked, CLARET_SHAPE(ON_HOST, 0))) return true;
    if (!py_is_same_shape(asked, CLARET_SHAPE(ON_OPENCL, index_of_device(array))))
        py_fail(call, PyExc_BufferError,
                "an array goes to its own device or to the host, not to %R", device);
    return false;
}

PY_DEFINE(__dlpack__, "self, /, *, stream=None, max_version=None, dl_device=None, copy=None",
          "A capsule of the array, with its work finished.")
{
    const claret_array *array = py_array_handle(call, ARG(0));
    claret_shape version = py_shape(call, py_given(ARG(2)) ? ARG(2) : NULL);
    claret_dlpack_options options = {sizeof options, copy_rule(call, ARG(4)),
                                     wants_host(call, ARG(3), array)};
    claret_status status = CLARET_OK;
    if (version.ndim && version.dims[0] >= 1) {
        struct DLManagedTensorVersioned *tensor;
        if (!PY_RUN(call, status = claret_to_dlpack(&tensor, array, &options)))
            return raise_buffer_error(call, status);
        PyObject *capsule = PyCapsule_New(tensor, VERSIONED, destroy_capsule);
        if (!capsule) claret_dlpack_release(tensor);
        return capsule;
    }
    struct DLManagedTensor *tensor;
    if (!PY_RUN(call, status = claret_to_dlpack_unversioned(&tensor, array, &options)))
        return raise_buffer_error(call, status);
    PyObject *capsule = PyCapsule_New(tensor, UNVERSIONED, destroy_capsule);
    if (!capsule) claret_dlpack_release_unversioned(tensor);
    return capsule;
}

PY_DEFINE(__dlpack_device__, "self, /", "(kDLOpenCL, the device's index)")
{
    const claret_array *array = py_array_handle(call, ARG(0));
    return array ? Py_BuildValue("(iL)", ON_OPENCL, (long long)index_of_device(array)) : NULL;
}

PY_DEFINE(_from_capsule, "capsule, device, copy, /", "Takes the tensor out of a DLPack capsule.")
{
    PyObject *capsule = ARG(0);
    claret_queue *queue = py_queue(call, ARG(1));
    claret_dlpack_options options = {sizeof options, .copy = copy_rule(call, ARG(2))};
    bool is_versioned = PyCapsule_IsValid(capsule, VERSIONED);
    const char *name = is_versioned ? VERSIONED : UNVERSIONED;
    if (call->failed || !PyCapsule_IsValid(capsule, name))
        return py_fail(call, PyExc_BufferError, "%R is not an unused DLPack capsule", capsule);
    void *tensor = PyCapsule_GetPointer(capsule, name);
    PyCapsule_SetName(capsule, is_versioned ? "used_" VERSIONED : "used_" UNVERSIONED);
    claret_status status = CLARET_OK;
    if (PY_RUN(call, status = is_versioned
                                  ? claret_from_dlpack(OUT, queue, tensor, &options)
                                  : claret_from_dlpack_unversioned(OUT, queue, tensor, &options)))
        return py_result(call, call->made);
    PyCapsule_SetName(capsule, name);
    return raise_buffer_error(call, status);
}

PY_PART(dlpack)
{
    return PY_FUNCTIONS(&_from_capsule_def) &&
           PY_METHODS(py_array_type, &__dlpack___def, &__dlpack_device___def);
}
