/* Views share their array's buffer, and mean what they mean in NumPy. */
#ifndef CLARET_VIEW_H
#define CLARET_VIEW_H

#include <claret/array.h>

/* An omitted start or stop. */
#define CLARET_NONE INT64_MIN

CLARET_BEGIN_DECLS

typedef enum claret_index_kind {
    CLARET_INDEX_SLICE = 0,
    CLARET_INDEX_AT = 1,
    CLARET_INDEX_NEW_AXIS = 2,
    CLARET_INDEX_ELLIPSIS = 3
} claret_index_kind;

typedef struct claret_index {
    claret_index_kind kind;
    int64_t start, stop, step; /* CLARET_INDEX_AT uses only start */
} claret_index;

typedef struct claret_indices {
    size_t count;
    const claret_index *items;
} claret_indices;

#define CLARET_INDICES(...) CLARET_LIST(claret_indices, claret_index, __VA_ARGS__)

CLARET_API claret_index claret_at(int64_t index);                                /* a[i] */
CLARET_API claret_index claret_slice(int64_t start, int64_t stop, int64_t step); /* a[i:j:k] */
CLARET_API claret_index claret_whole(void);                                      /* a[:] */
CLARET_API claret_index claret_new_axis(void);                                   /* a[None] */
CLARET_API claret_index claret_ellipsis(void);                                   /* a[...] */

/* a[1, ::-1] is CLARET_INDICES(claret_at(1), claret_slice(CLARET_NONE, CLARET_NONE, -1)). */
CLARET_CALL claret_view(claret_array **out, const claret_array *array, claret_indices indices);

/* CLARET_AXES_DEFAULT reverses the axes. */
CLARET_CALL claret_transpose(claret_array **out, const claret_array *array, claret_axes axes);

/* Each of `sources` goes to its place among `destinations`; the other axes keep their order. */
CLARET_CALL claret_moveaxis(claret_array **out, const claret_array *array, claret_axes sources,
                            claret_axes destinations);
CLARET_CALL claret_swapaxes(claret_array **out, const claret_array *array, int first, int second);

/* Without these axes, of length 1. CLARET_AXES_DEFAULT is every such axis. */
CLARET_CALL claret_squeeze(claret_array **out, const claret_array *array, claret_axes axes);
/* With new axes of length 1, at these places in the result. */
CLARET_CALL claret_expand_dims(claret_array **out, const claret_array *array, claret_axes axes);

/* A diagonal of two axes, as the last axis; a positive offset lies above the main one. Unlike
 * NumPy's, it is writable. */
CLARET_CALL claret_diagonal(claret_array **out, const claret_array *array, int64_t offset, int rows,
                            int columns);

/* In C order; one extent may be -1. Fails where only a copy would do: see claret_reshape. */
CLARET_CALL claret_reshape_view(claret_array **out, const claret_array *array, claret_shape shape);

/* The result is read-only. */
CLARET_CALL claret_broadcast_to(claret_array **out, const claret_array *array, claret_shape shape);

/* A view from the array's first element, with any shape and byte strides; NULL strides are C order.
 * It must lie within the array's buffer, and be aligned. It can be written only if `writable` is
 * true, the array can be written, and no two of its elements may overlap. */
CLARET_CALL claret_as_strided(claret_array **out, const claret_array *array, claret_shape shape,
                              const int64_t *strides, bool writable);
/* The window at each of its places, with the window's own axes last. It has a length for each of
 * `axes`, which may repeat; CLARET_AXES_DEFAULT is all. `writable` is as for claret_as_strided. */
CLARET_CALL claret_sliding_window_view(claret_array **out, const claret_array *array,
                                       claret_shape window, claret_axes axes, bool writable);

/* One field of each element: see claret_dtype_field. A vector's first lanes are also x, y, z and w.
 * An array field adds an axis. */
CLARET_CALL claret_view_field(claret_array **out, const claret_array *array, const char *name);

/* The same bytes as another dtype. When sizes differ the last axis, which must be contiguous,
 * changes its length. */
CLARET_CALL claret_view_as(claret_array **out, const claret_array *array, claret_dtype dtype);

CLARET_END_DECLS

#endif
