/* Reading and writing by index arrays and masks, as NumPy does, for any dtype.
 *
 * Negative indices count from the end. One out of range is an index error that names it, and then
 * nothing has been written; these calls wait for that check, unless the range of the indices is
 * already known. Targets may overlap the other operands, which are read as they were before the
 * call. Where indices repeat, the last value wins. Writes run on the target's queue. */
#ifndef CLARET_INDEX_H
#define CLARET_INDEX_H

#include <claret/value.h>
#include <claret/view.h>

CLARET_BEGIN_DECLS

/* One item between the brackets: `by`, unless its kind is CLARET_VALUE_NONE, and then `basic`. */
typedef struct claret_subscript {
    claret_index basic;
    claret_value by; /* integers or bools: an array, an expression or a number */
} claret_subscript;

typedef struct claret_subscripts {
    size_t count;
    const claret_subscript *items;
} claret_subscripts;

CLARET_API claret_subscript claret_subscript_basic(claret_index index);
CLARET_API claret_subscript claret_subscript_by(claret_value indices);

/* a[:, rows] is CLARET_SUBSCRIPTS(claret_subscript_basic(claret_whole()), CLARET_BY(rows)). */
#define CLARET_SUBSCRIPTS(...) CLARET_LIST(claret_subscripts, claret_subscript, __VA_ARGS__)
#define CLARET_BY(x) claret_subscript_by(CLARET_VALUE(x))

/* operand[subscripts]. Without index arrays or masks, it is a view of an array. */
CLARET_CALL claret_gather(claret_array **out, claret_queue *queue, claret_value operand,
                          claret_subscripts subscripts);
/* target[subscripts] = value. In all these writes, a value may also be a claret_value_element. */
CLARET_CALL claret_scatter(claret_array *target, claret_subscripts subscripts, claret_value value);
/* numpy.add.at: every value is added, also where indices repeat. Floats are added in no fixed
 * order, so their rounding may vary by run. */
CLARET_CALL claret_scatter_add(claret_array *target, claret_subscripts subscripts,
                               claret_value value);

/* target[mask] = value, with a bool mask. One number for all is stored without waiting. */
CLARET_CALL claret_assign_mask(claret_array *target, claret_value mask, claret_value value);

/* What happens to an index out of range. Only the first has a check to wait for. */
typedef enum claret_bounds {
    CLARET_BOUNDS_RAISE = 0,
    CLARET_BOUNDS_WRAP = 1,
    CLARET_BOUNDS_CLIP = 2 /* to the nearer end; negative indices become 0 */
} claret_bounds;

typedef struct claret_take_options {
    size_t size;
    claret_axes axis; /* one; default: all elements in C order */
    claret_bounds bounds;
} claret_take_options;

CLARET_CALL claret_take(claret_array **out, claret_queue *queue, claret_value operand,
                        claret_value indices, const claret_take_options *options);

typedef struct claret_put_options {
    size_t size;
    claret_bounds bounds;
    /* A promise that no element is written twice, which saves time and memory. If it is broken,
     * such an element is a mix of the values written to it. */
    bool unique;
} claret_put_options;

/* The indices count the target's elements in C order. Too few values are used again. */
CLARET_CALL claret_put(claret_array *target, claret_value indices, claret_value values,
                       const claret_put_options *options);

/* The indices have the operand's number of dimensions, and broadcast with it along the other axes.
 * With CLARET_AXES_DEFAULT they have one, and count elements in C order. */
CLARET_CALL claret_take_along_axis(claret_array **out, claret_queue *queue, claret_value operand,
                                   claret_value indices, claret_axes axis);
CLARET_CALL claret_put_along_axis(claret_array *target, claret_value indices, claret_value values,
                                  claret_axes axis);

typedef struct claret_ravel_options {
    size_t size;
    claret_order order;
    const claret_bounds *bounds; /* one for each axis; default: CLARET_BOUNDS_RAISE for all */
} claret_ravel_options;

/* The places, as int64, that elements have when an array of this shape is flattened. There are
 * indices for each axis, which broadcast together. Here and in claret_unravel_index a negative
 * index is out of range, and that is a value error, as in NumPy. */
CLARET_CALL claret_ravel_multi_index(claret_array **out, claret_queue *queue, claret_values indices,
                                     claret_shape shape, const claret_ravel_options *options);
/* The reverse. `out` has room for an array for each axis of the shape. */
CLARET_CALL claret_unravel_index(claret_array **out, claret_queue *queue, claret_value places,
                                 claret_shape shape, claret_order order);

CLARET_END_DECLS

#endif
