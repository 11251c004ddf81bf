/* Joining, repeating and moving elements, as NumPy does. Results are new arrays unless stated. */
#ifndef CLARET_ARRANGE_H
#define CLARET_ARRANGE_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_join_options {
    size_t size;
    claret_axes axis;   /* one; default: the first */
    bool flatten;       /* for concatenate: each part's elements in C order, giving one dimension */
    claret_dtype dtype; /* of the result, by NumPy's same_kind rule; default: the parts' promoted */
} claret_join_options;

/* A part that is an expression is computed straight into its place. */
CLARET_CALL claret_concatenate(claret_array **out, claret_queue *queue, claret_values parts,
                               const claret_join_options *options);
/* Along a new axis. The parts have one shape. */
CLARET_CALL claret_stack(claret_array **out, claret_queue *queue, claret_values parts,
                         const claret_join_options *options);

/* `counts` is one integer, or one for each place along the axis; when it is on the device the call
 * waits for the total. CLARET_AXES_DEFAULT repeats all elements in C order, giving one dimension.
 */
CLARET_CALL claret_repeat(claret_array **out, claret_queue *queue, claret_value operand,
                          claret_value counts, claret_axes axis);
/* The whole operand, `counts` times along each axis. The shorter of the two gains leading 1s. */
CLARET_CALL claret_tile(claret_array **out, claret_queue *queue, claret_value operand,
                        claret_shape counts);

/* There is one shift for each axis, or one for all. CLARET_AXES_DEFAULT rolls all elements in C
 * order, and keeps the shape. */
CLARET_CALL claret_roll(claret_array **out, claret_queue *queue, claret_value operand,
                        claret_shape shifts, claret_axes axes);
/* A view. CLARET_AXES_DEFAULT reverses every axis. */
CLARET_CALL claret_flip(claret_array **out, const claret_array *array, claret_axes axes);

/* What a border holds, shown for two places before the elements 1 2 4. */
typedef enum claret_pad_mode {
    CLARET_PAD_CONSTANT = 0,    /* 0 0, or other `values` */
    CLARET_PAD_EMPTY = 1,       /* anything */
    CLARET_PAD_EDGE = 2,        /* 1 1 */
    CLARET_PAD_WRAP = 3,        /* 2 4 */
    CLARET_PAD_REFLECT = 4,     /* 4 2 */
    CLARET_PAD_SYMMETRIC = 5,   /* 2 1 */
    CLARET_PAD_LINEAR_RAMP = 6, /* 0 0.5, or from other `values` */
    CLARET_PAD_MAXIMUM = 7,     /* 4 4 */
    CLARET_PAD_MINIMUM = 8,     /* 1 1 */
    CLARET_PAD_MEAN = 9,        /* 2.33 2.33, rounded for integers */
    CLARET_PAD_MEDIAN = 10      /* 2 2, rounded likewise */
} claret_pad_mode;

/* Its lists have the same forms as the widths. */
typedef struct claret_pad_options {
    size_t size;
    claret_pad_mode mode;
    bool odd;                  /* a reflection is subtracted from twice the edge */
    claret_values values;      /* single elements: the constants, or the ramps' ends; default: 0 */
    claret_shape stat_lengths; /* the elements that give a statistic, as a mean; default: all */
} claret_pad_options;

/* Adds a border before and after each axis. There is one width for all, or a pair (before, after)
 * for all axes, or such a pair for each axis in turn. */
CLARET_CALL claret_pad(claret_array **out, claret_queue *queue, claret_value operand,
                       claret_shape widths, const claret_pad_options *options);

/* Zeros above, or below, a diagonal of the last two axes; positive ones lie above the main one. */
CLARET_CALL claret_tril(claret_array **out, claret_queue *queue, claret_value operand,
                        int64_t diagonal);
CLARET_CALL claret_triu(claret_array **out, claret_queue *queue, claret_value operand,
                        int64_t diagonal);

typedef struct claret_diff_options {
    size_t size;
    claret_axes axis;             /* one; default: the last */
    claret_value prepend, append; /* joined along the axis first; default: nothing */
} claret_diff_options;

/* Each element less the one before it, `times` over. For bool, whether they differ. */
CLARET_CALL claret_diff(claret_array **out, claret_queue *queue, claret_value operand,
                        int64_t times, const claret_diff_options *options);

CLARET_END_DECLS

#endif
