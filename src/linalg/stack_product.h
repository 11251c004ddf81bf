/* Multiplies stacks of matrices whose shapes have been checked. */
#ifndef CLR_LINALG_STACK_PRODUCT_H
#define CLR_LINALG_STACK_PRODUCT_H

#include "array/array.h"

enum { CLR_MOST_TEMPORARIES = 16 };

typedef struct clr_product_call {
    const char *call;
    claret_queue *queue;
    claret_dtype dtype;
    claret_array *temporaries[CLR_MOST_TEMPORARIES];
    size_t count;
} clr_product_call;

/* Replaces `*array` by a dense copy, which lasts until the end of the call. */
CLARET_MUST_USE claret_status clr_product_copy(const claret_array **array, clr_product_call *p,
                                               claret_dtype dtype);

CLARET_MUST_USE claret_status clr_insert_unit_axis(clr_layout *layout, int axis);

/* target[...] = (a * b).sum(axis), in one pass. */
CLARET_MUST_USE claret_status clr_sum_products(const clr_product_call *p,
                                               const claret_array *target, const claret_array *a,
                                               const claret_array *b, int axis, bool conjugate);

/* Each has two axes or more, and `c` has all the batch axes. */
CLARET_MUST_USE claret_status clr_multiply_stacks(clr_product_call *p, const claret_array *c,
                                                  const claret_array *a, const claret_array *b);

#endif
