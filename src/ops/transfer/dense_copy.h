/* The driver moves only dense bytes, so a strided view is transferred by way of a dense copy on the
 * device, which a kernel fills or scatters. */
#ifndef CLR_OPS_TRANSFER_DENSE_COPY_H
#define CLR_OPS_TRANSFER_DENSE_COPY_H

#include "array/array.h"
#include "memory/transfer/commands.h"

/* Reads or writes all of a dense array. */
typedef claret_status clr_dense_transfer(const claret_array *dense, const void *details,
                                         const claret_transfer_options *options);

/* Runs a transfer that reads or `writes` the view, on a copy that is dense in `order`. */
CLARET_MUST_USE claret_status clr_transfer_by_dense_copy(const claret_array *view, const int *order,
                                                         bool writes, clr_dense_transfer *transfer,
                                                         const void *details,
                                                         const claret_transfer_options *options);

#endif
