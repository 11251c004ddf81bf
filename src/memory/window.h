/* A window is a range of a buffer with a cl_mem of its own, for a kernel that takes a plain
 * pointer. It is a sub-buffer where the driver can be trusted with one. */
#ifndef CLR_MEMORY_WINDOW_H
#define CLR_MEMORY_WINDOW_H

#include "memory/buffer.h"

bool clr_window_is_possible(const claret_buffer *parent, size_t offset);
CLARET_MUST_USE claret_status clr_window_create(claret_buffer **out, claret_buffer *parent,
                                                size_t offset, size_t bytes);

#endif
