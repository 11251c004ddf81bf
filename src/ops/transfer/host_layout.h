/* The host's side of a strided transfer. */
#ifndef CLR_OPS_TRANSFER_HOST_LAYOUT_H
#define CLR_OPS_TRANSFER_HOST_LAYOUT_H

#include "array/layout.h"

/* Checks a caller's pointer and strides, NULL for C order, for a shape that has elements. */
CLARET_MUST_USE claret_status clr_host_layout(clr_layout *out, const void *host, claret_shape shape,
                                              int64_t item, const int64_t *strides);

/* Both pointers are to the first element. The loops follow `order`. */
void clr_host_copy(void *to, const clr_layout *to_layout, const void *from,
                   const clr_layout *from_layout, const int *order);

#endif
