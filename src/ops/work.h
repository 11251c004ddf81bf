/* The arrays and trees that one operation makes on its way. The work holds them until it ends, so
 * every output here is lent, and a step that fails can simply return. */
#ifndef CLR_OPS_WORK_H
#define CLR_OPS_WORK_H

#include "expr/tree.h"

typedef struct clr_work {
    claret_queue *queue;
    claret_status status; /* of the first tree that could not be built, or step that failed */
    claret_array *made;   /* where a step's call leaves its output; see linalg/steps.h */
    claret_value *held;
    size_t count, capacity;
} clr_work;

/* A NULL queue becomes that of the first operand with one. After a failure there is nothing to end.
 */
CLARET_MUST_USE claret_status clr_work_start(clr_work *work, claret_queue *queue,
                                             claret_values operands);
/* Both return `status`. The second hands `*out`, which was lent, to the caller. */
claret_status clr_work_end(clr_work *work, claret_status status);
claret_status clr_work_give(clr_work *work, claret_array **out, claret_status status);

/* Takes over the array that a call with this status has made. */
CLARET_MUST_USE claret_status clr_work_hold(clr_work *work, claret_array **array,
                                            claret_status status);
/* Calls a function whose first parameter is the output, holds that, and returns a failure. */
#define CLR_HOLD(work, function, out, ...)                                                         \
    CLR_TRY(clr_work_hold(work, out, function(out, __VA_ARGS__)))

/* Trees, to be nested freely: a failure is kept, and reported by the next of the calls below. */
claret_value clr_work_apply(clr_work *work, claret_op op, claret_values operands);
claret_value clr_work_cast(clr_work *work, claret_value operand, claret_dtype dtype);
/* See clr_node_position. It is only for trees that go to clr_work_assign. */
claret_value clr_work_position(clr_work *work, const clr_layout *counting);
#define CLR_OP1(work, op, x) clr_work_apply(work, CLARET_OP_##op, CLARET_VALUES(CLARET_VALUE(x)))
#define CLR_OP2(work, op, x, y)                                                                    \
    clr_work_apply(work, CLARET_OP_##op, CLARET_VALUES(CLARET_VALUE(x), CLARET_VALUE(y)))
#define CLR_WHERE(work, condition, x, y)                                                           \
    clr_work_apply(work, CLARET_OP_WHERE,                                                          \
                   CLARET_VALUES(CLARET_VALUE(condition), CLARET_VALUE(x), CLARET_VALUE(y)))

/* Also takes a claret_value_element. */
CLARET_MUST_USE claret_status clr_work_node(claret_expr **out, clr_work *work, claret_value value);
/* The value's own array, or else a new one; either way on the work's queue. */
CLARET_MUST_USE claret_status clr_work_array(claret_array **out, clr_work *work,
                                             claret_value value);
/* Its elements in C order, in one dimension. */
CLARET_MUST_USE claret_status clr_work_flat(claret_array **out, clr_work *work, claret_value value);
/* The array and its one axis. The default axis is the only one of the flattened value. */
CLARET_MUST_USE claret_status clr_work_along(claret_array **out, int *axis, clr_work *work,
                                             claret_value value, claret_axes axes);
CLARET_MUST_USE claret_status clr_work_assign(clr_work *work, claret_array *target,
                                              claret_value value);

/* Dense, in C order. */
CLARET_MUST_USE claret_status clr_work_empty(claret_array **out, clr_work *work, claret_dtype dtype,
                                             claret_shape shape);
/* Dense, with its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_work_empty_in(claret_array **out, clr_work *work,
                                                claret_dtype dtype, claret_shape shape,
                                                const int *order);
/* A view of `length` places along one axis. They are trusted. */
CLARET_MUST_USE claret_status clr_work_part(claret_array **out, clr_work *work,
                                            const claret_array *array, int axis, int64_t start,
                                            int64_t length);

/* float64, or float32 on a device without it. */
claret_dtype clr_work_widest_float(const clr_work *work);

/* The one axis of a list, or `fallback` for the default. */
CLARET_MUST_USE claret_status clr_one_axis(int *out, claret_axes axes, int fallback, size_t ndim);

#endif
