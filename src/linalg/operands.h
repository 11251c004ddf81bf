/* What matrix products and transforms both ask of their arrays. */
#ifndef CLR_LINALG_OPERANDS_H
#define CLR_LINALG_OPERANDS_H

#include "array/array.h"

/* One dimension, at the start of its own cl_mem, which a caller's allocator does not promise. */
static inline claret_status clr_allocate_alone(claret_array **out, claret_queue *queue,
                                               claret_dtype dtype, int64_t count)
{
    claret_pool *pool = queue->pool ? queue->pool : queue->context->pool;
    return claret_empty(out, queue, dtype, CLARET_SHAPE(count),
                        CLARET_OPTIONS(claret_array_options, .pool = pool));
}

static inline claret_status clr_check_operand(const claret_array *array, const claret_queue *queue,
                                              const char *call)
{
    if (clr_is_number(array->dtype)) return clr_array_check_queue(array, queue);
    return clr_fail(CLARET_ERROR_TYPE, "%s takes numbers, not %s", call,
                    claret_dtype_name(array->dtype));
}

static inline claret_status clr_check_precision(const claret_queue *queue, claret_dtype dtype,
                                                const char *call)
{
    const claret_device_info *info = &queue->device->capabilities.info;
    if (info->fp64 || clr_real_dtype(dtype) != CLARET_F64) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "this %s needs float64, which %s lacks; cast to float32 or complex64 first",
                    call, info->name);
}

#endif
