/* An array is a buffer, a byte offset, a dtype, a shape and byte strides. It also names the queue
 * that runs operations on it when they are given none. The handle never changes. */
#ifndef CLARET_ARRAY_H
#define CLARET_ARRAY_H

#include <claret/buffer.h>
#include <claret/dtype.h>

#define CLARET_MAX_DIMS 32

CLARET_BEGIN_DECLS

typedef struct claret_shape {
    size_t ndim;
    const int64_t *dims;
} claret_shape;

/* Negative axes count from the end. */
typedef struct claret_axes {
    size_t count;
    const int *items; /* NULL for the call's default, which differs from a list of none */
} claret_axes;

#define CLARET_SHAPE(...) CLARET_LIST(claret_shape, int64_t, __VA_ARGS__)
#define CLARET_AXES(...) CLARET_LIST(claret_axes, int, __VA_ARGS__)
#ifdef __cplusplus
#define CLARET_SHAPE_0D (claret_shape{0, nullptr})
#define CLARET_AXES_DEFAULT (claret_axes{0, nullptr})
#else
#define CLARET_SHAPE_0D ((claret_shape){0, NULL})
#define CLARET_AXES_DEFAULT ((claret_axes){0, NULL})
#endif

typedef struct claret_arrays {
    size_t count;
    claret_array *const *items;
} claret_arrays;

#define CLARET_ARRAYS(...) CLARET_LIST(claret_arrays, claret_array *, __VA_ARGS__)

typedef enum claret_order {
    CLARET_ORDER_C = 0, /* the last axis varies fastest */
    CLARET_ORDER_F = 1
} claret_order;

typedef struct claret_array_options {
    size_t size;
    claret_order order;
    claret_pool *pool;         /* default: the queue's pool or allocator */
    claret_memory_kind memory; /* pinned and shared memory come from no pool */
} claret_array_options;

/* A new array with undefined contents. */
CLARET_CALL claret_empty(claret_array **out, claret_queue *queue, claret_dtype dtype,
                         claret_shape shape, const claret_array_options *options);

/* An array over `buffer`, with its first element at `offset`; NULL strides are C order. It must lie
 * within the buffer and be aligned for the dtype. One whose elements may overlap is read-only. */
CLARET_CALL claret_array_from_buffer(claret_array **out, claret_queue *queue, claret_buffer *buffer,
                                     size_t offset, claret_dtype dtype, claret_shape shape,
                                     const int64_t *strides);

/* The same memory, with another queue of the same context. */
CLARET_CALL claret_array_with_queue(claret_array **out, const claret_array *array,
                                    claret_queue *queue);

CLARET_API claret_array *claret_array_retain(const claret_array *array);
CLARET_API void claret_array_release(claret_array *array);

CLARET_API claret_dtype claret_array_dtype(const claret_array *array);
CLARET_API size_t claret_array_ndim(const claret_array *array);
CLARET_API claret_shape claret_array_shape(const claret_array *array);
CLARET_API const int64_t *claret_array_strides(const claret_array *array);
CLARET_API int64_t claret_array_size(const claret_array *array); /* elements */
CLARET_API size_t claret_array_bytes(const claret_array *array); /* elements times their size */
CLARET_API size_t claret_array_offset(const claret_array *array);
/* The base of every view of it; see claret_buffer_get_info. */
CLARET_API claret_buffer *claret_array_buffer(const claret_array *array);
CLARET_API claret_queue *claret_array_queue(const claret_array *array);
CLARET_API bool claret_array_is_contiguous(const claret_array *array, claret_order order);
/* False for a broadcast, and for views of one. */
CLARET_API bool claret_array_is_writable(const claret_array *array);
/* False is certain; true may be cautious. */
CLARET_API bool claret_array_may_overlap(const claret_array *a, const claret_array *b);

CLARET_END_DECLS

#endif
