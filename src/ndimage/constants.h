/* Small tables that kernels only read, such as a filter's weights. Each queue keeps its latest, so
 * that a call which is repeated uploads nothing. */
#ifndef CLR_NDIMAGE_CONSTANTS_H
#define CLR_NDIMAGE_CONSTANTS_H

#include "memory/buffer.h"

/* Gives a reference to a buffer with these bytes. It does not wait. */
CLARET_MUST_USE claret_status clr_constant_buffer(claret_buffer **out, claret_queue *queue,
                                                  const void *bytes, size_t size);

#endif
