/* Launching this layer's kernels: one work-item for each of `items`, on plain pointers. */
#ifndef CLR_SIM_TABLE_KERNELS_H
#define CLR_SIM_TABLE_KERNELS_H

#include "ops/work.h"
#include "program/kernel.h"

typedef struct clr_plain_kernel {
    const char *entry, *name;
    const char *header, *source; /* texts that last as long as the process; no header is "" */
    const char *type;            /* the source's T, whose vector of eight is T8 */
} clr_plain_kernel;

CLARET_MUST_USE claret_status clr_launch_plain(claret_queue *queue, const clr_plain_kernel *kernel,
                                               int64_t items, const clr_argument *arguments,
                                               size_t count);

/* Replaces a dense array that does not start its root buffer with a copy that does. */
CLARET_MUST_USE claret_status clr_make_plain(claret_array **array, clr_work *work);

/* For such an array. One that is NULL or empty is a null pointer. */
clr_argument clr_plain_argument(const claret_array *array, bool write);
#define CLR_BY_VALUE(variable) ((clr_argument){.value = &(variable), .size = sizeof(variable)})

#endif
