/* Lends an array to another library as a DLPack tensor, on the device or as a host copy. */
#include "base/alloc.h"
#include "base/options.h"
#include "io/dlpack/dlpack.h"
#include "io/text/print.h"

#include <claret/opencl.h>
#include <claret/ops.h>

/* Both kinds of tensor, of which the consumer gets one. */
typedef struct exported {
    clr_dl_versioned versioned;
    clr_dl_unversioned unversioned;
    claret_array *array; /* on a device */
    char *host;          /* or else */
    int64_t shape[CLARET_MAX_DIMS], strides[CLARET_MAX_DIMS];
} exported;

clr_dl_dtype clr_dl_dtype_of(claret_dtype dtype)
{
    static const uint8_t codes[] = {[CLARET_KIND_SIGNED] = 0,
                                    [CLARET_KIND_UNSIGNED] = 1,
                                    [CLARET_KIND_FLOAT] = 2,
                                    [CLARET_KIND_COMPLEX] = 5,
                                    [CLARET_KIND_BOOL] = 6};
    return (clr_dl_dtype){codes[claret_dtype_kind(dtype)], (uint8_t)(8 * claret_dtype_size(dtype)),
                          1};
}

static void destroy(exported *e)
{
    claret_array_release(e->array);
    free(e->host);
    free(e);
}

static void delete_versioned(clr_dl_versioned *tensor)
{
    destroy(tensor->manager);
}

static void delete_unversioned(clr_dl_unversioned *tensor)
{
    destroy(tensor->manager);
}

const claret_array *clr_dl_own_array(const clr_dl_versioned *tensor)
{
    return tensor->deleter == delete_versioned ? ((exported *)tensor->manager)->array : NULL;
}

const claret_array *clr_dl_own_array_unversioned(const clr_dl_unversioned *tensor)
{
    return tensor->deleter == delete_unversioned ? ((exported *)tensor->manager)->array : NULL;
}

static const char *reason_to_copy(const claret_array *array, bool to_host, bool has_flags)
{
    if (to_host) return "is on a device";
    if (!has_flags && !claret_array_is_writable(array)) return "is read-only";
    for (int axis = 0; axis < array->layout.ndim; axis++)
        if (array->layout.strides[axis] % array->layout.item)
            return "has strides of part of an element";
    return NULL;
}

static void set_layout(exported *e, const clr_layout *layout)
{
    for (int axis = 0; axis < layout->ndim; axis++) {
        e->shape[axis] = layout->shape[axis];
        e->strides[axis] = layout->strides[axis] / layout->item;
    }
}

static claret_status fill_on_host(exported *e, const claret_array *array)
{
    clr_layout dense;
    clr_layout_dense(&dense, claret_array_shape(array), array->layout.item, NULL);
    set_layout(e, &dense);
    CLR_TRY(clr_download_new(&e->host, array));
    e->versioned.tensor.data = e->host;
    e->versioned.tensor.device_type = CLR_DL_CPU;
    return CLARET_OK;
}

static claret_status fill_on_device(exported *e, const claret_array *array, bool copy)
{
    if (copy)
        CLR_TRY(claret_copy(&e->array, array, NULL));
    else
        e->array = claret_array_retain(array);
    array = e->array;
    set_layout(e, &array->layout);
    cl_mem memory;
    CLR_TRY(claret_buffer_cl(&memory, array->buffer->root, array->queue));
    clr_dl_tensor *tensor = &e->versioned.tensor;
    tensor->data = memory;
    tensor->byte_offset = array->buffer->origin + claret_array_offset(array);
    tensor->device_type = CLR_DL_OPENCL;
    tensor->device_id = (int32_t)claret_device_describe(array->queue->device)->index;
    if (!claret_array_is_writable(array)) e->versioned.flags |= CLR_DL_READ_ONLY;
    return claret_queue_finish(array->queue);
}

static claret_status export(exported **out, const claret_array *array,
                            const claret_dlpack_options *options, bool has_flags)
{
    CLR_REQUIRE(array);
    claret_dlpack_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (!clr_is_number(array->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "DLPack cannot carry %s; use a view of one field",
                        claret_dtype_name(array->dtype));
    const char *reason = reason_to_copy(array, given.to_host, has_flags);
    if (reason && given.copy == CLARET_COPY_NEVER)
        return clr_fail(CLARET_ERROR_VALUE, "this tensor needs a copy, as the array %s", reason);
    bool copy = reason || given.copy == CLARET_COPY_ALWAYS;

    exported *e = clr_alloc_zeroed(1, sizeof *e);
    if (!e) return CLARET_ERROR_MEMORY;
    e->versioned = (clr_dl_versioned){.major = 1,
                                      .manager = e,
                                      .deleter = delete_versioned,
                                      .flags = copy ? CLR_DL_IS_COPIED : 0,
                                      .tensor = {.ndim = array->layout.ndim,
                                                 .dtype = clr_dl_dtype_of(array->dtype),
                                                 .shape = e->shape,
                                                 .strides = e->strides}};
    /* A write to a copy that nobody asked for would be lost. */
    if (reason && given.copy != CLARET_COPY_ALWAYS) e->versioned.flags |= CLR_DL_READ_ONLY;
    claret_status status = given.to_host ? fill_on_host(e, array) : fill_on_device(e, array, copy);
    e->unversioned = (clr_dl_unversioned){e->versioned.tensor, e, delete_unversioned};
    if (status)
        destroy(e);
    else
        *out = e;
    return status;
}

claret_status claret_to_dlpack(clr_dl_versioned **out, const claret_array *array,
                               const claret_dlpack_options *options)
{
    CLR_OUTPUT(out);
    exported *e;
    CLR_TRY(export(&e, array, options, true));
    *out = &e->versioned;
    return CLARET_OK;
}

claret_status claret_to_dlpack_unversioned(clr_dl_unversioned **out, const claret_array *array,
                                           const claret_dlpack_options *options)
{
    CLR_OUTPUT(out);
    exported *e;
    CLR_TRY(export(&e, array, options, false));
    *out = &e->unversioned;
    return CLARET_OK;
}
