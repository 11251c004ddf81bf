/* Reads einsum's subscripts against its operands' shapes. Each distinct letter, and each axis that
 * an ellipsis stands for, is a label. */
#ifndef CLR_LINALG_EINSUM_SUBSCRIPTS_H
#define CLR_LINALG_EINSUM_SUBSCRIPTS_H

#include "array/array.h"

/* Labels of length 1 change nothing, so they get no number, and are in no set. */
enum { CLR_MOST_LABELS = 64, CLR_UNIT_LABEL = -1 };

/* A bit for each label. */
typedef uint64_t clr_label_set;

static inline clr_label_set clr_label_bit(int label)
{
    return (clr_label_set)1 << label;
}

/* An array whose axes are known by their labels. A label that an operand repeats is one axis here,
 * its diagonal, and one along which it is broadcast is absent. */
typedef struct clr_tensor {
    const claret_array *array;
    clr_label_set labels;
    int64_t strides[CLR_MOST_LABELS]; /* only those of its own labels mean anything */
} clr_tensor;

/* The result's labels are numbered first, in its order. */
typedef struct clr_equation {
    int label_count;
    int64_t lengths[CLR_MOST_LABELS];
    int result_ndim, result_labels[CLARET_MAX_DIMS];
    clr_label_set result;
    bool has_sum; /* even if only over a label of length 1 */
} clr_equation;

/* Fills in a tensor for each operand, which borrows it. */
CLARET_MUST_USE claret_status clr_read_subscripts(clr_equation *out, clr_tensor *tensors,
                                                  const char *subscripts, claret_arrays operands);

/* The elements of an array with these labels. A double, since it may be beyond any array's. */
static inline double clr_label_volume(const int64_t *lengths, clr_label_set labels)
{
    double volume = 1;
    for (; labels; labels &= labels - 1)
        volume *= (double)lengths[__builtin_ctzll(labels)];
    return volume;
}

#endif
