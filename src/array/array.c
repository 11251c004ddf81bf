/* An array handle: making one over a buffer, counting its references, and asking about it. */
#include "array/array.h"

#include "base/alloc.h"
#include "base/options.h"
#include "memory/deferred.h"
#include "runtime/deferral.h"

#include <claret/expr.h>
#include <claret/pool.h>
#include <inttypes.h>

claret_array *clr_array_create_bare(claret_queue *queue, claret_dtype dtype)
{
    claret_array *array = clr_alloc(sizeof *array);
    if (!array) return NULL;
    atomic_init(&array->refs, 1);
    array->buffer = NULL;
    array->queue = queue;
    array->dtype = dtype;
    array->writable = true;
    return array;
}

static claret_status create_over(claret_array **out, claret_queue *queue, claret_buffer *buffer,
                                 claret_dtype dtype, const clr_layout *layout)
{
    claret_array *array = *out = clr_array_create_bare(queue, dtype);
    if (!array) return CLARET_ERROR_MEMORY;
    clr_array_set_buffer(array, claret_buffer_retain(buffer));
    clr_layout_copy(&array->layout, layout);
    return CLARET_OK;
}

static claret_status take_memory(claret_buffer **out, claret_queue *queue, size_t bytes,
                                 const claret_array_options *options, bool defers)
{
    if (defers && !options->memory && !options->pool && clr_can_defer_memory(queue, bytes)) {
        CLR_TRY(clr_check_fork());
        return clr_buffer_create_deferred(out, queue->context, bytes);
    }
    clr_announce_slow_call();
    if (!options->memory)
        return options->pool ? claret_pool_allocate(out, options->pool, queue, bytes)
                             : clr_queue_allocate(out, queue, bytes);
    if (options->pool) return clr_fail(CLARET_ERROR_VALUE, "a pool holds only plain device memory");
    return claret_buffer_create(out, queue, bytes,
                                CLARET_OPTIONS(claret_buffer_options, .kind = options->memory));
}

static claret_status allocate(claret_array **out, claret_queue *queue,
                              const claret_array_options *options, claret_dtype dtype,
                              claret_shape shape, const int *order, bool defers)
{
    int64_t item = (int64_t)claret_dtype_size(dtype);
    CLR_TRY(clr_shape_check(shape, item));
    size_t bytes = (size_t)(clr_shape_count(shape) * item);
    claret_buffer *buffer;
    CLR_TRY(take_memory(&buffer, queue, bytes, options, defers));
    claret_array *array = *out = clr_array_create_bare(queue, dtype);
    if (!array) {
        claret_buffer_release(buffer);
        return CLARET_ERROR_MEMORY;
    }
    buffer->home = claret_queue_retain(queue);
    clr_array_set_buffer(array, buffer);
    clr_layout_dense(&array->layout, shape, item, order);
    return CLARET_OK;
}

claret_status clr_array_allocate(claret_array **out, claret_queue *queue, claret_dtype dtype,
                                 claret_shape shape, const int *order)
{
    *out = NULL;
    return allocate(out, queue, &(claret_array_options){0}, dtype, shape, order, false);
}

claret_status clr_array_defer(claret_array **out, claret_queue *queue, claret_dtype dtype,
                              claret_shape shape, const int *order)
{
    *out = NULL;
    return allocate(out, queue, &(claret_array_options){0}, dtype, shape, order, true);
}

static claret_status create(claret_array **out, claret_queue *queue, claret_dtype dtype,
                            claret_shape shape, const claret_array_options *options, bool defers)
{
    CLR_TRY(clr_dtype_check(dtype));
    claret_array_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if ((unsigned)given.order > CLARET_ORDER_F)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not an order", (int)given.order);
    int order[CLARET_MAX_DIMS];
    clr_order_axes(order, CLR_MIN(shape.ndim, CLARET_MAX_DIMS), given.order);
    return allocate(out, queue, &given, dtype, shape, order, defers);
}

claret_status claret_empty(claret_array **out, claret_queue *queue, claret_dtype dtype,
                           claret_shape shape, const claret_array_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    return create(out, queue, dtype, shape, options, false);
}

claret_status claret_empty_deferred(claret_array **out, claret_queue *queue, claret_dtype dtype,
                                    claret_shape shape, const claret_array_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    return create(out, queue, dtype, shape, options, true);
}

claret_status clr_array_view(claret_array **out, const claret_array *base, claret_dtype dtype,
                             const clr_layout *layout)
{
    CLR_TRY(create_over(out, base->queue, base->buffer, dtype, layout));
    (*out)->writable = base->writable;
    return CLARET_OK;
}

static claret_status check_placement(const clr_layout *layout, const claret_buffer *buffer,
                                     claret_dtype dtype)
{
    clr_span span;
    if (!clr_layout_span_checked(&span, layout) || span.low < 0 ||
        (size_t)span.high > buffer->bytes)
        return clr_fail(
            CLARET_ERROR_VALUE,
            "an array of shape %s at offset %" PRId64 " reaches outside its buffer of %zu bytes",
            clr_shape_format(clr_layout_shape(layout)).text, layout->offset, buffer->bytes);
    uint64_t bits = clr_buffer_address(buffer) + (uint64_t)layout->offset;
    for (int axis = 0; axis < layout->ndim; axis++)
        bits |= (uint64_t)layout->strides[axis];
    if (bits % claret_dtype_alignment(dtype))
        return clr_fail(
            CLARET_ERROR_VALUE,
            "the address, offset and strides of a %s array must be multiples of %zu bytes",
            claret_dtype_name(dtype), claret_dtype_alignment(dtype));
    return CLARET_OK;
}

claret_status claret_array_from_buffer(claret_array **out, claret_queue *queue,
                                       claret_buffer *buffer, size_t offset, claret_dtype dtype,
                                       claret_shape shape, const int64_t *strides)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(buffer);
    CLR_TRY(clr_dtype_check(dtype));
    int64_t item = (int64_t)claret_dtype_size(dtype);
    CLR_TRY(clr_shape_check(shape, item));
    if (buffer->resource.context != queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "the buffer is from another context than the queue");
    if (offset > buffer->bytes)
        return clr_fail(CLARET_ERROR_VALUE, "offset %zu is outside a buffer of %zu bytes", offset,
                        buffer->bytes);
    clr_layout layout;
    clr_layout_dense(&layout, shape, item, NULL);
    layout.offset = (int64_t)offset;
    /* A stride that is never taken could be anything, so the dense one stays. */
    for (size_t axis = 0; strides && clr_shape_count(shape) && axis < shape.ndim; axis++)
        if (shape.dims[axis] > 1) layout.strides[axis] = strides[axis];
    CLR_TRY(check_placement(&layout, buffer, dtype));
    CLR_TRY(create_over(out, queue, buffer, dtype, &layout));
    (*out)->writable = !clr_layout_may_self_overlap(&layout);
    return CLARET_OK;
}

claret_status clr_array_check_queue(const claret_array *array, const claret_queue *queue)
{
    if (array->queue->context == queue->context) return CLARET_OK;
    return clr_fail(
        CLARET_ERROR_VALUE, "an array on %s is from another context than the queue on %s",
        array->queue->device->capabilities.info.name, queue->device->capabilities.info.name);
}

claret_status claret_array_with_queue(claret_array **out, const claret_array *array,
                                      claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_array_check_queue(array, queue));
    CLR_TRY(create_over(out, queue, array->buffer, array->dtype, &array->layout));
    (*out)->writable = array->writable;
    return CLARET_OK;
}

claret_status clr_array_check_target(const claret_array *target, claret_shape value)
{
    if (target->buffer->root->resource.is_retired) return clr_fail_retired();
    if (!target->writable)
        return clr_fail(CLARET_ERROR_VALUE, "the target is read-only, as a broadcast is");
    if (!clr_shape_fits(value, claret_array_shape(target)))
        return clr_fail(CLARET_ERROR_VALUE, "a value of shape %s does not fit a target of shape %s",
                        clr_shape_format(value).text,
                        clr_shape_format(claret_array_shape(target)).text);
    return CLARET_OK;
}

static int64_t shift_between(const claret_array *a, const claret_array *b)
{
    return (int64_t)b->buffer->origin - (int64_t)a->buffer->origin;
}

bool claret_array_may_overlap(const claret_array *a, const claret_array *b)
{
    return a->buffer->root == b->buffer->root &&
           clr_layout_may_overlap(&a->layout, &b->layout, shift_between(a, b));
}

bool clr_array_coincides(const claret_array *target, const claret_array *source)
{
    return target->buffer->root == source->buffer->root &&
           clr_layout_coincides(&target->layout, &source->layout, shift_between(target, source));
}

claret_array *claret_array_retain(const claret_array *array)
{
    claret_array *counted = (claret_array *)array;
    if (counted) clr_refs_add(&counted->refs);
    return counted;
}

void claret_array_release(claret_array *array)
{
    if (!array || !clr_refs_drop_unlisted(&array->refs)) return;
    claret_buffer *buffer = array->buffer;
    claret_queue *queue = buffer && buffer->home != array->queue ? array->queue : NULL;
    free(array);
    if (buffer) clr_resource_release(&buffer->resource);
    if (queue) claret_queue_release(queue);
}

claret_dtype claret_array_dtype(const claret_array *array)
{
    return array->dtype;
}

size_t claret_array_ndim(const claret_array *array)
{
    return (size_t)array->layout.ndim;
}

claret_shape claret_array_shape(const claret_array *array)
{
    return clr_layout_shape(&array->layout);
}

const int64_t *claret_array_strides(const claret_array *array)
{
    return array->layout.strides;
}

int64_t claret_array_size(const claret_array *array)
{
    return clr_shape_count(claret_array_shape(array));
}

size_t claret_array_bytes(const claret_array *array)
{
    return (size_t)(claret_array_size(array) * array->layout.item);
}

size_t claret_array_offset(const claret_array *array)
{
    return (size_t)array->layout.offset;
}

claret_buffer *claret_array_buffer(const claret_array *array)
{
    return array->buffer;
}

claret_queue *claret_array_queue(const claret_array *array)
{
    return array->queue;
}

bool claret_array_is_contiguous(const claret_array *array, claret_order order)
{
    int axes[CLARET_MAX_DIMS];
    return clr_layout_is_dense(&array->layout,
                               clr_order_axes(axes, claret_array_ndim(array), order));
}

bool claret_array_is_writable(const claret_array *array)
{
    return array->writable && !array->buffer->root->resource.is_retired;
}

bool clr_array_is_same_view(const claret_array *a, const claret_array *b)
{
    return clr_shape_equal(claret_array_shape(a), claret_array_shape(b)) &&
           clr_array_coincides(a, b);
}

int64_t clr_array_first_byte(const claret_array *array)
{
    return array->layout.offset + (int64_t)array->buffer->origin;
}
