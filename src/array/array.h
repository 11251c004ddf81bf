/* The inside of claret_array, which is a buffer, a dtype and a layout, and the checks on one. */
#ifndef CLR_ARRAY_ARRAY_H
#define CLR_ARRAY_ARRAY_H

#include "array/dtype.h"
#include "array/layout.h"
#include "memory/buffer.h"

struct claret_array {
    clr_refs refs;
    claret_buffer *buffer;
    claret_queue *queue; /* retained unless it is the buffer's home */
    claret_dtype dtype;
    bool writable;
    clr_layout layout;
};

/* An array whose buffer and layout are still to be set, or NULL without memory. */
claret_array *clr_array_create_bare(claret_queue *queue, claret_dtype dtype);

/* Gives such an array its buffer, and takes over one reference to that. */
static inline void clr_array_set_buffer(claret_array *array, claret_buffer *buffer)
{
    array->buffer = buffer;
    if (buffer->home != array->queue) claret_queue_retain(array->queue);
}

/* A new dense array with its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_array_allocate(claret_array **out, claret_queue *queue,
                                                 claret_dtype dtype, claret_shape shape,
                                                 const int *order);
/* The same for a result that is about to be recorded. It gets its memory when that is needed. */
CLARET_MUST_USE claret_status clr_array_defer(claret_array **out, claret_queue *queue,
                                              claret_dtype dtype, claret_shape shape,
                                              const int *order);
/* A view of the same buffer. The layout is trusted. */
CLARET_MUST_USE claret_status clr_array_view(claret_array **out, const claret_array *base,
                                             claret_dtype dtype, const clr_layout *layout);

/* Starts a view that holds no references, and is never released. The layout is left to fill in. */
static inline void clr_borrow_array(claret_array *view, const claret_array *array,
                                    claret_dtype dtype)
{
    atomic_init(&view->refs, 1);
    view->buffer = array->buffer;
    view->queue = array->queue;
    view->dtype = dtype;
    view->writable = array->writable;
}

/* The same with a copy of the array's own layout, which may then be changed. */
static inline void clr_borrow_whole(claret_array *view, const claret_array *array)
{
    clr_borrow_array(view, array, array->dtype);
    clr_layout_copy(&view->layout, &array->layout);
}

/* Returns `status`, having released and cleared `*out` if that is a failure. */
static inline claret_status clr_array_keep_if_ok(claret_array **out, claret_status status)
{
    if (status) {
        claret_array_release(*out);
        *out = NULL;
    }
    return status;
}

/* Whether each element of `target` is the very element of `source` that broadcasts to it. */
bool clr_array_coincides(const claret_array *target, const claret_array *source);
/* The same, without broadcasting. */
bool clr_array_is_same_view(const claret_array *a, const claret_array *b);
/* Where its first element lies in the buffer's root. */
int64_t clr_array_first_byte(const claret_array *array);

/* Whether target[...] = value is possible, for a value of this shape. */
CLARET_MUST_USE claret_status clr_array_check_target(const claret_array *target,
                                                     claret_shape value);
CLARET_MUST_USE claret_status clr_array_check_queue(const claret_array *array,
                                                    const claret_queue *queue);

#endif
