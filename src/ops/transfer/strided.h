/* The host's side of a strided transfer. */
#ifndef CLR_OPS_TRANSFER_STRIDED_H
#define CLR_OPS_TRANSFER_STRIDED_H

#include "array/layout.h"

/* Checks a caller's pointer and strides, NULL for C order, for a shape that has elements. */
CLARET_MUST_USE claret_status clr_host_layout(clr_layout *out, const void *host, claret_shape shape,
                                              int64_t item, const int64_t *strides);

/* claret_array_write and claret_array_read without options. */
CLARET_MUST_USE claret_status clr_array_write(claret_array *array, const void *host,
                                              const int64_t *strides);
CLARET_MUST_USE claret_status clr_array_read(const claret_array *array, void *host,
                                             const int64_t *strides);

/* Both pointers are to the first element. The loops follow `order`. */
void clr_host_copy(void *to, const clr_layout *to_layout, const void *from,
                   const clr_layout *from_layout, const int *order);

#endif
