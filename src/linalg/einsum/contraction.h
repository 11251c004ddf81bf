/* Einsum's steps on labelled arrays, as views, reductions and matrix products. */
#ifndef CLR_LINALG_EINSUM_CONTRACTION_H
#define CLR_LINALG_EINSUM_CONTRACTION_H

#include "linalg/einsum/subscripts.h"
#include "linalg/steps.h"

/* In these, the work holds each tensor's array, and no label is empty. An array that is replaced or
 * consumed is dropped. */

/* Converts only the elements that the tensor uses. */
CLARET_MUST_USE claret_status clr_tensor_cast(clr_tensor *tensor, clr_work *work,
                                              const clr_equation *equation, claret_dtype dtype);
/* Sums over the labels that are not kept. */
CLARET_MUST_USE claret_status clr_tensor_sum(clr_tensor *tensor, clr_work *work,
                                             const clr_equation *equation, clr_label_set kept);
/* Replaces `a` by the product of the two, which have one dtype, summed over the labels that both have and that are not
 * kept. A label that only one has must be kept. */
CLARET_MUST_USE claret_status clr_tensor_contract(clr_tensor *a, clr_tensor *b, clr_work *work,
                                                  const clr_equation *equation, clr_label_set kept);

#endif
