/* Where an array's elements are. Pure arithmetic: nothing here needs a device. */
#ifndef CLR_ARRAY_LAYOUT_H
#define CLR_ARRAY_LAYOUT_H

#include "base/error.h"

#include <claret/view.h>

/* Only the first ndim entries mean anything. */
typedef struct clr_layout {
    int ndim;
    int64_t item;   /* the bytes of one element */
    int64_t offset; /* of the first element */
    int64_t shape[CLARET_MAX_DIMS], strides[CLARET_MAX_DIMS];
} clr_layout;

/* The bytes from `low` up to `high` hold every element. They are equal when there is none. */
typedef struct clr_span {
    int64_t low, high;
} clr_span;

/* A shape as NumPy prints it; long ones are cut short. */
typedef struct clr_shape_text {
    char text[160];
} clr_shape_text;

clr_shape_text clr_shape_format(claret_shape shape);
/* Checks that the extents are not negative, and that the bytes can be counted. */
CLARET_MUST_USE claret_status clr_shape_check(claret_shape shape, int64_t item);

static inline int64_t clr_shape_count(claret_shape shape)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < shape.ndim; axis++)
        count *= shape.dims[axis];
    return count;
}

static inline bool clr_shape_equal(claret_shape a, claret_shape b)
{
    if (a.ndim != b.ndim) return false;
    for (size_t axis = 0; axis < a.ndim; axis++)
        if (a.dims[axis] != b.dims[axis]) return false;
    return true;
}

/* Widens `dims` so that `other` broadcasts to it too. */
CLARET_MUST_USE claret_status clr_shape_broadcast(int64_t *dims, size_t *ndim, claret_shape other);
/* Whether target[...] = value is allowed; like NumPy, it lets a value have extra leading 1s. */
bool clr_shape_fits(claret_shape value, claret_shape target);
/* Turns a possibly negative axis into a plain one. */
CLARET_MUST_USE claret_status clr_axis_resolve(int *out, int axis, size_t ndim);
/* For calls that take one axis. Leaves `*out` as it is for the default. */
CLARET_MUST_USE claret_status clr_axis_choose(int *out, claret_axes axes, size_t ndim);
/* A bit for each axis; the default is all. */
CLARET_MUST_USE claret_status clr_axes_mask(uint32_t *out, claret_axes axes, size_t ndim);

static inline claret_shape clr_layout_shape(const clr_layout *layout)
{
    return (claret_shape){(size_t)layout->ndim, layout->shape};
}

/* Copies only the entries that mean something, which are few. */
static inline void clr_layout_copy(clr_layout *to, const clr_layout *from)
{
    to->ndim = from->ndim;
    to->item = from->item;
    to->offset = from->offset;
    for (int axis = 0; axis < from->ndim; axis++) {
        to->shape[axis] = from->shape[axis];
        to->strides[axis] = from->strides[axis];
    }
}

/* `order` lists the axes from slowest to fastest; NULL is C order. The shape has been checked. */
void clr_layout_dense(clr_layout *layout, claret_shape shape, int64_t item, const int *order);
/* Fills in such a list, and returns it. */
const int *clr_order_axes(int *order, size_t ndim, claret_order kind);

/* The bytes of a layout that has a dense one's strides, or else -1. Every launch asks for this. */
static inline int64_t clr_layout_dense_bytes(const clr_layout *layout, const int *order)
{
    uint64_t bytes = (uint64_t)layout->item;
    for (ptrdiff_t place = layout->ndim - 1; place >= 0; place--) {
        ptrdiff_t axis = order ? order[place] : place;
        if ((uint64_t)layout->strides[axis] != bytes && layout->shape[axis] != 1) return -1;
        bytes *= (uint64_t)layout->shape[axis];
    }
    return (int64_t)bytes;
}

bool clr_layout_is_dense(const clr_layout *layout, const int *order);
clr_span clr_layout_span(const clr_layout *layout);
/* For strides from outside: false when the span cannot be counted. */
bool clr_layout_span_checked(clr_span *out, const clr_layout *layout);

/* The stride along axis `axis` of `ndim` when the layout is broadcast. */
static inline int64_t clr_layout_stride_in(const clr_layout *layout, int axis, int ndim)
{
    int own = axis - (ndim - layout->ndim);
    return own >= 0 && layout->shape[own] != 1 ? layout->strides[own] : 0;
}

/* The order of axes, slowest first, that follows these layouts through memory. Where they disagree
 * the earlier one wins. */
void clr_layout_order(int *order, int ndim, const clr_layout *const *layouts, size_t count);

/* NumPy's orders for new arrays, which decide whether a later reshape is a view. The result of
 * arithmetic follows its operands, and C order wherever they disagree. So does a join of parts. A
 * join's parts lack `new_axis`, unless that is `ndim`. A copy follows its source. Each fills in the
 * list, and returns it. */
const int *clr_result_order(int *order, int ndim, const clr_layout *const *layouts, size_t count);
const int *clr_joined_order(int *order, int ndim, int new_axis, const clr_layout *const *layouts,
                            size_t count);
const int *clr_copy_order(int *order, const clr_layout *layout);

/* In these, `b` is in the same memory, starting `shift` bytes further on. */
bool clr_layout_may_overlap(const clr_layout *a, const clr_layout *b, int64_t shift);
/* Whether every element of `a` is the very element of `b` that broadcasts to it. */
bool clr_layout_coincides(const clr_layout *a, const clr_layout *b, int64_t shift);
bool clr_layout_may_self_overlap(const clr_layout *layout);

/* Views. `out` must not be `in`. */
CLARET_MUST_USE claret_status clr_layout_index(clr_layout *out, const clr_layout *in,
                                               claret_indices indices);
CLARET_MUST_USE claret_status clr_layout_transpose(clr_layout *out, const clr_layout *in,
                                                   claret_axes axes);
CLARET_MUST_USE claret_status clr_layout_broadcast(clr_layout *out, const clr_layout *in,
                                                   claret_shape shape);
/* When no strides will do, sets `needs_copy`, and `out` is the dense layout of the copy. */
CLARET_MUST_USE claret_status clr_layout_reshape(clr_layout *out, bool *needs_copy,
                                                 const clr_layout *in, claret_shape shape);

/* Adds a last axis. */
CLARET_MUST_USE static inline claret_status clr_layout_append(clr_layout *layout, int64_t extent,
                                                              int64_t stride)
{
    if (layout->ndim == CLARET_MAX_DIMS)
        return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d dimensions", CLARET_MAX_DIMS);
    layout->shape[layout->ndim] = extent;
    layout->strides[layout->ndim++] = stride;
    return CLARET_OK;
}

#endif
