/* Takes another library's DLPack tensor as an array, sharing its memory if that is OpenCL's. */
#include "base/alloc.h"
#include "base/options.h"
#include "io/dlpack/dlpack.h"

#include <claret/context.h>
#include <claret/opencl.h>
#include <claret/ops.h>
#include <claret/transfer.h>

/* Either kind of tensor. */
typedef struct incoming {
    const clr_dl_tensor *tensor;
    const claret_array *own;
    uint64_t flags;
    claret_free_callback *release;
    void *managed;
} incoming;

void claret_dlpack_release(clr_dl_versioned *tensor)
{
    if (tensor && tensor->deleter) tensor->deleter(tensor);
}

void claret_dlpack_release_unversioned(clr_dl_unversioned *tensor)
{
    if (tensor && tensor->deleter) tensor->deleter(tensor);
}

static void release_versioned(void *tensor)
{
    claret_dlpack_release(tensor);
}

static void release_unversioned(void *tensor)
{
    claret_dlpack_release_unversioned(tensor);
}

static claret_status read_dtype(claret_dtype *out, clr_dl_dtype given)
{
    for (*out = CLARET_BOOL; *out <= CLARET_C128; ++*out) {
        clr_dl_dtype known = clr_dl_dtype_of(*out);
        if (known.code == given.code && known.bits == given.bits && given.lanes == 1)
            return CLARET_OK;
    }
    return clr_fail(CLARET_ERROR_TYPE, "no dtype has DLPack's code %d, with %d bits and %d lanes",
                    given.code, given.bits, given.lanes);
}

static claret_status read_layout(clr_layout *layout, claret_dtype *dtype,
                                 const clr_dl_tensor *tensor)
{
    CLR_TRY(read_dtype(dtype, tensor->dtype));
    if (tensor->ndim < 0 || tensor->byte_offset > INT64_MAX)
        return clr_fail(CLARET_ERROR_VALUE, "the tensor's ndim or byte_offset is out of range");
    claret_shape shape = {(size_t)tensor->ndim, tensor->shape};
    int64_t item = (int64_t)claret_dtype_size(*dtype);
    CLR_TRY(clr_shape_check(shape, item));
    clr_layout_dense(layout, shape, item, NULL);
    layout->offset = (int64_t)tensor->byte_offset;
    for (int axis = 0; tensor->strides && axis < layout->ndim; axis++)
        if (shape.dims[axis] > 1 &&
            __builtin_mul_overflow(tensor->strides[axis], item, &layout->strides[axis]))
            return clr_fail(CLARET_ERROR_VALUE, "the tensor's strides reach past any memory");
    return CLARET_OK;
}

static claret_status from_host(claret_array **out, claret_queue *queue, const clr_dl_tensor *tensor)
{
    clr_layout layout;
    claret_dtype dtype;
    CLR_TRY(read_layout(&layout, &dtype, tensor));
    CLR_TRY(claret_empty(out, queue, dtype, clr_layout_shape(&layout), NULL));
    const char *first = tensor->data ? (char *)tensor->data + layout.offset : NULL;
    return clr_array_keep_if_ok(out, claret_array_write(*out, first, layout.strides, NULL));
}

static claret_status view_buffer(claret_array **out, claret_queue *queue, claret_buffer *buffer,
                                 claret_dtype dtype, const clr_layout *layout)
{
    claret_queue *opened = NULL;
    if (buffer->resource.context != queue->context)
        CLR_TRY(claret_queue_open(
            &opened, CLARET_OPTIONS(claret_queue_options, .context = buffer->resource.context)));
    claret_status status =
        claret_array_from_buffer(out, opened ? opened : queue, buffer, (size_t)layout->offset,
                                 dtype, clr_layout_shape(layout), layout->strides);
    claret_queue_release(opened);
    return status;
}

static claret_status from_device(claret_array **out, claret_queue *queue, const incoming *in)
{
    if (in->own) {
        *out = claret_array_retain(in->own);
        return CLARET_OK;
    }
    clr_layout layout;
    claret_dtype dtype;
    CLR_TRY(read_layout(&layout, &dtype, in->tensor));
    if (!clr_shape_count(clr_layout_shape(&layout)))
        return claret_empty(out, queue, dtype, clr_layout_shape(&layout), NULL);
    claret_buffer *buffer;
    CLR_TRY(claret_buffer_wrap(&buffer, in->tensor->data));
    claret_buffer *range; /* of this import alone, so that its last release can end the loan */
    claret_status status = claret_buffer_sub(&range, buffer, 0, buffer->bytes);
    if (!status) status = view_buffer(out, queue, range, dtype, &layout);
    claret_buffer_release(range);
    claret_buffer_release(buffer);
    if (!status && in->flags & CLR_DL_READ_ONLY) (*out)->writable = false;
    return status;
}

/* Another library's memory, which goes back once no array and no queued work uses it. */
typedef struct loan {
    claret_buffer *memory;
    claret_queue *queue;
    claret_free_callback *release;
    void *managed;
} loan;

static void end_loan(claret_event *event, claret_status status, void *user)
{
    (void)event, (void)status;
    loan *l = user;
    claret_buffer_release(l->memory);
    claret_queue_release(l->queue);
    l->release(l->managed);
    free(l);
}

static void end_loan_after_its_work(void *user)
{
    loan *l = user;
    cl_mem ordered;
    claret_event *marker = NULL;
    claret_status status = claret_buffer_cl(&ordered, l->memory, l->queue);
    if (!status)
        status =
            claret_queue_marker(l->queue, CLARET_OPTIONS(claret_command_options, .event = &marker));
    if (!status) status = claret_event_on_end(marker, end_loan, l);
    if (status) end_loan(NULL, status, l);
    claret_event_release(marker);
}

static claret_status borrow(const claret_array *array, const incoming *in)
{
    loan *l = clr_alloc(sizeof *l);
    if (!l) return CLARET_ERROR_MEMORY;
    *l = (loan){array->buffer->parent, array->queue, in->release, in->managed};
    claret_status status = clr_buffer_on_last_release(array->buffer, end_loan_after_its_work, l);
    if (status) {
        free(l);
        return status;
    }
    claret_buffer_retain(array->buffer->parent);
    claret_queue_retain(array->queue);
    return CLARET_OK;
}

/* The producer may reuse its memory once the deleter has run, so the copy is finished first. */
static claret_status replace_by_copy(claret_array **array)
{
    claret_array *shared = *array;
    claret_status status = claret_copy(array, shared, NULL);
    if (!status) status = claret_queue_finish(shared->queue);
    claret_array_release(shared);
    return clr_array_keep_if_ok(array, status);
}

static claret_status import(claret_array **out, claret_queue *queue, const incoming *in,
                            const claret_dlpack_options *options)
{
    CLR_REQUIRE(queue);
    claret_dlpack_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    int32_t place = in->tensor->device_type;
    if (place == CLR_DL_OPENCL) {
        CLR_TRY(from_device(out, queue, in));
        if (given.copy == CLARET_COPY_ALWAYS && !(in->flags & CLR_DL_IS_COPIED))
            CLR_TRY(replace_by_copy(out));
        else if (!in->own && claret_array_size(*out))
            return clr_array_keep_if_ok(out, borrow(*out, in));
    } else if (place == CLR_DL_CPU || place == CLR_DL_CUDA_HOST || place == CLR_DL_HIP_HOST) {
        if (given.copy == CLARET_COPY_NEVER)
            return clr_fail(CLARET_ERROR_VALUE,
                            "a tensor on the host cannot reach a device without a copy");
        CLR_TRY(from_host(out, queue, in->tensor));
    } else {
        return clr_fail(CLARET_ERROR_UNSUPPORTED,
                        "DLPack's device type %d is neither OpenCL nor the host", (int)place);
    }
    in->release(in->managed);
    return CLARET_OK;
}

claret_status claret_from_dlpack(claret_array **out, claret_queue *queue, clr_dl_versioned *tensor,
                                 const claret_dlpack_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(tensor);
    if (tensor->major != 1)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "the tensor is of DLPack version %u, not 1",
                        tensor->major);
    incoming in = {&tensor->tensor, clr_dl_own_array(tensor), tensor->flags, release_versioned,
                   tensor};
    return import(out, queue, &in, options);
}

claret_status claret_from_dlpack_unversioned(claret_array **out, claret_queue *queue,
                                             clr_dl_unversioned *tensor,
                                             const claret_dlpack_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(tensor);
    incoming in = {&tensor->tensor, clr_dl_own_array_unversioned(tensor), 0, release_unversioned,
                   tensor};
    return import(out, queue, &in, options);
}
